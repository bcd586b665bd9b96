/* Heights as an overview: tinted from the lowest to the highest, and lit from the north-west as maps are. */
#include "formats/height_writers.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "formats/png_writer.h"

#include <math.h>

#define RELIEF 1.2 /* slopes are exaggerated, or gentle ground would show nothing */
#define LEAST_TINTED_M 100.0

static void paint(double share, double east_slope, double north_slope, uint8_t *rgb) {
    static const double tints[][3] = {
        {104, 146, 96}, {168, 184, 118}, {206, 186, 134}, {176, 146, 120}, {240, 238, 234}};
    double place = clamp(share, 0, 0.9999) * 4, blend = place - floor(place);
    double light =
        (0.5 * east_slope - 0.5 * north_slope + 0.7071) / sqrt(1 + east_slope * east_slope + north_slope * north_slope);
    for (int c = 0; c < 3; c++) {
        double tint = tints[(int)place][c] + blend * (tints[(int)place + 1][c] - tints[(int)place][c]);
        rgb[c] = (uint8_t)(isnan(share) ? 0 : clamp(tint * (0.4 + 0.8 * clamp(light, 0, 1)), 0, 255));
    }
}

static double slope_between(float from, float to, double metres) {
    return isnan(to - from) || metres == 0 ? 0 : RELIEF * (to - from) / metres;
}

static status paint_row(void *context, int32_t row, void *out, fault *why) {
    height_export *self = context;
    int32_t width = self->desc.width, first = MAX(row - 1, 0), last = MIN(row + 1, self->desc.height - 1);
    float *north = memory_alloc(3 * (size_t)width, sizeof *north);
    status result = height_export_read_rows(self, first, last - first + 1, north, why);
    const float *here = north + (row - first) * width, *south = north + (last - first) * width;
    double span = fmax(self->result.high - self->result.low, LEAST_TINTED_M);
    for (int32_t x = 0; x < width; x++) {
        int32_t west = MAX(x - 1, 0), east = MIN(x + 1, width - 1);
        paint((here[x] - self->result.low) / span,
              slope_between(here[west], here[east], (east - west) * self->desc.step),
              slope_between(south[x], north[x], (last - first) * self->desc.step), (uint8_t *)out + 3 * x);
    }
    free(north);
    return result;
}

status write_shaded_map(height_export *self, const char *draft, fault *why) {
    return png_write_draft(
        draft, &(png_desc){self->desc.width, self->desc.height, .fill_row = paint_row, .context = self}, why);
}
