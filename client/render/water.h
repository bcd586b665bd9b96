/* Seas, lakes and rivers. They have no triangles: shaders/water.frag lays them over the finished ground. */
#pragma once

#include "render/page_texture.h"
#include "render/picture.h"
#include "render/relief.h"
#include "render/sky_box.h"
#include "render/water_table.h"

typedef struct water {
    gpu_texture *ripples;
    page_texture pages;
    water_table table;
    water_look around_eye; /* its id is 0 in the air */
    float overhead_m;      /* from the eye up to the surface of a lake or river that it is in; otherwise 0 */
    const relief *light;
    const sky_box *sky;
} water;

void water_create(water *self, gpu *device, const relief *light, const sky_box *sky);
void water_destroy(water *self);

/* Uploads what the frame has room for. May change the framebuffer. */
void water_update_pages(water *self, const scene *seen);
void water_draw(water *self, const scene *seen, picture *target);
