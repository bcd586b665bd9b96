#include "terrain/surface_codec.h"

#include <string.h>

/* One grid for each byte of a sample, holding its change. A whole page is a change from the default. */
static bool encode_changes(grid_codec *codec, const void *before, size_t before_stride, const void *after, size_t size,
                           buffer *out) {
    int32_t changes[PAGE_SAMPLES], any = 0;
    size_t start = out->size;
    for (size_t byte = 0; byte < size; byte++) {
        for (size_t i = 0; i < PAGE_SAMPLES; i++) {
            any |= changes[i] =
                ((const uint8_t *)after)[i * size + byte] - ((const uint8_t *)before)[i * before_stride + byte];
        }
        grid_encode(codec, (grid){changes, PAGE_SIDE, PAGE_SIDE, PAGE_SIDE}, out);
    }
    if (!any) out->size = start;
    return any;
}

static status apply_changes(grid_codec *codec, bytes packed, size_t size, void *page) {
    int32_t changes[PAGE_SAMPLES];
    wire_reader in = wire_open(packed);
    for (size_t byte = 0; packed.size && byte < size; byte++) {
        grid_decode(codec, &in, (grid){changes, PAGE_SIDE, PAGE_SIDE, PAGE_SIDE});
        for (size_t i = 0; i < PAGE_SAMPLES && !in.failed; i++)
            ((uint8_t *)page)[i * size + byte] += (uint8_t)changes[i];
    }
    return wire_finish(&in) ? STATUS_OK : STATUS_MALFORMED;
}

void splat_page_encode(grid_codec *codec, const splat_page *page, buffer *out) {
    encode_changes(codec, &SPLAT_DEFAULT, 0, page, sizeof(splat_sample), out);
}

status splat_page_decode(grid_codec *codec, bytes packed, splat_page *out) {
    for (size_t i = 0; i < PAGE_SAMPLES; i++) out->samples[i] = SPLAT_DEFAULT;
    return splat_delta_apply(codec, packed, out);
}

bool splat_delta_encode(grid_codec *codec, const splat_page *before, const splat_page *after, buffer *out) {
    return encode_changes(codec, before, sizeof(splat_sample), after, sizeof(splat_sample), out);
}

status splat_delta_apply(grid_codec *codec, bytes packed, splat_page *page) {
    return apply_changes(codec, packed, sizeof(splat_sample), page);
}

void color_page_encode(grid_codec *codec, const color_page *page, buffer *out) {
    encode_changes(codec, (uint8_t[4]){0}, 0, page, 4, out);
}

status color_page_decode(grid_codec *codec, bytes packed, color_page *out) {
    memset(out, 0, sizeof *out);
    return color_delta_apply(codec, packed, out);
}

bool color_delta_encode(grid_codec *codec, const color_page *before, const color_page *after, buffer *out) {
    return encode_changes(codec, before, 4, after, 4, out);
}

status color_delta_apply(grid_codec *codec, bytes packed, color_page *page) {
    return apply_changes(codec, packed, 4, page);
}
