/* Heights and masks as assets: any elevation file, or a TIFF of Terrane's own export, which is taken as it is. */
#include "formats/asset_kinds.h"

#include "base/memory.h"
#include "base/text.h"
#include "formats/gdal_access.h"

#include <gdal.h>
#include <math.h>
#include <string.h>

typedef struct heights_file {
    asset_file base;
    elevation_file *foreign;
    bool has_range;

    GDALDatasetH exported;
    buffer description;
    float *row;
    int32_t rows_given;
} heights_file;

static status next_row(asset_file *base, const float **out, fault *why) {
    heights_file *self = (heights_file *)base;
    if (self->foreign) return elevation_file_next_row(self->foreign, out, why);
    int width = base->raster.info.width;
    *out = self->row;
    if (GDALRasterIO(GDALGetRasterBand(self->exported, 1), GF_Read, 0, self->rows_given++, width, 1, self->row, width,
                     1, GDT_Float32, 0, 0) == CE_None)
        return STATUS_OK;
    return gdal_fail_as_damaged(base->name, why);
}

static void report(const asset_file *base, buffer *out) {
    const heights_file *self = (const heights_file *)base;
    if (self->foreign)
        elevation_file_report(self->foreign, self->has_range, out);
    else
        buffer_print(out, "read %s: exported by Terrane, %d x %d samples", base->name, base->raster.info.width,
                     base->raster.info.height);
}

static void release(asset_file *base) {
    heights_file *self = (heights_file *)base;
    elevation_file_close(self->foreign);
    if (self->exported) GDALClose(self->exported);
    buffer_free(&self->description);
    free(self->row);
}

/* The note does not count once another tool has cropped the file, or where it must move to another map. */
static bool open_exported(heights_file *self, const char *path, const elevation_request *request) {
    if (!text_has_suffix(path, ".tif") || gdal_check_path(path, &(fault){{0}}) != STATUS_OK) return false;
    gdal_start();
    self->exported =
        GDALOpenEx(path, GDAL_OF_RASTER | GDAL_OF_READONLY, (const char *const[]){"GTiff", NULL}, NULL, NULL);
    const char *note =
        self->exported ? GDALGetMetadataItem(self->exported, request->is_mask ? MASK_NOTE_KEY : HEIGHTS_NOTE_KEY, NULL)
                       : NULL;
    size_t size = note ? strlen(note) / 2 : 0;
    raster_description *own = &self->base.raster;
    if (!size || !text_read_hex(note, buffer_extend(&self->description, size), size) ||
        !raster_description_read(buffer_bytes(&self->description), own))
        return false;
    bool is_on_map = !*own->crs || request->is_placed || !request->world_crs || !*request->world_crs ||
                     strcmp(own->crs, request->world_crs) == 0;
    return is_on_map && own->info.layout == LAYOUT_PLAIN && GDALGetRasterCount(self->exported) == 1 &&
           own->info.width == GDALGetRasterXSize(self->exported) &&
           own->info.height == GDALGetRasterYSize(self->exported);
}

status asset_open_heights(const path_list *paths, const asset_request *request, asset_file **out, fault *why) {
    heights_file *self = asset_file_create(sizeof *self, paths->items[0], out);
    self->base.next_row = next_row;
    self->base.report = report;
    self->base.release = release;
    self->has_range = request->has_range;
    if (paths->count == 1 && open_exported(self, paths->items[0], &request->heights)) {
        self->row = memory_alloc((size_t)self->base.raster.info.width, sizeof *self->row);
        return STATUS_OK;
    }
    TRY(elevation_file_open(paths, &request->heights, &self->foreign, why));
    self->base.raster = *elevation_file_describe(self->foreign);
    return STATUS_OK;
}
