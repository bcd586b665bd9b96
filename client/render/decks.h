/* Bridges and Torque's MeshRoads, which stand above the ground. */
#pragma once

#include "render/materials.h"
#include "render/relief.h"
#include "render/shadow_map.h"

typedef struct decks {
    GLuint array;
    uint64_t revision;
    ARRAY_OF(const terrane_ribbon *) ribbons;
} decks;

void decks_create(decks *self, gpu *device);
void decks_destroy(decks *self);

/* May change the framebuffer, the viewport and the vertex array. */
void decks_cast_shadows(decks *self, const scene *seen, shadow_map *shadows);

/* False if there was nothing to draw. Otherwise changes the vertex array. */
bool decks_draw(decks *self, const scene *seen, const relief *light, const materials *surfaces,
                const shadow_map *shadows);
