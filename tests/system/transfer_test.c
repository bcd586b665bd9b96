/* Files into and out of a served world. */
#include "base/file.h"
#include "support/pictures.h"
#include "support/rasters.h"

#include <signal.h>
#include <sqlite3.h>
#include <sys/stat.h>

static double rough(int column, int row) {
    return 700 + 0.31 * column - 0.17 * row + 2 * sin(column * row * 0.7);
}

static int count_rows(const char *table) {
    sqlite3 *file;
    sqlite3_stmt *query;
    assert_int_equal(sqlite3_open_v2("test.world", &file, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    sqlite3_busy_timeout(file, 10000);
    assert_int_equal(sqlite3_prepare_v2(file, text_of("SELECT count(*) FROM %s", table), -1, &query, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(query), SQLITE_ROW);
    int count = sqlite3_column_int(query, 0);
    sqlite3_finalize(query);
    sqlite3_close(file);
    return count;
}

static void await_no_assets(void) {
    for (double patience = 0; count_rows("assets") + count_rows("blocks");) keep_waiting(&patience, "the upload to go");
}

TEST(an_uploaded_file_is_stored_once_and_outlives_its_source_and_a_crash) {
    served world = serve_mission("");
    test_raster source = raster_make(301, 260, rough), small = raster_make(11, 11, rough);
    raster_save(&source, "hill.tif", "GTiff", "Float32");
    process *client = start_ctl(world, NULL), *other = start_ctl(world, NULL);
    const json_t *notes = json_object_get(ask(client, "new TerrainStamp Hill file=hill.tif"), "notes");
    assert_contains(json_string_value(json_array_get(notes, 0)), "read hill.tif: GTiff, 301 x 260 samples");
    ask(other, "export heights out.tif -150 -129 150 130");
    test_raster exported = raster_load("out.tif");
    assert_near(raster_difference(&exported, &source), 0, 0.006);
    ask(other, "new TerrainStamp Twin file=hill.tif position=\"1000 0\"");
    assert_int_equal(count_rows("assets"), 1);

    raster_save(&small, "hill.tif", "GTiff", "Float32");
    ask(client, "set Hill.file hill.tif"); /* read afresh, and the size follows */
    assert_string_equal(ask_field(other, "Hill.size"), "10 10");
    file_remove("hill.tif");
    process_finish(world.server, SIGKILL);
    world = serve(WORDS("test.world"));
    client = start_ctl(world, NULL);
    assert_near(ask_height(client, 5, 5), rough(10, 0), 0.006);
    assert_near(ask_height(client, 1150, 130), rough(300, 0), 0.006);
    stop_serving(world);
}

TEST(an_upload_that_is_interrupted_or_never_used_leaves_nothing_behind) {
    served world = serve_mission("");
    test_raster large = raster_make(3000, 3000, rough), small = raster_make(11, 11, rough);
    raster_save_raw(&large, "large.r32", 4, false);
    raster_save(&small, "small.tif", "GTiff", "Float32");
    process *client = start_ctl(world, NULL);
    assert_contains(ask_error(client, "new TerrainStamp A file=small.tif generator=flat"),
                    "both a file and a generator");
    assert_int_equal(count_rows("assets"), 1);
    process_finish(client, 0);
    await_no_assets();

    for (int crash = 0; crash < 2; crash++) {
        client = start_ctl(world, NULL);
        /* The mask is never found, so the edit cannot succeed however late the interruption comes. */
        process_write_line(client, "new TerrainStamp A file=large.r32 mask=nowhere.png");
        for (double patience = 0; !count_rows("blocks");) keep_waiting(&patience, "the upload to start");
        if (crash) process_finish(world.server, SIGKILL);
        assert_int_not_equal(process_finish(client, crash ? SIGKILL : SIGINT), 0);
        if (crash) world = serve(WORDS("test.world"));
        await_no_assets();
    }
    stop_serving(world);
    struct stat facts;
    assert_true(stat("test.world", &facts) == 0 && facts.st_size < 110000 && count_rows("edits") == 0);
}

TEST(export_then_import_gives_the_same_ground_in_every_format) {
    served world =
        serve_mission("new TerrainStamp() { generator = ridged; size = 9000 9000; heightRange = -70 400; };");
    process *client = start_ctl(world, NULL);
    ask(client, "raise 0 0 99 80");
    ask(client, "export heights first.tif -512 -768 512 768"); /* 2 x 3 tiles */
    test_raster first = raster_load("first.tif");
    assert_true(first.width == 1025 && first.height == 1537);
    static const char *const formats[] = {"tif", "png", "r16", "r32", "exr"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const json_t *range =
            json_object_get(ask(client, "export heights out.%s -512 -768 512 768", formats[i]), "range");
        assert_int_equal(range != NULL, i == 1 || i == 2);
        const char *fields = formats[i][0] == 'r' ? "rawSize=\"1025 1537\"" : "";
        if (i == 2) {
            fields = text_of("%s heightRange=\"%.3f %.3f\"", fields, json_real_value(json_array_get(range, 0)),
                             json_real_value(json_array_get(range, 1)));
        }
        ask(client, "new TerrainStamp Copy file=out.%s position=\"20000 0\" %s", formats[i], fields);
        ask(client, "export heights second.tif 19488 -768 20512 768");
        test_raster second = raster_load("second.tif");
        assert_near(raster_difference(&first, &second), 0, 0);
        ask(client, "delete Copy");
    }
    for (int tile = 0; tile < 6; tile++) { /* each with a range of its own, and its edges repeated */
        int x = tile % 2 * 512 - 512, y = tile / 2 * 512 - 768;
        ask(client, "export heights tile_x%d_y%d.png %d %d %d %d", tile % 2, tile / 2, x, y, x + 512, y + 512);
    }
    ask(client, "new TerrainStamp Tiles file=tile_*.png position=\"20000 0\"");
    ask(client, "export heights second.tif 19488 -768 20512 768");
    test_raster joined = raster_load("second.tif");
    assert_near(raster_difference(&first, &joined), 0, 0);

    ask(client, "set Tiles file=out.r32 rawSize=\"1025 1537\" encoding=f32le");
    ask(client, "set Tiles.file out.r32"); /* read as before */
    ask(client, "set Tiles.file out.exr"); /* but another file is not */
    assert_string_equal(ask_field(client, "Tiles.encoding"), "");
    assert_contains(ask_error(client, "export heights cut.png 0 0 9 9 range=\"0 1\""), "would cut them off");
    assert_false(file_exists("cut.png"));
    ask(client, "export heights given.png 0 0 9 9 range=\"0 655.35\"");
    test_raster given = raster_load("given.png");
    assert_near(raster_at(&given, 0, 9), 100 * ask_height(client, 0, 0), 0.5);
    stop_serving(world);
}

TEST(the_overview_map_is_north_up_and_lit_from_the_north_west) {
    served world = serve_mission("");
    process *client = start_ctl(world, NULL);
    ask(client, "raise 100 100 80 30");
    ask(client, "export map map.png -200 -200 200 200 step=2");
    image map_view = image_load_png("map.png");
    assert_int_equal(map_view.width, 201);
    int level = image_pixel(map_view, 50, 150)[1];
    assert_true(image_pixel(map_view, 136, 36)[1] > level + 15 && image_pixel(map_view, 164, 64)[1] < level - 15);
    stop_serving(world);
}

static double height_on_globe(double longitude, double latitude) {
    return 1000 + 1200 * (longitude - 1) + 600 * (latitude - 42);
}

static void save_srtm_tile(int longitude) {
    test_raster tile = raster_make(1201, 1201, NULL);
    for (int i = 0; i < 1201 * 1201; i++) {
        int column = i % 1201, row = i / 1201;
        tile.samples[i] = round(height_on_globe(longitude + column / 1200.0, 43 - row / 1200.0) + 0.25);
    }
    raster_save_raw(&tile, text_of("tiles/N42E00%d.hgt", longitude), 2, true);
}

static double one_peak(int column, int row) {
    return 9000 - hypot(column - 130, row - 60);
}

TEST(a_folder_of_srtm_tiles_is_seamless_and_a_lidar_inset_lands_at_its_true_place) {
    mkdir("tiles", 0700);
    save_srtm_tile(1), save_srtm_tile(2);
    write_text_file("tiles/README.txt", "not a raster");
    double peak[] = {2.31, 42.77};
    raster_convert_point(4326, 32631, peak);
    test_raster inset = raster_make(201, 201, one_peak);
    raster_place(&inset, 32631, peak[0] - 130.5, peak[1] + 60.5, 1);
    raster_save(&inset, "tiles/0_lidar.tif", "GTiff", "Float32");
    served world = serve(WORDS("tiles/"));
    assert_true(file_exists("tiles.world"));
    process *client = start_ctl(world, NULL);
    assert_near(number_in(ask(client, "where 0 0"), "lon"), 2, 1e-8);
    for (int step = -20; step <= 20; step++) {
        double longitude = 2 + step * 0.0003, latitude = 42.5 + step * 0.02;
        const json_t *place = ask(client, "locate %.6f %.6f", latitude, longitude);
        double x = number_in(place, "x"), y = number_in(place, "y");
        assert_near(ask_height(client, x, y), height_on_globe(longitude, latitude), 0.6);
        assert_near(number_in(ask(client, "where %.4f %.4f", x, y), "lat"), latitude, 1e-8);
    }
    const json_t *place = ask(client, "locate 42.77 2.31");
    double x = number_in(place, "x"), y = number_in(place, "y");
    for (int side = 0; side < 4; side++) { /* a ring of equal height shows any shift */
        assert_near(ask_height(client, x + 30 * cos(side * M_PI / 2), y + 30 * sin(side * M_PI / 2)), 8970, 0.05);
    }

    ask(client, "delete Land2");
    assert_near(ask_height(client, x, y), height_on_globe(2.31, 42.77), 0.6);
    ask(client, "new TerrainStamp Again file=tiles/0_lidar.tif");
    assert_near(ask_height(client, x + 30, y), 8970, 0.05);
    stop_serving(world);
}

RUN_CASES(CASE(an_uploaded_file_is_stored_once_and_outlives_its_source_and_a_crash),
          CASE(an_upload_that_is_interrupted_or_never_used_leaves_nothing_behind),
          CASE(export_then_import_gives_the_same_ground_in_every_format),
          CASE(the_overview_map_is_north_up_and_lit_from_the_north_west),
          CASE(a_folder_of_srtm_tiles_is_seamless_and_a_lidar_inset_lands_at_its_true_place))
