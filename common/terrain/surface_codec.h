/* Splat and colour pages and their changes, packed for the wire. The contracts are those of height_codec.h, and a page
 * that holds only its default packs to nothing. */
#pragma once

#include "terrain/grid_codec.h"
#include "terrain/surface_page.h"

void splat_page_encode(grid_codec *codec, const splat_page *page, buffer *out);
status splat_page_decode(grid_codec *codec, bytes packed, splat_page *out);
bool splat_delta_encode(grid_codec *codec, const splat_page *before, const splat_page *after, buffer *out);
status splat_delta_apply(grid_codec *codec, bytes packed, splat_page *page);

void color_page_encode(grid_codec *codec, const color_page *page, buffer *out);
status color_page_decode(grid_codec *codec, bytes packed, color_page *out);
bool color_delta_encode(grid_codec *codec, const color_page *before, const color_page *after, buffer *out);
status color_delta_apply(grid_codec *codec, bytes packed, color_page *page);
