#include "terrain/brush.h"

#include "base/bounds.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

enum { PAVING_FADE_MM = 1500 };

static bool is_line(const brush_dab *dab) {
    return dab->tool == BRUSH_RAMP || dab->is_paved;
}

void brush_dab_write(buffer *out, const brush_dab *dab) {
    const int64_t values[] = {dab->x_mm, dab->y_mm, dab->radius_mm, dab->amount_mm, dab->hardness, dab->weakness};
    wire_write_unsigned(out, dab->tool);
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) wire_write_signed(out, values[i]);
    for (size_t i = 0; dab->tool == BRUSH_RAMP && i < 3; i++) wire_write_signed(out, dab->end_mm[i]);
    if (dab->tool == BRUSH_RAMP)
        wire_write_unsigned(out, dab->is_paved + 2u * dab->is_on_ground[0] + 4u * dab->is_on_ground[1]);
    if (dab->tool == BRUSH_PAINT || dab->is_paved) buffer_append(out, &dab->material, 1);
    if (dab->tool == BRUSH_TINT) buffer_append(out, dab->rgb, 3);
    if (brush_is_for_plants(dab->tool)) wire_write_unsigned(out, dab->scatter);
    wire_write_unsigned(out, (uint64_t)dab->shape_side);
    buffer_append(out, dab->shape, (size_t)dab->shape_side * (size_t)dab->shape_side);
}

brush_dab brush_dab_read(wire_reader *in) {
    const int64_t extent_mm = (int64_t)WORLD_EXTENT_M * 1000;
    brush_dab dab = {.tool = (brush_tool)wire_read_unsigned(in, BRUSH_TOOL_COUNT - 1)};
    int32_t most_mm = dab.tool == BRUSH_FLATTEN || dab.tool == BRUSH_RAMP ? HEIGHT_MAX_MM : BRUSH_MAX_AMOUNT_MM;
    dab.x_mm = wire_read_range(in, -extent_mm, extent_mm);
    dab.y_mm = wire_read_range(in, -extent_mm, extent_mm);
    dab.radius_mm = (int32_t)wire_read_range(in, BRUSH_MIN_RADIUS_MM, BRUSH_MAX_RADIUS_MM);
    dab.amount_mm = (int32_t)wire_read_range(in, -most_mm, most_mm);
    dab.hardness = (int32_t)wire_read_range(in, 0, BRUSH_FULL);
    dab.weakness = (int32_t)wire_read_range(in, 0, BRUSH_FULL);
    if (dab.tool == BRUSH_RAMP) {
        dab.end_mm[0] = wire_read_range(in, dab.x_mm - RAMP_MAX_SPAN_MM, dab.x_mm + RAMP_MAX_SPAN_MM);
        dab.end_mm[1] = wire_read_range(in, dab.y_mm - RAMP_MAX_SPAN_MM, dab.y_mm + RAMP_MAX_SPAN_MM);
        dab.end_mm[2] = wire_read_range(in, -most_mm, most_mm);
        uint64_t flags = wire_read_unsigned(in, 7);
        dab.is_paved = flags & 1, dab.is_on_ground[0] = flags & 2, dab.is_on_ground[1] = flags & 4;
    }
    bytes choice = wire_read_raw(in, dab.tool == BRUSH_PAINT || dab.is_paved ? 1 : dab.tool == BRUSH_TINT ? 3 : 0);
    if (choice.size) memcpy(dab.tool == BRUSH_TINT ? dab.rgb : &dab.material, choice.data, choice.size);
    if (brush_is_for_plants(dab.tool)) dab.scatter = (uint32_t)wire_read_unsigned(in, UINT32_MAX);
    size_t side = wire_read_unsigned(in, BRUSH_SHAPE_MAX_SIDE);
    bytes shape = wire_read_raw(in, side * side);
    if (shape.size) dab.shape = shape.data, dab.shape_side = (int32_t)side;
    return dab;
}

brush_dab brush_dab_paving(const brush_dab *ramp) {
    int32_t level_mm = ramp->radius_mm / 2, radius_mm = MIN(ramp->radius_mm, level_mm + PAVING_FADE_MM);
    return (brush_dab){BRUSH_PAINT,
                       ramp->x_mm,
                       ramp->y_mm,
                       radius_mm,
                       .hardness = level_mm * BRUSH_FULL / radius_mm,
                       .end_mm = {ramp->end_mm[0], ramp->end_mm[1]},
                       .material = ramp->material,
                       .is_paved = true};
}

const char *brush_dab_name(const brush_dab *dab) {
    static const char *const names[BRUSH_TOOL_COUNT] = {"raise", "flatten", "smooth", "roughen", "erode",
                                                        "ramp",  "erase",   "paint",  "tint",    "hole",
                                                        "fill",  "plant",   "clear"};
    return dab->tool == BRUSH_RAISE && dab->amount_mm < 0 ? "lower" : names[dab->tool];
}

bool brush_reads_ground(brush_tool tool) {
    return tool == BRUSH_FLATTEN || tool == BRUSH_SMOOTH || tool == BRUSH_ERODE || tool == BRUSH_RAMP;
}

rect brush_dab_samples_on(const brush_dab *dab, int32_t level) {
    int64_t end_x = is_line(dab) ? dab->end_mm[0] : dab->x_mm, end_y = is_line(dab) ? dab->end_mm[1] : dab->y_mm;
    int32_t spacing_mm = 1000 >> -level, radius_mm = MAX(dab->radius_mm, spacing_mm), extent = WORLD_EXTENT_M << -level;
    bool takes_cells = dab->tool == BRUSH_HOLE || dab->tool == BRUSH_FILL || dab->tool == BRUSH_ERASE;
    int64_t back_mm = radius_mm + (takes_cells ? spacing_mm / 2 : 0); /* from a cell's middle to its sample */
    rect reached = {(int32_t)floor_divide(MIN(dab->x_mm, end_x) - back_mm, spacing_mm) + 1,
                    (int32_t)floor_divide(MIN(dab->y_mm, end_y) - back_mm, spacing_mm) + 1,
                    (int32_t)floor_divide(MAX(dab->x_mm, end_x) + radius_mm - 1, spacing_mm) + 1,
                    (int32_t)floor_divide(MAX(dab->y_mm, end_y) + radius_mm - 1, spacing_mm) + 1};
    return rect_intersection(reached, (rect){-extent, -extent, extent + 1, extent + 1});
}

rect brush_dab_samples(const brush_dab *dab) {
    return brush_dab_samples_on(dab, 0);
}

status brush_check_radius(double radius_m, int32_t finest_level, fault *why) {
    double spacing_m = page_spacing_m(finest_level);
    if (radius_m >= spacing_m) return STATUS_OK;
    return FAIL(why, STATUS_INVALID,
                "a brush of %g m is finer than this world's ground; expected at least %g, or a finer Ground.spacing",
                radius_m, spacing_m);
}

double brush_ramp_progress(const brush_dab *dab, double x_m, double y_m) {
    double along_x = (double)(dab->end_mm[0] - dab->x_mm), along_y = (double)(dab->end_mm[1] - dab->y_mm);
    double squared_length = along_x * along_x + along_y * along_y;
    if (squared_length == 0) return 0;
    return ((x_m * 1000 - (double)dab->x_mm) * along_x + (y_m * 1000 - (double)dab->y_mm) * along_y) / squared_length;
}

static double shape_at(const brush_dab *dab, double east_mm, double north_mm) {
    if (fabs(east_mm) >= dab->radius_mm || fabs(north_mm) >= dab->radius_mm) return 0;
    int32_t last = dab->shape_side - 1;
    double u = (east_mm / dab->radius_mm + 1) / 2 * last, v = (1 - north_mm / dab->radius_mm) / 2 * last;
    int32_t west = (int32_t)u, top = (int32_t)v, east = MIN(west + 1, last);
    const uint8_t *upper = dab->shape + top * dab->shape_side,
                  *lower = dab->shape + MIN(top + 1, last) * dab->shape_side;
    u -= west, v -= top;
    return ((upper[west] * (1 - u) + upper[east] * u) * (1 - v) + (lower[west] * (1 - u) + lower[east] * u) * v) / 255;
}

static void find_offset(const brush_dab *dab, double x_m, double y_m, double *east_mm, double *north_mm) {
    *east_mm = x_m * 1000 - (double)dab->x_mm, *north_mm = y_m * 1000 - (double)dab->y_mm;
    if (!is_line(dab)) return;
    double progress = clamp(brush_ramp_progress(dab, x_m, y_m), 0, 1);
    *east_mm -= progress * (double)(dab->end_mm[0] - dab->x_mm);
    *north_mm -= progress * (double)(dab->end_mm[1] - dab->y_mm);
}

double brush_fade_mm(const brush_dab *dab) {
    if (dab->shape) return 2.0 * dab->radius_mm / BRUSH_SHAPE_MAX_SIDE;
    return (double)dab->radius_mm * (BRUSH_FULL - dab->hardness) / BRUSH_FULL;
}

bool brush_rim_may_meet(const brush_dab *dab, double inner_mm, area ground) {
    double width = ground.x1 - ground.x0, height = ground.y1 - ground.y0;
    double east, north;
    find_offset(dab, ground.x0 + width / 2, ground.y0 + height / 2, &east, &north);
    double middle_mm = sqrt(east * east + north * north);
    double corner_mm = 500 * sqrt(width * width + height * height);
    if (dab->shape) return middle_mm - corner_mm < 1.5 * dab->radius_mm; /* it is square */
    return middle_mm - corner_mm < dab->radius_mm && middle_mm + corner_mm >= inner_mm;
}

static double form_at(const brush_dab *dab, int32_t hardness, double x_m, double y_m) {
    double east, north;
    find_offset(dab, x_m, y_m, &east, &north);
    if (dab->shape) return shape_at(dab, east, north);
    double inside_mm = dab->radius_mm - sqrt(east * east + north * north);
    if (hardness == BRUSH_FULL) return inside_mm > 0;
    return smoothstep(inside_mm * BRUSH_FULL / ((double)dab->radius_mm * (BRUSH_FULL - hardness)));
}

double brush_weight(const brush_dab *dab, double x_m, double y_m) {
    double form = form_at(dab, dab->hardness, x_m, y_m);
    return dab->weakness ? form * (BRUSH_FULL - dab->weakness) / BRUSH_FULL : form;
}

bool brush_takes_cell(const brush_dab *dab, double x_m, double y_m) {
    return form_at(dab, BRUSH_FULL, x_m, y_m) >= 0.5;
}
