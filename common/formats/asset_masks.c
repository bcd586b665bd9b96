/* A georeferenced mask as an asset: the part of it over its stamp, on that stamp's map. */
#include "formats/asset_kinds.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "formats/joined_source.h"
#include "formats/placed_picture.h"

#include <string.h>

enum { BAND_ROWS = 128 };

typedef struct cropped_source {
    grid_source base;
    rect window;
} cropped_source;

typedef struct mask_file {
    asset_file base;
    grid_source *source;
    float *band;
    int32_t rows_given;
} mask_file;

static status read_cropped(grid_source *base, rect window, float *out, fault *why) {
    cropped_source *self = (cropped_source *)base;
    int32_t x = self->window.x0, y = self->window.y0;
    return base->inner->read(base->inner, (rect){x + window.x0, y + window.y0, x + window.x1, y + window.y1}, out, why);
}

static grid_source *crop(grid_source *whole, rect window) {
    cropped_source *self = grid_source_wrap(sizeof *self, whole, read_cropped, NULL);
    self->base.info.width = window.x1 - window.x0;
    self->base.info.height = window.y1 - window.y0;
    double first[2];
    grid_source_to_map(whole, window.x0, window.y0, first);
    self->base.west = first[0], self->base.north = first[1];
    self->base.skew_x = whole->skew_x, self->base.skew_y = whole->skew_y;
    self->window = window;
    return &self->base;
}

static status read_band(mask_file *self, int32_t row, size_t *count, fault *why) {
    const raster_info *info = &self->source->info;
    rect window = {0, row, info->width, MIN(row + BAND_ROWS, info->height)};
    TRY(self->source->read(self->source, window, self->band, why));
    *count = rect_count(window);
    for (size_t i = 0; i < *count; i++) self->band[i] = isnan(self->band[i]) ? 0 : self->band[i];
    return STATUS_OK;
}

static status next_row(asset_file *base, const float **out, fault *why) {
    mask_file *self = (mask_file *)base;
    if (self->rows_given % BAND_ROWS == 0) TRY(read_band(self, self->rows_given, &(size_t){0}, why));
    *out = self->band + (size_t)(self->rows_given++ % BAND_ROWS) * (size_t)base->raster.info.width;
    return STATUS_OK;
}

static void report(const asset_file *base, buffer *out) {
    buffer_print(out, "read %s: a mask, with %d x %d samples at their true place on its stamp", base->name,
                 base->raster.info.width, base->raster.info.height);
}

static void release(asset_file *base) {
    grid_source_close(((mask_file *)base)->source);
    free(((mask_file *)base)->band);
}

static void allocate_band(mask_file *self) {
    free(self->band);
    self->band = memory_alloc((size_t)self->source->info.width * BAND_ROWS, sizeof *self->band);
}

/* A GIS writes a mask as 0 and 1, in bytes that could go up to 255. */
static status find_white(mask_file *self, fault *why) {
    allocate_band(self);
    for (int32_t row = 0; row < self->source->info.height; row += BAND_ROWS) {
        size_t count = 0;
        TRY(read_band(self, row, &count, why));
        for (size_t i = 0; i < count; i++) {
            if (self->band[i] > 1) return STATUS_OK;
        }
    }
    self->source->info.scale = 1;
    return STATUS_OK;
}

static status put_on_map(mask_file *self, const picture_placement *placement, const char *crs, fault *why) {
    self->source = crop(self->source, placement->window);
    TRY(find_white(self, why));
    if (!placement->is_same_map || self->source->skew_x != 0 || self->source->skew_y != 0) {
        if (!self->source->crs) self->source->crs = OSRClone(placement->stamp_crs);
        grid_source *cropped = self->source;
        self->source = NULL;
        TRY(warped_source_open(cropped, placement->stamp_crs, false, &self->source, why));
        allocate_band(self);
    }
    const grid_source *source = self->source;
    self->base.raster = (raster_description){source->info, .crs = crs, .names = ""};
    raster_put_on_map(&self->base.raster, source->west, source->north, source->step_x, source->step_y);
    return STATUS_OK;
}

/* Leaves `*out` NULL if the mask has no place. */
static status open_placed(const path_list *paths, const asset_request *request, asset_file **out, fault *why) {
    mask_file *self = asset_file_create(sizeof *self, paths->items[0], out);
    self->base.next_row = next_row;
    self->base.report = report;
    self->base.release = release;
    const elevation_request with_map = {.is_mask = true, .reads_mask_map = true};
    TRY(joined_source_open(paths, &with_map, &self->source, why));
    const grid_source *source = self->source;
    double corner[2];
    grid_source_to_map(source, -0.5, -0.5, corner);
    picture_grid file = {self->base.name,
                         source->info.width,
                         source->info.height,
                         {corner[0], source->step_x, source->skew_x, corner[1], source->skew_y, -source->step_y},
                         source->crs};
    SCOPED(picture_placement) placement = {0};
    status result = source->has_layout ? picture_placement_find(&file, request->stamp, &placement, why) : STATUS_OK;
    bool is_placed = result == STATUS_OK && !rect_is_empty(placement.window);
    if (is_placed) result = put_on_map(self, &placement, request->stamp->crs, why);
    if (!is_placed) asset_file_close(*out), *out = NULL;
    return result;
}

status asset_open_mask(const path_list *paths, const asset_request *request, asset_file **out, fault *why) {
    asset_request on_whole_map = *request;
    on_whole_map.stamp = &(const raster_description){.crs = request->mask_crs};
    if (request->mask_crs && *request->mask_crs) request = &on_whole_map;
    if (!request->stamp) return asset_open_heights(paths, request, out, why);
    /* Only Terrane's own export comes with a map this way, and it is taken as it is. */
    if (asset_open_heights(paths, request, out, why) == STATUS_OK &&
        strcmp((*out)->raster.crs, request->stamp->crs) == 0)
        return STATUS_OK;
    asset_file_close(*out);
    *out = NULL;
    TRY(open_placed(paths, request, out, why));
    return *out ? STATUS_OK : asset_open_heights(paths, request, out, why);
}
