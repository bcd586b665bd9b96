#include "formats/geotiff_writer.h"

#include "base/file.h"
#include "base/memory.h"
#include "formats/gdal_access.h"
#include "formats/map_crs.h"

#include <cpl_conv.h>
#include <gdal.h>
#include <math.h>

struct geotiff_writer {
    char *path, *draft;
    GDALDatasetH dataset;
};

static status fail_to_write(const geotiff_writer *self, fault *why) {
    return FAIL(why, STATUS_IO, "cannot write %s: %s", self->path, gdal_reason());
}

static status create_dataset(geotiff_writer *self, const geotiff_desc *desc, fault *why) {
    static const char *const layout[] = {"TILED=YES",   "COMPRESS=DEFLATE", "ZLEVEL=3",
                                         "PREDICTOR=3", "BIGTIFF=IF_SAFER", NULL};
    self->dataset = GDALCreate(GDALGetDriverByName("GTiff"), self->draft, desc->width, desc->height, 1, GDT_Float32,
                               (char **)layout);
    if (!self->dataset) return fail_to_write(self, why);
    double half = desc->step / 2;
    GDALSetGeoTransform(self->dataset,
                        (double[]){desc->west - half, desc->step, 0, desc->north + half, 0, -desc->step});
    GDALSetRasterNoDataValue(GDALGetRasterBand(self->dataset, 1), NAN);
    GDALSetRasterUnitType(GDALGetRasterBand(self->dataset, 1), "metre");
    if (!*desc->crs) return STATUS_OK;

    OGRSpatialReferenceH crs = map_crs_open(desc->crs);
    if (!crs) return FAIL(why, STATUS_INVALID, "Ground.crs is \"%.80s\"; expected EPSG:code or WKT", desc->crs);
    GDALSetSpatialRef(self->dataset, crs);
    OSRDestroySpatialReference(crs);
    return STATUS_OK;
}

status geotiff_writer_open(const geotiff_desc *desc, geotiff_writer **out, fault *why) {
    char *draft = NULL;
    TRY(gdal_check_path(desc->path, why));
    TRY(file_create_draft(desc->path, FILE_REPLACE, &draft, why));
    gdal_start();
    geotiff_writer *self = memory_alloc(1, sizeof *self);
    *self = (geotiff_writer){.path = memory_copy_text(desc->path), .draft = draft};
    /* A side file would keep the draft's name, and be left behind. */
    CPLSetThreadLocalConfigOption("GDAL_PAM_ENABLED", "NO");
    status result = create_dataset(self, desc, why);
    if (result == STATUS_OK)
        *out = self;
    else
        geotiff_writer_abandon(self);
    return result;
}

status geotiff_writer_put(geotiff_writer *self, int32_t column, int32_t row, int32_t width, int32_t height,
                          const float *heights, fault *why) {
    CPLErr written = GDALRasterIO(GDALGetRasterBand(self->dataset, 1), GF_Write, column, row, width, height,
                                  (void *)heights, width, height, GDT_Float32, 0, 0);
    return written == CE_None ? STATUS_OK : fail_to_write(self, why);
}

status geotiff_writer_finish(geotiff_writer *self, fault *why) {
    CPLErrorReset();
    GDALClose(self->dataset); /* writes what is cached, and reports failure only through the error state */
    self->dataset = NULL;
    status result = CPLGetLastErrorType() >= CE_Failure ? fail_to_write(self, why)
                                                        : file_publish(self->draft, self->path, FILE_REPLACE, why);
    geotiff_writer_abandon(self);
    return result;
}

void geotiff_writer_abandon(geotiff_writer *self) {
    if (self->dataset) GDALClose(self->dataset);
    CPLSetThreadLocalConfigOption("GDAL_PAM_ENABLED", NULL);
    file_remove(self->draft);
    free(self->draft);
    free(self->path);
    free(self);
}
