/* What a height page holds, and the surface between its samples. */
#pragma once

#include "base/bounds.h"
#include "base/numbers.h"
#include "terrain/page_key.h"

enum { HEIGHT_MAX_PRECISION_MM = 1000, HEIGHT_COARSEST_STEP_LEVEL = 5 };

/* Rows run from south to north. */
typedef struct height_page {
    int32_t mm[PAGE_SAMPLES];        /* multiples of step_mm */
    uint8_t holes[PAGE_SAMPLES / 8]; /* bit i % 8 of byte i / 8 removes the cell north-east of sample i */
    int32_t step_mm;

    /* On level 0: bit k is set if the finer pages of kind k may show more than this level does, within its cells. */
    uint32_t detail;
} height_page;

/* The step doubles with each level, up to HEIGHT_COARSEST_STEP_LEVEL. Below level 0 it halves while it stays whole, so
 * every height of level 0 is one of the finer levels too. */
int32_t height_page_step_mm(int32_t precision_mm, int32_t level);

/* Brings heights within their limits, and to the nearest multiple of `step`. Inline, so that a caller's own
 * instruction set applies. */
static inline void heights_quantize(int32_t *mm, size_t count, int32_t step) {
    /* Shifting by a whole number of steps makes every height positive, so that halves round up on both sides of zero
     * and raising the ground by a multiple of the step raises the result by exactly that. */
    int32_t limit = HEIGHT_MAX_MM / step * step, shift = limit + step / 2;
    double per_step = 1.0 / step; /* with half a millimetre added, its rounding can never cross a step */
    for (size_t i = 0; i < count; i++) {
        mm[i] = (int32_t)((MIN(MAX(mm[i], -limit), limit) + shift + 0.5) * per_step) * step - limit;
    }
}

/* Of a height_page. */
void height_page_measure(const void *heights, int32_t *lowest_mm, int32_t *highest_mm);

static inline bool height_page_is_hole(const height_page *page, int32_t index) {
    return page->holes[index / 8] >> (index % 8) & 1;
}

/* The height at (u, v) in a unit cell that is split from south-west to north-east. */
static inline double height_in_cell(double south_west, double south_east, double north_west, double north_east,
                                    double u, double v) {
    return u >= v ? south_west + u * (south_east - south_west) + v * (north_east - south_east)
                  : south_west + v * (north_west - south_west) + u * (north_east - north_west);
}
