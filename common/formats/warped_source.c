/* A grid resampled onto another map, with square cells as fine as its own finer axis. */
#include "formats/grid_source.h"

#include "base/memory.h"
#include "terrain/interpolate.h"

#include <math.h>

enum {
    KNOT_SAMPLES = 8, /* the projection is exact this often, and linear between */
    PIECE_SIDE = 32 * KNOT_SAMPLES,
    PIECE_KNOTS = PIECE_SIDE / KNOT_SAMPLES + 2,
    OUTLINE_STEPS = 64,
    EDGE_REACH = 2, /* so that tiles which touch, but become separate stamps, leave no trench between them */
    WINDOW_MARGIN = EDGE_REACH + 3,
    MAX_WINDOW_SAMPLES = 64 << 20
};

typedef struct warped_source {
    grid_source base;
    grid_source *source;
    OGRCoordinateTransformationH back;
    double source_centre_x;
} warped_source;

/* Columns and rows of the source, for every KNOT_SAMPLES-th sample. NaN where the source's map does not reach. */
typedef struct knots {
    int32_t x0, y0, across, down;
    double column[PIECE_KNOTS * PIECE_KNOTS], row[PIECE_KNOTS * PIECE_KNOTS];
    area reach;
} knots;

static void find_knots(const warped_source *self, rect piece, knots *out) {
    out->x0 = piece.x0 / KNOT_SAMPLES, out->across = (piece.x1 - 1) / KNOT_SAMPLES - out->x0 + 2;
    out->y0 = piece.y0 / KNOT_SAMPLES, out->down = (piece.y1 - 1) / KNOT_SAMPLES - out->y0 + 2;
    int count = out->across * out->down, found[PIECE_KNOTS * PIECE_KNOTS] = {0};
    for (int i = 0; i < count; i++) {
        int32_t x = (out->x0 + i % out->across) * KNOT_SAMPLES, y = (out->y0 + i / out->across) * KNOT_SAMPLES;
        out->column[i] = self->base.west + x * self->base.step_x;
        out->row[i] = self->base.north - y * self->base.step_y;
    }
    OCTTransformEx(self->back, count, out->column, out->row, NULL, found);
    const grid_source *source = self->source;
    bool in_degrees = OSRIsGeographic(source->crs);
    out->reach = (area){INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < count; i++) {
        double x = in_degrees ? self->source_centre_x + remainder(out->column[i] - self->source_centre_x, 360)
                              : out->column[i];
        double column = out->column[i] = found[i] ? (x - source->west) / source->step_x : NAN;
        double row = out->row[i] = found[i] ? (source->north - out->row[i]) / source->step_y : NAN;
        out->reach = (area){fmin(out->reach.x0, column), fmin(out->reach.y0, row), fmax(out->reach.x1, column),
                            fmax(out->reach.y1, row)};
    }
}

static double between_knots(const knots *self, const double *values, int32_t x, int32_t y) {
    const double *corner = values + (y / KNOT_SAMPLES - self->y0) * self->across + x / KNOT_SAMPLES - self->x0;
    double u = (double)(x % KNOT_SAMPLES) / KNOT_SAMPLES, v = (double)(y % KNOT_SAMPLES) / KNOT_SAMPLES;
    double north = corner[0] + u * (corner[1] - corner[0]);
    return north + v * (corner[self->across] + u * (corner[self->across + 1] - corner[self->across]) - north);
}

/* Past the source, its edge repeats for EDGE_REACH samples, and then comes NaN. */
static status load(grid_source *source, rect window, float *out, fault *why) {
    int32_t width = source->info.width, height = source->info.height;
    rect reached = rect_intersection(window, (rect){-EDGE_REACH, -EDGE_REACH, width + EDGE_REACH, height + EDGE_REACH});
    for (size_t i = 0, count = rect_count(window); i < count; i++) out[i] = NAN;
    if (rect_is_empty(reached)) return STATUS_OK;
    rect inside = {(int32_t)clamp_integer(reached.x0, 0, width - 1), (int32_t)clamp_integer(reached.y0, 0, height - 1),
                   (int32_t)clamp_integer(reached.x1, 1, width), (int32_t)clamp_integer(reached.y1, 1, height)};
    float *samples = memory_alloc(rect_count(inside), sizeof *samples);
    status result = source->read(source, inside, samples, why);
    for (int32_t y = reached.y0; y < reached.y1; y++) {
        const float *from = samples + (clamp_integer(y, 0, height - 1) - inside.y0) * (inside.x1 - inside.x0);
        float *to = out + (size_t)(y - window.y0) * (size_t)(window.x1 - window.x0);
        for (int32_t x = reached.x0; x < reached.x1; x++)
            to[x - window.x0] = from[clamp_integer(x, 0, width - 1) - inside.x0];
    }
    free(samples);
    return result;
}

static float sample(const float *samples, rect window, double column, double row) {
    column -= window.x0, row -= window.y0;
    ptrdiff_t stride = window.x1 - window.x0;
    if (!(column >= 1 && column < (double)stride - 2 && row >= 1 && row < window.y1 - window.y0 - 2)) return NAN;
    const float *corner = samples + (ptrdiff_t)row * stride + (ptrdiff_t)column;
    float u = (float)(column - floor(column)), v = (float)(row - floor(row)), coverage = 1;
    float value = interpolate_cubic(corner, stride, u, v);
    if (isnan(value)) value = interpolate_present(corner, stride, u, v, &coverage);
    return coverage >= 0.5f ? value : NAN;
}

static status read_piece(warped_source *self, rect piece, float *out, size_t stride, fault *why) {
    knots places;
    find_knots(self, piece, &places);
    const raster_info *info = &self->source->info;
    rect window = {(int32_t)clamp(places.reach.x0 - 3, -WINDOW_MARGIN, info->width),
                   (int32_t)clamp(places.reach.y0 - 3, -WINDOW_MARGIN, info->height),
                   (int32_t)clamp(places.reach.x1 + 4, 0, info->width + WINDOW_MARGIN),
                   (int32_t)clamp(places.reach.y1 + 4, 0, info->height + WINDOW_MARGIN)};
    if (rect_count(window) > MAX_WINDOW_SAMPLES) {
        return FAIL(why, STATUS_LIMIT, "%s covers too much of the globe for one flat map; cut it with gdalwarp",
                    self->base.name);
    }
    float *samples = memory_alloc(rect_count(window), sizeof *samples);
    status result = load(self->source, window, samples, why);
    for (int32_t y = piece.y0; y < piece.y1; y++, out += stride) {
        for (int32_t x = piece.x0; x < piece.x1; x++) {
            out[x - piece.x0] = sample(samples, window, between_knots(&places, places.column, x, y),
                                       between_knots(&places, places.row, x, y));
        }
    }
    free(samples);
    return result;
}

static status read_window(grid_source *base, rect window, float *out, fault *why) {
    size_t stride = (size_t)(window.x1 - window.x0);
    for (int32_t y = window.y0; y < window.y1; y += PIECE_SIDE) {
        for (int32_t x = window.x0; x < window.x1; x += PIECE_SIDE) {
            rect piece = rect_intersection(window, (rect){x, y, x + PIECE_SIDE, y + PIECE_SIDE});
            TRY(read_piece((warped_source *)base, piece, out + (size_t)(y - window.y0) * stride + (x - window.x0),
                           stride, why));
        }
    }
    return STATUS_OK;
}

static void release(grid_source *base) {
    OCTDestroyCoordinateTransformation(((warped_source *)base)->back);
    grid_source_close(((warped_source *)base)->source);
}

static bool project(const grid_source *source, OGRCoordinateTransformationH onward, double column, double row,
                    double out[2]) {
    out[0] = source->west + column * source->step_x;
    out[1] = source->north - row * source->step_y;
    return OCTTransform(onward, 1, &out[0], &out[1], NULL) && isfinite(out[0] + out[1]);
}

/* The centre sample stays the centre sample, and the grid reaches as far each way as the source's outline does. */
static bool lay_out(warped_source *self, OGRCoordinateTransformationH onward, double half_size[2]) {
    const grid_source *source = self->source;
    int32_t column = source->info.width / 2, row = source->info.height / 2;
    double centre[2], east[2], south[2], edge[2];
    if (!project(source, onward, column, row, centre) || !project(source, onward, column + 1, row, east) ||
        !project(source, onward, column, row + 1, south)) {
        return false;
    }
    double step =
        fmin(hypot(east[0] - centre[0], east[1] - centre[1]), hypot(south[0] - centre[0], south[1] - centre[1]));
    step = fmax(round(step * 1e4), 1) / 1e4;
    for (int i = 0; i < 4 * (OUTLINE_STEPS + 1); i++) {
        int steps = i / 4;
        double along = (double)steps / OUTLINE_STEPS, u = i & 2 ? along : i & 1, v = i & 2 ? i & 1 : along;
        if (!project(source, onward, u * (source->info.width - 1 + 2 * EDGE_REACH) - EDGE_REACH,
                     v * (source->info.height - 1 + 2 * EDGE_REACH) - EDGE_REACH, edge))
            return false;
        for (int axis = 0; axis < 2; axis++)
            half_size[axis] = fmax(half_size[axis], ceil(fabs(edge[axis] - centre[axis]) / step));
    }
    self->source_centre_x = source->west + column * source->step_x;
    self->base.step_x = self->base.step_y = step;
    self->base.west = centre[0] - half_size[0] * step;
    self->base.north = centre[1] + half_size[1] * step;
    return half_size[0] + half_size[1] < 1e9;
}

status warped_source_open(grid_source *source, OGRSpatialReferenceH target, grid_source **out, fault *why) {
    warped_source *self = grid_source_create(sizeof *self, source->name, "");
    self->base.read = read_window;
    self->base.release = release;
    self->source = source;
    grid_source_inherit(&self->base, source);
    OSRDestroySpatialReference(self->base.crs);
    self->base.crs = OSRClone(target);
    self->base.info.bits = 0;
    self->back = OCTNewCoordinateTransformation(target, source->crs);
    OGRCoordinateTransformationH onward = OCTNewCoordinateTransformation(source->crs, target);

    double half_size[2] = {0};
    status result =
        self->back && onward && lay_out(self, onward, half_size)
            ? grid_source_check_size(source->name, 2 * (int64_t)half_size[0] + 1, 2 * (int64_t)half_size[1] + 1, why)
            : FAIL(why, STATUS_INVALID,
                   "%s does not fit on the world's map; cut it smaller, or give its stamp a position", source->name);
    OCTDestroyCoordinateTransformation(onward);
    if (result == STATUS_OK) {
        self->base.info.width = 2 * (int32_t)half_size[0] + 1;
        self->base.info.height = 2 * (int32_t)half_size[1] + 1;
        grid_source_note(&self->base, "resampled from %d x %d samples in %s", source->info.width, source->info.height,
                         OSRGetName(source->crs));
    }
    return grid_source_finish(&self->base, result, out);
}
