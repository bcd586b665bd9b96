#include "compose/photo_layer.h"

#include "base/numbers.h"

#include <math.h>

/* Nested groups can scale a photograph past all sense. It is then left out. */
#define MOST_PIXELS_A_METRE 1e9
#define LEAST_PIXELS_A_METRE 1e-9

status photo_layer_from_object(const object *described, frame outer, block_cache *blocks, photo_layer *out,
                               double *narrow_m, fault *why) {
    static _Atomic uint64_t last_number;
    *out = (photo_layer){++last_number, photo_place_of(described, outer),
                         .opacity = object_number(described, "opacity"), object_number(described, "falloff")};
    *narrow_m = 0;
    const asset_hash *hash = object_asset(described, "file");
    if (!hash) return STATUS_OK;
    TRY(raster_open(blocks, hash, &out->source, why));
    const raster_info *info = &out->source.info;
    if (info->layout != LAYOUT_PHOTO) return FAIL(why, STATUS_INVALID, "its file was read as another sort of file");

    const double *a = out->place.own.axes, determinant = a[0] * a[3] - a[1] * a[2];
    double across = info->width / out->place.width_m / determinant,
           down = -info->height / out->place.height_m / determinant;
    double *m = out->to_pixels;
    m[0] = a[3] * across, m[1] = -a[1] * across, m[2] = -a[2] * down, m[3] = a[0] * down;
    double columns = sqrt(m[0] * m[0] + m[1] * m[1]), rows = sqrt(m[2] * m[2] + m[3] * m[3]);
    bool is_sensible = columns + rows < MOST_PIXELS_A_METRE && MIN(columns, rows) > LEAST_PIXELS_A_METRE;
    if (is_sensible && out->opacity > 0 && object_value(described, "enabled").choice)
        *narrow_m = MIN(info->width / columns, info->height / rows);
    return STATUS_OK;
}
