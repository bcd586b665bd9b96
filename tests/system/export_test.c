#include "base/file.h"
#include "base/path.h"
#include "support/programs.h"
#include "support/rasters.h"
#include "support/torque_files.h"
#include "support/worlds.h"
#include "terrain/any_page.h"

#include <signal.h>

static double bumpy(int column, int row) {
    return column < 3 && row < 9 ? NAN : 300 + 9 * sin(column * 0.2) * cos(row * 0.13);
}

static double steps(int column, int row) {
    return floor(column / 9.0) + floor(row / 7.0);
}

static int rolling(int x, int y) {
    return 9000 + (x * 37 + y * y * 11) % 700;
}

static uint32_t patchy(int column, int row) {
    return (uint32_t)(10 + column / 5 * 10) << 24 | (uint32_t)(row * 9) << 16 | (uint32_t)(10 + row / 9 * 10) << 8 |
           (uint32_t)(column * 7);
}

static test_terrain save_terrain(const char *path, int side) {
    test_terrain made = terrain_make(side, rolling);
    for (int i = 0; i < side * side; i++) made.indices[i] = (uint8_t)(i % 41 == 7 ? 255 : i / 5 % 2);
    terrain_save(&made, path);
    return made;
}

/* One of everything, some of it uploaded. */
static served serve_rich_world(process **client) {
    test_raster survey = raster_make(150, 140, bumpy), terraces = raster_make(60, 50, steps);
    raster_place(&survey, 32633, 500000, 5000000, 2);
    raster_save(&survey, "survey.tif", "GTiff", "Float32");
    raster_save(&terraces, "terraces.png", "PNG", "Byte");
    picture_save("art/patchy.png", 30, 25, 4, patchy);
    save_terrain("block.ter", 32);
    test_terrain old = terrain_make(256, rolling);
    old.names[0] = "art/patchy";
    terrain_save_version_3(&old, "old.ter");
    served host = serve_mission("new TerrainBlock(Old) { terrainFile = old; emptySquares = 163971; };"
                                "new TerrainMaterial(Grass) { diffuseMap = \"art/patchy.png\"; normalMap = "
                                "\"lost.png\"; }; new TerrainMaterial(Rock);"
                                "new TerrainStamp(Survey) { file = \"survey.tif\"; falloff = 9; indexMap = "
                                "\"art/patchy.png\"; textureLibrary = \"art/patchy.png\"; };"
                                "new BrushLayer(Low);"
                                "new StampGroup(G) { angle = 20; new TerrainStamp() { generator = crater; size = 90 "
                                "90; mask = \"terraces.png\"; material = Rock; }; };"
                                "new Forest(Woods) { dataFile = \"a \\\"b\\\".forest\"; Node = 1; Node = 2; };");
    *client = start_ctl(host, NULL);
    const char *live[] = {("new TerrainStamp Steps file=terraces.png position=\"60 60\" splatMap[1]=art/patchy.png "
                           "splatMaterials[1]=\"Grass - Rock\" groundMap=art/patchy.png"),
                          "new TerrainBlock New terrainFile=block.ter position=\"-100 -90 3\"",
                          "set Rock.detailMap art/patchy.png",
                          "set Ground.geoOrigin \"500000 4999000\"",
                          "raise 0 0 30 4",
                          "lower -700 90 20 2 layer=Low",
                          "raise 40 40 9 1 layer=Low",
                          "set Low.opacity 0.5"};
    for (size_t i = 0; i < COUNT_OF(live); i++) ask(*client, "%s", live[i]);
    return host;
}

static size_t expect_same_files(const char *first, const char *second) {
    path_list paths = {0};
    path_match(first, "*", &paths);
    size_t count = 0;
    for (size_t i = 0; i < paths.count; i++) {
        const char *twin = text_of("%s/%s", second, path_name(paths.items[i]));
        if (file_is_folder(paths.items[i]))
            count += expect_same_files(paths.items[i], twin);
        else
            CHECK(bytes_equal(file_content(paths.items[i]), file_content(twin)), "%s differs", twin), count++;
    }
    path_list_free(&paths);
    return count;
}

static void expect_same_pages(const char *first, const char *second) {
    world_file worlds[] = {world_reopen(first), world_reopen(second)};
    material_table materials[2];
    any_page *pages = test_memory(2 * sizeof *pages);
    for (int n = 0; n < 3 * 4 * 4; n++) {
        page_key key = {(page_kind)(n % 3), n / 3 % 4 * 2, -(n / 12 % 2), -(n / 24)};
        for (int i = 0; i < 2; i++) {
            world_compose(worlds[i].content, key, WHOLE_PAGE, &pages[i]);
            material_table_read(worlds[i].content->now.objects, &materials[i]);
        }
        if (key.kind != PAGE_SPLAT) assert_memory_equal(&pages[0], &pages[1], any_page_size(key.kind));
        for (size_t i = 0; key.kind == PAGE_SPLAT && i < PAGE_SAMPLES; i++) { /* whose ids may differ */
            const splat_sample *one = &pages[0].splat.samples[i], *other = &pages[1].splat.samples[i];
            assert_memory_equal(one->weights, other->weights, SPLAT_SLOTS);
            material_entry mine = materials[0].by_id[one->ids[0]], theirs = materials[1].by_id[other->ids[0]];
            if (one->weights[0] > one->weights[1])
                assert_true(mine.cell == theirs.cell && strcmp(mine.source->name, theirs.source->name) == 0);
        }
    }
    world_file_close(&worlds[0]), world_file_close(&worlds[1]);
}

TEST(an_export_builds_the_same_world_and_exports_the_same_bytes_again) {
    process *client;
    served host = serve_rich_world(&client);
    double files = number_in(ask(client, "export mission one/copy.mis"), "files");
    stop_serving(host);
    host = serve(WORDS("test.mis")); /* the strokes now come from the world file */
    ask(start_ctl(host, NULL), "export mission two/copy.mis");
    stop_serving(host);
    host = serve(WORDS("one/copy.mis"));
    client = start_ctl(host, NULL);
    ask(client, "export mission three/copy.mis");
    assert_string_equal(ask_field(client, "Woods.dataFile"), "a \"b\".forest");
    assert_string_equal(ask_field(client, "Grass.normalMap"), "lost.png");
    stop_serving(host);
    assert_int_equal(expect_same_files("one", "two"), files);
    assert_int_equal(expect_same_files("one", "three"), files);
    expect_same_pages("test", "copy");

    test_raster tile = raster_load("one/copy_assets/Brushwork/x-1_y-1.tif"),
                survey = raster_load("one/copy_assets/survey.tif");
    assert_in_range(raster_at(&tile, 511, 0), 3900, 4000);
    assert_near(raster_at(&survey, 20, 30), bumpy(20, 30), 1e-4);
    assert_near(survey.transform[0], 500000, 1e-6);
    assert_true(file_exists("one/copy_assets/Low/x-2_y0.tif"));
}

static bool reload_changes(process *client) {
    const json_t *changed = json_object_get(ask(client, "reload"), "changed");
    return json_is_true(changed);
}

static void replace_in_file(const char *path, const char *before, const char *after) {
    const char *text = (const char *)file_content(path).data, *found = strstr(text, before);
    CHECK(found, "%s lacks %s", path, before);
    write_text_file(path, text_of("%.*s%s%s", (int)(found - text), text, after, found + strlen(before)));
}

TEST(reloading_an_export_changes_nothing_and_later_work_stays) {
    process *client;
    served host = serve_rich_world(&client);
    ask(client, "export mission test.mis");
    const char *later[] = {"raise 0 0 30 4", "set Survey.falloff 20", "set Low.opacity 1", "delete G",
                           "new TSStatic Later"};
    for (size_t i = 0; i < COUNT_OF(later); i++) ask(client, "%s", later[i]);
    double height = ask_height(client, 0, 0);
    assert_false(reload_changes(client));
    assert_false(reload_changes(client));

    ask(client, "export mission test.mis");
    ask(client, "set Survey.falloff 21");
    ask(client, "raise 0 0 30 1");
    replace_in_file("test.mis", "dataFile", "density = 3; dataFile");
    process_finish(host.server, SIGKILL);
    host = serve(WORDS("test.mis"));
    client = start_ctl(host, NULL);
    assert_string_equal(ask_field(client, "Woods.density"), "3");
    assert_string_equal(ask_field(client, "Survey.falloff"), "21");
    assert_near(ask_height(client, 0, 0), height + 1, 1e-9);
    stop_serving(host);
}

TEST(strokes_that_someone_adds_to_an_export_join_those_made_here_since) {
    served ours = serve_mission("");
    process *here = start_ctl(ours, NULL);
    ask(here, "raise 0 0 30 1");
    ask(here, "raise 2000 100 30 5");
    ask(here, "export mission shared/test.mis");
    ask(here, "raise 0 0 30 10");

    served theirs = serve(WORDS("shared/test.mis", "--world", "theirs.world"));
    process *there = start_ctl(theirs, NULL);
    ask(there, "raise 0 0 30 100");
    ask(there, "export mission test.mis");
    assert_true(file_exists("test_assets/Brushwork/x3_y0.tif"));
    ask(there, "lower 2000 100 30 5");
    ask(there, "export mission test.mis");
    assert_false(file_exists("test_assets/Brushwork/x3_y0.tif"));
    assert_true(reload_changes(here));
    assert_near(ask_height(here, 0, 0), 111, 0);
    assert_near(ask_height(here, 2000, 100), 0, 0);
    stop_serving(theirs), stop_serving(ours);
}

TEST(an_export_that_fails_leaves_nothing_behind) {
    served host = serve_mission("");
    process *client = start_ctl(host, NULL);
    ask(client, "raise 0 0 9 1");
    write_text_in_folder("taken.mis/file", "");
    assert_contains(ask_error(client, "export mission taken.mis"), "cannot write taken.mis");
    assert_false(file_exists("taken_assets"));
    assert_contains(ask_error(client, "export mission a.txt"), "with .mis");
    assert_contains(ask_error(client, "export mission no/such/a.mis"), "cannot make the folder no/such");
    stop_serving(host);
}

static void expect_same_samples(const test_terrain *original, const char *path) {
    test_terrain baked = terrain_load(path);
    size_t count = (size_t)original->side * (size_t)original->side;
    assert_int_equal(baked.side, original->side);
    assert_memory_equal(baked.codes, original->codes, 2 * count);
    assert_memory_equal(baked.indices, original->indices, count);
    assert_int_equal(baked.name_count, original->name_count);
    for (int i = 0; i < baked.name_count; i++) assert_string_equal(baked.names[i], original->names[i]);
}

TEST(a_torque_export_bakes_edits_into_each_block_and_says_what_did_not_fit) {
    test_terrain fine = save_terrain("fine.ter", 32), coarse = save_terrain("coarse.ter", 16);
    picture_save("patchy.png", 30, 25, 4, patchy);
    served host =
        serve_mission("new TerrainBlock(Fine) { terrainFile = fine; squareSize = 2; position = 10 20 -3.217; };"
                      "new TerrainBlock() { terrainFile = coarse; squareSize = 16; position = -64 -64 0; }; new "
                      "TSStatic(Tree) { a = 1; };");
    process *client = start_ctl(host, NULL);
    ask(client, "export torque plain");
    expect_same_samples(&fine, "plain/fine.ter");
    expect_same_samples(&coarse, "plain/coarse.ter");

    const char *live[] = {"raise 20 30 1 2", "lower 30 30 1 1000", "new TerrainMaterial Road diffuseMap=patchy.png",
                          "new TerrainStamp Path generator=flat position=\"42 40\" size=\"1 1\" material=Road",
                          "new TerrainStamp Pit generator=flat position=\"51 41\" size=\"2 2\" hole=1"};
    for (size_t i = 0; i < COUNT_OF(live); i++) ask(client, "%s", live[i]);
    char *answer = json_dumps(ask(client, "export torque level/"), 0);
    const char *notes = text_of("%s", answer);
    free(answer);
    fine.codes[5 * 32 + 5] += 64;
    fine.codes[5 * 32 + 10] = 0;
    fine.indices[10 * 32 + 16] = 2;
    fine.names[fine.name_count++] = "Road";
    fine.indices[10 * 32 + 20] = 255;
    expect_same_samples(&fine, "level/fine.ter");
    const char *remarks[] = {"Fine: 1 samples lie outside", "Path is left out", "the strokes of Brushwork",
                             "rock_b is generated"};
    for (size_t i = 0; i < COUNT_OF(remarks); i++) assert_contains(notes, remarks[i]);
    const char *text = (const char *)file_content("level/level.mis").data,
               *own_classes[] = {"Terrain(", "TerrainStamp", "BrushLayer", "TerrainMaterial"};
    for (size_t i = 0; i < COUNT_OF(own_classes); i++) assert_null(strstr(text, own_classes[i]));

    served again = serve(WORDS("level/level.mis"));
    process *other = start_ctl(again, NULL);
    assert_near(ask_height(other, 20, 30), ask_height(client, 20, 30), 0.011);
    assert_string_equal(ask_field(other, "Tree.a"), "1");
    assert_string_equal(ask_field(other, "Road.diffuseSize"), "4");
    assert_string_not_equal(ask_field(other, "Road.meanColor"), "");
    stop_serving(again), stop_serving(host);
}

TEST(a_real_level_gives_back_its_own_terrain_file) {
    const char *level = "torque/uebergame/levels/Battle_Grounds/BG_VolcavIsland/BG_VolcavIsland";
    bytes original = file_content(data_file(text_of("%s.ter", level)));
    served host = serve(WORDS(data_file(text_of("%s.mis", level))));
    process *client = start_ctl(host, NULL);
    ask(client, "export torque level");
    ask(client, "export mission copy.mis");
    assert_true(bytes_equal(file_content("level/BG_VolcavIsland.ter"), original));
    assert_true(bytes_equal(file_content("copy_assets/BG_VolcavIsland.ter"), original));
    stop_serving(host);
}

RUN_CASES(CASE(an_export_builds_the_same_world_and_exports_the_same_bytes_again),
          CASE(reloading_an_export_changes_nothing_and_later_work_stays),
          CASE(strokes_that_someone_adds_to_an_export_join_those_made_here_since),
          CASE(an_export_that_fails_leaves_nothing_behind),
          CASE(a_torque_export_bakes_edits_into_each_block_and_says_what_did_not_fit),
          CASE(a_real_level_gives_back_its_own_terrain_file))
