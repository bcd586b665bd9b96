/* Pictures in, as textures. */
#pragma once

#include "base/buffer.h"

/* Appends a PNG, JPEG, TGA, BMP, TIFF, DDS or WebP file of any shape in the form of terrain/texture_codec.h. The side
 * is the first power of two that holds the picture, or the last that `max_side` allows; alpha is dropped. A WebP file
 * of such a size is appended as it is. After a failure, which names the path, `out` is unchanged. */
status texture_file_read(const char *path, int32_t max_side, buffer *out, fault *why);
