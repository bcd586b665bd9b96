#include "support/photos.h"

#include "support/rasters.h"
#include "terrain/photo_page.h"

#include <gdal.h>
#include <ogr_srs_api.h>

const uint8_t PHOTO_QUARTERS[4][3] = {{200, 40, 30}, {40, 180, 60}, {30, 60, 210}, {230, 220, 70}};

double photo_quarters(int band, double x_m, double y_m) {
    return PHOTO_QUARTERS[(x_m > 0) + 2 * (y_m > 0)][band % 3];
}

static OGRSpatialReferenceH open_map(int epsg) {
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    assert_int_equal(OSRImportFromEPSG(crs, epsg), OGRERR_NONE);
    OSRSetAxisMappingStrategy(crs, OAMS_TRADITIONAL_GIS_ORDER);
    return crs;
}

static void fill_band(GDALRasterBandH band, int index, photo_rule *level_at, const double *x, const double *y) {
    int side = GDALGetRasterBandXSize(band);
    double *levels = test_memory((size_t)(side * side) * sizeof *levels);
    for (int i = 0; i < side * side; i++) levels[i] = level_at(index, x[i] - PHOTO_EAST, y[i] - PHOTO_NORTH);
    assert_int_equal(GDALRasterIO(band, GF_Write, 0, 0, side, side, levels, side, side, GDT_Float64, 0, 0), CE_None);
}

static void fill(GDALDatasetH file, const test_photo *photo, OGRSpatialReferenceH own, double *transform) {
    int side = photo->side, count = side * side;
    double *x = test_memory(2 * (size_t)count * sizeof *x), *y = x + count;
    for (int i = 0; i < count; i++) {
        int column = i % side, row = i / side;
        GDALApplyGeoTransform(transform, column + 0.5, row + 0.5, &x[i], &y[i]);
    }
    OGRSpatialReferenceH utm = open_map(PHOTO_UTM);
    OGRCoordinateTransformationH to_utm = OCTNewCoordinateTransformation(own, utm);
    assert_true(OCTTransform(to_utm, count, x, y, NULL));
    OCTDestroyCoordinateTransformation(to_utm), OSRDestroySpatialReference(utm);
    for (int i = 0; i < photo->bands; i++) {
        fill_band(GDALGetRasterBand(file, i + 1), i, photo->level_at, x, y);
        if (photo->no_data) GDALSetRasterNoDataValue(GDALGetRasterBand(file, i + 1), *photo->no_data);
        if (photo->bands >= 3 && !photo->has_no_labels)
            GDALSetRasterColorInterpretation(GDALGetRasterBand(file, i + 1), (GDALColorInterp)(GCI_RedBand + i));
    }
    if (!photo->mask_at) return;
    assert_int_equal(GDALCreateDatasetMaskBand(file, GMF_PER_DATASET), CE_None);
    fill_band(GDALGetMaskBand(GDALGetRasterBand(file, 1)), 0, photo->mask_at, x, y);
}

static void set_palette(GDALDatasetH file, const uint8_t (*palette)[3]) {
    GDALColorTableH table = GDALCreateColorTable(GPI_RGB);
    for (int i = 0; i < 4; i++)
        GDALSetColorEntry(table, i, &(GDALColorEntry){palette[i][0], palette[i][1], palette[i][2], UINT8_MAX});
    GDALSetRasterColorTable(GDALGetRasterBand(file, 1), table);
    GDALDestroyColorTable(table);
}

void save_photo(const char *path, test_photo photo) {
    if (!photo.level_at) photo.level_at = photo_quarters;
    if (!photo.side) photo.side = 64;
    if (!photo.bands) photo.bands = 3;
    int epsg = photo.epsg > 0 ? photo.epsg : PHOTO_UTM;
    double middle[2] = {PHOTO_EAST + photo.x_m, PHOTO_NORTH + photo.y_m}, half = photo.side / 2.0;
    double step = photo.step > 0 ? photo.step : 0.25, down = photo.is_south_up ? step : -step;
    raster_convert_point(PHOTO_UTM, epsg, middle);
    double transform[6] = {middle[0] - (step + photo.skew) * half, step,       photo.skew,
                           middle[1] - (down + photo.skew) * half, photo.skew, down};
    GDALAllRegister();
    GDALDatasetH draft = GDALCreate(GDALGetDriverByName("GTiff"), "/vsimem/photo/draft.tif", photo.side, photo.side,
                                    photo.bands, GDALGetDataTypeByName(photo.type ? photo.type : "Byte"), NULL);
    OGRSpatialReferenceH own = open_map(epsg);
    if (photo.epsg >= 0) GDALSetSpatialRef(draft, own);
    if (photo.epsg >= -1) GDALSetGeoTransform(draft, transform);
    if (photo.palette) set_palette(draft, photo.palette);
    fill(draft, &photo, own, transform);
    OSRDestroySpatialReference(own);
    GDALDatasetH file = GDALCreateCopy(GDALGetDriverByName(photo.driver ? photo.driver : "GTiff"), path, draft, FALSE,
                                       (char **)photo.options, NULL, NULL);
    CHECK(file, "cannot write %s: %s", path, CPLGetLastErrorMsg());
    GDALClose(file), GDALClose(draft);
    VSIRmdirRecursive("/vsimem/photo");
    if (photo.epsg == -1) VSIUnlink(text_of("%s.aux.xml", path)); /* which leaves the world file alone to tell */
}

static double plateau(int column, int row) {
    return 100 + 0 * (column + row);
}

void save_flat_land(const char *path) {
    test_raster land = raster_make(129, 129, plateau);
    raster_place(&land, PHOTO_UTM, PHOTO_EAST - 64.5, PHOTO_NORTH + 64.5, 1);
    raster_save(&land, path, "GTiff", "Float32");
}

const uint8_t *world_photo(world *source, int32_t level, double x_m, double y_m) {
    static photo_page page;
    int64_t x = (int64_t)floor(x_m / page_spacing_m(level)), y = (int64_t)floor(y_m / page_spacing_m(level));
    page_key key = {PAGE_PHOTO, level, (int32_t)floor_divide(x, PAGE_SIDE), (int32_t)floor_divide(y, PAGE_SIDE)};
    world_compose(source, key, WHOLE_PAGE, &page);
    return page.rgba[floor_remainder(y, PAGE_SIDE) * PAGE_SIDE + floor_remainder(x, PAGE_SIDE)];
}
