/* Where the clipmap's rings lie for one eye, and which of their patches are in the picture.
 *
 * A ring moves two patches at a time, which keeps its border on the patch borders of the next ring, so no trim pieces
 * are needed. Each vertex blends towards the next level by its distance from the eye, and has arrived there before the
 * nearest place where the border can be. The surface therefore depends on the eye alone, not on where the rings have
 * snapped to: nothing pops, and nothing cracks. */
#pragma once

#include "render/page_texture.h"

/* A ring's cells are a multiple of 4 patches, and at least 256, so that the coarsest reaches the horizon. */
enum { PATCH_CELLS = 16, RING_MAX_PATCHES = 32 };

/* In cells from the eye. The blend starts past the furthest that the finer ring can reach. */
static inline int rings_blend_start(int ring_cells) {
    return ring_cells / 4 + PATCH_CELLS;
}

static inline int rings_blend_end(int ring_cells) {
    return ring_cells / 2 - PATCH_CELLS - 1;
}

typedef struct ring {
    int64_t x, y; /* its south-west corner, in samples of its level; a multiple of 2 * PATCH_CELLS */
} ring;

typedef struct patch {
    int32_t x, y; /* cells from its ring's corner */
    int32_t level;
} patch;

/* Fine before coarse, which is near before far. */
typedef struct patch_list {
    size_t count;
    patch patches[TERRANE_LEVELS * RING_MAX_PATCHES * RING_MAX_PATCHES];
} patch_list;

typedef struct patch_lists {
    ring rings[TERRANE_LEVELS];
    int ring_count;
    patch_list slices[DEPTH_SLICES]; /* a patch may be in two */
} patch_lists;

void rings_select(const scene *seen, const page_texture *heights, patch_lists *out);
