/* The ground below level 0: how it is composed, and which spacing a world takes. */
#include "support/rasters.h"
#include "support/worlds.h"

#include "base/numbers.h"
#include "mission/mission_defaults.h"
#include "terrain/any_page.h"

#include <stdio.h>

#define QUARTERS "new Terrain() { spacing = 0.25; };"
#define HILLS "new TerrainStamp(Hills) { generator = ridged; featureSize = 16; heightRange = 0 9; size = 900 900; };"

/* In centimetres, and rough down to single samples. */
static double rubble(int column, int row) {
    return 20 + (double)(scramble((uint32_t)(column * 1000 + row)) % 150) / 100;
}

static double smooth(int column, int row) {
    return 100 + sin(column / 9.0) + cos(row / 7.0);
}

static test_raster save_survey(const char *path, int side, double (*shape)(int, int), double west, double step) {
    test_raster made = raster_make(side, side, shape);
    raster_place(&made, 32631, west, 4700000 + (west - 400000), step);
    raster_save(&made, path, "GTiff", "Float32");
    return made;
}

static void save_rubble(void) {
    test_raster made = raster_make(81, 81, rubble);
    raster_save(&made, "rubble.tif", "GTiff", "Float32");
}

static double fine_height(world *source, int32_t level, double x_m, double y_m) {
    static height_page page;
    int32_t x = (int32_t)lround(ldexp(x_m, -level)), y = (int32_t)lround(ldexp(y_m, -level));
    page_key key = {PAGE_HEIGHT, level, x >> 7, y >> 7};
    world_compose(source, key, (rect){x & 127, y & 127, (x & 127) + 1, (y & 127) + 1}, &page);
    return page.mm[(y & 127) * PAGE_SIDE + (x & 127)] / 1000.0;
}

static double triangle_height(world *source, double x_m, double y_m) {
    double x = floor(x_m), y = floor(y_m), u = x_m - x, v = y_m - y;
    double start = fine_height(source, 0, x, y), end = fine_height(source, 0, x + 1, y + 1),
           corner = u > v ? fine_height(source, 0, x + 1, y) : fine_height(source, 0, x, y + 1);
    return start + fmax(u, v) * (corner - start) + fmin(u, v) * (end - corner);
}

static double spacing_of(const world_file *made) {
    return ldexp(1, mission_finest_level(made->content->now.objects));
}

TEST(a_finer_spacing_moves_no_ground) {
    world_file made = world_from_objects("a", QUARTERS HILLS "new TerrainStamp(Mesa) { generator = flat; blend = max; "
                                                             "position = 127.3 0 5; size = 9 9; angle = 20; };");
    for (int n = 0; n < 60; n++) {
        double x = 120 + n / 4.0, y = n % 23 / 4.0 - 3;
        assert_near(fine_height(made.content, -2, x, y), triangle_height(made.content, x, y), 0.00301);
        assert_near(fine_height(made.content, -2, floor(x), floor(y)), fine_height(made.content, 0, floor(x), floor(y)),
                    0);
        double half_x = floor(2 * x) / 2, half_y = floor(2 * y) / 2;
        assert_near(fine_height(made.content, -1, half_x, half_y), triangle_height(made.content, half_x, half_y), 1e-9);
    }
    assert_int_equal(world_page(made.content, 0, 0, 0)->detail, 0);
    world_file_close(&made);
}

TEST(layers_above_a_fine_file_blend_with_its_samples) {
    const struct {
        const char *blend;
        double of_below, added; /* a stamp at 4, half opaque, over ground above 20 */
    } cases[] = {{"add", 1, 2},       {"subtract", 1, -2}, {"multiply", 2.5, 0},
                 {"replace", 0.5, 2}, {"min", 0.5, 2},     {"max", 1, 0}};
    save_rubble();
    world_file made = world_from_objects(
        "a", QUARTERS HILLS "new TerrainStamp(Fine) { file = \"rubble.tif\"; size = 20 20; blend = replace; };"
                            "new TerrainStamp(A) { generator = flat; position = 0 0 4; opacity = 0.5; };");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        world_do(made.content, world_effects_of_set(made.content, "A", "blend", cases[i].blend), FORWARDS);
        for (int n = 0; n <= 80; n++) {
            assert_near(fine_height(made.content, -2, n / 4.0 - 10, 10 - n / 4.0),
                        rubble(n, n) * cases[i].of_below + cases[i].added, 0.006);
        }
    }
    world_file_close(&made);
}

/* The file ends within a metre of the edges of pages, both fine ones and those of level 0. */
static const char *const stacks[] = {
    "new TerrainStamp(Fine) { file = \"rubble.tif\"; size = 20 20; position = 117.6 -10.4 0; blend = replace; };",
    "new TerrainStamp(Fine) { file = \"rubble.tif\"; size = 20 20; position = 117.6 -10.4 -15; blend = max; falloff = "
    "3; };"
    "new TerrainStamp(Cap) { generator = hills; featureSize = 8; heightRange = 4 8; blend = min; size = 300 300; };",
    "new StampGroup(G) { blend = replace; opacity = 0.7;"
    "  new TerrainStamp(Wide) { generator = ridged; featureSize = 8; heightRange = 0 9; size = 300 300; };"
    "  new TerrainStamp(Fine) { file = \"rubble.tif\"; size = 20 20; position = 117.6 -10.4 0; }; };"};

static world_file make_stack(size_t index) {
    char objects[1024], name[] = {(char)('a' + index), 0};
    snprintf(objects, sizeof objects, QUARTERS HILLS "%s", stacks[index]);
    return world_from_objects(name, objects);
}

TEST(detail_ends_within_two_metres_of_its_file_under_any_layers) {
    save_rubble();
    for (size_t i = 0; i < COUNT_OF(stacks); i++) {
        world_file made = make_stack(i);
        double most_within = 0;
        for (int n = 97 * 4; n < 134 * 4; n++) {
            double x = n / 4.0;
            double apart = fabs(fine_height(made.content, -2, x, -9.75) - triangle_height(made.content, x, -9.75));
            if (fabs(x - 117.6) >= 12) assert_near(apart, 0, 0.00301);
            most_within = fmax(most_within, apart);
        }
        assert_true(most_within > 0.2);
        for (int n = 0; n < 4; n++)
            assert_true(world_page(made.content, 0, n % 2, -(n / 2))->detail & 1 << PAGE_HEIGHT);
        assert_int_equal(world_page(made.content, 0, -1, 0)->detail, 0);
        world_file_close(&made);
    }
}

TEST(a_fine_page_is_the_same_in_parts_as_whole) {
    save_rubble();
    static height_page pieced;
    for (size_t i = 0; i < COUNT_OF(stacks); i++) {
        world_file made = make_stack(i);
        for (int32_t level = -2; level < 0; level++) {
            page_key key = {PAGE_HEIGHT, level, (1 << -level) - 1, -1};
            for (int n = 0; n < 25; n++) {
                rect part = {n % 5 * 31, n / 5 * 29, n % 5 * 31 + 31, n / 5 * 29 + 29};
                world_compose(made.content, key, rect_intersection(part, WHOLE_PAGE), &pieced);
            }
            assert_memory_equal(&pieced, world_page(made.content, level, key.x, key.y), sizeof pieced);
        }
        world_file_close(&made);
    }
}

TEST(a_round_hole_follows_the_spacing) {
    world_file made = world_from_objects(
        "a", QUARTERS
        "new TerrainStamp(Pit) { generator = flat; shape = ellipse; size = 5 5; position = 8 8 0; hole = 1; };");
    const height_page *page = world_page(made.content, -2, 0, 0);
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
        int32_t column = i % PAGE_SIDE, row = i / PAGE_SIDE;
        assert_int_equal(height_page_is_hole(page, i), hypot((column + 0.5) / 4 - 8, (row + 0.5) / 4 - 8) < 2.5);
    }
    world_file_close(&made);
}

TEST(a_world_takes_the_spacing_that_keeps_its_file) {
    const double cases[][2] = {{2, 1},     {1, 1},      {0.9996, 1},  {0.7, 0.5},  {0.6096, 0.5},
                               {0.5, 0.5}, {0.3, 0.25}, {0.25, 0.25}, {0.1, 0.25}, {0.75, 0.25}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double step = cases[i][0], spacing = cases[i][1];
        save_survey("a.tif", 65, smooth, 400000.13, step);
        world_file made = world_from_source("a.tif");
        assert_near(spacing_of(&made), spacing, 0);
        for (int n = -4; n <= 4; n++) {
            double x = n * spacing;
            assert_near(fine_height(made.content, ilogb(spacing), x, 1),
                        100 + sin((32 + x / step) / 9) + cos((32 - 1 / step) / 7), step < 0.2 ? 0.02 : 0.006);
        }
        world_file_close(&made);
    }
}

TEST(a_step_that_is_a_hair_short_keeps_the_outermost_samples) {
    const double cases[][2] = {{0.49999999, 0.5}, {0.9999999, 1}, {0.24999997, 0.25}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double spacing = cases[i][1];
        test_raster saved = save_survey("a.tif", 401, rubble, 400000, cases[i][0]);
        world_file made = world_from_source("a.tif");
        for (int n = 0; n < 9; n++) {
            int column = n % 3 * 200, row = n / 3 * 200;
            assert_near(fine_height(made.content, ilogb(spacing), (column - 200) * spacing, (200 - row) * spacing),
                        raster_at(&saved, column, row), 0.006);
        }
        world_file_close(&made);
    }
}

TEST(an_inset_gives_back_its_values_wherever_its_grid_starts) {
    const double cases[][3] = {{400050, 0.5, 0.25}, {400050.25, 0.5, 0.5}, {400050.37, 0.5, 0.5}, {400050, 0.25, 0.25}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double west = cases[i][0], step = cases[i][1];
        test_raster base = raster_make(201, 201, smooth);
        raster_place(&base, 32631, 400000, 4700150, 1);
        raster_save(&base, "base.tif", "GTiff", "Float32");
        save_survey("inset.tif", 80, rubble, west, step);
        world_file made = world_from_source("*.tif");
        assert_near(spacing_of(&made), cases[i][2], 0);
        field_value origin = object_value(mission_first(made.content->now.objects, CLASS_TERRAIN), "geoOrigin");
        for (int n = 10; n < 70; n++) {
            double x = west + (n + 0.5) * step - origin.numbers[0],
                   y = 4700000 + (west - 400000) - (n + 0.5) * step - origin.numbers[1];
            assert_near(fine_height(made.content, ilogb(cases[i][2]), x, y), rubble(n, n), 1e-6);
        }
        world_file_close(&made);
    }
}

TEST(a_mission_keeps_the_spacing_that_it_gives_or_was_exported_with) {
    const struct {
        const char *objects;
        double spacing;
    } cases[] = {{"new TerrainStamp(A) { file = \"a.tif\"; };", 0.5},
                 {"new Terrain() { spacing = 1.0; }; new TerrainStamp(A) { file = \"a.tif\"; };", 1},
                 {"new Terrain() { exported = \"1:1\"; }; new TerrainStamp(A) { file = \"a.tif\"; };", 1},
                 {"new TerrainStamp(A) { file = \"a.tif\"; size = 640 640; };", 1},
                 {"new TerrainStamp(A) { file = \"rubble.tif\"; size = 20 20; };", 1}};
    save_survey("a.tif", 65, smooth, 400000, 0.5);
    save_rubble();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        world_file made = world_from_objects((char[]){(char)('a' + i), 0}, cases[i].objects);
        assert_near(spacing_of(&made), cases[i].spacing, 0);
        world_file_close(&made);
    }
}

TEST(a_page_carries_its_detail_whole_and_never_in_a_delta) {
    static height_page plain = {.step_mm = 10}, marked = {.step_mm = 10, .detail = 5}, decoded;
    grid_codec *codec = grid_codec_create();
    SCOPED(buffer) packed = {0};
    assert_false(any_delta_encode(PAGE_HEIGHT, codec, &plain, &marked, &packed));
    assert_true(any_page_hash(PAGE_HEIGHT, &plain) != any_page_hash(PAGE_HEIGHT, &marked));
    any_page_encode(PAGE_HEIGHT, codec, &marked, &packed);
    assert_int_equal(any_page_decode(PAGE_HEIGHT, codec, buffer_bytes(&packed), &decoded), STATUS_OK);
    assert_memory_equal(&decoded, &marked, sizeof marked);
    grid_codec_destroy(codec);
}

RUN_CASES(CASE(a_finer_spacing_moves_no_ground), CASE(layers_above_a_fine_file_blend_with_its_samples),
          CASE(detail_ends_within_two_metres_of_its_file_under_any_layers),
          CASE(a_fine_page_is_the_same_in_parts_as_whole), CASE(a_round_hole_follows_the_spacing),
          CASE(a_world_takes_the_spacing_that_keeps_its_file),
          CASE(a_step_that_is_a_hair_short_keeps_the_outermost_samples),
          CASE(an_inset_gives_back_its_values_wherever_its_grid_starts),
          CASE(a_mission_keeps_the_spacing_that_it_gives_or_was_exported_with),
          CASE(a_page_carries_its_detail_whole_and_never_in_a_delta))
