/* The part of variable_file.h that reads a netCDF variable's coordinates. */
#include "formats/variable_file.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

#define ROUNDING 0.3 /* of a step: how far a coordinate that is stored as a float may be off */

typedef struct axis {
    bool has_places, is_even, is_northward, is_in_degrees;
    double first, step, unit_m;
} axis;

static void read_places(GDALMDArrayH places, size_t count, axis *out) {
    SCOPED_MEMORY double *values = memory_alloc(count, sizeof *values);
    GDALExtendedDataTypeH type = GDALExtendedDataTypeCreate(GDT_Float64);
    out->has_places = GDALMDArrayRead(places, &(GUInt64){0}, &count, NULL, NULL, type, values, NULL, 0);
    GDALExtendedDataTypeRelease(type);
    int has_scale = 0, has_offset = 0;
    double scale = GDALMDArrayGetScale(places, &has_scale), offset = GDALMDArrayGetOffset(places, &has_offset);
    for (size_t i = 0; i < count; i++) {
        values[i] = values[i] * (has_scale ? scale : 1) + (has_offset ? offset : 0);
        if (i && out->is_in_degrees && fabs(values[i] - values[i - 1]) > 180)
            values[i] = values[i - 1] + remainder(values[i] - values[i - 1], 360);
    }
    out->first = values[0];
    out->step = (values[count - 1] - values[0]) / (double)(count - 1);
    out->is_even = true;
    for (size_t i = 0; i < count; i++)
        out->is_even &= fabs(values[i] - out->first - (double)i * out->step) < ROUNDING * fabs(out->step);
}

static axis read_axis(GDALDimensionH dimension) {
    const char *name = GDALDimensionGetName(dimension);
    axis out = {.is_northward = text_same(GDALDimensionGetType(dimension), GDAL_DIM_TYPE_HORIZONTAL_Y) ||
                                text_same(name, "y") || STARTS_WITH_CI(name, "lat") || STARTS_WITH_CI(name, "north")};
    GDALMDArrayH places = GDALDimensionGetIndexingVariable(dimension);
    GUInt64 count = GDALDimensionGetSize(dimension);
    if (places && GDALMDArrayGetDimensionCount(places) == 1 && count >= 2 && count <= RASTER_MAX_SIDE) {
        const char *unit = GDALMDArrayGetUnit(places);
        out.unit_m = gdal_layout_unit_m(unit);
        out.is_in_degrees = STARTS_WITH_CI(unit, "deg") ||
                            (out.unit_m == 0 && (STARTS_WITH_CI(name, "lat") || STARTS_WITH_CI(name, "lon")));
        read_places(places, (size_t)count, &out);
    }
    if (places) GDALMDArrayRelease(places);
    return out;
}

static void read_axes(const char *absolute, const char *variable, axis *rows, axis *columns) {
    GDALDatasetH file = GDALOpenEx(absolute, GDAL_OF_MULTIDIM_RASTER | GDAL_OF_READONLY,
                                   (const char *const[]){"netCDF", NULL}, NULL, NULL);
    GDALGroupH root = file ? GDALDatasetGetRootGroup(file) : NULL;
    GDALMDArrayH array = root ? GDALGroupResolveMDArray(root, variable, "/", NULL) : NULL;
    if (array) {
        size_t count = 0;
        GDALDimensionH *dimensions = GDALMDArrayGetDimensions(array, &count);
        if (count >= 2) *rows = read_axis(dimensions[count - 2]), *columns = read_axis(dimensions[count - 1]);
        GDALReleaseDimensions(dimensions, count);
        GDALMDArrayRelease(array);
    }
    if (root) GDALGroupRelease(root);
    if (file) GDALClose(file);
}

status netcdf_axes_read(const char *path, const char *absolute, const char *variable, gdal_claims *claims, fault *why) {
    axis rows = {0}, columns = {0};
    read_axes(absolute, variable, &rows, &columns);
    if (!rows.has_places || !columns.has_places) return STATUS_OK;
    if (!rows.is_even || !columns.is_even) {
        return FAIL(why, STATUS_INVALID,
                    "the coordinates in %s are unevenly spaced; make it a regular grid with gdalwarp -geoloc", path);
    }
    bool is_transposed = columns.is_northward && !rows.is_northward;
    double *of_columns = claims->transform + (is_transposed ? 3 : 0),
           *of_rows = claims->transform + (is_transposed ? 0 : 3);
    memcpy(of_columns, (double[]){columns.first - columns.step / 2, columns.step, 0}, sizeof(double[3]));
    memcpy(of_rows, (double[]){rows.first - rows.step / 2, 0, rows.step}, sizeof(double[3]));
    claims->has_transform = true;
    claims->is_in_degrees = rows.is_in_degrees && columns.is_in_degrees;
    claims->map_unit_m = columns.unit_m;
    return STATUS_OK;
}
