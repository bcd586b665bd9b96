/* Materials in pictures, and the queries and exports that must agree with them. */
#include "base/file.h"
#include "support/pictures.h"
#include "support/rasters.h"
#include "support/scenes.h"

#include <spng.h>

enum { RED, GREEN, BLUE };

#define NOON "new Sun() { elevation = 90; color = 1 1 1; ambient = 0.5 0.5 0.5; brightness = 0.5; };"
#define PRIMARIES(red, green, blue)                                                                                    \
    "new TerrainMaterial(Red) { diffuseMap = \"red.png\"; " red "};"                                                   \
    "new TerrainMaterial(Green) { diffuseMap = \"green.png\"; " green "};"                                             \
    "new TerrainMaterial(Blue) { diffuseMap = \"blue.png\"; " blue "};"

/* Of three sizes, which must not disturb each other. */
static void save_primaries(void) {
    image_save_plain("red.png", 512, 0xc01010);
    image_save_plain("green.png", 1024, 0x10c010);
    image_save_plain("blue.png", 30, 0x1010c0);
}

/* The channel that is far ahead of the others around a pixel, or -1. */
static int leading_channel(image view, int x, int y) {
    for (int c = 0; c < 3; c++) {
        double others = fmax(image_mean(view, x, y, 1, (c + 1) % 3), image_mean(view, x, y, 1, (c + 2) % 3));
        if (image_mean(view, x, y, 1, c) > others + 30) return c;
    }
    return -1;
}

static double weight_of(process *client, double x, double y, const char *name) {
    json_t *listed = json_object_get(ask(client, "material %.3f %.3f", x, y), "materials");
    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *each = json_array_get(listed, i);
        if (strcmp(json_string_value(json_object_get(each, "name")), name) == 0) return number_in(each, "weight");
    }
    return 0;
}

static double quadrants(int column, int row) {
    return row < 32 ? (column < 32 ? 0xff0000 : 0x00ff00) : (column < 32 ? 0x0000ff : 0);
}

TEST(a_splatmaps_corners_show_their_materials_near_and_far_and_turn_with_the_stamp) {
    save_primaries();
    image_save("splat.png", 64, 64, quadrants);
    served world = serve_mission(NO_FOG NOON SNOW_ONLY PRIMARIES(
        "", "", "") "new TerrainMaterial(White) { generator = snow; };"
                    "new TerrainStamp(Map) { generator = flat; size = 400 400; splatMap[0] = \"splat.png\";"
                    "  splatMaterials[0] = \"Red Green Blue\"; baseMaterial = White; };");
    process *client = start_headless(world, "200x200");
    for (int height = 50; height <= 800; height *= 4) {
        ask(client, "goto 0 0 %d 0 -90", height);
        image view = image_take(client);
        assert_int_equal(leading_channel(view, 70, 70), RED);
        assert_int_equal(leading_channel(view, 130, 70), GREEN);
        assert_int_equal(leading_channel(view, 70, 130), BLUE);
        assert_int_equal(leading_channel(view, 130, 130), -1);
    }
    ask(client, "set Map.angle 90");
    assert_int_equal(leading_channel(image_take(client), 70, 70), GREEN);
    ask(client, "delete Green");
    assert_int_equal(leading_channel(image_take(client), 70, 70), -1);
    stop_serving(world);
}

/* Looks straight down on each of some places, and returns how many of them are clearly of each material. */
static void compare_with_picture(process *client, uint64_t seed, int counts[3]) {
    static const char *const names[] = {"Red", "Green", "Blue"};
    for (int i = 0; i < 40; i++) {
        double x = random_between(&seed, -40, 40), y = random_between(&seed, -40, 40);
        ask(client, "goto %.3f %.3f %g 0 -90", x, y, ask_height(client, x, y) + 2);
        int shown = leading_channel(image_take(client), 16, 16);
        for (int c = 0; c < 3; c++) {
            if (weight_of(client, x, y, names[c]) < 0.8) continue;
            CHECK(shown == c, "at %g, %g the picture has %d where the query has %s", x, y, shown, names[c]);
            counts[c]++;
        }
    }
}

TEST(the_material_command_agrees_with_the_picture_across_noisy_borders) {
    save_primaries();
    served world = serve_mission("new LevelInfo() { visibleDistance = 100; fogDensity = 0; };" NOON PRIMARIES(
        "", "slopeRange = 22 90;", "altitudeRange = 12 2000;") "new TerrainStamp() { generator = hills; featureSize "
                                                               "= 32; size = 400 400; heightRange = 0 24; };");
    int counts[3] = {0};
    compare_with_picture(start_headless(world, "33x33"), 5, counts);
    for (int c = 0; c < 3; c++) CHECK(counts[c] >= 2, "only %d places have material %d", counts[c], c);
    stop_serving(world);
}

TEST(an_auto_material_has_its_own_rule_and_follows_later_sculpting) {
    save_primaries();
    served world = serve_mission(NO_FOG NOON PRIMARIES(
        "", "", "") "new AutoMaterial(Rule) { flatMaterial = Green; steepMaterial = Blue; steepness = 20; };"
                    "new TerrainStamp() { generator = flat; size = 100 100; material = Rule; };");
    process *client = start_headless(world, "101x101");
    ask(client, "goto 0 0 150 0 -90");
    assert_int_equal(leading_channel(image_take(client), 50, 50), GREEN);
    ask(client, "raise 15 0 30 20"); /* 45 degrees at the origin */
    image view = image_take(client);
    assert_int_equal(leading_channel(view, 50, 50), BLUE);
    assert_int_equal(leading_channel(view, 30, 50), GREEN);
    assert_int_equal(leading_channel(view, 5, 50), RED);
    assert_near(weight_of(client, 0, 0, "Blue"), 1, 1e-3);
    assert_near(weight_of(client, -35, 0, "Green"), 1, 1e-3);
    stop_serving(world);
}

static double checker(int column, int row) {
    return (column / 32 + row / 32) % 2 ? 0xe0e0e0 : 0x202020;
}

static double cliff(int column, int row) {
    (void)column;
    return (40 - row) * tan(80 * M_PI / 180);
}

static int count_changes(image view, int x, int y, int step_x, int step_y) {
    double mean = image_mean(view, view.width / 2, view.height / 2, 90, GREEN);
    int changes = 0;
    for (int i = 1; i < view.width; i++, x += step_x, y += step_y) {
        changes += (image_pixel(view, x, y)[GREEN] > mean) != (image_pixel(view, x + step_x, y + step_y)[GREEN] > mean);
    }
    return changes;
}

TEST(a_checker_on_an_80_degree_slope_keeps_its_squares) {
    image_save("checker.png", 64, 64, checker);
    test_raster made = raster_make(81, 41, cliff);
    raster_save(&made, "cliff.tif", "GTiff", "Float32");
    served world = serve_mission(NO_FOG "new Sun() { azimuth = 180; brightness = 0.4; };"
                                        "new TerrainMaterial() { diffuseMap = \"checker.png\"; diffuseSize = 4; };"
                                        "new TerrainStamp() { file = \"cliff.tif\"; };");
    process *client = start_headless(world, "200x200");
    ask(client, "goto 0.3 -14 116 0 -10"); /* square on, from 14.2 m: 16.4 m of the face, in squares of 2 m */
    image view = image_take(client);
    assert_in_range(count_changes(view, 0, 106, 1, 0), 7, 9);
    assert_in_range(count_changes(view, 108, 0, 0, 1), 7, 9);
    stop_serving(world);
}

static double stripes(int column, int row) {
    (void)row;
    return column < 32 ? 0xffffff : 0;
}

TEST(where_two_materials_are_even_the_higher_one_shows_and_a_detail_map_fades_with_distance) {
    save_primaries();
    image_save("stripes.png", 64, 64, stripes);
    image_save_plain("even.png", 8, 0x808000);
    image_save_plain("dark.png", 8, 0x404040);
    served world = serve_mission(
        NO_FOG NOON PRIMARIES("detailMap = \"dark.png\"; detailDistance = 30;", "heightMap = \"stripes.png\";",
                              "") "new TerrainStamp() { generator = flat; size = 50 50; splatMap[0] = \"even.png\"; "
                                  "splatMaterials[0] = \"Green Blue -\"; };");
    process *client = start_headless(world, "64x64");
    ask(client, "goto 2 0 3 0 -90");
    image view = image_take(client);
    assert_int_equal(leading_channel(view, 14, 32), GREEN);
    assert_int_equal(leading_channel(view, 50, 32), BLUE);

    ask(client, "goto 200 0 5 0 -90");
    double close = image_mean(image_take(client), 32, 32, 2, RED);
    ask(client, "goto 200 0 40 0 -90");
    assert_true(close < 0.65 * image_mean(image_take(client), 32, 32, 2, RED));
    stop_serving(world);
}

TEST(a_ground_map_colours_the_ground_under_it) {
    image_save("map.png", 64, 64, quadrants);
    served world = serve_mission(NO_FOG NOON SNOW_ONLY
                                 "new TerrainStamp() { generator = flat; size = 100 100; groundMap = \"map.png\"; };");
    process *client = start_headless(world, "100x100");
    ask(client, "goto 0 0 150 0 -90");
    image view = image_take(client);
    assert_int_equal(leading_channel(view, 35, 35), RED);
    assert_int_equal(leading_channel(view, 65, 35), GREEN);
    assert_int_equal(leading_channel(view, 35, 65), BLUE);
    assert_true(image_mean(view, 65, 65, 1, RED) < 20 && image_mean(view, 95, 95, 1, RED) > 180);
    stop_serving(world);
}

/* Column 2 of row 3 is red, and column 5 of row 1 is blue. */
static double library(int column, int row) {
    int cell = row / 16 * 8 + column / 16;
    return cell == 2 * 8 + 1 ? 0xc01010 : cell == 4 ? 0x1010c0 : 0x10c010;
}

static double cell_indices(int column, int row) {
    return (column < 32 ? 20 << 16 | 30 : 50 << 16 | 10) | (row < 32 ? 77 : 10) << 8;
}

TEST(an_index_map_picks_cells_of_a_library_and_shades_them) {
    image_save("library.png", 128, 128, library);
    image_save("index.png", 64, 64, cell_indices);
    served world =
        serve_mission(NO_FOG NOON SNOW_ONLY "new TerrainStamp() { generator = flat; size = 100 100;"
                                            "  indexMap = \"index.png\"; textureLibrary = \"library.png\"; };");
    process *client = start_headless(world, "100x100");
    ask(client, "goto 0 0 100 0 -90");
    image view = image_take(client);
    assert_int_equal(leading_channel(view, 30, 30), RED);
    assert_int_equal(leading_channel(view, 70, 30), BLUE);
    assert_int_equal(leading_channel(view, 30, 70), RED);
    assert_true(image_mean(view, 30, 70, 2, RED) < image_mean(view, 30, 30, 2, RED) - 20);
    stop_serving(world);
}

static int green_sign;

/* Of the surface sin(x) sin(y), whose top is in the south-west quarter. */
static double egg_box_normal(int column, int row) {
    double x = (column + 0.5) * M_PI / 32, y = (63.5 - row) * M_PI / 32;
    long red = lround(127.5 - 70 * cos(x) * sin(y)), green = lround(127.5 - 70 * green_sign * sin(x) * cos(y));
    return (double)(red << 16 | green << 8 | 230);
}

TEST(a_normal_map_is_lit_from_the_suns_side_whichever_way_its_green_points) {
    image_save_plain("grey.png", 8, 0x808080);
    for (green_sign = -1; green_sign <= 1; green_sign += 2)
        image_save(text_of("%d.png", green_sign + 1), 64, 64, egg_box_normal);
    served world = serve_mission(NO_FOG "new Sun() { azimuth = 45; };"
                                        "new TerrainMaterial(M) { diffuseMap = \"grey.png\"; diffuseSize = 4; };");
    process *client = start_headless(world, "65x65");
    ask(client, "goto 1 1 2 0 -90");
    for (int file = 0; file <= 2; file += 2) {
        ask(client, "set M.normalMap %d.png", file);
        image view = image_take(client);
        assert_true(image_mean(view, 52, 32, 1, RED) > image_mean(view, 12, 32, 1, RED) + 25);
        assert_true(image_mean(view, 32, 12, 1, RED) > image_mean(view, 32, 52, 1, RED) + 25);
    }
    stop_serving(world);
}

TEST(a_missing_or_damaged_texture_gives_a_warning_and_the_generated_stand_in) {
    write_text_file("torn.png", "\x89PNG\r\n\x1a\n and no more");
    served world = serve_mission(NO_FOG "new TerrainMaterial(Grass) { generator = grass; };"
                                        "new TerrainMaterial(Lost) { generator = grass; diffuseMap = \"lost.png\"; };"
                                        "new TerrainMaterial(Torn) { generator = grass; diffuseMap = \"torn.png\"; };"
                                        "new TerrainStamp(Plot) { generator = flat; material = Grass; };");
    assert_contains(process_errors(world.server), "lost.png");
    assert_contains(process_errors(world.server), "torn.png");
    process *client = start_headless(world, "64x64");
    ask(client, "goto 0 0 2 0 -60");
    image sound = image_take(client);
    assert_true(image_mean(sound, 32, 32, 30, GREEN) > image_mean(sound, 32, 32, 30, BLUE) + 20);
    for (int i = 0; i < 2; i++) {
        ask(client, "set Plot.material %s", i ? "Lost" : "Torn");
        assert_int_equal(image_count_different(image_take(client), sound, 1), 0);
    }
    stop_serving(world);
}

static void load_rgba(const char *path, uint8_t pixels[21][41][4]) {
    buffer encoded = {0};
    assert_ok(file_read(path, SIZE_MAX, &encoded, &why));
    spng_ctx *decoder = spng_ctx_new(0);
    assert_int_equal(spng_set_png_buffer(decoder, encoded.data, encoded.size), 0);
    assert_int_equal(spng_decode_image(decoder, pixels, 21 * 41 * 4, SPNG_FMT_RGBA8, 0), 0);
    spng_ctx_free(decoder);
    buffer_free(&encoded);
}

TEST(exported_splatmaps_have_four_materials_each_north_at_the_top_and_weights_that_sum_to_255) {
    served world = serve_mission(
        "new TerrainMaterial(A) {}; new TerrainMaterial(B) {}; new TerrainMaterial(C) {}; new TerrainMaterial(D) {};"
        "new TerrainMaterial(E) {};"
        "new TerrainStamp() { generator = flat; position = 0 40; size = 30 30; material = D; };"
        "new TerrainStamp() { generator = flat; position = 80 0; size = 30 30; material = E; opacity = 0.4; };");
    process *client = start_ctl(world, NULL);
    json_t *maps = json_object_get(ask(client, "export splat out.png 0 0 80 40 step=2"), "maps");
    assert_int_equal(json_array_size(maps), 2);
    assert_string_equal(json_string_value(json_array_get(json_object_get(json_array_get(maps, 1), "materials"), 0)),
                        "E");
    uint8_t first[21][41][4], second[21][41][4];
    load_rgba("out.png", first);
    load_rgba("out_1.png", second);
    assert_int_equal(first[0][0][3], 255);
    assert_int_equal(first[20][0][0], 255);
    assert_near(second[20][40][0], 0.4 * 255, 1);
    for (int i = 0; i < 21 * 41; i++) {
        int sum = 0;
        for (int c = 0; c < 4; c++) sum += first[i / 41][i % 41][c] + second[i / 41][i % 41][c];
        assert_int_equal(sum, 255);
    }
    assert_contains(ask_error(client, "export splat out.tif 0 0 8 8"), ".png");
    assert_contains(ask_error(client, "export splat big.png 0 0 9000 9000"), "step=");
    assert_contains(ask_error(client, "export splat nowhere/out.png 0 0 8 8"), "nowhere");
    stop_serving(world);
}

RUN_CASES(CASE(a_splatmaps_corners_show_their_materials_near_and_far_and_turn_with_the_stamp),
          CASE(the_material_command_agrees_with_the_picture_across_noisy_borders),
          CASE(an_auto_material_has_its_own_rule_and_follows_later_sculpting),
          CASE(a_checker_on_an_80_degree_slope_keeps_its_squares),
          CASE(where_two_materials_are_even_the_higher_one_shows_and_a_detail_map_fades_with_distance),
          CASE(a_ground_map_colours_the_ground_under_it), CASE(an_index_map_picks_cells_of_a_library_and_shades_them),
          CASE(a_normal_map_is_lit_from_the_suns_side_whichever_way_its_green_points),
          CASE(a_missing_or_damaged_texture_gives_a_warning_and_the_generated_stand_in),
          CASE(exported_splatmaps_have_four_materials_each_north_at_the_top_and_weights_that_sum_to_255))
