#include "compose/stamp_view.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <stddef.h>

/* A raster is read from the next coarser level once a page's samples are this many of its own apart. */
#define MOST_SAMPLES_PER_STEP 1.25

/* In a margin, heights keep their slope for this many samples, and are level from there. */
enum { MOST_SLOPED_SAMPLES = 16, SLOPE_SAMPLES = 3 };

#define PIXEL_REACH 0.501 /* from its centre, with room for rounding */

stamp_axes stamp_view_axes(const stamp *seen, page_key key) {
    double spacing = page_spacing_m(key.level);
    double east = (key.x * PAGE_SIDE + MIDDLE) * spacing - seen->x_m,
           north = (key.y * PAGE_SIDE + MIDDLE) * spacing - seen->y_m;
    const double *m = seen->to_local;
    return (stamp_axes){{m[0] * east + m[1] * north, m[0] * spacing, m[1] * spacing},
                        {m[2] * east + m[3] * north, m[2] * spacing, m[3] * spacing}};
}

void stamp_viewer_free(stamp_viewer *self) {
    grid_codec_destroy(self->reader.codec);
    for (size_t i = 0; i < STAMP_MAX_VIEWS; i++) free(self->windows[i].samples);
}

void stamp_viewer_begin(stamp_viewer *self, const stamp *seen, page_key key, rect part) {
    self->seen = seen;
    self->axes = stamp_view_axes(seen, key);
    self->part = part;
    self->view_count = 0;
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
    SCOPED_MEMORY float *one = memory_alloc((size_t)period * (size_t)period, sizeof *one);
    raster_read(source, level, (rect){0, 0, period, period}, reader, one);
    for (int32_t y = window.y0; y < window.y1; y++) {
        for (int32_t x = window.x0; x < window.x1; x++)
            *out++ = one[floor_remainder(y, period) * period + floor_remainder(x, period)];
    }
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

/* How many samples of a level lie in the margin on each side. Rows count from the north. */
static rect margin_samples(const stamp *seen, double per_x, double per_y) {
    const double wanted[4] = {seen->margin.x0 * per_x, seen->margin.y1 * per_y, seen->margin.x1 * per_x,
                              seen->margin.y0 * per_y};
    int32_t count[4];
    for (int i = 0; i < 4; i++) count[i] = (int32_t)MIN(ceil(wanted[i]), MOST_SLOPED_SAMPLES);
    return (rect){count[0], count[1], count[2], count[3]};
}

/* Fills `count` samples past `edge`. The gentler of the last two steps counts, so that a wall there grows no spike. */
static void continue_slope(float *edge, ptrdiff_t outwards, int32_t count) {
    float last = edge[0] - edge[-outwards], before = edge[-outwards] - edge[-2 * outwards];
    float step = !(last * before > 0) ? 0 : fabsf(last) < fabsf(before) ? last : before;
    for (int32_t n = 1; n <= count; n++) edge[n * outwards] = edge[0] + (float)n * step;
}

/* `own` is where the raster lies in the window, which reaches SLOPE_SAMPLES into it from any margin. */
static void fill_margins(rect margins, rect own, ptrdiff_t width, ptrdiff_t height, float *window) {
    for (ptrdiff_t y = 0; y < height; y++) {
        if (margins.x0 && own.x0 > 0) continue_slope(window + y * width + own.x0, -1, own.x0);
        if (margins.x1 && own.x1 < width) continue_slope(window + y * width + own.x1 - 1, 1, (int32_t)width - own.x1);
    }
    for (ptrdiff_t x = 0; x < width; x++) {
        if (margins.y0 && own.y0 > 0) continue_slope(window + own.y0 * width + x, -width, own.y0);
        if (margins.y1 && own.y1 < height)
            continue_slope(window + (own.y1 - 1) * width + x, width, (int32_t)height - own.y1);
    }
}

raster_view stamp_viewer_read(stamp_viewer *self, const raster *source, float outside) {
    const stamp *seen = self->seen;
    const area box = outline_of(seen, source->span);
    double last_column = source->info.width - 1, last_row = source->info.height - 1;
    precise_plane column = measured_from(self->axes.x, box.x0, last_column / (box.x1 - box.x0));
    precise_plane row = measured_from(self->axes.y, box.y1, -last_row / (box.y1 - box.y0));

    /* By the denser axis, which also bounds the window. */
    double square =
        MAX(column.per_i * column.per_i + column.per_j * column.per_j, row.per_i * row.per_i + row.per_j * row.per_j);
    double shrink = 1, longest = MAX(last_column, last_row);
    int32_t level = 0;
    for (; square * shrink * shrink > MOST_SAMPLES_PER_STEP * MOST_SAMPLES_PER_STEP && longest * shrink > 1; level++)
        shrink /= 2;

    raster_view view;
    rect own = own_samples(source, outside, level);
    rect margins = source != &seen->source ? (rect){0}
                                           : margin_samples(seen, shrink * last_column / (box.x1 - box.x0),
                                                            shrink * last_row / (box.y1 - box.y0));
    int32_t x = fit_axis(measured_from(column, 0, shrink), own.x0 ? -margins.x0 : -1,
                         own.x1 == INT32_MAX ? last_column * shrink + margins.x1 : own.x1, seen->repeats, self->part,
                         &view.column, &view.min_column, &view.max_column);
    int32_t y = fit_axis(measured_from(row, 0, shrink), own.y0 ? -margins.y0 : -1,
                         own.y1 == INT32_MAX ? last_row * shrink + margins.y1 : own.y1, seen->repeats, self->part,
                         &view.row, &view.min_row, &view.max_row);
    rect reach = {(int32_t)floorf(view.min_column) - 1, (int32_t)floorf(view.min_row) - 1,
                  (int32_t)floorf(view.max_column) + 3, (int32_t)floorf(view.max_row) + 3};
    bool has_margin = margins.x0 || margins.y0 || margins.x1 || margins.y1;
    rect stored = {-x, -y, raster_level_side(source->info.width, level) - x,
                   raster_level_side(source->info.height, level) - y};
    if (has_margin)
        reach = (rect){MIN(reach.x0, stored.x1 - SLOPE_SAMPLES), MIN(reach.y0, stored.y1 - SLOPE_SAMPLES),
                       MAX(reach.x1, stored.x0 + SLOPE_SAMPLES), MAX(reach.y1, stored.y0 + SLOPE_SAMPLES)};
    view.stride = reach.x1 - reach.x0;
    view.origin = -reach.y0 * view.stride - reach.x0;
    struct view_window *memory = &self->windows[self->view_count++];
    view.samples = memory->samples = memory_grow(memory->samples, &memory->capacity, rect_count(reach), sizeof(float));
    rect window = {x + reach.x0, y + reach.y0, x + reach.x1, y + reach.y1};
    (seen->repeats ? read_repeating : raster_read)(source, level, window, &self->reader, memory->samples);
    fill_outside(own, window, outside, memory->samples);
    if (has_margin)
        fill_margins(margins,
                     (rect){stored.x0 - reach.x0, stored.y0 - reach.y0, stored.x1 - reach.x0, stored.y1 - reach.y0},
                     view.stride, reach.y1 - reach.y0, memory->samples);
    return view;
}
