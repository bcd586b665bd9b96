#include "support/rasters.h"

#include <gdal.h>
#include <ogr_srs_api.h>

test_raster raster_make(int width, int height, double (*shape)(int column, int row)) {
    test_raster self = {width, height, .samples = test_memory((size_t)width * (size_t)height * sizeof(double))};
    for (int i = 0; shape && i < width * height; i++) self.samples[i] = shape(i % width, i / width);
    return self;
}

static void transfer(GDALDatasetH dataset, GDALRWFlag way, const test_raster *self) {
    CHECK(GDALRasterIO(GDALGetRasterBand(dataset, 1), way, 0, 0, self->width, self->height, self->samples, self->width,
                       self->height, GDT_Float64, 0, 0) == CE_None,
          "%s", CPLGetLastErrorMsg());
}

void raster_save(const test_raster *self, const char *path, const char *driver, const char *type) {
    GDALAllRegister();
    GDALDatasetH draft =
        GDALCreate(GDALGetDriverByName("MEM"), "", self->width, self->height, 1, GDALGetDataTypeByName(type), NULL);
    transfer(draft, GF_Write, self);
    if (self->transform[1] != 0) GDALSetGeoTransform(draft, (double *)self->transform);
    if (self->has_no_data) GDALSetRasterNoDataValue(GDALGetRasterBand(draft, 1), self->no_data);
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    if (self->epsg && OSRImportFromEPSG(crs, self->epsg) == OGRERR_NONE) GDALSetSpatialRef(draft, crs);
    OSRDestroySpatialReference(crs);
    GDALDatasetH saved = GDALCreateCopy(GDALGetDriverByName(driver), path, draft, FALSE, NULL, NULL, NULL);
    GDALClose(draft);
    CHECK(saved, "%s", CPLGetLastErrorMsg());
    GDALClose(saved);
}

test_raster raster_load(const char *path) {
    GDALAllRegister();
    GDALDatasetH dataset = GDALOpen(path, GA_ReadOnly);
    CHECK(dataset, "%s", CPLGetLastErrorMsg());
    test_raster self = raster_make(GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset), NULL);
    transfer(dataset, GF_Read, &self);
    GDALGetGeoTransform(dataset, self.transform);
    int has_no_data;
    self.no_data = GDALGetRasterNoDataValue(GDALGetRasterBand(dataset, 1), &has_no_data);
    self.has_no_data = has_no_data;
    const char *code = GDALGetSpatialRef(dataset) ? OSRGetAuthorityCode(GDALGetSpatialRef(dataset), NULL) : NULL;
    self.epsg = code ? (int)strtol(code, NULL, 10) : 0;
    GDALClose(dataset);
    return self;
}

double raster_difference(const test_raster *a, const test_raster *b) {
    CHECK(a->width == b->width && a->height == b->height, "%d x %d is not %d x %d", a->width, a->height, b->width,
          b->height);
    double worst = 0;
    for (int i = 0; i < a->width * a->height; i++) {
        double difference = fabs(a->samples[i] - b->samples[i]);
        if (isnan(difference)) return INFINITY;
        worst = fmax(worst, difference);
    }
    return worst;
}
