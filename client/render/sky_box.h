/* Six pictures of the sky as a cube map. A worker unpacks them and fits them together. */
#pragma once

#include "base/workers.h"
#include "render/scene.h"

typedef struct sky_box {
    gpu_texture *texture;
    workers *fitter; /* started when first needed */
    struct box_job *making;
    bool is_made;
    int32_t side, rows_sent;
    uint64_t content; /* what it has, or is getting */
    bool is_ready, is_z_up;
    float fog_band;
} sky_box;

void sky_box_create(sky_box *self, gpu *device);
void sky_box_destroy(sky_box *self);

/* `object` is a SkyBox or a Sky, or 0. */
void sky_box_update(sky_box *self, const terrane_client *client, terrane_id object, frame_cost *cost);

/* WITH_SKY_BOX once it can be drawn; otherwise the dome's options. */
unsigned sky_box_options(const sky_box *self, const scene *seen);

void sky_box_bind(const sky_box *self, GLuint id);
