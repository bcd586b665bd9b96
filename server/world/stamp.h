/* A TerrainStamp, ready to be composed. A plain value, so that a worker can hold a copy while the world moves on. */
#pragma once

#include "world/generator.h"
#include "world/raster_sampler.h"

typedef struct stamp {
    double x_m, y_m, sine, cosine;
    area outline; /* in the stamp's own axes, from its position */
    area bounds;  /* in the world's */
    stamp_shape shape;
    double falloff_m, opacity;
    blend_mode blend;
    double scale, offset; /* source value * scale + offset gives metres, or the factor of a multiplying stamp */

    bool from_file;
    raster source;
    generator noise;
} stamp;

/* Working memory of one thread. Starts as {0} with a codec. */
typedef struct stamp_scratch {
    grid_codec *codec;
    raster_window window;
} stamp_scratch;

/* Fails only if the stored raster cannot be found. */
status stamp_from_object(const object *described, block_cache *blocks, stamp *out, fault *why);

/* False where the stamp is too small to show at this level, or does not reach the page. */
bool stamp_touches(const stamp *self, page_key key);

/* Blends the stamp into `part` of a page's heights. What a sample gets depends on its place and level alone. */
void stamp_apply(const stamp *self, page_key key, rect part, stamp_scratch *scratch, int32_t *mm);
