#include "formats/tiff_writer.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "formats/export_mark.h"
#include "formats/gdal_access.h"
#include "formats/map_crs.h"

#include <cpl_conv.h>
#include <gdal.h>
#include <math.h>
#include <string.h>

enum { TILE_SIDE = 256 };

typedef struct tiff_writer {
    row_writer base;
    GDALDatasetH dataset;
    const char *name;
    int32_t width, height, bands, row;
    GDALDataType row_type;
    uint32_t rows[]; /* those of one band of tiles */
} tiff_writer;

static status fail_to_write(const tiff_writer *self, fault *why) {
    return FAIL(why, STATUS_IO, "cannot write %s: %s", self->name, gdal_reason());
}

/* A side file would keep the draft's name, and be left behind. */
static void forbid_side_files(bool is_forbidden) {
    CPLSetThreadLocalConfigOption("GDAL_PAM_ENABLED", is_forbidden ? "NO" : NULL);
}

static status describe(const tiff_desc *desc, GDALDatasetH dataset, fault *why) {
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    if (desc->is_placed)
        GDALSetGeoTransform(dataset, (double[]){desc->west - desc->step_x / 2, desc->step_x, 0,
                                                desc->north + desc->step_y / 2, 0, -desc->step_y});
    if (!desc->has_integers && !desc->is_picture) GDALSetRasterNoDataValue(band, NAN);
    if (desc->unit) GDALSetRasterUnitType(band, desc->unit);
    if (desc->scale != 0) GDALSetRasterScale(band, desc->scale), GDALSetRasterOffset(band, desc->offset);
    GDALSetMetadataItem(dataset, "TIFFTAG_SOFTWARE", EXPORT_MARK, NULL);
    if (desc->note) GDALSetMetadataItem(dataset, desc->note_key, desc->note, NULL);
    if (!desc->crs || !*desc->crs) return STATUS_OK;
    OGRSpatialReferenceH crs;
    TRY(map_crs_open_world(desc->crs, &crs, why));
    GDALSetSpatialRef(dataset, crs);
    OSRDestroySpatialReference(crs);
    return STATUS_OK;
}

/* Each band of tiles is written out before the next, so that their order in the file does not depend on GDAL's cache.
 */
static bool write_tiles(tiff_writer *self, int32_t count) {
    for (int32_t n = 0; n < self->bands; n++) {
        GDALRasterBandH band = GDALGetRasterBand(self->dataset, n + 1);
        if (GDALRasterIO(band, GF_Write, 0, self->row - count, self->width, count, self->rows + n * self->width,
                         self->width, count, self->row_type, 0,
                         self->bands * self->width * (int)sizeof *self->rows) != CE_None ||
            GDALFlushRasterCache(band) != CE_None)
            return false;
    }
    return true;
}

/* Closing writes what is cached, and reports failure only through the error state. */
static bool close_dataset(tiff_writer *self) {
    CPLErrorReset();
    forbid_side_files(true);
    if (self->dataset) GDALClose(self->dataset);
    forbid_side_files(false);
    self->dataset = NULL;
    return CPLGetLastErrorType() < CE_Failure;
}

static status put_row(row_writer *base, const void *row, fault *why) {
    tiff_writer *self = (tiff_writer *)base;
    int32_t line = self->bands * self->width, place = self->row++ % TILE_SIDE;
    memcpy(self->rows + place * line, row, (size_t)line * sizeof *self->rows);
    bool is_last = self->row == self->height;
    if ((is_last || place + 1 == TILE_SIDE) && !write_tiles(self, place + 1)) return fail_to_write(self, why);
    return is_last && !close_dataset(self) ? fail_to_write(self, why) : STATUS_OK;
}

static void release(row_writer *base) {
    close_dataset((tiff_writer *)base);
    free(base);
}

status tiff_writer_open(const char *draft, const tiff_desc *desc, row_writer **out, fault *why) {
    const char *const layout[] = {"TILED=YES",
                                  "INTERLEAVE=BAND",
                                  "COMPRESS=DEFLATE",
                                  "ZLEVEL=3",
                                  desc->has_integers || desc->is_picture ? "PREDICTOR=2" : "PREDICTOR=3",
                                  "BIGTIFF=IF_SAFER",
                                  desc->is_picture ? "PHOTOMETRIC=RGB" : NULL,
                                  "ALPHA=YES", /* only a picture's list gets this far */
                                  NULL};
    int32_t bands = 1 + desc->more_bands;
    tiff_writer *self =
        memory_alloc(1, sizeof *self + (size_t)desc->width * (size_t)bands * TILE_SIDE * sizeof *self->rows);
    *self = (tiff_writer){{put_row, release},
                          .name = desc->name,
                          desc->width,
                          desc->height,
                          bands,
                          .row_type = desc->has_integers ? GDT_Int32 : GDT_Float32};
    *out = &self->base;
    gdal_start();
    forbid_side_files(true);
    self->dataset = GDALCreate(GDALGetDriverByName("GTiff"), draft, desc->width, desc->height, bands,
                               desc->is_picture ? GDT_Byte : self->row_type, (char **)layout);
    status result = self->dataset ? describe(desc, self->dataset, why) : fail_to_write(self, why);
    forbid_side_files(false);
    return result;
}
