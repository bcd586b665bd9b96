/* What a GDAL dataset says of its place and its units. Not for other rooms. */
#pragma once

#include "formats/grid_source.h"

typedef struct mirroring {
    bool south_row_first, east_column_first;
} mirroring;

/* What the file says and its dataset does not. All zero for nothing. */
typedef struct gdal_claims {
    const char *format;
    bool has_transform, is_in_degrees;
    double transform[6];
    double map_unit_m, height_unit_m;
    bool is_positive_down;
    bool is_named_depth; /* which people also call negative heights */
    char note[96];
} gdal_claims;

/* Owns the dataset, also on failure. */
status gdal_source_open(GDALDatasetH dataset, const char *path, const gdal_claims *claims,
                        const elevation_request *request, grid_source **out, fault *why);

/* Fills the source's layout, meaning and bits. Its size and format are set already. A map in feet becomes the same map
 * in metres. A turned grid gets its skew, and is not mirrored. */
status gdal_layout_read(GDALDatasetH dataset, const gdal_claims *claims, const elevation_request *request,
                        grid_source *source, mirroring *out, fault *why);

/* The metres in a unit of length, in any spelling. 0 where it is missing or unknown. */
double gdal_layout_unit_m(const char *unit);

/* GDAL 3.6 has no such type, and hands them out as unsigned. */
bool gdal_layout_has_signed_bytes(GDALRasterBandH band);
