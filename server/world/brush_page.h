/* A page of brushwork as the store has it. Any thread. */
#pragma once

#include "store/store.h"
#include "terrain/grid_codec.h"
#include "terrain/page_key.h"

/* The inverse of page_key_id. */
page_key brush_page_key(uint64_t place);

/* Each has PAGE_SAMPLES values. The store notes a page that is damaged. */
void brush_page_encode(grid_codec *codec, int32_t *mm, buffer *out);
status brush_page_load(store *file, uint64_t sheet, page_key key, grid_codec *codec, int32_t *mm, fault *why);

/* False if it is malformed. */
bool brush_page_decode(grid_codec *codec, bytes packed, int32_t *mm);
