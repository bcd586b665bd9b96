#include "terrain/height_page.h"

#include "base/bounds.h"
#include "base/numbers.h"

#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "page hashes are defined over little-endian samples");

int32_t height_page_step_mm(int32_t precision_mm, int32_t level) {
    return precision_mm << MIN(level, HEIGHT_COARSEST_STEP_LEVEL);
}

void height_page_quantize(height_page *page, rect part) {
    /* Shifting by a whole number of steps makes every height positive, so that halves round up on both sides of zero
     * and raising the ground by a multiple of the step raises the result by exactly that. */
    int32_t step = page->step_mm, limit = HEIGHT_MAX_MM / step * step, shift = limit + step / 2;
    double per_step = 1.0 / step; /* with half a millimetre added, its rounding can never cross a step */
    for (int32_t y = part.y0; y < part.y1; y++) {
        int32_t *row = page->mm + y * PAGE_SIDE;
        for (int32_t x = part.x0; x < part.x1; x++) {
            int32_t height = MIN(MAX(row[x], -limit), limit);
            row[x] = (int32_t)((height + shift + 0.5) * per_step) * step - limit;
        }
    }
}

uint64_t height_page_hash(const height_page *page) {
    return XXH3_64bits(page, offsetof(height_page, step_mm));
}
