/* The mission's materials on the GPU: their textures, and where each appears. */
#pragma once

#include "render/program.h"
#include "render/renderer.h"
#include "terrain/material_texture.h"

/* shaders/ground.frag repeats these. Every texture's period divides one of the two, and both divide 2^17 m, so texture
 * coordinates stay small and the ground looks the same far from the origin. */
enum { MAX_MATERIALS = 8, FINE_PERIOD_M = 256, WIDE_PERIOD_M = 32768 };

typedef struct materials {
    GLuint colors, bumps, variation; /* the first two have a layer for each kind of texture */
    bool generated[MATERIAL_KIND_COUNT];
    int count;
    GLfloat layers[MAX_MATERIALS];
    GLfloat ranges[MAX_MATERIALS][4]; /* slope in degrees, then altitude */
} materials;

void materials_create(materials *self, bool anisotropic);
void materials_destroy(materials *self);

void materials_update(materials *self, const terrane_client *client, render_counters *counters);

/* Uses three texture units from `first_unit` on, for the current program. */
void materials_bind(const materials *self, GLuint program, GLint first_unit);
