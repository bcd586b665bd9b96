/* Packs the errors of a prediction with zstd. They are sorted into streams by how large the errors in the rows before
 * them were, so that smooth and rough ground each get a code table that fits. */
#pragma once

#include "terrain/grid_codec.h"
#include "terrain/page_key.h"

/* `errors` are zigzagged, PAGE_SIDE to a row; `width` and `height` are from 1 to PAGE_SIDE. */
void error_streams_encode(grid_codec *codec, const uint32_t *errors, size_t width, size_t height, buffer *out);

/* The input may be hostile; if `in` has failed afterwards, `errors` holds nothing usable. */
void error_streams_decode(grid_codec *codec, wire_reader *in, size_t width, size_t height, uint32_t *errors);
