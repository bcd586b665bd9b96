/* A splat page as one channel of weights for each material: the quick way for a few materials that blend everywhere,
 * and the shortest for a single one. The contracts are those of a page_kind_row. */
#pragma once

#include "terrain/grid_codec.h"

/* Declines where splat_changes does better, where the page has many materials, and where equal weights do not have the
 * lower id first. */
bool splat_layers_encode(grid_codec *codec, const void *source, buffer *out);
void splat_layers_decode(grid_codec *codec, wire_reader *in, void *target);
