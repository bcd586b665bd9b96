/* Lays roads into a page of heights. The order of the roads does not matter.
 *
 * A road is level across its width. Beside it, the ground is held between its fill, which falls away, and its cut,
 * which rises. Where one road's fill would lie above another's cut, both get steeper until they meet, so none buries
 * another. Where roads overlap, each counts by how far inside it a sample is. */
#pragma once

#include "compose/spline_set.h"

typedef struct road_painter road_painter;

/* One per thread. */
road_painter *road_painter_create(const kernels *loops);
void road_painter_destroy(road_painter *self);

/* `pieces` are those of spline_set_find_shaping. A sample's result depends on its own height in `mm` alone. */
void road_painter_apply(road_painter *self, const piece_list *pieces, page_key key, rect part, int32_t *mm);
