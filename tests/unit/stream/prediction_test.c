/* What a person sees of their own strokes, and of others, on a slow link. */
#include "support/simulation.h"

#define SLOW_LINK ((link_conditions){.delay_ms = 250, .jitter_ms = 30, .loss = 0.02})

static terrane_client *join_and_look(simulation *sim, const char *name) {
    uplink_desc desc = {.key = identity_generate(), .name = {name[0]}};
    terrane_client *client = simulation_join(sim, SLOW_LINK, &desc, 0);
    terrane_set_streams(client, TERRANE_STREAM_SURFACE);
    look_from(client, 0, 0);
    simulation_complete_view(sim, client);
    return client;
}

/* At a sample of the page north-east of the origin. */
static double shown_height(const terrane_client *client, int level, int x, int y) {
    return terrane_find_page(client, level, 0, 0)->heights_mm[(y >> level) * PAGE_SIDE + (x >> level)] / 1000.0;
}

TEST(a_stroke_shows_at_once_and_settles_without_a_jump) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = join_and_look(sim, "a");
    double first[2] = {shown_height(client, 0, 64, 64), shown_height(client, 1, 64, 64)};
    for (int count = 1; count <= 30; count++) {
        terrane_forget(client, dab(client, 64, 64, 40, 1));
        for (int ms = 0; ms < (count < 30 ? 40 : 4000); ms++) {
            assert_near(shown_height(client, 0, 64, 64), first[0] + count, 0.011);
            assert_near(shown_height(client, 1, 64, 64), first[1] + count, 0.01 * count + 0.011);
            simulation_step(sim);
        }
    }
    assert_null(client->prediction.dabs.first);
    simulation_expect_agreement(sim, client);
    simulation_stop(sim);
}

TEST(each_predicted_tool_shows_what_the_server_then_sends) {
    static const terrane_tool tools[] = {TERRANE_FLATTEN, TERRANE_ROUGHEN, TERRANE_SMOOTH, TERRANE_RAMP};
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = join_and_look(sim, "a");
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        double before[PAGE_SIDE], predicted[PAGE_SIDE], change = 0;
        terrane_dab touch = {sizeof touch, 5, 60, 25, 40, .tool = tools[i], .end = {90, 70, -5}};
        for (int x = 0; x < PAGE_SIDE; x++) before[x] = shown_height(client, 0, x, 64);
        terrane_forget(client, terrane_brush(client, &touch, NULL));
        for (int x = 0; x < PAGE_SIDE; x++) predicted[x] = shown_height(client, 0, x, 64);
        simulation_run(sim, 4000);
        for (int x = 0; x < PAGE_SIDE; x++) {
            assert_near(predicted[x], world_height(sim->file.content, 0, x, 64), 0.021);
            change = fmax(change, fabs(predicted[x] - before[x]));
        }
        assert_true(change > 0.5);
    }
    simulation_stop(sim);
}

TEST(a_dab_never_seems_to_move_a_road_and_shows_at_once_away_from_it) {
    simulation *sim = simulation_start(SIMULATED_LAND "new TerrainRoad(R) { points = \"4 -900; 4 900\"; };", 0);
    terrane_client *client = join_and_look(sim, "a");
    double on_road = shown_height(client, 0, 4, 64), far = shown_height(client, 0, 120, 64);
    terrane_forget(client, dab(client, 120, 64, 7, 3));
    assert_near(shown_height(client, 0, 120, 64), far + 3, 0.011);
    terrane_forget(client, dab(client, 10, 64, 20, 3));
    for (int ms = 0; ms < 2000; ms++, simulation_step(sim)) assert_near(shown_height(client, 0, 4, 64), on_road, 0);
    simulation_expect_agreement(sim, client);
    simulation_stop(sim);
}

TEST(paint_shows_at_once_in_a_world_that_had_none) {
    simulation *sim = simulation_start(SIMULATED_LAND "new TerrainMaterial(Grass); new TerrainMaterial(Sand);", 0);
    terrane_client *client = join_and_look(sim, "a");
    terrane_dab touch = {
        sizeof touch, 0, 0, 9, .tool = TERRANE_PAINT, .material = terrane_find_material(client, "Sand")};
    terrane_forget(client, terrane_brush(client, &touch, NULL));
    for (int ms = 0; ms < 4000; ms++, simulation_step(sim)) {
        const terrane_surface_page *page = terrane_find_splat(client, 0, 0, 0);
        CHECK(page && page->samples && *(const uint8_t *)page->samples == touch.material,
              "the paint is missing after %d ms", ms);
    }
    simulation_stop(sim);
}

TEST(a_refused_dab_fades_back_and_gives_the_reason) {
    simulation *sim = simulation_start(SIMULATED_LAND "new BrushLayer(Locked);", 0);
    terrane_client *client = join_and_look(sim, "a"), *other = simulation_join(sim, QUICK_LINK, NULL, 0);
    double first = shown_height(client, 0, 64, 64), last = first + 10;
    terrane_field faded = {"opacity", "0.5", NULL};
    simulation_await(sim, other, terrane_set_fields(other, terrane_find_object(other, "Locked"), &faded, 1, NULL));
    terrane_request request = dab(client, 64, 64, 20, 10);
    for (int ms = 0; ms < 3000; ms++, simulation_step(sim)) {
        double now = shown_height(client, 0, 64, 64);
        CHECK(now <= last + 0.011 && now > last - 2, "it jumps from %g to %g", last, now);
        last = now;
    }
    assert_near(last, first, 0);
    assert_contains(terrane_take_result(client, request)->error.text, "Locked is hidden or faded");
    simulation_stop(sim);
}

TEST(others_appear_with_name_view_and_brush_and_go_when_they_leave) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *ann = join_and_look(sim, "a"), *bob = join_and_look(sim, "b");
    terrane_set_presence(ann, &(terrane_presence){.eye.z = 9});
    terrane_set_presence(bob, &(terrane_presence){{10.5, -20, 30, .heading = 45, .pitch = -10}, 7, 8, 12});
    simulation_run(sim, 3000);
    size_t count;
    const terrane_person *seen = terrane_get_people(ann, &count);
    assert_int_equal(count, 1);
    assert_string_equal(seen->name, "b");
    assert_near(seen->presence.eye.x, 10.5, 0.01);
    assert_near(seen->presence.eye.heading, 45, 0.1);
    assert_near(seen->presence.brush_radius, 12, 0.01);
    simulation_remove_client(sim, bob);
    simulation_run(sim, 40000);
    terrane_get_people(ann, &count);
    assert_int_equal(count, 0);
    simulation_stop(sim);
}

RUN_CASES(CASE(a_stroke_shows_at_once_and_settles_without_a_jump),
          CASE(each_predicted_tool_shows_what_the_server_then_sends),
          CASE(a_dab_never_seems_to_move_a_road_and_shows_at_once_away_from_it),
          CASE(paint_shows_at_once_in_a_world_that_had_none), CASE(a_refused_dab_fades_back_and_gives_the_reason),
          CASE(others_appear_with_name_view_and_brush_and_go_when_they_leave))
