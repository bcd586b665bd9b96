#include "base/numbers.h"
#include "net/receipts.h"
#include "net/udp_transport.h"
#include "simulator/downloads.h"
#include "support/check.h"

enum { MB = 1000000, PATIENCE_MS = 600000 };

static bytes a_page(void) {
    uint8_t *content = test_memory(DOWNLOAD_TRIAL_PAGE_BYTES);
    uint64_t seed = 1;
    for (size_t i = 0; i < DOWNLOAD_TRIAL_PAGE_BYTES; i++) content[i] = (uint8_t)random_below(&seed, 256);
    return (bytes){content, DOWNLOAD_TRIAL_PAGE_BYTES};
}

typedef struct outcome {
    double percent, queued_ms, overflow;
} outcome;

static outcome move_pages(link_conditions link, uint64_t size, bool is_upload) {
    downloads *all = downloads_simulate(a_page(), 1);
    simulated_link *way = link_simulator_add_link(all->network, link);
    download *only = downloads_add(all, way, size);
    only->is_upload = is_upload;
    assert_true(downloads_finish(all, PATIENCE_MS));
    const link_counters *sent = is_upload ? &way->to_server : &way->to_clients;
    outcome found = {100 * download_mbit_per_s(only) / link.mbit_per_s,
                     sent->queued_ms / (double)(sent->datagrams - sent->overflowed),
                     (double)sent->overflowed / (double)sent->datagrams};
    downloads_destroy(all);
    return found;
}

#define assert_percent(value, least) CHECK((value) >= (least) && (value) <= 100, "%.1f %% of the link", value)

TEST(pages_cross_real_udp_on_loopback) {
    udp_address address;
    transport *listener, *client;
    assert_ok(udp_address_parse("127.0.0.1:0", &address, &why));
    assert_ok(udp_transport_listen(&address, &listener, &why));
    assert_ok(udp_transport_connect(&address, &client, &why));
    downloads *all = downloads_over(a_page(), listener, client, 5 * MB);
    assert_true(downloads_finish(all, 60000));
    downloads_destroy(all);
}

TEST(pages_fill_the_reference_link_and_leave_its_queue_short) {
    outcome found = move_pages(REFERENCE_LINK, 60 * MB, false);
    assert_percent(found.percent, 85);
    assert_true(found.queued_ms < 10);
}

TEST(uploads_fill_it_too) {
    outcome found = move_pages(REFERENCE_LINK, 30 * MB, true);
    assert_percent(found.percent, 75);
}

TEST(pages_fill_three_quarters_of_lossy_long_slow_and_disorderly_links) {
    const struct {
        link_conditions link;
        uint64_t size;
    } cases[] = {{{40, 50, .loss = 0.05}, 60 * MB},
                 {{100, 50, .loss = 0.01}, 60 * MB},
                 {{40, 5, .loss = 0.01}, 6 * MB},
                 {{40, 0.064, .loss = 0.01}, MB / 4},
                 {{40, 0.064, .loss = 0.01, .queue_ms = 20000}, MB / 4},
                 {{40, 20, .reordering = 0.05, .reorder_ms = 30}, 20 * MB},
                 {{40, 20, .burst_loss = 0.02, .burst_ms = 10}, 20 * MB},
                 {{40, 20, .duplication = 0.1}, 20 * MB},
                 {{40, 20, .jitter_ms = 20}, 20 * MB}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double percent = move_pages(cases[i].link, cases[i].size, false).percent;
        CHECK(percent >= 75 && percent <= 100, "case %zu gets %.1f %% of the link", i, percent);
    }
}

TEST(a_shallow_queue_is_not_overrun_and_a_deep_one_is_not_filled) {
    outcome shallow = move_pages((link_conditions){40, 20, .loss = 0.01, .queue_ms = 4}, 20 * MB, false);
    assert_percent(shallow.percent, 75);
    CHECK(shallow.overflow < 0.06, "%.1f %% overflow", 100 * shallow.overflow);
    assert_true(move_pages((link_conditions){40, 5, .queue_ms = 5000}, 20 * MB, false).queued_ms < 15);
}

static double percent_of_link(const simulated_link *way, uint64_t size, uint64_t duration_ms) {
    return 100 * (double)size / (way->conditions.mbit_per_s * 125 * (double)duration_ms);
}

static void expect_fair_shares(link_conditions conditions, uint64_t head_start_ms) {
    downloads *all = downloads_simulate(a_page(), 1);
    simulated_link *way = link_simulator_add_link(all->network, conditions);
    download *first = downloads_add(all, way, UINT64_MAX);
    downloads_run(all, head_start_ms);
    download *second = downloads_add(all, way, UINT64_MAX);
    uint64_t head_start = first->arrived_bytes;
    downloads_run(all, 15000);
    assert_percent(percent_of_link(way, first->arrived_bytes - head_start, 15000), 30);
    assert_percent(percent_of_link(way, second->arrived_bytes, 15000), 30);
    downloads_destroy(all);
}

TEST(two_clients_share_a_bottleneck_whoever_came_first) {
    expect_fair_shares(REFERENCE_LINK, 0);
    expect_fair_shares(REFERENCE_LINK, 3000);
    link_conditions shallow = REFERENCE_LINK;
    shallow.queue_ms = 3;
    expect_fair_shares(shallow, 3000);
}

static void expect_full_speed_after(downloads *all, const simulated_link *way, uint64_t settling_ms) {
    downloads_run(all, settling_ms);
    uint64_t before = all->items->arrived_bytes;
    double queued_ms = way->to_clients.queued_ms, datagrams = (double)way->to_clients.datagrams;
    downloads_run(all, 2000);
    assert_percent(percent_of_link(way, all->items->arrived_bytes - before, 2000), 75);
    assert_true((way->to_clients.queued_ms - queued_ms) / ((double)way->to_clients.datagrams - datagrams) < 30);
}

TEST(the_pace_follows_a_pause_an_outage_and_changes_of_rate_and_route) {
    downloads *all = downloads_simulate(a_page(), 1);
    simulated_link *way = link_simulator_add_link(all->network, (link_conditions){40, 20, .loss = 0.01});
    download *only = downloads_add(all, way, 5 * MB);
    assert_true(downloads_finish(all, PATIENCE_MS));
    downloads_run(all, 30000);
    only->wanted_bytes = UINT64_MAX;
    expect_full_speed_after(all, way, 500);

    way->conditions.is_down = true;
    downloads_run(all, 3000);
    way->conditions.is_down = false;
    expect_full_speed_after(all, way, 1500);

    way->conditions.mbit_per_s = 2;
    expect_full_speed_after(all, way, 3000);
    way->conditions.mbit_per_s = 20;
    expect_full_speed_after(all, way, 2000);
    way->conditions.delay_ms = 80;
    expect_full_speed_after(all, way, 4000);
    downloads_destroy(all);
}

TEST(an_ack_has_the_bytes_that_the_transfer_page_shows) {
    receipts arrived = {0};
    for (uint64_t number = 0; number < 200; number++) {
        if (number != 190 && number != 191) assert_true(receipts_note(&arrived, number, 0));
    }
    buffer written = {0};
    receipts_write_ack(&arrived, 1500, &written);
    const uint8_t shown[] = {0x0f, 0xc8, 0x01, 0x08, 0x02, 0xbe, 0x01};
    assert_true(bytes_equal(buffer_bytes(&written), (bytes){shown, sizeof shown}));
    buffer_free(&written);

    ack read;
    assert_true(ack_read((bytes){shown, sizeof shown}, 200, &read));
    assert_true(read.run_count == 2 && read.runs[0].first == 192 && read.runs[1].end == 190 && read.delay_us == 1500);
    assert_false(ack_read((bytes){shown, sizeof shown}, 199, &read)); /* names a piece that was never sent */
    for (size_t size = 0; size < sizeof shown; size++) {
        assert_int_equal(ack_read((bytes){shown, size}, 200, &read), size == 4); /* the first run alone */
    }
    assert_false(ack_read((bytes){(const uint8_t[]){0, 5, 2, 1, 3}, 5}, 200, &read)); /* runs below piece 0 */
}

TEST(no_piece_is_taken_twice_however_many_gaps_there_are) {
    enum { COUNT = 3000 };
    bool *was_taken = test_memory(COUNT);
    receipts arrived = {0};
    uint64_t seed = 1, highest = 0;
    for (uint32_t i = 0; i < COUNT - 400; i++) {
        uint64_t number = i + random_below(&seed, 400);
        bool is_taken = receipts_note(&arrived, number, 0);
        if (was_taken[number] || number + ACK_MAX_RUNS > highest) assert_int_equal(is_taken, !was_taken[number]);
        was_taken[number] |= is_taken;
        highest = MAX(highest, number);
    }
}

TEST(a_lane_refuses_what_it_would_have_to_hoard) {
    lane_receiver lane = lane_receiver_start(8, 100);
    bytes length = {(const uint8_t[]){101}, 1};
    assert_true(lane_accept(&lane, (segment){7, length}));
    assert_false(lane_accept(&lane, (segment){8, length}));
    message next;
    assert_int_equal(lane_next(&lane, &next), STATUS_NOT_FOUND);
    assert_true(lane_accept(&lane, (segment){0, length}));
    assert_int_equal(lane_next(&lane, &next), STATUS_LIMIT);
    lane_receiver_free(&lane);
}

RUN_CASES(CASE(pages_cross_real_udp_on_loopback), CASE(pages_fill_the_reference_link_and_leave_its_queue_short),
          CASE(uploads_fill_it_too), CASE(pages_fill_three_quarters_of_lossy_long_slow_and_disorderly_links),
          CASE(a_shallow_queue_is_not_overrun_and_a_deep_one_is_not_filled),
          CASE(two_clients_share_a_bottleneck_whoever_came_first),
          CASE(the_pace_follows_a_pause_an_outage_and_changes_of_rate_and_route),
          CASE(an_ack_has_the_bytes_that_the_transfer_page_shows),
          CASE(no_piece_is_taken_twice_however_many_gaps_there_are), CASE(a_lane_refuses_what_it_would_have_to_hoard))
