/* netCDF, GeoPackage, Erdas Imagine and Binary Terrain. */
#include "base/file.h"
#include "support/read_grids.h"

#include <gdal.h>
#include <hdf5.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIDE = 40 };

static double tilted(int column, int row) {
    return 500 + 2 * column + row;
}

static test_raster survey(void) {
    test_raster source = raster_make(SIDE, SIDE, tilted);
    raster_place(&source, 32632, 400000, 5150000, 10);
    return source;
}

TEST(each_format_gives_the_heights_at_their_place_and_is_refused_when_cut_short) {
    static const char *const drivers[][2] = {{"netCDF", "a.nc"}, {"HFA", "a.img"}, {"GPKG", "a.gpkg"}, {"BT", "a.bt"}};
    test_raster source = survey();
    double point[] = {400105, 5149795};
    raster_convert_point(32632, 4326, point);
    for (size_t i = 0; i < COUNT_OF(drivers); i++) {
        raster_save(&source, drivers[i][1], drivers[i][0], "Float32");
        read_grid land = grid_read(drivers[i][1], NULL);
        assert_near(raster_difference(&land.heights, &source), 0, 0);
        assert_near(grid_height_on_globe(&land, point[0], point[1]), tilted(10, 20), 1e-3);
        assert_int_equal(truncate(drivers[i][1], 5000), 0);
        assert_contains(grid_refusal(drivers[i][1], NULL), "cut short");
    }
}

TEST(a_classic_netcdf_file_that_lacks_one_byte_is_refused) {
    test_raster source = survey();
    raster_save(&source, "a.nc", "netCDF", "Float32");
    struct stat facts;
    assert_true(stat("a.nc", &facts) == 0 && truncate("a.nc", facts.st_size - 1) == 0);
    assert_contains(grid_refusal("a.nc", NULL), "cut short");
}

TEST(binary_terrain_has_a_vertical_scale) {
    test_raster source = survey();
    raster_save(&source, "a.bt", "BT", "Int16");
    open_file *file = NULL;
    assert_ok(file_open_draft("a.bt", &file, &why));
    assert_ok(file_write_at(file, 62, &(float){0.25f}, 4, &why));
    file_close(file);
    assert_near(grid_read("a.bt", NULL).heights.samples[0], 125, 0);
}

typedef struct netcdf_axis {
    const char *name, *unit;
    double first, step, growth;
} netcdf_axis;

typedef struct netcdf_variable {
    const char *name, *key, *value; /* one attribute */
    double scale;                   /* 0 unless it is packed, with an offset of 1000 */
} netcdf_variable;

static void set_attribute(GDALMDArrayH array, const char *key, const char *value) {
    GDALExtendedDataTypeH text = GDALExtendedDataTypeCreateString(0);
    GDALAttributeH attribute = GDALMDArrayCreateAttribute(array, key, 0, NULL, text, NULL);
    assert_true(GDALAttributeWriteString(attribute, value));
    GDALAttributeRelease(attribute);
    GDALExtendedDataTypeRelease(text);
}

static void add_array(GDALGroupH root, const netcdf_variable *variable, size_t count, GDALDimensionH *dimensions,
                      const double *values) {
    GDALExtendedDataTypeH stored = GDALExtendedDataTypeCreate(variable->scale != 0 ? GDT_Int16 : GDT_Float32);
    GDALExtendedDataTypeH given = GDALExtendedDataTypeCreate(GDT_Float64);
    GDALMDArrayH array = GDALGroupCreateMDArray(root, variable->name, count, dimensions, stored, NULL);
    if (variable->value) set_attribute(array, variable->key, variable->value);
    if (variable->scale != 0)
        assert_true(GDALMDArraySetScale(array, variable->scale) && GDALMDArraySetOffset(array, 1000));
    assert_true(GDALMDArrayWrite(array, (GUInt64[]){0, 0}, (size_t[]){SIDE, SIDE}, NULL, NULL, given, values, NULL, 0));
    GDALMDArrayRelease(array);
    GDALExtendedDataTypeRelease(stored);
    GDALExtendedDataTypeRelease(given);
}

/* Variable n holds `tilted` plus 100 n, in the order of the file. */
static void save_netcdf(const char *format, netcdf_axis rows, netcdf_axis columns, const netcdf_variable *variables) {
    GDALAllRegister();
    GDALDatasetH file = GDALCreateMultiDimensional(GDALGetDriverByName("netCDF"), "a.nc", NULL,
                                                   (char *[]){(char *)text_of("FORMAT=%s", format), NULL});
    GDALGroupH root = GDALDatasetGetRootGroup(file);
    GDALDimensionH dimensions[2];
    for (int i = 0; i < 2; i++) {
        netcdf_axis axis = i ? columns : rows;
        double places[SIDE];
        for (int n = 0; n < SIDE; n++) places[n] = axis.first + n * (axis.step + n * axis.growth);
        dimensions[i] = GDALGroupCreateDimension(root, axis.name, NULL, NULL, SIDE, NULL);
        add_array(root, &(netcdf_variable){axis.name, "units", axis.unit, 0}, 1, &dimensions[i], places);
    }
    for (test_raster values = survey(); variables->name; variables++) {
        add_array(root, variables, 2, dimensions, values.samples);
        for (int i = 0; i < SIDE * SIDE; i++) values.samples[i] += 100;
    }
    for (int i = 0; i < 2; i++) GDALDimensionRelease(dimensions[i]);
    GDALGroupRelease(root);
    GDALClose(file);
}

static const netcdf_axis LATITUDES = {"lat", "degrees_north", 40, 0.1, 0},
                         LONGITUDES = {"lon", "degrees_east", 178, 0.1, 0};
static const netcdf_variable PLAIN[] = {{.name = "z"}, {0}};

/* Of the sample in column 30 and row 10 on those axes. */
static double probe(const char *variable) {
    read_grid land = grid_read("a.nc", &(elevation_request){.variable = variable});
    return grid_height_on_globe(&land, -179, 41);
}

TEST(netcdf_coordinates_place_the_grid_in_any_order_and_direction) {
    save_netcdf("NC4", LATITUDES, LONGITUDES, PLAIN);
    assert_near(probe(""), tilted(30, 10), 0.02);
    save_netcdf("NC", (netcdf_axis){"lat", "degrees_north", 42, -0.1, 0},
                (netcdf_axis){"lon", "degrees_east", 180.5, 0.1, 0}, PLAIN);
    assert_near(probe(""), tilted(5, 10), 0.02);
    save_netcdf("NC2", LONGITUDES, LATITUDES, PLAIN);
    assert_near(probe(""), tilted(10, 30), 0.02);

    save_netcdf("NC", (netcdf_axis){"y", NULL, 5000, 25, 0}, (netcdf_axis){"x", NULL, 9000, 25, 0},
                PLAIN); /* as GMT has it */
    read_grid land = grid_read("a.nc", NULL);
    assert_near(land.description.spacing_x_m, 25, 0);
    assert_near(land.heights.samples[0], tilted(0, SIDE - 1), 0);
    save_netcdf("NC", (netcdf_axis){"y", "km", 50, -0.25, 0}, (netcdf_axis){"x", "km", 9, 0.25, 0}, PLAIN);
    land = grid_read("a.nc", NULL);
    assert_near(land.description.spacing_y_m, 250, 0);
    assert_near(land.heights.samples[0], tilted(0, 0), 0);

    test_raster local = survey();
    local.epsg = 0;
    raster_save(&local, "local.nc", "netCDF", "Float32"); /* whose axes GDAL labels as degrees */
    assert_near(grid_read("local.nc", NULL).description.spacing_x_m, 10, 0);

    save_netcdf("NC", (netcdf_axis){"lat", "degrees_north", 40, 0.1, 0.001}, LONGITUDES, PLAIN);
    assert_contains(grid_refusal("a.nc", NULL), "unevenly spaced");
}

TEST(netcdf_attributes_give_the_unit_and_the_direction_of_heights) {
    const double stored = tilted(30, 10);
    const struct {
        netcdf_variable variable[2];
        double metres;
    } cases[] = {{{{"z", "positive", "down", 0}}, -stored},
                 {{{"z", "positive", "down", 0.5}}, -(stored / 2 + 1000)},
                 {{{"z", "units", "feet", 0}}, stored * 0.3048},
                 {{{"h", "standard_name", "sea_floor_depth_below_geoid", 0}}, -stored},
                 {{{"depth", "positive", "up", 0}}, stored},
                 {{{"depth", "units", "m", -4}}, 1000 - 4 * stored}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save_netcdf("NC4", LATITUDES, LONGITUDES, cases[i].variable);
        assert_near(probe(""), cases[i].metres, 0.05);
    }
}

TEST(the_heights_are_found_among_variables_or_else_the_choice_is_asked_for) {
    save_netcdf("NC4", LATITUDES, LONGITUDES,
                (netcdf_variable[]){
                    {.name = "elevation_max"}, {.name = "cdi"}, {.name = "elevation"}, {"t", "units", "K", 0}, {0}});
    assert_near(probe(""), tilted(30, 10) + 200, 0.02);
    save_netcdf("NC", LATITUDES, LONGITUDES,
                (netcdf_variable[]){{.name = "bed"}, {.name = "surface"}, {.name = "mask"}, {0}});
    assert_contains(grid_refusal("a.nc", NULL), "give its stamp variable = one of bed, surface, mask");
    assert_near(probe("surface"), tilted(30, 10) + 100, 0.02);
    assert_contains(grid_refusal("a.nc", &(elevation_request){.variable = "ice"}), "has no variable \"ice\"");
}

static void add_table(const char *name, const test_raster *source, const char *type) {
    raster_save(source, "table.tif", "GTiff", type);
    GDALDatasetH table = GDALOpen("table.tif", GA_ReadOnly);
    char *options[] = {(char *)text_of("RASTER_TABLE=%s", name), "APPEND_SUBDATASET=YES", NULL};
    GDALDatasetH copy = GDALCreateCopy(GDALGetDriverByName("GPKG"), "a.gpkg", table, FALSE, options, NULL, NULL);
    assert_non_null(copy);
    GDALClose(copy);
    GDALClose(table);
}

TEST(the_heights_are_found_among_the_tables_of_a_geopackage) {
    test_raster source = survey(), other = survey();
    for (int i = 0; i < SIDE * SIDE; i++) other.samples[i] = i % 200;
    add_table("aerial", &other, "Byte");
    add_table("slope", &other, "Float32");
    add_table("valley", &source, "Int16");
    read_grid land = grid_read("a.gpkg", NULL);
    assert_near(raster_difference(&land.heights, &source), 0, 0);
    add_table("valley_2020", &other, "Float32");
    assert_contains(grid_refusal("a.gpkg", NULL), "valley, valley_2020");
    land = grid_read("a.gpkg", &(elevation_request){.variable = "valley_2020"});
    assert_near(raster_difference(&land.heights, &other), 0, 0);
}

static void run_sql(const char *sql) {
    sqlite3 *database = NULL;
    assert_int_equal(sqlite3_open("a.gpkg", &database), SQLITE_OK);
    CHECK(sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK, "%s", sqlite3_errmsg(database));
    sqlite3_close(database);
}

TEST(a_view_in_a_geopackage_calls_no_function_of_an_extension) {
    test_raster source = survey();
    add_table("dem", &source, "Float32");
    run_sql("ALTER TABLE dem RENAME TO tiles; CREATE VIEW dem AS SELECT * FROM tiles WHERE length('a') > 0");
    assert_near(grid_read("a.gpkg", NULL).heights.samples[0], tilted(0, 0), 0);
    run_sql("DROP VIEW dem; CREATE VIEW dem AS SELECT * FROM tiles WHERE length(spatialite_version()) > 0");
    assert_contains(grid_refusal("a.gpkg", NULL), "a.gpkg");
}

TEST(a_netcdf_file_whose_path_looks_like_a_url_is_a_local_file) {
    save_netcdf("NC", LATITUDES, LONGITUDES, PLAIN);
    assert_true(mkdir("file:", 0700) == 0 && mkdir("file:/absent", 0700) == 0 &&
                rename("a.nc", "file:/absent/a.nc") == 0);
    read_grid land = grid_read("file://absent/a.nc", NULL);
    assert_near(grid_height_on_globe(&land, -179, 41), tilted(30, 10), 0.02);
}

typedef enum detour { NO_DETOUR, EXTERNAL_STORAGE, VIRTUAL_DATASET, EXTERNAL_LINK, CIRCLE } detour;

static void save_hdf5(const char *path, detour way) {
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), storage = H5Pcreate(H5P_DATASET_CREATE),
          space = H5Screate_simple(2, (hsize_t[]){SIDE, SIDE}, NULL);
    if (way == EXTERNAL_STORAGE) H5Pset_external(storage, "private.r16", 0, H5F_UNLIMITED);
    if (way == VIRTUAL_DATASET) H5Pset_virtual(storage, space, "private.nc", "z", space);
    hid_t group = H5Gcreate2(file, "inner", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t heights = H5Dcreate2(way ? group : file, "z", H5T_STD_I16LE, space, H5P_DEFAULT, storage, H5P_DEFAULT);
    assert_true(heights >= 0);
    if (way == NO_DETOUR) H5Dwrite(heights, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, survey().samples);
    if (way == EXTERNAL_LINK) H5Lcreate_external("private.nc", "z", file, "elevation", H5P_DEFAULT, H5P_DEFAULT);
    if (way == CIRCLE) H5Lcreate_hard(file, "inner", group, "again", H5P_DEFAULT, H5P_DEFAULT);
    H5Dclose(heights), H5Gclose(group), H5Sclose(space), H5Pclose(storage), H5Fclose(file);
}

TEST(a_netcdf_file_reads_no_other_file_and_has_an_end) {
    test_raster source = survey();
    raster_save_raw(&source, "private.r16", 2, false);
    save_hdf5("private.nc", NO_DETOUR);
    GDALAllRegister();
    GDALDatasetH other_reader = GDALOpen("NETCDF:private.nc:z", GA_ReadOnly);
    assert_non_null(other_reader);
    assert_contains(grid_read("private.nc", NULL).report, "heights 500.00 to 617.00 m");
    GDALClose(other_reader);
    for (detour way = EXTERNAL_STORAGE; way <= CIRCLE; way++) {
        save_hdf5("a.nc", way);
        assert_contains(grid_refusal("a.nc", NULL), way == CIRCLE ? "too deep" : "another file");
    }
}

RUN_CASES(CASE(a_netcdf_file_reads_no_other_file_and_has_an_end),
          CASE(each_format_gives_the_heights_at_their_place_and_is_refused_when_cut_short),
          CASE(a_classic_netcdf_file_that_lacks_one_byte_is_refused), CASE(binary_terrain_has_a_vertical_scale),
          CASE(netcdf_coordinates_place_the_grid_in_any_order_and_direction),
          CASE(netcdf_attributes_give_the_unit_and_the_direction_of_heights),
          CASE(the_heights_are_found_among_variables_or_else_the_choice_is_asked_for),
          CASE(the_heights_are_found_among_the_tables_of_a_geopackage),
          CASE(a_view_in_a_geopackage_calls_no_function_of_an_extension),
          CASE(a_netcdf_file_whose_path_looks_like_a_url_is_a_local_file))
