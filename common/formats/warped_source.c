/* A grid resampled onto another map, with square cells as fine as its own finer axis. */
#include "formats/resampler.h"

#include "base/memory.h"

/* So that tiles which touch, but become separate stamps, leave no trench between them. */
enum { EDGE_REACH = 2 };

typedef struct warped_source {
    grid_source base;
    resampler *reader;
} warped_source;

static status read_window(grid_source *base, rect window, float *out, fault *why) {
    warped_source *self = (warped_source *)base;
    TRY(resampler_read(self->reader, window, out, NULL, why));
    grid_source_merge_notes(base, self->base.inner);
    return STATUS_OK;
}

static void release(grid_source *base) {
    resampler_destroy(((warped_source *)base)->reader);
}

/* The centre sample stays the centre sample, and the grid reaches as far each way as the source's outline does. */
static bool lay_out(warped_source *self, double half_size[2]) {
    int32_t column = self->base.inner->info.width / 2, row = self->base.inner->info.height / 2;
    double centre[2], east[2], south[2];
    area outline;
    if (!resampler_project(self->reader, column, row, centre) ||
        !resampler_project(self->reader, column + 1, row, east) ||
        !resampler_project(self->reader, column, row + 1, south) ||
        !resampler_find_outline(self->reader, EDGE_REACH, &outline)) {
        return false;
    }
    double step =
        fmin(hypot(east[0] - centre[0], east[1] - centre[1]), hypot(south[0] - centre[0], south[1] - centre[1]));
    if (!self->base.crs || !OSRIsGeographic(self->base.crs)) step = fmax(round(step * 1e4), 1) / 1e4;
    half_size[0] = ceil(fmax(centre[0] - outline.x0, outline.x1 - centre[0]) / step);
    half_size[1] = ceil(fmax(centre[1] - outline.y0, outline.y1 - centre[1]) / step);
    self->base.step_x = self->base.step_y = step;
    self->base.skew_x = self->base.skew_y = 0;
    self->base.west = centre[0] - half_size[0] * step;
    self->base.north = centre[1] + half_size[1] * step;
    return half_size[0] + half_size[1] < 1e9;
}

status warped_source_open(grid_source *source, OGRSpatialReferenceH target, bool is_trimmed, grid_source **out,
                          fault *why) {
    warped_source *self = grid_source_wrap(sizeof *self, source, read_window, release);
    OSRDestroySpatialReference(self->base.crs);
    self->base.crs = target ? OSRClone(target) : NULL;
    self->base.info.bits = 0;
    self->reader =
        resampler_create(source, &self->base, (resampler_rim){is_trimmed ? 0 : EDGE_REACH + 0.5, 0.5f, true});

    double half_size[2] = {0};
    status result =
        self->reader && lay_out(self, half_size)
            ? grid_source_check_size(source->name, 2 * (int64_t)half_size[0] + 1, 2 * (int64_t)half_size[1] + 1, why)
            : FAIL(why, STATUS_INVALID,
                   "%s does not fit on the world's map; cut it smaller, or give its stamp a position", source->name);
    if (result == STATUS_OK) {
        self->base.info.width = 2 * (int32_t)half_size[0] + 1;
        self->base.info.height = 2 * (int32_t)half_size[1] + 1;
        grid_source_note(&self->base, "resampled from %d x %d samples%s%s", source->info.width, source->info.height,
                         source->crs ? " in " : "", source->crs ? OSRGetName(source->crs) : "");
    }
    return grid_source_finish(&self->base, result, out);
}
