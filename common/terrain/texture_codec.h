/* Textures as they are stored and sent: a still WebP picture, square, with a power of two for its side. */
#pragma once

#include "base/buffer.h"

enum { TEXTURE_MAX_SIDE = 4096 };

/* The top row first; every alpha is 255. The caller frees `rgba`. */
typedef struct texture_image {
    int32_t side;
    uint8_t (*rgba)[4];
} texture_image;

/* Checks only the header, which takes no time. `packed` may be hostile. */
status texture_read_side(bytes packed, int32_t *side, fault *why);

/* `packed` may be hostile. After a failure `out` is empty. Any thread. */
status texture_decode(bytes packed, texture_image *out, fault *why);

/* Succeeds exactly where texture_decode does, and takes as long. The mean is in sRGB, averaged in linear light. */
status texture_measure(bytes packed, int32_t *side, uint8_t mean_rgb[3], fault *why);

/* Appends a texture with little loss. `rgb` has three bytes a pixel, the top row first. */
void texture_encode(const uint8_t *rgb, int32_t side, buffer *out);

/* The same for a model's picture, of any shape and with alpha. A small one, or one of flat colours, loses nothing. */
void texture_encode_picture(const uint8_t *rgba, int32_t width, int32_t height, buffer *out);
