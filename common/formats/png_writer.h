/* Pictures out. */
#pragma once

#include "formats/row_writer.h"

#include <stdint.h>

/* `rgb` has three bytes a pixel, the top row first. The file appears whole or not at all. */
status png_write_rgb(const char *path, const uint8_t *rgb, int32_t width, int32_t height, fault *why);

typedef struct png_desc {
    int32_t width, height;
    bool is_grey16;   /* rows are uint16_t; otherwise three bytes a pixel */
    const char *note; /* optional; kept under PNG_NOTE_KEY */
    bool has_alpha;   /* a fourth byte, which leaves the other three as they are */
} png_desc;

/* Into a file from file_create_draft. */
status png_writer_open(const char *draft, const png_desc *desc, row_writer **out, fault *why);
