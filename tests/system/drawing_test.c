#include "support/pictures.h"
#include "support/rasters.h"
#include "support/scenes.h"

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
    served world = serve_mission(STEEP_SCENE SNOW_ONLY);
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
    assert_true(image_pixel(image_take(client), 200, 100)[1] + 30 < image_pixel(lit, 200, 100)[1]);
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
    double focal = image_focal_pixels(view);
    const uint8_t *far = image_pixel(view, 160, 180 - (int)(focal * 0.26)), *underfoot = image_pixel(view, 160, 359);
    assert_true(far[0] > 180 && far[2] < far[0] + 20 && underfoot[1] > underfoot[2] + 10);
    for (int y = 180 - (int)(focal * 0.16); y < 179; y++) assert_true(image_pixel(view, 160, y)[2] < 130);

    ask(client, "draw silhouette");
    ask(client, "goto 0 0 0.12 0 -90");
    assert_int_equal(image_count_black(image_take(client)), 0);
    stop_serving(world);
}

TEST(what_is_out_of_view_is_culled_and_standing_still_uploads_nothing) {
    served world = serve_mission(SNOW_ONLY);
    process *client = start_headless(world, "320x180");
    ask(client, "goto 0 0 2 30 0");
    assert_true(number_in(ask(client, "stats"), "bytes_uploaded") > 0);
    ask(client, "wait");
    json_t *still = ask(client, "stats");
    assert_near(number_in(still, "bytes_uploaded"), 0, 0);
    double triangles = number_in(still, "triangles");
    assert_near(number_in(still, "ground_triangles"), triangles, 0);
    ask(client, "goto 0 0 2 30 90");
    assert_true(number_in(ask(client, "stats"), "triangles") < triangles / 4);
    stop_serving(world);
}

TEST(at_medium_quality_a_flight_keeps_to_its_budget_and_twice_the_view_adds_one_ring) {
    served world = serve_mission(STEEP_SCENE);
    process *client = start_headless(world, "160x90");
    assert_string_equal(json_string_value(json_object_get(ask(client, "quality"), "quality")), "low");
    ask(client, "quality medium");
    ask(client, "draw silhouette");
    ask(client, "goto -200 -200");
    ask(client, "wait");
    double rings = number_in(ask(client, "stats"), "rings"), most_uploaded = 0;
    ask(client, "set Level.visibleDistance 40000");
    ask(client, "wait");
    assert_near(number_in(ask(client, "stats"), "rings"), rings + 1, 0);
    for (int step = 1; step < 8; step++) {
        ask(client, "goto %d %d 800 45 -20", 300 * step * step, 200 * step);
        json_t *frame = ask(client, "stats");
        assert_in_range(number_in(frame, "triangles"), 1000, 800000);
        assert_in_range(number_in(frame, "draw_calls"), 1, 60);
        most_uploaded = fmax(most_uploaded, number_in(frame, "bytes_uploaded"));
    }
    assert_in_range(most_uploaded, 900000, 1000000);
    assert_contains(ask_error(client, "quality best"), "low, medium or high");
    stop_serving(world);
}

TEST(on_top_of_a_tower_that_coarse_levels_lack_every_ring_is_drawn) {
    served world = serve_mission("new TerrainStamp() { generator = flat; position = 0 0 900; size = 200 200; };");
    process *client = start_headless(world, "64x64");
    ask(client, "draw silhouette");
    ask(client, "goto 0 0");
    ask(client, "wait");
    assert_near(number_in(ask(client, "stats"), "rings"), 10, 0); /* which reach 40 km */
    stop_serving(world);
}

TEST(a_hole_is_not_drawn_and_the_ground_around_it_is) {
    served world =
        serve_mission(NO_FOG "new TerrainStamp() { generator = flat; position = 20 -10; size = 40 20; hole = 1; };");
    process *client = start_headless(world, "200x200");
    ask(client, "draw silhouette");
    ask(client, "goto 0 0 100 0 -90");
    image view = image_take(client);
    double pixels_a_metre = image_focal_pixels(view) / 100;
    assert_near(image_count_black(view) / (pixels_a_metre * pixels_a_metre), 40 * 20, 70);
    assert_int_equal(image_pixel(view, 100 + (int)(20 * pixels_a_metre), 100 + (int)(10 * pixels_a_metre))[0], 0);
    stop_serving(world);
}

static double gentle_ramp(int column, int row) {
    return 0.3 * column - 0.4 * row;
}

TEST(the_debug_views_show_normals_tile_borders_and_what_was_culled) {
    test_raster made = raster_make(401, 401, gentle_ramp);
    raster_save(&made, "ramp.tif", "GTiff", "Float32");
    served world = serve_mission(NO_FOG SNOW_ONLY "new TerrainStamp() { file = \"ramp.tif\"; position = 512 0 20; };");
    process *client = start_headless(world, "200x200");
    ask(client, "goto 512 60 130 0 -90");
    ask(client, "draw normals");
    const uint8_t *shown = image_pixel(image_take(client), 100, 100);
    const double normal[] = {-0.3, -0.4, 1};
    for (int c = 0; c < 3; c++) assert_near(shown[c], 127.5 + 127.5 * normal[c] / sqrt(1.25), 2);

    ask(client, "draw tiles");
    image tiles = image_take(client);
    assert_true(image_pixel(tiles, 100, 100)[0] > 200); /* the border at x = 512 */
    assert_true(image_pixel(tiles, 120, 100)[1] > image_pixel(tiles, 120, 100)[0] + 40);

    ask(client, "draw silhouette");
    ask(client, "goto -900 0 50 0 -10");
    ask(client, "wait");
    ask(client, "draw frozen");
    ask(client, "goto -900 0 900 0 -90");
    image frozen = image_take(client);
    assert_true(image_pixel(frozen, 100, 30)[0] && !image_pixel(frozen, 100, 170)[0]);
    ask(client, "draw shaded");
    ask(client, "draw silhouette");
    assert_int_equal(image_count_black(image_take(client)), 0);
    stop_serving(world);
}

RUN_CASES(CASE(no_background_shows_through_the_ground_over_a_sweep_past_a_cliff),
          CASE(one_stamp_looks_the_same_at_the_origin_and_1966_km_away),
          CASE(the_ground_does_not_jump_when_the_rings_move),
          CASE(a_constant_slope_has_no_shading_line_on_tile_borders_and_is_lit_from_the_suns_side),
          CASE(depth_holds_from_a_hands_breadth_to_200_km),
          CASE(what_is_out_of_view_is_culled_and_standing_still_uploads_nothing),
          CASE(at_medium_quality_a_flight_keeps_to_its_budget_and_twice_the_view_adds_one_ring),
          CASE(on_top_of_a_tower_that_coarse_levels_lack_every_ring_is_drawn),
          CASE(a_hole_is_not_drawn_and_the_ground_around_it_is),
          CASE(the_debug_views_show_normals_tile_borders_and_what_was_culled))
