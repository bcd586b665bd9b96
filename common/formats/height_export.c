#include "formats/height_writers.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/gdal_access.h"

#include <math.h>

int32_t height_export_max_side(const char *path) {
    return text_has_suffix(path, ".exr") ? WHOLE_IMAGE_MAX_SIDE : EXPORT_MAX_SIDE;
}

static status choose_format(height_export *self, fault *why) {
    static const struct {
        const char *suffix;
        status (*write)(height_export *, const char *, fault *);
    } formats[] = {{".tif", height_write_geotiff}, {".tiff", height_write_geotiff}, {".png", height_write_png16},
                   {".r16", height_write_r16},     {".raw", height_write_r16},      {".r32", height_write_r32},
                   {".exr", height_write_exr}};
    const height_export_desc *desc = &self->desc;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (text_has_suffix(desc->path, formats[i].suffix)) self->write = formats[i].write;
    }
    if (desc->is_map) self->write = self->write == height_write_png16 ? height_write_shaded_map : NULL;
    if (!self->write) {
        return FAIL(why, STATUS_UNSUPPORTED, "cannot tell the format of %s; end its name with %s", desc->path,
                    desc->is_map ? ".png" : ".tif, .png, .r16, .r32 or .exr");
    }
    if (self->write == height_write_geotiff && desc->has_range) {
        return FAIL(why, STATUS_INVALID, "a .tif holds metres, so it takes no range=");
    }
    int limit = height_export_max_side(desc->path);
    if (desc->width <= limit && desc->height <= limit) return gdal_check_path(desc->path, why);
    return FAIL(why, STATUS_LIMIT,
                "that is %d x %d samples, and the limit is %d a side; use a larger step=", desc->width, desc->height,
                limit);
}

status height_export_open(const height_export_desc *desc, height_export **out, fault *why) {
    height_export *self = memory_alloc(1, sizeof *self);
    *self = (height_export){.desc = *desc, .result = {NAN, NAN, desc->has_range, {desc->range[0], desc->range[1]}}};
    self->desc.path = memory_copy_text(desc->path);
    self->desc.crs = memory_copy_text(desc->crs);
    status result = choose_format(self, why);
    if (result == STATUS_OK) result = file_open_scratch(desc->path, &self->spool, why);
    if (result == STATUS_OK)
        *out = self;
    else
        height_export_close(self);
    return result;
}

void height_export_close(height_export *self) {
    if (!self) return;
    file_close(self->spool);
    free((char *)self->desc.path);
    free((char *)self->desc.crs);
    free(self);
}

bool height_export_shows_holes(const height_export *self) {
    return self->write == height_write_geotiff || self->desc.is_map;
}

static uint64_t offset_of(const height_export *self, int32_t column, int32_t row) {
    return ((uint64_t)row * (uint64_t)self->desc.width + (uint64_t)column) * sizeof(float);
}

status height_export_put(height_export *self, rect piece, const float *heights, fault *why) {
    size_t width = (size_t)(piece.x1 - piece.x0);
    for (size_t i = 0; i < rect_count(piece); i++) {
        self->result.low = fmin(self->result.low, heights[i]);
        self->result.high = fmax(self->result.high, heights[i]);
    }
    for (int32_t y = piece.y0; y < piece.y1; y++, heights += width) {
        TRY(file_write_at(self->spool, offset_of(self, piece.x0, y), heights, width * sizeof *heights, why));
    }
    return STATUS_OK;
}

status height_export_read_rows(height_export *self, int32_t first, int32_t count, float *out, fault *why) {
    size_t samples = (size_t)count * (size_t)self->desc.width;
    TRY(file_read_at(self->spool, offset_of(self, 0, first), out, samples * sizeof *out, why));
    const double *range = self->result.range;
    for (size_t i = 0; self->result.has_range && i < samples; i++)
        out[i] = (float)((out[i] - range[0]) / (range[1] - range[0]));
    return STATUS_OK;
}

static status choose_range(height_export *self, fault *why) {
    height_export_result *result = &self->result;
    if (self->write != height_write_png16 && self->write != height_write_r16) return STATUS_OK;
    double low = round(result->low * 1000) / 1000;
    double high = round(result->high * 1000) / 1000;
    if (!result->has_range) {
        result->has_range = true;
        result->range[0] = low;
        result->range[1] = high > low ? high : low + 1;
    }
    if (low >= result->range[0] && high <= result->range[1]) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "the heights run from %g to %g m, and range= would cut them off; widen it", low,
                high);
}

status height_export_finish(height_export *self, height_export_result *out, fault *why) {
    char *draft = NULL;
    TRY(choose_range(self, why));
    TRY(file_create_draft(self->desc.path, FILE_REPLACE, &draft, why));
    *out = self->result;
    return file_finish_draft(draft, self->write(self, draft, why), self->desc.path, FILE_REPLACE, why);
}
