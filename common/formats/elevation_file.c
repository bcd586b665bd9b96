#include "formats/elevation_file.h"

#include "base/memory.h"
#include "formats/mapped_source.h"
#include "formats/void_filler.h"
#include "terrain/raster_extent.h"

#include <inttypes.h>
#include <math.h>

struct elevation_file {
    mapped_source mapped;
    void_filler *rows;
    int32_t rows_given;
    bool is_mask;
    raster_description description;
};

/* A step that is a hair short of a multiple of 0.25 m, as a 32-bit float or a division leaves it, is taken for that.
 * Otherwise the outermost samples would end just inside the world's, which would get no height. No sample moves by as
 * much as a hundredth of a step, and a shortfall that a stamp's `size` rounds away is left alone. */
static double mend_step(double step_m, int32_t samples) {
    double meant_m = round(step_m * 4) / 4, short_m = meant_m - step_m, drift_m = short_m * (samples - 1);
    return drift_m >= 4e-7 && short_m < meant_m * 2e-6 && drift_m < meant_m / 100 ? meant_m : step_m;
}

static status prepare(elevation_file *self, const path_list *paths, const elevation_request *request, fault *why) {
    TRY(mapped_source_open(paths, request, &self->mapped, why));
    const grid_source *source = self->mapped.source;
    raster_description *out = &self->description;
    *out = (raster_description){source->info,
                                mend_step(source->step_x, source->info.width),
                                mend_step(source->step_y, source->info.height),
                                source->range_low_m,
                                source->range_high_m,
                                .crs = buffer_text(&self->mapped.crs)};
    if (source->crs) raster_put_on_map(out, source->west, source->north, out->spacing_x_m, out->spacing_y_m);
    self->rows = void_filler_create(self->mapped.source, request->is_mask);
    self->mapped.source->info.low = INFINITY;
    self->mapped.source->info.high = -INFINITY;
    return STATUS_OK;
}

status elevation_file_open(const path_list *paths, const elevation_request *request, elevation_file **out, fault *why) {
    elevation_file *self = memory_alloc(1, sizeof *self);
    self->is_mask = request->is_mask;
    status result = prepare(self, paths, request, why);
    if (result == STATUS_OK)
        *out = self;
    else
        elevation_file_close(self);
    return result;
}

void elevation_file_close(elevation_file *self) {
    if (!self) return;
    void_filler_destroy(self->rows);
    mapped_source_close(&self->mapped);
    free(self);
}

const raster_description *elevation_file_describe(const elevation_file *self) {
    return &self->description;
}

bool elevation_file_find_centre(const elevation_file *self, double *x, double *y) {
    mapped_source_find_centre(&self->mapped, x, y);
    return self->mapped.source->has_layout;
}

status elevation_file_next_row(elevation_file *self, const float **out, fault *why) {
    TRY(void_filler_next_row(self->rows, out, why));
    raster_info *info = &self->mapped.source->info;
    raster_widen_range(info, *out);
    if (++self->rows_given < info->height || info->low <= info->high) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "%s holds no heights: every sample is NaN or marked as no-data",
                self->mapped.source->name);
}

void elevation_file_report(const elevation_file *self, bool stamp_has_range, buffer *out) {
    const grid_source *source = self->mapped.source;
    const raster_info *info = &source->info;
    buffer_print(out, "read %s: %s, %d x %d samples, ", source->name, source->format, info->width, info->height);
    if (self->is_mask) {
        buffer_print(out, "as a mask");
        return;
    }
    if (source->has_layout || source->step_x != 1)
        buffer_print(out, "%.6g x %.6g m apart", source->step_x, source->step_y);
    else
        buffer_print(out, "no spacing, so 1 m apart unless the stamp has a size");

    double first = info->low * info->scale + info->offset, last = info->high * info->scale + info->offset;
    bool fractions = raster_holds_fractions(info) || (info->meaning == SAMPLES_ARE_EITHER && stamp_has_range);
    buffer_print(out, fractions ? ", no unit, so %.3f to %.3f of heightRange" : ", heights %.2f to %.2f m",
                 fmin(first, last), fmax(first, last));
    if (!fractions && info->meaning == SAMPLES_ARE_EITHER) buffer_print(out, "; no unit, so taken as metres");
    if (!fractions && stamp_has_range)
        buffer_print(out, "; heightRange is not used, since the file has a unit (use heightScale)");
    buffer_append(out, source->notes.data, source->notes.size);
    uint64_t filled = void_filler_filled_count(self->rows);
    if (filled) buffer_print(out, "; %" PRIu64 " missing samples filled in", filled);
}
