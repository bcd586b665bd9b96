#include "base/numbers.h"
#include "simulator/sharing_trial.h"
#include "support/check.h"

#include <math.h>

static const uint8_t zeros[DOWNLOAD_TRIAL_PAGE_BYTES];
#define PAGE ((bytes){zeros, sizeof zeros})

/* In segments, over ten minutes of a link with a round trip of 100 ms and no bottleneck. */
static double mean_tcp_window(tcp_kind kind, double loss) {
    enum { SETTLING_MS = 100000, MEASURED_MS = 600000, ROUND_TRIP_MS = 100 };
    uint64_t now_ms = 0, settled_bytes = 0;
    link_simulator *network = link_simulator_create(&now_ms, 1);
    simulated_link *way = link_simulator_add_link(network, (link_conditions){ROUND_TRIP_MS / 2.0, .loss = loss});
    tcp_flow *flow = tcp_flow_create(network, way, kind);
    for (; now_ms < SETTLING_MS + MEASURED_MS; now_ms++) {
        tcp_flow_step(flow, now_ms);
        if (now_ms == SETTLING_MS) settled_bytes = tcp_flow_arrived_bytes(flow);
    }
    double segments = (double)(tcp_flow_arrived_bytes(flow) - settled_bytes) / TCP_SEGMENT_BYTES;
    tcp_flow_destroy(flow);
    link_simulator_destroy(network);
    return segments * ROUND_TRIP_MS / MEASURED_MS;
}

/* Reno's is the square root law of Mathis and others, and CUBIC's the response function of its RFC. */
TEST(the_simulated_tcp_follows_the_textbook_formulas) {
    const double losses[] = {1e-2, 1e-3, 1e-4};
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        assert_near(mean_tcp_window(TCP_RENO, losses[i]) / sqrt(1.5 / losses[i]), 1, 0.15);
    assert_near(mean_tcp_window(TCP_CUBIC, 1e-2) / sqrt(1.5 / 1e-2), 1, 0.15);
    assert_near(mean_tcp_window(TCP_CUBIC, 1e-4) / (1.054 * pow(0.1 / 1e-4, 0.75)), 1, 0.15);
}

static void expect_shares(sharing_trial trial, double least_percent) {
    link_shares found = sharing_trial_run(&trial, PAGE);
    CHECK(MIN(found.first, found.second) >= least_percent && found.first + found.second < 100,
          "flows of kinds %d and %d get %.1f %% and %.1f %% with a queue of %.0f ms", trial.first, trial.second,
          found.first, found.second, trial.link.queue_ms);
}

TEST(a_latecomer_gets_its_share_of_a_long_link) {
    expect_shares((sharing_trial){{100, 50, .loss = 0.01}, FLOW_TERRANE, FLOW_TERRANE, 5000, 20000, 1}, 40);
}

TEST(a_latecomer_leaves_the_first_its_share_of_a_jittery_link) {
    link_conditions jittery = {40, 50, .loss = 0.01, .jitter_ms = 20};
    expect_shares((sharing_trial){jittery, FLOW_TERRANE, FLOW_TERRANE, 5000, 20000, 1}, 40);
}

TEST(a_latecomer_leaves_the_first_its_share_of_a_link_with_hardly_a_queue) {
    link_conditions shallow = {40, 50, .loss = 0.01, .queue_ms = 3};
    expect_shares((sharing_trial){shallow, FLOW_TERRANE, FLOW_TERRANE, 5000, 20000, 1}, 40);
}

TEST(a_lone_flow_does_not_keep_overflowing_a_link_with_hardly_a_queue) {
    for (uint64_t seed = 0; seed < 2; seed++) {
        downloads *all = downloads_simulate(PAGE, seed);
        simulated_link *way =
            link_simulator_add_link(all->network, (link_conditions){40, 50, .loss = 0.01, .queue_ms = 3});
        downloads_add(all, way, 40000000);
        assert_true(downloads_finish(all, 20000));
        assert_true(way->to_clients.overflowed < way->to_clients.datagrams / 20);
        downloads_destroy(all);
    }
}

TEST(pages_and_a_tcp_download_share_a_link_whoever_came_first) {
    const double queues_ms[] = {50, 250, 1000};
    for (size_t i = 0; i < COUNT_OF(queues_ms); i++) {
        link_conditions link = {40, 5, .queue_ms = queues_ms[i]};
        for (flow_kind tcp = FLOW_CUBIC; tcp <= FLOW_RENO; tcp++) {
            expect_shares((sharing_trial){link, FLOW_TERRANE, tcp, 5000, 60000, 1}, 30);
            expect_shares((sharing_trial){link, tcp, FLOW_TERRANE, 5000, 60000, 1}, 30);
        }
    }
}

TEST(tcp_is_not_starved_by_overflows_of_a_shallow_queue) {
    expect_shares((sharing_trial){{40, 20, .queue_ms = 20}, FLOW_TERRANE, FLOW_RENO, 3000, 30000, 1}, 30);
}

static double mean_queue_ms(downloads *all, simulated_link *way, uint64_t duration_ms) {
    way->to_clients = (link_counters){0};
    downloads_run(all, duration_ms);
    return way->to_clients.queued_ms / (double)(way->to_clients.datagrams - way->to_clients.overflowed);
}

TEST(the_queue_is_short_again_once_tcp_has_left) {
    for (int clients = 1; clients <= 3; clients++) {
        downloads *all = downloads_simulate(PAGE, 1);
        simulated_link *way = link_simulator_add_link(all->network, (link_conditions){40, 10, .queue_ms = 500});
        for (int i = 0; i < clients; i++) downloads_add(all, way, UINT64_MAX);
        downloads_run(all, 3000);
        all->rival = tcp_flow_create(all->network, way, TCP_CUBIC);
        assert_true(mean_queue_ms(all, way, 15000) > 100);
        tcp_flow_destroy(all->rival);
        all->rival = NULL;
        downloads_run(all, 10000);
        double queue_ms = mean_queue_ms(all, way, 5000);
        CHECK(queue_ms < 20, "%d clients keep a queue of %.0f ms", clients, queue_ms);
        downloads_destroy(all);
    }
}

TEST(clients_that_come_one_after_another_do_not_take_each_other_for_tcp) {
    downloads *all = downloads_simulate(PAGE, 1);
    simulated_link *way = link_simulator_add_link(all->network, (link_conditions){40, 20, .queue_ms = 1000});
    for (int i = 0; i < 8; i++) {
        downloads_add(all, way, UINT64_MAX);
        downloads_run(all, 1300);
    }
    double queue_ms = mean_queue_ms(all, way, 10000);
    CHECK(queue_ms < 20, "a queue of %.0f ms", queue_ms);
    downloads_destroy(all);
}

RUN_CASES(CASE(the_simulated_tcp_follows_the_textbook_formulas), CASE(a_latecomer_gets_its_share_of_a_long_link),
          CASE(a_latecomer_leaves_the_first_its_share_of_a_jittery_link),
          CASE(a_latecomer_leaves_the_first_its_share_of_a_link_with_hardly_a_queue),
          CASE(a_lone_flow_does_not_keep_overflowing_a_link_with_hardly_a_queue),
          CASE(pages_and_a_tcp_download_share_a_link_whoever_came_first),
          CASE(tcp_is_not_starved_by_overflows_of_a_shallow_queue), CASE(the_queue_is_short_again_once_tcp_has_left),
          CASE(clients_that_come_one_after_another_do_not_take_each_other_for_tcp))
