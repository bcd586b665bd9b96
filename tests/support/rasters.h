/* Raster files for tests, written and read with GDAL alone, apart from the product's own code. */
#pragma once

#include "support/check.h"

typedef struct test_raster {
    int width, height;
    double *samples;     /* the file's first row first */
    double transform[6]; /* GDAL's; all zero for none */
    int epsg;            /* 0 for none */
    bool has_no_data;
    double no_data;
} test_raster;

/* Samples come from `shape`. */
test_raster raster_make(int width, int height, double (*shape)(int column, int row));

/* `driver` and `type` are GDAL's names, such as "GTiff" and "Float32". */
void raster_save(const test_raster *self, const char *path, const char *driver, const char *type);
test_raster raster_load(const char *path);

static inline double raster_at(const test_raster *self, int column, int row) {
    return self->samples[(size_t)row * (size_t)self->width + (size_t)column];
}

/* The largest difference between two rasters of one size. */
double raster_difference(const test_raster *a, const test_raster *b);
