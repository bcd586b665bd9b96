/* Lossy coding of 128 x 128 pixels of a photograph. Every machine makes the same code of the same pixels, and the same
 * pixels of the same code. docs/payloads.md gives the bytes. */
#pragma once

#include "terrain/page_key.h"

enum { PHOTO_CODE_MAX_BYTES = 24 * 1024 };

typedef uint8_t photo_pixel[4]; /* sRGB, and a fourth byte that is not coded */

/* Rounds to a level from 0 to 255. NaN gives 0. */
static inline uint8_t photo_level(float value) {
    return (uint8_t)(int32_t)(value > 0 ? (value < 255 ? value + 0.5f : 255) : 0);
}

/* Appends 1 to PHOTO_CODE_MAX_BYTES, which leave about `error_share` times the squared error of JPEG at quality 85.
 * Pixels whose fourth byte is 0 take whatever colour is cheap. Unless `decoded` is NULL, it gets what
 * photo_codec_decode would give it; it may be `pixels`. */
void photo_codec_encode(const photo_pixel *pixels, float error_share, buffer *out, photo_pixel *decoded);

/* Leaves the fourth bytes alone. `code` may be hostile; after a failure `out` is unchanged. */
bool photo_codec_decode(bytes code, photo_pixel *out);
