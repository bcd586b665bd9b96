/* A smooth outline for holes, which are whole cells. The field has a value in the middle of each cell, and the outline
 * runs where that, interpolated, is a half. It never passes a cell's middle, so the smallest hole and the thinnest
 * bridge stay, and it is never further than a cell from the edge that physics has. */
#pragma once

#include "terrain/page_key.h"

enum { HOLE_FIELD_MARGIN = 8, HOLE_FIELD_MAX_SIDE = PAGE_SIDE };

/* Writes `side` by `side` values from 0 to 1. `cells` is 1 for a hole, and has HOLE_FIELD_MARGIN more on all sides. */
void hole_field_make(const uint8_t *cells, int side, float *field);
