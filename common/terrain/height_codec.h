/* Height pages, and the differences between them. The contracts are those of a page_kind_row. */
#pragma once

#include "terrain/grid_codec.h"

bool height_codec_encode(grid_codec *codec, const void *source, buffer *out);
void height_codec_decode(grid_codec *codec, wire_reader *in, void *target);
bool height_codec_encode_delta(grid_codec *codec, const void *old_page, const void *new_page, buffer *out);
void height_codec_apply_delta(grid_codec *codec, wire_reader *in, void *changed);
