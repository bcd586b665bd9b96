#include "base/bounds.h"
#include "base/shared.h"
#include "simulator/view_trials.h"
#include "support/simulation.h"

static const link_conditions narrow = {.delay_ms = 40, .mbit_per_s = 0.8};
static const link_conditions overtaking = {.delay_ms = 20, .large_delay_ms = 280};

TEST(pages_come_coarse_before_fine_near_before_far_and_ahead_before_behind) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = simulation_join(sim, narrow, NULL, 0);
    look_from(client, 64, 64);
    const int order[][3] = {{3, 0, 0}, {3, -1, -1}, {2, 0, 0}, {1, 0, 0}, {0, 0, 0}, {0, 0, 1}, {0, 0, 2}, {0, 0, -2}};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        CHECK(!terrane_find_page(client, order[i][0], order[i][1], order[i][2]), "page %zu came too early", i);
        while (!terrane_find_page(client, order[i][0], order[i][1], order[i][2])) {
            CHECK(sim->now_ms < 60000, "page %zu never comes", i);
            simulation_step(sim);
        }
    }
    simulation_stop(sim);
}

TEST(pages_that_are_no_longer_wanted_are_never_sent) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = simulation_join(sim, narrow, NULL, 0);
    look_from(client, 0, 0);
    size_t abandoned = terrane_get_info(client)->pages_pending;
    simulation_run(sim, 200);
    look_from(client, 100000, 0);
    size_t held = simulation_expect_agreement(sim, client);
    uint64_t wasted = simulation_server_counter(sim, client, "pages_sent") - held;
    CHECK(abandoned > 40 && wasted < abandoned / 3, "%d of %zu were sent in vain", (int)wasted, abandoned);
    simulation_stop(sim);
}

TEST(edit_during_transfer_reaches_the_client) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *editor = simulation_join(sim, QUICK_LINK, NULL, 0),
                   *slow = simulation_join(sim, overtaking, NULL, 0);
    terrane_hold *hold = terrane_hold_area(slow, 0, 10, 10, 10, 10, NULL);
    simulation_run(sim, 60);
    assert_int_equal(simulation_server_counter(sim, editor, "pages_sent"), 1);
    simulation_await(sim, editor, dab(editor, 10, 10, 5, 100));
    simulation_run(sim, 60);
    assert_int_equal(simulation_server_counter(sim, editor, "deltas_sent"), 1);
    assert_false(terrane_hold_is_ready(slow, hold));
    assert_int_equal(simulation_expect_agreement(sim, slow), 1);
    assert_true(terrane_find_page(slow, 0, 0, 0)->max_mm > 100000);
    terrane_release(slow, hold);
    simulation_stop(sim);
}

TEST(an_edit_is_a_small_delta_for_those_who_see_it_and_nothing_for_others) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *near = simulation_join(sim, QUICK_LINK, NULL, 0), *far = simulation_join(sim, QUICK_LINK, NULL, 0);
    look_from(near, 60, 60);
    look_from(far, 50000, 0);
    simulation_expect_agreement(sim, near);
    simulation_expect_agreement(sim, far);
    uint64_t near_bytes = terrane_get_info(near)->bytes_received, far_bytes = terrane_get_info(far)->bytes_received;
    simulation_await(sim, near, dab(near, 60, 60, 20, 1));
    simulation_run(sim, 3000);
    assert_in_range(terrane_get_info(near)->bytes_received - near_bytes, 100, 2000);
    assert_int_equal(terrane_get_info(far)->bytes_received, far_bytes);
    assert_true(memcmp(terrane_find_page(near, 3, 0, 0)->heights_mm, world_page(sim->file.content, 3, 0, 0)->mm,
                       sizeof(int32_t) * PAGE_SAMPLES) == 0); /* without any sync */
    simulation_stop(sim);
}

TEST(the_horizon_completes_and_a_wait_ends_under_edits_without_pause) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *editor = simulation_join(sim, QUICK_LINK, NULL, 0), *viewer = simulation_join(sim, narrow, NULL, 0);
    look_from(editor, 0, 0);
    look_from(viewer, 0, 0);
    for (terrane_request sync = 0; !sync || !terrane_take_result(viewer, sync);) {
        CHECK(sim->now_ms < 30000, "the viewer starves");
        if (!sync && !terrane_get_view(viewer)->pages_pending) sync = terrane_sync(viewer, NULL);
        terrane_forget(editor, dab(editor, 3, 3, 6, 0.1));
        simulation_run(sim, 20);
    }
    simulation_run(sim, 100);
    simulation_expect_agreement(sim, viewer);
    simulation_stop(sim);
}

/* Counted from the blocks themselves, and not by the client's own books. */
static size_t weigh_samples(const terrane_client *client) {
    size_t cursor = 0, size = 0;
    for (const page_entry *entry; (entry = map_next(&client->pages.entries, &cursor));)
        size += entry->key.kind == PAGE_HEIGHT ? shared_size(entry->samples) : shared_size(entry->surface.samples);
    return size;
}

TEST(a_view_past_the_budget_gets_coarser_and_traffic_stops) {
    simulation *sim = simulation_start(SIMULATED_LAND SIMULATED_MEADOW, 20 * KIB);
    for (size_t budget = 4 * MIB, finest = PAGE_LEVELS; finest > 0; budget *= 2) {
        terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, budget);
        terrane_set_streams(client, TERRANE_STREAM_SURFACE);
        look_from(client, 0, 0);
        flight_trial flown = flight_trial_run(sim, client, &(flight_trial_desc){30, 300, .seconds = 1});
        simulation_await(sim, client, dab(client, 0, 0, 30, 5));
        simulation_expect_agreement(sim, client);
        const terrane_view *seen = terrane_get_view(client);
        assert_true(flown.peak_memory_bytes <= budget && weigh_samples(client) <= budget);
        assert_true(seen->finest_level <= (int)finest && seen->finest_level == seen->finest_level_in_budget);
        assert_true(budget > 4 * MIB || seen->finest_level > 1);
        finest = (size_t)seen->finest_level;
        double height;
        assert_true(terrane_height(client, seen->level_count - 1, client->views.own.eye.x + 800, 800, &height));

        terrane_info before = *terrane_get_info(client);
        simulation_run(sim, 3000);
        assert_true(terrane_get_info(client)->bytes_received == before.bytes_received);
        assert_true(terrane_get_info(client)->bytes_sent == before.bytes_sent);
        assert_true(simulation_server_counter(sim, client, "cache_bytes") <= 20 * KIB);
        simulation_remove_client(sim, client);
    }
    simulation_stop(sim);
}

TEST(held_pages_take_room_from_the_view_and_released_ones_give_it_back) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 8 * MIB);
    look_from(client, 0, 0);
    assert_int_equal(terrane_get_view(client)->finest_level, 0);
    for (int place = 1; place <= 3; place++) {
        terrane_hold *hold = terrane_hold_area(client, 0, place * 10240, 0, place * 10240 + 1000, 1000, NULL);
        simulation_complete_view(sim, client);
        assert_true(terrane_get_view(client)->finest_level > 0 && weigh_samples(client) <= 8 * MIB);
        terrane_release(client, hold);
        simulation_complete_view(sim, client);
        assert_true(terrane_get_view(client)->finest_level == 0 && weigh_samples(client) <= 8 * MIB);
    }
    simulation_stop(sim);
}

TEST(an_edit_outlasts_eviction_and_a_restart_and_reaches_those_who_join_later) {
    simulation *sim = simulation_start(SIMULATED_LAND, 20 * KIB);
    terrane_client *editor =
        simulation_join(sim, QUICK_LINK, &(uplink_desc){.key = identity_generate(), .reconnect_s = 30}, 0);
    double before = world_height(sim->file.content, 0, 64, 64);
    look_from(editor, 0, 0);
    simulation_await(sim, editor, dab(editor, 64, 64, 20, 7));
    look_from(editor, 90000, 0);
    simulation_complete_view(sim, editor);
    assert_null(terrane_find_page(editor, 0, 0, 0));
    simulation_restart(sim, "simulated");
    simulation_join(sim, QUICK_LINK, NULL, 0);
    for (size_t i = 0; i < sim->client_count; i++) {
        double height;
        look_from(sim->clients[i], 0, 0);
        simulation_complete_view(sim, sim->clients[i]);
        assert_true(terrane_height(sim->clients[i], 0, 64, 64, &height));
        assert_near(height, before + 7, 1e-9);
    }
    simulation_stop(sim);
}

TEST(pages_are_fetched_ahead_of_a_journey_and_not_after_a_jump) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = simulation_join(sim, REFERENCE_LINK, NULL, 0);
    look_from(client, 0, 0);
    simulation_run(sim, 200);
    look_from(client, 100, 0);
    simulation_run(sim, 1500);
    assert_true(terrane_find_page(client, 0, 2, 0) && !terrane_find_page(client, 0, 3, 0)); /* 240 m reach to 340 */

    flight_trial_desc westward = {-90, 400, .seconds = 3};
    flight_trial_run(sim, client, &westward);
    assert_near(flight_trial_run(sim, client, &westward).complete_share, 1, 0.02);
    westward.hides_its_course = true;
    assert_true(flight_trial_run(sim, client, &westward).complete_share < 0.8);
    simulation_stop(sim);
}

TEST(from_high_up_the_finest_levels_are_not_kept) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_set_viewpoint(client, &(terrane_pose){.z = 700});
    simulation_complete_view(sim, client);
    assert_true(terrane_find_page(client, 2, 0, 0) && !terrane_find_page(client, 0, 0, 0));
    simulation_stop(sim);
}

TEST(verify_notices_a_page_that_was_left_stale) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_hold *hold = terrane_hold_area(client, 0, 0, 0, 300, 0, NULL);
    simulation_complete_view(sim, client);
    simulation_await(sim, client,
                     terrane_brush(client, &(terrane_dab){sizeof(terrane_dab), 60, 60, 5, .metres = 1}, NULL));
    simulation_await(sim, client, terrane_sync(client, NULL));
    page_plan plan = snapshot_plan(&sim->file.content->now, (page_key){.kind = PAGE_HEIGHT});
    /* Behind the back of the server, which shares it. */
    plan.steps.items[plan.steps.count - 1].brushwork->bands[60 / BRUSH_BAND_ROWS][0] += 1000;
    page_plan_free(&plan);
    const terrane_result *result = simulation_await(sim, client, terrane_verify(client, NULL));
    assert_true(result_counter(result, "pages") == 3 && result_counter(result, "mismatches") == 1);
    terrane_release(client, hold);
    simulation_stop(sim);
}

TEST(a_client_that_joins_while_an_object_is_being_saved_gets_it_once) {
    simulation *sim = simulation_start("", 0);
    terrane_client *editor = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_client *late = simulation_add_client(sim, sim->links[0], NULL, 0);
    for (int step = 0; step < 60; step++, simulation_step(sim)) {
        terrane_forget(editor, terrane_new_object(editor, "SimGroup", text_of("G%d", step), NULL, 0, NULL));
    }
    simulation_run(sim, 100);
    assert_true(late->state == TERRANE_READY && terrane_find_object(late, "G59"));
    simulation_expect_agreement(sim, late);
    simulation_stop(sim);
}

RUN_CASES(CASE(pages_come_coarse_before_fine_near_before_far_and_ahead_before_behind),
          CASE(pages_that_are_no_longer_wanted_are_never_sent), CASE(edit_during_transfer_reaches_the_client),
          CASE(an_edit_is_a_small_delta_for_those_who_see_it_and_nothing_for_others),
          CASE(the_horizon_completes_and_a_wait_ends_under_edits_without_pause),
          CASE(a_view_past_the_budget_gets_coarser_and_traffic_stops),
          CASE(held_pages_take_room_from_the_view_and_released_ones_give_it_back),
          CASE(an_edit_outlasts_eviction_and_a_restart_and_reaches_those_who_join_later),
          CASE(pages_are_fetched_ahead_of_a_journey_and_not_after_a_jump),
          CASE(from_high_up_the_finest_levels_are_not_kept), CASE(verify_notices_a_page_that_was_left_stale),
          CASE(a_client_that_joins_while_an_object_is_being_saved_gets_it_once))
