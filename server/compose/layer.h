/* One object that shapes the ground, ready to be composed, and the table of its kinds. */
#pragma once

#include "compose/brushwork.h"
#include "compose/lake.h"
#include "compose/photo_layer.h"
#include "compose/stamp.h"
#include "terrain/brush_planes.h"

#define EVERYWHERE ((area){-1e9, -1e9, 1e9, 1e9})

/* How far outside its boxes a layer can change the ground below level 0, or whether there is detail. */
#define DETAIL_REACH_M 2.0

typedef struct area_list {
    area *items;
    size_t count, capacity;
} area_list;

typedef enum layer_kind {
    LAYER_STAMP,
    LAYER_GROUP,
    LAYER_BRUSH,
    LAYER_PHOTO,
    LAYER_LAKE,
    LAYER_MASK /* of a scatter; it has a `stamp` */,
    LAYER_KIND_COUNT
} layer_kind;

/* A shared block that never changes. */
typedef struct layer {
    layer_kind kind;
    uint32_t id;               /* of its object */
    uint64_t rank;             /* rises from the bottom of the stack, with a group below what it holds */
    const struct layer *group; /* NULL outside any; kept by the same stack */
    double narrow_m;           /* it fades out on pages that are too coarse for this; 0 if it is hidden */

    /* Bit k is set if it brings pages of kind k more than level 0 can show, within its boxes. On the heights below
     * level 0, such a layer is applied to the fine samples themselves. Any other is applied on level 0 and upsampled.
     */
    uint32_t detail;
    union {
        stamp stamp;
        photo_layer photo;
        lake_shape lake;
        struct {
            frame place;
            blend_mode blend;
            double opacity, height_scale, lift_mm;
        } members;
        struct {
            double brush_opacity;
            plane_set planes;
        };
    };
} layer;

typedef struct layer_desc {
    const object *described;
    uint64_t rank;
    const layer *group;
    const layer *known; /* optional: made from the same fields, in the same place */
    const material_table *materials;
    block_cache *blocks;
} layer_desc;

/* What object_is_layer takes, and a scatter with a mask. */
bool layer_is_made_of(const object *described);

/* Fails only if a stored raster cannot be used. */
status layer_create(const layer_desc *desc, layer **out, fault *why);

/* Appends the boxes of ground that it has a part in. Without `strokes`, only those that brushwork cannot change. */
void layer_add_boxes(const layer *self, const brushwork *strokes, area_list *out);

/* True for a stamp whose materials depend on the ground below it. */
bool layer_surface_follows_heights(const layer *self);

/* At any depth; a group holds itself, and NULL holds all. */
bool layer_holds(const layer *group, const layer *other);
