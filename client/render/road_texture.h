/* The roads and river beds around the eye, on the GPU: a grid for each scale, one after the other in one texture. */
#pragma once

#include "render/road_grid.h"
#include "render/scene.h"

/* The cells of scale k are 2^(k + 1) m wide. shaders/roads.glsl repeats these. */
enum { ROAD_SCALES = 15, ROAD_TEXTURE_WIDTH = 2048 };

typedef struct road_scale {
    road_grid grid;
    uint64_t revision; /* of the ribbons that it was built from; 0 while it is not in use */
    int first_row, rows;
} road_scale;

typedef struct road_texture {
    gpu_texture *texture;
    road_scale scales[ROAD_SCALES];
    int next_scale; /* they take turns where a frame has no time for all */
    bool has_roads; /* in reach */
} road_texture;

void road_texture_create(road_texture *self, gpu *device);
void road_texture_destroy(road_texture *self);

/* Follows the eye and the objects. */
void road_texture_update(road_texture *self, const scene *seen);

/* For shaders/roads.glsl. */
void road_texture_bind(const road_texture *self, const scene *seen, GLuint id);
