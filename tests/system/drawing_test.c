#include "support/pictures.h"
#include "support/rasters.h"
#include "support/scenes.h"

#define FOCAL_PIXELS(picture) ((picture).height / 2.0 / tan(M_PI / 6))

/* With a level camera each column of pixels is an upright plane, in which nothing but ground can lie below ground. */
static int count_sky_below_ground(image view) {
    int count = 0;
    for (int x = 0; x < view.width; x++) {
        for (int y = 1; y < view.height; y++) count += image_pixel(view, x, y - 1)[0] && !image_pixel(view, x, y)[0];
    }
    return count;
}

TEST(no_background_shows_through_the_ground_over_a_sweep_past_a_cliff) {
    served world = serve_mission(STEEP_SCENE);
    process *client = start_headless(world, "640x360");
    ask(client, "draw silhouette");
    int sky = 0;
    for (int step = 0; step < 24; step++) {
        double x = 90 - 13.7 * (step % 6), y = -330 + 29.3 * step, z = ask_height(client, x, y) + (2 << step % 11);
        ask(client, "goto %g %g %g %d -50", x, y, z, 47 * step);
        CHECK(image_count_black(image_take(client)) == 0, "background shows when looking down at step %d", step);
        ask(client, "goto %g %g %g %d 0", x, y, z, 83 * step);
        image level = image_take(client);
        CHECK(count_sky_below_ground(level) == 0, "background shows when looking ahead at step %d", step);
        sky += image_count_black(level);
    }
    assert_true(sky > 640 * 360); /* so the background is indeed black */
    assert_int_equal(process_finish(client, 0), 0);
    stop_serving(world);
}

TEST(one_stamp_looks_the_same_at_the_origin_and_1966_km_away) {
    served world =
        serve_mission("new TerrainStamp(A) { generator = ridged; size = 9000 9000; angle = 20; falloff = 900;"
                      "  heightRange = 0 500; };");
    process *client = start_headless(world, "480x270");
    double z = ask_height(client, 33.37, -71.91);
    image views[2][2];
    for (int far = 0; far < 2; far++) {
        double shift = far * 1966080.0;
        ask(client, "set A.position %.0f %.0f", shift, shift);
        for (int high = 0; high < 2; high++) {
            ask(client, "goto %.2f %.2f %g 50 -15", shift + 33.37, shift - 71.91, z + (high ? 600 : 1.8));
            views[far][high] = image_take(client);
        }
    }
    for (int high = 0; high < 2; high++) assert_int_equal(image_count_different(views[0][high], views[1][high], 2), 0);
    assert_true(image_count_different(views[0][0], views[0][1], 10) > 480 * 270 / 2);
    stop_serving(world);
}

TEST(the_ground_does_not_jump_when_the_rings_move) {
    served world = serve_mission(STEEP_SCENE);
    process *client = start_headless(world, "640x360");
    /* Shading hides a jump of the triangles well, so each vertex is coloured by how far it has blended. */
    ask(client, "draw levels");
    double z = ask_height(client, -1024, 5) + 30;
    const double snaps[] = {-1040, -1056, -1088, -1152, -1280, -1536, -1024}; /* where levels 0 to 6 move */
    for (size_t i = 0; i < COUNT_OF(snaps); i++) {
        image views[3];
        z = fmax(z, ask_height(client, snaps[i], 5) + 30);
        for (int k = 0; k < 3; k++) {
            ask(client, "goto %.4f 5 %g 270 -10", snaps[i] - 0.015 + 0.01 * k, z);
            views[k] = image_take(client);
        }
        int plain = image_count_different(views[0], views[1], 12),
            across = image_count_different(views[1], views[2], 12);
        CHECK(across <= 2 * plain + 20, "at %g, %d pixels change across the snap and %d before it", snaps[i], across,
              plain);
    }
    stop_serving(world);
}

static double linear(uint8_t shown) {
    return shown <= 10 ? shown / 255.0 / 12.92 : pow((shown / 255.0 + 0.055) / 1.055, 2.4);
}

TEST(fog_set_by_one_client_changes_anothers_picture_by_the_formula) {
    served world =
        serve_mission("new LevelInfo() { fogColor = 1 1 1; fogDensity = 0; }; new Sun() { elevation = 90; };");
    process *viewer = start_headless(world, "320x180");
    ask(viewer, "goto 0 0 100 0 0");
    image clear = image_take(viewer);
    ask(start_ctl(world, NULL), "set Level.fogDensity 0.002");
    image foggy = image_take(viewer);
    for (int y = 110; y < 180; y += 10) {
        double distance = 100 * hypot(1, FOCAL_PIXELS(clear) / (y + 0.5 - 90)), visibility = exp(-0.002 * distance);
        double expected = 1 + visibility * (linear(image_pixel(clear, 160, y)[0]) - 1);
        assert_near(linear(image_pixel(foggy, 160, y)[0]), expected, 0.012);
    }
    stop_serving(world);
}

static double ramp(int column, int row) {
    (void)row;
    return 0.3 * column;
}

TEST(a_constant_slope_has_no_shading_line_on_tile_borders_and_is_lit_from_the_suns_side) {
    test_raster made = raster_make(1401, 401, ramp);
    raster_save(&made, "ramp.tif", "GTiff", "Float32");
    served world =
        serve_mission("new Sun() { azimuth = 270; elevation = 5; }; new TerrainMaterial() { generator = snow; };"
                      "new TerrainStamp() { file = \"ramp.tif\"; position = 512 0 0; };");
    process *client = start_headless(world, "400x200");
    ask(client, "draw materials"); /* lit, but without textures */
    ask(client, "goto 512 0 380 0 -90");
    image lit = image_take(client);
    double previous = 0;
    for (int x = 0; x < lit.width; x++) {
        double mean = 0;
        for (int y = 0; y < lit.height; y++) mean += image_pixel(lit, x, y)[2] / (double)lit.height;
        if (x) assert_near(mean, previous, 1.5);
        previous = mean;
    }
    ask(client, "set Sun.azimuth 90");
    assert_true(image_pixel(image_take(client), 200, 100)[2] + 30 < image_pixel(lit, 200, 100)[2]);
    stop_serving(world);
}

TEST(depth_holds_from_a_hands_breadth_to_200_km) {
    /* The far wall is drawn after the near one, being further north, and would win any tie. */
    served world = serve_mission(
        "new LevelInfo() { visibleDistance = 300000; fogDensity = 0; }; new Sun() { azimuth = 180; };"
        "new TerrainMaterial() { generator = grass; }; new TerrainMaterial() { generator = snow; altitudeRange = 31000 "
        "99000; };"
        "new TerrainStamp() { generator = flat; position = 0 184000 30000; size = 90000 9000; blend = max; };"
        "new TerrainStamp(Far) { generator = flat; position = 0 200000 60000; size = 90000 9000; blend = max; };");
    process *client = start_headless(world, "320x360");
    ask(client, "goto 0 0 0.12 0 0");
    image view = image_take(client);
    double focal = FOCAL_PIXELS(view);
    const uint8_t *far = image_pixel(view, 160, 180 - (int)(focal * 0.26)), *underfoot = image_pixel(view, 160, 359);
    assert_true(far[0] > 180 && far[2] < far[0] + 20 && underfoot[1] > underfoot[2] + 10);
    for (int y = 180 - (int)(focal * 0.16); y < 179; y++) assert_true(image_pixel(view, 160, y)[2] < 130);

    ask(client, "draw silhouette");
    ask(client, "goto 0 0 0.12 0 -90");
    assert_int_equal(image_count_black(image_take(client)), 0);
    stop_serving(world);
}

TEST(what_is_out_of_view_is_culled_and_standing_still_uploads_nothing) {
    served world = serve_mission("");
    process *client = start_headless(world, "320x180");
    ask(client, "goto 0 0 2 30 0");
    ask(client, "wait");

    json_t *still = ask(client, "stats");
    assert_near(number_in(still, "bytes_uploaded"), 0, 0);
    double all_rings = 2.0 * 256 * 256 * (1 + 9 * 0.75); /* ten levels reach 40 km */
    assert_in_range(number_in(still, "triangles"), all_rings / 8, all_rings / 2.5);
    ask(client, "goto 0 0 2 30 90");
    assert_true(number_in(ask(client, "stats"), "triangles") < all_rings / 100);
    stop_serving(world);
}

RUN_CASES(CASE(no_background_shows_through_the_ground_over_a_sweep_past_a_cliff),
          CASE(one_stamp_looks_the_same_at_the_origin_and_1966_km_away),
          CASE(the_ground_does_not_jump_when_the_rings_move),
          CASE(fog_set_by_one_client_changes_anothers_picture_by_the_formula),
          CASE(a_constant_slope_has_no_shading_line_on_tile_borders_and_is_lit_from_the_suns_side),
          CASE(depth_holds_from_a_hands_breadth_to_200_km),
          CASE(what_is_out_of_view_is_culled_and_standing_still_uploads_nothing))
