/* Pages of every kind alike, for the code that only carries them. `page` points to the struct of its kind, and the
 * contracts are those of height_codec.h. */
#pragma once

#include "terrain/height_codec.h"
#include "terrain/surface_codec.h"

/* Room for one of any kind. */
typedef union any_page {
    height_page heights;
    splat_page splat;
    color_page colors;
} any_page;

size_t any_page_size(page_kind kind);
uint64_t any_page_hash(page_kind kind, const void *page);

/* A splat or colour page that holds only its default packs to nothing. */
void any_page_encode(page_kind kind, grid_codec *codec, const void *page, buffer *out);
status any_page_decode(page_kind kind, grid_codec *codec, bytes packed, void *page);
bool any_delta_encode(page_kind kind, grid_codec *codec, const void *before, const void *after, buffer *out);
status any_delta_apply(page_kind kind, grid_codec *codec, bytes packed, void *page);
