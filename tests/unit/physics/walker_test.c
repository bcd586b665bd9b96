#include "support/footing.h"

static const walker_input idle = {0}, east = {90, .forward = 1}, west = {270, .forward = 1};

static physics_world *start_walking(footing place, double x, double y, double z) {
    physics_world *play = physics_world_create(place.client);
    physics_world_walk(play, &(terrane_pose){x, y, .z = z + EYE_HEIGHT_M});
    return play;
}

static double clearance(footing place, const physics_world *play) {
    return play->person.feet.z - footing_height(place, play->person.feet.x, play->person.feet.y);
}

TEST(a_walker_walks_runs_stops_and_jumps_a_metre) {
    footing place = footing_start("");
    physics_world *play = start_walking(place, 0, 0, 0);
    const walker *person = &play->person;
    footing_play(place, play, east, 10);
    assert_near(person->feet.x, 40, 0.3);
    footing_play(place, play, (walker_input){0, 1, 1, .runs = true}, 10);
    assert_near(hypot(person->feet.x - 40, person->feet.y), 90, 1); /* no faster for being diagonal */
    footing_play(place, play, idle, 0.5);
    assert_near(vector_length(person->velocity), 0, 0);

    footing_play(place, play, (walker_input){.jumps = true}, PHYSICS_STEP_S);
    footing_play(place, play, (walker_input){.jumps = true}, 0.45);
    assert_int_equal(person->state, WALKER_FALLING);
    assert_near(person->feet.z, 1, 0.05);
    footing_play(place, play, idle, 0.5);
    assert_int_equal(person->state, WALKER_STANDING);
    footing_finish(place, play);
}

TEST(the_outcome_does_not_depend_on_the_frame_rate) {
    footing place = footing_start(ROUGH_LAND);
    footing_fetch(place, -100, -100, 100, 100);
    vector ends[2];
    for (int i = 0; i < 2; i++) {
        physics_world *play = start_walking(place, 0, 0, 30);
        int frames = i ? 1441 : 37;
        for (int n = 0; n < frames; n++) physics_world_run(play, &east, 10.005 / frames);
        assert_int_equal(play->steps, 600);
        ends[i] = play->person.feet;
        physics_world_destroy(play);
    }
    assert_memory_equal(&ends[0], &ends[1], sizeof *ends);
    simulation_stop(place.sim);
}

/* 35 degrees up to x = 0, then 60. */
static double steepening(double x) {
    return x < 0 ? 0.7 * x : 1.73 * x;
}

TEST(gentle_slopes_are_walked_and_steep_ones_slid_down_and_never_climbed) {
    footing place = footing_start_on_profile(steepening, "");
    physics_world *play = start_walking(place, 20, 0.3, 34.6);
    footing_play(place, play, idle, 1);
    assert_int_equal(play->person.state, WALKER_SLIDING);
    assert_near(vector_length(play->person.velocity), 9.81 * (sin(PI / 3) - 0.4 * cos(PI / 3)), 0.3);
    footing_play(place, play, idle, 9);
    assert_int_equal(play->person.state, WALKER_STANDING);
    vector rest = play->person.feet;
    assert_true(rest.x < 0);
    footing_play(place, play, idle, 5);
    assert_memory_equal(&play->person.feet, &rest, sizeof rest);

    for (int step = 0; step < 120; step++) {
        footing_play(place, play, (walker_input){270, 1, .runs = true}, PHYSICS_STEP_S);
        assert_int_equal(play->person.state, WALKER_STANDING); /* without skipping */
    }
    footing_play(place, play, east, 20);
    assert_near(play->person.feet.x, 0, 0.2);
    for (int step = 0; step < 1200; step++) {
        footing_play(place, play, (walker_input){70, 1, .runs = true, .jumps = true}, PHYSICS_STEP_S);
        CHECK(play->person.feet.z < 1.5, "it has climbed to %g m", play->person.feet.z);
    }
    CHECK(play->person.feet.y > 10, "it sticks to the slope, rather than going along it");
    footing_finish(place, play);
}

static double gully(double x) {
    return 2 * fabs(x);
}

TEST(a_walker_wedged_between_steep_faces_can_walk_along_them_and_jump) {
    footing place = footing_start_on_profile(gully, "");
    physics_world *play = start_walking(place, 3, 0, 6);
    footing_play(place, play, idle, 5);
    assert_near(play->person.feet.z, 0, 0.2);
    footing_play(place, play, (walker_input){.forward = 1}, 5);
    CHECK(play->person.feet.y > 3, "it has come %g m", play->person.feet.y);
    footing_play(place, play, (walker_input){.jumps = true}, 0.4);
    CHECK(play->person.feet.z > 0.6, "it has risen %g m", play->person.feet.z);
    footing_finish(place, play);
}

TEST(a_wild_run_over_rough_ground_never_sinks_in_also_far_from_the_origin) {
    footing place = footing_start(ROUGH_LAND);
    uint64_t seed = 5;
    for (int far = 0; far < 2; far++) {
        physics_world *play = start_walking(place, far * (WORLD_EXTENT_M - 20), far * -2e6, 40);
        double travelled = 0;
        for (int turn = 0; turn < 200; turn++) {
            walker_input input = {random_between(&seed, 0, 360), 1, .runs = turn % 2, .jumps = turn % 3 == 0};
            for (int step = 0; step < 60; step++) {
                footing_play(place, play, input, PHYSICS_STEP_S);
                assert_true(clearance(place, play) >= 0);
                travelled += vector_length(vector_minus(play->person.feet, play->feet_before));
            }
        }
        CHECK(travelled > 400, "it has come only %g m", travelled);
        physics_world_destroy(play);
    }
    simulation_stop(place.sim);
}

TEST(a_fall_from_5_km_ends_on_the_ground) {
    footing place = footing_start("new Terrain() { baseHeight = 12; };");
    physics_world *play = start_walking(place, 3.3, 4.4, 5012);
    footing_play(place, play, idle, 1);
    assert_near(play->person.feet.z, 5012 - 9.81 / 2, 0.1);
    footing_play(place, play, idle, 100);
    assert_int_equal(play->person.state, WALKER_STANDING);
    assert_near(play->person.feet.z, 12, 0);
    footing_finish(place, play);
}

TEST(ground_raised_underfoot_lifts_the_walker_and_lowered_ground_drops_it) {
    footing place = footing_start("");
    physics_world *play = start_walking(place, 0, 0, 0);
    footing_play(place, play, idle, 1);
    footing_raise(place, 0, 0, 30, 300, 0.5);
    terrane_pose eye = {0};
    physics_world_place_eye(play, &eye);
    assert_near(eye.z, 300 + EYE_HEIGHT_M, 1e-9);
    footing_play(place, play, idle, PHYSICS_STEP_S);
    assert_near(play->person.feet.z, 300, 0);
    footing_raise(place, 0, 0, 30, -20, 0.5);
    footing_play(place, play, idle, 1);
    assert_int_equal(play->person.state, WALKER_FALLING);
    footing_play(place, play, idle, 2);
    assert_near(play->person.feet.z, 280, 0);
    footing_finish(place, play);
}

TEST(a_wall_stops_the_walker_until_its_stamp_is_moved) {
    footing place = footing_start("new TerrainStamp(Wall) { generator = flat; position = 20 0 9; size = 10 200; };");
    physics_world *play = start_walking(place, 0, 0, 0);
    footing_play(place, play, east, 10);
    assert_near(play->person.feet.x, 14, 0.5);
    assert_near(play->person.feet.z, 0, 0);
    footing_set(place, "Wall", "position", "-20 0 9");
    footing_play(place, play, east, 5);
    assert_near(play->person.feet.x, 34, 1);
    footing_play(place, play, west, 20);
    assert_near(play->person.feet.x, -14, 0.5);
    footing_finish(place, play);
}

TEST(after_a_teleport_on_a_slow_link_the_walker_is_held_until_the_ground_has_come) {
    footing place = footing_start(ROUGH_LAND);
    place.sim->links[0]->conditions = (link_conditions){.delay_ms = 100, .mbit_per_s = 0.064};
    physics_world *play = start_walking(place, 0, 0, 0);
    terrane_pose eye = {50064, 50064, 40, 0, 0};
    terrane_set_viewpoint(place.client, &eye);
    physics_world_notice_eye(play, &eye);
    int held_frames = 0;
    for (double height; terrane_height(place.client, 0, eye.x, eye.y, &height) == TERRANE_NOT_HERE_YET; held_frames++) {
        CHECK(held_frames < 3000, "the ground never comes");
        physics_world_run(play, &east, 0.02);
        physics_world_place_eye(play, &eye);
        assert_int_equal(play->person.state, WALKER_WAITING);
        assert_near(hypot(eye.x - 50064, eye.z - 40), 0, 1e-9);
        simulation_run(place.sim, 20);
    }
    assert_true(held_frames > 20);
    for (int n = 0; n < 200; n++) physics_world_run(play, &idle, 0.02);
    assert_near(clearance(place, play), 0, 0.5);
    footing_finish(place, play);
}

TEST(a_walker_stops_at_the_edge_of_what_has_come) {
    footing place = footing_start("");
    footing_fetch(place, 64, 64, 64, 64);
    physics_world *play = start_walking(place, 120, 64, 0);
    for (int n = 0; n < 100; n++) physics_world_run(play, &east, 0.1);
    assert_near(play->person.feet.x, 126.9, 0.1);
    footing_play(place, play, east, 1);
    assert_true(play->person.feet.x > 130);
    footing_finish(place, play);
}

static double beach(double x) {
    return -0.25 * x;
}

TEST(a_walker_wades_in_swims_dives_comes_up_and_walks_out) {
    footing place = footing_start_on_profile(beach, "new WaterPlane(Sea) { position = 0 0 0; };");
    physics_world *play = start_walking(place, -8, 0, 2);
    const walker *person = &play->person;
    footing_play(place, play, east, 15);
    assert_int_equal(person->state, WALKER_SWIMMING);
    assert_near(person->velocity.x, 2, 0.01);
    assert_near(person->feet.z + EYE_HEIGHT_M, 0.35, 0.05);
    footing_play(place, play, (walker_input){.rise = -1}, 10);
    assert_near(clearance(place, play), 0, 0);
    footing_play(place, play, idle, 12);
    assert_near(person->feet.z + EYE_HEIGHT_M, 0.35, 0.05);
    footing_play(place, play, west, 18);
    assert_int_equal(person->state, WALKER_STANDING);
    assert_true(person->feet.x < 0);
    footing_set(place, "Sea", "position", "0 0 30");
    footing_play(place, play, idle, 40);
    assert_near(person->feet.z + EYE_HEIGHT_M, 30.35, 0.05);
    footing_finish(place, play);
}

TEST(a_lake_has_water_only_within_its_turned_outline) {
    footing place = footing_start("new WaterBlock() { position = 50 0 9; scale = 40 4 10; rotation = 0 0 1 45; };");
    const double cases[][3] = {{50, 0, 1}, {60, -10, 1}, {60, 10, 0}, {68, -18, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        physics_world *play = start_walking(place, cases[i][0], cases[i][1], 0);
        footing_play(place, play, idle, 1);
        assert_int_equal(play->person.state, cases[i][2] > 0 ? WALKER_SWIMMING : WALKER_STANDING);
        physics_world_destroy(play);
    }
    simulation_stop(place.sim);
}

TEST(a_walker_falls_through_a_hole_and_stays_below_the_ground) {
    footing place = footing_start(PIT);
    physics_world *play = start_walking(place, -10, 0, 0);
    footing_play(place, play, east, 6);
    assert_int_equal(play->person.state, WALKER_FALLING);
    CHECK(play->person.feet.x > 8 && play->person.feet.z < -50, "it is at %g, %g", play->person.feet.x,
          play->person.feet.z);
    footing_raise(place, play->person.feet.x, 0, 20, 5, 0);
    footing_play(place, play, idle, 1);
    assert_true(play->person.feet.z < -50);
    footing_finish(place, play);
}

RUN_CASES(CASE(a_walker_walks_runs_stops_and_jumps_a_metre), CASE(the_outcome_does_not_depend_on_the_frame_rate),
          CASE(gentle_slopes_are_walked_and_steep_ones_slid_down_and_never_climbed),
          CASE(a_walker_wedged_between_steep_faces_can_walk_along_them_and_jump),
          CASE(a_wild_run_over_rough_ground_never_sinks_in_also_far_from_the_origin),
          CASE(a_fall_from_5_km_ends_on_the_ground),
          CASE(ground_raised_underfoot_lifts_the_walker_and_lowered_ground_drops_it),
          CASE(a_wall_stops_the_walker_until_its_stamp_is_moved),
          CASE(after_a_teleport_on_a_slow_link_the_walker_is_held_until_the_ground_has_come),
          CASE(a_walker_stops_at_the_edge_of_what_has_come), CASE(a_walker_wades_in_swims_dives_comes_up_and_walks_out),
          CASE(a_lake_has_water_only_within_its_turned_outline),
          CASE(a_walker_falls_through_a_hole_and_stays_below_the_ground))
