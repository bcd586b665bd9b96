/* What scripts rely on: the fields of each command's answer, and commands that are made of several edits. */
#include "support/programs.h"

#define TWO_STAMPS                                                                                                     \
    "new Terrain() { crs = \"EPSG:32632\"; geoOrigin = 500000 5000000; };"                                             \
    "new TerrainStamp(Low) { generator = flat; position = 0 0 1; };"                                                   \
    "new TerrainStamp(High) { generator = flat; position = 0 0 5; };"

/* Each field is its name after a letter for its type: number, string or array. */
static void check_fields(const char *command, const json_t *answer, const char *const *fields) {
    for (; *fields; fields++) {
        const json_t *value = json_object_get(answer, *fields + 2);
        bool fits = **fields == 'n'   ? json_is_number(value)
                    : **fields == 's' ? json_is_string(value)
                                      : json_is_array(value);
        CHECK(fits, "`%s` lacks %s: %s", command, *fields, answer_text(answer));
    }
}

TEST(every_answer_has_its_documented_fields) {
    static const struct {
        const char *command, *fields[5];
    } table[] = {
        {"height 0 0", {"n:height"}},
        {"locate 45.15 9", {"n:x", "n:y"}},
        {"where 0 0", {"n:lat", "n:lon"}},
        {"material 0 0", {"a:materials"}},
        {"ray 0 0 50 0 0 -1 100", {"a:hit"}},
        {"tile -1 0", {"n:bytes", "n:min", "n:max"}},
        {"goto 0 0 20 90 -90", {0}},
        {"wait", {0}},
        {"list", {"a:objects"}},
        {"get Low.generator", {"s:value"}},
        {"set Low.opacity 0.5", {"n:edit"}},
        {"set Low opacity=1 angle=3", {"n:edit"}},
        {"new SimGroup Box", {"n:edit"}},
        {"move Low into Box", {"n:edit"}},
        {"delete Box", {"n:edit"}},
        {"stroke begin", {0}},
        {"raise 0 0 9 2 strength=0.5 hardness=0.5 layer=Brushwork", {"n:edit"}},
        {"lower 0 0 9 3", {"n:edit"}},
        {"stroke end", {0}},
        {"flatten 0 0 5 1", {"n:edit"}},
        {"smooth 0 0 9", {"n:edit"}},
        {"erode 0 0 9", {"n:edit"}},
        {"roughen 0 0 9 1", {"n:edit"}},
        {"ramp 0 0 1 20 0 3 4", {"n:edit"}},
        {"erase 0 0 4", {"n:edit"}},
        {"paint 0 0 9 Rock", {"n:edit"}},
        {"tint 0 0 9 1 0 0", {"n:edit"}},
        {"hole 0 0 3", {"n:edit"}},
        {"fill 0 0 3", {"n:edit"}},
        {"undo", {"n:edit"}},
        {"redo", {"n:edit"}},
        {"history", {"a:edits"}},
        {"rollback Ada 8", {"n:edit"}},
        {"export heights a.tif -8 -8 8 8 step=2", {"n:width", "n:height", "n:min", "n:max"}},
        {"export heights a.r16 -8 -8 8 8 range=\"-50 50\"", {"n:width", "n:height", "n:min", "n:max"}},
        {"export mesh a.glb -8 -8 8 8 0.1", {"n:triangles"}},
        {"export splat s.png -8 -8 8 8", {"a:maps"}},
        {"export map m.png -8 -8 8 8", {"n:width", "n:height"}},
        {"export mission a.mis", {"n:objects", "n:files"}},
        {"export torque level", {"n:blocks", "s:mission"}},
        {"verify", {"n:pages", "n:mismatches"}},
        {"stats", {"n:bytes_received", "n:bytes_sent", "n:pages"}},
    };
    served world = serve_mission(TWO_STAMPS);
    process *client = start_ctl(world, WORDS("--name", "Ada"));
    for (size_t i = 0; i < COUNT_OF(table); i++)
        check_fields(table[i].command, ask(client, "%s", table[i].command), table[i].fields);
    check_fields("material", json_array_get(json_object_get(ask(client, "material 0 0"), "materials"), 0),
                 WORDS("s:name", "n:weight"));
    assert_near(number_in(ask(client, "export map m.png -96 -96 96 96 step=24"), "level"), 4, 0);
    assert_near(number_in(ask(client, "export heights h.tif -96 -96 96 96 step=24"), "level"), 0, 0);
    assert_true(json_is_null(json_object_get(ask(client, "ray 0 0 50 0 0 1 100"), "hit")));
    stop_serving(world);
}

static size_t count_objects(process *client) {
    return json_array_size(json_object_get(ask(client, "list"), "objects"));
}

TEST(a_copy_or_a_group_without_a_name_is_refused_and_leaves_nothing) {
    served world = serve_mission(TWO_STAMPS);
    process *client = start_ctl(world, NULL);
    size_t before = count_objects(client);
    assert_contains(ask_error(client, "duplicate Low \"\""), "usage");
    assert_contains(ask_error(client, "group \"\" Low"), "usage");
    assert_int_equal(count_objects(client), before);
    stop_serving(world);
}

TEST(a_copy_and_a_group_join_the_stroke_around_them) {
    served world = serve_mission(TWO_STAMPS);
    process *client = start_ctl(world, NULL);
    size_t before = count_objects(client);
    const char *const *steps = WORDS("stroke begin", "raise 0 0 9 2", "duplicate High Twin", "group Pair High Twin",
                                     "raise 0 0 9 2", "stroke end");
    for (; *steps; steps++) ask(client, "%s", *steps);
    assert_near(ask_height(client, 0, 0), 1 + 2 + 5 + 5 + 2, 0);
    ask(client, "undo");
    assert_near(ask_height(client, 0, 0), 1 + 5, 0);
    assert_int_equal(count_objects(client), before);
    stop_serving(world);
}

TEST(no_control_character_of_a_field_reaches_the_terminal) {
    served world = serve_mission("new Sign(Post) { text = \"a\\x1b\\x7f\\x9b\xc3\xa9\"; };");
    for (int as_json = 0; as_json < 2; as_json++) {
        process *client = process_start(WORDS("terrane-ctl", "--server", world.address, "get", "Post.text"),
                                        as_json ? WORDS("--json") : NULL);
        assert_string_equal(process_read_line(client),
                            as_json ? "{\"ok\":true,\"value\":\"a\\u001B\\u007F\\u009B\xc3\xa9\"}" : "a????\xc3\xa9");
        assert_int_equal(process_finish(client, 0), 0);
    }
    stop_serving(world);
}

RUN_CASES(CASE(every_answer_has_its_documented_fields),
          CASE(a_copy_or_a_group_without_a_name_is_refused_and_leaves_nothing),
          CASE(a_copy_and_a_group_join_the_stroke_around_them),
          CASE(no_control_character_of_a_field_reaches_the_terminal))
