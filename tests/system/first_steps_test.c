/* What someone with a folder of tiles types first. */
#include "base/file.h"
#include "support/pictures.h"
#include "support/rasters.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SERVER "terrane-server", "--listen", "127.0.0.1:0"
#define FIELD                                                                                                          \
    "new Terrain(Ground) { baseHeight = 100; };"                                                                       \
    "new TerrainMaterial(Grass) {}; new TerrainMaterial(Gravel) { slopeRange = \"89 90\"; };"

static double plateau(int column, int row) {
    return 500 + 0.001 * (column + row);
}

/* Its centre sample lies at that latitude and longitude. */
static void save_tile(const char *path, double latitude, double longitude) {
    test_raster tile = raster_make(33, 33, plateau);
    raster_place(&tile, 4326, longitude - 0.0165, latitude + 0.0165, 0.001);
    raster_save(&tile, path, "GTiff", "Float32");
}

TEST(a_folder_is_served_from_inside_with_a_screenshot_in_it) {
    assert_true(mkdir("srtm", 0700) == 0 && chdir("srtm") == 0);
    save_tile("tile.tif", 42.5, 1.5);
    image_save_plain("view.png", 16, 0x3070c0);
    for (int round = 0; round < 2; round++) {
        served world = serve(WORDS("."));
        assert_near(ask_height(start_ctl(world, NULL), 0, 0), plateau(16, 16), 0.01);
        if (!round) assert_contains(process_errors(world.server), "view.png: a picture without a place");
        stop_serving(world);
    }
    served world = serve(WORDS("tile.tif", "view.png")); /* named, so meant */
    assert_contains(process_errors(world.server), "the photograph is stretched over the ground");
    stop_serving(world);
}

static double sea_level(int column, int row) {
    return (column + row) % 2;
}

TEST(a_renamed_tile_and_a_far_one_are_explained) {
    test_raster tile = raster_make(1201, 1201, sea_level);
    raster_save_raw(&tile, "andorra.hgt", 2, true);
    assert_contains(expect_failure(1, WORDS(SERVER, "andorra.hgt")), "like N42E001.hgt");
    save_tile("north.tif", 45, 10);
    save_tile("south.tif", -45, 10);
    assert_contains(expect_failure(1, WORDS(SERVER, "north.tif", "south.tif")),
                    "south.tif lies 10008 km from north.tif, too far");
}

TEST(adopting_makes_no_new_world) {
    save_tile("old.tif", 42.5, 1.5);
    stop_serving(serve(WORDS("old.tif")));
    assert_int_equal(rename("old.tif", "new.tif"), 0);
    assert_contains(expect_failure(1, WORDS(SERVER, "new.tif", "--adopt")), "--world OLD.world");
    assert_false(file_exists("new.world"));
    stop_serving(serve(WORDS("new.tif", "--adopt", "--world", "old.world")));
}

TEST(a_colour_means_the_same_on_either_scale) {
    static const char *const cases[][3] = {{"Sun.color", "1 0.6 0.2", "255 153 51"},
                                           {"Level.fogColor", "0.8 0.4 0.2", "204 102 51"},
                                           {"Grass.color", "1 0.2 0.4", "255 51 102"},
                                           {"Pond.baseColor", "0.8 0.2 0.4", "204 51 102"}};
    served world = serve_mission(FIELD "new WaterBlock(Pond) { position = \"40 60 110\"; scale = \"80 120 20\"; };");
    process *client = start_headless(world, "64x48");
    ask(client, "set Level visibleDistance=500");
    ask(client, "quality low");
    ask(client, "goto 0 0 130 0 -20");
    image before = image_take(client);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ask(client, "set %s %s", cases[i][0], cases[i][1]);
        image fractions = image_take(client);
        CHECK(image_count_different(before, fractions, 6) > 50, "%s does not show", cases[i][0]);
        ask(client, "set %s %s", cases[i][0], cases[i][2]);
        before = image_take(client);
        CHECK(image_count_different(before, fractions, 2) == 0, "%s differs by its scale", cases[i][0]);
    }
    ask(client, "set Sun.color 1.2 0.6 0.2"); /* brighter, and not nearly black */
    assert_true(image_mean(image_take(client), 8, 40, 4, 0) >= image_mean(before, 8, 40, 4, 0));

    ask(client, "goto 5000 0 60");
    assert_contains(answer_text(ask(client, "screenshot under.png")), "40.0 m under the ground");
    stop_serving(world);
}

TEST(nothing_runs_if_a_later_word_is_no_command) {
    served world = serve_mission(FIELD);
    process *client = start_ctl(world, NULL);
    ask(client, "raise 0 0 10 5");
    assert_contains(expect_failure(1, WORDS("terrane-ctl", "--server", world.address, "undo", "28")), "usage: undo");
    assert_contains(expect_failure(1, WORDS("terrane-ctl", "--server", world.address, "--keep-going", "undo", "28")),
                    "usage: undo");
    assert_contains(expect_failure(1, WORDS("terrane-ctl", "--server", world.address, "raise 0 0 10 5", "hieght 0 0")),
                    "did you mean height?");
    assert_near(ask_height(client, 0, 0), 105, 0);
    stop_serving(world);
}

static void expect_position(process *client, double x, double y, double z) {
    double patience = 0;
    for (;; keep_waiting(&patience, "the viewpoint to be told")) {
        json_t *place = json_object_get(json_array_get(json_object_get(ask(client, "who"), "people"), 0), "position");
        double apart = 0;
        for (size_t i = 0; i < 3; i++)
            apart += fabs(json_number_value(json_array_get(place, i)) - (double[]){x, y, z}[i]);
        if (apart < 0.5) return;
    }
}

TEST(places_are_taken_as_people_paste_them) {
    save_tile("tile.tif", -33.5, -70.25);
    served world = serve(WORDS("tile.tif"));
    process *client = start_ctl(world, NULL);
    static const char *const centres[] = {"-33.5 -70.25", "-33.5, -70.25",     "\"-33.5, -70.25\"",
                                          "-33.5,-70.25", "33.5S 70.25W",      "s33.5 w70.25",
                                          "70.25W 33.5S", "33.5° S, 70.25° W", "33°30\\'S 70°14\\'59.9999\\\"W"};
    for (size_t i = 0; i < COUNT_OF(centres); i++) {
        const json_t *place = ask(client, "locate %s", centres[i]);
        CHECK(hypot(number_in(place, "x"), number_in(place, "y")) < 0.1, "%s is elsewhere", centres[i]);
    }
    static const char *const mistakes[] = {"33.5", "33,5 70,25", "33S 70N", "70W 33E", "-33S 70W", "91 0", "33-70"};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_contains(ask_error(client, text_of("locate %s", mistakes[i])), "expected a latitude");

    ask(client, "goto lat=33.5S lon=-70.25 above=300 90 -10");
    expect_position(client, 0, 0, plateau(16, 16) + 300);
    assert_null(json_object_get(ask(client, "goto 10 20 +700"), "notes"));
    expect_position(client, 10, 20, 700);
    assert_contains(answer_text(ask(client, "goto 0 0 300")), "200.0 m under the ground");
    assert_contains(ask_error(client, "goto 0 0 700 above=5"), "usage: goto");
    assert_contains(ask_error(client, "goto lat=-33.5"), "usage: goto");
    assert_contains(ask_error(client, "goto"), "usage: goto");
    stop_serving(world);
}

TEST(fields_and_classes_are_easy_to_find) {
    served world = serve_mission(FIELD);
    process *client = start_ctl(world, NULL);
    assert_contains(ask_error(client, "set Level.viewDistance 9000"), "did you mean visibleDistance?");
    const json_t *fields = json_object_get(ask(client, "get Ground"), "fields");
    assert_string_equal(json_string_value(json_object_get(fields, "baseHeight")), "100");
    assert_string_equal(json_string_value(json_object_get(fields, "heightPrecision")), "0.01");
    assert_contains(ask_error(client, "get Nobody"), "no object named");
    ask(client, "set Sun.azimuth=250.5");
    assert_string_equal(ask_field(client, "Sun.azimuth"), "250.5");
    ask(client, "set Sun.color=1 0.5 0");
    assert_string_equal(ask_field(client, "Sun.color"), "1 0.5 0");
    assert_contains(ask_error(client, "set Sun.azimuth"), "usage: set");
    assert_contains(answer_text(ask(client, "new Water Lake")), "did you mean WaterPlane or WaterBlock?");
    assert_null(json_object_get(ask(client, "new Game_Water Well"), "notes"));
    assert_null(json_object_get(ask(client, "new WaterBlock Pond"), "notes"));
    stop_serving(world);
}

TEST(a_road_runs_from_the_ground_and_is_one_step_to_undo) {
    served world = serve_mission(FIELD);
    process *client = start_ctl(world, NULL);
    assert_contains(ask_error(client, "ramp 0 0 ground 200 0 120 8 material=Tar"), "no material named");
    assert_near(ask_height(client, 100, 0), 100, 0);
    ask(client, "ramp 0 0 ground 200 0 120 8 material=Gravel");
    assert_near(ask_height(client, 100, 0), 110, 0.01);
    for (int x = 0; x <= 200; x += 25) {
        assert_true(ask_material_share(client, x, 3, "Gravel") > 0.95);
        assert_near(ask_material_share(client, x, 7, "Gravel"), 0, 0);
    }
    ask(client, "undo");
    assert_near(ask_height(client, 100, 0), 100, 0);
    assert_near(ask_material_share(client, 100, 0, "Gravel"), 0, 0);
    assert_contains(ask_error(client, "raise 0 0 2000 300"), "new TerrainStamp");
    stop_serving(world);
}

TEST(a_refused_export_names_one_that_works) {
    served world = serve_mission(FIELD);
    process *client = start_ctl(world, NULL);
    assert_contains(ask_error(client, "export heights a.raw -50 -50 50 50 step=30"), "corners -50 -50 70 70");
    assert_near(number_in(ask(client, "export heights a.raw -50 -50 70 70 step=30"), "width"), 5, 0);
    struct stat saved;
    assert_true(stat("a.raw", &saved) == 0 && saved.st_size == 5 * 5 * 2);
    assert_contains(ask_error(client, "export heights a.tif 0 0 80000 100"), "such as step=4");
    assert_contains(ask_error(client, "export map a.png 0 0 80001 10"), "step=3 with the corners 0 0 80001 12");
    assert_contains(ask_error(client, "export splat a.png 0 0 10000 100"), "such as step=4");
    stop_serving(world);
}

TEST(a_token_needs_no_flag_and_a_script_that_is_kicked_fails) {
    served world = serve_mission(FIELD);
    process *admin = start_ctl(world, NULL), *guest = start_person(world, "Guest");
    ask(guest, "height 0 0");
    ask(admin, "kick Guest");
    json_t *answer = NULL;
    for (double patience = 0; !json_is_false(json_object_get(answer, "ok")); keep_waiting(&patience, "the kick")) {
        json_decref(answer);
        process_write_line(guest, "whoami");
        const char *line = process_read_line(guest);
        CHECK(line, "it ended without a word");
        answer = json_loads(line, 0, NULL);
    }
    assert_contains(answer_text(answer), "kick");
    json_decref(answer);
    assert_int_equal(process_finish(guest, 0), 1);

    const char *token = json_string_value(json_object_get(ask(admin, "invite editor"), "token"));
    process *invited = process_start(
        WORDS("terrane-client", token, "--headless", "--size", "16x16", "--identity", "new", "--json", "-c", "whoami"),
        NULL);
    assert_contains(process_read_line(invited), "\"role\":\"editor\"");
    assert_int_equal(process_finish(invited, 0), 0);
    stop_serving(world);
}

RUN_CASES(CASE(a_token_needs_no_flag_and_a_script_that_is_kicked_fails),
          CASE(a_folder_is_served_from_inside_with_a_screenshot_in_it),
          CASE(a_renamed_tile_and_a_far_one_are_explained), CASE(adopting_makes_no_new_world),
          CASE(a_colour_means_the_same_on_either_scale), CASE(nothing_runs_if_a_later_word_is_no_command),
          CASE(places_are_taken_as_people_paste_them), CASE(fields_and_classes_are_easy_to_find),
          CASE(a_road_runs_from_the_ground_and_is_one_step_to_undo), CASE(a_refused_export_names_one_that_works))
