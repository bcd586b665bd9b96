/* The differences that one page of brushwork holds. They lie in bands of rows, which successive versions share, so that
 * a dab copies only the rows that it changes. A shared block that never changes once others see it. */
#pragma once

#include "terrain/page_key.h"

enum {
    BRUSH_BAND_ROWS = 16,
    BRUSH_BAND_SAMPLES = BRUSH_BAND_ROWS * PAGE_SIDE,
    BRUSH_BANDS = PAGE_SIDE / BRUSH_BAND_ROWS
};

#define BRUSH_PAGE_BYTES (sizeof(int32_t) * PAGE_SAMPLES)

typedef struct brush_samples {
    int32_t *bands[BRUSH_BANDS]; /* shared; NULL for zeros */
} brush_samples;

/* Wherever samples are only read, NULL stands for a page of zeros. */
brush_samples *brush_samples_copy(const brush_samples *original);
size_t brush_samples_bytes(const brush_samples *self);

/* `values` holds the samples of `bounds`, the southern row first. Both copy those that lie on the page `key`. Reading
 * leaves them alone where a band has zeros. */
void brush_samples_read(const brush_samples *self, page_key key, rect bounds, int32_t *values);
void brush_samples_write(brush_samples *self, page_key key, rect changed, rect bounds, const int32_t *values);

/* From and to PAGE_SAMPLES values. The second takes over the reference, and gives a shared block, or NULL for NULL. */
brush_samples *brush_samples_create(const int32_t *values);
int32_t *brush_samples_flatten(brush_samples *self);

static inline int32_t brush_sample(const brush_samples *self, int32_t index) {
    const int32_t *band = self->bands[(uint32_t)index / BRUSH_BAND_SAMPLES];
    return band ? band[(uint32_t)index % BRUSH_BAND_SAMPLES] : 0;
}
