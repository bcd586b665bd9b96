/* Masks and images that are georeferenced, as far as they lie over their stamp. Not for other rooms. */
#pragma once

#include "formats/picture_rows.h"
#include "terrain/raster_extent.h"

#include <ogr_srs_api.h>

/* How a file's pixels lie on its stamp's map. */
typedef struct picture_placement {
    OGRSpatialReferenceH stamp_crs;
    void *transformer; /* GDAL's, from the file's pixels to that map */
    bool is_same_map;
    rect window; /* the pixels over the stamp, and a rim; empty if the file has no place, and so spans the stamp */
} picture_placement;

typedef struct picture_grid {
    const char *name;
    int32_t width, height;
    double transform[6];      /* GDAL's */
    OGRSpatialReferenceH crs; /* NULL for the stamp's, if the file then lies over it, as with a world file */
} picture_grid;

/* Fails if the file lies elsewhere on the globe. Free it also after a failure. */
status picture_placement_find(const picture_grid *file, const raster_description *stamp, picture_placement *out,
                              fault *why);
void picture_placement_free(picture_placement *self);

/* Starts as {0}, and stays so for a picture without a place. */
typedef struct placed_picture {
    picture_placement placement;
    picture_grid file;
    void *original;
    double transform[6]; /* of the result */
} placed_picture;

/* Makes an open picture give its rows on the stamp's map, and says so in `out`. Pixels are blended only if `is_smooth`.
 */
status placed_picture_open(placed_picture *self, picture_rows *picture, const raster_description *stamp, bool is_smooth,
                           raster_description *out, fault *why);

/* After each row: makes transparent black what lies outside the file. */
void placed_picture_trim_row(const placed_picture *self, picture_rows *picture);

/* After the picture has been closed. */
void placed_picture_close(placed_picture *self);
