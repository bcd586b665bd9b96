#include "support/programs.h"
#include "support/torque_files.h"

static int tilted(int x, int y) {
    return 320 + 32 * x + 8 * y;
}

TEST(a_block_turns_clockwise_about_its_corner_with_its_holes_and_materials) {
    test_terrain file = terrain_make(16, tilted);
    file.indices[2 * 16 + 3] = 1;
    file.indices[5 * 16 + 6] = 255;
    terrain_save(&file, "a.ter");
    served world = serve_mission(
        "new TerrainBlock(B) { terrainFile = a; squareSize = 2; position = 100 40 0; rotation = 0 0 1 90; };"
        "new TerrainBlock(T) { terrainFile = a; position = 500 0 0; rotation = 1 0 0 20; };");
    process *client = start_ctl(world, NULL);
    assert_near(ask_height(client, 104, 34), 10 + 3 + 0.5, 0.006); /* its X runs south, and its Y east */
    assert_near(ask_material_share(client, 104, 34, "rock_b"), 1, 0);
    assert_true(json_is_null(json_object_get(ask(client, "height 111.5 27.5"), "height")));
    assert_near(ask_height(client, 106, 44), 0, 0);
    assert_near(ask_height(client, 503, 2), 13.5, 0.006);
    assert_contains(process_errors(world.server), "T is tilted by its rotation");

    ask(client, "set B rotation=\"0 0 -1 90\"");
    assert_near(ask_height(client, 96, 46), 13.5, 0.006);
    ask(client, "new TerrainBlock C terrainFile=a.ter position=\"900 0\" rotation=\"0 0 1 180\"");
    assert_near(ask_height(client, 897, -2), 13.5, 0.006);
    stop_serving(world);
}

TEST(a_torque_export_bakes_a_turned_block_on_its_own_grid) {
    test_terrain file = terrain_make(32, tilted);
    terrain_save(&file, "a.ter");
    /* The turn's cosine is 0.8 and its sine 0.6, so sample 10, 5 lies at 22, -4. */
    served world =
        serve_mission("new Terrain(); new Sun() { azimuth = -90; };"
                      "new TerrainBlock(B) { terrainFile = a; squareSize = 2; rotation = 0 0 1 36.8698976; };");
    process *client = start_ctl(world, NULL);
    ask(client, "raise 22 -4 1 2");
    ask(client, "export torque level");
    test_terrain baked = terrain_load("level/a.ter");
    file.codes[5 * 32 + 10] += 64;
    for (int i = 0; i < 32 * 32; i++) {
        bool is_near_wrap = i % 32 > 28 || i / 32 > 28;
        if (!is_near_wrap)
            CHECK(abs(baked.codes[i] - file.codes[i]) <= 3, "sample %d is %d, not %d", i, baked.codes[i],
                  file.codes[i]);
    }
    assert_null(strstr((const char *)file_content("level/level.mis").data, "applyRotation"));
    served again = serve(WORDS("level/level.mis"));
    process *other = start_ctl(again, NULL);
    assert_near(ask_height(other, 22, -4), 10 + 10 + 1.25 + 2, 0.04);
    assert_string_equal(ask_field(other, "Sun.azimuth"), "270");
    stop_serving(again), stop_serving(world);
}

RUN_CASES(CASE(a_block_turns_clockwise_about_its_corner_with_its_holes_and_materials),
          CASE(a_torque_export_bakes_a_turned_block_on_its_own_grid))
