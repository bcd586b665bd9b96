/* Lakes and rivers, as a client finds them. */
#include "base/numbers.h"
#include "support/footing.h"
#include "terrain/any_page.h"

#define RIVER(name, points, more) "new TerrainRiver(" name ") { points = \"" points "\"; " more " };"
#define LAKE(name, outline, more) "new TerrainLake(" name ") { outline = \"" outline "\"; " more " };"
#define HILLS "new TerrainStamp(Hills) { generator = hills; featureSize = 64; heightRange = 0 12; size = 9000 9000; };"
#define SQUARE "-40 -40; 40 -40; 40 40; -40 40"

static footing with_water(footing place) {
    assert_non_null(terrane_hold_water(place.client, terrane_finest_level(place.client), -100, -100, 100, 100, NULL));
    simulation_complete_view(place.sim, place.client);
    return place;
}

/* Dry ground has no object. */
static terrane_water water_at(footing place, double x, double y) {
    terrane_water found;
    terrane_wetness wetness = terrane_water_at(place.client, terrane_finest_level(place.client), x, y, &found);
    CHECK(wetness >= TERRANE_DRY, "the water at %g, %g has not come", x, y);
    return wetness == TERRANE_WET ? found : (terrane_water){0};
}

/* Returns the edit's notes. */
static const char *settle(footing place, terrane_request request) {
    const terrane_result *result = simulation_await(place.sim, place.client, request);
    CHECK(result->ok, "%s", result->error.text);
    const char *notes = text_of("%s", result->text);
    simulation_await(place.sim, place.client, terrane_sync(place.client, NULL));
    return notes;
}

static const char *add_river(footing place, const char *name, const char *points) {
    return settle(place, terrane_new_object(place.client, "TerrainRiver", name,
                                            &(terrane_field){"points", .value = points}, 1, NULL));
}

/* Water may end only against ground that is as high, and its surface has no steps. */
static void expect_no_wall(footing place, double most_step_m) {
    for (int i = 0; i < 2 * 360 * 360; i++) {
        int row = i / 2 / 360;
        double x = i / 2 % 360 / 2.0 - 90, y = row / 2.0 - 90, next_x = x + i % 2 / 2.0, next_y = y + (1 - i % 2) / 2.0;
        terrane_water own = water_at(place, x, y), next = water_at(place, next_x, next_y);
        if (!own.object && !next.object) continue;
        double one = own.object ? own.surface : footing_height(place, x, y);
        double other = next.object ? next.surface : footing_height(place, next_x, next_y);
        double step_m = own.object && next.object ? fabs(one - other) : own.object ? one - other : other - one;
        CHECK(step_m <= most_step_m, "the water stands %.2f m high at %g, %g", step_m, x, y);
    }
}

/* Along the line y = 0, from west to east. */
static void expect_downhill(footing place, int west, int east) {
    for (int x = west; x < east; x++) {
        terrane_water here = water_at(place, x, 0), next = water_at(place, x + 1, 0);
        CHECK(here.object && next.surface <= here.surface + 0.001, "from %d it goes from %g to %g", x, here.surface,
              next.surface);
    }
}

static double slope_to_the_east(double x) {
    return 3 - x / 10;
}

static footing expect_given_river(const char *spacing) {
    footing place = with_water(footing_start(
        text_of("new Terrain(Ground) { spacing = %s; };" RIVER("R", "-150 0 -1; 150 0 -4", "width = 10; depth = 3;"),
                spacing)));
    for (int x = -90; x <= 90; x += 9) {
        terrane_water middle = water_at(place, x, 0);
        assert_int_equal(middle.object, terrane_find_object(place.client, "R"));
        assert_near(middle.surface, -2.5 - x / 100.0, 0.002);
        assert_near(middle.depth, 3, 0.011);
        assert_near(middle.bottom, middle.surface - 3, 0.002);
        assert_true(middle.flow[0] > 0.6 && middle.flow[1] == 0);
        assert_true(water_at(place, x, 4.8).object && !water_at(place, x, 5.2).object &&
                    !water_at(place, x, -5.2).object);
    }
    return place;
}

TEST(a_river_has_its_given_surface_width_and_depth) {
    simulation_stop(expect_given_river("1").sim);
}

TEST(a_rivers_bed_is_round_also_below_level_0) {
    footing place = expect_given_river("0.25");
    assert_near(water_at(place, 0, 2.5).depth, 3 * (1 - 0.5 * 0.5), 0.006);
    simulation_stop(place.sim);
}

TEST(a_draped_river_never_runs_uphill_and_stands_in_no_wall) {
    footing place = with_water(footing_start(HILLS RIVER("R", "-120 0; -30 0; 120 0", "")));
    expect_downhill(place, -99, 99);
    expect_no_wall(place, 0.25);
    assert_true(water_at(place, -99, 0).surface > water_at(place, 99, 0).surface);
    simulation_stop(place.sim);
}

TEST(given_heights_that_rise_are_lowered_with_a_note_and_low_ground_gets_dykes) {
    footing place = with_water(footing_start(""));
    assert_contains(add_river(place, "R", "-70 0 4; 0 0 9; 70 0 2"), "the Z of R at 0 0 is changed by 5.00 m");
    assert_string_equal(terrane_get_field(place.client, terrane_find_object(place.client, "R"), "points", NULL),
                        "-70 0 4; 0 0 4; 70 0 2");
    expect_downhill(place, -70, 70);
    expect_no_wall(place, 0.05);
    footing_set(place, "R", "points", "-70 -50 6; 0 -50 5; 10 -20 4; -40 30 3; 60 60 2");
    expect_no_wall(place, 0.05);
    assert_true(footing_height(place, 70, 0) == 0); /* no scar */
    simulation_stop(place.sim);
}

TEST(a_river_meets_the_sea_without_a_step_or_a_jetty) {
    footing place = with_water(
        footing_start_on_profile(slope_to_the_east, "new WaterPlane(Sea) {};" RIVER("R", "-80 0; 80 0", "")));
    expect_downhill(place, -80, 90);
    expect_no_wall(place, 0.12);
    for (int y = -20; y <= 20; y++)
        assert_int_equal(water_at(place, 50, y).object, terrane_find_object(place.client, "Sea"));
    footing_set(place, "Sea", "position", "0 0 -20"); /* the river now needs its dykes */
    expect_no_wall(place, 0.12);
    assert_near(water_at(place, 50, 0).surface, 0, 0.011);
    simulation_expect_agreement(place.sim, place.client);
    simulation_stop(place.sim);
}

TEST(a_river_runs_into_a_lake_and_out_of_it_at_its_level) {
    footing place = with_water(footing_start_on_profile(
        slope_to_the_east,
        RIVER("R", "-95 0; 95 0", "") LAKE("L", "-20 -30; 20 -30; 20 30; -20 30", "level = 3; depth = 4;")));
    expect_downhill(place, -90, 90);
    expect_no_wall(place, 0.4); /* it falls steeply down the dyke of the lake */
    for (int x = -19; x < 20; x++) assert_near(water_at(place, x, 0).surface, 3, 0.011);
    for (int y = -29; y < 30; y++)
        assert_int_equal(water_at(place, 0, y).object, terrane_find_object(place.client, "L"));
    simulation_stop(place.sim);
}

TEST(a_river_leaves_a_lake_without_a_step_wherever_its_next_point_is_moved) {
    footing place = with_water(footing_start_on_profile(
        slope_to_the_east,
        RIVER("R", "-10 0; 40 0; 95 0", "") LAKE("L", "-20 -30; 20 -30; 20 30; -20 30", "level = 3; depth = 4;")));
    for (int x = 41; x < 47; x++) {
        footing_set(place, "R", text_of("points[%d,0]", x - 1), text_of("%d 0", x));
        assert_near(water_at(place, 20.5, 0).surface, 3, 0.05);
        expect_downhill(place, 0, 90);
    }
    simulation_stop(place.sim);
}

TEST(a_tributary_comes_down_to_its_river_whether_draped_with_it_or_later) {
    footing place = with_water(
        footing_start(RIVER("First", "-40 80; -40 1", "width = 4;") RIVER("Main", "-150 0 -3; 150 0 -6", "")));
    add_river(place, "Second", "40 -80; 40 -2");
    expect_downhill(place, -90, 90);
    expect_no_wall(place, 0.15);
    for (int y = 0; y < 80; y++) assert_true(water_at(place, -40, y).object && water_at(place, 40, -y).object);
    assert_near(water_at(place, -40, 70).surface, -0.4, 0.06);
    simulation_stop(place.sim);
}

TEST(a_tributary_enters_a_steep_river_without_a_dip_with_its_flow_or_against_it) {
    footing place = with_water(footing_start(RIVER("Main", "-100 0 -1; 100 0 -31", "width = 10;") RIVER(
        "T0", "-10 50; -60 0", "width = 4;") RIVER("T1", "-70 -50; -20 0", "width = 4;")));
    add_river(place, "T2", "70 50; 20 0");
    add_river(place, "T3", "10 -50; 60 0");
    for (int i = 0; i < 4; i++) {
        terrane_id own = terrane_find_object(place.client, text_of("T%d", i));
        double lowest = INFINITY, side = i % 2 ? -1 : 1, mouth_x = 40 * i - 60;
        for (int steps = 60; steps >= 0; steps--) {
            double back = 0.5 * steps;
            terrane_water here = water_at(place, mouth_x + back * side, back * side);
            CHECK(here.object && (here.object != own || here.surface < lowest + 0.15),
                  "%g m from its mouth, T%d has risen from %g to %g", back, i, lowest, here.surface);
            if (back < 4) assert_true(here.flow[0] > 0);
            lowest = MIN(lowest, here.surface);
        }
        double edge_z = -16 - 0.15 * (mouth_x + 5 * side);
        assert_near(water_at(place, mouth_x + 7.5 * side, 7.5 * side).surface, edge_z, 0.2);
    }
    simulation_stop(place.sim);
}

TEST(a_river_that_is_draped_again_still_meets_its_tributary) {
    footing place =
        with_water(footing_start(RIVER("Side", "0 80 -3; 0 0 -3", "width = 4;") RIVER("Main", "-150 0; 150 0", "")));
    assert_near(water_at(place, 20, 0).surface, -3, 0.011);
    settle(place, terrane_drape_object(place.client, terrane_find_object(place.client, "Main"), NULL));
    assert_near(water_at(place, 0, 0).surface, -3, 0.011);
    expect_no_wall(place, 0.2);
    simulation_stop(place.sim);
}

TEST(a_river_passes_under_a_road_and_neither_floods_nor_cuts_it) {
    footing place = with_water(footing_start("new TerrainRoad() { points = \"0 -150 -2; 0 150 -2\"; };"));
    add_river(place, "Draped", "-90 0; 90 0");
    add_river(place, "Given", "-90 60 -1; 90 60 -1");
    for (int y = -20; y <= 80; y++) {
        for (int x = -2; x <= 2; x++) assert_true(footing_height(place, x, y) == -2 && !water_at(place, x, y).object);
    }
    assert_true(water_at(place, -12, 0).object && water_at(place, 12, 0).object);
    assert_true(water_at(place, 12, 0).surface < -2.5);
    simulation_stop(place.sim);
}

TEST(a_lake_is_dug_keeps_its_island_and_follows_sculpting_and_undo) {
    footing place =
        with_water(footing_start(LAKE("L", SQUARE "; -40 -40; 20 20; 30 20; 30 30; 20 30", "level = -1; depth = 5;")));
    assert_near(water_at(place, -10, -10).depth, 5, 1e-9);
    assert_true(water_at(place, -39.5, 0).object && !water_at(place, -40.5, 0).object &&
                !water_at(place, 25, 25).object);
    expect_no_wall(place, 0.01);
    footing_raise(place, -10, -10, 10, 8, 0.5);
    assert_int_equal(water_at(place, -10, -10).object, 0);
    footing_set(place, "L", "level", "4");
    assert_near(water_at(place, -10, 20).surface, 4, 1e-9);
    expect_no_wall(place, 0.01);
    for (int i = 0; i < 2; i++) settle(place, terrane_undo(place.client, NULL));
    assert_near(water_at(place, -10, -10).depth, 5, 1e-9);
    settle(place, terrane_delete_object(place.client, terrane_find_object(place.client, "L"), NULL));
    assert_true(!water_at(place, -10, -10).object && footing_height(place, -10, -10) == 0);
    simulation_stop(place.sim);
}

TEST(a_lake_without_a_level_takes_that_of_its_lowest_shore) {
    footing place = with_water(footing_start_on_profile(slope_to_the_east, LAKE("L", SQUARE, "")));
    assert_string_equal(terrane_get_field(place.client, terrane_find_object(place.client, "L"), "level", NULL), "-1");
    footing_raise(place, 0, 0, 10, -6, 0.5);
    assert_near(water_at(place, 0, 0).depth, 2, 1e-9);
    simulation_stop(place.sim);
}

TEST(torques_river_is_swum_in_and_changes_no_height) {
    footing place =
        with_water(footing_start("new River(R) { Node = \"80 0 2 12 5 0 0 1\"; Node = \"-80 0 4 12 5 0 0 1\"; };"));
    assert_near(water_at(place, 0, 5.5).depth, 3, 0.002);
    assert_true(!water_at(place, 0, 6.5).object && !water_at(place, 82, 0).object && water_at(place, 0, 0).flow[0] > 1);
    for (int y = -20; y <= 20; y++) assert_true(footing_height(place, 0, y) == 0);
    simulation_stop(place.sim);
}

TEST(a_current_carries_a_swimmer_and_floating_bodies_and_a_tunnel_below_it_is_dry) {
    footing place =
        footing_start("new TerrainStamp() { generator = flat; position = 0 200 0; size = 8 8; hole = 1; };" LAKE(
            "L", "-30 170; 30 170; 30 230; -30 230", "level = 0; depth = 3;"));
    physics_world *play = physics_world_create(place.client);
    physics_world_walk(play, &(terrane_pose){-50, 0, .z = EYE_HEIGHT_M});
    footing_play(place, play, (walker_input){0}, 0.5);
    add_river(place, "R", "-100 0 -1; 300 0 -2");
    physics_world_throw(play, &(confetti_desc){1, {-40, 0, 1}, .shape = SOLID_SPHERE});
    footing_play(place, play, (walker_input){0}, 5);
    vector floating = bodies_at(play->things, 0)->now.pose.centre;
    double speed = water_at(place, floating.x, 0).flow[0];
    assert_near(floating.z, water_at(place, floating.x, 0).surface, 0.2);
    assert_near(bodies_at(play->things, 0)->now.velocity.x, speed, 0.05);
    assert_int_equal(play->person.state, WALKER_SWIMMING);
    assert_near(play->person.velocity.x, speed, 0.05);
    for (int is_below = 0; is_below < 2; is_below++) {
        physics_world_walk(play, &(terrane_pose){0, 200, .z = is_below ? -5 : -1});
        footing_play(place, play, (walker_input){0}, 0.5);
        assert_int_equal(play->person.state, is_below ? WALKER_FALLING : WALKER_SWIMMING);
    }
    footing_finish(place, play);
}

static size_t count_pages_in_view(footing place, unsigned streams) {
    terrane_set_streams(place.client, streams);
    look_from(place.client, 0, 0);
    simulation_complete_view(place.sim, place.client);
    return terrane_get_info(place.client)->pages;
}

TEST(water_streams_only_in_a_world_that_has_some_and_every_level_follows_edits) {
    footing place =
        footing_start("new LevelInfo() { visibleDistance = 400; }; new WaterPlane() { position = 0 0 -3; };");
    size_t dry_count = count_pages_in_view(place, 0);
    assert_int_equal(count_pages_in_view(place, TERRANE_STREAM_WATER), dry_count);
    add_river(place, "R", "-200 10 -1; 0 127 -2; 260 40 -4");
    assert_true(count_pages_in_view(place, TERRANE_STREAM_WATER) > dry_count);
    const terrane_field road = {"points", .value = "-100 -50; -90 200"},
                        lake[] = {{"outline", .value = SQUARE}, {"depth", .value = "2"}};
    settle(place, terrane_new_object(place.client, "TerrainRoad", "Way", &road, 1, NULL));
    settle(place, terrane_new_object(place.client, "TerrainLake", "L", lake, 2, NULL));
    footing_set(place, "R", "points", "-200 10 -1; 0 20 -2 - bridge; 100 20 -2; 260 40 -4");
    footing_set(place, "L", "outline", "100 100; 127 100; 127 127");
    simulation_expect_agreement(place.sim, place.client);
    simulation_stop(place.sim);
}

TEST(a_page_is_the_same_in_parts_as_whole) {
    world_file made = world_from_objects(
        "parts", HILLS RIVER("A", "-30 5; 60 40; 20 90; 200 130", "") RIVER("B", "120 0; 60 40", "width = 3;") LAKE(
                     "L", "70 60; 150 50; 110 120", "depth = 3;") "new TerrainRoad() { points = \"0 60; 130 80\"; };");
    any_page *whole = test_memory(sizeof *whole), *pieced = test_memory(sizeof *pieced);
    for (int i = 0; i < 6; i++) {
        page_key key = {i % 2 ? PAGE_WATER : PAGE_HEIGHT, .level = i / 2 * 2};
        world_compose(made.content, key, WHOLE_PAGE, whole);
        for (int32_t y = 0; y < PAGE_SIDE; y += 19) {
            for (int32_t x = 0; x < PAGE_SIDE; x += 7)
                world_compose(made.content, key, rect_intersection((rect){x, y, x + 7, y + 19}, WHOLE_PAGE), pieced);
        }
        assert_memory_equal(whole, pieced, any_page_size(key.kind));
    }
    world_file_close(&made);
}

TEST(no_edit_of_a_road_a_river_a_lake_or_the_sea_leaves_a_stale_page) {
    footing place =
        with_water(footing_start("new WaterPlane(Sea) {};" LAKE("L", SQUARE, "level = -1; depth = 2;") RIVER(
            "V", "-90 9 3; 90 9 -2", "") "new TerrainRoad(R) { points = \"70 -90; 70 90\"; shoulder = 0; };"));
    assert_non_null(terrane_hold_water(place.client, 3, -100, -100, 100, 100, NULL));
    uint64_t seed = 5;
    for (int round = 0; round < 24; round++) {
        int x = (int)random_below(&seed, 180) - 90, y = (int)random_below(&seed, 180) - 90;
        double z = random_between(&seed, -3, 3);
        const char *span = (const char *[]){"-", "bridge", "tunnel"}[round / 4 % 3];
        const char *const edits[][3] = {{"R", "points", text_of("70 -90; %d %d - - %s; 70 95", x, y, span)},
                                        {"V", "points", text_of("-95 9 3; %d %d - 20 %s; 95 9", x, y, span)},
                                        {"L", "level", text_of("%.2f", z)},
                                        {"Sea", "position", text_of("0 0 %.2f", z)}};
        footing_set(place, edits[round % 4][0], edits[round % 4][1], edits[round % 4][2]);
        simulation_expect_agreement(place.sim, place.client);
    }
    simulation_stop(place.sim);
}

RUN_CASES(CASE(no_edit_of_a_road_a_river_a_lake_or_the_sea_leaves_a_stale_page),
          CASE(a_river_has_its_given_surface_width_and_depth), CASE(a_rivers_bed_is_round_also_below_level_0),
          CASE(a_draped_river_never_runs_uphill_and_stands_in_no_wall),
          CASE(given_heights_that_rise_are_lowered_with_a_note_and_low_ground_gets_dykes),
          CASE(a_river_meets_the_sea_without_a_step_or_a_jetty),
          CASE(a_river_runs_into_a_lake_and_out_of_it_at_its_level),
          CASE(a_river_leaves_a_lake_without_a_step_wherever_its_next_point_is_moved),
          CASE(a_tributary_comes_down_to_its_river_whether_draped_with_it_or_later),
          CASE(a_tributary_enters_a_steep_river_without_a_dip_with_its_flow_or_against_it),
          CASE(a_river_that_is_draped_again_still_meets_its_tributary),
          CASE(a_river_passes_under_a_road_and_neither_floods_nor_cuts_it),
          CASE(a_lake_is_dug_keeps_its_island_and_follows_sculpting_and_undo),
          CASE(a_lake_without_a_level_takes_that_of_its_lowest_shore),
          CASE(torques_river_is_swum_in_and_changes_no_height),
          CASE(a_current_carries_a_swimmer_and_floating_bodies_and_a_tunnel_below_it_is_dry),
          CASE(water_streams_only_in_a_world_that_has_some_and_every_level_follows_edits),
          CASE(a_page_is_the_same_in_parts_as_whole))
