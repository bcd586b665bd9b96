/* The patches that make up the ground in one picture. */
#pragma once

#include "render/refinement.h"

/* An instance of shaders/clipmap.vert. */
typedef struct patch {
    int32_t x, y; /* cells from the first corner of its level_patches */
    int32_t level;
    uint32_t weights; /* a byte for each corner, the lowest first: south-west, south-east, north-west, north-east */
} patch;

/* Where only some of a patch is drawn by finer ones, the rest is drawn in quarters. */
typedef enum patch_size { PATCH_WHOLE, PATCH_QUARTER, PATCH_SIZES } patch_size;

typedef struct patch_list {
    ARRAY_OF(patch) sizes[PATCH_SIZES];
} patch_list;

/* Starts as {0}. */
typedef struct patch_lists {
    patch_list solid[DEPTH_SLICES], cut[DEPTH_SLICES]; /* far from holes, and near them; a patch may be in two slices */
    patch_list openings;                               /* all of `cut`, each once */
} patch_lists;

void patch_lists_select(patch_lists *self, const scene *seen, const refinement *detail);
size_t patch_lists_count_triangles(const patch_lists *self);
void patch_lists_free(patch_lists *self);

static inline size_t patch_size_cells(patch_size size) {
    return (size_t)PATCH_CELLS >> size;
}

static inline bool patch_list_is_empty(const patch_list *self) {
    return !self->sizes[PATCH_WHOLE].count && !self->sizes[PATCH_QUARTER].count;
}
