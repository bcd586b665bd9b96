#include "terrain/height_codec.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "terrain/channel_codec.h"
#include "terrain/payload_codec.h"

#include <string.h>

static const uint8_t NO_HOLES[PAGE_SAMPLES / 8];

/* `flips` is working memory. */
static void write_hole_changes(grid_codec *codec, const uint8_t *before, const uint8_t *after, int32_t *flips,
                               buffer *out) {
    rect part = {0};
    if (memcmp(before, after, sizeof NO_HOLES) != 0) {
        for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
            flips[i] = (before[i / 8] ^ after[i / 8]) >> (i % 8) & 1;
            int32_t x = i % PAGE_SIDE, y = i / PAGE_SIDE;
            if (flips[i]) part = rect_union(part, (rect){x, y, x + 1, y + 1});
        }
    }
    channel_part_write(out, part);
    if (!rect_is_empty(part)) channel_encode(codec, channel_part(flips, part), out);
}

/* Fills the part of `values` that it returns, which is empty after a failure. */
static rect read_changes(grid_codec *codec, wire_reader *in, int32_t *values) {
    rect part = channel_part_read(in);
    if (!rect_is_empty(part)) channel_decode(codec, in, channel_part(values, part));
    return in->failed ? (rect){0} : part;
}

static void apply_hole_changes(grid_codec *codec, wire_reader *in, uint8_t *holes) {
    int32_t flips[PAGE_SAMPLES];
    rect part = read_changes(codec, in, flips);
    FOR_EACH_SAMPLE (i, part) {
        in->failed |= flips[i] < 0 || flips[i] > 1;
        holes[i / 8] ^= (uint8_t)((flips[i] & 1) << (i % 8));
    }
}

void height_page_encode(grid_codec *codec, const height_page *page, buffer *out) {
    int32_t steps[PAGE_SAMPLES];
    double step = page->step_mm; /* exact, and unlike integer division it has vector instructions */
    for (size_t i = 0; i < PAGE_SAMPLES; i++) steps[i] = (int32_t)(page->mm[i] / step);

    wire_write_unsigned(out, PAYLOAD_HEIGHT_PAGE);
    wire_write_unsigned(out, (uint64_t)page->step_mm);
    channel_encode(codec, channel_part(steps, WHOLE_PAGE), out);
    write_hole_changes(codec, NO_HOLES, page->holes, steps, out);
}

status height_page_decode(grid_codec *codec, bytes packed, height_page *out) {
    wire_reader in = wire_open(packed);
    if (wire_read_unsigned(&in, UINT8_MAX) != PAYLOAD_HEIGHT_PAGE) return STATUS_MALFORMED;
    int32_t step = (int32_t)wire_read_unsigned(&in, HEIGHT_MAX_PRECISION_MM << HEIGHT_COARSEST_STEP_LEVEL);
    channel_decode(codec, &in, channel_part(out->mm, WHOLE_PAGE));
    memset(out->holes, 0, sizeof out->holes);
    apply_hole_changes(codec, &in, out->holes);
    if (!wire_finish(&in) || step == 0) return STATUS_MALFORMED;

    int32_t limit = HEIGHT_MAX_MM / step, outside = 0;
    for (size_t i = 0; i < PAGE_SAMPLES; i++) {
        outside |= (out->mm[i] < -limit) | (out->mm[i] > limit);
        out->mm[i] = (int32_t)((uint32_t)out->mm[i] * (uint32_t)step);
    }
    out->step_mm = step;
    return outside ? STATUS_MALFORMED : STATUS_OK;
}

bool height_delta_encode(grid_codec *codec, const height_page *before, const height_page *after, buffer *out) {
    if (before->step_mm != after->step_mm) return false;
    rect part = channel_changed_part(before->mm, after->mm, sizeof *after->mm);
    if (rect_is_empty(part) && memcmp(before->holes, after->holes, sizeof after->holes) == 0) return false;

    int32_t steps[PAGE_SAMPLES];
    FOR_EACH_SAMPLE (i, part) steps[i] = (after->mm[i] - before->mm[i]) / after->step_mm;
    wire_write_unsigned(out, PAYLOAD_HEIGHT_DELTA);
    channel_part_write(out, part);
    if (!rect_is_empty(part)) channel_encode(codec, channel_part(steps, part), out);
    write_hole_changes(codec, before->holes, after->holes, steps, out);
    return true;
}

status height_delta_apply(grid_codec *codec, bytes packed, height_page *page) {
    wire_reader in = wire_open(packed);
    if (wire_read_unsigned(&in, UINT8_MAX) != PAYLOAD_HEIGHT_DELTA) return STATUS_MALFORMED;
    int32_t steps[PAGE_SAMPLES];
    rect part = read_changes(codec, &in, steps);
    FOR_EACH_SAMPLE (i, part) {
        int64_t height = page->mm[i] + (int64_t)steps[i] * page->step_mm;
        if (height < -HEIGHT_MAX_MM || height > HEIGHT_MAX_MM) return STATUS_MALFORMED;
        page->mm[i] = (int32_t)height;
    }
    apply_hole_changes(codec, &in, page->holes);
    return wire_finish(&in) ? STATUS_OK : STATUS_MALFORMED;
}
