/* Undo, redo and rollback keep other people's work, and give back exactly what was there. */
#include "support/programs.h"

typedef struct team {
    served world;
    process *admin, *ann, *bob;
} team;

static team start_team_with(const char *objects) {
    served world = serve_mission_with(objects, WORDS("--guests", "edit"));
    return (team){world, start_ctl(world, NULL), start_person(world, "ann"), start_person(world, "bob")};
}

static team start_team(void) {
    return start_team_with("");
}

static int count_objects(process *client, const char *class_name) {
    json_t *objects = json_object_get(ask(client, "list"), "objects");
    int count = 0;
    for (size_t i = 0; i < json_array_size(objects); i++)
        count += strcmp(json_string_value(json_object_get(json_array_get(objects, i), "class")), class_name) == 0;
    return count;
}

static void repeat(process *client, const char *command, int count) {
    for (int i = 0; i < count; i++) ask(client, "%s", command);
}

TEST(deleting_a_brush_layer_is_undone_and_redone) {
    team us = start_team();
    ask(us.admin, "raise 0 0 50 20");
    ask(us.admin, "delete Brushwork");
    for (int round = 0; round < 2; round++) {
        repeat(us.admin, "undo", 2);
        repeat(us.admin, "redo", 2);
        assert_near(ask_height(us.admin, 0, 0), 0, 0);
        assert_int_equal(count_objects(us.admin, "BrushLayer"), 1);
    }
    ask(us.admin, "undo");
    ask(us.ann, "raise 0 0 50 1");
    assert_contains(answer_text(ask(us.admin, "redo")), "Brushwork is left in place");
    assert_near(ask_height(us.admin, 0, 0), 21, 0);
    stop_serving(us.world);
}

TEST(a_ramp_that_starts_on_the_ground_follows_it_when_a_pit_is_rolled_back) {
    team us = start_team();
    ask(us.bob, "lower 0 0 60 100");
    ask(us.ann, "ramp 0 0 ground 200 0 20 10");
    assert_near(ask_height(us.admin, 100, 0), -40, 0.01);
    ask(us.admin, "rollback bob 0");
    assert_near(ask_height(us.admin, 0, 0), 0, 0.01);
    assert_near(ask_height(us.admin, 100, 0), 10, 0.01);
    stop_serving(us.world);
}

TEST(a_stamp_comes_back_under_those_that_were_made_since) {
    team us = start_team();
    for (int x = 0; x <= 1000; x += 1000) {
        ask(us.admin, "new TerrainStamp Hill%d generator=flat position=\"%d 0 100\" size=\"500 500\"", x, x);
        ask(us.bob, x ? "move Hill%d before Ground" : "delete Hill%d", x);
        ask(us.ann, "new TerrainStamp Site%d generator=flat position=\"%d 0 20\" size=\"100 100\" blend=replace", x, x);
        ask(us.bob, "undo");
        assert_near(ask_height(us.admin, x, 0), 20, 0);
        assert_near(ask_height(us.admin, x, 200), 100, 0);
    }
    stop_serving(us.world);
}

TEST(a_raise_that_a_stamp_hid_shows_once_the_stamp_is_rolled_back) {
    team us = start_team();
    ask(us.bob, "new TerrainStamp Pit generator=flat position=\"0 0 -100\" size=\"100 100\" blend=replace");
    ask(us.bob, "move Pit after Brushwork");
    ask(us.ann, "raise 0 0 30 10 layer=Brushwork");
    assert_near(ask_height(us.admin, 0, 0), -100, 0);
    ask(us.admin, "rollback bob 0");
    assert_near(ask_height(us.admin, 0, 0), 10, 0);
    stop_serving(us.world);
}

TEST(a_rollback_takes_a_layer_and_a_material_that_only_their_maker_used) {
    team us = start_team();
    ask(us.ann, "new BrushLayer Mine");
    ask(us.ann, "new TerrainMaterial Moss");
    ask(us.ann, "paint 0 0 9 Moss layer=Mine");
    ask(us.ann, "raise 0 0 9 4 layer=Mine");
    ask(us.admin, "rollback ann 0");
    assert_int_equal(count_objects(us.admin, "BrushLayer"), 1);
    assert_int_equal(count_objects(us.admin, "TerrainMaterial"), 2);
    ask(us.admin, "undo");
    assert_near(ask_material_share(us.admin, 0, 0, "Moss"), 1, 0);
    assert_near(ask_height(us.admin, 0, 0), 4, 0);
    stop_serving(us.world);
}

TEST(a_material_that_others_use_outlasts_its_undo_and_its_rollback) {
    team us = start_team();
    ask(us.ann, "new TerrainMaterial Moss");
    ask(us.ann, "new TerrainMaterial Tar");
    ask(us.ann, "new TerrainMaterial Clay");
    ask(us.bob, "paint 0 0 9 Clay");
    ask(us.bob, "paint 50 0 9 Moss");
    ask(us.bob, "new TerrainStamp Yard generator=flat size='20 20' position='100 0' material=Tar");
    assert_contains(answer_text(ask(us.ann, "undo")), "Clay is left in place");
    ask(us.admin, "rollback ann 0");
    assert_near(ask_material_share(us.bob, 0, 0, "Clay"), 1, 0);
    assert_near(ask_material_share(us.bob, 50, 0, "Moss"), 1, 0);
    assert_near(ask_material_share(us.bob, 100, 0, "Tar"), 1, 0);
    stop_serving(us.world);
}

TEST(deleting_a_painted_material_is_undone_and_redone) {
    team us = start_team();
    ask(us.ann, "new TerrainMaterial Moss");
    ask(us.ann, "paint 0 0 9 Moss");
    ask(us.bob, "delete Moss");
    ask(us.bob, "undo");
    assert_near(ask_material_share(us.bob, 0, 0, "Moss"), 1, 0);
    ask(us.bob, "redo");
    assert_int_equal(count_objects(us.bob, "TerrainMaterial"), 2);
    stop_serving(us.world);
}

TEST(ids_of_materials_come_free_again_and_paint_never_changes_its_material) {
    const char *most = "";
    for (int i = 0; i < 240; i++) most = text_of("%s new TerrainMaterial();", most);
    team us = start_team_with(most);
    process *carl = start_person(us.world, "carl");
    ask(us.admin, "new BrushLayer Old");
    ask(us.admin, "new TerrainMaterial Lava");
    ask(us.admin, "paint 50 0 4 Lava layer=Old");
    ask(us.admin, "delete Old");
    ask(us.admin, "delete Lava");
    ask(us.bob, "new TerrainMaterial Moss");
    ask(us.bob, "paint 20 0 4 Moss");
    repeat(us.bob, "undo", 2);
    ask(carl, "new TerrainMaterial Clay");
    ask(carl, "paint 30 0 4 Clay");
    repeat(carl, "undo", 2);
    for (int round = 0; round < 30; round++) {
        ask(us.ann, "new TerrainMaterial Trial");
        ask(us.ann, "paint 0 0 2 Trial");
        repeat(us.ann, "undo", 2);
        if (round != 4) continue;
        repeat(carl, "redo", 2);
        assert_near(ask_material_share(carl, 30, 0, "Clay"), 1, 0);
    }
    repeat(us.bob, "redo", 2);
    assert_near(ask_material_share(us.bob, 20, 0, "Moss"), 1, 0);
    repeat(us.admin, "undo", 2);
    assert_near(ask_material_share(us.admin, 50, 0, "Lava"), 1, 0);
    repeat(us.ann, "redo", 2);
    assert_near(ask_material_share(us.ann, 0, 0, "Trial"), 1, 0);
    stop_serving(us.world);
}

TEST(a_redone_stroke_says_when_its_layer_has_gone_and_comes_back_with_it) {
    team us = start_team();
    ask(us.ann, "new BrushLayer Shared");
    ask(us.bob, "paint 0 0 9 Rock layer=Shared");
    ask(us.bob, "undo");
    ask(us.ann, "undo");
    assert_contains(answer_text(ask(us.bob, "redo")), "layer has been deleted");
    ask(us.ann, "redo");
    assert_near(ask_material_share(us.bob, 0, 0, "Rock"), 1, 0);
    stop_serving(us.world);
}

TEST(a_command_that_fails_changes_nothing) {
    team us = start_team();
    ask(us.ann, "new TerrainStamp Hill generator=flat size='9 9' position='500 0 3'");
    ask(us.ann, "new TerrainStamp Yard generator=flat size='9 9' position='0 0 3'");
    ask(us.ann, "new TerrainMaterial Moss");
    ask(us.ann, "group Both Hill Moss Yard");
    ask(us.ann, "raise 900 0 9 1");
    ask(us.ann, "undo");
    ask(us.admin, "protect Garden -9 -9 9 9");
    const char *before = text_of("%s", answer_text(ask(us.ann, "list")));
    assert_contains(ask_error(us.ann, "group All Hill MissionGroup"), "MissionGroup");
    assert_contains(ask_error(us.ann, "group All Hill Yard"), "protected area");
    assert_contains(ask_error(us.ann, "duplicate Both Copy"), "protected area");
    assert_contains(ask_error(us.ann, "ramp 500 0 9 0 0 9 8 material=Moss"), "protected area");
    assert_string_equal(answer_text(ask(us.ann, "list")), before);
    assert_near(ask_material_share(us.ann, 400, 0, "Moss"), 0, 0);
    ask(us.ann, "redo"); /* which a new edit would have ended */
    assert_near(ask_height(us.ann, 900, 0), 1, 0);

    ask(us.admin, "duplicate Both Copy");
    assert_near(ask_height(us.ann, 500, 0), 6, 0);
    assert_string_not_equal(text_of("%s", ask_field(us.admin, "Moss_2.splatId")), ask_field(us.admin, "Moss.splatId"));
    ask(us.admin, "undo");
    assert_string_equal(answer_text(ask(us.ann, "list")), before);
    stop_serving(us.world);
}

TEST(a_redo_leaves_paint_that_came_later_on_another_plane) {
    team us = start_team();
    ask(us.ann, "paint 0 0 9 Rock hardness=1");
    ask(us.ann, "undo");
    ask(us.bob, "paint 5 0 2 Grass hardness=1");
    assert_contains(answer_text(ask(us.ann, "redo")), "left alone");
    assert_near(ask_material_share(us.ann, 5, 0, "Grass"), 1, 0);
    assert_near(ask_material_share(us.ann, -5, 0, "Rock"), 1, 0);
    stop_serving(us.world);
}

TEST(undoing_a_rename_keeps_the_object_in_its_place_and_with_its_strokes) {
    static const char mission[] =
        "new TerrainStamp(%s) { generator = flat; blend = replace; position = 0 0 5; }; new BrushLayer(%s);";
    write_text_file("land.mis", text_of(mission, "Hill", "Top"));
    served world = serve(WORDS("land.mis", "--guests", "edit"));
    process *admin = start_ctl(world, NULL), *bob = start_person(world, "bob");
    write_text_file("land.mis", text_of(mission, "Mesa", "Upper"));
    ask(admin, "reload");
    ask(bob, "new BrushLayer Between");
    ask(bob, "raise 0 0 9 1 layer=Between");
    ask(bob, "raise 0 0 9 10 layer=Upper");
    ask(admin, "undo");
    assert_near(ask_height(bob, 0, 0), 16, 0);
    assert_string_equal(ask_field(bob, "Hill.blend"), "replace");
    assert_string_equal(ask_field(bob, "Top.opacity"), "1");
    stop_serving(world);
}

TEST(undoing_a_deletion_brings_back_what_a_reload_has_not) {
    static const char mission[] = "new SimGroup(Both) { new TerrainStamp(A) { generator = flat; position = 0 0 %d; };"
                                  "new TerrainStamp(B) { generator = flat; position = 0 0 10; }; }; new BrushLayer();";
    write_text_file("land.mis", text_of(mission, 1));
    served world = serve(WORDS("land.mis", "--guests", "edit"));
    process *admin = start_ctl(world, NULL), *bob = start_person(world, "bob");
    ask(bob, "delete Both");
    write_text_file("land.mis", text_of(mission, 2));
    ask(admin, "reload");
    assert_near(ask_height(bob, 0, 0), 2, 0);
    ask(bob, "undo");
    assert_near(ask_height(bob, 0, 0), 12, 0);
    stop_serving(world);
}

RUN_CASES(CASE(undoing_a_deletion_brings_back_what_a_reload_has_not),
          CASE(undoing_a_rename_keeps_the_object_in_its_place_and_with_its_strokes),
          CASE(a_redo_leaves_paint_that_came_later_on_another_plane), CASE(a_command_that_fails_changes_nothing),
          CASE(deleting_a_brush_layer_is_undone_and_redone),
          CASE(a_ramp_that_starts_on_the_ground_follows_it_when_a_pit_is_rolled_back),
          CASE(a_stamp_comes_back_under_those_that_were_made_since),
          CASE(a_raise_that_a_stamp_hid_shows_once_the_stamp_is_rolled_back),
          CASE(a_rollback_takes_a_layer_and_a_material_that_only_their_maker_used),
          CASE(a_material_that_others_use_outlasts_its_undo_and_its_rollback),
          CASE(deleting_a_painted_material_is_undone_and_redone),
          CASE(ids_of_materials_come_free_again_and_paint_never_changes_its_material),
          CASE(a_redone_stroke_says_when_its_layer_has_gone_and_comes_back_with_it))
