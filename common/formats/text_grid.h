/* Heights written as text. Not for other rooms. */
#pragma once

#include "formats/gdal_layout.h"

enum { TEXT_GRID_PROBED_BYTES = 1 << 16 };

/* ESRI's ASCII grid, by the header among its first lines. */
bool ascii_grid_is_file(const char *path);

/* Checks every number, since GDAL reads whatever is not one as 0, and then opens it with GDAL. */
status ascii_grid_open(const char *path, GDALDatasetH *out, fault *why);

/* Rows of numbers, by its first lines: points with x, y and z in any order of rows, or a bare matrix of heights. */
bool point_grid_is_file(const char *path);

/* Gives a dataset in memory. `column` names that of the heights, or is "". STATUS_UNSUPPORTED for a table of something
 * else, or for points that lie on no grid. */
status point_grid_open(const char *path, const char *column, GDALDatasetH *out, gdal_claims *claims, fault *why);
