/* Lossless packing of a grid of 32-bit integers: the fast one, for brushwork and imported rasters.
 *
 * Each value is predicted as left + below - corner, in wrapping arithmetic. The zigzagged errors are split into byte
 * planes, and each plane up to the last that is not all zero is one zstd frame. */
#pragma once

#include "base/wire.h"

/* Working memory, reused from call to call. One per thread. */
typedef struct grid_codec grid_codec;

typedef struct grid {
    int32_t *values;
    size_t width, height, stride;
} grid;

grid_codec *grid_codec_create(void);
void grid_codec_destroy(grid_codec *codec);

/* Appends the values, but not the grid's size. */
void grid_encode(grid_codec *codec, grid source, buffer *out);

/* Fills `target`, whose size is the caller's to know and to bound. The input may be hostile; if `in` has failed
 * afterwards, `target` holds nothing usable. */
void grid_decode(grid_codec *codec, wire_reader *in, grid target);

/* For other codecs: appends a blob that is one zstd frame. Each of `part_count` parts, which follow each other in
 * `data`, gets a code table of its own. */
void grid_codec_pack(grid_codec *codec, const uint8_t *data, const size_t *part_sizes, size_t part_count, buffer *out);

/* Fails `in` unless its next blob expands to exactly `size` bytes. */
void grid_codec_unpack(grid_codec *codec, wire_reader *in, uint8_t *out, size_t size);

/* 0, -1, 1, -2 become 0, 1, 2, 3. */
static inline uint32_t grid_zigzag(uint32_t value) {
    return value << 1 ^ (0 - (value >> 31));
}

static inline uint32_t grid_unzigzag(uint32_t value) {
    return value >> 1 ^ (0 - (value & 1));
}

/* Unsigned, so that arithmetic wraps. */
static inline uint32_t *grid_row(grid self, size_t y) {
    return (uint32_t *)self.values + y * self.stride;
}
