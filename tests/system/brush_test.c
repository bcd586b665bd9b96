#include "support/programs.h"
#include "support/rasters.h"

#define MATERIALS "new TerrainMaterial(Grass) { generator = grass; }; new TerrainMaterial(Sand) { generator = sand; };"
#define HILLS "new TerrainStamp(Hills) { generator = hills; featureSize = 64; heightRange = 0 40; size = 2000 2000; };"

static test_raster export_middle(process *client) {
    ask(client, "export heights middle.tif -64 -64 64 64");
    return raster_load("middle.tif");
}

static double sum_heights(const test_raster *map) {
    double sum = 0;
    for (int i = 0; i < map->width * map->height; i++) sum += map->samples[i];
    return sum;
}

/* The sum of squared second differences along the rows. */
static double measure_roughness(const test_raster *map) {
    double sum = 0;
    for (int i = 0; i < map->width * map->height; i++) {
        if (i % map->width < 2) continue;
        sum += pow(map->samples[i] - 2 * map->samples[i - 1] + map->samples[i - 2], 2);
    }
    return sum;
}

static bool has_hole(process *client, double x, double y) {
    return json_is_null(json_object_get(ask(client, "height %g %g", x, y), "height"));
}

TEST(flatten_and_ramp_reach_their_heights_and_erase_brings_the_stamps_back) {
    served world = serve_mission(HILLS);
    process *client = start_ctl(world, NULL);
    test_raster first = export_middle(client);
    double centre = ask_height(client, 0, 0), outside = ask_height(client, 21, 0);
    ask(client, "flatten 0 0 20 100 strength=0.25");
    assert_near(ask_height(client, 0, 0), centre + (100 - centre) / 4, 0.011);
    ask(client, "flatten 0 0 20 -7 hardness=0.5");
    for (int x = -10; x <= 10; x += 5) assert_near(ask_height(client, x, 0), -7, 0.006);
    assert_near(ask_height(client, 21, 0), outside, 0);

    double beside = ask_height(client, 0, 39);
    ask(client, "ramp -40 30 10 40 30 50 8");
    for (int x = -40; x <= 40; x += 16) {
        for (int y = 26; y <= 34; y += 4) assert_near(ask_height(client, x, y), 30 + x / 2.0, 0.006);
    }
    assert_near(ask_height(client, 0, 39), beside, 0);

    ask(client, "erase 0 0 100 hardness=1");
    test_raster last = export_middle(client);
    assert_near(raster_difference(&first, &last), 0, 0);
    stop_serving(world);
}

TEST(roughen_smooth_and_erode_do_what_they_are_named_for) {
    served world = serve_mission("");
    process *client = start_ctl(world, NULL);
    ask(client, "roughen 0 0 40 2 hardness=1");
    test_raster rough = export_middle(client);
    double highest = 0, lowest = 0;
    for (int i = 0; i < rough.width * rough.height; i++)
        highest = fmax(highest, rough.samples[i]), lowest = fmin(lowest, rough.samples[i]);
    assert_true(highest > 0.5 && highest <= 2 && lowest < -0.5 && lowest >= -2);
    ask(client, "smooth 0 0 60 hardness=1");
    test_raster smooth = export_middle(client);
    assert_true(measure_roughness(&smooth) < measure_roughness(&rough) / 4);

    ask(client, "erase 0 0 100 hardness=1");
    ask(client, "raise 0 0 12 40");
    test_raster spike = export_middle(client);
    for (int i = 0; i < 5; i++) ask(client, "erode 0 0 40 hardness=1");
    test_raster worn = export_middle(client);
    assert_true(ask_height(client, 0, 0) < 38 && ask_height(client, 12, 0) > 0.1);
    assert_near(sum_heights(&worn) / sum_heights(&spike), 1, 0.15);
    stop_serving(world);
}

static double north_east_quarter(int column, int row) {
    return column >= 8 && row < 8 ? 255 : 0;
}

TEST(an_image_shapes_a_brush_with_north_at_its_top) {
    test_raster shape = raster_make(16, 16, north_east_quarter);
    raster_save(&shape, "shape.png", "PNG", "Byte");
    served world = serve_mission("");
    process *client = start_ctl(world, NULL);
    ask(client, "raise 0 0 20 6 shape=shape.png");
    for (int i = 0; i < 4; i++) assert_near(ask_height(client, i & 1 ? -17 : 17, i & 2 ? -17 : 17), i ? 0 : 6, 0.011);
    stop_serving(world);
}

TEST(paint_and_holes_go_to_a_layer_that_can_be_faded_hidden_and_deleted) {
    served world = serve_mission(MATERIALS);
    process *client = start_ctl(world, NULL), *other = start_ctl(world, NULL);
    ask(client, "new BrushLayer Roads");
    ask(client, "paint 0 0 10 sand hardness=0.5 layer=Roads");
    ask(client, "hole 30 0 3 layer=Roads");
    ask(client, "raise 0 0 5 4 layer=Brushwork");
    assert_near(ask_material_share(other, 3, 0, "Sand"), 1, 0.01);
    assert_near(ask_material_share(other, 12, 0, "Grass"), 1, 0.01);
    assert_true(has_hole(other, 30.5, 2.5) && !has_hole(other, 30.5, 3.5));
    ask(client, "fill 30.5 2.5 1 layer=Roads");
    assert_true(!has_hole(other, 30.5, 2.5) && has_hole(other, 30.5, 0.5));
    ask(client, "paint -4 0 2 automatic hardness=1 layer=Roads");
    assert_near(ask_material_share(other, -4, 0, "Grass"), 1, 0.01);

    ask(client, "set Roads.opacity 0.5");
    double faded = ask_material_share(other, 3, 0, "Sand");
    assert_true(faded > 0.02 && faded < 0.98);
    ask(client, "delete Roads");
    assert_true(ask_material_share(other, 3, 0, "Sand") == 0 && !has_hole(other, 30.5, 0.5));
    assert_near(ask_height(other, 0, 0), 4, 0);
    ask(client, "undo");
    ask(client, "undo");
    assert_true(ask_material_share(other, 3, 0, "Sand") > 0.99 && has_hole(other, 30.5, 0.5));
    ask(other, "verify");
    stop_serving(world);
}

TEST(paint_and_holes_outlive_a_restart_and_come_along_in_an_exported_mission) {
    served world = serve_mission(MATERIALS);
    process *client = start_ctl(world, NULL);
    ask(client, "paint 510 0 10 Sand hardness=1");
    ask(client, "hole 30 0 3");
    ask(client, "export mission copy.mis");
    for (int round = 0; round < 2; round++) {
        stop_serving(world);
        world = serve(WORDS(round ? "copy.mis" : "test.world"));
        client = start_ctl(world, NULL);
        for (int x = 505; x < 530; x += 10) assert_near(ask_material_share(client, x, 0, "Sand"), x < 520, 0.01);
        assert_true(has_hole(client, 30.5, 0.5));
    }
    stop_serving(world);
}

TEST(a_deleted_materials_paint_turns_automatic_and_comes_back_with_it) {
    served world = serve_mission(MATERIALS);
    process *client = start_ctl(world, NULL);
    ask(client, "paint 0 0 10 Sand hardness=1");
    ask(client, "delete Sand");
    assert_near(ask_material_share(client, 0, 0, "Grass"), 1, 0.01);
    ask(client, "undo");
    assert_near(ask_material_share(client, 0, 0, "Sand"), 1, 0.01);
    stop_serving(world);
}

TEST(a_bad_dab_is_refused_and_changes_nothing) {
    static const char *const refusals[][2] = {
        {"flatten 0 0 0 5", "RADIUS"},
        {"smooth 0 0 512.1", "512"},
        {"erode nan 0 5", "X"},
        {"hole 0 1e9 5", "Y"},
        {"roughen 0 0 5 nan", "METRES"},
        {"paint 0 0 5 Lava", "no material named \"Lava\"; expected Grass, Sand, or automatic"},
        {"tint 0 0 5 0 0 256", "B"},
        {"ramp 0 0 0 0 0 5 4", "ramp"},
        {"ramp 0 0 0 5000 0 5 4", "ramp"},
        {"raise 0 0 5 1 strength=2", "strength"},
        {"raise 0 0 5 1 layer=Sand", "not a BrushLayer"},
        {"raise 0 0 5 1 shape=absent.png", "absent.png"},
    };
    served world = serve_mission(MATERIALS);
    process *client = start_ctl(world, NULL);
    for (size_t i = 0; i < COUNT_OF(refusals); i++) assert_contains(ask_error(client, refusals[i][0]), refusals[i][1]);
    assert_near(number_in(ask(client, "status"), "edits"), 0, 0);
    stop_serving(world);
}

static void expect_fine_work(process *client, double spike_m) {
    assert_near(ask_height(client, -128.25, 0.75), spike_m, 0.001);
    assert_near(ask_height(client, -128, 0.75), 0, 0.001);
    assert_near(ask_material_share(client, 5.25, 5, "Sand"), 1, 0.01);
    assert_near(ask_material_share(client, 5.5, 5, "Sand"), 0, 0.01);
    assert_true(has_hole(client, 30.6, 0.6) && !has_hole(client, 30.1, 0.1));
}

TEST(fine_brushwork_comes_along_in_an_exported_mission_and_merges_on_a_reload) {
    served world = serve_mission(MATERIALS);
    process *client = start_ctl(world, NULL);
    assert_contains(ask_error(client, "raise 0 0 0.25 1"), "Ground.spacing");
    ask(client, "set Ground.spacing=0.25");
    ask(client, "raise -128.25 0.75 0.25 1.5");
    ask(client, "paint 5.25 5 0.25 Sand");
    ask(client, "hole 30.625 0.625 0.25");
    expect_fine_work(client, 1.5);
    ask(client, "export mission copy.mis");

    served copy = serve(WORDS("copy.mis"));
    process *other = start_ctl(copy, NULL);
    expect_fine_work(other, 1.5);
    ask(other, "raise -128.25 0.75 0.25 1");
    ask(client, "raise -128.25 0.75 0.25 0.25");
    ask(client, "export mission copy.mis");
    ask(other, "reload");
    expect_fine_work(other, 2.75);
    ask(other, "undo");
    expect_fine_work(other, 2.5);
    stop_serving(copy);
    stop_serving(world);
}

RUN_CASES(CASE(flatten_and_ramp_reach_their_heights_and_erase_brings_the_stamps_back),
          CASE(roughen_smooth_and_erode_do_what_they_are_named_for),
          CASE(an_image_shapes_a_brush_with_north_at_its_top),
          CASE(paint_and_holes_go_to_a_layer_that_can_be_faded_hidden_and_deleted),
          CASE(paint_and_holes_outlive_a_restart_and_come_along_in_an_exported_mission),
          CASE(a_deleted_materials_paint_turns_automatic_and_comes_back_with_it),
          CASE(a_bad_dab_is_refused_and_changes_nothing),
          CASE(fine_brushwork_comes_along_in_an_exported_mission_and_merges_on_a_reload))
