/* GDAL's virtual mosaics. The format can also run code, fetch URLs and read any file's bytes, so GDAL sees only what
 * has been checked to be a mosaic of local rasters. Not for other rooms. */
#pragma once

#include "formats/grid_source.h"

/* By content. */
bool vrt_file_is_one(const char *path);

/* The file may be hostile. */
status vrt_file_open(const char *path, const elevation_request *request, grid_source **out, fault *why);

/* Appends the absolute paths of the files that it is made of. */
status vrt_file_list(const char *path, path_list *out, fault *why);
