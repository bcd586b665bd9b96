/* What a brush layer's planes of all levels amount to on one level. brush_planes.h says how they lie on each other. */
#pragma once

#include "compose/brushwork.h"
#include "store/damage.h"

/* One layer's brushwork. Starts with its first three members. */
typedef struct brush_levels {
    const brushwork *strokes;
    uint32_t layer_id;
    const plane_set *planes;
    damage_place lack; /* the first page that could not be read; it counts as zeros */
} brush_levels;

/* The calls name a plane by its number on level 0, and rectangles count from the origin. */

/* A shared reference to the plane's whole values on a page, down to PHOTO_FINEST_LEVEL, or NULL where nobody has
 * brushed. */
brush_samples *brush_levels_get(brush_levels *self, int32_t plane_index, page_key key);

/* The same for the detail alone: what the heights of a page below level 0 add to the upsampled ones of level 0. */
brush_samples *brush_levels_get_detail(brush_levels *self, page_key key);

/* Whole values for any samples, the southern row first, without the planes below `finest_level`. The caller frees them.
 */
int32_t *brush_levels_read(brush_levels *self, int32_t plane_index, int32_t level, rect samples, int32_t finest_level);

/* What one plane holds by itself. This one takes its number on its own level. NULL for zeros, or for the caller to
 * free. */
int32_t *brush_levels_read_own(brush_levels *self, int32_t plane_index, rect samples);

/* Whether the group's plane of that level, which is below 0, may hold anything in the cells of some samples of level 0.
 */
bool brush_levels_reach(brush_levels *self, plane_group group, int32_t level, rect samples);

/* Bit k is set if pages of kind k may have more than level 0 can show, in the cells of a page of level 0 or below, with
 * their edges. */
uint32_t brush_levels_detail(brush_levels *self, page_key key);
