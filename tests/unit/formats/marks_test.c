/* Values that mark missing data without being declared, and the same values where they are ground. */
#include "support/read_grids.h"
#include "support/worlds.h"

enum { WIDTH = 70, HEIGHT = 150 };

static double slope(int column, int row) {
    return 1400 + 2 * column + row;
}

static double low_slope(int column, int row) {
    return 10 + (column + row) / 4.0;
}

/* The marks start well below the first rows that are read. */
static test_raster marked(double (*shape)(int, int), double mark) {
    test_raster source = raster_make(WIDTH, HEIGHT, shape);
    for (int i = 100 * WIDTH; i < WIDTH * HEIGHT; i++) {
        if (i % WIDTH < 6 || i == 120 * WIDTH + 30) source.samples[i] = mark;
    }
    raster_place(&source, 32632, 400000, 5150000, 10);
    return source;
}

static read_grid save_and_read(const test_raster *source, const char *type, const elevation_request *request) {
    raster_save(source, "a.tif", "GTiff", type);
    return grid_read("a.tif", request);
}

TEST(undeclared_marks_make_no_pit_and_no_spike) {
    const struct {
        double mark;
        const char *type;
    } cases[] = {{-32767, "Int16"},       {-32767, "Float32"},  {32767, "Int16"},     {65535, "UInt16"},
                 {65535, "Float32"},      {-99999, "Int32"},    {-999, "Int16"},      {-999.9, "Float32"},
                 {9999, "Int16"},         {-999999, "Float64"}, {-3.4e38, "Float32"}, {-2147483648, "Int32"},
                 {1.70141e38, "Float32"}, {0, "Int16"},         {255, "Byte"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double (*shape)(int, int) = cases[i].mark == 255 ? low_slope : slope;
        test_raster source = marked(shape, cases[i].mark);
        read_grid land = save_and_read(&source, cases[i].type, NULL);
        CHECK(isnan(raster_at(&land.heights, 2, 140)), "%g became ground", cases[i].mark);
        assert_near(raster_at(&land.heights, 30, 120), shape(30, 120), 0.6);
        assert_near(raster_at(&land.heights, 6, 142), shape(6, 142), 0);
    }
}

TEST(a_second_mark_counts_beside_the_declared_one_and_the_report_names_it) {
    test_raster source = marked(slope, -32767);
    source.has_no_data = true, source.no_data = 1;
    source.samples[0] = 1, source.samples[WIDTH - 1] = -999;
    read_grid land = save_and_read(&source, "Int16", NULL);
    assert_true(isnan(land.heights.samples[0]) && isnan(land.heights.samples[WIDTH - 1]));
    assert_contains(land.report, "heights 1401.00 to 1687.00 m");
    assert_contains(land.report, "-32767 taken to mark missing samples");
}

TEST(any_whole_number_far_below_all_ground_is_a_mark) {
    static const double marks[] = {-1, -99, -500, -1000, -32000, -88888, -9999999};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        test_raster source = marked(slope, marks[i]);
        source.samples[110 * WIDTH + 40] = -9999; /* which must not hide it */
        read_grid land = save_and_read(&source, i % 2 ? "Float32" : "Int32", NULL);
        CHECK(isnan(raster_at(&land.heights, 2, 140)), "%g became ground", marks[i]);
        assert_near(raster_at(&land.heights, 30, 120), slope(30, 120), 0.6);
        assert_contains(land.report, text_of("%.0f taken to mark missing samples", marks[i]));
    }
}

static double shaft(int column, int row) {
    return row > 100 && column == 30 ? -150 : column;
}

static double trough(int column, int row) {
    return -5000 + 300 * abs(column - 30) + 0 * row;
}

static double sea_floor(int column, int row) {
    return -900 - column - row;
}

/* The first rows hold only the sea and a cliff. */
static double coast(int column, int row) {
    return column < 20 ? 0 : row < 100 ? 300 + column : column;
}

static double mesa(int column, int row) {
    return column > 20 && row > 20 ? 500 : 0;
}

static double steep_peak(int column, int row) {
    return fmax(65535 - 9000 * hypot(column - 30, row - 120), 20000 + column);
}

static double tower(int column, int row) {
    return column == 30 && row == 120 ? 65535 : 100 + column;
}

static double walled(int column, int row) {
    return column == 0 ? 65535 : 20000 + 50 * row;
}

TEST(ground_that_really_has_such_a_value_keeps_it) {
    double (*const surveys[])(int, int) = {sea_floor, coast, mesa, steep_peak, shaft, trough};
    for (size_t i = 0; i < COUNT_OF(surveys); i++) {
        test_raster source = raster_make(WIDTH, HEIGHT, surveys[i]);
        raster_place(&source, 32632, 400000, 5150000, 10);
        read_grid land = save_and_read(&source, "Float32", NULL);
        assert_near(raster_difference(&land.heights, &source), 0, 0.01);
    }
    double (*const pictures[])(int, int) = {steep_peak, tower, walled};
    for (size_t i = 0; i < COUNT_OF(pictures); i++) {
        test_raster source = raster_make(WIDTH, HEIGHT, pictures[i]);
        raster_save(&source, "a.png", "PNG", "UInt16");
        read_grid land = grid_read("a.png", NULL);
        assert_near(raster_at(&land.heights, pictures[i] == walled ? 0 : 30, 120), 1, 1e-9);
    }
}

TEST(marks_are_found_in_files_without_a_map) {
    test_raster source = marked(slope, 65535);
    source.epsg = 0, source.transform[1] = 0;
    raster_save(&source, "a.png", "PNG", "UInt16");
    assert_true(isnan(grid_read("a.png", NULL).heights.samples[140 * WIDTH]));
    source = marked(slope, -32767);
    raster_save_raw(&source, "a.r32", 4, false);
    read_grid land = grid_read("a.r32", &(elevation_request){.raw_width = WIDTH, .raw_height = HEIGHT});
    assert_true(isnan(land.heights.samples[140 * WIDTH]));
}

TEST(no_data_names_a_mark_or_turns_them_all_off) {
    test_raster source = marked(slope, 1234);
    raster_save(&source, "odd.tif", "GTiff", "Int16");
    source = marked(slope, -9999);
    source.has_no_data = true, source.no_data = slope(40, 0);
    source.samples[0] = -999;
    raster_save(&source, "deep.tif", "GTiff", "Int16");
    world_file made = world_from_objects(
        "a", "new Terrain() { baseHeight = 7; };"
             "new TerrainStamp() { file = \"odd.tif\"; noData = 1234; blend = replace; position = 0 0; };"
             "new TerrainStamp() { file = \"deep.tif\"; noData = none; blend = replace; position = 2000 0; };");
    assert_near(world_height(made.content, 0, -330, -600), 7, 0);
    assert_near(world_height(made.content, 0, 2000 - 330, -600), -9999, 0.01);
    world_file_close(&made);
    read_grid land = grid_read("deep.tif", &(elevation_request){.no_data_rule = NO_DATA_NONE});
    assert_near(raster_difference(&land.heights, &source), 0, 0);
}

static double as_terrain_rgb(int column, int row) {
    return column < 6 ? 0 : (slope(column, row) + 10000) * 10;
}

static double as_terrarium(int column, int row) {
    return column < 6 ? 0 : (32768 - 128 + column - 6 + 0.0 * row) * 256;
}

TEST(black_in_a_map_tile_is_missing_and_its_codes_are_not_taken_for_marks) {
    test_raster source = raster_make(WIDTH, HEIGHT, as_terrain_rgb);
    source.is_rgb = true;
    raster_save(&source, "a.png", "PNG", "Byte");
    read_grid land = grid_read("a.png", &(elevation_request){.no_data_rule = NO_DATA_VALUE, .no_data = slope(69, 149)});
    assert_true(isnan(raster_at(&land.heights, 2, 9)) && isnan(raster_at(&land.heights, 69, 149)));
    assert_near(raster_at(&land.heights, 6, 9), slope(6, 9), 1e-6);

    source.samples = raster_make(WIDTH, HEIGHT, as_terrarium).samples;
    raster_save(&source, "a.png", "PNG", "Byte");
    land = grid_read("a.png", NULL);
    assert_true(isnan(raster_at(&land.heights, 2, 9)));
    assert_near(raster_at(&land.heights, 6, 9), -128, 0); /* 32768 codes under sea level */
}

RUN_CASES(CASE(undeclared_marks_make_no_pit_and_no_spike), CASE(any_whole_number_far_below_all_ground_is_a_mark),
          CASE(a_second_mark_counts_beside_the_declared_one_and_the_report_names_it),
          CASE(ground_that_really_has_such_a_value_keeps_it), CASE(marks_are_found_in_files_without_a_map),
          CASE(no_data_names_a_mark_or_turns_them_all_off),
          CASE(black_in_a_map_tile_is_missing_and_its_codes_are_not_taken_for_marks))
