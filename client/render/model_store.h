/* Models on the GPU. Those that no frame has wanted for a while make room for others. */
#pragma once

#include "base/map.h"
#include "render/model_pictures.h"
#include "render/model_quads.h"
#include "render/texel_rows.h"

enum { ROW_QUADS = ROW_BYTES / sizeof(quad) };

typedef struct gpu_level {
    float error_m;
    uint32_t quads;
    row_list rows;
} gpu_level;

/* What an impostor has measured of its model. */
typedef struct model_look {
    float top_area, side_area; /* the square metres that it covers */
    float color[3];            /* its mean, in linear light */
} model_look;

typedef struct gpu_model {
    uint64_t key, wanted_in; /* the store's frame */
    gpu_level levels[TERRANE_MODEL_MAX_LEVELS];
    int level_count; /* 0 while it is not here, or found no room */
    ARRAY_OF(finish_layers) layers;
    bool has_failed, has_leaves;

    float middle[3], radius_m;    /* of a sphere around it */
    float girth_m, half_height_m; /* of an upright cylinder around it, whose axis goes through its origin */
    float sway_m;

    int card; /* its impostor's layer, or NO_LAYER */
    model_look look;
} gpu_model;

typedef struct model_store {
    texel_rows rows;
    model_pictures pictures;
    map models;
    gpu_model *cards[RENDER_MAX_IMPOSTORS]; /* whose each layer is */
    uint64_t frame;
    bool has_warned;
} model_store;

void model_store_create(model_store *self, gpu *device);
void model_store_destroy(model_store *self);

/* Call before a frame's wants. It ends the life of every pointer that the store has given. */
void model_store_begin_frame(model_store *self, const scene *seen);

/* The same for all objects with one `file`; 0 for none. */
uint64_t model_store_file_key(const terrane_client *client, terrane_id id);

/* Each returns NULL until the model can be drawn, and notes that work is left unless it never can. */
gpu_model *model_store_want_generated(model_store *self, terrane_scatter_kind kind, uint32_t variant, frame_cost *cost);
gpu_model *model_store_want_file(model_store *self, terrane_client *client, terrane_id id, uint64_t file_key,
                                 frame_cost *cost);

/* For a model that is made on the spot. The key is the caller's choice, and NULL `made` only finds. It may lack its
 * pictures yet. */
gpu_model *model_store_keep(model_store *self, uint64_t key, const terrane_model *made, frame_cost *cost);
bool model_store_is_ready(model_store *self, const gpu_model *model, frame_cost *cost);
void model_store_drop(model_store *self, uint64_t key);

/* The coarsest level that departs no further. */
const gpu_level *model_store_level_within(const gpu_model *model, float error_m);

/* For shaders/rows.glsl and shaders/thing.frag. */
void model_store_bind(const model_store *self, GLuint id);
