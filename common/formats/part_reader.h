/* Gives the parts of a raster's file, as terrain/asset_format.h has them. */
#pragma once

#include "formats/asset_file.h"

/* Starts as {0} with its source. */
typedef struct part_reader {
    asset_file *source;
    uint64_t parts_done;
    int32_t rows_done;
    raster_band band;
    buffer part;
} part_reader;

/* The part is valid until the next call. */
status part_reader_next(part_reader *self, bytes *out, fault *why);
void part_reader_free(part_reader *self);
