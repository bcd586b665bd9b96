#include "support/torque_files.h"
#include "support/worlds.h"
#include "terrain/any_page.h"

#define MATERIALS                                                                                                      \
    "new TerrainMaterial(A); new TerrainMaterial(B); new TerrainMaterial(C); new TerrainMaterial(D); new "             \
    "TerrainMaterial(E);"
#define SQUARE "generator = flat; size = 200 200; "

/* Red in the north-west, green in the north-east, blue in the south-west, and only alpha in the south-east. */
static uint32_t corners(int column, int row) {
    return 0xff000000u >> (8 * (column / 4 + 2 * (row / 4)));
}

static uint32_t quarter_red(int column, int row) {
    (void)column, (void)row;
    return 0x40000000;
}

static uint32_t speckled(int column, int row) {
    uint64_t seed = (uint64_t)row * 1000 + (uint64_t)column;
    return random_below(&seed, UINT32_MAX);
}

static void expect_only(world *source, int32_t x, int32_t y, const char *name) {
    CHECK(world_material_share(source, 0, x, y, name) == 1, "%d, %d is not all \"%s\"", x, y, name);
}

TEST(a_splat_map_keeps_its_corners_and_moves_with_its_stamp) {
    picture_save("s.png", 8, 8, 4, corners);
    world_file opened = world_from_objects(
        "a", MATERIALS "new TerrainStamp(S) { " SQUARE "splatMap[0] = \"s.png\"; splatMaterials[0] = \"A B C D\"; };");
    world *made = opened.content;
    expect_only(made, -99, 99, "A"), expect_only(made, 99, 99, "B"), expect_only(made, -99, -99, "C"),
        expect_only(made, 99, -99, "D");
    expect_only(made, 101, 0, "");
    assert_near(world_material_share(made, 0, 0, 99, "A"), 0.5, 0.004);
    assert_near(world_material_share(made, 3, -80, 80, "A"), 1, 0);
    world_do(made, world_effects_of_set(made, "S", "angle", "90"), FORWARDS);
    world_do(made, world_effects_of_set(made, "S", "position", "1000 0"), FORWARDS);
    expect_only(made, 901, -99, "A"), expect_only(made, -99, 99, "");
    world_file_close(&opened);
}

TEST(what_splat_maps_leave_goes_to_the_base_material_or_is_normalised) {
    picture_save("rgba.png", 2, 2, 4, quarter_red);
    picture_save("grey.png", 3, 5, 1, quarter_red);
    world_file opened = world_from_objects("a", MATERIALS "new TerrainStamp(S) { " SQUARE
                                                          "splatMap[0] = \"rgba.png\"; splatMaterials[0] = \"A B - D\";"
                                                          "splatMap[2] = \"grey.png\"; splatMaterials[2] = C; };");
    world *made = opened.content;
    assert_near(world_material_share(made, 0, 0, 0, "A"), 0.5, 0.004);
    world_do(made, world_effects_of_set(made, "S", "baseMaterial", "E"), FORWARDS);
    assert_near(world_material_share(made, 0, 0, 0, "C"), 0.25, 0.004);
    assert_near(world_material_share(made, 0, 0, 0, "E"), 0.5, 0.004);
    world_file_close(&opened);
}

TEST(a_material_fades_with_its_stamp_and_group_and_shows_only_where_its_ground_does) {
    world_file opened = world_from_objects(
        "a", MATERIALS "new TerrainStamp() { " SQUARE "material = A; falloff = 40; };"
                       "new StampGroup() { opacity = 0.5; new TerrainStamp() { generator = flat; size = 20 20; "
                       "material = B; opacity = 0.5; }; };"
                       "new TerrainStamp() { generator = flat; size = 100 100; position = 1050 0 9; };"
                       "new TerrainStamp() { " SQUARE "position = 1000 0 5; blend = max; material = C; };"
                       "new TerrainStamp() { " SQUARE
                       "position = 1000 0; altitudeRange = 8 10; altitudeFalloff = 1; material = D; };");
    world *made = opened.content;
    assert_near(world_material_share(made, 0, 80, 0, "A"), 0.5, 0.004);
    assert_near(world_material_share(made, 0, 0, 0, "B"), 0.25, 0.004);
    assert_near(world_material_share(made, 0, 0, 0, "A"), 0.75, 0.004);
    expect_only(made, 950, 0, "C"), expect_only(made, 1050, 0, "D");
    world_do(made, world_effects_of_set(made, "#12", "enabled", "0"), FORWARDS);
    expect_only(made, 1050, 0, "");
    world_file_close(&opened);
}

TEST(a_ground_map_colours_the_stamp_as_strongly_as_its_alpha_says) {
    picture_save("rgb.png", 8, 8, 3, corners);
    picture_save("rgba.png", 8, 8, 4, corners);
    world_file opened = world_from_objects(
        "a", MATERIALS "new TerrainStamp() { " SQUARE "groundMap = \"rgb.png\"; opacity = 0.6; };"
                       "new TerrainStamp() { " SQUARE "groundMap = \"rgba.png\"; position = 1000 0; };"
                       "new TerrainStamp() { generator = flat; size = 9 9; position = -50 -50; material = A; };");
    assert_memory_equal(world_color(opened.content, 0, 90, 90), ((uint8_t[]){0, 255, 0, 153}), 4);
    assert_memory_equal(world_color(opened.content, 0, 1090, 90), ((uint8_t[]){0, 0, 0, 0}), 4);
    assert_memory_equal(world_color(opened.content, 0, 1090, -90), ((uint8_t[]){0, 0, 0, 255}), 4);
    assert_int_equal(world_color(opened.content, 0, -50, -50)[3], 0);
    world_file_close(&opened);
}

TEST(a_page_composed_in_parts_is_the_whole_page_and_every_sample_keeps_the_rules) {
    picture_save("s.png", 90, 70, 4, speckled);
    world_file opened = world_from_objects(
        "a", MATERIALS
        "new TerrainStamp() { generator = hills; size = 900 900; featureSize = 64; indexMap = \"s.png\"; angle = 10; "
        "falloff = 400; };"
        "new StampGroup() { angle = 33; new TerrainStamp() { generator = ridged; size = 300 200; blend = max; "
        "featureSize = 32; falloff = 60; groundMap = \"s.png\";"
        "splatMap[1] = \"s.png\"; splatMaterials[1] = \"A B C D\"; baseMaterial = E; };"
        "new TerrainStamp() { generator = flat; hole = 1; size = 70 50; position = 70.3 20.6; mask = \"s.png\"; }; };");
    any_page *whole = test_memory(sizeof *whole), *pieced = test_memory(sizeof *pieced);
    uint64_t seed = 1;
    for (page_key key = {.kind = PAGE_HEIGHT}; key.kind < PAGE_KIND_COUNT; key.kind++) {
        for (key.level = 0; key.level < 4; key.level++) {
            world_compose(opened.content, key, WHOLE_PAGE, whole);
            memset(pieced, 0xff, sizeof *pieced);
            int32_t x = (int32_t)random_below(&seed, 60) + 1, y = (int32_t)random_below(&seed, 60) + 1;
            const rect parts[] = {
                {0, 0, x, y}, {x, 0, PAGE_SIDE, y}, {0, y, x, PAGE_SIDE}, {x, y, PAGE_SIDE, PAGE_SIDE}};
            for (size_t i = 0; i < COUNT_OF(parts); i++) world_compose(opened.content, key, parts[i], pieced);
            assert_memory_equal(whole, pieced, any_page_size(key.kind));
            for (size_t i = 0; key.kind == PAGE_SPLAT && i < PAGE_SAMPLES; i++) {
                const uint8_t *weights = whole->splat.samples[i].weights;
                assert_int_equal(weights[0] + weights[1] + weights[2] + weights[3], 255);
                assert_true(weights[0] >= weights[1] && weights[1] >= weights[2] && weights[2] >= weights[3]);
            }
        }
    }
    world_file_close(&opened);
}

TEST(one_material_more_than_255_is_refused) {
    const char *objects = "";
    for (int i = 0; i < 256; i++) objects = text_of("%snew TerrainMaterial(M%d);\n", objects, i);
    write_text_file("a.mis", objects);
    assert_contains(world_refusal("a.mis"), "a.mis:256:5: M255 is one too many");
}

RUN_CASES(CASE(a_splat_map_keeps_its_corners_and_moves_with_its_stamp),
          CASE(what_splat_maps_leave_goes_to_the_base_material_or_is_normalised),
          CASE(a_material_fades_with_its_stamp_and_group_and_shows_only_where_its_ground_does),
          CASE(a_ground_map_colours_the_stamp_as_strongly_as_its_alpha_says),
          CASE(a_page_composed_in_parts_is_the_whole_page_and_every_sample_keeps_the_rules),
          CASE(one_material_more_than_255_is_refused))
