/* How densely trees stand, out to the horizon: a toroidal texture with a layer for each level, and a channel for each
 * of four sorts of tree. Beyond the instances, cards stand on its texels. Beyond those, and between them, the ground
 * takes the trees' colour. Everywhere it says how much light gets under them. */
#pragma once

#include "render/relief.h"
#include "render/scattered.h"

enum {
    CANOPY_SORTS = 4, /* conifers, broadleaf trees, the first file's model, and all other files' */
    CANOPY_FIRST_LEVEL = 2
};

typedef struct canopy_block {
    int32_t x, y;
    uint64_t revision; /* of its survey */
    bool is_filled, has_trees;
} canopy_block;

typedef struct canopy {
    scattered *source;
    gpu_texture *texture;
    int blocks_across, level_count;
    canopy_block *blocks; /* by level, row and column */
    bool has_trees;

    species *sorts[CANOPY_SORTS]; /* of this frame; NULL for one that is missing, or no tree */
    uint64_t sorts_key;
    run_list cards[DEPTH_SLICES];
} canopy;

void canopy_create(canopy *self, gpu *device, scattered *source);
void canopy_destroy(canopy *self);

/* Surveys what the frame has time for, after the source's update. May change the framebuffer and the viewport. */
void canopy_update(canopy *self, const scene *seen);

/* Fills `cards`, with runs of LONGEST_RUN. */
void canopy_list(canopy *self, const thing_lists *lists);

/* WITH_CANOPY or nothing. */
unsigned canopy_option(const canopy *self);
void canopy_bind(const canopy *self, const scene *seen, GLuint id);
