/* Finds the layers over a page without looking at the others. A copy takes the same time whatever its size.
 *
 * Each box of a layer is filed in the tier whose cells are just larger than it is, under the cell of its south-west
 * corner. */
#pragma once

#include "compose/layer.h"

enum { INDEX_TIERS = 26 }; /* cells of tier k are 2^k m wide; the last takes whatever is larger */

/* Starts as {0}. It does not keep the layers alive. */
typedef struct layer_index {
    trie *cells[INDEX_TIERS];
    size_t counts[INDEX_TIERS];
} layer_index;

typedef struct layer_list {
    const layer **items;
    size_t count, capacity;
} layer_list;

/* With their ranks at hand, since a coarse page may sort thousands. */
typedef struct found_layers {
    struct found_layer {
        uint64_t rank;
        const layer *found;
    } * items;
    size_t count, capacity;
} found_layers;

layer_index layer_index_copy(const layer_index *self);
void layer_index_free(layer_index *self);

void layer_index_add(layer_index *self, const layer *added);
void layer_index_remove(layer_index *self, const layer *removed);

/* Appends a layer for each of its boxes that shows on the page or within `margin_m` of it, in no order. */
void layer_index_find(const layer_index *self, page_key key, double margin_m, found_layers *found);
