#include "terrain/height_page.h"

int32_t height_page_step_mm(int32_t precision_mm, int32_t level) {
    if (level < 0) return precision_mm >> MIN(-level, __builtin_ctz((uint32_t)precision_mm));
    return precision_mm << MIN(level, HEIGHT_COARSEST_STEP_LEVEL);
}

void height_page_measure(const void *heights, int32_t *lowest_mm, int32_t *highest_mm) {
    const height_page *page = heights;
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (size_t i = 0; i < PAGE_SAMPLES; i++) low = MIN(low, page->mm[i]), high = MAX(high, page->mm[i]);
    *lowest_mm = low;
    *highest_mm = high;
}
