/* Seas and lakes. They have no triangles: shaders/water.frag lays them over the finished ground. */
#pragma once

#include "render/picture.h"
#include "render/relief.h"
#include "render/sky_box.h"

enum { MAX_WATERS = 8 }; /* drawn at once; the nearest are. shaders/water.frag repeats this */

typedef struct water_body {
    float centre[3]; /* of the surface, from the eye */
    float to_footprint[4];
    float color[4];
    float distance_m;
} water_body;

typedef struct water {
    gpu_texture *ripples;
    water_body bodies[MAX_WATERS];
    int count;
    bool is_around_eye;
    float around_eye[4];
    const relief *light;
    const sky_box *sky;
} water;

void water_create(water *self, gpu *device, const relief *light, const sky_box *sky);

/* `objects` are WaterPlanes and WaterBlocks. */
void water_draw(water *self, const terrane_id *objects, size_t count, const scene *seen, picture *target);
