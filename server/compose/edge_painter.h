/* Finds the blocks of a page of heights in which roads or rivers may act, and for each the edges that may. */
#pragma once

#include "compose/spline_set.h"

typedef struct edge_painter edge_painter;

/* What a kind of line does. */
typedef struct edge_rule {
    void (*bound)(const spline_edge *edge, edge_squares *squares, edge_bounds *out);

    /* Gives the new heights of a block that has been begun, and whose first sample is `corner` of the page. */
    void (*paint)(void *context, const spline_edge *const *edges, size_t count, edge_block *block, int32_t corner,
                  int32_t *mm);
    void *context;
} edge_rule;

/* One per thread. */
edge_painter *edge_painter_create(const kernels *loops, edge_rule rule);
void edge_painter_destroy(edge_painter *self);

/* `pieces` are those of spline_set_find_shaping. A sample's result depends on its own height in `mm` alone. */
void edge_painter_apply(edge_painter *self, const piece_list *pieces, page_key key, rect part, int32_t *mm);
