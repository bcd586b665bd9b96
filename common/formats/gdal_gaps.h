/* What GDAL 3.6 gets wrong about common files. Not for other rooms. */
#pragma once

#include "base/status.h"

#include <gdal.h>

/* Its BMP driver knows neither the newer headers, which most programs now write, nor their run-length coding. For such
 * a file this gives a dataset in memory; for any other it gives NULL. */
status gdal_gaps_open_bmp(const char *path, GDALDatasetH *out, fault *why);

/* Its ENVI and TGA drivers fill a short file with zeros. And any file is read through a header that only shares its
 * stem: where the two do not fit each other, the result is STATUS_UNSUPPORTED. */
status gdal_gaps_check_length(GDALDatasetH dataset, const char *path, fault *why);
