/* What the water shader knows of the mission's objects, as one texture: the shapes of WaterPlanes and WaterBlocks,
 * listed for each tile of the picture so that their number costs little, and the colours of lakes and rivers. */
#pragma once

#include "render/scene.h"

typedef struct water_look {
    terrane_id id;
    float color[4]; /* and its opacity a metre */
} water_look;

typedef struct water_table {
    gpu_texture *texture;
    uint64_t revision; /* of the objects that were read */
    ARRAY_OF(struct drawn_pool) pools;
    ARRAY_OF(water_look) looks; /* of those that have their own, by rising id */
    water_look usual[2];        /* of other lakes, and of other rivers */

    /* Of one frame. */
    ARRAY_OF(struct table_texel) texels;
    size_t pools_in_sight;
    terrane_id around_eye; /* the pool that the eye is in, or 0 */
} water_table;

void water_table_create(water_table *self, gpu *device);
void water_table_destroy(water_table *self);

/* Call it in each frame, before binding. */
void water_table_update(water_table *self, const scene *seen);
void water_table_bind(const water_table *self, GLuint id);

/* `field` is one of a water's two colours. */
water_look water_table_read_look(const terrane_client *client, terrane_id id, const char *field);
