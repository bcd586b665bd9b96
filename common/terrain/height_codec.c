#include "terrain/height_codec.h"

#include "base/bounds.h"
#include "base/numbers.h"

#include <string.h>

enum { CODEC_PLANAR_PAGE = 1, CODEC_PLANAR_DELTA = 2, HOLE_WORDS = PAGE_SAMPLES / 32 };

static grid page_grid(int32_t *values, rect part) {
    return (grid){values + part.y0 * PAGE_SIDE + part.x0, (size_t)(part.x1 - part.x0), (size_t)(part.y1 - part.y0),
                  PAGE_SIDE};
}

void height_page_encode(grid_codec *codec, const height_page *page, buffer *out) {
    int32_t steps[PAGE_SAMPLES], holes[HOLE_WORDS];
    double step = page->step_mm; /* exact, and unlike integer division it has vector instructions */
    for (size_t i = 0; i < PAGE_SAMPLES; i++) steps[i] = (int32_t)(page->mm[i] / step);
    memcpy(holes, page->holes, sizeof holes);

    wire_write_unsigned(out, CODEC_PLANAR_PAGE);
    wire_write_unsigned(out, (uint64_t)page->step_mm);
    grid_encode(codec, page_grid(steps, WHOLE_PAGE), out);
    grid_encode(codec, (grid){holes, HOLE_WORDS, 1, HOLE_WORDS}, out);
}

status height_page_decode(grid_codec *codec, bytes packed, height_page *out) {
    wire_reader in = wire_open(packed);
    if (wire_read_unsigned(&in, UINT8_MAX) != CODEC_PLANAR_PAGE) return STATUS_MALFORMED;
    int32_t step = (int32_t)wire_read_unsigned(&in, HEIGHT_MAX_PRECISION_MM << HEIGHT_COARSEST_STEP_LEVEL);
    int32_t holes[HOLE_WORDS];
    grid_decode(codec, &in, page_grid(out->mm, WHOLE_PAGE));
    grid_decode(codec, &in, (grid){holes, HOLE_WORDS, 1, HOLE_WORDS});
    if (!wire_finish(&in) || step == 0) return STATUS_MALFORMED;

    int32_t low = 0, high = 0;
    for (size_t i = 0; i < PAGE_SAMPLES; i++) low = MIN(low, out->mm[i]), high = MAX(high, out->mm[i]);
    if (low < -HEIGHT_MAX_MM / step || high > HEIGHT_MAX_MM / step) return STATUS_MALFORMED;
    for (size_t i = 0; i < PAGE_SAMPLES; i++) out->mm[i] *= step;
    memcpy(out->holes, holes, sizeof holes);
    out->step_mm = step;
    return STATUS_OK;
}

static rect changed_part(const height_page *before, const height_page *after) {
    rect changed = {0};
    for (int32_t y = 0; y < PAGE_SIDE; y++) {
        const int32_t *a = before->mm + y * PAGE_SIDE, *b = after->mm + y * PAGE_SIDE;
        if (memcmp(a, b, PAGE_SIDE * sizeof *a) == 0) continue;
        rect row = {0, y, PAGE_SIDE, y + 1};
        while (a[row.x0] == b[row.x0]) row.x0++;
        while (a[row.x1 - 1] == b[row.x1 - 1]) row.x1--;
        changed = rect_union(changed, row);
    }
    return changed;
}

bool height_delta_encode(grid_codec *codec, const height_page *before, const height_page *after, buffer *out) {
    if (before->step_mm != after->step_mm || memcmp(before->holes, after->holes, sizeof after->holes) != 0)
        return false;
    rect part = changed_part(before, after);
    if (rect_is_empty(part)) return false;

    int32_t steps[PAGE_SAMPLES];
    for (int32_t y = part.y0; y < part.y1; y++) {
        for (int32_t i = y * PAGE_SIDE + part.x0; i < y * PAGE_SIDE + part.x1; i++) {
            steps[i] = (after->mm[i] - before->mm[i]) / after->step_mm;
        }
    }
    const uint8_t header[] = {CODEC_PLANAR_DELTA, (uint8_t)part.x0, (uint8_t)part.y0, (uint8_t)(part.x1 - 1),
                              (uint8_t)(part.y1 - 1)};
    buffer_append(out, header, sizeof header);
    grid_encode(codec, page_grid(steps, part), out);
    return true;
}

status height_delta_apply(grid_codec *codec, bytes packed, height_page *page) {
    wire_reader in = wire_open(packed);
    if (wire_read_unsigned(&in, UINT8_MAX) != CODEC_PLANAR_DELTA) return STATUS_MALFORMED;
    int32_t corners[4];
    for (int i = 0; i < 4; i++) corners[i] = (int32_t)wire_read_unsigned(&in, PAGE_SIDE - 1);
    rect part = {corners[0], corners[1], corners[2] + 1, corners[3] + 1};
    if (rect_is_empty(part)) return STATUS_MALFORMED;
    int32_t steps[PAGE_SAMPLES];
    grid_decode(codec, &in, page_grid(steps, part));
    if (!wire_finish(&in)) return STATUS_MALFORMED;

    for (int32_t y = part.y0; y < part.y1; y++) {
        for (int32_t i = y * PAGE_SIDE + part.x0; i < y * PAGE_SIDE + part.x1; i++) {
            int64_t height = page->mm[i] + (int64_t)steps[i] * page->step_mm;
            if (height < -HEIGHT_MAX_MM || height > HEIGHT_MAX_MM) return STATUS_MALFORMED;
            page->mm[i] = (int32_t)height;
        }
    }
    return STATUS_OK;
}
