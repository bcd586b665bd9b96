/* Heights as a float32 GeoTIFF in metres. */
#include "formats/height_writers.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "formats/gdal_access.h"
#include "formats/map_crs.h"

#include <cpl_conv.h>
#include <gdal.h>
#include <math.h>

enum { TILE_SIDE = 256 };

static status fail_to_write(const height_export *self, fault *why) {
    return FAIL(why, STATUS_IO, "cannot write %s: %s", self->desc.path, gdal_reason());
}

static status describe(const height_export_desc *desc, GDALDatasetH dataset, fault *why) {
    double half = desc->step / 2;
    GDALSetGeoTransform(dataset, (double[]){desc->west - half, desc->step, 0, desc->north + half, 0, -desc->step});
    GDALSetRasterNoDataValue(GDALGetRasterBand(dataset, 1), NAN);
    GDALSetRasterUnitType(GDALGetRasterBand(dataset, 1), "metre");
    if (!*desc->crs) return STATUS_OK;
    OGRSpatialReferenceH crs;
    TRY(map_crs_open_world(desc->crs, &crs, why));
    GDALSetSpatialRef(dataset, crs);
    OSRDestroySpatialReference(crs);
    return STATUS_OK;
}

static status fill(height_export *self, GDALDatasetH dataset, float *band, fault *why) {
    TRY(describe(&self->desc, dataset, why));
    int width = self->desc.width;
    for (int32_t row = 0; row < self->desc.height; row += TILE_SIDE) {
        int32_t count = MIN(TILE_SIDE, self->desc.height - row);
        TRY(height_export_read_rows(self, row, count, band, why));
        if (GDALRasterIO(GDALGetRasterBand(dataset, 1), GF_Write, 0, row, width, count, band, width, count, GDT_Float32,
                         0, 0) != CE_None) {
            return fail_to_write(self, why);
        }
    }
    return STATUS_OK;
}

status write_geotiff(height_export *self, const char *draft, fault *why) {
    static const char *const layout[] = {"TILED=YES",   "COMPRESS=DEFLATE", "ZLEVEL=3",
                                         "PREDICTOR=3", "BIGTIFF=IF_SAFER", NULL};
    gdal_start();
    /* A side file would keep the draft's name, and be left behind. */
    CPLSetThreadLocalConfigOption("GDAL_PAM_ENABLED", "NO");
    GDALDatasetH dataset = GDALCreate(GDALGetDriverByName("GTiff"), draft, self->desc.width, self->desc.height, 1,
                                      GDT_Float32, (char **)layout);
    float *band = memory_alloc((size_t)self->desc.width * TILE_SIDE, sizeof *band);
    status result = dataset ? fill(self, dataset, band, why) : fail_to_write(self, why);
    free(band);
    CPLErrorReset();
    if (dataset) GDALClose(dataset); /* writes what is cached, and reports failure only through the error state */
    if (result == STATUS_OK && CPLGetLastErrorType() >= CE_Failure) result = fail_to_write(self, why);
    CPLSetThreadLocalConfigOption("GDAL_PAM_ENABLED", NULL);
    return result;
}
