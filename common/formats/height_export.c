#include "formats/height_export.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/float_writers.h"
#include "formats/gdal_access.h"
#include "formats/map_shade.h"
#include "formats/png_writer.h"
#include "formats/tiff_writer.h"

#include <math.h>

/* Only GeoTIFF has a place on a map, and a value for no data. */
typedef enum height_format { AS_UNKNOWN, AS_GEOTIFF, AS_PNG16, AS_R16, AS_R32, AS_EXR, AS_SHADED_MAP } height_format;

struct height_export {
    height_export_desc desc;
    height_format format;
    height_export_result result;
    open_file *spool; /* float metres, row after row */
    int32_t rows_put, rows_written;
    char *draft;
    row_writer *file;
    float *rows; /* room for three from the spool, and one for the file */
};

int32_t height_export_max_side(const char *path) {
    return text_has_suffix(path, ".exr") ? WHOLE_IMAGE_MAX_SIDE : EXPORT_MAX_SIDE;
}

static status choose_format(height_export *self, fault *why) {
    static const struct {
        const char *suffix;
        height_format format;
    } formats[] = {{".tif", AS_GEOTIFF}, {".tiff", AS_GEOTIFF}, {".png", AS_PNG16}, {".r16", AS_R16},
                   {".raw", AS_R16},     {".r32", AS_R32},      {".exr", AS_EXR}};
    const height_export_desc *desc = &self->desc;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (text_has_suffix(desc->path, formats[i].suffix)) self->format = formats[i].format;
    }
    if (desc->is_map) self->format = self->format == AS_PNG16 ? AS_SHADED_MAP : AS_UNKNOWN;
    if (self->format == AS_UNKNOWN) {
        return FAIL(why, STATUS_UNSUPPORTED, "cannot tell the format of %s; end its name with %s", desc->path,
                    desc->is_map ? ".png" : ".tif, .png, .r16, .r32 or .exr");
    }
    if (self->format == AS_GEOTIFF && desc->has_range) {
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
    if (result == STATUS_OK) self->rows = memory_alloc(4 * (size_t)desc->width, sizeof *self->rows);
    if (result == STATUS_OK)
        *out = self;
    else
        height_export_close(self);
    return result;
}

void height_export_close(height_export *self) {
    if (!self) return;
    row_writer_close(&self->file);
    if (self->draft) file_remove(self->draft);
    file_close(self->spool);
    free(self->draft);
    free(self->rows);
    free((char *)self->desc.path);
    free((char *)self->desc.crs);
    free(self);
}

bool height_export_shows_holes(const height_export *self) {
    return self->format == AS_GEOTIFF || self->desc.is_map;
}

static uint64_t offset_of(const height_export *self, int32_t column, int32_t row) {
    return ((uint64_t)row * (uint64_t)self->desc.width + (uint64_t)column) * sizeof(float);
}

status height_export_put(height_export *self, rect piece, const float *heights, fault *why) {
    size_t width = (size_t)(piece.x1 - piece.x0);
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0, count = rect_count(piece); i < count; i++) {
        if (heights[i] < low) low = heights[i];
        if (heights[i] > high) high = heights[i];
    }
    if (low <= high) self->result.low = fmin(self->result.low, low), self->result.high = fmax(self->result.high, high);
    if (piece.x1 == self->desc.width) self->rows_put = piece.y1;
    for (int32_t y = piece.y0; y < piece.y1; y++, heights += width) {
        TRY(file_write_at(self->spool, offset_of(self, piece.x0, y), heights, width * sizeof *heights, why));
    }
    return STATUS_OK;
}

/* Metres, or fractions where there is a range. */
static status read_rows(height_export *self, int32_t first, int32_t count, fault *why) {
    float *out = self->rows;
    size_t samples = (size_t)count * (size_t)self->desc.width;
    TRY(file_read_at(self->spool, offset_of(self, 0, first), out, samples * sizeof *out, why));
    const double *range = self->result.range;
    for (size_t i = 0; self->result.has_range && i < samples; i++)
        out[i] = (float)((out[i] - range[0]) / (range[1] - range[0]));
    return STATUS_OK;
}

static bool has_codes(const height_export *self) {
    return self->format == AS_PNG16 || self->format == AS_R16;
}

static status choose_range(height_export *self, fault *why) {
    height_export_result *result = &self->result;
    if (!has_codes(self)) return STATUS_OK;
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

static status open_file_writer(height_export *self, fault *why) {
    const height_export_desc *own = &self->desc;
    TRY(choose_range(self, why));
    TRY(file_create_draft(own->path, FILE_REPLACE, &self->draft, why));
    if (self->format == AS_GEOTIFF) {
        tiff_desc desc = {own->path,  own->width, own->height, .is_placed = true, own->west,
                          own->north, own->step,  own->step,   own->crs,          "metre"};
        return tiff_writer_open(self->draft, &desc, &self->file, why);
    }
    if (self->format == AS_EXR)
        return exr_writer_open(self->draft, own->path, own->width, own->height, &self->file, why);
    if (self->format == AS_R16 || self->format == AS_R32)
        return raw_writer_open(self->draft, (size_t)own->width * (has_codes(self) ? 2 : 4), &self->file, why);
    SCOPED(buffer) note = {0};
    text_append_numbers(&note, (double[]){self->result.range[0], self->result.range[1], own->step}, 3);
    png_desc desc = {own->width, own->height, !own->is_map, .note = own->is_map ? NULL : buffer_text(&note)};
    return png_writer_open(self->draft, &desc, &self->file, why);
}

static double slope_between(float from, float to, double metres) {
    return isnan(to - from) || metres == 0 ? 0 : (to - from) / metres;
}

static status shade_row(height_export *self, int32_t row, uint8_t *rgb, fault *why) {
    int32_t width = self->desc.width, first = MAX(row - 1, 0), last = MIN(row + 1, self->desc.height - 1);
    TRY(read_rows(self, first, last - first + 1, why));
    const float *north = self->rows, *here = north + (row - first) * width, *south = north + (last - first) * width;
    double span = self->result.high - self->result.low;
    for (int32_t x = 0; x < width; x++) {
        int32_t west = MAX(x - 1, 0), east = MIN(x + 1, width - 1);
        map_shade(here[x] - self->result.low, span,
                  slope_between(here[west], here[east], (east - west) * self->desc.step),
                  slope_between(south[x], north[x], (last - first) * self->desc.step), rgb + 3 * x);
    }
    return STATUS_OK;
}

/* Codes and shades depend on the range of all heights. */
bool height_export_has_row(const height_export *self) {
    bool needs_all = has_codes(self) || self->desc.is_map;
    return self->rows_written < self->rows_put && (!needs_all || self->rows_put == self->desc.height);
}

status height_export_write_row(height_export *self, fault *why) {
    if (!self->file) TRY(open_file_writer(self, why));
    int32_t row = self->rows_written++, width = self->desc.width;
    void *made = self->rows + 3 * (size_t)width;
    TRY(self->desc.is_map ? shade_row(self, row, made, why) : read_rows(self, row, 1, why));
    for (int32_t x = 0; has_codes(self) && x < width; x++)
        ((uint16_t *)made)[x] = (uint16_t)(clamp(self->rows[x], 0, 1) * UINT16_MAX + 0.5);
    return self->file->put_row(self->file, self->desc.is_map || has_codes(self) ? made : self->rows, why);
}

status height_export_finish(height_export *self, height_export_result *out, fault *why) {
    while (height_export_has_row(self)) TRY(height_export_write_row(self, why));
    row_writer_close(&self->file);
    *out = self->result;
    char *draft = self->draft;
    self->draft = NULL;
    return file_finish_draft(draft, STATUS_OK, self->desc.path, FILE_REPLACE, why);
}
