/* The mission's materials, as a table that shaders read by splat id. */
#pragma once

#include "render/material_layers.h"

/* The second half holds the steep side of each AutoMaterial. shaders/cover.glsl repeats this. */
enum { MATERIAL_IDS = 256, MATERIAL_ROWS = 2 * MATERIAL_IDS };

typedef struct materials {
    material_layers layers;
    GLuint table;
    struct material_entry *entries, *uploaded; /* MATERIAL_ROWS of each */
    int rule_count;
    bool has_detail_maps;
} materials;

void materials_create(materials *self);
void materials_destroy(materials *self);

/* Follows the mission. This comes first in a frame, since the table cannot wait. */
void materials_update_table(materials *self, const terrane_client *client, frame_cost *cost);

/* With what the frame has left. */
void materials_update_textures(materials *self, const terrane_client *client, frame_cost *cost);

void materials_bind(const materials *self, GLuint id);
