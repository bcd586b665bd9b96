/* Makes one layer of the material textures, with its mipmaps, on a worker. */
#pragma once

#include "base/workers.h"
#include "render/packed_picture.h"
#include "textures/material_texture.h"

enum { LIBRARY_CELLS_ACROSS = 8 };

typedef enum layer_picture { LAYER_COLOR, LAYER_NORMAL, LAYER_HEIGHT, LAYER_PICTURES } layer_picture;

typedef struct layer_job {
    job work;
    packed_picture pictures[LAYER_PICTURES]; /* each optional */
    int cell;                                /* of the colour picture, if that is a library; otherwise -1 */
    material_kind kind;                      /* generated in place of a missing or damaged colour picture */
    material_scale scale;
    int32_t side; /* at most CANVAS_SIDE */

    material_texels chain; /* the result: each mipmap after the one twice its size */
    uint8_t mean[3];
} layer_job;

/* What a TerrainMaterial's `generator` names; grass for anything else. */
material_kind layer_job_kind_of(const terrane_client *client, terrane_id material);

workers *layer_job_start_workers(void);
void layer_job_free(layer_job *self);
