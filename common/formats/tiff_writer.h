/* Numbers as a compressed GeoTIFF. The same content gives the same bytes. Not for other rooms. */
#pragma once

#include "formats/row_writer.h"

#include <stdint.h>

typedef struct tiff_desc {
    const char *name; /* for messages; it must outlast the writer */
    int32_t width, height;

    bool has_integers; /* rows are int32_t; otherwise floats, with NaN for no data */
    bool is_placed;
    double west, north, step_x, step_y; /* of the first sample's centre */
    const char *crs, *unit;             /* each optional */
    double scale, offset;               /* optional */
    const char *note_key, *note;        /* optional */
    int32_t more_bands;                 /* beyond the first; a row holds one band after the other */
    bool is_picture;                    /* four bands of floats are stored as bytes of red, green, blue and alpha */
} tiff_desc;

/* Into a file from file_create_draft. */
status tiff_writer_open(const char *draft, const tiff_desc *desc, row_writer **out, fault *why);
