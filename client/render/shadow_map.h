/* The shadows of things: their depths as the sun sees them, in cascades of growing size before the eye. Each moves by
 * whole texels, so shadows do not crawl. The ground's own shadows are the relief's. */
#pragma once

#include "render/scene.h"

enum { MAX_CASCADES = 3 }; /* shaders/shelter.glsl repeats it */

typedef struct cascade {
    float middle[3]; /* from the eye, along the sun's axes */
    float radius_m;
} cascade;

typedef struct shadow_map {
    gpu_texture *depths;
    GLuint framebuffer;
    int side, count, allocated_width; /* the count is 0 at night */
    float axes[3][3];                 /* the last points at the sun */
    cascade cascades[MAX_CASCADES];
    bool is_drawn; /* something has been drawn into it in this frame */
} shadow_map;

void shadow_map_create(shadow_map *self, gpu *device);

/* Places the cascades for a frame, and empties them. */
void shadow_map_aim(shadow_map *self, const scene *seen);

/* A bit for each cascade in which a sphere may cast a shadow, if things of radius `detail_m` show there. */
unsigned shadow_map_find_cascades(const shadow_map *self, const float middle[3], float radius_m, float detail_m);

/* Sets the framebuffer, the viewport and `projection` of the current program. */
void shadow_map_begin(shadow_map *self, int index, GLuint id);

/* WITH_SHADOWS or nothing. */
unsigned shadow_map_option(const shadow_map *self);
void shadow_map_bind(const shadow_map *self, GLuint id);
