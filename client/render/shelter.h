/* What stands between a surface and the sky, for shaders/shelter.glsl. */
#pragma once

#include "render/canopy.h"

typedef struct shelter {
    shadow_map shadows;
    canopy trees;
} shelter;

static inline unsigned shelter_options(const shelter *self) {
    return shadow_map_option(&self->shadows) | canopy_option(&self->trees);
}

static inline void shelter_bind(const shelter *self, const scene *seen, GLuint id) {
    shadow_map_bind(&self->shadows, id);
    canopy_bind(&self->trees, seen, id);
}
