#include "terrain/surface_codec.h"

#include "terrain/channel_codec.h"
#include "terrain/payload_codec.h"
#include "terrain/splat_changes.h"
#include "terrain/splat_layers.h"

#include <string.h>

enum { MAX_NOVEL_SAMPLES = 4096 }; /* past this, layers are several times as fast, if somewhat longer */

static void fill_with_default(splat_page *page) {
    for (size_t i = 0; i < PAGE_SAMPLES; i++) page->samples[i] = SPLAT_DEFAULT;
}

static bool suits_layers(const splat_page *page) {
    bool is_uniform = memcmp(page->samples, page->samples + 1, sizeof *page - sizeof *page->samples) == 0;
    if (is_uniform) return memcmp(page->samples, &SPLAT_DEFAULT, sizeof *page->samples) != 0;
    return splat_changes_count_novel(page) > MAX_NOVEL_SAMPLES;
}

void splat_page_encode(grid_codec *codec, const splat_page *page, buffer *out) {
    size_t start = out->size;
    wire_write_unsigned(out, PAYLOAD_SPLAT_LAYERS);
    if (suits_layers(page) && splat_layers_encode(codec, page, out)) return;
    out->size = start;
    splat_page plain;
    fill_with_default(&plain);
    splat_delta_encode(codec, &plain, page, out);
}

status splat_page_decode(grid_codec *codec, bytes packed, splat_page *out) {
    wire_reader in = wire_open(packed);
    if (wire_read_unsigned(&in, UINT8_MAX) == PAYLOAD_SPLAT_LAYERS) {
        splat_layers_decode(codec, &in, out);
        return wire_finish(&in) ? STATUS_OK : STATUS_MALFORMED;
    }
    fill_with_default(out);
    return packed.size ? splat_delta_apply(codec, packed, out) : STATUS_OK;
}

bool splat_delta_encode(grid_codec *codec, const splat_page *before, const splat_page *after, buffer *out) {
    (void)codec;
    rect part = channel_changed_part(before, after, sizeof *after->samples);
    if (rect_is_empty(part)) return false;
    wire_write_unsigned(out, PAYLOAD_SPLAT_CHANGES);
    splat_changes_encode(before, after, part, out);
    return true;
}

status splat_delta_apply(grid_codec *codec, bytes packed, splat_page *page) {
    (void)codec;
    wire_reader in = wire_open(packed);
    if (wire_read_unsigned(&in, UINT8_MAX) != PAYLOAD_SPLAT_CHANGES) return STATUS_MALFORMED;
    splat_changes_apply(&in, page);
    return wire_finish(&in) ? STATUS_OK : STATUS_MALFORMED;
}

/* Red and blue mostly change as green does, so they are told as differences from its change. */
enum { RED, GREEN, BLUE, STRENGTH, COLOR_CHANNELS };
static const int COLOR_ORDER[COLOR_CHANNELS] = {GREEN, RED, BLUE, STRENGTH};

static int32_t share_of_green(int channel) {
    return channel == RED || channel == BLUE;
}

void color_page_encode(grid_codec *codec, const color_page *page, buffer *out) {
    color_delta_encode(codec, &(color_page){{{0}}}, page, out);
}

status color_page_decode(grid_codec *codec, bytes packed, color_page *out) {
    memset(out, 0, sizeof *out);
    return packed.size ? color_delta_apply(codec, packed, out) : STATUS_OK;
}

bool color_delta_encode(grid_codec *codec, const color_page *before, const color_page *after, buffer *out) {
    rect part = channel_changed_part(before, after, sizeof *after->rgba);
    if (rect_is_empty(part)) return false;
    wire_write_unsigned(out, PAYLOAD_COLOR_CHANGES);
    channel_part_write(out, part);
    int32_t changes[PAGE_SAMPLES];
    for (int n = 0; n < COLOR_CHANNELS; n++) {
        int c = COLOR_ORDER[n];
        FOR_EACH_SAMPLE (i, part) {
            int32_t green = after->rgba[i][GREEN] - before->rgba[i][GREEN];
            changes[i] = after->rgba[i][c] - before->rgba[i][c] - share_of_green(c) * green;
        }
        channel_encode(codec, channel_part(changes, part), out);
    }
    return true;
}

status color_delta_apply(grid_codec *codec, bytes packed, color_page *page) {
    wire_reader in = wire_open(packed);
    if (wire_read_unsigned(&in, UINT8_MAX) != PAYLOAD_COLOR_CHANGES) return STATUS_MALFORMED;
    rect part = channel_part_read(&in);
    if (rect_is_empty(part)) return STATUS_MALFORMED;
    int32_t greens[PAGE_SAMPLES], others[PAGE_SAMPLES];
    uint32_t all_levels = 0;
    for (int n = 0; n < COLOR_CHANNELS; n++) {
        int c = COLOR_ORDER[n];
        int32_t *changes = c == GREEN ? greens : others;
        channel_decode(codec, &in, channel_part(changes, part));
        if (in.failed) return STATUS_MALFORMED;
        FOR_EACH_SAMPLE (i, part) {
            uint32_t level = page->rgba[i][c] + (uint32_t)changes[i] + (uint32_t)(share_of_green(c) * greens[i]);
            all_levels |= level;
            page->rgba[i][c] = (uint8_t)level;
        }
    }
    return wire_finish(&in) && all_levels <= UINT8_MAX ? STATUS_OK : STATUS_MALFORMED;
}
