#include "terrain/height_codec.h"

#include "terrain/channel_codec.h"
#include "terrain/height_page.h"

#include <string.h>

/* A page's step and `detail` share a number, so that a page without detail pays nothing for it. */
enum { STEP_BITS = 15, MOST_STEP = HEIGHT_MAX_PRECISION_MM << HEIGHT_COARSEST_STEP_LEVEL };
enum { ALL_DETAIL = 1 << PAGE_HEIGHT | 1 << PAGE_SPLAT | 1 << PAGE_COLOR };

static const uint8_t NO_HOLES[PAGE_SAMPLES / 8];

static void write_changes(grid_codec *codec, rect part, int32_t *values, buffer *out) {
    channel_part_write(out, part);
    if (!rect_is_empty(part)) channel_encode(codec, channel_part(values, part), out);
}

/* `flips` is working memory. */
static void write_hole_changes(grid_codec *codec, const uint8_t *before, const uint8_t *after, int32_t *flips,
                               buffer *out) {
    rect part = channel_changed_part(before, after, 1);
    FOR_EACH_SAMPLE (i, part) flips[i] = (before[i / 8] ^ after[i / 8]) >> (i % 8) & 1;
    write_changes(codec, part, flips, out);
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

bool height_codec_encode(grid_codec *codec, const void *source, buffer *out) {
    const height_page *page = source;
    int32_t steps[PAGE_SAMPLES];
    double step = page->step_mm; /* exact, and unlike integer division it has vector instructions */
    for (size_t i = 0; i < PAGE_SAMPLES; i++) steps[i] = (int32_t)(page->mm[i] / step);

    wire_write_unsigned(out, (uint64_t)page->detail << STEP_BITS | (uint64_t)page->step_mm);
    channel_encode(codec, channel_part(steps, WHOLE_PAGE), out);
    write_hole_changes(codec, NO_HOLES, page->holes, steps, out);
    return true;
}

void height_codec_decode(grid_codec *codec, wire_reader *in, void *target) {
    height_page *out = target;
    uint64_t head = wire_read_unsigned(in, ALL_DETAIL << STEP_BITS | MOST_STEP);
    int32_t step = (int32_t)(head % (1 << STEP_BITS));
    channel_decode(codec, in, channel_part(out->mm, WHOLE_PAGE));
    memset(out->holes, 0, sizeof out->holes);
    apply_hole_changes(codec, in, out->holes);
    in->failed |= step == 0 || step > MOST_STEP;
    if (in->failed) return;

    int32_t limit = HEIGHT_MAX_MM / step, outside = 0;
    for (size_t i = 0; i < PAGE_SAMPLES; i++) {
        outside |= (out->mm[i] < -limit) | (out->mm[i] > limit);
        out->mm[i] = (int32_t)((uint32_t)out->mm[i] * (uint32_t)step);
    }
    out->step_mm = step;
    out->detail = (uint32_t)(head >> STEP_BITS);
    in->failed = outside;
}

bool height_codec_encode_delta(grid_codec *codec, const void *old_page, const void *new_page, buffer *out) {
    const height_page *before = old_page, *after = new_page;
    if (before->step_mm != after->step_mm || before->detail != after->detail) return false;
    rect part = channel_changed_part(before->mm, after->mm, 8 * sizeof *after->mm);
    if (rect_is_empty(part) && memcmp(before->holes, after->holes, sizeof after->holes) == 0) return false;

    int32_t steps[PAGE_SAMPLES];
    FOR_EACH_SAMPLE (i, part) steps[i] = (after->mm[i] - before->mm[i]) / after->step_mm;
    write_changes(codec, part, steps, out);
    write_hole_changes(codec, before->holes, after->holes, steps, out);
    return true;
}

void height_codec_apply_delta(grid_codec *codec, wire_reader *in, void *changed) {
    height_page *page = changed;
    int32_t steps[PAGE_SAMPLES];
    rect part = read_changes(codec, in, steps);
    FOR_EACH_SAMPLE (i, part) {
        int64_t height = page->mm[i] + (int64_t)steps[i] * page->step_mm;
        in->failed |= height < -HEIGHT_MAX_MM || height > HEIGHT_MAX_MM;
        page->mm[i] = (int32_t)height;
    }
    apply_hole_changes(codec, in, page->holes);
}
