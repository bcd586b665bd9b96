/* A brush layer is a set of planes, each a sparse grid of integers that strokes add to. All are linear, so one filter
 * makes their coarser levels, and a stroke is a set of differences whatever its tool.
 *
 * The planes repeat for each level of finer ground, and hold there only what the coarser levels cannot. Fine heights
 * add to the upsampled coarser ones. Fine holes, tint and paint take the place of the coarser ones where their mask is
 * set. */
#pragma once

#include "terrain/page_key.h"

/* The numbers are stored. These are the planes of level 0; plane_on_level gives the others. */
enum {
    PLANE_HEIGHTS,   /* millimetres */
    PLANE_HOLES,     /* CELL_FULL where the cell north-east of a sample is cut */
    PLANE_FILLS,     /* and where it is closed, whatever lies below */
    PLANE_TINT,      /* red, green and blue times the strength, then the strength, each up to PAINT_FULL */
    PLANE_PAINT = 8, /* plus a material's id: how far that covers what lies below, up to PAINT_FULL in all */

    /* Plus a scatter's `plantId`, or 0 for all: from -PAINT_FULL for cleared to PAINT_FULL for planted. Only on level
       0. */
    PLANE_PLANTS = PLANE_PAINT + 256,
    PLANE_MASKS = PLANE_PLANTS + SCATTER_MAX_PLANT_ID +
                  1, /* 0 or CELL_FULL, for each group but the heights; only below level 0 */
    PLANES_PER_LEVEL = PLANE_MASKS + 4,
    PLANE_COUNT = PLANES_PER_LEVEL * (1 - PAGE_FINEST_LEVEL)
};

enum { TINT_PLANES = 4, PAINT_FULL = 4080, CELL_FULL = 1 << 24 };

/* The level of its samples. */
static inline int32_t plane_level(int32_t index) {
    return -(index / PLANES_PER_LEVEL);
}

static inline int32_t plane_on_level(int32_t index, int32_t level) {
    return index % PLANES_PER_LEVEL - level * PLANES_PER_LEVEL;
}

/* Planes of one group and level change together. */
typedef enum plane_group { GROUP_HEIGHTS, GROUP_CELLS, GROUP_TINT, GROUP_PAINT, GROUP_PLANTS, GROUP_COUNT } plane_group;

static inline plane_group plane_get_group(int32_t index) {
    index = plane_on_level(index, 0);
    if (index >= PLANE_MASKS) return (plane_group)(GROUP_CELLS + index - PLANE_MASKS);
    if (index >= PLANE_PLANTS) return GROUP_PLANTS;
    return index >= PLANE_PAINT ? GROUP_PAINT : index >= PLANE_TINT ? GROUP_TINT : index ? GROUP_CELLS : GROUP_HEIGHTS;
}

static inline bool plane_is_heights(int32_t index) {
    return plane_on_level(index, 0) == PLANE_HEIGHTS;
}

static inline bool plane_is_mask(int32_t index) {
    return plane_on_level(index, 0) >= PLANE_MASKS;
}

/* Of any group but the heights. */
static inline int32_t plane_mask(plane_group group, int32_t level) {
    return plane_on_level(PLANE_MASKS + (int32_t)group - GROUP_CELLS, level);
}

/* The id of the material that it holds, or -1. */
static inline int32_t plane_material(int32_t index) {
    return plane_get_group(index) == GROUP_PAINT && !plane_is_mask(index) ? plane_on_level(index, 0) - PLANE_PAINT : -1;
}

/* The kind of page that shows it. */
static inline page_kind plane_group_page_kind(plane_group group) {
    if (group == GROUP_PLANTS) return PAGE_SCATTER;
    return group == GROUP_PAINT ? PAGE_SPLAT : group == GROUP_TINT ? PAGE_COLOR : PAGE_HEIGHT;
}

static inline page_kind plane_page_kind(int32_t index) {
    return plane_group_page_kind(plane_get_group(index));
}

/* Names one plane of one layer. */
static inline uint64_t plane_sheet(uint32_t layer_id, int32_t index) {
    return (uint64_t)index * (UINT64_C(1) << 32) + layer_id;
}

static inline int32_t plane_of_sheet(uint64_t sheet) {
    return (int32_t)(sheet >> 32);
}

/* Those that a layer uses beside its heights, which it has on every level. Starts as {0}. */
typedef struct plane_set {
    uint64_t words[PLANE_COUNT / 64 + 1];
} plane_set;

static inline bool plane_set_has(const plane_set *self, int32_t index) {
    return plane_is_heights(index) || self->words[index / 64] >> (index % 64) & 1;
}

/* A fine plane brings that of level 0 along, so those alone tell what a layer shows. */
static inline void plane_set_add(plane_set *self, int32_t index) {
    if (plane_is_heights(index)) return;
    self->words[index / 64] |= UINT64_C(1) << (index % 64);
    if (plane_level(index) && !plane_is_mask(index)) plane_set_add(self, plane_on_level(index, 0));
}

static inline void plane_set_remove(plane_set *self, int32_t index) {
    self->words[index / 64] &= ~(UINT64_C(1) << (index % 64));
}

/* As a BrushLayer's `planes` has them. Reading stops at what makes no sense. */
plane_set plane_set_parse(const char *text);
void plane_set_print(const plane_set *self, buffer *out);
