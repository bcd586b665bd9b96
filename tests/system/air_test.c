/* Fog, shadows, the sky and water, in pictures. */
#include "support/pictures.h"
#include "support/scenes.h"

#include "base/file.h"

#include <webp/encode.h>

enum { RED, GREEN, BLUE };

#define DARK_GROUND "new TerrainMaterial() { generator = snow; color = 0.3 0.3 0.3; };"

/* With white fog, seen level from 100 m above flat ground. */
static void check_fog(image clear, image foggy, double (*visibility_at)(double distance)) {
    for (int y = 110; y < 180; y += 10) {
        double distance = 100 * hypot(1, image_focal_pixels(clear) / (y + 0.5 - 90));
        double expected = 1 + visibility_at(distance) * (image_linear(image_pixel(clear, 160, y)[RED]) - 1);
        assert_near(image_linear(image_pixel(foggy, 160, y)[RED]), expected, 0.012);
    }
}

static double even_fog(double distance) {
    return exp(-0.002 * distance);
}

static double thinning_fog(double distance) {
    return fmin(exp(-0.002 * (distance - 250) * (1 - 300.0 / 500)), 1);
}

TEST(fog_set_by_one_client_changes_anothers_picture_by_torque3ds_formula) {
    served world = serve_mission("new Terrain() { baseHeight = 300; }; new Sun() { elevation = 90; };" DARK_GROUND
                                 "new LevelInfo() { visibleDistance = 3000; fogColor = 1 1 1; fogDensity = 0; };");
    process *viewer = start_headless(world, "320x180"), *editor = start_ctl(world, NULL);
    ask(viewer, "goto 0 0 400 0 0");
    image clear = image_take(viewer);
    ask(editor, "set Level.fogDensity 0.002");
    check_fog(clear, image_take(viewer), even_fog);
    ask(editor, "set Level fogDensityOffset=250 fogAtmosphereHeight=500");
    check_fog(clear, image_take(viewer), thinning_fog);
    stop_serving(world);
}

TEST(from_10_km_up_the_air_is_clear_until_the_mission_gives_a_fog) {
    served world = serve_mission("new LevelInfo() { fogColor = 1 1 1; }; new Sun() { elevation = 90; };" DARK_GROUND);
    process *client = start_headless(world, "32x32");
    ask(client, "goto 0 0 10000 0 -90");
    double by_default = image_linear(image_mean(image_take(client), 16, 16, 1, GREEN));
    ask(client, "set Level.fogDensity 0.00006");
    double as_given = image_linear(image_mean(image_take(client), 16, 16, 1, GREEN));
    ask(client, "set Level.fogDensity 0");
    double hidden = 1 - image_linear(image_mean(image_take(client), 16, 16, 1, GREEN));
    assert_near((1 - by_default) / hidden, 0.92, 0.05);
    assert_near((1 - as_given) / hidden, exp(-0.6), 0.015);
    stop_serving(world);
}

static double old_haze(double distance) {
    double t = fmax((distance - 250) / (1200 - 250), 0);
    return (1 - t) * (1 - t);
}

/* 30 % of each line of sight lies in it, and 400 m of it hide everything. */
static double ground_mist(double distance) {
    return fmax(1 - 0.3 * distance / 400, 0);
}

TEST(the_haze_and_fog_volumes_of_an_older_torque_sky_follow_their_formulas) {
    served world = serve_mission("new Sky() { visibleDistance = 1200; fogDistance = 1199; fogColor = 1 1 1; };"
                                 "new Sun() { elevation = 90; };" DARK_GROUND);
    process *client = start_headless(world, "320x180");
    ask(client, "goto 0 0 100 0 0");
    image clear = image_take(client);
    ask(client, "set Level.fogDistance 250");
    check_fog(clear, image_take(client), old_haze);
    ask(client, "set Level fogDistance=1199 fogVolume2=\"400 -5 30\"");
    check_fog(clear, image_take(client), ground_mist);
    stop_serving(world);
}

TEST(fog_meets_the_sky_without_a_line_and_the_sky_follows_the_sun) {
    served world = serve_mission("new LevelInfo() { visibleDistance = 5000; fogDensity = 0.001; };" DARK_GROUND);
    process *client = start_headless(world, "160x360");
    ask(client, "goto 0 0 700 0 0");
    image day = image_take(client);
    for (int y = 100; y < 260; y++) {
        for (int c = 0; c < 3; c++) assert_near(image_mean(day, 80, y, 1, c), image_mean(day, 80, y + 1, 1, c), 3);
    }
    assert_true(image_mean(day, 80, 178, 1, BLUE) > image_mean(day, 80, 178, 1, RED));
    ask(client, "set Sun azimuth=20 elevation=1");
    image dusk = image_take(client);
    assert_true(image_mean(dusk, 80, 178, 1, RED) > image_mean(dusk, 80, 178, 1, BLUE) + 40);
    assert_true(image_mean(dusk, 80, 5, 1, BLUE) < image_mean(day, 80, 5, 1, BLUE) - 30);
    stop_serving(world);
}

/* In a picture taken straight down from 400 m over the origin. */
static double brightness_at(image view, double x, double y) {
    double scale = image_focal_pixels(view) / 400;
    return image_mean(view, view.width / 2 + (int)lround(x * scale), view.height / 2 - (int)lround(y * scale), 1, RED);
}

TEST(a_shadow_points_away_from_the_sun_is_as_long_as_it_should_be_and_follows_edits) {
    served world = serve_mission(NO_FOG SNOW_ONLY
                                 "new Sun() { azimuth = 90; elevation = 20; };"
                                 "new TerrainStamp(Tower) { generator = flat; position = 0 0 50; size = 60 60; };");
    process *client = start_headless(world, "240x240");
    ask(client, "goto 0 0 400 0 -90");
    image view = image_take(client);
    double lit = brightness_at(view, 100, 0), tip = -30 - 50 / tan(20 * M_PI / 180);
    assert_true(brightness_at(view, -100, 0) < lit - 50 && brightness_at(view, tip + 22, 0) < lit - 50);
    assert_near(brightness_at(view, tip - 22, 0), lit, 10);
    assert_near(brightness_at(view, 0, -100), lit, 10);

    ask(client, "set Sun.azimuth 0");
    view = image_take(client);
    assert_true(brightness_at(view, 0, -100) < lit - 50);
    assert_near(brightness_at(view, -100, 0), lit, 10);
    ask(client, "set Tower.position \"150 0 50\"");
    view = image_take(client);
    assert_true(brightness_at(view, 150, -100) < lit - 50);
    assert_near(brightness_at(view, 0, -100), lit, 10);
    stop_serving(world);
}

TEST(a_range_25_km_away_shades_the_ground_underfoot_until_the_sun_clears_it) {
    served world = serve_mission(
        SNOW_ONLY "new Sun() { azimuth = 270; elevation = 9; };"
                  "new TerrainStamp(Range) { generator = flat; position = -27000 0 5000; size = 4000 30000; };");
    process *client = start_headless(world, "64x64");
    ask(client, "goto 0 0 30 0 -90");
    double shaded = image_mean(image_take(client), 32, 32, 20, RED); /* the ridge is 11.3 degrees up */
    ask(client, "set Range.position \"-27000 0 3000\"");             /* and now 6.8 */
    double cleared = image_mean(image_take(client), 32, 32, 20, RED);
    ask(client, "delete Range");
    assert_near(cleared, image_mean(image_take(client), 32, 32, 20, RED), 2);
    assert_true(shaded < cleared - 30);
    stop_serving(world);
}

TEST(without_sun_a_hollow_is_darker_than_open_ground) {
    served world = serve_mission(NO_FOG SNOW_ONLY "new Sun() { brightness = 0; };");
    process *client = start_headless(world, "120x120");
    ask(client, "lower 0 0 80 60");
    ask(client, "goto 0 0 400 0 -90");
    image view = image_take(client);
    assert_true(brightness_at(view, 0, 0) < brightness_at(view, 190, 190) - 25);
    stop_serving(world);
}

TEST(water_is_clear_at_its_shore_tints_with_depth_mirrors_the_sky_and_can_be_dived_into) {
    served world = serve_mission(NO_FOG SNOW_ONLY
                                 "new Sun() { azimuth = 180; };"
                                 "new WaterBlock() { position = 0 0 -2; scale = 340 600 90; baseColor = 10 60 140;"
                                 "  underwaterColor = 10 110 40; };");
    process *client = start_headless(world, "240x240");
    ask(client, "lower 0 0 160 40");
    ask(client, "goto 0 0 400 0 -90");
    image view = image_take(client);
    double dry = brightness_at(view, 200, 0), shallow = brightness_at(view, 132, 0), deep = brightness_at(view, 0, 0);
    assert_true(dry > shallow + 20 && shallow > deep + 30);
    assert_true(image_mean(view, 120, 120, 3, BLUE) > deep + 50);

    ask(client, "goto 0 -100 3 0 0");
    assert_true(image_mean(image_take(client), 120, 129, 1, RED) > deep + 40); /* the pale horizon */
    ask(client, "goto 0 0 -15 0 -10");
    view = image_take(client);
    assert_true(image_mean(view, 120, 120, 3, GREEN) > image_mean(view, 120, 120, 3, BLUE) + 30);
    stop_serving(world);
}

TEST(water_is_drawn_turned_however_long_its_axis_is) {
    served world = serve_mission(NO_FOG SNOW_ONLY "new WaterBlock() { position = 0 0 40; scale = 40 400 90;"
                                                  "  baseColor = 10 60 140; rotation = 0 0 0.1 90; };");
    process *client = start_headless(world, "120x120");
    ask(client, "goto 0 0 400 0 -90");
    image view = image_take(client);
    assert_true(brightness_at(view, 120, 0) < brightness_at(view, 0, 120) - 50);
    stop_serving(world);
}

enum { FACE_SIDE = 64 };

/* A sky whose colour is its direction. Left and right are swapped, and the top is turned, as some tools have them.
 * The last six are a cube map's faces as Direct3D and OpenGL define them, on the world's axes. */
static void paint_direction(int face, int column, int row, uint8_t rgb[3]) {
    double u = (2 * column + 1.0) / FACE_SIDE - 1, v = 1 - (2 * row + 1.0) / FACE_SIDE;
    const double directions[][3] = {{u, 1, v},  {-1, u, v}, {-u, -1, v}, {1, -u, v}, {v, u, 1},  {1, v, -u},
                                    {-1, v, u}, {u, 1, -v}, {u, -1, v},  {u, v, 1},  {-u, v, -1}};
    const double *way = directions[face], length = sqrt(1 + u * u + v * v);
    for (int c = 0; c < 3; c++) rgb[c] = (uint8_t)lround(128 + 100 * way[c] / length);
}

/* The server keeps such a file as it is. Its own lossy coding would hide a misplaced texel. */
static void save_face(int face) {
    uint8_t rgb[FACE_SIDE * FACE_SIDE][3], *webp = NULL;
    for (int i = 0; i < FACE_SIDE * FACE_SIDE; i++) paint_direction(face, i % FACE_SIDE, i / FACE_SIDE, rgb[i]);
    size_t size = WebPEncodeLosslessRGB((const uint8_t *)rgb, FACE_SIDE, FACE_SIDE, 3 * FACE_SIDE, &webp);
    assert_ok(file_write(text_of("%d.webp", face), (bytes){webp, size}, FILE_REPLACE, &why));
    WebPFree(webp);
}

static void check_sky_box(const char *fields) {
    served world = serve_mission(text_of(NO_FOG SNOW_ONLY "new SkyBox() { %s };", fields));
    process *client = start_headless(world, "121x121");
    for (int heading = 45; heading < 360; heading += 90) {
        ask(client, "goto 0 0 10 %d 45", heading);
        image view = image_take(client);
        double east = sin(heading * M_PI / 180), north = cos(heading * M_PI / 180);
        for (int i = 0; i < 121 * 100; i++) {
            int x = i % 121, y = i / 121;
            double u = (x - 60) / image_focal_pixels(view), v = (60 - y) / image_focal_pixels(view);
            double along = (1 - v) * M_SQRT1_2, length = sqrt(1 + u * u + v * v);
            const double way[] = {along * east + u * north, along * north - u * east, (1 + v) * M_SQRT1_2};
            for (int c = 0; c < 3; c++) assert_near(image_pixel(view, x, y)[c], 128 + 100 * way[c] / length, 3);
        }
    }
    stop_serving(world);
}

TEST(a_sky_box_has_no_seams_however_its_faces_were_named) {
    for (int face = 0; face < 5; face++) save_face(face);
    check_sky_box("front = \"0.webp\"; right = \"1.webp\"; back = \"2.webp\"; left = \"3.webp\"; top = \"4.webp\";");
}

TEST(a_cube_map_lies_on_the_worlds_axes) {
    const char *fields = "";
    for (int face = 5; face < 11; face++) {
        save_face(face);
        fields = text_of("%scubeFace[%d] = \"%d.webp\";", fields, face - 5, face);
    }
    check_sky_box(fields);
}

RUN_CASES(CASE(fog_set_by_one_client_changes_anothers_picture_by_torque3ds_formula),
          CASE(from_10_km_up_the_air_is_clear_until_the_mission_gives_a_fog),
          CASE(the_haze_and_fog_volumes_of_an_older_torque_sky_follow_their_formulas),
          CASE(fog_meets_the_sky_without_a_line_and_the_sky_follows_the_sun),
          CASE(a_shadow_points_away_from_the_sun_is_as_long_as_it_should_be_and_follows_edits),
          CASE(a_range_25_km_away_shades_the_ground_underfoot_until_the_sun_clears_it),
          CASE(without_sun_a_hollow_is_darker_than_open_ground), CASE(water_is_drawn_turned_however_long_its_axis_is),
          CASE(water_is_clear_at_its_shore_tints_with_depth_mirrors_the_sky_and_can_be_dived_into),
          CASE(a_sky_box_has_no_seams_however_its_faces_were_named), CASE(a_cube_map_lies_on_the_worlds_axes))
