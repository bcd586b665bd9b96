/* Water pages and their deltas, for the table of any_page.h. A sample costs next to nothing where it is dry, unchanged
 * or the same as its neighbour, so a page's bytes follow the length of its rivers and shores. */
#pragma once

#include "terrain/grid_codec.h"

bool water_codec_encode_delta(grid_codec *codec, const void *old_page, const void *new_page, buffer *out);
void water_codec_apply_delta(grid_codec *codec, wire_reader *in, void *changed);
