/* One file of a photograph, as a grid of the samples of photo_sample.h. Not for other rooms. */
#pragma once

#include "formats/gdal_layout.h"

/* By content. STATUS_UNSUPPORTED means that the file is no picture, and STATUS_INVALID that it holds other things. */
status photo_source_open_file(const char *path, const elevation_request *request, grid_source **out, fault *why);

/* Owns the dataset, also on failure. The grid's `info.high` is the level that it takes for white, and its `info.bits`
 * are those of a channel. */
status photo_source_open(GDALDatasetH dataset, const char *path, const elevation_request *request, grid_source **out,
                         fault *why);
