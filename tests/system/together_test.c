/* Two people in one world: undo, history, rollback, and talking. */
#include "support/programs.h"

#include <signal.h>

#define SCENE                                                                                                          \
    "new Sun(Sun) { azimuth = 10; elevation = 20; }; new TerrainMaterial(Grass) { generator = grass; };"               \
    "new TerrainMaterial(Sand) { generator = sand; }; new TerrainMaterial(Rock) { generator = rock; };"

TEST(undo_takes_exactly_one_stroke_from_under_later_ones) {
    served world = serve_mission_with(SCENE, WORDS("--guests", "edit"));
    process *ann = start_person(world, "ann"), *bob = start_person(world, "bob");
    ask(ann, "raise 0 0 20 1");
    ask(ann, "stroke begin");
    for (int i = 0; i < 3; i++) ask(ann, "raise 0 0 20 10");
    ask(ann, "stroke end");
    ask(bob, "raise 0 0 20 200");
    ask(bob, "smooth 12 0 3");
    ask(bob, "flatten 300 0 3 5");
    assert_null(json_object_get(ask(ann, "undo"), "notes")); /* bob's dabs are worked out again, and need no word */
    assert_near(ask_height(bob, 0, 0), 201, 0);
    ask(ann, "undo");
    assert_contains(ask_error(ann, "undo"), "nothing to undo");
    for (int i = 0; i < 2; i++) ask(ann, "redo"), assert_near(ask_height(bob, 0, 0), i ? 231 : 201, 0);
    assert_contains(ask_error(ann, "redo"), "nothing to redo");

    ask(ann, "undo");
    ask(ann, "raise 0 0 20 4000");
    assert_contains(ask_error(ann, "redo"), "nothing to redo");
    stop_serving(world);
}

TEST(undoing_paint_or_a_field_leaves_what_someone_else_has_changed_since) {
    served world = serve_mission_with(SCENE, WORDS("--guests", "edit"));
    process *ann = start_person(world, "ann"), *bob = start_person(world, "bob");
    ask(ann, "set Sun azimuth=11 elevation=21");
    ask(ann, "paint 0 0 20 Sand hardness=1");
    ask(bob, "paint 10 0 5 Rock hardness=1");
    ask(bob, "set Sun.elevation 22");
    assert_contains(answer_text(ask(ann, "undo")), "left alone");
    assert_near(ask_material_share(bob, -10, 0, "Grass"), 1, 0.01);
    assert_near(ask_material_share(bob, 10, 0, "Rock"), 1, 0.01);
    assert_contains(answer_text(ask(ann, "undo")), "Sun.elevation is left alone");
    assert_string_equal(ask_field(bob, "Sun.azimuth"), "10");
    assert_string_equal(ask_field(bob, "Sun.elevation"), "22");
    stop_serving(world);
}

TEST(undo_and_redo_of_every_kind_of_edit_outlive_restarts) {
    static const struct {
        const char *edit;
        double height;
    } steps[] = {{"new TerrainStamp Low generator=flat blend=replace position=\"0 0 5\"", 5},
                 {"new TerrainStamp High generator=flat blend=replace position=\"0 0 9\"", 9},
                 {"move High before Low", 5},
                 {"set Low.position \"0 0 6\"", 6},
                 {"raise 0 0 9 20", 26},
                 {"delete Low", 29}};
    served world = serve_mission_with("", WORDS("--guests", "edit"));
    process *ann = start_person(world, "ann");
    for (size_t i = 0; i < COUNT_OF(steps); i++) ask(ann, "%s", steps[i].edit);
    for (int is_redo = 0; is_redo < 2; is_redo++) {
        process_finish(world.server, is_redo ? SIGTERM : SIGKILL);
        world = serve(WORDS("test.world", "--guests", "edit"));
        ann = start_person(world, "ann");
        assert_contains(ask_error(start_person(world, "bob"), is_redo ? "redo" : "undo"), "nothing to");
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            if (is_redo) ask(ann, "redo");
            assert_near(ask_height(ann, 0, 0), steps[is_redo ? i : COUNT_OF(steps) - 1 - i].height, 0);
            if (!is_redo) ask(ann, "undo");
        }
        assert_near(ask_height(ann, 0, 0), is_redo ? 29 : 0, 0);
    }
    stop_serving(world);
}

TEST(rollback_takes_back_one_persons_work_after_an_edit_and_can_be_undone) {
    served world = serve_mission_with(SCENE "new TSStatic(Oak) { age = 90; };", WORDS("--guests", "edit"));
    process *ann = start_ctl(world, WORDS("--name", "ann")), *vandal = start_person(world, "vandal");
    ask(vandal, "raise 0 0 9 1");
    ask(vandal, "raise 0 0 9 10");
    ask(ann, "raise 0 0 9 100");
    ask(vandal, "delete Oak");
    ask(vandal, "raise 0 0 9 1000");
    ask(vandal, "undo");
    ask(vandal, "paint 40 50 9 Rock");

    const json_t *edits = json_object_get(ask(ann, "history"), "edits"), *last = json_array_get(edits, 6);
    assert_int_equal(json_array_size(edits), 7);
    assert_string_equal(json_string_value(json_object_get(json_array_get(edits, 2), "user")), "ann");
    assert_true(json_is_true(json_object_get(json_array_get(edits, 4), "undone")));
    assert_contains(json_string_value(json_object_get(last, "what")), "paint");
    assert_near(json_number_value(json_array_get(json_object_get(last, "area"), 1)), 41, 1.5);

    assert_contains(ask_error(ann, "rollback nobody 0"), "nobody");
    assert_contains(ask_error(vandal, "rollback ann 0"), "needs an admin");
    ask(ann, "rollback vandal 1");
    assert_near(ask_height(vandal, 0, 0), 101, 0);
    assert_string_equal(ask_field(ann, "Oak.age"), "90");
    assert_near(ask_material_share(ann, 40, 50, "Rock"), 0, 0);
    ask(vandal, "undo"); /* only the first dab is still theirs to undo */
    assert_near(ask_height(ann, 0, 0), 100, 0);
    ask(ann, "undo");
    assert_near(ask_height(ann, 0, 0), 110, 0);
    assert_near(ask_material_share(ann, 40, 50, "Rock"), 1, 0.01);
    assert_contains(ask_error(ann, "get Oak.age"), "Oak");
    stop_serving(world);
}

TEST(people_find_and_hear_each_other) {
    served world = serve_mission_with("", WORDS("--guests", "edit"));
    process *ann = start_person(world, "ann"), *bob = start_person(world, "bob");
    ask(bob, "status");
    assert_contains(ask_error(ann, "goto bob"), "bob has no viewpoint");
    assert_contains(ask_error(ann, "goto cy"), "nobody else here is named cy");
    ask(bob, "goto 5000 700 30 90 0");
    ask(bob, "say over here, 100%%s");
    ask(bob, "wait");
    assert_contains(answer_text(ask(ann, "chat")), "{\"user\": \"bob\", \"text\": \"over here, 100%s\"}");
    ask(ann, "goto bob");
    ask(ann, "wait");
    const json_t *people = json_object_get(ask(bob, "who"), "people");
    assert_int_equal(json_array_size(people), 2);
    const json_t *first = json_array_get(people, 0),
                 *other = json_array_get(people, json_is_true(json_object_get(first, "you")));
    assert_string_equal(json_string_value(json_object_get(other, "user")), "ann");
    double x = json_number_value(json_array_get(json_object_get(other, "position"), 0));
    assert_true(x > 4950 && x < 5000); /* behind him, as he looks east */
    stop_serving(world);
}

RUN_CASES(CASE(undo_takes_exactly_one_stroke_from_under_later_ones),
          CASE(undoing_paint_or_a_field_leaves_what_someone_else_has_changed_since),
          CASE(undo_and_redo_of_every_kind_of_edit_outlive_restarts),
          CASE(rollback_takes_back_one_persons_work_after_an_edit_and_can_be_undone),
          CASE(people_find_and_hear_each_other))
