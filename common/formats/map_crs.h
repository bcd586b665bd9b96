/* Map projections, as far as reading and writing files needs them. Not for other rooms. */
#pragma once

#include "base/buffer.h"

#include <ogr_srs_api.h>

typedef struct map_scale {
    double x_m, y_m; /* ground metres in one map unit */
    double unit_m;   /* the map's nominal unit of length; 1 for degrees */
    bool on_the_globe;
    bool true_metres; /* map coordinates can serve as world coordinates */
} map_scale;

/* `crs` may be NULL, which is taken as metres. */
map_scale map_scale_at(OGRSpatialReferenceH crs, double x, double y);
map_scale map_scale_of_degrees(double latitude);

/* Appends "EPSG:code", or else WKT. */
bool map_crs_name(OGRSpatialReferenceH crs, buffer *out);

/* The reverse; NULL if `name` is neither. It may come from a server, so it is never taken as a file name or a URL. */
OGRSpatialReferenceH map_crs_open(const char *name);
