/* What the world has added to an object of its source outlasts that object's absence, and follows it to a new name. */
#include "base/file.h"
#include "support/mission_files.h"
#include "support/rasters.h"
#include "support/torque_files.h"

#include <stdio.h>

#define HILL(name) "new TerrainStamp(" #name ") { generator = flat; position = 0 0 5; };\n"
#define SAND(name) "new TerrainMaterial(" #name ") { generator = sand; slopeRange = 89 90; };\n"
#define GRASS "new TerrainMaterial(Grass);\n"
#define OTHERS "new Sun(Sun) { azimuth = 10; }; new SimGroup(Town) { new TSStatic(Inn); new TSStatic() { a = 1; }; };\n"

static work begin(const char *objects) {
    save_mission(objects);
    return work_begin("test.mis", "test.world");
}

static void reload(work self, const char *objects) {
    save_mission(objects);
    assert_true(work_reload(self));
}

#define assert_field(self, reference, expected) assert_string_equal(ask_field((self).client, reference), expected)

static double white(int column, int row) {
    return 255 + 0 * column * row;
}

TEST(what_is_commented_out_and_put_back_keeps_its_live_fields_and_paint) {
    test_raster mask = raster_make(4, 4, white);
    raster_save(&mask, "mask.png", "PNG", "Byte");
    work own = begin(OTHERS GRASS HILL(Hill) SAND(Sand));
    WORK(own, "set Hill opacity=0.5 mask=mask.png", "set Sand.diffuseSize 7", "paint 0 0 9 Sand", "set Sun.azimuth 11",
         "set Inn.beds 3", "set #5.tag mine", "new TSStatic Made", "move Made into Town");
    for (int restarts = 0; restarts < 2; restarts++) {
        reload(own, GRASS);
        assert_near(ask_height(own.client, 0, 0), 0, 0);
        assert_near(ask_material_share(own.client, 0, 0, "Sand"), 0, 0);
        WORK(own, text_of("new TerrainMaterial Later%d", restarts), "set Ground.historyMegabytes 0", "set Sun.a 1");
        if (restarts) work_end(own);
        save_mission(OTHERS GRASS "new TerrainStamp(Hill) { generator = flat; position = 0 0 8; };" SAND(Sand));
        if (restarts) own = work_begin("test.mis", "test.world");
        assert_int_equal(work_reload(own), !restarts);
        assert_near(ask_height(own.client, 0, 0), 4, 0);
        assert_near(ask_material_share(own.client, 0, 0, "Sand"), 1, 0);
        assert_field(own, "Sand.diffuseSize", "7");
        assert_field(own, "Sun.azimuth", "11");
        assert_field(own, "Inn.beds", "3");
        assert_field(own, "#5.tag", "mine");
    }
    WORK(own, "delete Town");
    assert_contains(ask_error(own.client, "get Made.a"), "no object named");
    work_end(own);
}

/* As when a text editor saves its stale copy over an export. */
TEST(an_export_that_is_put_back_over_an_older_mission_brings_back_what_that_dropped) {
    work own = begin(GRASS HILL(Hill));
    WORK(own, "set Hill.opacity 0.5", "new TerrainMaterial Sand", "paint 0 0 9 Sand", "raise 0 0 9 10",
         "export mission test.mis", "reload");
    bytes exported = file_content("test.mis");
    reload(own, GRASS HILL(Hill));
    assert_near(ask_material_share(own.client, 0, 0, "Sand"), 0, 0);
    WORK(own, "raise 0 0 9 100");
    assert_ok(file_write("test.mis", exported, FILE_REPLACE, &why));
    assert_true(work_reload(own));
    assert_near(ask_material_share(own.client, 0, 0, "Sand"), 1, 0);
    assert_near(ask_height(own.client, 0, 0), 112.5, 0);
    work_end(own);
}

TEST(a_rename_carries_live_fields_paint_and_strokes_along) {
    work own = begin(GRASS HILL(Hill) SAND(Sand) "new SimGroup(Town) { new TSStatic(); }; new BrushLayer(Roads);");
    WORK(own, "set Hill.opacity 0.5", "paint 0 0 9 Sand", "raise 0 0 9 1", "set #6.tag mine");
    reload(own, GRASS HILL(Mound) SAND(Beach) "new SimGroup(City) { new TSStatic(); }; new BrushLayer(Ways);");
    assert_near(ask_height(own.client, 0, 0), 3.5, 0);
    assert_near(ask_material_share(own.client, 0, 0, "Beach"), 1, 0);
    assert_field(own, "Mound.opacity", "0.5");
    assert_field(own, "#6.tag", "mine");
    assert_contains(ask_error(own.client, "get Hill.opacity"), "no object named");
    WORK(own, "verify");
    work_end(own);

    own = begin(GRASS HILL(Hill) SAND(Sand) "new BrushLayer(Roads);");
    assert_near(ask_height(own.client, 0, 0), 3.5, 0);
    assert_near(ask_material_share(own.client, 0, 0, "Sand"), 1, 0);
    work_end(own);
}

TEST(an_emptied_file_that_is_put_back_leaves_the_layers_in_the_order_that_they_had) {
    const char *objects = HILL(Hill) "new TerrainStamp(Low) { generator = flat; blend = replace; };";
    work own = begin(objects);
    WORK(own, "new TerrainStamp Made generator=flat blend=replace position=\"0 0 20\"", "move Hill after Made",
         "raise 0 0 9 1");
    assert_near(ask_height(own.client, 0, 0), 26, 0);
    write_text_file("test.mis", "new SimGroup(Other) { a = 1; };");
    assert_true(work_reload(own));
    reload(own, objects);
    assert_near(ask_height(own.client, 0, 0), 26, 0);
    work_end(own);
}

TEST(what_the_world_has_given_a_material_follows_it_to_a_new_name) {
    work own = begin(GRASS SAND(Sand));
    WORK(own, "new TerrainStamp Made generator=flat material=Sand splatMaterials[0]=\"Grass - sand\"");
    reload(own, GRASS SAND(Beach));
    assert_near(ask_material_share(own.client, 0, 0, "Beach"), 1, 0);
    assert_field(own, "Made.splatMaterials[0]", "Grass - Beach");
    work_end(own);
}

TEST(another_object_in_the_place_of_one_inherits_nothing) {
    work own = begin(GRASS HILL(Hill) SAND(Sand));
    WORK(own, "set Hill.opacity 0.5", "paint 0 0 9 Sand");
    reload(own, GRASS "new TerrainStamp(Pit) { generator = flat; position = 0 0 -4; }; new TerrainMaterial(Snow);");
    assert_near(ask_height(own.client, 0, 0), -4, 0);
    assert_near(ask_material_share(own.client, 0, 0, "Snow"), 0, 0);
    reload(own, GRASS HILL(Hill) SAND(Sand));
    assert_near(ask_height(own.client, 0, 0), 2.5, 0);
    assert_near(ask_material_share(own.client, 0, 0, "Sand"), 1, 0);
    work_end(own);
}

TEST(a_material_that_was_deleted_in_the_world_and_changed_in_the_file_returns_with_its_paint) {
    work own = begin(GRASS SAND(Sand));
    WORK(own, "paint 0 0 9 Sand", "delete Sand");
    reload(own, GRASS "new TerrainMaterial(Sand) { generator = gravel; slopeRange = 89 90; };");
    assert_near(ask_material_share(own.client, 0, 0, "Sand"), 1, 0);
    work_end(own);
}

TEST(what_was_deleted_in_the_world_and_comes_back_through_the_file_is_not_doubled_by_an_undo) {
    work own = begin("");
    WORK(own, "new TerrainStamp Hill generator=flat position=\"0 0 5\"", "new BrushLayer Roads",
         "raise 0 0 9 1 layer=Roads", "export mission test.mis", "raise 0 0 9 2 layer=Roads",
         "paint 0 0 9 Rock layer=Roads", "delete Hill", "delete Roads");
    work_end(own);
    edit_text_file("test.mis", "(Hill) {", "(Hill) { tag = a;");
    edit_text_file("test.mis", "(Roads) {", "(Roads) { tag = a;");
    own = work_begin("test.mis", "test.world");
    for (int undone = 0; undone < 2; undone++) {
        if (undone) WORK(own, "undo", "undo");
        assert_near(ask_height(own.client, 0, 0), 8, 0);
        assert_near(ask_material_share(own.client, 0, 0, "Rock"), 1, 0);
    }
    work_end(own);
}

TEST(a_material_that_returns_never_gets_the_paint_of_one_that_had_its_id_meanwhile) {
    work own = begin(GRASS SAND(Sand));
    const char *id = text_of("%s", ask_field(own.client, "Sand.splatId"));
    reload(own, GRASS);
    reload(own, text_of(GRASS "new TerrainMaterial(Snow) { splatId = %s; };", id));
    assert_field(own, "Snow.splatId", id);
    WORK(own, "paint 0 0 9 Snow");
    reload(own, GRASS);
    reload(own, GRASS SAND(Sand) "new TerrainMaterial(Snow);");
    assert_near(ask_material_share(own.client, 0, 0, "Snow"), 1, 0);
    work_end(own);
}

TEST(a_watched_mission_can_lose_a_material_and_get_it_back) {
    served host = serve_mission_with(GRASS SAND(Sand), WORDS("--watch"));
    process *client = start_ctl(host, NULL);
    ask(client, "paint 0 0 9 Sand");
    for (int share = 0; share < 2; share++) {
        save_mission(share ? GRASS SAND(Sand) : GRASS "// " SAND(Sand));
        for (double patience = 0; ask_material_share(client, 0, 0, "Sand") != share;)
            keep_waiting(&patience, "the file to be noticed");
    }
    stop_serving(host);
}

TEST(undoing_the_reload_that_dropped_an_object_and_putting_it_back_gives_one) {
    work own = begin(HILL(Hill));
    WORK(own, "set Hill.position \"0 0 7\"");
    reload(own, "");
    WORK(own, "undo");
    save_mission(HILL(Hill));
    assert_false(work_reload(own));
    assert_near(ask_height(own.client, 0, 0), 7, 0);
    work_end(own);
}

static double level;

static double plateau(int column, int row) {
    return level + 0 * column * row;
}

static void save_survey(const char *path, double east_m, int spacing_m, double height_m) {
    level = height_m;
    test_raster survey = raster_make(40, 40, plateau);
    raster_place(&survey, 32633, 500000 + east_m, 5000000, spacing_m);
    raster_save(&survey, path, "GTiff", "Float32");
}

TEST(the_stamps_of_a_folder_keep_their_names_as_files_come_and_go) {
    assert_ok(file_make_folder("tiles", &why));
    save_survey("tiles/fine.tif", 0, 2, 100);
    work own = work_begin("tiles", "test.world");
    WORK(own, "set Land.tag fine", "new TerrainStamp Land2 generator=flat size=\"2 2\"");
    save_survey("tiles/coarse.tif", 0, 30, 90);
    assert_true(work_reload(own));
    assert_field(own, "Land.file", "fine.tif");
    assert_field(own, "Land2.generator", "flat");
    assert_field(own, "Land3.file", "coarse.tif");
    WORK(own, "set Land3.tag coarse");

    save_survey("tiles/east.tif", 80, 2, 100);
    assert_true(work_reload(own));
    assert_contains(ask_field(own.client, "Land.file"), "and 1 more");
    assert_field(own, "Land.tag", "fine");
    work_end(own);

    assert_int_equal(remove("tiles/east.tif"), 0);
    assert_int_equal(rename("tiles/fine.tif", "fine.tif"), 0);
    own = work_begin("tiles", "test.world");
    assert_contains(ask_error(own.client, "get Land.file"), "no object named");
    assert_field(own, "Land3.tag", "coarse");
    save_survey("tiles/coarser.tif", 0, 90, 80);
    assert_true(work_reload(own));
    assert_field(own, "Land4.file", "coarser.tif");
    assert_int_equal(rename("fine.tif", "tiles/renamed.tif"), 0);
    assert_true(work_reload(own));
    assert_field(own, "Land.file", "renamed.tif");
    assert_field(own, "Land.tag", "fine");
    work_end(own);
}

RUN_CASES(CASE(what_is_commented_out_and_put_back_keeps_its_live_fields_and_paint),
          CASE(an_export_that_is_put_back_over_an_older_mission_brings_back_what_that_dropped),
          CASE(a_rename_carries_live_fields_paint_and_strokes_along),
          CASE(an_emptied_file_that_is_put_back_leaves_the_layers_in_the_order_that_they_had),
          CASE(what_the_world_has_given_a_material_follows_it_to_a_new_name),
          CASE(another_object_in_the_place_of_one_inherits_nothing),
          CASE(a_material_that_was_deleted_in_the_world_and_changed_in_the_file_returns_with_its_paint),
          CASE(a_material_that_returns_never_gets_the_paint_of_one_that_had_its_id_meanwhile),
          CASE(a_watched_mission_can_lose_a_material_and_get_it_back),
          CASE(what_was_deleted_in_the_world_and_comes_back_through_the_file_is_not_doubled_by_an_undo),
          CASE(undoing_the_reload_that_dropped_an_object_and_putting_it_back_gives_one),
          CASE(the_stamps_of_a_folder_keep_their_names_as_files_come_and_go))
