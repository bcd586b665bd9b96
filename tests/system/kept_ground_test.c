/* Worlds that version 1.0 made of sources which read otherwise now. tests/upgrade says what is in them. */
#include "support/programs.h"
#include "support/stored_worlds.h"
#include "support/torque_files.h"

#include <signal.h>
#include <utime.h>

#define FIXTURES SOURCE_DIR "/tests/upgrade/"

typedef struct probe {
    double x, y, in_1_0, corrected;
} probe;

/* The mask is white west of x = -2, and 1.0 squeezed it to west of -1. Turned was last set to half a turn. */
static const probe of_mission[] = {{-3, 0, 50, 50}, {-2, 0, 50, 0},  {100, 0, 77, 20},
                                   {303, 3, 10, 2}, {297, -3, 0, 8}, {503, 3, 0, 8}};

static void lay_out(const char *name) {
    assert_int_equal(process_finish(process_start(WORDS("sh", FIXTURES "sources.sh"), NULL), 0), 0);
    world_sql(text_of("%s.world", name), (const char *)file_content(text_of(FIXTURES "%s_1.sql", name)).data);
    write_text_in_folder(".config/terrane/identities/default.key",
                         "a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1");
}

static void expect_ground(process *client, bool is_corrected) {
    for (const probe *each = of_mission; each < of_mission + COUNT_OF(of_mission); each++) {
        double found = ask_height(client, each->x, each->y), wanted = is_corrected ? each->corrected : each->in_1_0;
        CHECK(fabs(found - wanted) < 0.006, "the height at %g %g is %g, not %g", each->x, each->y, found, wanted);
    }
}

static void replace_in_file(const char *path, const char *before, const char *after) {
    const char *text = (const char *)file_content(path).data, *found = strstr(text, before);
    CHECK(found, "%s lacks %s", path, before);
    write_text_file(path, text_of("%.*s%s%s", (int)(found - text), text, after, found + strlen(before)));
}

static void touch(const char *path) {
    static time_t moment = 1000000000;
    moment++;
    assert_int_equal(utime(path, &(struct utimbuf){moment, moment}), 0);
}

static void await_height(process *client, double x, double y, double wanted) {
    for (double patience = 0; fabs(ask_height(client, x, y) - wanted) > 0.006;) keep_waiting(&patience, "the reload");
}

TEST(a_missions_ground_stays_through_starts_touches_other_changes_and_old_steps) {
    lay_out("mission");
    replace_in_file("mission.mis", "Grass) {", "Grass) { color = Tan;");
    served host = serve(WORDS("mission.mis"));
    process *client = start_ctl(host, NULL);
    expect_ground(client, false);
    assert_string_equal(ask_field(client, "Grass.color"), "Tan");
    const char *log = process_errors(host.server), *kept[] = {"Masked.mask", "Marked.file", "Turned", "OfAsset"};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        assert_contains(log, text_of("%s keeps the ground that version 1.0 read", kept[i]));
    assert_null(strstr(log, "Plain.file"));
    assert_int_equal(count_in(log, "reload upgrade=1"), 1);
    stop_serving(host);

    touch("mask.asc"), touch("slope.ter");
    host = serve(WORDS("mission.mis", "--watch"));
    client = start_ctl(host, NULL);
    expect_ground(client, false);
    touch("marked.asc"), touch("land.asc");
    replace_in_file("plain.asc", "\n30 ", "\n31 ");
    replace_in_file("mission.mis", "\"300 0 0\";", "\"300 0 0\"; game_note = 1;");
    await_height(client, 196, 4, 31);
    ask(client, "reload");
    expect_ground(client, false);
    assert_null(strstr(process_errors(host.server), "version 1.0"));

    ask(client, "undo"); /* the deletion */
    assert_near(ask_height(client, 403, 3), 8, 0.006);
    ask(client, "undo"); /* the rotation */
    ask(client, "redo");
    ask(client, "set Turned squareSize=1");
    ask(client, "set Masked opacity=1");
    expect_ground(client, false);

    ask(client, "export mission saved.mis");
    replace_in_file("saved.mis", "applyRotation = \"0\";", ""); /* as 1.0 exported it */
    served copy = serve(WORDS("saved.mis"));
    expect_ground(start_ctl(copy, NULL), false);
    stop_serving(copy), stop_serving(host);
}

TEST(one_step_takes_the_corrected_ground_and_can_be_undone) {
    lay_out("mission");
    served host = serve(WORDS("mission.mis"));
    process *client = start_ctl(host, NULL);
    ask(client, "reload upgrade=1");
    expect_ground(client, true);
    ask(client, "undo");
    expect_ground(client, false);
    stop_serving(host);

    touch("marked.asc");
    host = serve(WORDS("mission.mis"));
    client = start_ctl(host, NULL);
    expect_ground(client, false);
    ask(client, "redo");
    expect_ground(client, true);
    stop_serving(host);
}

TEST(what_someone_changes_on_purpose_is_read_as_new) {
    lay_out("mission");
    replace_in_file("mission.mis", "\"77\"", "\"77.0\"");
    served host = serve(WORDS("mission.mis"));
    process *client = start_ctl(host, NULL);
    assert_near(ask_height(client, 100, 0), 20, 0.006);
    assert_near(ask_height(client, -2, 0), 50, 0.006);
    replace_in_file("mask.asc", "xllcorner 499991", "xllcorner 499990");
    replace_in_file("mission.mis", "0 0 1 90", "0 0 1 270");
    ask(client, "reload");
    assert_near(ask_height(client, -3, 0), 0, 0.006);
    assert_near(ask_height(client, 297, 3), 8, 0.006);
    stop_serving(host);
}

TEST(a_folders_ground_stays_until_the_step_even_when_it_gains_a_tile) {
    lay_out("folder");
    for (int start = 0; start < 3; start++) {
        served host = serve(WORDS("folder"));
        process *client = start_ctl(host, NULL);
        assert_near(ask_height(client, 0, 0), -32767, 0.006);
        assert_near(ask_height(client, 2, 0), 1506 + 2, 0.006);
        assert_near(ask_height(client, 9, 0), -32767, 0.006);
        assert_int_equal(count_in(process_errors(host.server), "reload upgrade=1"), start != 1);
        if (start == 2) {
            ask(client, "reload upgrade=1");
            assert_near(ask_height(client, 0, 0), 1504, 0.5);
            assert_near(ask_height(client, 2, 0), 1506 + 2, 0.006);
            assert_near(ask_height(client, 9, 0), 30, 0.006);
            ask(client, "undo");
            assert_near(ask_height(client, 0, 0), -32767, 0.006);
        }
        stop_serving(host);
        touch("folder/tile_dem.asc");
        if (start != 1) continue;
        write_text_file("folder/next_dem.prj", (const char *)file_content("plain.prj").data);
        write_text_file("folder/next_dem.asc", (const char *)file_content("plain.asc").data);
        replace_in_file("folder/next_dem.asc", "500200", "500009");
    }
}

static void expect_roads(process *client, double of_file, double made_live) {
    assert_near(ask_height(client, 50, 0), of_file, 0.011);
    assert_near(ask_height(client, 50, 50), made_live, 0.011);
}

TEST(what_a_game_called_a_road_in_1_0_shapes_no_ground) {
    lay_out("names");
    served host = serve(WORDS("names.mis"));
    process *client = start_ctl(host, NULL);
    expect_roads(client, 10, 10);
    assert_contains(process_errors(host.server), "the TerrainRoad Live meant nothing to version 1.0");
    assert_string_equal(ask_field(client, "Ground.game_spacing"), "wide");
    assert_string_equal(ask_field(client, "Pond.outline"), "round");
    assert_string_equal(ask_field(client, "Sign.text"), "Slow");
    ask(client, "new TerrainRoad New points=\"0 200 20; 100 200 20\"");
    replace_in_file("names.mis", "Slow", "Stop");
    ask(client, "reload");
    assert_string_equal(ask_field(client, "Sign.text"), "Stop");
    process_finish(host.server, SIGKILL);

    replace_in_file("names.mis", "\"wide\"", "\"1\"");
    replace_in_file("names.mis", "new TerrainLake", "new Game_TerrainLake");
    host = serve(WORDS("names.mis"));
    client = start_ctl(host, NULL);
    expect_roads(client, 10, 10);
    assert_near(ask_height(client, 50, 200), 20, 0.011);
    ask(client, "reload upgrade=1");
    expect_roads(client, 30, 10);
    stop_serving(host);
}

TEST(what_undo_and_redo_bring_back_from_1_0_shapes_no_ground_either) {
    lay_out("gone");
    served host = serve(WORDS("gone.mis"));
    process *client = start_ctl(host, NULL);
    ask(client, "redo");
    assert_string_equal(ask_field(client, "Live.points"), "0 50 30; 100 50 30");
    expect_roads(client, 10, 10);
    for (int i = 0; i < 3; i++) ask(client, "undo");
    assert_string_equal(ask_field(client, "Old.points"), "0 0 30; 100 0 30");
    assert_string_equal(ask_field(client, "Ground.game_spacing"), "wide");
    expect_roads(client, 10, 10);
    stop_serving(host);
}

/* Version 1.0 filtered the wall of 1.5 m to half its height. */
TEST(a_survey_of_half_a_metre_stays_at_a_metre_until_the_step) {
    lay_out("survey");
    for (int start = 0; start < 2; start++) {
        touch("survey/wall.asc");
        served host = serve(WORDS("survey"));
        process *client = start_ctl(host, NULL);
        ask(client, "reload");
        assert_string_equal(ask_field(client, "Ground.spacing"), "1");
        assert_near(ask_height(client, 0, 0), 10.75, 0);
        assert_int_equal(count_in(process_errors(host.server), "`set Ground.spacing 0.5`"), !start);
        if (start) {
            ask(client, "reload upgrade=1");
            assert_near(ask_height(client, 0, 0), 11.5, 0);
            assert_near(ask_height(client, 3, 3), 12, 0);
        }
        stop_serving(host);
    }
}

/* The new demo takes the place of this world's mission, as an upgrade replaces the installed one. */
TEST(the_demos_valley_comes_only_with_the_step_and_has_a_river_under_its_bridge) {
    lay_out("names");
    write_text_file("names.mis", (const char *)file_content(SOURCE_DIR "/data/demo.mis").data);
    served host = serve(WORDS("names.mis"));
    process *client = start_ctl(host, NULL);
    assert_contains(answer_text(ask(client, "reload")), "`reload upgrade=1` adds its valley");
    assert_near(ask_height(client, 245, -2590), 10, 0);
    ask_error(client, "get Village");

    assert_null(strstr(answer_text(ask(client, "reload upgrade=1")), "DaleRoad")); /* no deep cut or steep grade */
    assert_near(number_in(ask(client, "water 530 -1775"), "surface"), 150, 0.001);
    assert_near(number_in(ask(client, "water 285 -2900"), "surface"), 195, 0.001);
    assert_in_range(number_in(ask(client, "water 441 -1820"), "surface"), 151, 158); /* the deck is at 160 */
    assert_true(json_array_size(json_object_get(ask(client, "instances 300 -2400 400 -2300 DaleWood"), "instances")) >
                50);
    assert_null(strstr(answer_text(ask(client, "reload")), "1.0"));
    assert_int_equal(count_in(process_errors(host.server), "eroding"), 2); /* once for each seed */
}

RUN_CASES(CASE(the_demos_valley_comes_only_with_the_step_and_has_a_river_under_its_bridge),
          CASE(a_survey_of_half_a_metre_stays_at_a_metre_until_the_step),
          CASE(what_undo_and_redo_bring_back_from_1_0_shapes_no_ground_either),
          CASE(what_a_game_called_a_road_in_1_0_shapes_no_ground),
          CASE(a_missions_ground_stays_through_starts_touches_other_changes_and_old_steps),
          CASE(one_step_takes_the_corrected_ground_and_can_be_undone),
          CASE(what_someone_changes_on_purpose_is_read_as_new),
          CASE(a_folders_ground_stays_until_the_step_even_when_it_gains_a_tile))
