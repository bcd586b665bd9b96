#include "support/footing.h"

static const walker_input idle = {0}, north = {.forward = 1}, east = {90, .forward = 1}, west = {270, .forward = 1};

#define BODY_RADIUS_M 0.3
#define BODY_HEIGHT_M 1.9

/* Each box is its lowest and its highest corner, with Z up. */
static void save_boxes(const char *name, const double boxes[][6], size_t count) {
    SCOPED(buffer) text = {0};
    for (size_t i = 0; i < count; i++) {
        for (int k = 0; k < 8; k++)
            buffer_print(&text, "v %g %g %g\n", boxes[i][k & 1 ? 3 : 0], boxes[i][k & 4 ? 5 : 2],
                         -boxes[i][k & 2 ? 4 : 1]);
        buffer_print(&text,
                     "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n");
    }
    write_text_file(name, buffer_text(&text));
}

/* A metre each way, standing on its origin; and a level square metre without thickness. */
static footing start(const char *objects) {
    save_boxes("cube.obj", (const double[][6]){{-0.5, -0.5, 0, 0.5, 0.5, 1}}, 1);
    write_text_file("sheet.obj", "v -0.5 0 -0.5\nv -0.5 0 0.5\nv 0.5 0 0.5\nv 0.5 0 -0.5\nf 1 2 3 4\n");
    return footing_start(objects);
}

#define MODEL(name, file, fields) "new TerrainModel(" name ") { file = \"" file ".obj\"; " fields " };"

static physics_world *start_walking(footing place, double x, double y, double z) {
    physics_world *play = physics_world_create(place.client);
    physics_world_walk(play, &(terrane_pose){x, y, .z = z + EYE_HEIGHT_M});
    return play;
}

static void expect_standing(const physics_world *play, double x, double z) {
    assert_int_equal(play->person.state, WALKER_STANDING);
    if (!isnan(x)) assert_near(play->person.feet.x, x, 0.011);
    assert_near(play->person.feet.z, z, 0.002);
}

static terrane_ray_result cast(footing place, unsigned options, terrane_ray ray, terrane_thing_hit *hit) {
    terrane_solids *solids = terrane_solids_create(place.client, options);
    terrane_ray_result result;
    while ((result = terrane_solids_ray(solids, &ray, hit, NULL)) == TERRANE_RAY_NOT_HERE_YET) {
        CHECK(place.sim->now_ms < 600000, "the things never come");
        simulation_step(place.sim);
        terrane_solids_update(solids);
    }
    terrane_solids_destroy(solids);
    return result;
}

TEST(a_wall_stops_the_walker_who_slides_along_it_and_it_follows_edits) {
    footing place = start(MODEL("Wall", "cube", "position = 10 0; scale = 0.02 60 3;"));
    physics_world *play = start_walking(place, 0, 0, 0);
    footing_play(place, play, (walker_input){90, 1, .runs = true, .jumps = true}, 5);
    footing_play(place, play, east, 2);
    expect_standing(play, 10 - 0.01 - BODY_RADIUS_M, 0);
    footing_play(place, play, (walker_input){45, .forward = 1}, 5);
    expect_standing(play, 10 - 0.01 - BODY_RADIUS_M, 0);
    CHECK(play->person.feet.y > 10 && play->person.feet.y < 5 * 4 * sqrt(0.5), "it slid %g m", play->person.feet.y);

    footing_set(place, "Wall", "solid", "0");
    footing_play(place, play, east, 1);
    assert_true(play->person.feet.x > 13);
    footing_set(place, "Wall", "solid", "1");
    footing_set(place, "Wall", "angle", "45"); /* it now runs from south-east to north-west, through 10 0 */
    footing_play(place, play, (walker_input){225, .forward = 1}, 6);
    assert_near((play->person.feet.x - 10 + play->person.feet.y) * sqrt(0.5), 0.01 + BODY_RADIUS_M, 0.011);
    footing_finish(place, play);
}

TEST(a_walker_steps_up_low_edges_takes_stairs_and_crosses_cracks) {
    double boxes[14][6] = {
        {2, -1, 0, 4, 1, 0.38}, {2, 9, 0, 4, 11, 0.45}, {5.1, 19, 0, 8, 21, 2}, {8.2, 19, 0, 30, 21, 2}};
    for (int i = 0; i < 10; i++)
        memcpy(boxes[4 + i], (double[]){2.3 + 0.28 * i, 19, 0, 5.1, 21, 0.2 * (i + 1)}, sizeof *boxes);
    save_boxes("yard.obj", boxes, COUNT_OF(boxes));
    footing place = start(MODEL("Yard", "yard", ""));
    physics_world *play = start_walking(place, 0, 0, 0);
    footing_play(place, play, east, 0.8);
    expect_standing(play, NAN, 0.38);

    physics_world_walk(play, &(terrane_pose){0, 10, .z = EYE_HEIGHT_M});
    footing_play(place, play, east, 2);
    assert_true(play->person.feet.x < 2 && play->person.feet.z == 0);

    physics_world_walk(play, &(terrane_pose){0, 20, .z = EYE_HEIGHT_M});
    for (int step = 0; step < 2 * 240; step++) {
        footing_play(place, play, step < 240 ? east : west, PHYSICS_STEP_S);
        expect_standing(play, NAN, play->person.feet.x > 5 ? 2 : play->person.feet.z);
        if (step == 239) assert_near(play->person.feet.x, 15.8, 0.1); /* as on level ground */
    }
    expect_standing(play, NAN, 0);
    footing_finish(place, play);
}

TEST(a_walker_bumps_its_head_and_does_not_fit_under_a_low_beam) {
    footing place = start(MODEL("Roof", "sheet", "position = 0 0 2.3; scale = 8;")
                              MODEL("Beam", "cube", "position = 20 0 1.85; scale = 1 9 1;"));
    physics_world *play = start_walking(place, 0, 0, 0);
    double highest = 0;
    for (int step = 0; step < 90; step++) {
        footing_play(place, play, (walker_input){.jumps = true}, PHYSICS_STEP_S);
        highest = MAX(highest, play->person.feet.z);
    }
    assert_near(highest, 2.3 - BODY_HEIGHT_M, 0.011);
    footing_play(place, play, east, 8);
    assert_near(play->person.feet.x, 19.4, 0.1);
    footing_set(place, "Beam", "position", "20 0 1.92");
    footing_play(place, play, east, 1);
    assert_true(play->person.feet.x > 22);
    footing_finish(place, play);
}

TEST(a_gentle_ramp_is_walked_and_a_steep_one_slid_down) {
    write_text_file("ramp.obj", "v 0 0 -9\nv 0 0 9\nv 10 10 9\nv 10 10 -9\nf 1 2 3 4\n");
    footing place = start(MODEL("Ramp", "ramp", "scale = 1 1 0.7;"));
    physics_world *play = start_walking(place, -1, 0, 0);
    footing_play(place, play, east, 2.5);
    expect_standing(play, NAN, 0.7 * play->person.feet.x);
    assert_true(play->person.feet.x > 6);
    footing_set(place, "Ramp", "scale", "1 1 1.5");
    physics_world_walk(play, &(terrane_pose){6, 0, .z = 12});
    footing_play(place, play, east, 1);
    assert_int_equal(play->person.state, WALKER_SLIDING);
    footing_play(place, play, east, 6);
    for (int step = 0; step < 1200; step++) { /* a leap carries it a little way up, and it slides back */
        footing_play(place, play, (walker_input){90, 1, .runs = true, .jumps = true}, PHYSICS_STEP_S);
        CHECK(play->person.feet.z < 1.5, "it has climbed to %g m", play->person.feet.z);
    }
    footing_finish(place, play);
}

/* The least height of any point of a body. */
static double lowest_of(const body_view *each) {
    const double *half = each->now.half_size, *q = each->now.pose.rotation;
    const double rises[] = {2 * (q[1] * q[3] - q[0] * q[2]), 2 * (q[2] * q[3] + q[0] * q[1]),
                            1 - 2 * (q[1] * q[1] + q[2] * q[2])};
    double reach = each->now.shape == SOLID_BOX
                       ? half[0] * fabs(rises[0]) + half[1] * fabs(rises[1]) + half[2] * fabs(rises[2])
                       : half[0] + (half[2] - half[0]) * fabs(rises[2]);
    return each->now.pose.centre.z - reach;
}

static void expect_all_resting_at(const physics_world *play, double z) {
    for (size_t i = 0; i < bodies_count(play->things); i++) {
        const body_view *each = bodies_at(play->things, i);
        CHECK(each->state == BODY_RESTING && fabs(lowest_of(each) - z) < 0.02,
              "body %zu of shape %d and state %d is at %g", i, each->now.shape, each->state, lowest_of(each));
    }
}

TEST(a_sheet_ends_the_fastest_fall_far_from_the_origin_and_what_lies_on_it_falls_when_it_goes) {
    footing place = start(MODEL("Sheet", "sheet", "position = 2000000 -1000000 50; scale = 300; angle = 20;"));
    physics_world *play = start_walking(place, 2e6, -1e6, 1000);
    for (uint32_t i = 0; i < 30; i++) {
        vector from = {2e6 + 4.0 * i - 60, -1e6 + 3.0 * (i % 5), 60 + 0.13 * i};
        physics_world_throw(play, &(confetti_desc){1, from, {0, 0, -60}, (solid_shape)(i % SOLID_SHAPE_COUNT), i});
    }
    footing_play(place, play, idle, 50);
    expect_standing(play, 2e6, 50);
    expect_all_resting_at(play, 50);
    footing_set(place, "Sheet", "solid", "0");
    footing_play(place, play, idle, 30);
    expect_standing(play, 2e6, 0);
    expect_all_resting_at(play, 0);
    footing_finish(place, play);
}

TEST(bodies_rest_across_thin_rails_and_a_heap_stays_in_its_bin) {
    save_boxes("rails.obj", (const double[][6]){{-0.12, -2, 0, -0.1, 2, 1}, {0.1, -2, 0, 0.12, 2, 1}}, 2);
    write_text_file("bin.obj", "v -3 0 -3\nv -3 0 3\nv 3 0 3\nv 3 0 -3\nv -3 20 -3\nv -3 20 3\nv 3 20 3\nv 3 20 -3\n"
                               "f 1 2 3 4\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
    footing place = start(MODEL("Rails", "rails", "") MODEL("Bin", "bin", "position = 64 64 2;"));
    physics_world *play = physics_world_create(place.client);
    bodies_add(play->things, &(body_desc){SOLID_BOX, {0.3, 0.2, 0.2}, .pose = {{0, 0, 1.5}, {1, 0, 0, 0}}});
    bodies_add(play->things,
               &(body_desc){SOLID_CAPSULE, {0.2, 0.2, 0.5}, .pose = {{0, 1, 1.5}, {sqrt(0.5), 0, sqrt(0.5), 0}}});
    footing_play(place, play, idle, 5);
    expect_all_resting_at(play, 1);
    physics_world_clear(play);
    for (uint32_t i = 0; i < 4; i++) {
        physics_world_throw(play, &(confetti_desc){36, {64, 64, 9}, {20, 9, -20}, SOLID_SHAPE_COUNT, i});
        footing_play(place, play, idle, 2);
    }
    for (size_t i = 0; i < bodies_count(play->things); i++) {
        const body_view *each = bodies_at(play->things, i);
        vector at = each->now.pose.centre;
        CHECK(MAX(fabs(at.x - 64), fabs(at.y - 64)) < 2.9 && lowest_of(each) > 1.9, "body %zu is at %g %g %g", i, at.x,
              at.y, lowest_of(each));
    }
    footing_finish(place, play);
}

#define HOUSE "new TerrainBuilding(House) { outline = \"20 -10; 40 -10; 40 10; 20 10\"; height = 7; roof = flat; };"

TEST(a_walker_is_freed_from_what_is_put_on_it) {
    footing place = start(HOUSE MODEL("Post", "cube", "position = 0 50; scale = 1 1 9;")
                              MODEL("Sheet", "sheet", "position = 0 90 1; scale = 30;"));
    physics_world *play = start_walking(place, 0, 0, 0);
    footing_play(place, play, east, 7);
    expect_standing(play, 20 - BODY_RADIUS_M, 0);
    footing_set(place, "House", "outline", "10 -10; 30 -10; 30 10; 10 10");
    footing_play(place, play, idle, 1);
    assert_int_equal(play->person.state, WALKER_STANDING);
    assert_near(play->person.feet.z, 7, 0.6);

    physics_world_walk(play, &(terrane_pose){-20, 0, .z = EYE_HEIGHT_M});
    footing_play(place, play, idle, 1);
    footing_set(place, "Post", "position", "-20.1 0");
    footing_play(place, play, idle, 1);
    expect_standing(play, -20.1 + 0.5 + BODY_RADIUS_M, 0);
    footing_set(place, "Sheet", "position", "-20 0 1");
    footing_play(place, play, idle, 1);
    expect_standing(play, NAN, 1);
    footing_finish(place, play);
}

TEST(a_walker_is_caught_neither_in_an_attic_nor_on_a_sill_under_eaves) {
    save_boxes("hut.obj",
               (const double[][6]){
                   {-4, -4, 0, 4, 4, 3}, {-4, -4, 6, 4, 4, 6.3}, {-4.5, -9, 0, -4, 9, 1.3}, {-4.9, -9, 3, -4.75, 9, 4}},
               4);
    footing place = start(MODEL("Hut", "hut", ""));
    physics_world *play = start_walking(place, 0, 0, 0);
    footing_play(place, play, idle, 1);
    expect_standing(play, 0, 6.3);
    for (int start_cm = 0; start_cm < 300; start_cm += 10) {
        physics_world_walk(play, &(terrane_pose){-5 - start_cm / 100.0, 0, .z = EYE_HEIGHT_M});
        footing_play(place, play, (walker_input){90, 1, .jumps = true}, 3);
        footing_play(place, play, west, 3);
        CHECK(play->person.feet.x < -6, "it is caught at %g, %g", play->person.feet.x, play->person.feet.z);
    }
    footing_finish(place, play);
}

TEST(a_walker_and_a_body_wait_for_a_model_and_for_the_ground_that_it_stands_on) {
    footing place =
        start("new Terrain() { baseHeight = 5; };" MODEL("Pier", "sheet", "position = 400 0 3; scale = 900 9;"));
    place.sim->links[0]->conditions = (link_conditions){.delay_ms = 150};
    footing_fetch(place, -40, -40, 40, 40);
    physics_world *play = start_walking(place, 0, 0, 8.1);
    physics_world_throw(play, &(confetti_desc){1, {3, 0, 8.6}, .shape = SOLID_BOX});
    int held_frames = 0;
    for (int n = 0; n < 400; n++) {
        physics_world_run(play, &idle, 0.02);
        held_frames += play->person.state == WALKER_WAITING;
        simulation_run(place.sim, 20);
    }
    assert_true(held_frames > 15);
    expect_standing(play, 0, 8);
    expect_all_resting_at(play, 8);
    footing_raise(place, 400, 0, 20, 0.25, 0.5);
    footing_play(place, play, idle, 0.1);
    expect_standing(play, 0, 8.25);
    footing_finish(place, play);
}

TEST(a_bridge_and_a_mesh_road_carry_the_walker_and_parapets_keep_it_on) {
    footing place = start("new TerrainRoad(Way) { points = \"0 0 10 6 bridge; 200 0 20 6\"; };"
                          "new MeshRoad(Slab) { Node = \"0 100 4 8 1 0 0 1\"; Node = \"50 100 4 8 1 0 0 1\"; };");
    physics_world *play = start_walking(place, 5, 0, 12);
    footing_play(place, play, idle, 1);
    footing_play(place, play, (walker_input){80, .forward = 1}, 40);
    assert_true(play->person.feet.x > 150);
    assert_near(play->person.feet.z, 10 + play->person.feet.x / 20, 0.03);
    assert_near(play->person.feet.y, 3 - BODY_RADIUS_M, 0.011);

    physics_world_walk(play, &(terrane_pose){30, 1, .z = EYE_HEIGHT_M});
    footing_play(place, play, east, 6);
    expect_standing(play, 48 - 0.6 - BODY_RADIUS_M, 0); /* at the third pier */
    terrane_thing_hit hit;
    assert_int_equal(cast(place, 0, (terrane_ray){{40, 0, -0.2}, {1, 0, 0}, 12}, &hit), TERRANE_RAY_HIT);
    assert_int_equal(cast(place, 0, (terrane_ray){{40, 0, -1}, {1, 0, 0}, 12}, &hit), TERRANE_RAY_MISS);

    physics_world_walk(play, &(terrane_pose){20, 100, .z = 7});
    footing_play(place, play, idle, 1);
    expect_standing(play, 20, 4);
    footing_play(place, play, north, 3);
    expect_standing(play, 20, 0);
    assert_int_equal(cast(place, 0, (terrane_ray){{20, 103.9, 0}, {0, 0, 1}, 9}, &hit), TERRANE_RAY_HIT);
    assert_true(hit.object == terrane_find_object(place.client, "Slab") && !hit.is_from_behind);
    assert_near(hit.at.distance, 3, 1e-4);
    assert_int_equal(cast(place, 0, (terrane_ray){{20, 104.1, 0}, {0, 0, 1}, 9}, &hit), TERRANE_RAY_MISS);
    footing_finish(place, play);
}

typedef struct tree {
    vector foot;
    double radius;
} tree;

static size_t list_trunks(footing place, tree *out, size_t room) {
    terrane_placer *placer = terrane_placer_create(place.client, NULL, NULL);
    terrane_placer_cover(placer, -100, -100, 100, 100, NULL);
    while (terrane_placer_update(placer, INFINITY)) simulation_step(place.sim);
    size_t count = 0, cursor = 0;
    for (const terrane_cell *cell; (cell = terrane_placer_next(placer, &cursor));) {
        for (size_t i = 0; i < cell->stands->count && count < room; i++) {
            const terrane_instance *each = &cell->stands->instances[i];
            out[count++] =
                (tree){{(double)cell->x * cell->side + each->x, (double)cell->y * cell->side + each->y, each->z},
                       terrane_generated_model(TERRANE_SCATTER_CONIFER, each->variant)->trunk_radius * each->scale};
        }
    }
    terrane_placer_destroy(placer);
    return count;
}

TEST(trunks_and_rocks_stop_the_walker_and_rays_unless_they_are_not_solid) {
    footing place = start("new TerrainScatter(Wood) { generator = conifer; density = 600; clumping = 0; };");
    static tree trees[8000];
    size_t count = list_trunks(place, trees, COUNT_OF(trees)), touches = 0;
    physics_world *play = start_walking(place, 0, 0, 0);
    uint64_t seed = 3;
    for (int turn = 0; turn < 60; turn++) {
        vector feet = play->person.feet;
        double heading =
            hypot(feet.x, feet.y) > 60 ? atan2(-feet.x, -feet.y) * 180 / PI : random_between(&seed, 0, 360);
        for (int step = 0; step < 20; step++) {
            footing_play(place, play, (walker_input){heading, 1, .runs = true}, 0.05);
            for (const tree *each = trees; each < trees + count; each++) {
                double gap = vector_length(vector_minus(each->foot, play->person.feet)) - each->radius - BODY_RADIUS_M;
                CHECK(gap > -0.02, "it is %g m into a trunk", -gap);
                touches += gap < 0.01;
            }
        }
    }
    assert_true(touches > 10);

    terrane_ray ray = {{trees->foot.x - 1, trees->foot.y, 1}, {1, 0, 0}, 2};
    terrane_thing_hit hit;
    assert_int_equal(cast(place, 0, ray, &hit), TERRANE_RAY_HIT);
    assert_near(hit.at.distance, 1 - trees->radius, 0.01);
    footing_set(place, "Wood", "solid", "0");
    assert_int_equal(cast(place, 0, ray, &hit), TERRANE_RAY_MISS);
    assert_int_equal(cast(place, TERRANE_SOLIDS_PASSABLE, ray, &hit), TERRANE_RAY_HIT);
    physics_world_walk(play, &(terrane_pose){ray.origin[0], ray.origin[1], .z = EYE_HEIGHT_M});
    footing_play(place, play, east, 0.5);
    assert_true(play->person.feet.y == ray.origin[1] && play->person.feet.x > trees->foot.x);

    footing_set(place, "Wood", "generator", "rock");
    footing_set(place, "Wood", "solid", "1");
    list_trunks(place, trees, 1);
    assert_int_equal(cast(place, 0, (terrane_ray){{trees->foot.x, trees->foot.y, 9}, {0, 0, -1}, 9}, &hit),
                     TERRANE_RAY_HIT);
    physics_world_walk(play, &(terrane_pose){trees->foot.x, trees->foot.y, .z = hit.at.position[2] + EYE_HEIGHT_M});
    footing_play(place, play, idle, 0.1);
    assert_near(play->person.feet.z, hit.at.position[2], 0.06);
    footing_finish(place, play);
}

TEST(a_forest_comes_where_fine_ground_ends) {
    footing place =
        start("new Terrain() { spacing = 0.25; }; new TerrainScatter() { generator = conifer; clumping = 0; };");
    footing_raise(place, 20, 30, 1, 0.5, 0);
    physics_world *play = start_walking(place, 20, 130, 0);
    footing_play(place, play, idle, 0.1);
    expect_standing(play, NAN, 0);
    footing_finish(place, play);
}

static void count_triangle(void *context, const terrane_triangle *found) {
    (void)found;
    ++*(int *)context;
}

TEST(a_ray_meets_the_nearest_of_turned_and_stretched_things) {
    footing place = start(HOUSE MODEL("Far", "cube", "position = -3000 0; scale = 2 2 4; angle = 45;")
                              MODEL("Ghost", "cube", "position = 0 0; scale = 4 2 3; angle = 90; solid = 0;"));
    terrane_thing_hit hit;
    terrane_ray ray = {{10, 0.5, 1}, {-7, 0, 0}, INFINITY};
    assert_int_equal(cast(place, 0, ray, &hit), TERRANE_RAY_HIT);
    assert_int_equal(hit.object, terrane_find_object(place.client, "Far"));
    assert_near(hit.at.position[0], -3000 + sqrt(2) - 0.5, 1e-3);
    assert_near(hit.at.normal[0] + hit.at.normal[1], sqrt(2), 1e-6);
    assert_int_equal(cast(place, TERRANE_SOLIDS_PASSABLE | TERRANE_SOLIDS_IN_VIEW, ray, &hit), TERRANE_RAY_HIT);
    assert_near(hit.at.distance, 9, 1e-3);
    ray.max_distance = 3000;
    assert_int_equal(cast(place, 0, ray, &hit), TERRANE_RAY_MISS);
    assert_int_equal(cast(place, 0, (terrane_ray){{25, 0, 1}, {1, 0, 0}, 99}, &hit), TERRANE_RAY_HIT);
    assert_true(hit.is_from_behind && hit.at.normal[0] == -1 && hit.at.distance == 15);
    assert_int_equal(cast(place, 0, (terrane_ray){{0, 0, NAN}, {1, 0, 0}, 9}, &hit), TERRANE_RAY_INVALID);

    terrane_solids *solids = terrane_solids_create(place.client, TERRANE_SOLIDS_PASSABLE);
    int count = 0;
    while (!terrane_solids_find(solids, (double[]){-5, -5, -5}, (double[]){5, 5, 5}, count_triangle, &count)) {
        simulation_step(place.sim);
        terrane_solids_update(solids);
        count = 0;
    }
    assert_int_equal(count, 12); /* once each, although it stands where four plots meet */
    assert_false(terrane_solids_keep(solids, 0, 0, NAN, 1) || terrane_solids_keep(solids, 0, 0, 1025, 1));
    terrane_solids_destroy(solids);
    simulation_stop(place.sim);
}

static void give_file_of(footing place, const char *name, const char *other) {
    terrane_asset asset;
    assert_true(terrane_get_field_asset(place.client, terrane_find_object(place.client, other), "file", &asset));
    terrane_field file = {"file", "other.obj", &asset};
    terrane_id id = terrane_find_object(place.client, name);
    assert_true(simulation_await(place.sim, place.client, terrane_set_fields(place.client, id, &file, 1, NULL))->ok);
    simulation_await(place.sim, place.client, terrane_sync(place.client, NULL));
}

static double top_at(footing place, terrane_solids *solids, double x, double y) {
    terrane_thing_hit hit;
    while (terrane_solids_ray(solids, &(terrane_ray){{x, y, 9}, {0, 0, -1}, 10}, &hit, NULL) ==
           TERRANE_RAY_NOT_HERE_YET) {
        CHECK(place.sim->now_ms < 600000, "the things never come");
        simulation_step(place.sim);
        terrane_solids_update(solids);
    }
    return hit.at.position[2];
}

/* While the box of Late's new file is on its way, the pieces are still those from before both edits. */
TEST(a_new_file_for_one_model_leaves_the_shape_of_its_twin_alone) {
    save_boxes("post.obj", (const double[][6]){{-0.5, -0.5, 0, 0.5, 0.5, 3}}, 1);
    footing place =
        start(MODEL("One", "cube", "position = 4 4;") MODEL("Twin", "cube", "position = 8 4;")
                  MODEL("Late", "cube", "position = 12 4;")
                      MODEL("Post", "post",
                            "position = 4 8;") "new TerrainScatter(Unseen) { file = \"sheet.obj\"; enabled = 0; };");
    terrane_solids *solids = terrane_solids_create(place.client, 0);
    assert_near(top_at(place, solids, 4, 8), 3, 1e-3);
    give_file_of(place, "One", "Post");
    give_file_of(place, "Late", "Unseen");
    top_at(place, solids, 4, 4);
    while (terrane_solids_update(solids)) simulation_step(place.sim), top_at(place, solids, 4, 8);
    assert_near(top_at(place, solids, 4, 4), 3, 1e-3);
    assert_near(top_at(place, solids, 8, 4), 1, 1e-3);
    terrane_solids_destroy(solids);
    simulation_stop(place.sim);
}

RUN_CASES(CASE(a_wall_stops_the_walker_who_slides_along_it_and_it_follows_edits),
          CASE(a_walker_steps_up_low_edges_takes_stairs_and_crosses_cracks),
          CASE(a_walker_bumps_its_head_and_does_not_fit_under_a_low_beam),
          CASE(a_gentle_ramp_is_walked_and_a_steep_one_slid_down),
          CASE(a_sheet_ends_the_fastest_fall_far_from_the_origin_and_what_lies_on_it_falls_when_it_goes),
          CASE(bodies_rest_across_thin_rails_and_a_heap_stays_in_its_bin),
          CASE(a_walker_is_freed_from_what_is_put_on_it),
          CASE(a_walker_is_caught_neither_in_an_attic_nor_on_a_sill_under_eaves),
          CASE(a_walker_and_a_body_wait_for_a_model_and_for_the_ground_that_it_stands_on),
          CASE(a_bridge_and_a_mesh_road_carry_the_walker_and_parapets_keep_it_on),
          CASE(trunks_and_rocks_stop_the_walker_and_rays_unless_they_are_not_solid),
          CASE(a_new_file_for_one_model_leaves_the_shape_of_its_twin_alone),
          CASE(a_forest_comes_where_fine_ground_ends), CASE(a_ray_meets_the_nearest_of_turned_and_stretched_things))
