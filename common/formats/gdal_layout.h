/* What a GDAL dataset says of its place and its units. Not for other rooms. */
#pragma once

#include "formats/grid_source.h"

#include <gdal.h>

typedef struct mirroring {
    bool south_row_first, east_column_first;
} mirroring;

/* Fills the source's layout, meaning and bits. Its size is set already. A map in feet becomes the same map in metres.
 */
status gdal_layout_read(GDALDatasetH dataset, bool is_mask, grid_source *source, mirroring *out, fault *why);
