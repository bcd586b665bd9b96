#include "compose/erosion.h"
#include "support/rasters.h"
#include "support/worlds.h"
#include "terrain/any_page.h"

#include <inttypes.h>

static world_file world_of(const char *kind, const char *fields) {
    return world_from_objects(kind, text_of("new Terrain() { heightPrecision = 0.001; };"
                                            "new TerrainStamp(A) { generator = %s; %s };",
                                            kind, fields));
}

/* Worlds keep only the recipe. If one of these changes, every world that uses the generator changes under its
 * brushwork: add a new generator instead. */
TEST(each_generator_gives_the_bits_that_it_always_gave) {
    const struct {
        const char *kind;
        uint64_t hash;
    } pins[] = {{"flat", 0x4d7dbc1614508cf9},   {"hills", 0xea4d9feb008bc530},  {"ridged", 0x21ba775b70b30e6b},
                {"dunes", 0x06df58f346bae706},  {"island", 0xa14d2b9c3c6a512d}, {"crater", 0x60976de443652b21},
                {"detail", 0x62e7aabd05adbeae}, {"eroded", 0x686fe8b1439f0851}};
    int changed = 0;
    for (size_t i = 0; i < COUNT_OF(pins); i++) {
        world_file made = world_of(pins[i].kind, "seed = 7; position = 30 20 1; size = 3000 2000; angle = 25;");
        uint64_t hash = 0;
        for (int level = 0; level < 9; level += 2)
            hash = 31 * hash + any_page_hash(PAGE_HEIGHT, world_page(made.content, level, -(level & 2) / 2, 0));
        if (hash != pins[i].hash) print_error("{\"%s\", 0x%016" PRIx64 "}\n", pins[i].kind, hash), changed++;
        world_file_close(&made);
    }
    assert_int_equal(changed, 0);
}

TEST(generators_use_their_range_and_their_levels_agree) {
    static const char *const kinds[] = {"hills", "ridged", "dunes", "island", "crater", "detail"};
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        world_file made =
            world_of(kinds[k], "position = 4096 4096; size = 8192 8192; featureSize = 1024; heightRange = 0 100;");
        const height_page *coarse = world_page(made.content, 6, 0, 0);
        double low = INFINITY, high = -INFINITY, bias = 0;
        for (int i = 0; i < PAGE_SAMPLES; i += 13) {
            double fine = world_height(made.content, 0, 64 * (i % PAGE_SIDE), 64 * (i / PAGE_SIDE));
            assert_near(coarse->mm[i] / 1000.0, fine, 7);
            bias += (coarse->mm[i] / 1000.0 - fine) * 13 / PAGE_SAMPLES;
            low = fmin(low, fine), high = fmax(high, fine);
        }
        assert_near(bias, 0, 0.15);
        CHECK(low >= 0 && low < 25 && high > 70 && high <= 105, "%s spans %g to %g", kinds[k], low, high);
        world_file_close(&made);
    }
}

TEST(islands_and_craters_meet_the_ground_around_them_without_a_step) {
    static const char *const kinds[] = {"island", "crater"};
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        world_file made = world_of(kinds[k], "");
        for (int along = -512; along <= 512; along += 64)
            assert_near(world_height(made.content, 0, along, 512), 0, 0.001);
        assert_true(world_height(made.content, 0, 0, 0) * (k ? -1 : 1) > 50);
        world_file_close(&made);
    }
}

/* Follows the steepest way down from a sample until it ends. */
static int32_t flow_from(const float *heights, int32_t cell) {
    for (int32_t lowest = cell; heights[cell] > 0.02f; cell = lowest) {
        for (int k = 0; k < 25; k++) {
            int32_t other = cell + (k / 5 - 2) * EROSION_SIDE + k % 5 - 2;
            if (heights[other] < heights[lowest]) lowest = other;
        }
        if (lowest == cell) break;
    }
    return cell;
}

TEST(rain_on_the_eroded_mountain_gathers_in_valleys_and_reaches_its_foot) {
    float *heights = erosion_make_mountain(3);
    uint8_t *is_mouth = test_memory((size_t)EROSION_SIDE * EROSION_SIDE);
    int drops = 0, arrived = 0, mouths = 0;
    for (int32_t cell = 0; cell < EROSION_SIDE * EROSION_SIDE; cell += 101) {
        assert_true(heights[cell] >= 0 && heights[cell] <= 1);
        if (heights[cell] < 0.25f) continue;
        int32_t end = flow_from(heights, cell);
        drops++;
        arrived += heights[end] <= 0.02f;
        mouths += !is_mouth[end];
        is_mouth[end] = 1;
    }
    free(heights);
    /* On a plain cone nearly every drop would have a mouth of its own, and on noise few would arrive. */
    CHECK(drops > 500 && arrived > 0.8 * drops && mouths < drops / 8, "%d drops, %d arrived, %d mouths", drops, arrived,
          mouths);
}

static double holed(int column, int row) {
    return column < 9 + row / 3 ? NAN : 700 * sin(column * 0.3) * cos(row * 0.21);
}

TEST(the_vector_kernels_give_the_bits_of_the_portable_ones) {
    if (!kernels_supported(1)) skip();
    static const char *const sources[] = {"file = \"a.tif\"", "generator = ridged", "file = \"a.tif\"",
                                          "generator = dunes", "generator = island"};
    static const char *const blends[] = {"add", "subtract", "multiply", "replace", "min", "max"};
    test_raster source = raster_make(150, 90, holed);
    raster_save(&source, "a.tif", "GTiff", "Float32");
    uint64_t seed = 5;
    buffer objects = {0};
    for (int i = 0; i < 60; i++) {
        double x = random_between(&seed, -200, 200), y = random_between(&seed, -200, 200);
        double width = random_between(&seed, 5, 700), angle = random_between(&seed, -180, 180);
        buffer_print(&objects,
                     "new TerrainStamp() { %s; blend = %s; position = %g %g 1; size = %g 300; angle = %g; falloff = %d;"
                     " opacity = 0.7; heightScale = %g; %s %s %s };",
                     sources[i % 5], blends[i % 6], x, y, width, angle, i % 4 * 20, i % 6 == 2 ? 0.001 : 1,
                     i % 7 < 3 ? "shape = ellipse;" : "", i % 11 < 2 ? "mask = \"a.tif\";" : "",
                     i % 9 == 0 ? "altitudeRange = 0 300;" : "");
    }
    world_file made = world_from_objects("a", buffer_text(&objects));
    buffer_free(&objects);
    for (size_t set = 0; kernels_supported(set + 1); set++) {
        composer *slower = composer_create(kernels_supported(set));
        for (int i = 0; i < 16; i++) {
            height_page *page = test_memory(sizeof *page);
            page_plan plan = snapshot_plan(&made.content->now, (page_key){PAGE_HEIGHT, i / 2, -(i % 2), -(i / 2 % 2)});
            composer_run(slower, &plan, WHOLE_PAGE, page);
            assert_true(plan.steps.count > 10);
            assert_memory_equal(page, world_page(made.content, plan.key.level, plan.key.x, plan.key.y), sizeof *page);
            page_plan_free(&plan);
        }
        composer_destroy(slower);
    }
    world_file_close(&made);
}

RUN_CASES(CASE(each_generator_gives_the_bits_that_it_always_gave),
          CASE(generators_use_their_range_and_their_levels_agree),
          CASE(islands_and_craters_meet_the_ground_around_them_without_a_step),
          CASE(rain_on_the_eroded_mountain_gathers_in_valleys_and_reaches_its_foot),
          CASE(the_vector_kernels_give_the_bits_of_the_portable_ones))
