/* What the CPU must know about the heights on the GPU to choose triangles: for each patch of each level, how high it
 * lies and how far it departs from the next coarser level. A page is measured when it or the one above it changes. */
#pragma once

#include "base/numbers.h"
#include "render/page_texture.h"

#include <math.h>

enum { PATCH_CELLS = 8, PAGE_PATCHES = PAGE_SIDE / PATCH_CELLS };

/* Of a patch's own samples, which leave out its north and east edges. */
typedef struct patch_shape {
    float low_m, high_m;
    float error_m; /* the most that a sample differs from the coarser level's triangles */
} patch_shape;

#define NO_SHAPE ((patch_shape){INFINITY, -INFINITY, 0})

static inline bool patch_shape_is_known(patch_shape shape) {
    return shape.low_m <= shape.high_m;
}

static inline patch_shape patch_shape_union(patch_shape a, patch_shape b) {
    return (patch_shape){MIN(a.low_m, b.low_m), MAX(a.high_m, b.high_m), MAX(a.error_m, b.error_m)};
}

typedef struct page_shape {
    int32_t x, y;
    uint64_t serial, coarser_serial; /* of the slots that it was measured for */

    /* While a page fades in, its shapes follow its texels. */
    patch_shape shown[PAGE_PATCHES][PAGE_PATCHES], coming[PAGE_PATCHES][PAGE_PATCHES];
    patch_shape whole; /* the extremes of all that are shown */
    bool is_fading;

    uint64_t holes_digest;            /* 0 without holes */
    uint32_t hole_rows[PAGE_PATCHES]; /* a bit for each patch that has one */
} page_shape;

typedef struct patch_shapes {
    const page_texture *heights;
    page_shape pages[PAGE_TEXTURE_LEVELS][PAGE_TEXTURE_MAX_PAGES][PAGE_TEXTURE_MAX_PAGES];
} patch_shapes;

/* Call after each update of `heights`. */
void patch_shapes_update(patch_shapes *self, const scene *seen);

/* NULL unless that page is on the GPU. */
const page_shape *patch_shapes_find(const patch_shapes *self, page_key key);
