/* Splat maps, ground maps and index images as assets. */
#include "formats/asset_kinds.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/gdal_access.h"
#include "formats/placed_picture.h"
#include "mission/material_table.h"

#include <gdal.h>
#include <string.h>

typedef struct image_file {
    asset_file base;
    picture_rows picture;
    placed_picture placed;
    float *row;
    uint8_t places[LIBRARY_CELLS]; /* of each cell among those that are used */
    size_t strays, cell_count;
    buffer cells;
} image_file;

/* In tens, counted from 1. */
static int position_of(uint8_t level) {
    return (int)clamp_integer((level + 5) / 10, 1, LIBRARY_SIDE) - 1;
}

static int cell_of(const uint8_t *pixel) {
    return position_of(pixel[2]) * LIBRARY_SIDE + position_of(pixel[0]);
}

/* Where an index image on a map is transparent, it picks nothing. */
static bool picks_nothing(const image_file *self, const uint8_t *pixel) {
    return *self->base.raster.crs && pixel[3] == 0;
}

static status next_pixels(image_file *self, fault *why) {
    TRY(picture_rows_next(&self->picture, why));
    placed_picture_trim_row(&self->placed, &self->picture);
    return STATUS_OK;
}

static status next_row(asset_file *base, const float **out, fault *why) {
    image_file *self = (image_file *)base;
    TRY(next_pixels(self, why));
    for (int32_t x = 0, width = self->picture.width; x < width; x++) {
        const uint8_t *pixel = self->picture.rgba[x];
        for (int32_t channel = 0; channel < 4; channel++) self->row[channel * width + x] = pixel[channel];
        if (base->raster.info.layout != LAYOUT_INDEX) continue;
        self->row[INDEX_PLACES * width + x] = self->places[cell_of(pixel)];
        if (!picks_nothing(self, pixel)) continue;
        self->row[INDEX_PLACES * width + x] = INDEX_NONE;
        self->row[INDEX_SHADES * width + x] = INDEX_PLAIN_SHADE;
    }
    *out = self->row;
    return STATUS_OK;
}

static void report(const asset_file *base, buffer *out) {
    const image_file *self = (const image_file *)base;
    buffer_print(out, "read %s: an image of %d x %d pixels", base->name, self->picture.width, self->picture.height);
    if (*base->raster.crs) buffer_print(out, " at their true place on its stamp");
    if (self->cell_count) buffer_print(out, ", which picks %zu of the library's cells", self->cell_count);
    if (self->strays)
        buffer_print(out, "; %zu pixels have a red or blue outside 10 to 80, and take the nearest cell", self->strays);
}

static void release(asset_file *base) {
    image_file *self = (image_file *)base;
    picture_rows_close(&self->picture);
    placed_picture_close(&self->placed);
    buffer_free(&self->cells);
    free(self->row);
}

/* Terrane's own export says where it lies. That does not count once another tool has cropped it. */
static bool take_note(image_file *self, const char *crs) {
    const char *note = GDALGetMetadataItem(self->picture.dataset, PNG_NOTE_KEY, NULL);
    if (!note || strncmp(note, IMAGE_NOTE_START, strlen(IMAGE_NOTE_START)) != 0) return false;
    note += strlen(IMAGE_NOTE_START);
    SCOPED(buffer) encoded = {0};
    raster_description noted, *own = &self->base.raster;
    size_t size = strlen(note) / 2;
    bool fits = size && text_read_hex(note, buffer_extend(&encoded, size), size) &&
                raster_description_read(buffer_bytes(&encoded), &noted) && strcmp(noted.crs, crs) == 0 &&
                noted.info.width == own->info.width && noted.info.height == own->info.height;
    if (fits)
        *own = (raster_description){
            own->info, noted.spacing_x_m, noted.spacing_y_m, .crs = crs, noted.easting, noted.northing, ""};
    return fits;
}

status asset_open_image(const char *path, const asset_request *request, asset_file **out, fault *why) {
    image_file *self = asset_file_create(sizeof *self, path, out);
    self->base.next_row = next_row;
    self->base.report = report;
    self->base.release = release;
    TRY(picture_rows_open(path, &self->picture, why));
    self->base.raster = (raster_description){
        {self->picture.width, self->picture.height, 1, .bits = 8, .layout = LAYOUT_RGBA}, 1, 1, .crs = "", .names = ""};
    if (request->stamp && !take_note(self, request->stamp->crs))
        TRY(placed_picture_open(&self->placed, &self->picture, request->stamp, request->content == PATH_OF_IMAGE,
                                &self->base.raster, why));
    int32_t width = self->picture.width, height = self->picture.height;
    if (MIN(width, height) < 2 || (int64_t)width * height > RASTER_MAX_SAMPLES / 4)
        return FAIL(why, STATUS_LIMIT, "%s has %d x %d pixels; expected at least 2 x 2, and at most 2^32 in all", path,
                    width, height);
    self->row = memory_alloc((size_t)width * 4, sizeof *self->row);
    return STATUS_OK;
}

/* Read twice, since only the cells that are used become materials. */
status asset_open_index_image(const char *path, const asset_request *request, asset_file **out, fault *why) {
    TRY(asset_open_image(path, request, out, why));
    image_file *self = (image_file *)*out;
    bool is_used[LIBRARY_CELLS] = {0};
    for (int32_t y = 0; y < self->picture.height; y++) {
        TRY(next_pixels(self, why));
        for (int32_t x = 0; x < self->picture.width; x++) {
            const uint8_t *pixel = self->picture.rgba[x];
            if (picks_nothing(self, pixel)) continue;
            is_used[cell_of(pixel)] = true;
            self->strays += MIN(pixel[0], pixel[2]) < 5 || MAX(pixel[0], pixel[2]) >= 85;
        }
    }
    for (int cell = 0; cell < LIBRARY_CELLS; cell++) {
        if (!is_used[cell]) continue;
        self->places[cell] = (uint8_t)self->cell_count++;
        buffer_print(&self->cells, "%d\n", cell);
    }
    self->base.raster.info.layout = LAYOUT_INDEX;
    self->base.raster.names = buffer_text(&self->cells);
    self->picture.rows_read = 0;
    return STATUS_OK;
}
