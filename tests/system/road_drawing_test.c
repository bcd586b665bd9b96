/* Roads and photographs, in pictures. */
#include "support/pictures.h"
#include "support/scenes.h"

enum { RED, GREEN, BLUE };

#define NOON "new Sun() { elevation = 90; };"
#define COLORED(name, color) "new TerrainMaterial(" name ") { generator = snow; color = " color "; };"
#define COLORS COLORED("Lawn", "0 0.6 0") COLORED("Tar", "0.6 0 0") COLORED("Paint", "0 0 0.6")

/* In a picture taken straight down over the origin, from `height` above what it shows. */
static const uint8_t *pixel_at(image view, double height, double x, double y) {
    double scale = image_focal_pixels(view) / height;
    return image_pixel(view, (int)floor(view.width / 2.0 + x * scale), (int)floor(view.height / 2.0 - y * scale));
}

static bool is_plainly(const uint8_t *pixel, int channel) {
    return pixel[channel] > 100 && pixel[(channel + 1) % 3] < 40 && pixel[(channel + 2) % 3] < 40;
}

/* The weakest that the red gets along the road, which runs up the middle of the picture. */
static int faintest_red(image view) {
    int faintest = 255;
    for (int y = 0; y < view.height; y++) {
        int strongest = 0;
        for (int x = view.width / 2 - 3; x < view.width / 2 + 3; x++)
            strongest = (int)fmax(strongest, image_pixel(view, x, y)[RED]);
        faintest = (int)fmin(faintest, strongest);
    }
    return faintest;
}

TEST(a_road_has_a_crisp_edge_lies_under_paint_shows_from_far_away_and_follows_an_edit) {
    served world =
        serve_mission("new LevelInfo() { visibleDistance = 9000; fogDensity = 0; };" NOON COLORS
                      "new TerrainStamp() { generator = flat; size = 90 90; material = Paint; position = 0 -50; };"
                      "new TerrainRoad(Road) { points = \"0.3 -9000 0; 0.3 9000 0\"; width = 4; material = Tar; };");
    process *client = start_headless(world, "160x160");
    ask(client, "paint 0 5 2 Paint hardness=1");
    ask(client, "goto 0 0 16 0 -90");
    image view = image_take(client);
    assert_true(is_plainly(pixel_at(view, 16, 1.85, 0), RED) && is_plainly(pixel_at(view, 16, 2.75, 0), GREEN));
    assert_true(is_plainly(pixel_at(view, 16, -1.25, 0), RED) && is_plainly(pixel_at(view, 16, -2.15, 0), GREEN));
    assert_true(is_plainly(pixel_at(view, 16, 0, 5), BLUE));
    assert_true(is_plainly(pixel_at(view, 16, 0, -8), RED) && is_plainly(pixel_at(view, 16, 4, -8), BLUE));

    /* On either side of a change of scale, where it is a tenth of a pixel wide. */
    ask(client, "goto 0 5000 6100 0 -90");
    int nearer = faintest_red(image_take(client));
    ask(client, "goto 0 5000 6190 0 -90");
    assert_true(nearer > 45);
    assert_near(faintest_red(image_take(client)), nearer, 4);

    ask(client, "set Road.points \"500 -9000 0; 500 9000 0\"");
    assert_true(faintest_red(image_take(client)) < 10);
    stop_serving(world);
}

TEST(a_bridge_and_torques_roads_are_drawn_at_their_heights) {
    served world = serve_mission(
        NO_FOG NOON COLORS "new TerrainRoad() { points = \"-99 0 20 - bridge; 99 0 20\"; material = Tar; };"
                           "new MeshRoad() { topMaterial = Paint; Node = \"-99 8 20 2 1\"; Node = \"99 8 20 2 1\"; };"
                           "new DecalRoad() { Material = Paint; Node = \"-99 -15 20 4\"; Node = \"99 -15 20 4\"; };");
    process *client = start_headless(world, "120x120");
    ask(client, "goto 0 0 40 0 -90");
    image view = image_take(client);
    assert_true(is_plainly(pixel_at(view, 20, 0, 2.6), RED) && is_plainly(pixel_at(view, 20, 0, 5.5), GREEN));
    assert_true(is_plainly(pixel_at(view, 20, 0, 8), BLUE) && is_plainly(pixel_at(view, 40, 0, -15), BLUE));
    ask(client, "goto 0 0 10 0 -90");
    view = image_take(client);
    const uint8_t *shaded = pixel_at(view, 10, 0, 0), *sunlit = pixel_at(view, 10, 0, -5);
    assert_true(is_plainly(sunlit, GREEN) && shaded[GREEN] > 2 * shaded[RED] && shaded[GREEN] < 0.8 * sunlit[GREEN]);
    stop_serving(world);
}

/* Stripes half a metre wide, which run north. */
static double stripes(int column, int row) {
    (void)row;
    return column / 4 % 2 ? 0xc08040 : 0x303040;
}

TEST(a_photograph_keeps_its_colours_and_its_shadows_under_ours_and_leaves_cliffs_and_roads_alone) {
    image_save("stripes.png", 512, 512, stripes);
    served world = serve_mission(NO_FOG COLORS
                                 "new TerrainPhoto() { file = \"stripes.png\"; size = 64 64; };"
                                 "new TerrainStamp(Wall) { generator = flat; position = 0 25 30; size = 200 10; };"
                                 "new TerrainRoad() { points = \"-50 -3 0; 50 -3 0\"; width = 2; material = Tar; };");
    process *client = start_headless(world, "120x120");
    ask(client, "goto 0 0 7 0 -90");
    image view = image_take(client);
    for (int c = 0; c < 3; c++) {
        assert_near(pixel_at(view, 7, 0.75, 0)[c], 0xc08040 >> 8 * (2 - c) & 255, 10);
        assert_near(pixel_at(view, 7, 0.25, 0)[c], 0x303040 >> 8 * (2 - c) & 255, 10);
    }
    assert_true(is_plainly(pixel_at(view, 7, 0.75, -3), RED));

    ask(client, "set Sun.azimuth 0");
    view = image_take(client);
    assert_true(pixel_at(view, 7, 0.75, 0)[RED] < 0xc0 - 20);
    assert_true(pixel_at(view, 7, 0.25, 0)[RED] > 0x30 - 10);

    ask(client, "goto 0 10 15 0 0");
    view = image_take(client);
    for (int x = 40; x < 80; x++)
        assert_true(image_pixel(view, x, 60)[RED] < 10 && image_pixel(view, x, 60)[GREEN] > 30);
    stop_serving(world);
}

RUN_CASES(CASE(a_road_has_a_crisp_edge_lies_under_paint_shows_from_far_away_and_follows_an_edit),
          CASE(a_bridge_and_torques_roads_are_drawn_at_their_heights),
          CASE(a_photograph_keeps_its_colours_and_its_shadows_under_ours_and_leaves_cliffs_and_roads_alone))
