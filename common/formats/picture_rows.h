/* A PNG, JPEG, TGA, BMP or TIFF of any depth, as rows of 8-bit RGBA from the top. Not for other rooms. */
#pragma once

#include "base/status.h"

#include <stdint.h>

typedef struct picture_rows {
    int32_t width, height;
    uint8_t (*rgba)[4]; /* the last row read; never premultiplied, and opaque where the file has no alpha */

    char *path;
    void *dataset;
    float *samples;
    int32_t rows_read;
} picture_rows;

/* Close it also after a failure. */
status picture_rows_open(const char *path, picture_rows *out, fault *why);
void picture_rows_close(picture_rows *self);

status picture_rows_next(picture_rows *self, fault *why);
