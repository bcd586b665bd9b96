#include "formats/torque_terrain.h"
#include "support/rasters.h"
#include "support/stored_worlds.h"
#include "support/torque_files.h"

#include <stdio.h>
#include <unistd.h>

static int tilted(int x, int y) {
    return 320 + 32 * x + 8 * y;
}

static int level(int x, int y) {
    (void)x, (void)y;
    return 3200;
}

static uint32_t orange(int column, int row) {
    (void)column, (void)row;
    return 0xff8000ff;
}

static const char *field_of(world_file opened, const char *name, const char *key) {
    const object *found = mission_find(opened.content->now.objects, name);
    CHECK(found, "there is no %s", name);
    return object_text(found, key);
}

/* What the server logs while it makes a world of the mission. */
static const char *open_and_listen(const char *path, world_file *out) {
    log_capture_begin();
    status result = world_file_open(&(world_file_desc){.source = {&path, 1}}, out, &why);
    const char *log = log_capture_end();
    assert_ok(result);
    return log;
}

TEST(a_block_has_its_south_west_corner_at_its_position_and_wraps_its_far_edges) {
    test_terrain file = terrain_make(16, tilted);
    file.indices[2 * 16 + 3] = 1;
    file.indices[5 * 16 + 6] = 255;
    terrain_save(&file, "a.ter");
    world_file opened = world_from_objects(
        "a", "new TerrainBlock() { terrainFile = \"a.ter\"; squareSize = 2; position = 100 -40 5; };");
    world *made = opened.content;
    assert_near(world_height(made, 0, 100, -40), 15, 0);
    assert_near(world_height(made, 0, 106, -36), 15 + 3 + 0.5, 0);
    assert_near(world_height(made, 0, 132, -36), 15 + 0.5, 0);
    assert_near(world_height(made, 0, 133, -36), 0, 0);
    assert_near(world_material_share(made, 0, 106, -36, "rock_b"), 1, 0);
    assert_near(world_material_share(made, 0, 107, -36, "grass_a"), 0.5, 0.01);
    assert_near(world_material_share(made, 0, 99, -36, ""), 1, 0);
    for (int i = 0; i < 16; i++)
        assert_int_equal(world_has_hole(made, 0, 111 + i % 4, -31 + i / 4), i == 5 || i == 6 || i == 9 || i == 10);
    assert_true(world_has_hole(made, 1, 112, -30));
    assert_false(world_has_hole(made, 2, 112, -32));
    assert_string_equal(field_of(opened, "rock_b", "generator"), "rock");
    world_file_close(&opened);
}

TEST(a_coarse_cell_is_a_hole_only_if_all_of_it_is) {
    test_terrain file = terrain_make(128, level);
    uint64_t seed = 4;
    for (int i = 0; i < 128 * 128; i++)
        file.indices[i] = hypot(i % 128 - 60, (i >> 7) - 70) < 45 && random_below(&seed, 300) ? 255 : 0;
    terrain_save(&file, "a.ter");
    const char *scenes[] = {"new TerrainBlock() { terrainFile = a; };",
                            "new TerrainBlock() { terrainFile = a; position = 3 -5; };",
                            ("new TerrainStamp() { generator = flat; hole = 1; shape = ellipse; size = 90 70;"
                             "position = 61.3 70; angle = 20; };")};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        world_file opened = world_from_objects(text_of("w%zu", i), scenes[i]);
        const height_page *fine = world_page(opened.content, 0, 0, 0);
        for (int32_t k = 1; k <= 3; k++) {
            const height_page *coarse = world_page(opened.content, k, 0, 0);
            int holes = 0;
            for (int32_t n = 0; n < PAGE_SAMPLES; n++) {
                if (!height_page_is_hole(coarse, (n / PAGE_SIDE >> k) * PAGE_SIDE + (n % PAGE_SIDE >> k))) continue;
                CHECK(height_page_is_hole(fine, n), "scene %zu, level %d, at %d, %d", i, k, n % PAGE_SIDE,
                      n / PAGE_SIDE);
                holes++;
            }
            CHECK(holes > 1000, "scene %zu has only %d m2 of holes at level %d", i, holes, k);
        }
        world_file_close(&opened);
    }
}

TEST(the_finer_of_two_blocks_lies_on_top_and_closes_the_hole_that_was_cut_for_it) {
    test_terrain fine = terrain_make(16, tilted), coarse = terrain_make(8, level);
    coarse.indices[0] = 255;
    terrain_save(&fine, "fine.ter");
    terrain_save(&coarse, "coarse.ter");
    world_file opened =
        world_from_objects("a", "new TerrainBlock(F) { terrainFile = fine; };"
                                "new SimGroup() { new TerrainBlock(C) { terrainFile = coarse; squareSize = 32; }; };");
    assert_near(world_height(opened.content, 0, 4, 4), 15, 0);
    assert_false(world_has_hole(opened.content, 0, 4, 4));
    assert_true(world_has_hole(opened.content, 0, 20, 4));
    assert_near(world_height(opened.content, 0, 64, 64), 100, 0);
    world_do(opened.content, world_effects_of_set(opened.content, "F", "squareSize", "64"), FORWARDS);
    assert_near(world_height(opened.content, 0, 64, 64), 100, 0);
    assert_near(world_height(opened.content, 0, 320, 64), 15.25, 0);
    world_file_close(&opened);
}

TEST(an_old_level_is_centred_repeats_blends_its_textures_and_lists_its_holes) {
    test_terrain file = terrain_make(256, tilted);
    file.names[0] = "starter.fps/data/terrains/grass", file.names[1] = "starter.fps/data/terrains/sand";
    terrain_save_version_3(&file, "game/starter.fps/data/missions/a.ter");
    picture_save("game/starter.fps/data/terrains/Grass.png", 8, 8, 3, orange);
    picture_save("game/starter.fps/data/skies/day_2.png", 8, 8, 3, orange);
    write_text_in_folder("game/starter.fps/data/skies/day.dml", "day_1\r\nday_2 \r\n");
    write_text_in_folder(
        "game/starter.fps/data/missions/a.mis",
        "new SimGroup(MissionGroup) {\n"
        "new Sky(Sky) { visibleDistance = 700; fogDistance = 300; materialList = \"~/data/skies/day.dml\"; };\n"
        "new Sun() { direction = \"0.5 0 -0.5\"; };\n"
        /* 131842 is 2 << 16 | 3 * 256 + 2 */
        "new TerrainBlock(T) { terrainFile = \"./a.ter\"; position = \"7 7 0\"; emptySquares = \"131842\"; };\n"
        "new WaterBlock(W) { position = \"10 20 30\"; scale = \"100 200 5\"; surfaceTexture = water; };\n};");
    world_file opened = world_from_source("game/starter.fps/data/missions/a.mis");
    world *made = opened.content;
    assert_near(world_height(made, 0, -1024, -1024), 10, 0);
    assert_near(world_height(made, 0, 0, 8), 10 + 128 + 129 / 4.0, 0);
    assert_near(world_height(made, 0, 2048 * 900, 8 - 2048 * 3), 10 + 128 + 129 / 4.0, 0);
    assert_near(world_height(made, 5, 2048 * 900, 0), 10 + 128 + 32, 0.32);
    assert_in_range(world_height(made, 14, 16384, 0), 10, 330);
    assert_near(world_material_share(made, 0, -1024 + 51 * 8, 0, "sand"), 0.2, 0.004);
    for (int cell = 1; cell < 5; cell++)
        assert_int_equal(world_has_hole(made, 0, 2048 - 1024 + 8 * cell + 7, -1024 + 24), cell == 2 || cell == 3);

    assert_non_null(object_asset(mission_find(made->now.objects, "grass"), "diffuseMap"));
    assert_string_equal(field_of(opened, "Level", "visibleDistance"), "700");
    assert_non_null(object_asset(mission_find(made->now.objects, "Sky"), "right"));
    assert_string_equal(field_of(opened, "Sun", "azimuth"), "-90");
    assert_string_equal(field_of(opened, "Sun", "elevation"), "45");
    assert_string_equal(field_of(opened, "W", "surface"), "60 120 35");
    world_file_close(&opened);
}

TEST(materials_and_skies_come_from_scripts_nearby_and_what_is_missing_is_named_once) {
    test_terrain file = terrain_make(8, level);
    file.names[file.name_count++] = "lost_snow";
    terrain_save(&file, "Game/art/Terrains/Île d'été.ter");
    picture_save("Game/art/Terrains/green/Grass Base.PNG", 20, 12, 3, orange);
    picture_save("Game/art/skies/blue/up.png", 4, 4, 3, orange);
    write_text_in_folder("Game/art/Terrains/green/broken.png", "not a picture");
    write_text_in_folder("Game/art/Terrains/green/materials.cs",
                         "singleton Material(FX : Unknown) { mapTo = x; };\n"
                         "new TerrainMaterial() { internalName = \"GRASS_A\"; diffuseMap = \"./grass base\"; detailMap "
                         "= \"art/gone\"; detailSize = 9; macroSize = oops; };\n"
                         "new TerrainMaterial() { internalName = rock_b; normalMap = broken; detailMap = \"art/gone\"; "
                         "parallaxScale = 2; };\n"
                         "new TerrainMaterial() { internalName = unused; };");
    write_text_in_folder(
        "Game/art/skies/blue/materials.cs",
        "singleton CubemapData(Cube) { cubeFace[4] = \"./up\"; };\nsingleton Material(Blue) { cubemap = Cube; };");
    write_text_in_folder(
        "Game/levels/a.mis",
        "new Scene() { new SkyBox(S) { Material = \"blue\"; };\n"
        "new TerrainBlock() { TERRAINFILE = \"ART\\terrains\\île d'ÉTÉ.ter\"; squareSize = 1.5; }; };");
    world_file opened;
    const char *log = open_and_listen("Game/levels/a.mis", &opened);
    const mission *objects = opened.content->now.objects;
    field_value mean = object_value(mission_find(objects, "grass_a"), "meanColor");
    assert_near(mean.numbers[0], 1, 0.02), assert_near(mean.numbers[1], 0.5, 0.02),
        assert_near(mean.numbers[2], 0, 0.02);
    assert_string_equal(field_of(opened, "grass_a", "detailSize"), "9");
    assert_string_equal(field_of(opened, "grass_a", "diffuseSize"), "500");
    assert_string_equal(field_of(opened, "rock_b", "parallaxScale"), "2");
    assert_string_equal(field_of(opened, "lost_snow", "generator"), "snow");
    assert_null(mission_find(objects, "unused"));
    assert_non_null(object_asset(mission_find(objects, "S"), "cubeFace[4]"));
    const char *lines[] = {"materials.cs:2: grass_a.macroSize is \"oops\"", "broken.png is not a picture",
                           "the material lost_snow", "is resampled", "missing: art/gone"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) assert_contains(log, lines[i]);
    assert_null(strstr(strstr(log, "art/gone") + 1, "art/gone"));
    world_file_close(&opened);
}

static double ramp(int column, int row) {
    return 1000 * column + 0 * row;
}

static uint32_t two_cells(int column, int row) {
    (void)row;
    return column < 4 ? 0x14001eff : 0x50ff0aff; /* column 2 of row 3, dark; column 8 of row 1, bright */
}

TEST(an_atlas_uses_plain_images_and_explains_its_own_binary_files) {
    test_raster heights = raster_make(9, 9, ramp);
    raster_save(&heights, "land.png", "PNG", "UInt16");
    picture_save("index.png", 9, 9, 3, two_cells);
    picture_save("library.png", 64, 64, 3, orange);
    write_text_file(
        "a.mis",
        "new AtlasInstance(A) { chunkFile = \"land.png\"; tqtFile = \"index.png\"; position = 100 100 1; size = 80 "
        "80;\n"
        "heightRange = 0 65.535; detailTexture = library; detailTexture1 = library; detailTexture2 = library; };\n"
        "new AtlasInstance(B) { chunkFile = \"~/x.chu\"; tqtFile = \"x.tqt\"; };\n"
        "new AtlasInstance2(C) { atlasFile = \"x.atlas\"; detailTex = library; };");
    world_file opened;
    const char *log = open_and_listen("a.mis", &opened);
    world *made = opened.content;
    assert_near(world_height(made, 0, 130, 150), 4, 0);
    assert_near(world_material_share(made, 0, 110, 150, "#17"), 1, 0);
    assert_near(world_material_share(made, 0, 135, 150, "#7"), 0.5, 0.01);
    assert_memory_equal(world_color(made, 0, 110, 150), ((uint8_t[]){0, 0, 0, 153}), 4); /* a shade of 0.4 */
    assert_int_equal(world_color(made, 0, 170, 150)[0], 255);
    const char *textures[][2] = {
        {"A", "detailTexture"}, {"A", "detailTexture1"}, {"A", "detailTexture2"}, {"C", "detailTex"}};
    for (size_t i = 0; i < COUNT_OF(textures); i++)
        assert_non_null(object_asset(mission_find(made->now.objects, textures[i][0]), textures[i][1]));
    assert_contains(log, "a.mis:3:36: B.chunkFile names ~/x.chu, one of Atlas's binary files, which Terrane cannot "
                         "read; give chunkFile the heightmap");
    assert_contains(log, "give tqtFile the index image");
    assert_contains(log, "C.atlasFile names x.atlas");
    world_file_close(&opened);
}

TEST(a_bad_terrain_file_is_named_with_its_place_in_the_mission) {
    const char *cases[][2] = {{"\x05xxxxxxxx", "of version 5; save it again"},
                              {"TERRAGENTERRAIN ", "is Terragen's"},
                              {"\x07\xff\xff\xff\x7f", "claims 2147483647 samples"},
                              {"hello", "is not a Torque terrain"},
                              {"\x03short", "is cut short"},
                              {"", "is cut short"}};
    write_text_file("a.mis", "\nnew TerrainBlock() { terrainFile = \"a.ter\"; };");
    assert_contains(world_refusal("a.mis"), "a.mis:2:36: cannot find a.ter");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text_file("a.ter", cases[i][0]);
        assert_contains(world_refusal("a.mis"), cases[i][1]);
    }
    assert_int_equal(truncate("a.mis", (off_t)MISSION_MAX_BYTES + 1), 0);
    assert_contains(world_refusal("a.mis"), "larger than the limit of 67108864 bytes");
}

TEST(no_truncation_of_a_terrain_passes) {
    test_terrain file = terrain_make(4, tilted);
    terrain_save(&file, "a.ter");
    bytes whole = file_content("a.ter");
    for (size_t size = 0; size <= whole.size; size++) {
        torque_terrain parsed;
        assert_int_equal(torque_terrain_parse((bytes){memcpy(test_memory(size), whole.data, size), size}, &parsed,
                                              &why) == STATUS_OK,
                         size == whole.size);
        torque_terrain_free(&parsed);
    }
}

RUN_CASES(CASE(a_block_has_its_south_west_corner_at_its_position_and_wraps_its_far_edges),
          CASE(a_coarse_cell_is_a_hole_only_if_all_of_it_is),
          CASE(the_finer_of_two_blocks_lies_on_top_and_closes_the_hole_that_was_cut_for_it),
          CASE(an_old_level_is_centred_repeats_blends_its_textures_and_lists_its_holes),
          CASE(materials_and_skies_come_from_scripts_nearby_and_what_is_missing_is_named_once),
          CASE(an_atlas_uses_plain_images_and_explains_its_own_binary_files),
          CASE(a_bad_terrain_file_is_named_with_its_place_in_the_mission), CASE(no_truncation_of_a_terrain_passes))
