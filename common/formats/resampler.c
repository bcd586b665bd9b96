#include "formats/resampler.h"

#include "base/memory.h"
#include "formats/photo_sample.h"
#include "terrain/interpolate.h"

#include <string.h>

enum {
    KNOT_SAMPLES = 8, /* the projection is exact this often, and linear between */
    PIECE_SIDE = 32 * KNOT_SAMPLES,
    PIECE_KNOTS = PIECE_SIDE / KNOT_SAMPLES + 2,
    OUTLINE_STEPS = 64,
    MARGIN = 3, /* a slope is taken from samples up to this far from a place */
    USUAL_WINDOW_SAMPLES = 1 << 20,
    MAX_WINDOW_SAMPLES = 64 << 20
};

struct resampler {
    grid_source *source;
    const grid_source *target;
    resampler_rim rim;
    OGRCoordinateTransformationH onward, back; /* NULL where both lie on one map */
    bool source_wraps, target_wraps;           /* at the date line */
    double source_centre[2];
    raster_info seen; /* for its range */
};

/* Columns and rows of the source, for every KNOT_SAMPLES-th sample. NaN where the source's map does not reach. */
typedef struct knots {
    int32_t x0, y0, across, down;
    double column[PIECE_KNOTS * PIECE_KNOTS], row[PIECE_KNOTS * PIECE_KNOTS];
    area reach;
} knots;

/* A part of the source, with NaN past its edges. */
typedef struct loaded_part {
    rect window;
    ptrdiff_t stride;
    float *samples;
} loaded_part;

typedef struct destination {
    rect window;
    float *values;
    uint8_t *certainty;
} destination;

resampler *resampler_create(grid_source *source, const grid_source *target, resampler_rim rim) {
    if (!source->crs != !target->crs) return NULL;
    resampler *self = memory_alloc(1, sizeof *self);
    *self = (resampler){source, target, rim, .source_wraps = source->crs && OSRIsGeographic(source->crs),
                        .target_wraps = target->crs && OSRIsGeographic(target->crs)};
    self->seen = (raster_info){.low = INFINITY, .high = -INFINITY};
    int32_t column = source->info.width / 2, row = source->info.height / 2;
    grid_source_to_map(source, column, row, self->source_centre);
    if (!source->crs || OSRIsSame(source->crs, target->crs)) return self;
    self->onward = OCTNewCoordinateTransformation(source->crs, target->crs);
    self->back = OCTNewCoordinateTransformation(target->crs, source->crs);
    if (self->onward && self->back) return self;
    resampler_destroy(self);
    return NULL;
}

void resampler_destroy(resampler *self) {
    if (!self) return;
    OCTDestroyCoordinateTransformation(self->onward);
    OCTDestroyCoordinateTransformation(self->back);
    free(self);
}

static double longitude_near(double longitude, double other) {
    return other + remainder(longitude - other, 360);
}

bool resampler_project(const resampler *self, double column, double row, double out[2]) {
    grid_source_to_map(self->source, column, row, out);
    if (self->onward && !OCTTransform(self->onward, 1, &out[0], &out[1], NULL)) return false;
    const grid_source *target = self->target;
    if (self->target_wraps) out[0] = longitude_near(out[0], target->west + target->info.width * target->step_x / 2);
    return isfinite(out[0] + out[1]);
}

bool resampler_find_outline(const resampler *self, double margin, area *out) {
    const raster_info *info = &self->source->info;
    *out = AREA_NONE;
    for (int i = 0; i < 4 * (OUTLINE_STEPS + 1); i++) {
        int steps = i / 4;
        double along = (double)steps / OUTLINE_STEPS, u = i & 2 ? along : i & 1, v = i & 2 ? i & 1 : along, edge[2];
        if (!resampler_project(self, u * (info->width - 1 + 2 * margin) - margin,
                               v * (info->height - 1 + 2 * margin) - margin, edge))
            return false;
        *out = area_including(*out, edge[0], edge[1]);
    }
    return true;
}

static void find_knots(const resampler *self, rect piece, knots *out) {
    out->x0 = piece.x0 / KNOT_SAMPLES, out->across = (piece.x1 - 1) / KNOT_SAMPLES - out->x0 + 2;
    out->y0 = piece.y0 / KNOT_SAMPLES, out->down = (piece.y1 - 1) / KNOT_SAMPLES - out->y0 + 2;
    int count = out->across * out->down, found[PIECE_KNOTS * PIECE_KNOTS] = {0};
    for (int i = 0; i < count; i++) {
        int32_t x = (out->x0 + i % out->across) * KNOT_SAMPLES, y = (out->y0 + i / out->across) * KNOT_SAMPLES;
        out->column[i] = self->target->west + x * self->target->step_x;
        out->row[i] = self->target->north - y * self->target->step_y;
    }
    if (self->back) OCTTransformEx(self->back, count, out->column, out->row, NULL, found);
    out->reach = AREA_NONE;
    for (int i = 0; i < count; i++) {
        double x = self->source_wraps ? longitude_near(out->column[i], self->source_centre[0]) : out->column[i];
        double place[2] = {NAN, NAN};
        if (found[i] || !self->back) grid_source_from_map(self->source, x, out->row[i], place);
        out->column[i] = place[0], out->row[i] = place[1];
        out->reach = (area){fmin(out->reach.x0, place[0]), fmin(out->reach.y0, place[1]), fmax(out->reach.x1, place[0]),
                            fmax(out->reach.y1, place[1])};
    }
}

static double between_knots(const knots *self, const double *values, int32_t x, int32_t y) {
    const double *corner = values + (y / KNOT_SAMPLES - self->y0) * self->across + x / KNOT_SAMPLES - self->x0;
    double u = (double)(x % KNOT_SAMPLES) / KNOT_SAMPLES, v = (double)(y % KNOT_SAMPLES) / KNOT_SAMPLES;
    double north = corner[0] + u * (corner[1] - corner[0]);
    return north + v * (corner[self->across] + u * (corner[self->across + 1] - corner[self->across]) - north);
}

/* Empty if the knots all lie beyond the rim. */
static rect find_window(const resampler *self, area reach) {
    double last_column = self->source->info.width - 1, last_row = self->source->info.height - 1, rim = self->rim.reach;
    if (!area_overlaps(reach, (area){-rim, -rim, last_column + rim, last_row + rim})) return (rect){0};
    return rect_widen((rect){(int32_t)clamp(reach.x0, 0, last_column), (int32_t)clamp(reach.y0, 0, last_row),
                             (int32_t)clamp(reach.x1, 0, last_column) + 1, (int32_t)clamp(reach.y1, 0, last_row) + 1},
                      MARGIN + 1);
}

static status load(grid_source *source, rect window, loaded_part *out, fault *why) {
    *out = (loaded_part){window, window.x1 - window.x0, memory_alloc(rect_count(window), sizeof *out->samples)};
    rect inside = rect_intersection(window, (rect){0, 0, source->info.width, source->info.height});
    if (rect_count(inside) == rect_count(window)) return source->read(source, window, out->samples, why);
    for (size_t i = 0, count = rect_count(window); i < count; i++) out->samples[i] = NAN;
    SCOPED_MEMORY float *samples = memory_alloc(rect_count(inside), sizeof *samples);
    TRY(source->read(source, inside, samples, why));
    for (int32_t y = inside.y0; y < inside.y1; y++) {
        memcpy(out->samples + rect_index(window, inside.x0, y), samples + rect_index(inside, inside.x0, y),
               (size_t)(inside.x1 - inside.x0) * sizeof *samples);
    }
    return STATUS_OK;
}

/* The lesser of the two nearest differences, and 0 if they disagree (the minmod limiter), so that a wall or a cliff at
 * the edge is not continued into a spike. */
static float limited_slope(const float *at, ptrdiff_t stride) {
    float before = at[0] - at[-stride], after = at[stride] - at[0];
    if (isnan(before))
        before = at[2 * stride] - at[stride];
    else if (isnan(after))
        after = at[-stride] - at[-2 * stride];
    return before * after > 0 ? (fabsf(before) < fabsf(after) ? before : after) : 0;
}

/* For where the spline lacks a sample. Each of the four nearest that is there goes on along its slope. */
static float sample_at_edge(const resampler *self, const loaded_part *part, double column, double row,
                            uint8_t *certainty) {
    double x = clamp(column, 0, self->source->info.width - 1), y = clamp(row, 0, self->source->info.height - 1);
    double beyond = MAX(fabs(column - x), fabs(row - y)), sum = 0, coverage = 0;
    *certainty = 0;
    if (!(beyond <= self->rim.reach) || !rect_contains(rect_widen(part->window, -MARGIN), (int32_t)x, (int32_t)y))
        return NAN;
    for (int32_t i = 0; i < 4; i++) {
        int32_t own_x = (int32_t)x + i % 2, own_y = (int32_t)y + i / 2;
        const float *at = part->samples + rect_index(part->window, own_x, own_y);
        if (isnan(*at)) continue;
        double weight = (1 - fabs(x - own_x)) * (1 - fabs(y - own_y));
        sum +=
            weight * (*at + limited_slope(at, 1) * (column - own_x) + limited_slope(at, part->stride) * (row - own_y));
        coverage += weight;
    }
    if (coverage < self->rim.least_coverage) return NAN;
    *certainty = (uint8_t)clamp(round(RESAMPLER_CERTAIN * (coverage - beyond)), 1, RESAMPLER_CERTAIN);
    return (float)(self->rim.stays_in_range ? clamp(sum / coverage, self->seen.low, self->seen.high) : sum / coverage);
}

/* The sample before a place, and how far past it that lies. NULL unless the part has all that a spline needs. */
static const float *find_corner(const loaded_part *part, double column, double row, float *u, float *v) {
    column -= part->window.x0, row -= part->window.y0;
    if (!(column >= 1 && column < (double)part->stride - 2 && row >= 1 && row < part->window.y1 - part->window.y0 - 2))
        return NULL;
    *u = (float)(column - floor(column)), *v = (float)(row - floor(row));
    return part->samples + (ptrdiff_t)row * part->stride + (ptrdiff_t)column;
}

static float sample_inside(const loaded_part *part, double column, double row) {
    float u, v;
    const float *corner = find_corner(part, column, row, &u, &v);
    return corner ? interpolate_cubic(corner, part->stride, u, v) : NAN;
}

/* A photograph ends where its pixels do, so the nearest one stands in for any that the spline lacks. */
static float sample_photo(const loaded_part *part, double column, double row) {
    float u, v;
    const float *corner = find_corner(part, column, row, &u, &v);
    if (!corner) return NAN;
    float nearest = corner[(v >= 0.5f) * part->stride + (u >= 0.5f)], across[4], down[4], sums[4] = {0};
    if (isnan(nearest)) return NAN;
    catmull_rom_weights(u, across);
    catmull_rom_weights(v, down);
    for (int i = 0; i < 16; i++) {
        float sample = corner[(i / 4 - 1) * part->stride + i % 4 - 1], weight = down[i / 4] * across[i % 4];
        uint8_t rgba[4];
        photo_sample_unpack(isnan(sample) ? nearest : sample, rgba);
        for (int c = 0; c < 4; c++) sums[c] += weight * (float)rgba[c];
    }
    return photo_sample_pack(photo_level(sums[0]), photo_level(sums[1]), photo_level(sums[2]), photo_level(sums[3]));
}

static float sample_at(const resampler *self, const loaded_part *part, double column, double row, uint8_t *certainty) {
    bool is_photo = self->source->content != GRID_OF_NUMBERS;
    float value = is_photo ? sample_photo(part, column, row) : sample_inside(part, column, row);
    *certainty = isnan(value) ? 0 : RESAMPLER_CERTAIN;
    return isnan(value) && !is_photo ? sample_at_edge(self, part, column, row, certainty) : value;
}

static void fill_piece(const resampler *self, const knots *places, const loaded_part *part, rect piece,
                       destination to) {
    for (int32_t y = piece.y0; y < piece.y1; y++) {
        size_t at = rect_index(to.window, piece.x0, y);
        for (int32_t x = piece.x0; x < piece.x1; x++, at++) {
            double column = between_knots(places, places->column, x, y), row = between_knots(places, places->row, x, y);
            uint8_t certainty;
            to.values[at] = sample_at(self, part, column, row, &certainty);
            if (to.certainty) to.certainty[at] = certainty;
        }
    }
}

static status read_pieces(resampler *self, rect whole, int32_t side, destination to, fault *why);

static status read_piece(resampler *self, rect piece, int32_t side, destination to, fault *why) {
    knots places;
    find_knots(self, piece, &places);
    rect window = find_window(self, places.reach);
    if (rect_is_empty(window)) return STATUS_OK;
    if (rect_count(window) > USUAL_WINDOW_SAMPLES && side > KNOT_SAMPLES) /* the source is far finer */
        return read_pieces(self, piece, side / 2, to, why);
    if (rect_count(window) > MAX_WINDOW_SAMPLES) {
        return FAIL(why, STATUS_LIMIT, "%s covers too much of the globe for one flat map; cut it with gdalwarp",
                    self->source->name);
    }
    loaded_part part;
    status result = load(self->source, window, &part, why);
    self->seen.width = (int32_t)rect_count(window);
    raster_widen_range(&self->seen, part.samples);
    if (result == STATUS_OK) fill_piece(self, &places, &part, piece, to);
    free(part.samples);
    return result;
}

static status read_pieces(resampler *self, rect whole, int32_t side, destination to, fault *why) {
    for (int32_t y = whole.y0; y < whole.y1; y += side) {
        for (int32_t x = whole.x0; x < whole.x1; x += side)
            TRY(read_piece(self, rect_intersection(whole, (rect){x, y, x + side, y + side}), side, to, why));
    }
    return STATUS_OK;
}

status resampler_read(resampler *self, rect window, float *out, uint8_t *certainty, fault *why) {
    for (size_t i = 0, count = rect_count(window); i < count; i++) out[i] = NAN;
    if (certainty) memset(certainty, 0, rect_count(window));
    return read_pieces(self, window, PIECE_SIDE, (destination){window, out, certainty}, why);
}
