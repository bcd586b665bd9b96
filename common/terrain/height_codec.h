/* Height pages and the differences between them, packed for the wire. The first byte names the codec.
 * docs/payloads.md gives the bytes. */
#pragma once

#include "terrain/grid_codec.h"
#include "terrain/height_page.h"

/* Appends a page that decodes alone. */
void height_page_encode(grid_codec *codec, const height_page *page, buffer *out);

/* `packed` may be hostile; after a failure `out` holds nothing usable. */
status height_page_decode(grid_codec *codec, bytes packed, height_page *out);

/* Appends what turns `before` into `after`. False, with nothing written, if they are equal, or if they differ in
 * step, which a delta cannot say. */
bool height_delta_encode(grid_codec *codec, const height_page *before, const height_page *after, buffer *out);

/* `packed` may be hostile; after a failure `page` holds nothing usable. */
status height_delta_apply(grid_codec *codec, bytes packed, height_page *page);
