#include "support/rasters.h"

#include "base/file.h"

#include <gdal.h>
#include <ogr_srs_api.h>

test_raster raster_make(int width, int height, double (*shape)(int column, int row)) {
    test_raster self = {width, height, .samples = test_memory((size_t)width * (size_t)height * sizeof(double))};
    for (int i = 0; shape && i < width * height; i++) self.samples[i] = shape(i % width, i / width);
    return self;
}

static void transfer(GDALDatasetH dataset, int band, GDALRWFlag way, const test_raster *self) {
    CHECK(GDALRasterIO(GDALGetRasterBand(dataset, band), way, 0, 0, self->width, self->height, self->samples,
                       self->width, self->height, GDT_Float64, 0, 0) == CE_None,
          "%s", CPLGetLastErrorMsg());
}

void raster_save(const test_raster *self, const char *path, const char *driver, const char *type) {
    GDALAllRegister();
    GDALDatasetH draft = GDALCreate(GDALGetDriverByName("MEM"), "", self->width, self->height,
                                    (self->is_rgb ? 3 : 1) + self->has_alpha, GDALGetDataTypeByName(type), NULL);
    test_raster channel = raster_make(self->width, self->height, NULL);
    for (int band = 1; band <= 3 && self->is_rgb; band++) {
        for (int i = 0; i < self->width * self->height; i++)
            channel.samples[i] = (isnan(self->samples[i]) ? 0 : (int)self->samples[i]) >> (24 - 8 * band) & 255;
        transfer(draft, band, GF_Write, &channel);
    }
    if (!self->is_rgb) transfer(draft, 1, GF_Write, self);
    if (self->has_alpha) {
        for (int i = 0; i < self->width * self->height; i++) channel.samples[i] = isnan(self->samples[i]) ? 0 : 255;
        transfer(draft, GDALGetRasterCount(draft), GF_Write, &channel);
        GDALSetRasterColorInterpretation(GDALGetRasterBand(draft, GDALGetRasterCount(draft)), GCI_AlphaBand);
    }
    if (self->unit) GDALSetRasterUnitType(GDALGetRasterBand(draft, 1), self->unit);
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

void raster_place(test_raster *self, int epsg, double west, double north, double step) {
    memcpy(self->transform, (double[]){west, step, 0, north, 0, -step}, sizeof self->transform);
    self->epsg = epsg;
}

void raster_save_raw(const test_raster *self, const char *path, size_t sample_bytes, bool big_endian) {
    buffer content = {0};
    for (int i = 0; i < self->width * self->height; i++) {
        int code = (int)self->samples[i];
        if (sample_bytes == 4)
            buffer_append(&content, &(float){(float)self->samples[i]}, 4);
        else if (big_endian)
            buffer_append(&content, (uint8_t[]){(uint8_t)(code >> 8), (uint8_t)code}, 2);
        else
            buffer_append(&content, (uint8_t[]){(uint8_t)code, (uint8_t)(code >> 8)}, sample_bytes);
    }
    assert_ok(file_write(path, buffer_bytes(&content), FILE_REPLACE, &why));
    buffer_free(&content);
}

void raster_convert_point(int from_epsg, int to_epsg, double point[2]) {
    OGRSpatialReferenceH maps[2];
    for (int i = 0; i < 2; i++) {
        maps[i] = OSRNewSpatialReference(NULL);
        OSRImportFromEPSG(maps[i], i ? to_epsg : from_epsg);
        OSRSetAxisMappingStrategy(maps[i], OAMS_TRADITIONAL_GIS_ORDER);
    }
    OGRCoordinateTransformationH way = OCTNewCoordinateTransformation(maps[0], maps[1]);
    assert_true(OCTTransform(way, 1, &point[0], &point[1], NULL));
    OCTDestroyCoordinateTransformation(way);
    for (int i = 0; i < 2; i++) OSRDestroySpatialReference(maps[i]);
}

test_raster raster_load(const char *path) {
    GDALAllRegister();
    GDALDatasetH dataset = GDALOpen(path, GA_ReadOnly);
    CHECK(dataset, "%s", CPLGetLastErrorMsg());
    test_raster self = raster_make(GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset), NULL);
    transfer(dataset, 1, GF_Read, &self);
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
