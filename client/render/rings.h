/* Where the clipmap's rings lie for one eye, and which of their patches are in the picture.
 *
 * A ring moves two patches at a time, which keeps its border on the patch borders of the next ring, so no trim pieces
 * are needed. Each vertex blends towards the next level by its distance from the eye, and has arrived there before the
 * nearest place where the border can be. The surface therefore depends on the eye alone, not on where the rings have
 * snapped to: nothing pops, and nothing cracks. */
#pragma once

#include "render/height_textures.h"

enum {
    PATCH_CELLS = 16,
    RING_PATCHES = 16,
    RING_CELLS = RING_PATCHES * PATCH_CELLS,
    BLEND_START_CELLS = RING_CELLS / 4 + PATCH_CELLS, /* past the furthest that the finer ring can reach */
    BLEND_END_CELLS = RING_CELLS / 2 - PATCH_CELLS - 1,
    DEPTH_RANGE_COUNT = 3
};

_Static_assert(RING_CELLS / 2 - PATCH_CELLS >= TERRANE_VIEW_HORIZON, "the coarsest ring must reach the horizon");

typedef struct ring {
    int64_t x, y; /* its south-west corner, in samples of its level; a multiple of 2 * PATCH_CELLS */
} ring;

typedef struct patch {
    int32_t x, y; /* cells from its ring's corner */
    int32_t level;
} patch;

/* 24 bits of depth cannot span 0.1 m to hundreds of kilometres at once, and OpenGL 3.3 has no reversed float depth. So
 * the picture is drawn in slices, each with its own part of the depth buffer. A patch may be in two. */
typedef struct depth_range {
    float near_m, far_m;
    size_t count;
    patch patches[TERRANE_LEVELS * RING_PATCHES * RING_PATCHES]; /* fine before coarse, which is near before far */
} depth_range;

typedef struct patch_lists {
    ring rings[TERRANE_LEVELS];
    depth_range ranges[DEPTH_RANGE_COUNT];
} patch_lists;

void rings_select(const scene *seen, const height_textures *heights, patch_lists *out);

/* From the eye's axes, without its position, to clip space. Column by column. */
void rings_projection(const scene *seen, const depth_range *range, float out[4][4]);
