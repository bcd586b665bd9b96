/* One channel of a page, or of a part of one, packed as small as is quick: heights, hole bits, red, and so on.
 *
 * A channel of one value costs a few bytes. One with little detail, such as a brush dab, goes through the range coder,
 * which has no tables to send. Any other gets a fitted predictor and zstd. */
#pragma once

#include "terrain/grid_codec.h"
#include "terrain/page_key.h"

/* Appends the values, but not the grid's size, which is from 1 to PAGE_SIDE each way. */
void channel_encode(grid_codec *codec, grid source, buffer *out);

/* The input may be hostile; if `in` has failed afterwards, `target` holds nothing usable. */
void channel_decode(grid_codec *codec, wire_reader *in, grid target);

/* The samples of `part` in the PAGE_SAMPLES values of a page. */
static inline grid channel_part(int32_t *values, rect part) {
    return (grid){values + part.y0 * PAGE_SIDE + part.x0, (size_t)(part.x1 - part.x0), (size_t)(part.y1 - part.y0),
                  PAGE_SIDE};
}

/* The smallest part outside which two pages of samples are the same; empty if they are equal. */
rect channel_changed_part(const void *before, const void *after, int32_t sample_bits);

/* An empty part takes one byte. After a failure the result is empty. */
void channel_part_write(buffer *out, rect part);
rect channel_part_read(wire_reader *in);
