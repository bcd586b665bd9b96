/* What GDAL 3.6 gets wrong about common files. Not for other rooms. */
#pragma once

#include "base/status.h"

#include <gdal.h>

/* Opens a raster as gdal_files_open does, and closes these gaps:
 * - Its BMP driver knows only the old header, and misplaces runs that go on into a row's padding. It is shown such a
 *   file with the old header, and without runs.
 * - Its ENVI and TGA drivers fill a short file with zeros.
 * - Any file is read through a header that only shares its stem. Where the two do not fit each other, the result is
 *   STATUS_UNSUPPORTED. */
status gdal_gaps_open(const char *path, const char *const *drivers, GDALDatasetH *out, fault *why);
