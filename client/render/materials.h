/* The mission's materials, as a table that shaders read by splat id. */
#pragma once

#include "render/material_layers.h"

/* The second half holds the steep side of each AutoMaterial. shaders/cover.glsl repeats this. */
enum { MATERIAL_IDS = 256, MATERIAL_ROWS = 2 * MATERIAL_IDS };

typedef struct detail_map {
    float layer, repeats, strength, distance_m;
} detail_map;

/* What a road adds to its texture: markings, or ruts. shaders/paving.glsl repeats these. */
typedef enum paving_style { PAVING_PLAIN, PAVING_ASPHALT, PAVING_TRACK } paving_style;

/* One row of the table, four numbers a texel. A layer is -1 while there is none. */
typedef struct material_entry {
    float color[3], steepness; /* the mean, in sRGB; the slope at which an AutoMaterial turns to its other row */
    float close_layer, distant_layer, repeats, boldness;
    float gain[3], is_from_the_side;
    detail_map detail, macro;
    float paving, fraying_m, spare[2]; /* as a road: its paving_style, and how ragged its edge is */

    /* Apart from the above, row n holds the nth rule from the top. */
    float slope_range[2], altitude_range[2];
    float altitude_softness[2], rule_material, unused;
} material_entry;

typedef struct materials {
    material_layers layers;
    gpu_texture *table;
    material_entry entries[MATERIAL_ROWS], uploaded[MATERIAL_ROWS];
    int rule_count;
    bool has_detail_maps;
} materials;

/* Its `layers` are the caller's to update and to destroy. */
void materials_create(materials *self, gpu *device);

/* Follows the mission. This comes first in a frame, since the table cannot wait. */
void materials_update_table(materials *self, const terrane_client *client, frame_cost *cost);

void materials_bind(const materials *self, GLuint id);
