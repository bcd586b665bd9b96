#include "terrain/any_page.h"

#include <xxhash.h>

size_t any_page_size(page_kind kind) {
    return kind == PAGE_HEIGHT ? sizeof(height_page) : kind == PAGE_SPLAT ? sizeof(splat_page) : sizeof(color_page);
}

uint64_t any_page_hash(page_kind kind, const void *page) {
    return kind == PAGE_HEIGHT ? height_page_hash(page) : XXH3_64bits(page, any_page_size(kind));
}

void any_page_encode(page_kind kind, grid_codec *codec, const void *page, buffer *out) {
    if (kind == PAGE_HEIGHT)
        height_page_encode(codec, page, out);
    else if (kind == PAGE_SPLAT)
        splat_page_encode(codec, page, out);
    else
        color_page_encode(codec, page, out);
}

status any_page_decode(page_kind kind, grid_codec *codec, bytes packed, void *page) {
    if (kind == PAGE_HEIGHT) return height_page_decode(codec, packed, page);
    return kind == PAGE_SPLAT ? splat_page_decode(codec, packed, page) : color_page_decode(codec, packed, page);
}

bool any_delta_encode(page_kind kind, grid_codec *codec, const void *before, const void *after, buffer *out) {
    if (kind == PAGE_HEIGHT) return height_delta_encode(codec, before, after, out);
    return kind == PAGE_SPLAT ? splat_delta_encode(codec, before, after, out)
                              : color_delta_encode(codec, before, after, out);
}

status any_delta_apply(page_kind kind, grid_codec *codec, bytes packed, void *page) {
    if (kind == PAGE_HEIGHT) return height_delta_apply(codec, packed, page);
    return kind == PAGE_SPLAT ? splat_delta_apply(codec, packed, page) : color_delta_apply(codec, packed, page);
}
