/* Lakes and rivers through the programs: the commands, and the picture. */
#include "support/pictures.h"
#include "support/scenes.h"

enum { RED, GREEN, BLUE };

/* Two pits with sheer walls 10 m deep and a wall of 2 m between them, in a plateau at 20 m that has a notch down to 17.
 */
#define PITS                                                                                                           \
    "new TerrainStamp() { generator = flat; position = 0 0 20; size = 300 200; };"                                     \
    "new TerrainStamp() { generator = flat; position = 0 0 -10; size = 60.5 40.5; };"                                  \
    "new TerrainStamp() { generator = flat; position = 53 0 -10; size = 40.5 40.5; };"                                 \
    "new TerrainStamp() { generator = flat; position = 0 0 10; size = 10.5 10.5; };"                                   \
    "new TerrainStamp() { generator = flat; position = 0 70.5 17; size = 4.5 100; blend = min; };"

static bool is_dry(process *client, double x, double y) {
    json_t *answer = ask(client, "water %g %g", x, y);
    assert_int_equal(json_is_null(json_object_get(answer, "surface")), json_is_null(json_object_get(answer, "depth")));
    return json_is_null(json_object_get(answer, "surface"));
}

TEST(lake_fills_one_basin_to_its_shore_or_says_where_it_would_spill) {
    served world = serve_mission(PITS);
    process *client = start_ctl(world, NULL);
    const char *refusal = ask_error(client, "lake -20 0 18");
    assert_contains(refusal, "at the level 17.000");
    double x, y;
    assert_int_equal(sscanf(strstr(refusal, "spill at"), "spill at %lf %lf", &x, &y), 2); /* NOLINT(cert-err34-c) */
    assert_true(fabs(x) <= 2 && y >= 20 && y <= 22);
    assert_contains(ask_error(client, "lake -20 0 9"), "the ground there is at 10.000");
    assert_contains(ask_error(client, "lake 0 0 nan"), "LEVEL");

    json_t *made = ask(client, "lake -20 0 16.9 name=Tarn");
    assert_true(number_in(made, "edit") == 1 && number_in(made, "area") == 61 * 41 - 11 * 11);
    assert_near(number_in(ask(client, "water 29 -19"), "depth"), 6.9, 1e-9);
    assert_true(is_dry(client, 0, 0) && is_dry(client, 33, 0) && is_dry(client, -35, 0));
    ask(client, "lower -35 0 6 5 hardness=1");
    assert_near(number_in(ask(client, "water -35 0"), "surface"), 16.9, 1e-9);
    assert_contains(json_string_value(json_array_get(json_object_get(ask(client, "lake -20 0 15"), "notes"), 0)),
                    "Tarn hides this lake");

    /* From the shore, above the notch. */
    ask(client, "ramp -60 10 20 -25 10 10 6");
    assert_contains(ask_error(client, "lake -56 10 19.5"), "at the level 17.000; choose a place and a level");
    stop_serving(world);
}

TEST(water_is_protected_and_survives_an_export) {
    served world = serve_mission_with(PITS, WORDS("--guests", "edit"));
    process *admin = start_ctl(world, NULL);
    ask(admin, "lake -20 0 15");
    ask(admin, "new TerrainRiver R points=\"-140 -80; 0 -70; 200 -80\"");
    double surface = number_in(ask(admin, "water 0 -70"), "surface");
    assert_near(surface, 19.6, 0.05);
    ask(admin, "export mission saved.mis");
    ask(admin, "protect Bank -30 -75 -25 -10");
    process *bob = start_person(world, "bob");
    const char *const deeds[] = {"set Lake.level 14", "delete Lake",     "lake -20 0 16",
                                 "set R.depth 1",     "set R.clarity 1", "delete R"};
    for (size_t i = 0; i < COUNT_OF(deeds); i++) assert_contains(ask_error(bob, deeds[i]), "protected area Bank");
    ask(bob, "lake 53 0 15");
    stop_serving(world);
    world = serve(WORDS("saved.mis"));
    admin = start_ctl(world, NULL);
    assert_true(number_in(ask(admin, "water 0 -70"), "surface") == surface &&
                number_in(ask(admin, "water -20 0"), "depth") == 5);
    stop_serving(world);
}

/* From 400 m up. */
static const uint8_t *pixel_over(image view, double x, double y) {
    double scale = image_focal_pixels(view) / 400;
    return image_pixel(view, (int)(view.width / 2.0 + x * scale), (int)(view.height / 2.0 - y * scale));
}

TEST(any_number_of_waters_are_drawn_in_their_own_colours_and_a_steep_river_foams) {
    const char *objects =
        NO_FOG "new TerrainRiver() { points = \"-220 190 -1; 0 190 -1; 60 190 -25\"; width = 24; depth = 8; };";
    for (int i = 0; i < 30; i++) {
        int x = i % 6 * 60 - 150, y = i / 6 * 60 - 150;
        const char *color =
            i % 3 ? "waterFogDensity = 9; baseColor = 0 0 200;" : "waterFogDensity = 9; baseColor = 200 0 0;";
        objects =
            i < 18 ? text_of("%s new WaterBlock() { position = %d %d 2; scale = 30 30 9; %s };", objects, x, y, color)
                   : text_of("%s new TerrainLake() { outline = \"%d %d; %d %d; %d %d\"; level = 0; depth = 3; %s };",
                             objects, x - 25, y - 15, x + 25, y - 15, x, y + 30, color);
    }
    served world = serve_mission(objects);
    process *client = start_headless(world, "160x160");
    ask(client, "goto 0 0 400 0 -90");
    image view = image_take(client);
    for (int i = 0; i < 30; i++) {
        int y = i / 6 * 60 - 150;
        const uint8_t *seen = pixel_over(view, i % 6 * 60 - 150, y);
        CHECK(seen[i % 3 ? BLUE : RED] > seen[GREEN] + 40, "water %d looks %d %d %d", i, seen[0], seen[1], seen[2]);
    }
    const uint8_t *calm = pixel_over(view, -120, 190), *steep = pixel_over(view, 35, 186);
    assert_true(calm[BLUE] > calm[RED] + 30 && steep[RED] > calm[RED] + 30);

    ask(client, "goto -120 190 -3 90 0");
    view = image_take(client);
    assert_true(image_mean(view, 80, 20, 5, BLUE) < 140 && image_mean(view, 80, 20, 5, RED) < 60); /* no sky */
    stop_serving(world);
}

RUN_CASES(CASE(lake_fills_one_basin_to_its_shore_or_says_where_it_would_spill),
          CASE(water_is_protected_and_survives_an_export),
          CASE(any_number_of_waters_are_drawn_in_their_own_colours_and_a_steep_river_foams))
