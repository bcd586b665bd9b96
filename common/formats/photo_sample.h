/* A pixel of a photograph in the bits of a float, so that mosaics carry photographs as they carry heights. No data is
 * NaN, as for those. Any other pixel is a positive number that mostly follows its green. Not for other rooms. */
#pragma once

#include "terrain/photo_codec.h"

#include <math.h>
#include <string.h>

enum { PHOTO_SAMPLE_OPAQUE = 63 }; /* alpha has six bits, which keeps the exponent finite */

static inline float photo_sample_pack(uint32_t red, uint32_t green, uint32_t blue, uint32_t alpha) {
    uint32_t bits = (alpha * PHOTO_SAMPLE_OPAQUE + 127) / 255 << 24 | green << 16 | red << 8 | blue;
    float sample;
    memcpy(&sample, &bits, sizeof sample);
    return bits >> 24 ? sample : NAN;
}

/* All 0 for no data. */
static inline void photo_sample_unpack(float sample, uint8_t rgba[4]) {
    uint32_t bits = 0;
    if (!isnan(sample)) memcpy(&bits, &sample, sizeof bits);
    rgba[0] = (uint8_t)(bits >> 8), rgba[1] = (uint8_t)(bits >> 16), rgba[2] = (uint8_t)bits;
    rgba[3] = (uint8_t)(((bits >> 24) * 255 + PHOTO_SAMPLE_OPAQUE / 2) / PHOTO_SAMPLE_OPAQUE);
}
