/* The change from one splat page to another, sample by sample through the range coder: the short way for strokes, and
 * for patches of material with narrow borders. The contracts are those of a page_kind_row. */
#pragma once

#include "terrain/grid_codec.h"

bool splat_changes_encode(grid_codec *codec, const void *before, const void *after, buffer *out);
void splat_changes_apply(grid_codec *codec, wire_reader *in, void *page);
