/* Bakes the world's ground back into a TerrainBlock's own grid. Not for other rooms. */
#pragma once

#include "commands/ground_fetch.h"
#include "formats/torque_terrain.h"
#include "mission/mission.h"

typedef struct baked_block {
    object *described;
    torque_terrain content; /* starts as the block's file */
    double x_m, y_m, z_m, square_m;
    double sine, cosine; /* of its turn about that corner */

    /* What did not fit. */
    size_t clamped_samples, blended_samples, unnamed_samples;
} baked_block;

typedef struct block_baker {
    ground_scan scan; /* over the block's samples; advancing it bakes them */
    const terrane_client *client;
    baked_block *block;
    const baked_block *later;
    size_t later_count, name_count;
    int detail_level;
    uint8_t id_at[INDEX_NONE + 1], place_of[UINT8_MAX + 1];
} block_baker;

/* Where one of the `later` blocks covers it, or it lies outside the world, a block keeps its own samples. It becomes
 * one of version 7. */
block_baker block_baker_begin(const terrane_client *client, baked_block *block, const baked_block *later,
                              size_t later_count);

/* What a .ter and a script call a material. */
raster_name block_material_name(const terrane_client *client, uint8_t id);
