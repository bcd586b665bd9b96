/* Units, axes and georeferences: which way is up, which is north, and on what body. */
#include "support/read_grids.h"

#include <gdal.h>
#include <ogr_srs_api.h>

enum { SIDE = 61 };

static double tilted(int column, int row) {
    return 500 + 2 * column + row;
}

/* `crs` is anything that GDAL understands. */
static void save_on(const test_raster *source, const char *crs, double scale, double offset) {
    raster_save(source, "a.tif", "GTiff", "Float32");
    GDALDatasetH dataset = GDALOpen("a.tif", GA_Update);
    OGRSpatialReferenceH map = OSRNewSpatialReference(NULL);
    assert_int_equal(OSRSetFromUserInput(map, crs), OGRERR_NONE);
    OSRSetAxisMappingStrategy(map, OAMS_TRADITIONAL_GIS_ORDER);
    assert_int_equal(GDALSetSpatialRef(dataset, map), CE_None);
    GDALSetRasterScale(GDALGetRasterBand(dataset, 1), scale);
    GDALSetRasterOffset(GDALGetRasterBand(dataset, 1), offset);
    OSRDestroySpatialReference(map);
    GDALClose(dataset);
}

/* For each metre, at the centre. */
static void expect_slopes(const read_grid *land, double east, double north, double tolerance) {
    double x = land->description.easting, y = land->description.northing, centre = grid_height_at(land, x, y);
    assert_near((grid_height_at(land, x + 100, y) - centre) / 100, east, tolerance);
    assert_near((grid_height_at(land, x, y + 100) - centre) / 100, north, tolerance);
}

TEST(a_vertical_axis_that_points_down_gives_the_sea_floor) {
    test_raster source = raster_make(SIDE, SIDE, tilted);
    raster_place(&source, 0, 400000, 5750000, 10);
    save_on(&source, "EPSG:32631+5715", 1, 0);
    assert_near(grid_read("a.tif", NULL).heights.samples[1], -502, 0);
    save_on(&source, "EPSG:32631+6358", 1, 10); /* in US survey feet */
    assert_near(grid_read("a.tif", NULL).heights.samples[1], -512 * 1200.0 / 3937, 1e-6);
    save_on(&source, "EPSG:32631+5714", 1, 0);
    assert_near(grid_read("a.tif", NULL).heights.samples[1], 502, 0);
}

TEST(axes_that_run_west_and_south_are_turned_round) {
    test_raster source = raster_make(SIDE, SIDE, tilted);
    raster_place(&source, 2053, 0, 2900000, 10); /* so columns run west, and rows north */
    raster_save(&source, "a.tif", "GTiff", "Float32");
    read_grid land = grid_read("a.tif", NULL);
    expect_slopes(&land, -0.2, 0.1, 1e-3);

    raster_place(&source, 5513, 1045000, 742000, 10); /* Prague, by southing and westing */
    raster_save(&source, "a.tif", "GTiff", "Float32");
    land = grid_read("a.tif", NULL);
    double point[] = {1045000 + 205, 742000 - 405};
    raster_convert_point(5513, 4326, point);
    assert_near(grid_height_on_globe(&land, point[0], point[1]), tilted(20, 40), 0.05);
    assert_contains(land.description.crs, "Local transverse Mercator");

    raster_place(&source, 3031, 2000000, 500000, 10); /* both axes of a polar map are said to run north */
    raster_save(&source, "a.tif", "GTiff", "Float32");
    assert_string_equal(grid_read("a.tif", NULL).description.crs, "EPSG:3031");
}

TEST(a_turned_grid_lies_at_its_true_place) {
    static const double angles[] = {20, 90, 180, -135, 1e-11};
    for (size_t i = 0; i < 2 * COUNT_OF(angles); i++) {
        bool in_degrees = i % 2;
        double step = in_degrees ? 1e-4 : 10, radians = angles[i / 2] * M_PI / 180;
        double along = step * cos(radians), across = step * sin(radians);
        test_raster source = raster_make(SIDE, SIDE, tilted);
        raster_place(&source, in_degrees ? 4326 : 32632, in_degrees ? 7 : 400000, in_degrees ? 46 : 5150000, step);
        double *t = source.transform;
        t[1] = along, t[2] = t[4] = across, t[5] = -along;
        raster_save(&source, "a.tif", "GTiff", "Float32");
        read_grid land = grid_read("a.tif", NULL);
        double x = t[0] + 10.5 * t[1] + 45.5 * t[2], y = t[3] + 10.5 * t[4] + 45.5 * t[5];
        assert_near(in_degrees ? grid_height_on_globe(&land, x, y) : grid_height_at(&land, x, y), tilted(10, 45), 0.02);
        if (!in_degrees && fabs(radians) < 1e-9) assert_near(raster_difference(&land.heights, &source), 0, 0);
    }
}

TEST(signed_bytes_go_below_zero) {
    GDALAllRegister();
    int8_t samples[] = {-128, -60, -1, 0, 75, 127};
    GDALDatasetH dataset =
        GDALCreate(GDALGetDriverByName("GTiff"), "a.tif", 3, 2, 1, GDT_Byte, (char *[]){"PIXELTYPE=SIGNEDBYTE", NULL});
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    assert_int_equal(GDALRasterIO(band, GF_Write, 0, 0, 3, 2, samples, 3, 2, GDT_Byte, 0, 0), CE_None);
    GDALSetRasterNoDataValue(band, -128);
    GDALClose(dataset);
    read_grid land = grid_read("a.tif", NULL);
    assert_true(isnan(land.heights.samples[0]));
    for (int i = 1; i < 6; i++) assert_near(land.heights.samples[i], samples[i], 0);
}

static double gentle(int column, int row) {
    return tilted(column, row) / 50;
}

TEST(cells_without_a_map_are_degrees_where_metres_make_no_sense) {
    const struct {
        double step;
        double (*shape)(int, int);
        bool in_degrees;
    } cases[] = {{1 / 60.0, gentle, true}, {0.0833333, gentle, true}, {0.05, tilted, true},
                 {0.05, gentle, false},    {0.5, gentle, false},      {1, tilted, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_raster source = raster_make(SIDE, SIDE, cases[i].shape);
        raster_place(&source, 0, 7, 47, cases[i].step);
        raster_save(&source, "a.asc", "AAIGrid", "Float32");
        read_grid land = grid_read("a.asc", NULL);
        if (cases[i].in_degrees)
            assert_near(grid_height_on_globe(&land, 7 + 20.5 * cases[i].step, 47 - 9.5 * cases[i].step),
                        cases[i].shape(20, 9), 0.02);
        else
            assert_near(land.description.spacing_x_m, cases[i].step, 1e-9);
    }
}

TEST(the_moon_and_mars_get_their_own_metres) {
    const struct {
        const char *crs;
        double radius_m, west;
        bool is_projected;
    } bodies[] = {{"IAU_2015:30100", 1737400, 11, false}, {"ESRI:104903", 1737400, 311, false},
                  {"IAU_2015:30110", 1737400, 11, true},  {"IAU_2015:49900", 3396190, 226, false},
                  {"ESRI:104905", 3396190, -70, false},   {"+proj=eqc +R=3396190 +lon_0=180", 3396190, 40, true}};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        double degree_m = bodies[i].radius_m * M_PI / 180, unit = bodies[i].is_projected ? degree_m : 1;
        test_raster source = raster_make(SIDE, SIDE, tilted);
        raster_place(&source, 0, bodies[i].west * unit, (60 + 0.0305) * unit, 0.001 * unit);
        save_on(&source, bodies[i].crs, 1, 0);
        read_grid land = grid_read("a.tif", NULL);
        expect_slopes(&land, 2 / (0.0005 * degree_m), -1 / (0.001 * degree_m), 4e-4);
        if (!bodies[i].is_projected)
            assert_near(grid_height_on_globe(&land, bodies[i].west + 0.0105, 60.01), tilted(10, 20), 0.02);
        read_grid again = grid_read("a.tif", &(elevation_request){.world_crs = land.description.crs});
        assert_near(grid_height_at(&again, 50, 70), grid_height_at(&land, 50, 70), 0.02);
        assert_contains(grid_refusal("a.tif", &(elevation_request){.world_crs = "EPSG:32632"}), "world's map");
    }
}

/* A GeoTIFF cannot hold such a map. */
TEST(planetocentric_degrees_lie_on_a_sphere) {
    test_raster source = raster_make(SIDE, SIDE, tilted);
    raster_place(&source, 0, 77, 60.0305, 0.001);
    raster_save(&source, "a.tif", "GTiff", "Float32");
    OGRSpatialReferenceH map = OSRNewSpatialReference(NULL);
    char *wkt = NULL;
    assert_int_equal(OSRSetFromUserInput(map, "IAU_2015:49902"), OGRERR_NONE);
    assert_int_equal(OSRExportToWktEx(map, &wkt, (const char *const[]){"FORMAT=WKT2_2019", NULL}), OGRERR_NONE);
    write_text_file("a.prj", wkt);
    VSIFree(wkt);
    OSRDestroySpatialReference(map);
    read_grid land = grid_read("a.tif", NULL);
    expect_slopes(&land, 2 / 29.637, -1 / 59.275, 4e-4); /* a degree of Mars is 59,275 m */
}

TEST(a_lunar_model_of_radii_becomes_heights) {
    test_raster source = raster_make(SIDE, SIDE, tilted);
    raster_place(&source, 0, 11, 43, 0.001);
    save_on(&source, "IAU_2015:30100", 0.5, 1737400);
    read_grid land = grid_read("a.tif", NULL);
    assert_near(grid_height_at(&land, 0, 0), tilted(30, 30) / 2, 0.01);
}

static double stretched(int column, int row) {
    return round((tilted(column, row) - 500) / 180 * 65535);
}

static double centimetres(int column, int row) {
    return 80 * tilted(column, row);
}

TEST(a_picture_with_a_georeference_holds_codes_if_it_is_stretched_and_else_metres) {
    const struct {
        const char *path, *driver;
        double (*shape)(int, int);
        double top;
    } cases[] = {{"a.png", "PNG", stretched, 65535},
                 {"b.png", "PNG", centimetres, 65535},
                 {"c.png", "PNG", tilted, 1},
                 {"a.tif", "GTiff", stretched, 65535},
                 {"b.tif", "GTiff", centimetres, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_raster source = raster_make(SIDE, SIDE, cases[i].shape);
        raster_place(&source, 32632, 400000, 5150000, 10);
        raster_save(&source, cases[i].path, cases[i].driver, "UInt16");
        read_grid land = grid_read(cases[i].path, NULL);
        assert_near(grid_height_at(&land, 400105, 5149795), cases[i].shape(10, 20) / cases[i].top, 1e-6);
        assert_near(raster_at(&land.heights, 60, 60), cases[i].shape(60, 60) / cases[i].top, 1e-6);
    }
}

static double fractions(int column, int row) {
    return stretched(column, row) / 65535;
}

TEST(a_transform_that_only_counts_pixels_is_ignored) {
    const double transforms[][6] = {
        {0, 1, 0, 0, 0, 1}, {0, 1, 0, 0, 0, -1}, {0, 1, 0, SIDE, 0, -1}, {-0.5, 1, 0, -0.5, 0, 1}};
    for (size_t i = 0; i < 3 * COUNT_OF(transforms); i++) {
        test_raster source = raster_make(SIDE, SIDE, i % 3 == 2 ? fractions : stretched);
        const double *t = transforms[i / 3];
        source.epsg = i % 3 == 1 ? 4326 : 0;
        raster_save(&source, "a.tif", "GTiff", i % 3 == 2 ? "Float32" : "UInt16");
        write_text_file("a.tfw", text_of("1\n0\n0\n%g\n%g\n%g\n", t[5], t[0] + 0.5, t[3] + t[5] / 2));
        read_grid land = grid_read("a.tif", NULL);
        assert_near(land.heights.samples[1], fractions(1, 0), 1e-6);
        assert_contains(land.report, "of heightRange");
        assert_string_equal(land.description.crs, "");
    }
    test_raster south_first = raster_make(SIDE, SIDE, tilted);
    raster_place(&south_first, 32632, 0, 0, 1);
    south_first.transform[5] = 1;
    raster_save(&south_first, "c.tif", "GTiff", "Float32");
    assert_near(grid_read("c.tif", NULL).heights.samples[0], tilted(0, SIDE - 1), 0);
    test_raster local = raster_make(SIDE, SIDE, tilted);
    raster_place(&local, 0, 0, 0, 1);
    raster_save(&local, "b.tif", "GTiff", "UInt16");
    assert_near(grid_read("b.tif", NULL).heights.samples[1], tilted(1, 0), 0);
}

static double geopotential(int column, int row) {
    return 9.80665 * (1000 + column + row);
}

TEST(a_weather_models_geopotential_becomes_metres) {
    test_raster source = raster_make(8, 8, geopotential);
    raster_place(&source, 32632, 400000, 5150000, 10);
    for (int i = 0; i < 2; i++) {
        source.unit = i ? "m2 s-2" : "m**2 s**-2";
        raster_save(&source, "a.tif", "GTiff", "Float32");
        assert_near(grid_read("a.tif", NULL).heights.samples[3], 1003, 1e-3);
    }
}

RUN_CASES(CASE(a_weather_models_geopotential_becomes_metres),
          CASE(a_vertical_axis_that_points_down_gives_the_sea_floor),
          CASE(axes_that_run_west_and_south_are_turned_round), CASE(a_turned_grid_lies_at_its_true_place),
          CASE(signed_bytes_go_below_zero), CASE(cells_without_a_map_are_degrees_where_metres_make_no_sense),
          CASE(the_moon_and_mars_get_their_own_metres), CASE(planetocentric_degrees_lie_on_a_sphere),
          CASE(a_lunar_model_of_radii_becomes_heights),
          CASE(a_picture_with_a_georeference_holds_codes_if_it_is_stretched_and_else_metres),
          CASE(a_transform_that_only_counts_pixels_is_ignored))
