#include "terrain/color_codec.h"

#include "terrain/channel_codec.h"
#include "terrain/surface_page.h"

/* Red and blue mostly change as green does, so they are told as differences from its change. */
enum { RED, GREEN, BLUE, STRENGTH, COLOR_CHANNELS };
static const int COLOR_ORDER[COLOR_CHANNELS] = {GREEN, RED, BLUE, STRENGTH};

static int32_t share_of_green(int channel) {
    return channel == RED || channel == BLUE;
}

bool color_codec_encode_delta(grid_codec *codec, const void *old_page, const void *new_page, buffer *out) {
    const color_page *before = old_page, *after = new_page;
    rect part = channel_changed_part(before, after, 8 * sizeof *after->rgba);
    if (rect_is_empty(part)) return false;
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

void color_codec_apply_delta(grid_codec *codec, wire_reader *in, void *changed) {
    color_page *page = changed;
    rect part = channel_part_read(in);
    in->failed |= rect_is_empty(part);
    int32_t greens[PAGE_SAMPLES], others[PAGE_SAMPLES];
    uint32_t all_levels = 0;
    for (int n = 0; n < COLOR_CHANNELS && !in->failed; n++) {
        int c = COLOR_ORDER[n];
        int32_t *changes = c == GREEN ? greens : others;
        channel_decode(codec, in, channel_part(changes, part));
        if (in->failed) return;
        FOR_EACH_SAMPLE (i, part) {
            uint32_t level = page->rgba[i][c] + (uint32_t)changes[i] + (uint32_t)(share_of_green(c) * greens[i]);
            all_levels |= level;
            page->rgba[i][c] = (uint8_t)level;
        }
    }
    in->failed |= all_levels > UINT8_MAX;
}
