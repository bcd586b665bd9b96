/* Tiles on different grids and maps. */
#include "support/downloads.h"

enum { SIDE_M = 2400, COARSEST_LEVEL = 9 };

/* How far filtering alone takes a level from download_ground. A trench down to the base is hundreds of metres deep. */
static double tolerance_at(int32_t level, double finest_m) {
    return finest_m + 0.04 * (1 << level) + 1e-4 * (1 << level) * (1 << level);
}

/* Across a seam that runs from north to south. */
static void expect_joined(world_file made, double seam_m, double finest_m) {
    for (int32_t level = 0; level <= COARSEST_LEVEL; level++) {
        int step = level < 2 ? 3 : 1 << level, reach = step < 50 ? 12 * step : 600;
        for (int across = -reach; across <= reach; across += step) {
            double east = seam_m + across;
            double error = download_error(made, level, east, SIDE_M / 2.0);
            CHECK(fabs(error) <= tolerance_at(level, finest_m), "%.2f m off at %.0f m, level %d", error, east, level);
        }
    }
    world_file_close(&made);
}

/* A pit in a far corner takes the ground below, which shows in any crack, 1,000 m down. */
static void save_with_pit(test_raster tile, const char *path) {
    tile.samples[3 * tile.width + 3] = 300;
    download_save(tile, path, "Float32");
}

static void expect_both_joined(const char *folder, double seam_m, double finest_m) {
    expect_joined(world_from_source(folder), seam_m, finest_m);
    expect_joined(world_from_objects(folder, text_of("new TerrainStamp() { file = \"%s\"; };", folder)), seam_m,
                  finest_m);
}

TEST(tiles_that_touch_at_different_spacings_join_at_every_level) {
    static const double steps[][2] = {{10, 20}, {20, 10}, {8, 40}, {40, 5}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        save_with_pit(download_tile(0, 0, steps[i][0], (int)(SIDE_M / steps[i][0])), text_of("s%zu/west.tif", i));
        download_save(download_tile(SIDE_M, 0, steps[i][1], (int)(SIDE_M / steps[i][1])), text_of("s%zu/east.tif", i),
                      "Float32");
        expect_both_joined(text_of("s%zu", i), SIDE_M,
                           0.1 + 4e-4 * pow(fmax(steps[i][0], steps[i][1]), 2)); /* the ground curves */
    }
}

TEST(tiles_of_one_spacing_join_although_their_lattices_differ) {
    save_with_pit(download_tile(0, 0, 20, 120), "a/west.tif");
    download_save(download_tile(SIDE_M - 7, 3, 20, 120), "a/east.tif", "Float32");
    expect_both_joined("a", SIDE_M, 0.1);
}

static test_raster tile_on(int epsg, double east_m, double step, int width, int height) {
    double corner[] = {DOWNLOAD_WEST + east_m, DOWNLOAD_NORTH};
    raster_convert_point(DOWNLOAD_MAP, epsg, corner);
    return download_tile_on(epsg, corner, step, width, height);
}

TEST(tiles_that_overlap_on_different_maps_join_at_every_level) {
    save_with_pit(download_tile(0, 0, 20, 120), "a/zone32.tif");
    download_save(tile_on(32633, SIDE_M - 300, 20, 120, 120), "a/zone33.tif", "Float32");
    expect_both_joined("a", SIDE_M - 200, 0.1);
    expect_both_joined("a", SIDE_M, 0.1);

    save_with_pit(download_tile(0, 0, 20, 120), "b/utm.tif");
    download_save(tile_on(4326, SIDE_M - 200, 0.0003, 100, 72), "b/degrees.tif", "Float32");
    expect_both_joined("b", SIDE_M - 150, 0.1);
}

TEST(an_overlapping_tile_as_a_stamp_of_its_own_leaves_no_shelf) {
    download_save(download_tile(0, 0, 10, 240), "zone32.tif", "Float32");
    download_save(tile_on(32633, SIDE_M - 600, 10, 240, 240), "zone33.tif", "Float32");
    world_file made = world_from_objects(
        "a", "new TerrainStamp() { file = \"zone32.tif\"; }; new TerrainStamp() { file = \"zone33.tif\"; };");
    for (int east = SIDE_M - 650; east < SIDE_M - 400; east += 4)
        assert_near(download_error(made, 0, east, 1200), 0, 0.4);
    world_file_close(&made);
}

/* Each stamp's pyramid sees one side of the seam only, which can cost the rise over half a sample of the level. */
static void expect_no_trench(world_file made, double finest_m) {
    for (int32_t level = 0; level <= COARSEST_LEVEL; level++) {
        int step = 1 << level, reach = MAX(step, 48);
        for (int east = SIDE_M - reach; east <= SIDE_M + reach; east += step) {
            double error = download_error(made, level, east, SIDE_M / 2.0);
            CHECK(fabs(error) <= tolerance_at(level, finest_m) + 0.15 * step, "%.2f m off at %d m, level %d", error,
                  east, level);
        }
    }
    world_file_close(&made);
}

TEST(tiles_that_touch_as_stamps_of_their_own_join_at_every_level) {
    static const double steps[][2] = {{10, 10}, {10, 20}, {40, 5}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        download_save(download_tile(0, 0, steps[i][0], (int)(SIDE_M / steps[i][0])), "0.tif", "Float32");
        download_save(download_tile(SIDE_M, 0, steps[i][1], (int)(SIDE_M / steps[i][1])), "1.tif", "Float32");
        for (int first = 0; first < 2; first++) {
            const char *stamps = text_of(
                "new TerrainStamp() { file = \"%d.tif\"; }; new TerrainStamp() { file = \"%d.tif\"; };", first, !first);
            expect_no_trench(world_from_objects(text_of("w%zu%d", i, first), stamps),
                             0.1 + 1e-3 * pow(fmax(steps[i][0], steps[i][1]), 2)); /* the ground curves */
        }
    }
}

TEST(a_finer_tile_on_another_map_ends_at_its_own_edge) {
    test_raster coarse = download_tile(0, 0, 40, 60), fine = tile_on(32633, SIDE_M - 100, 10, 60, 60);
    for (int i = 0; i < 60 * 60; i++)
        fine.samples[i] += i % 60 < 3 ? 8 * (i % 60) : 24; /* a bank along its west edge */
    download_save(coarse, "a/coarse.tif", "Float32");
    download_save(fine, "a/fine.tif", "Float32");
    world_file made = world_from_source("a");
    assert_non_null(mission_find(made.content->now.objects, "Land2"));
    for (int east = SIDE_M - 170; east < SIDE_M - 70; east += 2) assert_true(download_error(made, 0, east, 300) > -3);
    world_file_close(&made);
}

TEST(tiles_join_along_the_edge_of_their_data) {
    test_raster west = download_tile(0, 0, 20, 150), east = download_tile(SIDE_M - 400, 0, 10, 280);
    for (int i = 0; i < 150 * 150; i++) west.samples[i] = i % 150 < 120 ? west.samples[i] : NAN;
    for (int i = 0; i < 280 * 280; i++) east.samples[i] = i % 280 >= 40 ? east.samples[i] : NAN;
    save_with_pit(west, "a/west.tif");
    download_save(east, "a/east.tif", "Float32");
    expect_both_joined("a", SIDE_M, 0.2);
}

TEST(a_real_gap_shows_the_ground_below) {
    save_with_pit(download_tile(0, 0, 10, 60), "a/west.tif");
    download_save(download_tile(660, 0, 20, 30), "a/east.tif", "Float32");
    download_save(download_tile(300, 600, 20, 30), "a/south.tif", "Float32"); /* which touches both */
    for (int is_one_stamp = 0; is_one_stamp < 2; is_one_stamp++) {
        world_file made = is_one_stamp ? world_from_objects("b", "new Terrain() { baseHeight = 300; };"
                                                                 "new TerrainStamp() { file = \"a\"; };")
                                       : world_from_source("a");
        assert_near(download_error(made, 0, 630, 300), 300 - download_ground(DOWNLOAD_WEST + 630, DOWNLOAD_NORTH - 300),
                    0.01);
        assert_near(download_error(made, 0, 590, 300), 0, 0.1);
        assert_near(download_error(made, 0, 680, 300), 0, 0.1);
        world_file_close(&made);
    }
}

TEST(a_wall_at_a_tiles_edge_grows_no_spike) {
    test_raster tile = tile_on(4326, 0, 0.0001, 40, 40);
    for (int i = 0; i < 40 * 40; i++) tile.samples[i] = i % 40 == 39 ? 130 : 100;
    download_save(tile, "a.tif", "Float32");
    world_file made = world_from_source("a.tif");
    for (int x = 120; x < 190; x++) assert_in_range(world_height(made.content, 0, x, 0), 95, 134);
    world_file_close(&made);
}

TEST(a_far_finer_tile_is_refused_for_one_stamp_and_kept_whole_on_the_command_line) {
    download_save(download_tile(0, 0, 40, 120), "a/survey.tif", "Float32");
    test_raster fine = download_tile(4800, 0, 0.5, 400);
    fine.samples[200 * 400 + 200] += 50;
    download_save(fine, "a/lidar.tif", "Float32");
    write_text_file("a.mis", "new TerrainStamp() { file = \"a\"; };");
    assert_contains(world_refusal("a.mis"), "a/lidar.tif is too fine to share one grid with a/survey.tif");
    world_file made = world_from_source("a");
    const object *own = mission_find(made.content->now.objects, "Land2");
    assert_string_equal(object_text(own, "size"), "199.5 199.5");
    assert_null(object_find_field(own, "falloff"));
    for (int east = 4740; east < 4840; east += 2) assert_near(download_error(made, 0, east, 100), 0, 0.3);
    world_file_close(&made);
}

RUN_CASES(CASE(tiles_that_touch_at_different_spacings_join_at_every_level),
          CASE(tiles_of_one_spacing_join_although_their_lattices_differ),
          CASE(tiles_that_overlap_on_different_maps_join_at_every_level),
          CASE(tiles_that_touch_as_stamps_of_their_own_join_at_every_level),
          CASE(an_overlapping_tile_as_a_stamp_of_its_own_leaves_no_shelf),
          CASE(a_finer_tile_on_another_map_ends_at_its_own_edge), CASE(tiles_join_along_the_edge_of_their_data),
          CASE(a_real_gap_shows_the_ground_below), CASE(a_wall_at_a_tiles_edge_grows_no_spike),
          CASE(a_far_finer_tile_is_refused_for_one_stamp_and_kept_whole_on_the_command_line))
