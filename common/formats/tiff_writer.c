#include "formats/tiff_writer.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "formats/export_mark.h"
#include "formats/gdal_access.h"
#include "formats/map_crs.h"

#include <cpl_conv.h>
#include <gdal.h>
#include <math.h>

enum { TILE_SIDE = 256 };

static status fail_to_write(const tiff_desc *desc, fault *why) {
    return FAIL(why, STATUS_IO, "cannot write %s: %s", desc->name, gdal_reason());
}

static status describe(const tiff_desc *desc, GDALDatasetH dataset, fault *why) {
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    if (desc->is_placed)
        GDALSetGeoTransform(dataset, (double[]){desc->west - desc->step_x / 2, desc->step_x, 0,
                                                desc->north + desc->step_y / 2, 0, -desc->step_y});
    if (!desc->has_integers) GDALSetRasterNoDataValue(band, NAN);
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
static status fill(const tiff_desc *desc, GDALDatasetH dataset, uint32_t *rows, fault *why) {
    TRY(describe(desc, dataset, why));
    int32_t bands = 1 + desc->more_bands, line = bands * desc->width;
    for (int32_t row = 0; row < desc->height; row += TILE_SIDE) {
        int32_t count = MIN(TILE_SIDE, desc->height - row);
        for (int32_t i = 0; i < count; i++) TRY(desc->fill_row(desc->context, row + i, rows + i * line, why));
        for (int32_t n = 0; n < bands; n++) {
            GDALRasterBandH band = GDALGetRasterBand(dataset, n + 1);
            if (GDALRasterIO(band, GF_Write, 0, row, desc->width, count, rows + n * desc->width, desc->width, count,
                             GDALGetRasterDataType(band), 0, line * (int)sizeof *rows) != CE_None ||
                GDALFlushRasterCache(band) != CE_None)
                return fail_to_write(desc, why);
        }
    }
    return STATUS_OK;
}

status tiff_write_draft(const char *draft, const tiff_desc *desc, fault *why) {
    const char *const layout[] = {"TILED=YES",
                                  "INTERLEAVE=BAND",
                                  "COMPRESS=DEFLATE",
                                  "ZLEVEL=3",
                                  desc->has_integers ? "PREDICTOR=2" : "PREDICTOR=3",
                                  "BIGTIFF=IF_SAFER",
                                  NULL};
    gdal_start();
    /* A side file would keep the draft's name, and be left behind. */
    CPLSetThreadLocalConfigOption("GDAL_PAM_ENABLED", "NO");
    GDALDatasetH dataset =
        GDALCreate(GDALGetDriverByName("GTiff"), draft, desc->width, desc->height, 1 + desc->more_bands,
                   desc->has_integers ? GDT_Int32 : GDT_Float32, (char **)layout);
    uint32_t *rows = memory_alloc((size_t)desc->width * (size_t)(1 + desc->more_bands) * TILE_SIDE, sizeof *rows);
    status result = dataset ? fill(desc, dataset, rows, why) : fail_to_write(desc, why);
    free(rows);
    CPLErrorReset();
    if (dataset) GDALClose(dataset); /* writes what is cached, and reports failure only through the error state */
    if (result == STATUS_OK && CPLGetLastErrorType() >= CE_Failure) result = fail_to_write(desc, why);
    CPLSetThreadLocalConfigOption("GDAL_PAM_ENABLED", NULL);
    return result;
}
