/* Roads, as people use them. */
#include "base/bounds.h"
#include "support/programs.h"

#define LAND                                                                                                           \
    "new TerrainStamp(Land) { generator = hills; featureSize = 400; heightRange = 0 30; size = 400000 400000; };"

static double coordinate(const json_t *answer, size_t point, size_t axis) {
    return json_number_value(json_array_get(json_array_get(json_object_get(answer, "points"), point), axis));
}

static const char *path_text(process *client, const char *name) {
    return answer_text(ask(client, "path %s step=25", name));
}

TEST(path_gives_the_centre_line_in_even_steps_and_its_end) {
    served world = serve_mission("new TerrainRoad(R) { points = \"0 0 1; 6 8 2\"; };");
    process *client = start_ctl(world, NULL);
    json_t *answer = ask(client, "path R step=4");
    assert_int_equal(json_array_size(json_object_get(answer, "points")), 4);
    assert_near(number_in(answer, "length"), 10, 0);
    assert_near(number_in(answer, "steepest"), 10, 0);
    assert_true(coordinate(answer, 1, 0) == 2.4 && coordinate(answer, 1, 2) == 1.4 && coordinate(answer, 3, 1) == 8);
    assert_int_equal(json_array_size(json_object_get(ask(client, "path R"), "points")), 11);
    assert_contains(ask_error(client, "path Sun"), "only roads and rivers have a path");
    assert_contains(ask_error(client, "path R step=0"), "step");
    assert_contains(ask_error(client, "drape Sun"), "only roads, rivers and groups of them");
    stop_serving(world);
}

TEST(bad_points_change_nothing) {
    served world = serve_mission("new TerrainRoad(R) { points = \"0 0 1; 60 0 2\"; }; new StampGroup(G);");
    process *client = start_ctl(world, NULL);
    static const char *const cases[][2] = {{"new TerrainRoad A", "has no points"},
                                           {"new TerrainRoad A points=\"1 1\"", "A.points has one point"},
                                           {"set R points=\"1 1; 1 1\"", "repeats the place 1 1"},
                                           {"set R points=\"1 1; NaN 1\"", "as point 2"},
                                           {"set R points=\"\"", "has no points"},
                                           {"move R into G", "cannot lie inside the StampGroup"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_contains(ask_error(client, cases[i][0]), cases[i][1]);
    assert_near(number_in(ask(client, "status"), "edits"), 0, 0);
    assert_contains(answer_text(ask(client, "new TerrainRoad Over points=\"30 -9 5; 30 9 5\"")),
                    "heights differ by 3.5 m");
    stop_serving(world);
}

TEST(a_road_is_an_ordinary_edit_for_undo_export_reload_and_restart) {
    served world = serve_mission(LAND);
    process *client = start_ctl(world, NULL), *watcher = start_ctl(world, NULL);
    ask(watcher, "goto 200 0");
    ask(watcher, "set Level.visibleDistance 600");
    ask(watcher, "wait");
    double bare = ask_height(client, 200, 30);
    ask(client, "new TerrainRoad R points=\"0 0; 200 30; 400 0 25; 700 90\" maxGrade=4");
    const char *laid = path_text(client, "R");
    double on_road = ask_height(client, 200, 30);
    ask(client, "raise 200 30 60 9");
    assert_near(ask_height(watcher, 200, 30), on_road, 0);
    ask(client, "set Land.position \"0 0 6\"");
    ask(client, "drape R");
    assert_true(fabs(ask_height(watcher, 200, 30) - on_road) > 0.5);
    ask(watcher, "verify");
    ask(client, "undo");
    assert_string_equal(path_text(client, "R"), laid);
    ask(client, "export mission copy.mis");
    assert_false(json_is_true(json_object_get(ask(client, "reload"), "changed")));
    served copy = serve((const char *[]){"copy.mis", NULL});
    assert_string_equal(path_text(start_ctl(copy, NULL), "R"), laid);
    stop_serving(copy);
    for (int i = 0; i < 3; i++) ask(client, "undo");
    assert_near(ask_height(watcher, 200, 30), bare, 0);
    ask(watcher, "verify");
    ask(client, "redo");
    stop_serving(world);
    world = serve((const char *[]){"test.world", NULL});
    assert_near(ask_height(start_ctl(world, NULL), 200, 30), on_road, 0);
    stop_serving(world);
}

static const char *row_of_points(int count, int step_m, int moved) {
    SCOPED(buffer) text = {0};
    for (int i = 0; i < count; i++) buffer_print(&text, "%d %d %d;", i * step_m, 10 * (i == moved), i % 2);
    return text_of("%s", buffer_text(&text));
}

TEST(protection_holds_only_the_stretch_that_crosses_it) {
    served world = serve_mission_with(text_of("new TerrainRoad(R) { points = \"%s\"; };", row_of_points(30, 50, -1)),
                                      (const char *[]){"--guests", "edit", NULL});
    process *admin = start_ctl(world, NULL), *guest = start_person(world, "bob");
    ask(admin, "protect Yard 90 -20 110 20");
    ask(guest, "set R points=\"%s\"", row_of_points(30, 50, 20));
    assert_contains(ask_error(guest, text_of("set R points=\"%s\"", row_of_points(30, 50, 2))), "Yard");
    assert_contains(ask_error(guest, "set R.width 9"), "Yard");
    assert_contains(ask_error(guest, "delete R"), "Yard");
    stop_serving(world);
}

TEST(a_road_of_a_hundred_thousand_points_goes_through_a_command_and_a_mission) {
    served world = serve_mission("");
    process *client = start_ctl(world, NULL);
    process_write_line(client, text_of("new TerrainRoad R points=\"%s\"", row_of_points(POINTS_MAX_COUNT, 1, -1)));
    assert_contains(process_read_line(client), "\"ok\":true");
    assert_near(ask_height(client, 99997, 0), 1, 0.3);
    ask(client, "export mission long.mis");
    assert_contains(ask_error(client, text_of("set R points=\"%s\"", row_of_points(POINTS_MAX_COUNT + 1, 1, -1))),
                    "limit of 100000 points");
    stop_serving(world);
    world = serve((const char *[]){"long.mis", NULL});
    assert_near(number_in(ask(start_ctl(world, NULL), "path R step=9000"), "length"), 99999, 0.001);
    stop_serving(world);
}

RUN_CASES(CASE(path_gives_the_centre_line_in_even_steps_and_its_end), CASE(bad_points_change_nothing),
          CASE(a_road_is_an_ordinary_edit_for_undo_export_reload_and_restart),
          CASE(protection_holds_only_the_stretch_that_crosses_it),
          CASE(a_road_of_a_hundred_thousand_points_goes_through_a_command_and_a_mission))
