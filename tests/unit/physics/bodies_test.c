#include "support/footing.h"

static void pass(footing place, physics_world *play, double seconds) {
    footing_play(place, play, (walker_input){0}, seconds);
}

static physics_world *drop(footing place, size_t count, vector where) {
    physics_world *play = physics_world_create(place.client);
    physics_world_throw(play, &(confetti_desc){count, where, .shape = SOLID_SHAPE_COUNT, .seed = 1});
    return play;
}

static size_t count_in(const physics_world *play, body_state state) {
    size_t count = 0;
    for (size_t i = 0; i < bodies_count(play->things); i++) count += bodies_at(play->things, i)->state == state;
    return count;
}

static vector centre_of(const physics_world *play, size_t index) {
    return bodies_at(play->things, index)->now.pose.centre;
}

/* The least height over the ground among many points of a body's surface. */
static double least_clearance(footing place, const body_view *each) {
    const double *half = each->now.half_size, *turn = each->now.pose.rotation;
    double least = INFINITY;
    for (int i = 0; i < 17 * 17 * 17; i++) {
        int column = i % 17 - 8, row = i / 17 % 17 - 8, slice = i / 289 - 8;
        vector point = {half[0] * column / 8, half[1] * row / 8, half[2] * slice / 8};
        if (each->now.shape != SOLID_BOX) {
            vector on_axis = {0, 0, clamp(point.z, half[0] - half[2], half[2] - half[0])};
            point = vector_step(on_axis, vector_unit(vector_minus(point, on_axis)), half[0]);
        }
        vector twice = vector_times(vector_cross(vector_from(turn + 1), point), 2);
        point = vector_step(vector_step(point, twice, turn[0]), vector_cross(vector_from(turn + 1), twice), 1);
        point = vector_step(point, each->now.pose.centre, 1);
        least = MIN(least, point.z - footing_height(place, point.x, point.y));
    }
    return least;
}

/* Level for x < 0. */
static double hillside(double x) {
    return MAX(x, 0.0);
}

TEST(bodies_tumble_downhill_and_come_to_rest) {
    footing place = footing_start_on_profile(hillside, "");
    physics_world *play = drop(place, 30, (vector){10, 0, 14});
    pass(place, play, 30);
    assert_int_equal(count_in(play, BODY_RESTING), 30);
    for (size_t i = 0; i < 30; i++) {
        CHECK(centre_of(play, i).x < 1.5, "body %zu is stuck at %g", i, centre_of(play, i).x);
        assert_near(least_clearance(place, bodies_at(play->things, i)), 0, 0.02);
    }
    uint64_t revision = play->revision;
    pass(place, play, 1);
    assert_int_equal(play->revision, revision);
    footing_finish(place, play);
}

TEST(on_jagged_ground_lone_bodies_rest_on_the_triangles_also_far_from_the_origin) {
    footing place = footing_start(
        "new TerrainStamp() { generator = ridged; featureSize = 4; heightRange = 0 1.2; size = 4100000 4100000; };");
    physics_world *play = physics_world_create(place.client);
    for (uint32_t i = 0; i < 150; i++) {
        uint32_t column = i / 2 % 9, row = i / 18;
        physics_world_throw(play,
                            &(confetti_desc){1, {i % 2 * 2e6 + 9.1 * column, 9.3 * row, 2}, .shape = i % 3, .seed = i});
    }
    pass(place, play, 25);
    assert_int_equal(count_in(play, BODY_RESTING), 150);
    for (size_t i = 0; i < 150; i++) {
        double clearance = least_clearance(place, bodies_at(play->things, i));
        CHECK(clearance > -0.02 && clearance < 0.04, "body %zu is %g m over the ground", i, clearance);
    }
    footing_finish(place, play);
}

static double ridge(double x) {
    return 5 - 0.5 * fabs(x);
}

TEST(a_box_and_a_capsule_laid_across_a_ridge_rest_on_its_crest) {
    footing place = footing_start_on_profile(ridge, "");
    physics_world *play = physics_world_create(place.client);
    const double half = sqrt(0.5);
    bodies_add(play->things, &(body_desc){SOLID_BOX, {0.4, 0.3, 0.2}, .pose = {{0, 0.5, 5.21}, {1, 0, 0, 0}}});
    bodies_add(play->things,
               &(body_desc){SOLID_CAPSULE, {0.2, 0.2, 0.6}, .pose = {{0, 9.5, 5.21}, {half, 0, half, 0}}});
    pass(place, play, 0.4);
    for (size_t i = 0; i < 2; i++) assert_near(centre_of(play, i).z, 5.2, 0.01);
    footing_finish(place, play);
}

TEST(bodies_dropped_from_5_km_do_not_pass_through_the_ground) {
    footing place = footing_start(ROUGH_LAND);
    physics_world *play = drop(place, 60, (vector){0, 0, 5000});
    double fastest = 0;
    for (int step = 0; step < 110 * 60; step++) {
        pass(place, play, PHYSICS_STEP_S);
        fastest = MAX(fastest, vector_length(bodies_at(play->things, 0)->now.velocity));
        for (size_t i = 0; i < 60 && step > 60; i++) {
            vector centre = centre_of(play, i);
            CHECK(centre.z > footing_height(place, centre.x, centre.y), "body %zu is in the ground at step %d", i,
                  step);
        }
    }
    assert_true(fastest > 55);
    for (size_t i = 0; i < 60; i++) assert_true(centre_of(play, i).z < 27);
    footing_finish(place, play);
}

TEST(an_edit_wakes_the_bodies_on_it_and_no_others) {
    footing place = footing_start("");
    physics_world *play = drop(place, 12, (vector){20, 20, 1});
    physics_world_throw(play, &(confetti_desc){12, {100, 100, 1}, .shape = SOLID_SHAPE_COUNT});
    pass(place, play, 20);
    assert_int_equal(count_in(play, BODY_RESTING), 24);
    const double changes[] = {0.1, 50, -60};
    double level = 0;
    for (size_t k = 0; k < COUNT_OF(changes); k++) {
        footing_raise(place, 20, 20, 50, changes[k], 0.8);
        level += changes[k];
        pass(place, play, PHYSICS_STEP_S);
        assert_int_equal(count_in(play, BODY_MOVING), 12);
        pass(place, play, 25);
        assert_int_equal(count_in(play, BODY_RESTING), 24);
        for (size_t i = 0; i < 24; i++) assert_near(centre_of(play, i).z, (i < 12 ? level : 0) + 0.6, 0.5);
    }
    footing_finish(place, play);
}

TEST(bodies_wait_for_their_ground_and_are_lifted_out_of_it) {
    footing place = footing_start("new Terrain() { baseHeight = 100; };");
    physics_world *play = drop(place, 1, (vector){500, 500, 7});
    physics_world_run(play, &(walker_input){0}, 0.4);
    assert_int_equal(count_in(play, BODY_WAITING), 1);
    assert_near(centre_of(play, 0).z, 7, 0);
    pass(place, play, 15);
    assert_near(centre_of(play, 0).z, 100 + bodies_at(play->things, 0)->now.half_size[0], 0.01);
    footing_finish(place, play);
}

TEST(bodies_float_and_come_to_rest_on_water) {
    footing place = footing_start("new WaterPlane(Sea) { position = 0 0 10; };");
    physics_world *play = drop(place, 3, (vector){0, 0, 20});
    pass(place, play, 30);
    assert_int_equal(count_in(play, BODY_RESTING), 3);
    for (size_t i = 0; i < 3; i++) assert_near(centre_of(play, i).z, 10, 0.3);
    footing_set(place, "Sea", "position", "0 0 -5");
    pass(place, play, 10);
    for (size_t i = 0; i < 3; i++) assert_near(centre_of(play, i).z, 0.4, 0.3);
    footing_finish(place, play);
}

TEST(bodies_fall_through_a_hole_also_one_that_opens_under_them_and_are_gone_far_below) {
    footing place = footing_start(PIT);
    physics_world *play = drop(place, 3, (vector){0, 0, 2});
    physics_world_throw(play, &(confetti_desc){3, {40, 0, 0.6}, .shape = SOLID_BOX});
    for (uint32_t i = 0; i < 3; i++) /* these end up under solid ground */
        physics_world_throw(play, &(confetti_desc){1, {0, 2.0 * i - 2, 1.5}, {-4, 0, -9}, (solid_shape)i, i});
    pass(place, play, 8);
    for (size_t i = 0; i < 9; i++) assert_int_equal(centre_of(play, i).z < -100, i / 3 != 1);
    terrane_pose eye = {0};
    assert_true(physics_world_follow(play, 1, &eye));
    pass(place, play, 10);
    physics_world_place_eye(play, &eye);
    assert_int_equal(play->mode, EYE_FLIES);
    assert_int_equal(count_in(play, BODY_RESTING), 3);
    footing_set(place, "Pit", "position", "40 0 0");
    pass(place, play, 20);
    assert_int_equal(bodies_count(play->things), 0);
    footing_finish(place, play);
}

TEST(violent_edits_never_bury_a_body_or_the_walker) {
    footing place = footing_start(ROUGH_LAND);
    physics_world *play = drop(place, 90, (vector){0, 0, 25});
    physics_world_walk(play, &(terrane_pose){.z = 30});
    uint64_t seed = 7;
    for (int edit = 0; edit < 60; edit++) {
        for (int step = 0; step < 40; step++) {
            footing_play(place, play, (walker_input){edit * 97, 1, .jumps = edit % 2}, PHYSICS_STEP_S);
            for (size_t i = 0; i <= 90; i++) {
                vector at = i < 90 ? centre_of(play, i) : play->person.feet;
                double height = -INFINITY;
                terrane_height(place.client, 0, at.x, at.y, &height);
                CHECK(at.z >= height, "%zu is %g m deep after edit %d", i, height - at.z, edit);
            }
        }
        vector near = edit % 3 ? centre_of(play, random_below(&seed, 90)) : play->person.feet;
        double radius = random_between(&seed, 1, 9), metres = random_between(&seed, -1, 1) * (edit % 10 ? 20 : 9000);
        footing_raise(place, near.x + random_between(&seed, -2, 2), near.y, radius, metres, edit % 2);
    }
    footing_finish(place, play);
}

TEST(beyond_the_limit_the_oldest_body_goes_and_what_lay_on_it_falls) {
    footing place = footing_start("");
    physics_world *play = physics_world_create(place.client);
    for (int i = 0; i < 2; i++) {
        bodies_add(play->things,
                   &(body_desc){SOLID_BOX, {0.3, 0.3, 0.3}, .pose = {{0, 0, 0.3 + 0.6 * i}, {1, 0, 0, 0}}});
    }
    pass(place, play, 3);
    assert_int_equal(count_in(play, BODY_RESTING), 2);
    assert_near(centre_of(play, 1).z, 0.9, 0.02);
    assert_int_equal(physics_world_throw(play, &(confetti_desc){PHYSICS_MAX_BODIES - 1, .place = {0, 0, 50}}), 3);
    assert_int_equal(bodies_count(play->things), PHYSICS_MAX_BODIES);
    assert_int_equal(bodies_at(play->things, 0)->id, 2);
    pass(place, play, 0.25);
    assert_near(centre_of(play, 0).z, 0.9 - 9.81 / 2 * 0.25 * 0.25, 0.05);
    footing_finish(place, play);
}

RUN_CASES(CASE(bodies_tumble_downhill_and_come_to_rest),
          CASE(on_jagged_ground_lone_bodies_rest_on_the_triangles_also_far_from_the_origin),
          CASE(a_box_and_a_capsule_laid_across_a_ridge_rest_on_its_crest),
          CASE(bodies_dropped_from_5_km_do_not_pass_through_the_ground),
          CASE(an_edit_wakes_the_bodies_on_it_and_no_others),
          CASE(bodies_wait_for_their_ground_and_are_lifted_out_of_it), CASE(bodies_float_and_come_to_rest_on_water),
          CASE(bodies_fall_through_a_hole_also_one_that_opens_under_them_and_are_gone_far_below),
          CASE(violent_edits_never_bury_a_body_or_the_walker),
          CASE(beyond_the_limit_the_oldest_body_goes_and_what_lay_on_it_falls))
