/* The change from one colour page to another. The contracts are those of a page_kind_row. */
#pragma once

#include "terrain/grid_codec.h"

bool color_codec_encode_delta(grid_codec *codec, const void *old_page, const void *new_page, buffer *out);
void color_codec_apply_delta(grid_codec *codec, wire_reader *in, void *changed);
