/* Files with a map: units, projections and missing data. */
#include "support/rasters.h"
#include "support/worlds.h"

#include <cpl_vsi.h>

enum { SIDE = 101 };

static double tilted(int column, int row) {
    return 500 + 2 * column + row;
}

static world_file world_of(const test_raster *source, const char *type) {
    raster_save(source, "a.tif", "GTiff", type);
    return world_from_source("a.tif");
}

static void expect_slopes(world_file made, double east, double south, double tolerance) {
    double centre = world_height(made.content, 0, 0, 0);
    assert_near((world_height(made.content, 0, 60, 0) - centre) / 60 / east, 1, tolerance);
    assert_near((world_height(made.content, 0, 0, -60) - centre) / 60 / south, 1, tolerance);
    world_file_close(&made);
}

TEST(degrees_and_web_mercator_become_true_ground_metres) {
    test_raster source = raster_make(SIDE, SIDE, tilted);
    raster_place(&source, 4326, 10 - 50.5e-4, 60 + 50.5e-4, 1e-4);
    world_file made = world_of(&source, "Float32");
    assert_near(world_height(made.content, 0, 0, 0), tilted(50, 50), 0.006);
    expect_slopes(made, 2 / 5.5800, 1 / 11.1412, 0.002); /* a degree at 60 north is 55,800 by 111,412 m */

    raster_place(&source, 3857, 0, 8399737.89 + 505, 10); /* 60 north, where Mercator doubles lengths */
    expect_slopes(world_of(&source, "Float32"), 2 / 5.0126, 1 / 5.0042, 0.002);
}

TEST(feet_and_metres_give_the_same_ground) {
    const double foot = 1200.0 / 3937;
    test_raster feet = raster_make(SIDE, SIDE, tilted), metres = raster_make(SIDE, SIDE, tilted);
    for (int i = 0; i < SIDE * SIDE; i++) metres.samples[i] *= foot;
    raster_place(&feet, 2286, 1310048, 1080340, 6); /* Washington South, and the same in metres */
    raster_place(&metres, 32149, 1310048 * foot, 1080340 * foot, 6 * foot);
    world_file both[2] = {world_of(&feet, "Float32"), world_of(&metres, "Float32")};
    for (int x = -90; x <= 90; x += 9)
        assert_near(world_height(both[0].content, 0, x, x / 2), world_height(both[1].content, 0, x, x / 2), 0.011);
    assert_string_not_equal(object_text(mission_find(both[0].content->now.objects, "Ground"), "crs"), "EPSG:2286");
    world_file_close(&both[1]);
    expect_slopes(both[0], 2.0 / 6, 1.0 / 6, 0.002);

    feet.unit = "metre"; /* a declared unit counts, whatever the map's */
    expect_slopes(world_of(&feet, "Float32"), 2 / (6 * foot), 1 / (6 * foot), 0.002);
    metres.unit = "Foot_International";
    expect_slopes(world_of(&metres, "Float32"), 0.3048 * 2 / 6, 0.3048 / 6, 0.003);
}

TEST(no_data_on_the_border_and_inside_never_becomes_a_pit_or_a_spike) {
    const struct {
        double mark;
        bool declared;
    } cases[] = {{-32768, true}, {-32768, false}, {-9999, false},
                 {999, true},    {NAN, false},    {-3.4028230607370965e38, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_raster source = raster_make(SIDE, SIDE, tilted);
        for (int n = 0; n < SIDE * SIDE; n++) {
            int column = n % SIDE, row = n / SIDE;
            if (column < 5 || row > 92 || hypot(column - 60, row - 40) < 14) source.samples[n] = cases[i].mark;
        }
        raster_place(&source, 32632, 500000, 5000000, 1);
        source.has_no_data = cases[i].declared, source.no_data = cases[i].mark;
        world_file made = world_of(&source, "Float32");
        for (int level = 0; level < 5; level++) {
            for (int corner = 0; corner < 4; corner++) {
                const height_page *page = world_page(made.content, level, -(corner % 2), -(corner / 2));
                for (int n = 0; n < PAGE_SAMPLES; n++) assert_in_range(page->mm[n], 509900, 792100);
            }
        }
        for (int x = -6; x < 26; x++) assert_near(world_height(made.content, 0, x, 10), tilted(50 + x, 40), 0.011);
        assert_near(world_height(made.content, 0, -48, 0), 510, 0);
        world_file_close(&made);
    }
}

TEST(a_void_too_large_to_guess_shows_the_ground_below_and_a_tall_one_just_within_the_limit_is_filled) {
    test_raster source = raster_make(321, 1001, tilted);
    for (int n = 0; n < 321 * 1001; n++) {
        int column = n % 321, row = n / 321;
        if ((row >= 100 && row < 357 && column > 20 && column < 30) ||
            (row >= 500 && row < 756 && column > 9 && column < 99)) {
            source.samples[n] = NAN;
        }
    }
    raster_save(&source, "a.tif", "GTiff", "Float32");
    world_file made = world_from_objects(
        "a", "new Terrain() { baseHeight = 7; }; new TerrainStamp() { file = \"a.tif\"; blend = replace; };");
    for (int row = 100; row < 357; row += 16) assert_near(world_height(made.content, 0, 25 - 160, 500 - row), 7, 0);
    for (int row = 500; row < 756; row += 15)
        assert_near(world_height(made.content, 0, 50 - 160, 500 - row), tilted(50, row), 0.02);
    world_file_close(&made);
}

TEST(transparency_in_a_survey_or_a_map_tile_is_missing_data) {
    for (int is_tile = 0; is_tile < 2; is_tile++) {
        test_raster source = raster_make(SIDE, SIDE, tilted);
        for (int n = 0; n < SIDE * SIDE; n++) {
            bool is_missing = n % SIDE < 5 || abs(n - 50 * SIDE - 50) < 3;
            source.samples[n] = is_missing ? NAN : is_tile ? (source.samples[n] + 10000) * 10 : source.samples[n];
        }
        source.has_alpha = true, source.is_rgb = is_tile;
        if (!is_tile) raster_place(&source, 32632, 500000, 5000000, 1);
        raster_save(&source, "a", is_tile ? "PNG" : "GTiff", is_tile ? "Byte" : "Int16");
        world_file made = world_from_source("a");
        assert_near(world_height(made.content, 0, 0, 0), tilted(50, 50), 0.011);
        assert_near(world_height(made.content, 0, -49, 0), 510, 0);
        world_file_close(&made);
    }
}

static double plateau(int column, int row) {
    return column == 30 && row == 3 ? 100 : 500;
}

TEST(neighbouring_tiles_leave_no_trench_on_different_grids_or_across_the_date_line) {
    for (int date_line = 0; date_line < 2; date_line++) {
        test_raster west = raster_make(60, 60, plateau), east = raster_make(date_line ? 60 : 90, 60, plateau);
        raster_place(&west, 4326, 179.94, 50, 0.001);
        raster_place(&east, 4326, date_line ? -180 : 180, 50, 0.001);
        east.transform[1] = 0.06 / east.width;
        raster_save(&west, "tile_a.tif", "GTiff", "Float32");
        raster_save(&east, "tile_b.tif", "GTiff", "Float32");
        world_file made = world_from_source("tile_?.tif");
        for (int x = -3700; x < 4000; x += 3) /* the seam is at the origin */
            assert_near(world_height(made.content, 0, x, 0), 500, 0.011);
        world_file_close(&made);
    }
}

static double northward(int column, int row) {
    return 3000 - row + 0.0 * column;
}

TEST(a_zipped_srtm_tile_is_read_north_up) {
    test_raster source = raster_make(1201, 1201, northward);
    raster_save_raw(&source, "plain", 2, true);
    buffer content = {0};
    assert_ok(file_read("plain", SIZE_MAX, &content, &why));
    VSILFILE *member = VSIFOpenL("/vsizip/N42E001.hgt.zip/N42E001.hgt", "wb");
    assert_int_equal(VSIFWriteL(content.data, content.size, 1, member), 1);
    assert_int_equal(VSIFCloseL(member), 0);
    buffer_free(&content);
    world_file made = world_from_source("N42E001.hgt.zip");
    assert_near(world_height(made.content, 0, 0, 0), 2400, 0.006);
    assert_near(world_height(made.content, 0, 0, 46285), 2900, 0.05); /* 500 samples of 92.57 m */
    world_file_close(&made);
}

RUN_CASES(CASE(degrees_and_web_mercator_become_true_ground_metres), CASE(feet_and_metres_give_the_same_ground),
          CASE(no_data_on_the_border_and_inside_never_becomes_a_pit_or_a_spike),
          CASE(a_void_too_large_to_guess_shows_the_ground_below_and_a_tall_one_just_within_the_limit_is_filled),
          CASE(transparency_in_a_survey_or_a_map_tile_is_missing_data),
          CASE(neighbouring_tiles_leave_no_trench_on_different_grids_or_across_the_date_line),
          CASE(a_zipped_srtm_tile_is_read_north_up))
