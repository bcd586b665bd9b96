/* A splat page as one channel of weights for each material: the quick way for a few materials that blend everywhere,
 * and the shortest for a single one. */
#pragma once

#include "terrain/grid_codec.h"
#include "terrain/surface_page.h"

/* False, with nothing written, if the page has many materials, or if equal weights do not have the lower id first. */
bool splat_layers_encode(grid_codec *codec, const splat_page *page, buffer *out);

/* The input may be hostile; if `in` has failed afterwards, `out` holds nothing usable. */
void splat_layers_decode(grid_codec *codec, wire_reader *in, splat_page *out);
