/* Bakes the world's ground back into a TerrainBlock's own grid. Not for other rooms. */
#pragma once

#include "commands/command.h"
#include "formats/torque_terrain.h"
#include "mission/mission.h"
#include "terrain/page_key.h"

typedef struct baked_block {
    object *described;
    torque_terrain content; /* starts as the block's file */
    double x_m, y_m, z_m, square_m;
    double sine, cosine; /* of its turn about that corner */

    /* What did not fit. */
    size_t clamped_samples, blended_samples, unnamed_samples;
} baked_block;

/* Where one of the `later` blocks covers it, or it lies outside the world, a block keeps its own samples. Afterwards it
 * is of version 7. */
status block_bake(call *asked, baked_block *self, const baked_block *later, size_t later_count);

/* What a .ter and a script call a material. */
raster_name block_material_name(const terrane_client *client, uint8_t id);
