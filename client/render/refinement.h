/* How much of each level the triangles show, around one eye.
 *
 * Each corner of each level's patches has a weight. At 0 the level lies on the next coarser one's triangles, and at
 * WEIGHT_WHOLE it has its own heights. Across a patch the weight is bilinear. It rises as the error that the level
 * removes grows on the screen, and falls to 0 before the level's pages end.
 *
 * Where a corner has any weight, every coarser patch that touches it is whole. So neighbours differ by at most one
 * level, and the finer one has no weight along their edge: nothing cracks. Weights change continuously with the eye,
 * and a patch appears only while it has none: nothing pops. Nothing is kept from frame to frame, so an edit is drawn
 * with all its detail at once. What it changes in the triangles around it is within the allowed error. */
#pragma once

#include "render/patch_shapes.h"

enum { WEIGHT_WHOLE = 255, REFINEMENT_MAX_SIDE = 2 * TERRANE_VIEW_MAX_REACH / PATCH_CELLS + 4 };

/* A square of patches around the eye. Each array has `side` entries a row, and a patch shares its index with its
 * south-west corner. */
typedef struct level_patches {
    int32_t x, y, side; /* the first patch, counted from the origin; both are even */
    patch_shape shapes[REFINEMENT_MAX_SIDE * REFINEMENT_MAX_SIDE];
    float urges[REFINEMENT_MAX_SIDE * REFINEMENT_MAX_SIDE];
    uint8_t weights[REFINEMENT_MAX_SIDE * REFINEMENT_MAX_SIDE];
    bool near_hole[REFINEMENT_MAX_SIDE * REFINEMENT_MAX_SIDE]; /* on this level or a finer one */
} level_patches;

typedef struct refinement {
    float scale;
    int finest_level, coarsest_level; /* that have any weight; the coarsest is whole everywhere */
    patch_shape whole;                /* the extremes of all levels */
    level_patches levels[PAGE_TEXTURE_LEVELS];
    float patch_urges[REFINEMENT_MAX_SIDE + 1][REFINEMENT_MAX_SIDE + 1]; /* scratch for one level, with a rim */
} refinement;

/* With a `scale` below 1, every level ends that much nearer than the quality asks. At least the coarsest level must be
 * on the GPU. */
void refinement_update(refinement *self, const scene *seen, const patch_shapes *shapes, float scale);

/* Whether a hole lies within a patch or two of a place, on a level that is on the GPU. */
bool refinement_is_near_hole(const refinement *self, int level, double x, double y);

static inline const level_patches *refinement_level(const refinement *self, int level) {
    return &self->levels[level - PAGE_TEXTURE_FINEST_LEVEL];
}
