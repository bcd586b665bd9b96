/* Pictures of a model from all around, which a flat card shows in its place from afar. A layer has colours in its lower
 * half, and normals and depths in its upper, so a card is lit as its model would be. */
#pragma once

#include "render/quad_runs.h"

/* shaders/views.glsl repeats these. */
enum { IMPOSTOR_BEARINGS = 8, IMPOSTOR_ELEVATIONS = 4 };

typedef struct impostors {
    model_store *store;
    gpu_texture *layers, *scratch, *scratch_depth;
    GLuint framebuffer, array;
    int view_side, capacity; /* pixels of one view; layers */
} impostors;

void impostors_create(impostors *self, gpu *device, model_store *store, GLuint run_array);

/* Their size follows the picture's. When it changes, all are forgotten. */
void impostors_begin_frame(impostors *self, const scene *seen);

/* Gives the model its `card` and its `look`, if the frame has time, and one of the first `among` layers is free. False
 * if that has to wait. May change the framebuffer and the viewport. */
bool impostors_want(impostors *self, gpu_model *model, int among, const scene *seen);

/* The distance from which a model at scale 1 looks no better than its card. */
float impostors_start_m(const impostors *self, const gpu_model *model, const scene *seen);

/* For shaders/card.vert and shaders/card.frag. */
void impostors_bind(const impostors *self, const scene *seen, GLuint id);
