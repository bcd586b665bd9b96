#include "support/programs.h"
#include "support/rasters.h"

#include <signal.h>

static test_raster export_middle(process *client) {
    ask(client, "export heights middle.tif -130 -130 130 130");
    return raster_load("middle.tif");
}

static const char *names_in_order(process *client) {
    const json_t *objects = json_object_get(ask(client, "list"), "objects");
    const char *names = "";
    for (size_t i = 0; i < json_array_size(objects); i++) {
        names = text_of("%s %s", names, json_string_value(json_object_get(json_array_get(objects, i), "name")));
    }
    return names;
}

TEST(layers_are_made_reordered_grouped_and_deleted_for_everyone_and_for_good) {
    served world = serve_mission("");
    process *editor = start_ctl(world, NULL), *other = start_ctl(world, NULL);
    assert_near(ask_height(other, 0, 0), 0, 0);
    ask(editor, "raise 0 0 9 1");
    ask(editor, "new TerrainStamp Low generator=flat position=\"0 0 10\" blend=replace");
    ask(editor, "new TerrainStamp High generator=flat position=\"0 0 30\"");
    assert_contains(names_in_order(other), " Low High Brushwork");
    assert_near(ask_height(other, 0, 0), 41, 0);
    ask(editor, "move High before Low");
    assert_near(ask_height(other, 0, 0), 11, 0);
    ask(editor, "new StampGroup Both opacity=0.5");
    ask(editor, "move High into Both");
    assert_near(ask_height(other, 0, 0), 26, 0);
    ask(editor, "move Low after Brushwork");
    assert_near(ask_height(other, 0, 0), 10, 0);
    ask(editor, "delete Low");
    assert_near(ask_height(other, 0, 0), 16, 0);
    ask(editor, "delete Brushwork");
    assert_near(ask_height(other, 0, 0), 15, 0);
    ask(editor, "raise 0 0 9 2");
    ask(other, "verify");

    const char *names = names_in_order(other);
    for (int round = 0; round < 2; round++) { /* from the log, then from a checkpoint */
        process_finish(world.server, round ? SIGTERM : SIGKILL);
        world = serve(WORDS("test.world"));
        other = start_ctl(world, NULL);
        assert_string_equal(names_in_order(other), names);
        assert_near(ask_height(other, 0, 0), 17, 0);
    }
    stop_serving(world);
}

static double slope(int column, int row) {
    return 20 + column + row;
}

TEST(putting_a_field_back_restores_the_ground_bit_for_bit) {
    test_raster metres = raster_make(40, 40, slope);
    raster_save(&metres, "metres.tif", "GTiff", "Float32");
    served world = serve_mission(
        "new TerrainStamp() { generator = hills; size = 9000 9000; };"
        "new TerrainStamp(F) { file = \"metres.tif\"; };"
        "new TerrainStamp(M) { generator = hills; blend = multiply; position = 100 100; size = 50 50; };"
        "new StampGroup(G) { angle = 10; new TerrainStamp(A) { generator = crater; size = 200 150; }; };");
    process *client = start_ctl(world, NULL);
    test_raster first = export_middle(client);
    const char *changes[][2] = {{"A.position", "3.3 -7 2"}, {"A.angle", "33"},        {"A.size", "99 500"},
                                {"A.blend", "max"},         {"A.opacity", "0.3"},     {"A.falloff", "60"},
                                {"A.enabled", "0"},         {"A.generator", "dunes"}, {"A.seed", "4"},
                                {"A.altitudeRange", "5 9"}, {"G.scale", "2 1 3"},     {"G.position", "9 9"},
                                {"F.heightRange", "0 2"},   {"M.heightRange", "0 2"}, {"M.blend", "add"}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const char *before = ask_field(client, changes[i][0]);
        ask(client, "set %s \"%s\"", changes[i][0], changes[i][1]);
        test_raster changed = export_middle(client);
        CHECK(raster_difference(&first, &changed) > 0.5, "%s changes nothing", changes[i][0]);
        ask(client, "set %s \"%s\"", changes[i][0], before);
        test_raster restored = export_middle(client);
        assert_near(raster_difference(&first, &restored), 0, 0);
    }
    ask(client, "set F size=\"5 5\"");
    ask(client, "set F.size \"\"");
    assert_string_equal(ask_field(client, "F.size"), "39 39");
    stop_serving(world);
}

TEST(only_watched_pages_under_a_stamp_are_composed_again) {
    served world = serve_mission("new TerrainStamp(A) { generator = crater; position = 64 64; size = 50 50; };"
                                 "new TerrainStamp(Unseen) { generator = crater; position = 9000 0; };");
    process *client = start_ctl(world, NULL);
    ask(client, "tile 0 0");
    double before = number_in(ask(client, "status"), "pages_composed");
    ask(client, "set Unseen.angle 5");
    ask(client, "set A.position 192 64");
    ask(client, "wait");
    assert_near(number_in(ask(client, "status"), "pages_composed") - before, 2 + 1 + 1, 0); /* at levels 0, 1 and 2 */
    stop_serving(world);
}

TEST(an_eroded_mountain_is_baked_once_while_others_go_on_editing) {
    served world = serve_mission("");
    process *maker = start_ctl(world, NULL), *other = start_ctl(world, NULL);
    ask(maker, "wait"), ask(other, "wait");
    process_write_line(maker, "new TerrainStamp Alp generator=eroded seed=2");
    int edits_meanwhile = 0;
    while (!strstr(names_in_order(other), "Alp")) ask(other, "raise 9000 0 2 1"), edits_meanwhile++;
    assert_contains(process_read_line(maker), "\"ok\":true");
    assert_true(edits_meanwhile > 2); /* a server that stalled would let one through at most */
    double height = ask_height(other, 0, 0);
    assert_in_range(height, 20, 256);

    process_finish(world.server, SIGKILL);
    world = serve(WORDS("test.world"));
    assert_near(ask_height(start_ctl(world, NULL), 0, 0), height, 0);
    stop_serving(world);
}

TEST(impossible_changes_to_the_stack_are_explained_and_change_nothing) {
    write_text_file(
        "test.mis",
        "new SimGroup(All) { new StampGroup(G) { new TerrainStamp(A) { generator = flat; position = 200 0; }; }; };");
    served world = serve(WORDS("test.mis", "--guests", "edit"));
    process *client = start_ctl(world, WORDS("--identity", "guest"));
    const char *cases[][2] = {
        {"new TerrainStamp B", "neither a file nor a generator"},
        {"new TerrainStamp a generator=flat", "named a already"},
        {"new TerainStamp B generator=flat", "did you mean TerrainStamp?"},
        {"new TerrainStamp B generator=flat size=\"0 5\"", "B.size is \"0 5\""},
        {"new TerrainStamp B generator=flat angle=nan", "B.angle is \"nan\""},
        {"new TerrainStamp B generator=flat position=\"3000000 0\"",
         "expected 2 or 3 numbers from -2097152 to 2097152"},
        {"new TerrainStamp B file=nowhere.png", "cannot read nowhere.png"},
        {"new TerrainStamp B file=test.mis", "test.mis is not an elevation file"},
        {"move G into A", "cannot move beside or into itself"},
        {"move Sun into A", "A is neither"},
        {"move Brushwork into G", "cannot lie inside the StampGroup G"},
        {"set G scale=1000 position=\"2000000 0\"", "would put the stamp A at 2200000, 0, outside the world"},
        {"delete All", "without a Terrain"},
        {"delete Brushwork", "needs an admin"},
        {"locate 42 1", "no place on the globe"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_contains(ask_error(client, cases[i][0]), cases[i][1]);
    assert_near(number_in(ask(client, "status"), "edits"), 0, 0);
    stop_serving(world);
}

TEST(only_an_admin_changes_the_limit_on_the_history_that_is_in_force) {
    served world = serve_mission("new Terrain(First) { historyMegabytes = 900; };");
    process *admin = start_ctl(world, NULL), *bob = start_person(world, "bob");
    ask(bob, "whoami");
    ask(admin, "role bob admin");
    ask(bob, "set First.historyMegabytes 1000");
    ask(admin, "role bob editor");
    assert_contains(ask_error(bob, "undo"), "needs an admin");
    ask(bob, "new Terrain Second");
    assert_contains(ask_error(bob, "move Second before First"), "needs an admin");
    assert_contains(ask_error(bob, "delete First"), "needs an admin");
    assert_string_equal(ask_field(bob, "Ground.historyMegabytes"), "1000");
    ask(admin, "move Second before First");
    assert_string_equal(ask_field(admin, "Ground.historyMegabytes"), "256");
    stop_serving(world);
}

TEST(a_rollback_finds_someone_by_a_name_that_they_never_edited_under) {
    write_text_file("test.mis", "new Terrain();");
    served world = serve(WORDS("test.mis", "--guests", "edit"));
    ask(start_person(world, "eve"), "raise 0 0 9 5");
    ask(start_ctl(world, WORDS("--identity", "eve", "--name", "Evelyn")), "whoami");
    process *admin = start_ctl(world, NULL);
    ask(admin, "rollback Evelyn 0");
    assert_near(ask_height(admin, 0, 0), 0, 0);
    stop_serving(world);
}

RUN_CASES(CASE(only_an_admin_changes_the_limit_on_the_history_that_is_in_force),
          CASE(a_rollback_finds_someone_by_a_name_that_they_never_edited_under),
          CASE(layers_are_made_reordered_grouped_and_deleted_for_everyone_and_for_good),
          CASE(putting_a_field_back_restores_the_ground_bit_for_bit),
          CASE(only_watched_pages_under_a_stamp_are_composed_again),
          CASE(an_eroded_mountain_is_baked_once_while_others_go_on_editing),
          CASE(impossible_changes_to_the_stack_are_explained_and_change_nothing))
