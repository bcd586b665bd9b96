#include "terrain/brush.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "terrain/height_page.h"

#include <math.h>

void brush_dab_write(buffer *out, const brush_dab *dab) {
    const int64_t values[] = {dab->x_mm, dab->y_mm, dab->radius_mm, dab->amount_mm, dab->hardness};
    wire_write_unsigned(out, dab->tool);
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) wire_write_signed(out, values[i]);
}

brush_dab brush_dab_read(wire_reader *in) {
    const int64_t extent_mm = (int64_t)WORLD_EXTENT_M * 1000;
    brush_dab dab = {.tool = (brush_tool)wire_read_unsigned(in, BRUSH_TOOL_COUNT - 1)};
    dab.x_mm = wire_read_range(in, -extent_mm, extent_mm);
    dab.y_mm = wire_read_range(in, -extent_mm, extent_mm);
    dab.radius_mm = (int32_t)wire_read_range(in, BRUSH_MIN_RADIUS_MM, BRUSH_MAX_RADIUS_MM);
    dab.amount_mm = (int32_t)wire_read_range(in, -BRUSH_MAX_AMOUNT_MM, BRUSH_MAX_AMOUNT_MM);
    dab.hardness = (int32_t)wire_read_range(in, 0, BRUSH_FULL);
    return dab;
}

rect brush_dab_samples(const brush_dab *dab) {
    rect reached = {(int32_t)floor_divide(dab->x_mm - dab->radius_mm, 1000) + 1,
                    (int32_t)floor_divide(dab->y_mm - dab->radius_mm, 1000) + 1,
                    (int32_t)floor_divide(dab->x_mm + dab->radius_mm - 1, 1000) + 1,
                    (int32_t)floor_divide(dab->y_mm + dab->radius_mm - 1, 1000) + 1};
    return rect_intersection(reached, (rect){-WORLD_EXTENT_M, -WORLD_EXTENT_M, WORLD_EXTENT_M + 1, WORLD_EXTENT_M + 1});
}

static double weight_at(const brush_dab *dab, int64_t x_m, int64_t y_m) {
    double dx = (double)(x_m * 1000 - dab->x_mm), dy = (double)(y_m * 1000 - dab->y_mm);
    double inside_mm = dab->radius_mm - sqrt(dx * dx + dy * dy);
    if (dab->hardness == BRUSH_FULL) return inside_mm > 0;
    return smoothstep(inside_mm * BRUSH_FULL / ((double)dab->radius_mm * (BRUSH_FULL - dab->hardness)));
}

/* What the triangles make of the kernel at its centre. Never zero: the smallest radius reaches the nearest sample. */
static double weight_at_centre(const brush_dab *dab) {
    int64_t x = floor_divide(dab->x_mm, 1000), y = floor_divide(dab->y_mm, 1000);
    return height_in_cell(weight_at(dab, x, y), weight_at(dab, x + 1, y), weight_at(dab, x, y + 1),
                          weight_at(dab, x + 1, y + 1), (double)(dab->x_mm - x * 1000) / 1000,
                          (double)(dab->y_mm - y * 1000) / 1000);
}

void brush_dab_differences(const brush_dab *dab, int32_t *out_mm) {
    rect samples = brush_dab_samples(dab);
    double full_mm = dab->amount_mm / weight_at_centre(dab);
    for (int32_t y = samples.y0; y < samples.y1; y++) {
        for (int32_t x = samples.x0; x < samples.x1; x++) *out_mm++ = round_to_int32(full_mm * weight_at(dab, x, y));
    }
}
