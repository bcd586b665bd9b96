/* The pictures of all models, as the layers of one texture. A worker unpacks and resizes them. */
#pragma once

#include "base/bounds.h"
#include "base/workers.h"
#include "render/scene.h"

enum { NO_LAYER = -1 };

typedef struct picture_layer {
    uint64_t key;
    int users;
    bool is_pending;
} picture_layer;

typedef struct model_pictures {
    gpu_texture *texture;
    int side, capacity;
    picture_layer layers[RENDER_MAX_MODEL_PICTURES];
    workers *pool; /* started for the first picture */
} model_pictures;

void model_pictures_create(model_pictures *self, gpu *device);
void model_pictures_destroy(model_pictures *self);

/* Forgets all pictures, none of which may be in use. `side` is a power of two. */
void model_pictures_set_side(model_pictures *self, int side);

/* Equal pictures share a layer. Its mipmaps keep the share of texels whose alpha reaches `cutoff`. NO_LAYER if all are
 * in use. */
int model_pictures_take(model_pictures *self, const terrane_picture *picture, float cutoff);
void model_pictures_release(model_pictures *self, int layer);

/* Uploads what is ready. While catching up, it waits for the worker. */
void model_pictures_update(model_pictures *self, frame_cost *cost);
