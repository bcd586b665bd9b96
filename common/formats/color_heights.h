/* How the channels of a colour image stand for heights. Not for other rooms. */
#pragma once

#include "formats/no_data_source.h"

typedef struct pixel {
    float channels[4]; /* red, green, blue, alpha; from 0 to the file's largest code */
} pixel;

/* From some rows of the image: ENCODING_RED if it is grey, a colour code if it clearly is one, else ENCODING_AUTO. */
height_encoding color_heights_detect(const pixel *pixels, size_t count, size_t width, bool is_lossless_bytes);

static inline bool color_heights_is_code(height_encoding encoding) {
    return encoding == ENCODING_TERRAIN_RGB || encoding == ENCODING_TERRARIUM;
}

/* Sets the source's meaning for a colour code. Other encodings keep that of the file's channels. */
void color_heights_describe(height_encoding encoding, const elevation_request *request, grid_source *source);

/* For a colour code that has been described. */
no_data_desc color_heights_find_marks(height_encoding encoding, const raster_info *info);

/* With ENCODING_AUTO, a mask's value: brightness times opacity, where `largest` is fully opaque. */
float color_heights_decode(height_encoding encoding, pixel color, float largest);

status color_heights_refuse(const char *path, fault *why);
