#include "terrain/any_page.h"

#include "terrain/channel_codec.h"
#include "terrain/color_codec.h"
#include "terrain/height_codec.h"
#include "terrain/splat_changes.h"
#include "terrain/splat_layers.h"
#include "terrain/water_codec.h"

#include <string.h>
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "page hashes are defined over little-endian samples");

/* The numbers travel on the wire: append only. */
enum {
    HEIGHT_PAGE = 1,
    HEIGHT_DELTA,
    SPLAT_LAYERS,
    SPLAT_CHANGES,
    COLOR_CHANGES,
    PHOTO_CHANGES,
    WATER_CHANGES,
    SCATTER_CHANGES
};

/* clang-format off */
#define SPLAT_ROW                                                                                                      \
    {sizeof(splat_page), {64}, &SPLAT_DEFAULT, .is_surface = true, .trigger = TRIGGER_SURFACE_EDIT,                    \
     .whole_codec = SPLAT_LAYERS, .encode = splat_layers_encode, .decode = splat_layers_decode,                        \
     .delta_codec = SPLAT_CHANGES, .encode_delta = splat_changes_encode,                                               \
     .apply_delta = splat_changes_apply}
#define COLOR_ROW                                                                                                      \
    {sizeof(color_page), {32}, (const uint8_t[4]){0}, .is_surface = true, .trigger = TRIGGER_SURFACE_EDIT,             \
     .delta_codec = COLOR_CHANGES, .encode_delta = color_codec_encode_delta,                                           \
     .apply_delta = color_codec_apply_delta}

const page_kind_row page_kind_rows[PAGE_KIND_COUNT] = {
    [PAGE_HEIGHT] = {sizeof(height_page), {32, 1}, .step_offset = offsetof(height_page, step_mm),
                     .measure = height_page_measure,
                     .whole_codec = HEIGHT_PAGE, .encode = height_codec_encode, .decode = height_codec_decode,
                     .delta_codec = HEIGHT_DELTA, .encode_delta = height_codec_encode_delta,
                     .apply_delta = height_codec_apply_delta},
    [PAGE_SPLAT]  = SPLAT_ROW, [PAGE_BRUSHED_SPLAT] = SPLAT_ROW,
    [PAGE_COLOR]  = COLOR_ROW, [PAGE_BRUSHED_COLOR] = COLOR_ROW,
    /* A sample lies in the middle of a cell, and is covered by the paint on all its corners. */
    [PAGE_PHOTO]  = {sizeof(photo_page), {32}, (const uint8_t[4]){0}, .is_surface = true,
                     .trigger = TRIGGER_SURFACE_EDIT, .reach_samples = 1,
                     .delta_codec = PHOTO_CHANGES, .encode_delta = photo_page_encode_delta,
                     .apply_delta = photo_page_apply_delta},
    [PAGE_WATER]  = {sizeof(water_page), {8 * sizeof(water_sample)}, &(const water_sample){0}, .is_surface = true,
                     .trigger = TRIGGER_OBJECT_EDIT, .reach_samples = WATER_REACH_SAMPLES,
                     .delta_codec = WATER_CHANGES, .encode_delta = water_codec_encode_delta,
                     .apply_delta = water_codec_apply_delta},
    /* A sample tells of the holes in its cell. */
    [PAGE_SCATTER] = {sizeof(scatter_page), {8 * sizeof(scatter_sample)}, &(const scatter_sample){0},
                      .is_surface = true, .reach_samples = 1,
                      .delta_codec = SCATTER_CHANGES, .encode_delta = scatter_page_encode_delta,
                      .apply_delta = scatter_page_apply_delta},
};
/* clang-format on */

static size_t plane_bytes(page_kind kind, int plane) {
    return (size_t)page_kind_rows[kind].plane_bits[plane] * PAGE_SAMPLES / 8;
}

static uint32_t detail_of(page_kind kind, const void *page) {
    return kind == PAGE_HEIGHT ? ((const height_page *)page)->detail : 0;
}

uint64_t any_page_hash(page_kind kind, const void *page) {
    return XXH3_64bits_withSeed(page, plane_bytes(kind, 0) + plane_bytes(kind, 1), detail_of(kind, page));
}

int32_t any_page_step_mm(page_kind kind, const void *page) {
    size_t offset = page_kind_rows[kind].step_offset;
    return offset ? *(const int32_t *)(const void *)((const char *)page + offset) : 0;
}

rect any_page_changed_part(page_kind kind, const void *before, const void *after) {
    if (detail_of(kind, before) != detail_of(kind, after)) return WHOLE_PAGE;
    const int32_t *bits = page_kind_rows[kind].plane_bits;
    size_t second = plane_bytes(kind, 0);
    return rect_union(channel_changed_part(before, after, bits[0]),
                      channel_changed_part((const char *)before + second, (const char *)after + second, bits[1]));
}

void any_page_clear(page_kind kind, rect part, void *page) {
    if (rect_is_empty(part)) return;
    size_t size = plane_bytes(kind, 0) / PAGE_SAMPLES, row_bytes = (size_t)(part.x1 - part.x0) * size;
    char *first = (char *)page + rect_index(WHOLE_PAGE, part.x0, part.y0) * size;
    for (size_t at = 0; at < row_bytes; at += size) memcpy(first + at, page_kind_rows[kind].default_sample, size);
    for (size_t y = 1; y < (size_t)(part.y1 - part.y0); y++) memcpy(first + y * PAGE_SIDE * size, first, row_bytes);
}

void any_page_encode(page_kind kind, grid_codec *codec, const void *page, buffer *out) {
    const page_kind_row *row = &page_kind_rows[kind];
    size_t start = out->size;
    wire_write_unsigned(out, row->whole_codec);
    if (row->encode && row->encode(codec, page, out)) return;
    out->size = start;
    any_page plain;
    any_page_clear(kind, WHOLE_PAGE, &plain);
    any_delta_encode(kind, codec, &plain, page, out);
}

bool any_delta_encode(page_kind kind, grid_codec *codec, const void *before, const void *after, buffer *out) {
    size_t start = out->size;
    wire_write_unsigned(out, page_kind_rows[kind].delta_codec);
    if (page_kind_rows[kind].encode_delta(codec, before, after, out)) return true;
    out->size = start;
    return false;
}

status any_page_decode(page_kind kind, grid_codec *codec, bytes packed, void *page) {
    const page_kind_row *row = &page_kind_rows[kind];
    wire_reader in = wire_open(packed);
    if (row->decode && wire_read_unsigned(&in, UINT8_MAX) == row->whole_codec) {
        row->decode(codec, &in, page);
        return wire_finish(&in) ? STATUS_OK : STATUS_MALFORMED;
    }
    if (!row->default_sample) return STATUS_MALFORMED;
    any_page_clear(kind, WHOLE_PAGE, page);
    return packed.size ? any_delta_apply(kind, codec, packed, page) : STATUS_OK;
}

status any_delta_apply(page_kind kind, grid_codec *codec, bytes packed, void *page) {
    wire_reader in = wire_open(packed);
    if (wire_read_unsigned(&in, UINT8_MAX) != page_kind_rows[kind].delta_codec) return STATUS_MALFORMED;
    page_kind_rows[kind].apply_delta(codec, &in, page);
    return wire_finish(&in) ? STATUS_OK : STATUS_MALFORMED;
}
