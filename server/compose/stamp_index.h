/* Finds the stamps over a page without looking at the others.
 *
 * A stamp is filed once, in the tier whose cells are just larger than it is, under the cell of its south-west corner.
 */
#pragma once

#include "compose/composer.h"

typedef struct stamp_index stamp_index;

/* Hidden stamps are left out. The layers need not outlive the index. */
stamp_index *stamp_index_create(const layer *layers, size_t count);
void stamp_index_destroy(stamp_index *self);

/* Sets bit n % 64 of word n / 64 for each layer n that is a stamp and shows on the page. */
void stamp_index_find(const stamp_index *self, page_key key, uint64_t *found);
