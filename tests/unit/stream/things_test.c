/* Placed models and buildings, as a game sees them through terrane.h. */
#include "base/numbers.h"
#include "support/footing.h"

#include <stdio.h>

/* From -4 to 4 m in X, -1 to 1 in Y, and 2 m high. */
#define PLANK_OBJ "v -4 0 -1\nv 4 0 -1\nv 4 2 1\nv -4 2 1\nf 1 2 3 4\n"
#define PLANK(name, fields) "new TerrainModel(" name ") { file = \"plank.obj\"; " fields " };"
#define HOUSE(name, outline, fields) "new TerrainBuilding(" name ") { outline = \"" outline "\"; " fields " };"

static void note_thing(void *names, const terrane_thing *found) {
    uint64_t *bits = names;
    assert_false(*bits >> found->object % 64 & 1);
    *bits |= (uint64_t)1 << found->object % 64;
}

static footing start(const char *objects) {
    write_text_file("plank.obj", PLANK_OBJ);
    footing place = footing_start(objects);
    footing_fetch(place, -200, -200, 200, 200);
    return place;
}

static void await_boxes(footing place) {
    while (!terrane_find_things(place.client, 0, 0, 0, 0, note_thing, &(uint64_t){0})) {
        assert_true(place.sim->now_ms < 60000);
        simulation_step(place.sim);
    }
}

static terrane_id id_of(footing place, const char *name) {
    return terrane_find_object(place.client, name);
}

static terrane_thing thing_named(footing place, const char *name) {
    terrane_thing found;
    await_boxes(place);
    CHECK(terrane_get_thing(place.client, id_of(place, name), &found), "%s is no thing", name);
    return found;
}

static bool is_found_at(footing place, const char *name, double x, double y) {
    uint64_t bits = 0;
    await_boxes(place);
    terrane_find_things(place.client, x, y, x, y, note_thing, &bits);
    return bits >> id_of(place, name) % 64 & 1;
}

static void await(footing place, terrane_request request) {
    simulation_await(place.sim, place.client, request);
    simulation_await(place.sim, place.client, terrane_sync(place.client, NULL));
}

/* The highest solid triangle over a place of the world that faces up, or NaN. */
static double roof_at(const terrane_model *model, const terrane_thing *thing, double x, double y) {
    double highest = NAN;
    for (uint32_t i = 0; i < model->solid_index_count; i += 3) {
        double shares[3], z = 0;
        const uint32_t *corners = &model->indices[model->first_solid_index + i];
        for (int n = 0; n < 3; n++) {
            const float *a = model->vertices[corners[(n + 1) % 3]].position,
                        *b = model->vertices[corners[(n + 2) % 3]].position;
            shares[n] = ((double)b[0] - a[0]) * (y - thing->y - a[1]) - ((double)b[1] - a[1]) * (x - thing->x - a[0]);
            z += shares[n] * model->vertices[corners[n]].position[2];
        }
        double whole = shares[0] + shares[1] + shares[2];
        if (whole > 1e-3 && MIN(MIN(shares[0], shares[1]), shares[2]) >= -1e-4)
            highest = fmax(highest, thing->z + z / whole);
    }
    return highest;
}

static double roof_of(footing place, const char *name, double x, double y) {
    terrane_thing thing = thing_named(place, name);
    terrane_model *model = terrane_make_building(place.client, thing.object);
    double z = roof_at(model, &thing, x, y);
    terrane_free_model(model);
    return z;
}

TEST(a_model_follows_the_ground_also_over_a_hole_unless_it_is_told_not_to) {
    footing place = start(PIT PLANK("A", "position = 0 0 0.5;") PLANK("B", "position = 1 0 7; onGround = 0;")
                              PLANK("Far", "position = 9000 0;"));
    assert_near(thing_named(place, "A").z, 0.5, 1e-9);
    uint64_t here = terrane_things_revision(place.client, -1, -1, 1, 1),
             there = terrane_things_revision(place.client, 8990, -1, 9010, 1);
    footing_raise(place, 0, 0, 20, 3, 1);
    assert_near(thing_named(place, "A").z, 3.5, 0.011);
    assert_near(thing_named(place, "B").z, 7, 1e-9);
    assert_int_equal(thing_named(place, "Far").ground_level, TERRANE_LEVELS);
    assert_int_not_equal(terrane_things_revision(place.client, -1, -1, 1, 1), here);
    assert_true(there && terrane_things_revision(place.client, 8990, -1, 9010, 1) == there);
    assert_int_equal(terrane_things_revision(place.client, 4000, 0, 4100, 100), 0);
    simulation_stop(place.sim);
}

TEST(the_index_follows_turning_scaling_deleting_and_undo) {
    footing place = start("new SimGroup(Yard) {" PLANK("A", "") "}; new Game_Crate() {" PLANK("Packed", "") "};");
    assert_true(is_found_at(place, "A", 3.9, 0) && !is_found_at(place, "A", 0, 3.9));
    footing_set(place, "A", "angle", "90");
    assert_true(!is_found_at(place, "A", 3.9, 0) && is_found_at(place, "A", 0, 3.9));
    footing_set(place, "A", "scale", "1000 2");
    assert_true(is_found_at(place, "A", 1.9, -3990) && !is_found_at(place, "A", 2.1, 0));
    assert_true(thing_named(place, "A").scale[2] == 1);
    assert_false(terrane_get_thing(place.client, id_of(place, "Packed"), &(terrane_thing){0}));
    await(place, terrane_delete_object(place.client, id_of(place, "Yard"), NULL));
    assert_int_equal(terrane_things_revision(place.client, -1e9, -1e9, 1e9, 1e9), 0);
    await(place, terrane_undo(place.client, NULL));
    assert_true(is_found_at(place, "A", 0, 3990));
    simulation_stop(place.sim);
}

TEST(roofs_have_their_hips_gables_valleys_and_courtyards) {
    footing place =
        start(HOUSE("Hipped", "0 0; 20 0; 20 8; 0 8", "roof = hipped; height = 9;")
                  HOUSE("Gabled", "0 0; 0 8; 20 8; 20 0", "roof = gabled; height = 9;")
                      HOUSE("L", "0 0; 20 0; 20 8; 8 8; 8 20; 0 20", "roof = gabled; height = 9;")
                          HOUSE("Yard", "0 0; 24 0; 24 24; 0 24; 0 0; 8 8; 16 8; 16 16; 8 16", "height = 9;")
                              HOUSE("Hall", "0 0; 60 0; 60 60; 0 60; 0 0; 20 20; 40 22; 30 40", "height = 9;"));
    const double slope = 0.65; /* and each ridge is 4 m from its walls */
    static const struct {
        const char *name;
        double x, y, below_ridge_m; /* on the map */
    } places[] = {{"Hipped", 10, 4, 0}, {"Hipped", 10, 1, 3}, {"Hipped", 1, 4, 3}, {"Gabled", 0.1, 4, 0},
                  {"Gabled", 19, 7, 3}, {"L", 19.9, 4, 0},    {"L", 4, 19.9, 0},   {"L", 7, 7, 3},
                  {"L", 7, 5, 1},       {"Yard", 4, 12, 0},   {"Yard", 7, 7, 3},   {"Yard", 12, 17, 3},
                  {"Hall", 1, 1, 0},    {"Hall", 30, 41, 0},  {"Hall", 50, 30, 0}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        double z = roof_of(place, places[i].name, places[i].x, places[i].y);
        CHECK(fabs(z - (9 - slope * places[i].below_ridge_m)) < 0.01, "place %zu has its roof at %g", i, z);
    }
    assert_true(isnan(roof_of(place, "L", 12, 12)) && isnan(roof_of(place, "Yard", 12, 12)) &&
                isnan(roof_of(place, "Hall", 30, 28)));
    simulation_stop(place.sim);
}

/* Rings around the origin, whose corners lie at even angles and random distances. */
TEST(any_outline_is_roofed_over_all_its_inside_and_stays_in_its_box) {
    footing place = start(HOUSE("A", "0 0; 1 0; 1 1", ""));
    uint64_t seed = 5;
    for (int round = 0; round < 60; round++) {
        int count = 3 + round * round / 40;
        double corners[100][2];
        const char *outline = "";
        for (int i = 0; i < count; i++) {
            double reach_m = random_between(&seed, 4, 14);
            corners[i][0] = reach_m * cos(2 * PI * i / count), corners[i][1] = reach_m * sin(2 * PI * i / count);
            outline = text_of("%s%.6f %.6f; ", outline, corners[i][0], corners[i][1]);
        }
        footing_set(place, "A", "outline", outline);
        terrane_thing thing = thing_named(place, "A");
        terrane_model *model = terrane_make_building(place.client, thing.object);
        for (int i = 0; i < 10 * count; i++) {
            const double *a = corners[i % count], *b = corners[(i + 1) % count], t = random_between(&seed, 0.2, 0.8);
            double out = i % 5 ? random_between(&seed, 0, 0.95) : 1.1;
            double z = roof_at(model, &thing, (a[0] + t * (b[0] - a[0])) * out, (a[1] + t * (b[1] - a[1])) * out);
            CHECK(out > 1 ? isnan(z) : z > 2.9 && z < 6.01, "a roof at %g, at %g of the way out of %s", z, out,
                  outline);
        }
        for (int axis = 0; axis < 3; axis++)
            assert_true(model->low[axis] >= thing.low[axis] - 0.01 && model->high[axis] <= thing.high[axis] + 0.01);
        terrane_free_model(model);
    }
    simulation_stop(place.sim);
}

static double hillside(double x) {
    return x / 2;
}

TEST(on_a_slope_the_floor_is_at_the_top_and_walls_reach_the_bottom) {
    footing place = footing_start_on_profile(hillside, HOUSE("A", "0 0; 20 0; 20 8; 0 8", "height = 7;"));
    footing_fetch(place, -50, -50, 50, 50);
    terrane_thing thing = thing_named(place, "A");
    terrane_model *model = terrane_make_building(place.client, thing.object);
    assert_near(thing.z, 10, 0.02);
    assert_near(thing.z + model->high[2], 17, 0.02);
    assert_near(thing.z + model->low[2], -1.5, 1.4);
    terrane_free_model(model);
    simulation_stop(place.sim);
}

TEST(a_town_has_four_parts_and_each_building_lies_in_one_rectangle) {
    footing place =
        start(HOUSE("A", "0 0; 20 0; 20 8; 0 8", "") HOUSE("B", "30 0; 40 0; 40 8; 30 8", "") PLANK("M", ""));
    terrane_model *all = terrane_make_buildings(place.client, -100, -100, 100, 100, 0),
                  *east = terrane_make_buildings(place.client, 35, -100, 100, 100, 0),
                  *west = terrane_make_buildings(place.client, -100, -100, 35, 100, 0),
                  *far = terrane_make_buildings(place.client, -100, -100, 100, 100, 15);
    assert_true(all->part_count == 4 && far->part_count <= 4 && all->pictures == far->pictures);
    assert_int_equal(all->index_count, east->index_count + west->index_count);
    assert_near(east->low[0], -5, 1);
    assert_near(far->high[0], 120, 0.01);
    assert_null(terrane_make_buildings(place.client, 50, 0, 100, 100, 0));
    assert_null(terrane_make_building(place.client, id_of(place, "M")));
    terrane_free_model(all), terrane_free_model(east), terrane_free_model(west), terrane_free_model(far);
    simulation_stop(place.sim);
}

TEST(the_things_around_the_start_show_before_the_rest_of_a_city_has_come) {
    SCOPED(buffer) city = {0};
    buffer_print(&city, "new SpawnSphere() { position = 0 0 0; };");
    for (uint32_t i = 4000; i--;) {
        double x = i * 20 + scramble(i) % 1000 / 100.0;
        buffer_print(&city, HOUSE("H%u", "%g 0; %g 0; %g %g", ""), i, x, x + 8, x, 5 + scramble(~i) % 999 / 100.0);
    }
    simulation *sim = simulation_start(buffer_text(&city), 0);
    terrane_client *client = simulation_add_client(sim, link_simulator_add_link(sim->network, QUICK_LINK), NULL, 0);
    while (client->state == TERRANE_CONNECTING) simulation_step(sim);
    terrane_thing found;
    assert_true(client->state == TERRANE_LOADING &&
                !terrane_find_things(client, 0, 0, 0, 0, note_thing, &(uint64_t){0}));
    assert_true(terrane_get_thing(client, terrane_find_object(client, "H20"), &found) &&
                !terrane_find_object(client, "H3000"));
    simulation_await_ready(sim, client);
    assert_true(terrane_get_thing(client, terrane_find_object(client, "H3000"), &found) && fabs(found.x - 60009) < 6);
    simulation_expect_agreement(sim, client);
    simulation_stop(sim);
}

RUN_CASES(CASE(a_model_follows_the_ground_also_over_a_hole_unless_it_is_told_not_to),
          CASE(the_index_follows_turning_scaling_deleting_and_undo),
          CASE(roofs_have_their_hips_gables_valleys_and_courtyards),
          CASE(any_outline_is_roofed_over_all_its_inside_and_stays_in_its_box),
          CASE(on_a_slope_the_floor_is_at_the_top_and_walls_reach_the_bottom),
          CASE(a_town_has_four_parts_and_each_building_lies_in_one_rectangle),
          CASE(the_things_around_the_start_show_before_the_rest_of_a_city_has_come))
