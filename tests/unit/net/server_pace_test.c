#include "simulator/edit_trial.h"
#include "support/simulation.h"

static simulation *start(server_desc settings) {
    return simulation_create(world_from_objects("simulated", EDIT_TRIAL_OBJECTS), settings, 1);
}

TEST(an_edit_reaches_a_client_that_is_downloading_in_little_over_a_round_trip) {
    simulation *sim = start((server_desc){0});
    edit_trial found;
    assert_true(edit_trial_run(sim, REFERENCE_LINK, 300, &found));
    CHECK(found.download_mbit_per_s > 40 && found.median_ms >= 80 && found.median_ms <= 105 && found.p95_ms <= 160,
          "p50 %.0f ms and p95 %.0f ms, beside %.1f Mbit/s", found.median_ms, found.p95_ms, found.download_mbit_per_s);
    simulation_stop(sim);
}

/* Clients near and far, and one on a link of 0.5 Mbit/s, all want more than they can get. */
enum { CLIENTS = 4, MEASURED_MS = 4000 };

static void measure_rates(server_desc settings, double mbit_per_s[CLIENTS]) {
    const link_conditions links[CLIENTS] = {
        {.delay_ms = 1}, {.delay_ms = 20}, {.delay_ms = 100}, {.delay_ms = 20, .mbit_per_s = 0.5}};
    simulation *sim = start(settings);
    terrane_hold *holds[CLIENTS];
    for (int i = 0; i < CLIENTS; i++) simulation_join(sim, links[i], NULL, 0);
    for (int i = 0; i < CLIENTS; i++) holds[i] = terrane_hold_area(sim->clients[i], 0, 0, 0, 2000, 2000, NULL);
    simulation_run(sim, 1500);
    uint64_t before[CLIENTS];
    for (int i = 0; i < CLIENTS; i++) before[i] = sim->links[i]->to_clients.bytes;
    simulation_run(sim, MEASURED_MS);
    for (int i = 0; i < CLIENTS; i++) {
        mbit_per_s[i] = 0.008 * (double)(sim->links[i]->to_clients.bytes - before[i]) / MEASURED_MS;
        terrane_release(sim->clients[i], holds[i]);
    }
    simulation_stop(sim);
}

TEST(the_servers_budget_is_shared_equally_among_those_who_can_use_it) {
    double mbit_per_s[CLIENTS];
    measure_rates((server_desc){.max_mbit_per_s = 6.5}, mbit_per_s);
    for (int i = 0; i < CLIENTS; i++) assert_near(mbit_per_s[i], i < 3 ? 2 : 0.5, 0.1);
    assert_near(mbit_per_s[0] + mbit_per_s[1] + mbit_per_s[2] + mbit_per_s[3], 6.5, 0.03);
}

TEST(no_client_gets_more_than_its_cap) {
    double mbit_per_s[CLIENTS];
    measure_rates((server_desc){.max_client_mbit_per_s = 1.5}, mbit_per_s);
    for (int i = 0; i < CLIENTS; i++) assert_near(mbit_per_s[i], i < 3 ? 1.5 : 0.5, 0.05);
}

TEST(an_edit_does_not_wait_for_a_budget_that_pages_have_used_up) {
    simulation *sim = start((server_desc){.max_mbit_per_s = 2});
    edit_trial found;
    assert_true(edit_trial_run(sim, (link_conditions){.delay_ms = 40}, 30, &found));
    CHECK(found.download_mbit_per_s > 1.8 && found.p95_ms <= 85, "p95 %.0f ms, beside %.1f Mbit/s", found.p95_ms,
          found.download_mbit_per_s);
    simulation_stop(sim);
}

RUN_CASES(CASE(an_edit_reaches_a_client_that_is_downloading_in_little_over_a_round_trip),
          CASE(the_servers_budget_is_shared_equally_among_those_who_can_use_it), CASE(no_client_gets_more_than_its_cap),
          CASE(an_edit_does_not_wait_for_a_budget_that_pages_have_used_up))
