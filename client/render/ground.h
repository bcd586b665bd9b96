/* The ground: its pages and materials on the GPU, its triangles, and the pass that shades them. */
#pragma once

#include "render/clipmap.h"
#include "render/materials.h"
#include "render/picture.h"
#include "render/relief.h"
#include "render/road_texture.h"
#include "render/shelter.h"

typedef struct ground {
    page_texture heights, splats, tints, photos;
    page_texture brushed_splats, brushed_tints; /* which lie over the roads */
    road_texture roads;
    relief light;
    materials surfaces;
    clipmap triangles;
    gpu_texture *arrivals;
} ground;

void ground_create(ground *self, gpu *device);

/* Uploads heights, then the surface, as far as the frame has room. Changes the framebuffer and the viewport. */
void ground_update_pages(ground *self, const scene *seen);

/* False while not even the coarsest level is on the GPU. */
bool ground_can_be_drawn(const ground *self, const scene *seen);

/* Shades every pixel whose kept depth is the ground's. WITH_GRASS among `options` needs the colours kept too. */
void ground_shade(ground *self, const scene *seen, const picture *target, const shelter *cover, unsigned options);
