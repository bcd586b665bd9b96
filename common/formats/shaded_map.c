/* Heights as an overview. */
#include "formats/height_writers.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "formats/map_shade.h"
#include "formats/png_writer.h"

#include <math.h>

static double slope_between(float from, float to, double metres) {
    return isnan(to - from) || metres == 0 ? 0 : (to - from) / metres;
}

static status paint_row(void *context, int32_t row, void *out, fault *why) {
    height_export *self = context;
    int32_t width = self->desc.width, first = MAX(row - 1, 0), last = MIN(row + 1, self->desc.height - 1);
    float *north = memory_alloc(3 * (size_t)width, sizeof *north);
    status result = height_export_read_rows(self, first, last - first + 1, north, why);
    const float *here = north + (row - first) * width, *south = north + (last - first) * width;
    double span = self->result.high - self->result.low;
    for (int32_t x = 0; x < width; x++) {
        int32_t west = MAX(x - 1, 0), east = MIN(x + 1, width - 1);
        map_shade(here[x] - self->result.low, span,
                  slope_between(here[west], here[east], (east - west) * self->desc.step),
                  slope_between(south[x], north[x], (last - first) * self->desc.step), (uint8_t *)out + 3 * x);
    }
    free(north);
    return result;
}

status height_write_shaded_map(height_export *self, const char *draft, fault *why) {
    return png_write_draft(
        draft, &(png_desc){self->desc.width, self->desc.height, .fill_row = paint_row, .context = self}, why);
}
