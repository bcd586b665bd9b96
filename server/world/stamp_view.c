#include "world/stamp_view.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

/* A raster is read from the next coarser level once a page's samples are this many of its own apart. */
#define MOST_SAMPLES_PER_STEP 1.25

#define PIXEL_REACH 0.501 /* from its centre, with room for rounding */

stamp_axes stamp_view_axes(const stamp *seen, page_key key) {
    double spacing = page_spacing_m(key.level);
    double east = (key.x * PAGE_SIDE + MIDDLE) * spacing - seen->x_m,
           north = (key.y * PAGE_SIDE + MIDDLE) * spacing - seen->y_m;
    const double *m = seen->to_local;
    return (stamp_axes){{m[0] * east + m[1] * north, m[0] * spacing, m[1] * spacing},
                        {m[2] * east + m[3] * north, m[2] * spacing, m[3] * spacing}};
}

/* Splits off the whole samples, so that floats need only follow the way across one page. Gives the range that `part`
 * reaches within the raster. */
static int32_t fit_axis(precise_plane along, double start, double last, bool repeats, rect part, plane *out, float *low,
                        float *high) {
    if (repeats) along = last > 1 ? measured_from(along, floor(along.at / last) * last, 1) : (precise_plane){0};
    double base = floor(clamp(along.at, -1e9, 1e9)), first = repeats ? -INFINITY : start - base,
           end = repeats ? INFINITY : last - base;
    *out = narrowed(measured_from(along, base, 1));
    float i[2] = {(float)(part.x0 - MIDDLE), (float)(part.x1 - 1 - MIDDLE)};
    float j[2] = {(float)(part.y0 - MIDDLE), (float)(part.y1 - 1 - MIDDLE)};
    *low = (float)clamp(plane_at(*out, i[out->per_i < 0], j[out->per_j < 0]), first, end);
    *high = (float)clamp(plane_at(*out, i[out->per_i >= 0], j[out->per_j >= 0]), first, end);
    return (int32_t)base;
}

static void read_repeating(const raster *source, int32_t level, rect window, raster_reader *reader, float *out) {
    int32_t period = TORQUE_3_SIDE >> level;
    float *one = memory_alloc((size_t)period * (size_t)period, sizeof *one);
    raster_read(source, level, (rect){0, 0, period, period}, reader, one);
    for (int32_t y = window.y0; y < window.y1; y++) {
        for (int32_t x = window.x0; x < window.x1; x++)
            *out++ = one[floor_remainder(y, period) * period + floor_remainder(x, period)];
    }
    free(one);
}

static area outline_of(const stamp *seen, area span) {
    const area box = seen->outline;
    double width = box.x1 - box.x0, height = box.y1 - box.y0;
    if (span.x1 <= span.x0) return box;
    return (area){box.x0 + span.x0 * width, box.y1 - span.y1 * height, box.x0 + span.x1 * width,
                  box.y1 - span.y0 * height};
}

/* The samples of a level that are the raster's own. They go on without end where its outermost pixels reach the
 * stamp's outline. */
static rect own_samples(const raster *source, float outside, int32_t level) {
    const area span = source->span;
    rect own = {INT32_MIN, INT32_MIN, INT32_MAX, INT32_MAX};
    if (span.x1 <= span.x0 || isnan(outside)) return own;
    double rim_x = PIXEL_REACH * (span.x1 - span.x0) / (source->info.width - 1),
           rim_y = PIXEL_REACH * (span.y1 - span.y0) / (source->info.height - 1);
    if (span.x0 > rim_x) own.x0 = 0;
    if (span.y0 > rim_y) own.y0 = 0;
    if (span.x1 < 1 - rim_x) own.x1 = raster_level_side(source->info.width, level);
    if (span.y1 < 1 - rim_y) own.y1 = raster_level_side(source->info.height, level);
    return own;
}

static void fill_outside(rect own, rect window, float outside, float *out) {
    if (rect_count(rect_intersection(own, window)) == rect_count(window)) return;
    for (int32_t y = window.y0; y < window.y1; y++) {
        for (int32_t x = window.x0; x < window.x1; x++, out++) {
            if (x < own.x0 || y < own.y0 || x >= own.x1 || y >= own.y1) *out = outside;
        }
    }
}

raster_view stamp_view_raster(const stamp *seen, const stamp_axes *axes, const raster *source, float outside, rect part,
                              raster_reader *reader, window_memory *memory) {
    const area box = outline_of(seen, source->span);
    double last_column = source->info.width - 1, last_row = source->info.height - 1;
    precise_plane column = measured_from(axes->x, box.x0, last_column / (box.x1 - box.x0));
    precise_plane row = measured_from(axes->y, box.y1, -last_row / (box.y1 - box.y0));

    /* By the denser axis, which also bounds the window. */
    double square =
        MAX(column.per_i * column.per_i + column.per_j * column.per_j, row.per_i * row.per_i + row.per_j * row.per_j);
    double shrink = 1, longest = MAX(last_column, last_row);
    int32_t level = 0;
    for (; square * shrink * shrink > MOST_SAMPLES_PER_STEP * MOST_SAMPLES_PER_STEP && longest * shrink > 1; level++)
        shrink /= 2;

    raster_view view;
    rect own = own_samples(source, outside, level);
    int32_t x =
        fit_axis(measured_from(column, 0, shrink), own.x0 ? 0 : -1, own.x1 == INT32_MAX ? last_column * shrink : own.x1,
                 seen->repeats, part, &view.column, &view.min_column, &view.max_column);
    int32_t y =
        fit_axis(measured_from(row, 0, shrink), own.y0 ? 0 : -1, own.y1 == INT32_MAX ? last_row * shrink : own.y1,
                 seen->repeats, part, &view.row, &view.min_row, &view.max_row);
    rect reach = {(int32_t)floorf(view.min_column) - 1, (int32_t)floorf(view.min_row) - 1,
                  (int32_t)floorf(view.max_column) + 3, (int32_t)floorf(view.max_row) + 3};
    view.stride = reach.x1 - reach.x0;
    view.origin = -reach.y0 * view.stride - reach.x0;
    view.samples = memory->samples = memory_grow(memory->samples, &memory->capacity, rect_count(reach), sizeof(float));
    rect window = {x + reach.x0, y + reach.y0, x + reach.x1, y + reach.y1};
    (seen->repeats ? read_repeating : raster_read)(source, level, window, reader, memory->samples);
    fill_outside(own, window, outside, memory->samples);
    return view;
}

view_spot stamp_view_spot(const raster_view *view, float i, float j) {
    float column = (float)clamp(plane_at(view->column, i, j), view->min_column, view->max_column);
    float row = (float)clamp(plane_at(view->row, i, j), view->min_row, view->max_row);
    float west = floorf(column), north = floorf(row);
    return (view_spot){view->samples + (view->origin + (int32_t)north * view->stride + (int32_t)west), column - west,
                       row - north};
}
