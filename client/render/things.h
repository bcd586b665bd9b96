/* Everything that stands on the ground. Its passes write colours, normals and depths, and one pass then lights the
 * pixels that are left, so layers of leaves cost no lighting. Grass writes only how it differs from the ground, whose
 * own pass then shades it. */
#pragma once

#include "render/picture.h"
#include "render/placed.h"
#include "render/shelter.h"

typedef struct things {
    model_store store;
    impostors cards;
    scattered wild;
    placed built;
    thing_lists wild_lists, built_lists;
    shelter cover;
    const relief *light;

    GLuint array, framebuffer;
    gpu_texture *normals;
    int width, height; /* of those */
    bool has_unlit;    /* pixels of this frame */
} things;

void things_create(things *self, gpu *device, const relief *light);

/* Needs the client to be still there. */
void things_destroy(things *self);

/* Takes in what the frame has time for, and chooses what to draw. Only DRAW_SHADED shows things. May change the
 * framebuffer, the viewport and the vertex array, as may the next. */
void things_update(things *self, terrane_client *client, const scene *seen);
void things_cast_shadows(things *self, const scene *seen);

/* After the ground's triangles. Leaves the stencil test on, to spare the ground's pass what they hide, and returns the
 * options that this pass needs. Call the next after it. */
unsigned things_draw_scattered(things *self, const scene *seen, picture *target);
void things_end_stencil(const things *self);

/* After the holes are darkened, so that a model under one shows through it. False if no depth has changed. */
bool things_draw_placed(things *self, picture *target, bool has_holes);

/* Needs the depths kept. */
void things_light(things *self, const scene *seen, picture *target);
