/* Scatters through the real programs: their commands, masks, protection, export and reload. */
#include "support/programs.h"
#include "support/rasters.h"

#define SQUARE "outline = \"0 0; 200 0; 200 200; 0 200\";"
#define WOOD "new TerrainScatter(Wood) { generator = conifer; clumping = 0; " SQUARE " };"
#define FAR "new TerrainScatter(Far) { generator = broadleaf; outline = \"900 0; 990 0; 990 90\"; };"

static size_t count(process *client, const char *words) {
    return json_array_size(json_object_get(ask(client, "instances %s", words), "instances"));
}

static const char *list_all(process *client) {
    return text_of("%s", answer_text(ask(client, "instances -150 -150 250 250")));
}

TEST(instances_lists_in_order_and_bad_input_is_named) {
    served world = serve_mission(WOOD "new TerrainMaterial(Grass);");
    process *client = start_ctl(world, NULL);
    json_t *list = json_object_get(ask(client, "instances 0 0 100 100"), "instances"), *each;
    size_t i, all = json_array_size(list);
    double last_y = 0;
    json_array_foreach(list, i, each) {
        assert_string_equal(json_string_value(json_object_get(each, "scatter")), "Wood");
        assert_near(number_in(each, "scale"), 1, 0.2001);
        assert_near(number_in(each, "angle"), 180, 180);
        double y = json_number_value(json_array_get(json_object_get(each, "position"), 1));
        assert_true(y >= last_y && (last_y = y) < 100);
    }
    assert_near((double)all, 400, 40);
    assert_int_equal(count(client, "0 0 37.5 100 Wood") + count(client, "100 100 37.5 0"), all);
    assert_contains(ask_error(client, "instances 0 0 9000 1"), "at most 8192");
    assert_contains(ask_error(client, "plant 0 0 5 Grass"), "expected a TerrainScatter");
    assert_contains(ask_error(client, "new TerrainScatter Bare"), "neither a file nor a generator");
    assert_contains(ask_error(client, "set Wood.material Gras"), "did you mean Grass");
    ask(client, "new TerrainScatter Lawn generator=grass");
    assert_contains(ask_error(client, "instances 0 0 1000 1000"), "more than 250000");
    stop_serving(world);
}

/* White in its north-western quarter. */
static double quarter(int column, int row) {
    return column < 50 && row < 50 ? 255 : 0;
}

static double level(int column, int row) {
    return 5 + 0 * (column + row);
}

static void expect_only_in(process *client, const char *wide, const char *narrow, double expected) {
    assert_near((double)count(client, narrow), expected, expected / 8);
    assert_int_equal(count(client, "-300 -300 300 300"), count(client, wide));
}

TEST(a_mask_spans_the_outline_or_lies_at_its_true_place) {
    test_raster land = raster_make(100, 100, level), mask = raster_make(100, 100, quarter);
    raster_place(&land, 32632, 400000, 5150000, 8);
    raster_save(&land, "land.tif", "GTiff", "Float32");
    raster_save(&mask, "plain.png", "PNG", "Byte");
    raster_place(&mask, 32632, 400204, 5149596, 2);
    raster_save(&mask, "placed.tif", "GTiff", "Byte");
    served world = serve_mission(
        "new TerrainStamp() { file = \"land.tif\"; };"
        "new TerrainScatter(Wood) { generator = conifer; clumping = 0; mask = \"plain.png\"; " SQUARE " };");
    process *client = start_ctl(world, NULL);
    expect_only_in(client, "0 94 106 200", "0 100 100 200", 400);
    ask(client, "set Wood.outline '-200 0; 0 0; 0 200; -200 200'");
    expect_only_in(client, "-200 94 -94 200", "-200 100 -100 200", 400);
    assert_contains(ask_error(client, "set Wood outline="), "has no place");
    ask(client, "set Wood mask=placed.tif outline=");
    expect_only_in(client, "-200 -106 -94 0", "-200 -100 -100 0", 400);
    const char *placed = list_all(client);
    ask(client, "export mission copy.mis");
    ask(client, "undo");
    expect_only_in(client, "-200 94 -94 200", "-200 100 -100 200", 400);
    assert_near(number_in(ask(client, "verify"), "mismatches"), 0, 0);
    stop_serving(world);
    world = serve(WORDS("copy.mis"));
    assert_string_equal(list_all(start_ctl(world, NULL)), placed);
    stop_serving(world);
}

TEST(only_keepers_change_what_grows_in_an_area) {
    served world = serve_mission_with("new SimGroup(Box) {" WOOD "};" FAR, WORDS("--guests", "edit"));
    process *admin = start_ctl(world, NULL), *bob = start_person(world, "bob");
    ask(bob, "plant -40 -40 9 Far");
    ask(admin, "protect Garden -50 -50 50 50");
    const char *const *deeds =
        WORDS("undo", "plant 0 0 5 Far", "clear 55 0 9", "set Wood.density 1", "set Wood.enabled 0", "delete Box",
              "set Far.seed 3", "delete Far", "new TerrainScatter All generator=rock");
    for (; *deeds; deeds++) assert_contains(ask_error(bob, *deeds), "protected area Garden");
    ask(bob, "clear 150 150 20 Wood");
    ask(bob, "new TerrainScatter Own generator=bush outline='60 60; 90 60; 90 90'");
    assert_contains(ask_error(bob, "set Own outline="), "protected area Garden");
    stop_serving(world);
}

TEST(no_edit_beside_an_area_changes_a_tree_in_it) {
    served world = serve_mission_with("new TerrainScatter(Wood) { generator = conifer; density = 1800; };",
                                      WORDS("--guests", "edit"));
    process *admin = start_ctl(world, NULL), *bob = start_person(world, "bob");
    ask(admin, "protect Garden -51 -51 51 51");
    const char *before = text_of("%s", answer_text(ask(admin, "instances -51 -51 51 51")));
    for (const char *const *deed = WORDS("raise 64 0 10 90 hardness=1", "clear 62 -30 10 hardness=1",
                                         "new TerrainBuilding Hut outline='-40 51.2; 40 51.2; 0 60'");
         *deed; deed++)
        assert_contains(ask_error(bob, *deed), "what grows at the edge of the protected area Garden");
    ask(bob, "raise 75 0 10 90 hardness=1");
    ask(bob, "new TerrainBuilding Hut outline='-40 54.1; 40 54.1; 0 60'");
    assert_string_equal(answer_text(ask(admin, "instances -51 -51 51 51")), before);
    ask(admin, "delete Wood");
    ask(bob, "raise 64 0 10 90 hardness=1");
    stop_serving(world);
}

TEST(plants_stay_with_their_scatter_through_undo_export_reload_and_restart) {
    served world = serve_mission_with(WOOD FAR, WORDS("--guests", "edit"));
    process *ann = start_ctl(world, NULL), *bob = start_person(world, "bob");
    ask(ann, "new TerrainScatter Rocks generator=rock density=0");
    ask(ann, "plant 0 -80 1 Rocks");
    ask(bob, "plant -90 -90 50 Rocks");
    ask(ann, "undo");
    ask(ann, "undo");
    assert_near((double)count(ann, "-150 -150 0 0 Rocks"), 31, 12);
    ask(ann, "clear 100 100 30 Wood");
    ask(ann, "plant -80 80 30 Far");
    const char *before = list_all(ann);
    ask(ann, "delete Far");
    ask(ann, "new TerrainScatter Heir generator=bush density=0");
    ask(ann, "plant 500 500 9 Heir");
    assert_int_equal(count(ann, "-150 0 -5 200"), 0);
    for (int i = 0; i < 3; i++) ask(ann, "undo");
    assert_string_equal(list_all(ann), before);
    ask(ann, "export mission copy.mis");
    stop_serving(world);

    /* A copy of the world plants one scatter, and the world itself another, under the same number. */
    world = serve(WORDS("copy.mis"));
    ann = start_ctl(world, NULL);
    assert_string_equal(list_all(ann), before);
    ask(ann, "new TerrainScatter Theirs generator=conifer density=0");
    ask(ann, "plant 600 0 30 Theirs");
    size_t theirs = count(ann, "500 -100 800 100");
    ask(ann, "export mission back.mis");
    stop_serving(world);
    world = serve(WORDS("test.mis"));
    ann = start_ctl(world, NULL);
    assert_string_equal(list_all(ann), before);
    ask(ann, "new TerrainScatter Ours generator=broadleaf density=0");
    ask(ann, "plant 700 0 30 Ours");
    size_t ours = count(ann, "500 -100 800 100");
    assert_int_equal(rename("back.mis", "test.mis"), 0);
    ask(ann, "reload");
    assert_string_equal(list_all(ann), before);
    assert_true(ours > 40 && theirs > 40);
    assert_int_equal(count(ann, "500 -100 800 100 Ours"), ours);
    assert_int_equal(count(ann, "500 -100 800 100 Theirs"), theirs);
    stop_serving(world);
}

RUN_CASES(CASE(instances_lists_in_order_and_bad_input_is_named),
          CASE(a_mask_spans_the_outline_or_lies_at_its_true_place), CASE(only_keepers_change_what_grows_in_an_area),
          CASE(no_edit_beside_an_area_changes_a_tree_in_it),
          CASE(plants_stay_with_their_scatter_through_undo_export_reload_and_restart))
