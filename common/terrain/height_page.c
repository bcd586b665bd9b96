#include "terrain/height_page.h"

#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "page hashes are defined over little-endian samples");

int32_t height_page_step_mm(int32_t precision_mm, int32_t level) {
    return precision_mm << MIN(level, HEIGHT_COARSEST_STEP_LEVEL);
}

uint64_t height_page_hash(const height_page *page) {
    return XXH3_64bits(page, offsetof(height_page, step_mm));
}

void height_page_measure(const height_page *page, int32_t *lowest_mm, int32_t *highest_mm) {
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (size_t i = 0; i < PAGE_SAMPLES; i++) low = MIN(low, page->mm[i]), high = MAX(high, page->mm[i]);
    *lowest_mm = low;
    *highest_mm = high;
}
