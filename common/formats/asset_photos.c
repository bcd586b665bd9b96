/* Photographs as assets. */
#include "formats/asset_kinds.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "formats/mapped_source.h"
#include "formats/photo_blocks_file.h"
#include "formats/photo_sample.h"
#include "terrain/raster_extent.h"

enum { BAND_ROWS = 64 };

typedef struct photo_asset {
    asset_file base;
    mapped_source mapped;
    float *band, *row;
    int32_t rows_given;
    bool has_pixels;
} photo_asset;

static status next_row(asset_file *base, const float **out, fault *why) {
    photo_asset *self = (photo_asset *)base;
    grid_source *source = self->mapped.source;
    int32_t width = source->info.width, height = source->info.height, y = self->rows_given++;
    if (y % BAND_ROWS == 0) TRY(source->read(source, (rect){0, y, width, MIN(y + BAND_ROWS, height)}, self->band, why));
    const float *samples = self->band + y % BAND_ROWS * width;
    for (int32_t x = 0; x < width; x++) {
        uint8_t rgba[4];
        photo_sample_unpack(samples[x], rgba);
        for (int32_t channel = 0; channel < 4; channel++) self->row[channel * width + x] = rgba[channel];
    }
    for (int32_t x = 0; x < width && !self->has_pixels; x++) self->has_pixels = !isnan(samples[x]);
    *out = self->row;
    if (self->has_pixels || self->rows_given < height) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "%s shows nothing: every pixel is transparent, or marked as no data",
                source->name);
}

static void report(const asset_file *base, buffer *out) {
    const grid_source *source = ((const photo_asset *)base)->mapped.source;
    buffer_print(out, "read %s: %s, a photograph of %d x %d pixels", source->name, source->format, source->info.width,
                 source->info.height);
    if (source->has_layout)
        buffer_print(out, " of %.6g x %.6g m", source->step_x, source->step_y);
    else
        buffer_print(out, " without a georeference");
    if (source->has_layout && !source->crs)
        buffer_print(out, *base->raster.crs ? "; it names no map, so it is taken to be on the world's"
                                            : "; it names no map, so its coordinates may not place it");
    buffer_append(out, source->notes.data, source->notes.size);
}

static void release(asset_file *base) {
    photo_asset *self = (photo_asset *)base;
    mapped_source_close(&self->mapped);
    free(self->band), free(self->row);
}

status asset_open_photo(const path_list *paths, const asset_request *request, asset_file **out, fault *why) {
    if (paths->count == 1 && photo_blocks_file_is_one(paths->items[0]))
        return photo_blocks_file_open(paths->items[0], out, why);
    photo_asset *self = asset_file_create(sizeof *self, paths->items[0], out);
    self->base.next_row = next_row;
    self->base.report = report;
    self->base.release = release;
    TRY(mapped_source_open(paths, &request->heights, &self->mapped, why));
    const grid_source *source = self->mapped.source;
    if (source->has_layout && !source->crs && !request->heights.is_placed)
        buffer_print(&self->mapped.crs, "%s", request->heights.world_crs);
    raster_description *own = &self->base.raster;
    *own = (raster_description){{source->info.width, source->info.height, 1, .bits = 8, .layout = LAYOUT_PHOTO},
                                1,
                                1,
                                .crs = buffer_text(&self->mapped.crs),
                                .names = ""};
    if (source->has_layout) raster_put_on_map(own, source->west, source->north, source->step_x, source->step_y);
    self->band = memory_alloc((size_t)own->info.width * BAND_ROWS, sizeof *self->band);
    self->row = memory_alloc((size_t)own->info.width * 4, sizeof *self->row);
    return STATUS_OK;
}
