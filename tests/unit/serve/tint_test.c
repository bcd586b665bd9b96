/* What no command can read back: tint, and what a client shows ahead of the server. */
#include "support/simulation.h"

#define LIDDED(fields)                                                                                                 \
    "new LevelInfo() { visibleDistance = 200; }; new TerrainMaterial(Snow); new BrushLayer(Low);"                      \
    "new TerrainStamp(Lid) { generator = flat; size = 100 100; " fields " };"

static terrane_request tint(terrane_client *client, double x, double radius) {
    terrane_dab red = {sizeof red,
                       x,
                       0,
                       radius,
                       .hardness = 1,
                       .layer = terrane_find_object(client, "Low"),
                       .tool = TERRANE_TINT,
                       .color = {1, 0.5, 0.5}};
    return terrane_brush(client, &red, NULL);
}

static int strength_at(simulation *sim, int x) {
    return world_color(sim->file.content, 0, x, 0)[3];
}

TEST(tint_does_not_go_under_a_stamp_with_a_material) {
    simulation *sim = simulation_start(LIDDED("material = Snow;"), 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    simulation_await(sim, client, tint(client, 50, 20));
    simulation_await(sim, client, terrane_delete_object(client, terrane_find_object(client, "Lid"), NULL));
    assert_int_equal(strength_at(sim, 40), 0);
    assert_int_equal(strength_at(sim, 60), 255);
    simulation_stop(sim);
}

TEST(a_dab_under_a_replacing_stamp_is_never_shown_and_one_beside_it_is_at_once) {
    simulation *sim = simulation_start(LIDDED("blend = replace;"), 0);
    terrane_client *client = simulation_join(sim, (link_conditions){.delay_ms = 100}, NULL, 0);
    look_from(client, 0, 0);
    simulation_complete_view(sim, client);
    for (int x = 10; x <= 110; x += 100) {
        terrane_dab raise = {sizeof raise, x, 0, 9, 5, .layer = terrane_find_object(client, "Low")};
        terrane_forget(client, terrane_brush(client, &raise, NULL));
    }
    for (int ms = 0; ms < 2000; ms++, simulation_step(sim)) {
        assert_int_equal(terrane_find_page(client, 0, 0, 0)->heights_mm[10], 0);
        assert_int_equal(terrane_find_page(client, 0, 0, 0)->heights_mm[110], 5000);
    }
    simulation_stop(sim);
}

TEST(a_stroke_of_any_size_is_taken_back_whole) {
    enum { DABS = 34, APART_M = 1152 };
    simulation *sim = simulation_start("new BrushLayer(Low);", 0);
    sim->step_ms = 10;
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    simulation_await(sim, client, dab(client, 0, 0, 9, 5));
    terrane_begin_stroke(client);
    for (int i = 0; i < DABS; i++) simulation_await(sim, client, tint(client, i * APART_M, 512));
    simulation_await(sim, client, tint(client, 100, 512)); /* back where the undo will end */
    terrane_end_stroke(client);
    assert_int_equal(strength_at(sim, (DABS - 1) * APART_M), 255);
    simulation_await(sim, client, terrane_undo(client, NULL));
    for (int i = 0; i < DABS; i++) assert_int_equal(strength_at(sim, i * APART_M), 0);
    assert_near(world_height(sim->file.content, 0, 0, 0), 5, 0);
    simulation_await(sim, client, terrane_undo(client, NULL));
    assert_near(world_height(sim->file.content, 0, 0, 0), 0, 0);
    simulation_stop(sim);
}

TEST(a_stroke_past_the_bound_of_a_step_goes_on_as_a_new_one) {
    simulation *sim = simulation_create(world_from_objects("simulated", ""), (server_desc){.step_max_bytes = 1}, 1);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_begin_stroke(client);
    for (int i = 0; i < 3; i++) simulation_await(sim, client, dab(client, 0, 0, 9, 1));
    terrane_end_stroke(client);
    for (int left = 2; left >= 0; left--) {
        simulation_await(sim, client, terrane_undo(client, NULL));
        assert_near(world_height(sim->file.content, 0, 0, 0), left, 0);
    }
    simulation_stop(sim);
}

RUN_CASES(CASE(a_stroke_past_the_bound_of_a_step_goes_on_as_a_new_one),
          CASE(tint_does_not_go_under_a_stamp_with_a_material),
          CASE(a_dab_under_a_replacing_stamp_is_never_shown_and_one_beside_it_is_at_once),
          CASE(a_stroke_of_any_size_is_taken_back_whole))
