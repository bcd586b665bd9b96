/* A TerrainStamp, ready to be composed. A plain value. */
#pragma once

#include "compose/generator.h"
#include "compose/raster.h"
#include "mission/frame.h"
#include "mission/material_table.h"

/* Fails if a stamp would lie outside the world, were an object with the fields of `described` and the children of
 * `holder` inside `parent`. */
status stamp_check_place(const object *described, const object *holder, const object *parent, fault *why);

enum { NO_MATERIAL = -1, SPLAT_CHANNELS = 4 };

/* Material ids, by what picks them. A name that no material has gives the automatic id. */
typedef struct surface_ids {
    int16_t whole, base, by_channel[STAMP_SPLAT_MAPS][SPLAT_CHANNELS]; /* each may be NO_MATERIAL */
    uint8_t by_place[INDEX_NONE];                                      /* among the names of `index` */
} surface_ids;

/* What a stamp brings beside heights. Each raster may be none. */
typedef struct stamp_surface {
    bool has_materials, has_colors;
    surface_ids ids;
    raster splats[STAMP_SPLAT_MAPS], index, ground;
} stamp_surface;

typedef struct stamp {
    area bounds;     /* in the world */
    double narrow_m; /* its shorter side there; 0 if the stamp is hidden */

    double x_m, y_m, to_local[4];
    double stretch; /* the most of its own metres in one of the world's */
    area outline;   /* in its own axes, from its position */
    area margin;    /* how far it goes on past each side of that */
    stamp_shape shape;
    double falloff_m;
    blend_rule rule;

    bool has_band;
    int32_t band_mm[2];
    float band_rise;

    raster source, mask; /* each may be none */
    generator noise;

    bool repeats; /* the source, with `outline` as its period */
    bool is_hole;
    const stamp_surface *surface; /* NULL for none; its layer keeps it */
} stamp;

/* The stamp, which may be one of Torque's, has its derived fields. Both fail only if a stored raster cannot be found or
 * is of the wrong sort. */
status stamp_from_object(const object *described, frame outer, block_cache *blocks, stamp *out, fault *why);
status stamp_surface_from_object(const object *described, const material_table *materials, block_cache *blocks,
                                 stamp_surface *out, fault *why);

/* A stamp that acts as far as the object's `mask` says, which spans the box. It has no heights. */
status stamp_from_mask(const object *described, area box, block_cache *blocks, stamp *out, fault *why);

/* Leaves `out` as none if the field has no file. */
status stamp_open_raster(const object *described, const char *key, block_cache *blocks, raster *out, fault *why);

/* The ground under a part of its rasters, which is given in fractions from their north-western corner. */
area stamp_locate(const stamp *self, area part);

static inline bool stamp_is_conditional(const stamp *self) {
    return self->rule.mode == BLEND_MIN || self->rule.mode == BLEND_MAX;
}

static inline bool stamp_has_holes(const stamp *self) {
    return self->is_hole || self->source.info.layout >= LAYOUT_TORQUE;
}

/* As a layer's `detail`. It has its surface. */
uint32_t stamp_find_detail(const stamp *self);

static inline area stamp_reach(const stamp *self) {
    const area box = self->outline, more = self->margin;
    return (area){box.x0 - more.x0, box.y0 - more.y0, box.x1 + more.x1, box.y1 + more.y1};
}

/* A stamp fades out as it shrinks from two samples wide to one. Up to level 0 it is always there. */
static inline double stamp_presence(double narrow_m, int32_t level) {
    double samples = narrow_m / page_spacing_m(level);
    return level <= 0 ? narrow_m > 0 : samples >= 2 ? 1 : samples > 1 ? samples - 1 : 0;
}
