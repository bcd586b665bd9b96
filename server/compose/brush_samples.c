#include "compose/brush_samples.h"

#include "base/shared.h"

#include <string.h>

static void release_bands(void *block) {
    for (int i = 0; i < BRUSH_BANDS; i++) shared_release(((brush_samples *)block)->bands[i]);
}

brush_samples *brush_samples_copy(const brush_samples *original) {
    brush_samples *self = shared_create_holder(original, sizeof *self, release_bands);
    for (int i = 0; i < BRUSH_BANDS; i++) shared_retain(self->bands[i]);
    return self;
}

size_t brush_samples_bytes(const brush_samples *self) {
    size_t total = 0;
    for (int i = 0; self && i < BRUSH_BANDS; i++) total += shared_size(self->bands[i]);
    return total;
}

static size_t index_within(rect bounds, page_key key, int32_t x, int32_t y) {
    return rect_index(bounds, key.x * PAGE_SIDE + x, key.y * PAGE_SIDE + y);
}

void brush_samples_read(const brush_samples *self, page_key key, rect bounds, int32_t *values) {
    rect part = page_key_part(key, bounds);
    for (int32_t y = part.y0; self && y < part.y1; y++) {
        const int32_t *band = self->bands[y / BRUSH_BAND_ROWS];
        if (band)
            memcpy(values + index_within(bounds, key, part.x0, y), band + y % BRUSH_BAND_ROWS * PAGE_SIDE + part.x0,
                   (size_t)(part.x1 - part.x0) * sizeof *band);
    }
}

void brush_samples_write(brush_samples *self, page_key key, rect changed, rect bounds, const int32_t *values) {
    static const int32_t zeros[PAGE_SIDE];
    rect part = page_key_part(key, changed);
    size_t row_bytes = (size_t)(part.x1 - part.x0) * sizeof *values;
    for (int32_t y = part.y0; y < part.y1; y++) {
        int32_t **band = &self->bands[y / BRUSH_BAND_ROWS], *before = *band,
                start = y % BRUSH_BAND_ROWS * PAGE_SIDE + part.x0;
        const int32_t *row = values + index_within(bounds, key, part.x0, y);
        if (memcmp(row, before ? before + start : zeros, row_bytes) == 0) continue;
        if (!before || !shared_has_one_owner(before)) {
            *band = shared_create(before, BRUSH_BAND_SAMPLES * sizeof *before);
            shared_release(before);
        }
        memcpy(*band + start, row, row_bytes);
    }
}

brush_samples *brush_samples_create(const int32_t *values) {
    brush_samples *self = brush_samples_copy(NULL);
    brush_samples_write(self, (page_key){0}, WHOLE_PAGE, WHOLE_PAGE, values);
    return self;
}

int32_t *brush_samples_flatten(brush_samples *self) {
    int32_t *values = self ? shared_create(NULL, BRUSH_PAGE_BYTES) : NULL;
    brush_samples_read(self, (page_key){0}, WHOLE_PAGE, values);
    shared_release(self);
    return values;
}
