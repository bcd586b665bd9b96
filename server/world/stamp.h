/* A TerrainStamp, ready to be composed. A plain value. */
#pragma once

#include "world/generator.h"
#include "world/raster.h"

/* Where a group has put its children: world = origin + axes * local, with `axes` row by row. */
typedef struct frame {
    double x_m, y_m, axes[4];
} frame;

#define WORLD_FRAME ((frame){0, 0, {1, 0, 0, 1}})

/* The frame of a stamp or a StampGroup inside `outer`. */
frame frame_within(frame outer, const object *placed);

/* Fails if a stamp would lie outside the world, were an object with the fields of `described` and the children of
 * `holder` inside `parent`. */
status stamp_check_place(const object *described, const object *holder, const object *parent, fault *why);

typedef struct stamp {
    area bounds;     /* in the world */
    double narrow_m; /* its shorter side there; 0 if the stamp is hidden */

    double x_m, y_m, to_local[4];
    double stretch; /* the most of its own metres in one of the world's */
    area outline;   /* in its own axes, from its position */
    stamp_shape shape;
    double falloff_m;
    blend_rule rule;

    bool has_band;
    int32_t band_mm[2];
    float band_rise;

    raster source, mask; /* each may be none */
    generator noise;
} stamp;

/* The stamp has its derived fields. Fails only if a stored raster cannot be found. */
status stamp_from_object(const object *described, frame outer, block_cache *blocks, stamp *out, fault *why);

/* A stamp fades out as it shrinks from two samples wide to one. At level 0 there is nothing finer to agree with. */
static inline double stamp_presence(double narrow_m, int32_t level) {
    double samples = narrow_m / page_spacing_m(level);
    return !level ? narrow_m > 0 : samples >= 2 ? 1 : samples > 1 ? samples - 1 : 0;
}
