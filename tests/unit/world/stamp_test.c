#include "support/rasters.h"
#include "support/worlds.h"

static double tilted(int column, int row) {
    return 100 + 0.5 * column + 0.25 * row;
}

static double bowl(int column, int row) {
    return 0.5 * (column - 20) * (column - 20) + 0.25 * (row - 20) * (row - 20);
}

static void save(const char *path, int width, int height, double (*shape)(int, int)) {
    test_raster made = raster_make(width, height, shape);
    raster_save(&made, path, "GTiff", "Float32");
}

TEST(each_blend_follows_its_formula) {
    const struct {
        const char *blend;
        double expected; /* 10 m below, a stamp at 4, half opaque */
    } cases[] = {{"add", 12}, {"subtract", 8}, {"multiply", 25}, {"replace", 7}, {"min", 7}, {"max", 10}};
    world_file made =
        world_from_objects("a", "new Terrain() { baseHeight = 10; };"
                                "new TerrainStamp(A) { generator = flat; position = 0 0 4; opacity = 0.5; };");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        world_do(made.content, world_effects_of_set(made.content, "A", "blend", cases[i].blend), FORWARDS);
        assert_near(world_height(made.content, 0, 3, -7), cases[i].expected, 0);
        assert_near(world_height(made.content, 0, 513, 0), 10, 0);
    }
    world_file_close(&made);
}

TEST(falloff_is_a_smoothstep_inside_the_outline) {
    world_file made = world_from_objects(
        "a", "new TerrainStamp(A) { generator = flat; position = 0 0 64; size = 400 200; falloff = 40; };");
    for (int round = 0; round < 2; round++) {
        assert_near(world_height(made.content, 0, 160, 0), 64, 0);
        assert_near(world_height(made.content, 0, 170, 0), 54, 0);
        assert_near(world_height(made.content, 0, 0, -90), 10, 0);
        assert_near(world_height(made.content, 0, -200, 0), 0, 0);
        assert_near(world_height(made.content, 0, 160, 60), round ? 0 : 64, 0);
        world_do(made.content, world_effects_of_set(made.content, "A", "shape", "ellipse"), FORWARDS);
    }
    world_file_close(&made);
}

TEST(a_stamp_turns_anticlockwise_about_its_centre_sample) {
    save("a.tif", 300, 201, tilted);
    world_file made =
        world_from_objects("a", "new TerrainStamp() { file = \"a.tif\"; position = 1000 -50 5; angle = 90; };");
    assert_near(world_height(made.content, 0, 1000, -50), tilted(150, 100) + 5, 0);
    assert_near(world_height(made.content, 0, 1000, 99), tilted(299, 100) + 5, 0); /* east has become north */
    assert_near(world_height(made.content, 0, 900, -200), tilted(0, 0) + 5, 0);
    assert_near(world_height(made.content, 0, 1000, 100), 0, 0);
    world_file_close(&made);
}

TEST(a_magnified_stamp_is_curved_between_its_samples) {
    save("a.tif", 41, 41, bowl);
    world_file made = world_from_objects("a", "new TerrainStamp() { file = \"a.tif\"; size = 400 400; };");
    for (int x = -170; x < 170; x += 7) { /* Catmull-Rom reproduces a parabola, where facets would be 12 cm off */
        assert_near(world_height(made.content, 0, x, 33), 0.5 * x * x / 100 + 0.25 * 33 * 33 / 100, 0.006);
    }
    world_file_close(&made);
}

static double corrugated(int column, int row) {
    return tilted(column, row) + (column % 2 ? 20 : -20);
}

TEST(coarse_levels_show_the_mean_of_what_they_cannot_resolve) {
    save("a.tif", 700, 600, corrugated);
    world_file made = world_from_objects("a", "new TerrainStamp() { file = \"a.tif\"; };");
    for (int level = 1; level <= 6; level++) {
        for (int x = -192; x <= 192; x += 64) {
            assert_near(world_height(made.content, level, x, 128), tilted(350 + x, 300 - 128), 0.17);
        }
    }
    world_file_close(&made);
}

TEST(a_stamp_fades_out_between_two_samples_wide_and_one) {
    world_file made =
        world_from_objects("a", "new TerrainStamp() { generator = flat; position = 0 0 32; size = 96 96; };");
    assert_near(world_height(made.content, 5, 0, 0), 32, 0);
    assert_near(world_height(made.content, 6, 0, 0), 16, 0);
    assert_near(world_height(made.content, 7, 0, 0), 0, 0);
    world_file_close(&made);
}

TEST(any_part_of_a_page_has_the_bits_of_the_whole) {
    save("a.tif", 300, 201, corrugated);
    world_file made = world_from_objects(
        "a",
        "new TerrainStamp() { generator = ridged; size = 3000 3000; angle = 17; falloff = 900; shape = ellipse; };"
        "new TerrainStamp() { file = \"a.tif\"; position = 70.3 40.9; size = 377 150; angle = -61; blend = max; };");
    world_do(made.content, world_effects_of_dab(made.content, 50, 50, 70, 9), FORWARDS);
    composer *tool = composer_create(kernels_fastest());
    uint64_t seed = 4;
    for (int32_t level = 0; level < 6; level++) {
        height_page *pieced = test_memory(sizeof *pieced);
        page_plan plan = snapshot_plan(&made.content->now, (page_key){PAGE_HEIGHT, level, 0, 0});
        for (rect part = {0}; part.y1 < PAGE_SIDE; part.x1 = 0) {
            part.y0 = part.y1, part.y1 += 1 + (int32_t)random_below(&seed, 40);
            while (part.x1 < PAGE_SIDE) {
                part.x0 = part.x1, part.x1 += 1 + (int32_t)random_below(&seed, 40);
                composer_run(tool, &plan, rect_intersection(part, WHOLE_PAGE), pieced);
            }
        }
        assert_memory_equal(pieced, world_page(made.content, level, 0, 0), sizeof *pieced);
        page_plan_free(&plan);
    }
    composer_destroy(tool);
    world_file_close(&made);
}

RUN_CASES(CASE(each_blend_follows_its_formula), CASE(falloff_is_a_smoothstep_inside_the_outline),
          CASE(a_stamp_turns_anticlockwise_about_its_centre_sample),
          CASE(a_magnified_stamp_is_curved_between_its_samples),
          CASE(coarse_levels_show_the_mean_of_what_they_cannot_resolve),
          CASE(a_stamp_fades_out_between_two_samples_wide_and_one), CASE(any_part_of_a_page_has_the_bits_of_the_whole))
