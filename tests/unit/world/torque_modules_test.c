/* Levels of Torque3D 4. */
#include "support/stored_worlds.h"
#include "support/torque_files.h"

#define DECLARED "<DeclaredAssets Extension=\"asset.taml\" Recurse=\"true\"/></ModuleDefinition>"
#define LEVEL "game/data/hills_v2/levels/downs.mis"

static int tilted(int x, int y) {
    return 320 + 32 * x + 8 * y;
}

static uint32_t orange(int column, int row) {
    (void)column, (void)row;
    return 0xff8000ff;
}

static void write_game(const char *level) {
    test_terrain file = terrain_make(16, tilted);
    file.names[0] = "Art:Meadow", file.names[1] = "OldRock", file.names[file.name_count++] = "Art:Gone";
    terrain_save(&file, "game/data/hills_v2/terrains/Downs 0.ter");
    picture_save("game/core/shared/art/images/Green.png", 8, 8, 3, orange);
    const char *const files[][2] = {
        {"data/hills_v2/any.module",
         "<?xml version=\"1.0\"?><!-- ours -->\r\n<ModuleDefinition ModuleId=\"Hills\">" DECLARED},
        {"data/hills_v2/terrains/first.asset.taml",
         "\xef\xbb\xbf<TerrainAsset\n AssetName='Downs' TerrainFile=\"@assetFile=downs&#32;0.ter\" />"},
        {"data/hills_v2/terrains/broken.asset.taml", "<TerrainAsset AssetName=\"Lost\""},
        {"data/hills_v2/rock/a.asset.taml", "<TerrainMaterialAsset AssetName=\"a\" scriptFile=\"@assetFile=rock\" "
                                            "materialDefinitionName=\"OldRock\"/>"},
        {"data/hills_v2/rock/rock.tscript", "singleton TerrainMaterial(OldRock) { internalName = other; detailMapAsset "
                                            "= \"Art:green_image\"; detailSize = 3; };"},
        {"core/Core.module", "<ModuleDefinition ModuleId=\"CoreModule\"/>"},
        {"core/shared/art/Art.module", "<ModuleDefinition ModuleId=\"Art\">" DECLARED},
        {"core/shared/art/images/g.asset.taml",
         "<ImageAsset AssetName=\"Green_image\" imageFile=\"@assetFile=Green.png\"/>"},
        {"core/shared/art/m.asset.taml",
         "<TerrainMaterialAsset AssetName=\"Meadow\" materialDefinitionName=\"Meadow\"><Material Name=\"FX\" "
         "mapTo=\"x\"/>"
         "<TerrainMaterial Name=\"Meadow\" DiffuseMapAsset=\"Art:Green_image\" diffuseSize=\"40\" "
         "NormalMapAsset=\"Art:none\" useSideProjection=\"true\"/></TerrainMaterialAsset>"},
        {"core/shared/art/sky/s.asset.taml", "<MaterialAsset AssetName=\"Sky\" scriptFile=\"@assetFile=sky.tscript\" "
                                             "materialDefinitionName=\"SkyMat\"/>"},
        {"core/shared/art/sky/sky.tscript", "singleton CubemapData(Cube) { cubeFaceAsset[4] = \"Art:Green_image\"; };"
                                            "singleton Material(SkyMat) { cubemap = Cube; };"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) write_text_in_folder(text_of("game/%s", files[i][0]), files[i][1]);
    write_text_in_folder(LEVEL, level);
}

static const object *named(world_file opened, const char *name) {
    const object *found = mission_find(opened.content->now.objects, name);
    CHECK(found, "there is no %s", name);
    return found;
}

TEST(terrains_materials_and_images_are_found_by_what_their_assets_declare) {
    write_game("new Scene(Downs) { new SkyBox(S) { MaterialAsset = \"Art:Sky\"; };\n"
               "new TerrainMaterial(Own) { macroMapAsset = \"art:GREEN_IMAGE\"; };\n"
               "new TerrainBlock() { terrainAsset = \"hills:downs\"; squareSize = 2; }; };");
    log_capture_begin();
    world_file opened = world_from_source(LEVEL);
    const char *log = log_capture_end();
    assert_near(world_height(opened.content, 0, 6, 4), 10 + 3 + 0.5, 0);
    assert_near(world_material_share(opened.content, 0, 6, 4, "Art:Meadow"), 1, 0);
    assert_near(object_value(named(opened, "Art:Meadow"), "meanColor").numbers[1], 0.5, 0.02);
    assert_near(object_number(named(opened, "Art:Meadow"), "diffuseSize"), 40, 0);
    assert_string_equal(object_text(named(opened, "OldRock"), "internalName"), "OldRock");
    assert_non_null(object_asset(named(opened, "OldRock"), "detailMap"));
    assert_non_null(object_asset(named(opened, "Own"), "macroMap"));
    assert_non_null(object_asset(named(opened, "S"), "cubeFace[4]"));
    assert_contains(log, "cannot find the asset Art:Gone");
    assert_contains(log, "stand-in for what is missing: Art:none");
    world_file_close(&opened);
}

TEST(a_terrain_that_is_missing_or_declared_twice_is_named_with_the_cause) {
    const char *const cases[][2] = {{"Hills:Lost", "broken.asset.taml is not XML"},
                                    {"Dunes:Downs", "downs.mis:2:5: cannot find the asset Dunes:Downs: no .module"},
                                    {"Downs", "is not of the form Module:Asset"},
                                    {"Hills:Downs", "second.asset.taml declare it; rename one"},
                                    {"Hills:Moved", "cannot find \"moved.ter\", the terrainFile of"}};
    write_text_in_folder("game/data/hills_v2/terrains/second.asset.taml",
                         "<TerrainAsset AssetName=\"Downs\" terrainFile=\"b.ter\"/>");
    write_text_in_folder("game/data/hills_v2/m.asset.taml",
                         "<TerrainAsset AssetName=\"Moved\" terrainFile=\"@assetFile=moved.ter\"/>");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_game(text_of("\nnew TerrainBlock() { terrainAsset = \"%s\"; };", cases[i][0]));
        assert_contains(world_refusal(LEVEL), cases[i][1]);
    }
}

TEST(a_colour_may_be_a_name) {
    world_file opened = world_from_objects("a", "new LevelInfo() { fogColor = \"CornflowerBlue\"; };"
                                                "new WaterPlane(W) { baseColor = \" navy \"; };");
    field_value fog = object_value(named(opened, "Level"), "fogColor");
    assert_int_equal(fog.count, 3);
    assert_near(fog.numbers[0] * 255, 100, 1e-9), assert_near(fog.numbers[1] * 255, 149, 1e-9);
    assert_near(object_value(named(opened, "W"), "baseColor").numbers[2] * 255, 128, 1e-9);
    world_file_close(&opened);
    write_text_file("b.mis", "new Sun() { color = \"Whit\"; };");
    assert_contains(world_refusal("b.mis"), "or a colour's name");
    write_text_file("b.mis", "new SpawnSphere() { position = \"White\"; };");
    assert_contains(world_refusal("b.mis"), "expected 2 or 3 numbers");
}

TEST(a_torque_levels_azimuth_is_clamped_as_torque_does_and_terranes_own_goes_round) {
    const struct {
        const char *objects;
        double azimuth;
    } cases[] = {{"new Sun() { azimuth = -90; };", 0},
                 {"new ScatterSky() { azimuth = 572.958; };", 359},
                 {"new Sun() { azimuth = 230; };", 230},
                 {"new Terrain(); new Sun() { azimuth = -90; };", -90}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        world_file opened = world_from_objects(text_of("w%zu", i), cases[i].objects);
        assert_near(object_number(named(opened, "Sun"), "azimuth"), cases[i].azimuth, 0);
        world_file_close(&opened);
    }
}

RUN_CASES(CASE(terrains_materials_and_images_are_found_by_what_their_assets_declare),
          CASE(a_terrain_that_is_missing_or_declared_twice_is_named_with_the_cause), CASE(a_colour_may_be_a_name),
          CASE(a_torque_levels_azimuth_is_clamped_as_torque_does_and_terranes_own_goes_round))
