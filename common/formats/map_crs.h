/* Map projections, as far as reading and writing files needs them. Not for other rooms. Every reference made here has
 * easting or longitude first, and is the caller's to destroy. */
#pragma once

#include "base/buffer.h"

#include <ogr_srs_api.h>

/* The same horizontal map, with the metre as its unit unless it is in degrees. NULL if it is on no globe. */
OGRSpatialReferenceH map_crs_in_metres(OGRSpatialReferenceH crs);

/* For a map that map_crs_in_metres made from one in feet, the metres in that foot. 0 for any other. */
double map_crs_former_foot_m(OGRSpatialReferenceH crs);

/* True if, around this place, the map's coordinates can serve as ground metres to the east and north. */
bool map_crs_is_true_at(OGRSpatialReferenceH crs, double x, double y);

/* A transverse Mercator with its origin at a place on another map. NULL if that is not on the globe. */
OGRSpatialReferenceH map_crs_local(OGRSpatialReferenceH crs, double x, double y);

/* Converts points between a map and the longitudes and latitudes of WGS 84, or of the other body that it shows. */
bool map_crs_convert(OGRSpatialReferenceH crs, bool to_globe, int count, double *x, double *y);

/* Appends "EPSG:code", or else WKT. */
bool map_crs_name(OGRSpatialReferenceH crs, buffer *out);

/* The reverse; NULL if `name` is neither. It may come from a server, so it is never taken as a file name or a URL. */
OGRSpatialReferenceH map_crs_open(const char *name);

/* For Ground.crs, with a fault that says so. */
status map_crs_open_world(const char *name, OGRSpatialReferenceH *out, fault *why);
