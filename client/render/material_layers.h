/* The two texture arrays that hold all materials. Workers make each layer, and it is uploaded a few rows at a time. */
#pragma once

#include "render/layer_job.h"
#include "render/scene.h"

enum { MATERIAL_MAX_LAYERS = 1024 };

/* What a layer is made of. Materials with equal recipes share one. */
typedef struct layer_recipe {
    terrane_id object;
    const char *fields[LAYER_PICTURES]; /* of that object; each optional */
    int cell;
    material_kind kind;
    material_scale scale;
} layer_recipe;

typedef struct material_layer {
    uint64_t identity; /* 0 while it is free */
    uint64_t content;  /* what it has, or is getting: a normal map may come after its colours */
    layer_recipe recipe;
    bool is_wanted, is_ready;
    uint8_t mean[3];

    layer_job *making;
    bool is_made;
    size_t texels_sent;
} material_layer;

typedef struct material_layers {
    gpu_texture *colors, *slopes;
    int32_t side;
    int capacity, most; /* layers that the arrays have, and that the driver allows */
    workers *makers;
    material_layer layers[MATERIAL_MAX_LAYERS];
} material_layers;

void material_layers_create(material_layers *self, gpu *device);
void material_layers_destroy(material_layers *self);

/* Each frame, ask for every layer that is needed, and then update, which frees the others. Gives the layer's number
 * once it can be drawn, and -1 before. */
int material_layers_want(material_layers *self, const terrane_client *client, const layer_recipe *recipe);

/* True if layers have become ready or have gone. */
bool material_layers_update(material_layers *self, const terrane_client *client, frame_cost *cost);

/* Returns WITH_ANISOTROPIC or nothing. */
unsigned material_layers_choose_filter(const material_layers *self, const quality *effort);

void material_layers_bind(const material_layers *self, GLuint id);
