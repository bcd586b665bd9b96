/* The figures of joining and flying, and the order in which ground, objects and textures come. */
#include "simulator/percentile.h"
#include "simulator/view_trials.h"
#include "support/rasters.h"
#include "support/simulation.h"

enum { ROUND_TRIP_MS = 80, SEEDS = 3 };

/* Rougher than the demo, and with nothing to erode first. */
#define MOUNTAINS                                                                                                      \
    "new LevelInfo() { visibleDistance = 40000; }; new Sun() { azimuth = 33; };"                                       \
    "new TerrainStamp() { generator = ridged; featureSize = 3600; heightRange = 0 1200; size = 900000 900000; };"

static join_trial join(simulation *sim, const char *disk_path) {
    uplink_desc desc = {.key = identity_generate(), .disk.path = disk_path};
    join_trial found;
    assert_true(join_trial_run(sim, &(join_trial_desc){REFERENCE_LINK, .client = &desc}, &found));
    return found;
}

TEST(a_cold_join_has_the_horizon_in_eight_round_trips_and_all_heights_in_two_seconds_before_100000_objects) {
    simulation *sim = simulation_start(MOUNTAINS, 0);
    join_trial_add_props(sim, 100000);
    double horizon_ms[SEEDS], heights_ms[SEEDS];
    for (int i = 0; i < SEEDS; i++) {
        join_trial found = join(sim, NULL);
        horizon_ms[i] = found.horizon_ms, heights_ms[i] = found.heights_ms;
        assert_true(found.horizon_ms < found.objects_ms && found.client->mirror.objects->by_id.count > 100000);
        simulation_remove_client(sim, found.client);
    }
    assert_in_range(percentile(horizon_ms, SEEDS, 50), 4 * ROUND_TRIP_MS, 8 * ROUND_TRIP_MS);
    assert_in_range(percentile(heights_ms, SEEDS, 50), 4 * ROUND_TRIP_MS, 2000);
    simulation_stop(sim);
}

TEST(a_second_join_costs_under_three_percent_of_the_first_in_a_small_world_and_a_large_one) {
    for (int props = 0; props <= 20000; props += 20000) {
        simulation *sim = simulation_start(MOUNTAINS, 0);
        join_trial_add_props(sim, props);
        join_trial cold = join(sim, "cache.sqlite");
        simulation_remove_client(sim, cold.client);
        join_trial warm = join(sim, "cache.sqlite");
        assert_in_range(warm.wire_bytes, 1, cold.wire_bytes * 3 / 100);
        simulation_expect_agreement(sim, warm.client);
        simulation_stop(sim);
        file_remove("simulated.world");
    }
}

TEST(standing_still_costs_nothing_and_flying_under_a_megabit_with_full_detail_below) {
    world_file demo;
    assert_ok(world_file_open(&(world_file_desc){0}, &demo, &why));
    simulation *sim = simulation_create(demo, (server_desc){0}, 1);
    terrane_client *client = join(sim, NULL).client;
    sim->step_ms = 4;
    flight_trial_run(sim, client, &(flight_trial_desc){.seconds = 2});
    terrane_info before = *terrane_get_info(client);
    flight_trial_run(sim, client, &(flight_trial_desc){.seconds = 10});
    assert_true(client->info.bytes_received == before.bytes_received && client->info.bytes_sent == before.bytes_sent);

    flight_trial flown = flight_trial_run(sim, client, &(flight_trial_desc){45, 100, .seconds = 40});
    CHECK(flown.mbit_per_s > 0.1 && flown.mbit_per_s <= 1 && flown.detailed_share >= 0.99,
          "%.2f Mbit/s, %.3f in detail", flown.mbit_per_s, flown.detailed_share);
    simulation_stop(sim);
}

TEST(memory_stays_flat_over_a_flight_of_500_km) {
    simulation *sim = simulation_start("new LevelInfo() { visibleDistance = 20; };", MIB);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    look_from(client, 0, 0);
    sim->step_ms = 10;
    flight_trial_desc leg = {80, 2500, .seconds = 40};
    size_t first_bytes = flight_trial_run(sim, client, &leg).peak_memory_bytes;
    for (int i = 0; i < 4; i++)
        assert_in_range(flight_trial_run(sim, client, &leg).peak_memory_bytes, 4 * sizeof(height_page),
                        first_bytes * 5 / 4);
    assert_near(hypot(client->views.own.eye.x, client->views.own.eye.y), 500000, 1000);
    simulation_stop(sim);
}

TEST(while_the_objects_load_the_outline_gives_the_look_and_changes_to_them_are_not_lost) {
    simulation *sim = simulation_start(MOUNTAINS, 0);
    join_trial_add_props(sim, 20000);
    terrane_client *editor = simulation_join(sim, QUICK_LINK, NULL, 0);
    simulated_link *narrow = link_simulator_add_link(sim->network, (link_conditions){.delay_ms = 20, .mbit_per_s = 1});
    terrane_client *client = simulation_add_client(sim, narrow, NULL, 0);
    simulation_run(sim, 400);
    assert_int_equal(client->state, TERRANE_LOADING);
    assert_string_equal(terrane_get_field(client, terrane_find_object(client, "Sun"), "azimuth", NULL), "33");
    terrane_request wait = terrane_sync(client, NULL);
    simulation_await(sim, editor, terrane_new_object(editor, "SimGroup", "Late", NULL, 0, NULL));
    assert_int_equal(client->state, TERRANE_LOADING);
    simulation_await(sim, client, wait);
    assert_true(client->state == TERRANE_READY && terrane_find_object(client, "Late"));
    simulation_expect_agreement(sim, client);
    simulation_stop(sim);
}

RUN_CASES(CASE(a_cold_join_has_the_horizon_in_eight_round_trips_and_all_heights_in_two_seconds_before_100000_objects),
          CASE(a_second_join_costs_under_three_percent_of_the_first_in_a_small_world_and_a_large_one),
          CASE(standing_still_costs_nothing_and_flying_under_a_megabit_with_full_detail_below),
          CASE(memory_stays_flat_over_a_flight_of_500_km),
          CASE(while_the_objects_load_the_outline_gives_the_look_and_changes_to_them_are_not_lost))
