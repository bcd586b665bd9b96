#include "support/programs.h"
#include "support/rasters.h"

#include <signal.h>
#include <stdio.h>

#define HILL(z) "new TerrainStamp(Hill) { generator = flat; position = 0 0 " #z "; };\n"

static void save(const char *objects) {
    write_text_file("test.mis", text_of("new SimGroup(MissionGroup) {\n%s\n};\n", objects));
}

/* Returns the answer as text. */
static const char *reload(process *client, const char *objects, bool should_change) {
    if (objects) save(objects);
    json_t *answer = ask(client, "reload");
    const char *text = answer_text(answer);
    CHECK(json_is_true(json_object_get(answer, "changed")) == should_change, "reload gave %s", text);
    return text;
}

static double count_edits(process *client) {
    return number_in(ask(client, "status"), "edits");
}

TEST(only_the_files_changes_are_applied_as_one_edit_and_the_file_wins_a_conflict) {
    served world = serve_mission("new Sun(Sun) { azimuth = 10; elevation = 20; }; " HILL(
        5) "new TSStatic() { shapeName = oak; scale = 1; };"
           "new TSStatic(Gone); new TSStatic(Felled); new TSStatic(Revived);");
    process *client = start_ctl(world, NULL), *other = start_ctl(world, NULL);
    assert_near(ask_height(other, 0, 0), 5, 0);
    const char *live[] = {"raise 0 0 9 2",   "set Sun azimuth=11 elevation=21 brightness=3",
                          "set #4.tag mine", "new TSStatic Made",
                          "delete Felled",   "delete Revived"};
    for (size_t i = 0; i < COUNT_OF(live); i++) ask(client, "%s", live[i]);
    reload(client, NULL, false);
    const char *notes = reload(client,
                               "new Sun(Sun) { azimuth = 10; elevation = 40; }; " HILL(
                                   50) "new TSStatic() { shapeName = elm; };"
                                       "new TSStatic() { shapeName = oak; scale = 2; }; new TSStatic(Felled); new "
                                       "TSStatic(Revived) { a = 1; };",
                               true);
    assert_near(count_edits(client), 7, 0);
    assert_near(ask_height(other, 0, 0), 52, 0);
    const char *fields[][2] = {{"Sun.azimuth", "11"}, {"Sun.elevation", "40"}, {"Sun.brightness", "3"},
                               {"#4.scale", "2"},     {"#4.tag", "mine"},      {"Revived.a", "1"}};
    for (size_t i = 0; i < COUNT_OF(fields); i++) assert_string_equal(ask_field(other, fields[i][0]), fields[i][1]);
    ask(other, "set Made.a 1");
    assert_contains(ask_error(other, "get Gone.a"), "no object named");
    assert_contains(ask_error(other, "get Felled.a"), "no object named");
    assert_contains(notes, "Sun.elevation was changed both in the world and in the file");
    assert_contains(process_errors(world.server), "the file's \"40\" replaces \"21\"");
    assert_null(strstr(notes, "azimuth"));
    ask(other, "verify");

    process_finish(world.server, SIGKILL);
    world = serve(WORDS("test.mis"));
    client = start_ctl(world, NULL);
    reload(client, NULL, false);
    assert_near(ask_height(client, 0, 0), 52, 0);
    stop_serving(world);
}

TEST(a_file_with_an_error_changes_nothing_on_reload_or_on_start) {
    served world = serve_mission(HILL(5));
    process *client = start_ctl(world, NULL);
    const char *cases[][2] = {
        {HILL(9) "new Sun() { azimuth = \"1,5\"; };", "test.mis:3:23: #3.azimuth is \"1,5\""},
        {HILL(9) "new TerrainStamp() { file = \"no.png\"; };", "test.mis:3:29: cannot read no.png"},
        {HILL(9) "new Sun(", "test.mis:4:1: expected"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save(cases[i][0]);
        assert_contains(ask_error(client, "reload"), cases[i][1]);
    }
    assert_near(count_edits(client), 0, 0);
    stop_serving(world);
    for (int mended = 0; mended < 2; mended++) {
        world = serve(WORDS("test.mis"));
        assert_contains(process_errors(world.server),
                        mended ? "applied the source's changes as edit 1" : "stays as it is");
        assert_near(ask_height(start_ctl(world, NULL), 0, 0), mended ? 9 : 5, 0);
        stop_serving(world);
        save(HILL(9));
    }
}

static double lift;

static double plateau(int column, int row) {
    return lift + 0 * column * row;
}

static void save_plateau(double metres) {
    lift = metres;
    test_raster heights = raster_make(9, 9, plateau);
    raster_save(&heights, "new.tif", "GTiff", "Float32");
    assert_int_equal(rename("new.tif", "land.tif"), 0);
}

static void await_height(process *client, double expected) {
    for (double patience = 0; ask_height(client, 0, 0) != expected;) keep_waiting(&patience, "the file to be noticed");
}

TEST(a_watched_mission_follows_its_text_and_its_files_and_outlives_them) {
    save_plateau(10);
    save("new TerrainStamp(Land) { file = \"land.tif\"; };");
    served world = serve(WORDS("test.mis", "--watch"));
    process *client = start_ctl(world, NULL);
    save_plateau(20);
    await_height(client, 20);
    save("new TerrainStamp(Land) { file = \"land.tif\"; opacity = oops; };");
    for (double patience = 0; !strstr(process_errors(world.server), "oops");) keep_waiting(&patience, "the warning");
    assert_int_equal(remove("land.tif"), 0);
    save("new TerrainStamp(Land) { file = \"land.tif\"; opacity = 0.5; };");
    await_height(client, 10);
    assert_contains(process_errors(world.server), "land.tif has gone; Land.file keeps the world's copy");
    save_plateau(60);
    await_height(client, 30);
    assert_near(count_edits(client), 3, 0);
    stop_serving(world);
}

TEST(a_world_of_elevation_files_follows_them_too) {
    for (int round = 1; round <= 2; round++) {
        save_plateau(10 * round);
        served world = serve(WORDS("land.tif"));
        process *client = start_ctl(world, NULL);
        ask(client, "raise 0 0 3 1");
        assert_near(ask_height(client, 0, 0), 11 * round, 0);
        stop_serving(world);
    }
}

TEST(strokes_are_dropped_only_by_force_and_what_was_made_live_outlives_its_group) {
    served world = serve_mission("new SimGroup(Old) { new BrushLayer(Roads); new BrushLayer(Empty); };" HILL(0));
    process *client = start_ctl(world, NULL);
    const char *live[] = {"raise 0 0 9 1 layer=Roads", "raise 0 0 9 2", "new TSStatic Made", "move Made into Old"};
    for (size_t i = 0; i < COUNT_OF(live); i++) ask(client, "%s", live[i]);
    reload(client, "new SimGroup(Old) { new BrushLayer(Roads); };" HILL(0) "new BrushLayer(Top);", true);
    assert_near(ask_height(client, 0, 0), 3, 0);
    save(HILL(10));
    assert_contains(ask_error(client, "reload"),
                    "Roads, which holds strokes; put it back, or drop them with `reload force=1`");
    assert_near(ask_height(client, 0, 0), 3, 0);
    process *forcing = process_start(WORDS("terrane-ctl", "--server", world.address, "reload", "force=1"), NULL);
    assert_int_equal(process_finish(forcing, 0), 0);
    assert_contains(process_errors(forcing), "Made is kept");
    assert_near(ask_height(client, 0, 0), 12, 0);
    ask(client, "raise 0 0 9 1 layer=Brushwork");
    stop_serving(world);
}

TEST(a_reload_of_thousands_of_objects_reaches_clients_and_a_field_travels_alone) {
    served world = serve_mission("");
    process *client = start_ctl(world, NULL), *other = start_ctl(world, NULL);
    ask(other, "wait");
    buffer many = {0};
    for (int i = 0; i < 5000; i++)
        buffer_print(&many, "new TSStatic(T%d) { shapeName = \"art/shapes/trees/oak_%d.dae\"; };\n", i, i);
    reload(client, buffer_text(&many), true);
    buffer_free(&many);
    assert_string_equal(ask_field(other, "T4999.shapeName"), "art/shapes/trees/oak_4999.dae");
    double before = number_in(ask(other, "stats"), "bytes_received");
    ask(client, "set T7.age 12");
    assert_string_equal(ask_field(other, "T7.age"), "12");
    assert_in_range(number_in(ask(other, "stats"), "bytes_received") - before, 1, 300);
    stop_serving(world);
}

TEST(reloading_needs_an_admin_and_a_source) {
    save("");
    served world = serve(WORDS("test.mis", "--guests", "edit"));
    assert_contains(ask_error(start_ctl(world, WORDS("--identity", "guest")), "reload"), "needs an admin");
    stop_serving(world);
    world = serve(WORDS("test.world"));
    assert_contains(ask_error(start_ctl(world, NULL), "reload"), "start it on the mission");
    assert_contains(ask_error(start_ctl(world, WORDS("--identity", "guest")), "export mission a.mis"),
                    "needs an editor");
    stop_serving(world);
}

RUN_CASES(CASE(only_the_files_changes_are_applied_as_one_edit_and_the_file_wins_a_conflict),
          CASE(a_file_with_an_error_changes_nothing_on_reload_or_on_start),
          CASE(a_watched_mission_follows_its_text_and_its_files_and_outlives_them),
          CASE(a_world_of_elevation_files_follows_them_too),
          CASE(strokes_are_dropped_only_by_force_and_what_was_made_live_outlives_its_group),
          CASE(a_reload_of_thousands_of_objects_reaches_clients_and_a_field_travels_alone),
          CASE(reloading_needs_an_admin_and_a_source))
