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
    const char *unit; /* of the heights; NULL for none */
    bool has_alpha;   /* then NaN is saved as a transparent zero */
    bool is_rgb;      /* samples are red * 65536 + green * 256 + blue */
} test_raster;

/* Samples come from `shape`. */
test_raster raster_make(int width, int height, double (*shape)(int column, int row));

/* `driver` and `type` are GDAL's names, such as "GTiff" and "Float32". */
void raster_save(const test_raster *self, const char *path, const char *driver, const char *type);

/* Puts the north-west corner of the first cell at a place on a map. */
void raster_place(test_raster *self, int epsg, double west, double north, double step);

/* `sample_bytes` is 1, 2, or 4 for floats. */
void raster_save_raw(const test_raster *self, const char *path, size_t sample_bytes, bool big_endian);

/* Of an EPSG code; `point` is easting or longitude first. */
void raster_convert_point(int from_epsg, int to_epsg, double point[2]);

test_raster raster_load(const char *path);

static inline double raster_at(const test_raster *self, int column, int row) {
    return self->samples[(size_t)row * (size_t)self->width + (size_t)column];
}

/* The largest difference between two rasters of one size. */
double raster_difference(const test_raster *a, const test_raster *b);
