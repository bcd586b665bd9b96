#include "simulator/view_trials.h"
#include "support/simulation.h"

static terrane_client *join(simulation *sim, double reconnect_s) {
    uplink_desc desc = {.key = identity_generate(), .address = {"there"}, .reconnect_s = reconnect_s};
    terrane_client *client = simulation_join(sim, (link_conditions){.delay_ms = 20}, &desc, 0);
    terrane_set_streams(client, TERRANE_STREAM_SURFACE);
    look_from(client, 0, 0);
    simulation_complete_view(sim, client);
    return client;
}

static void await_state(simulation *sim, const terrane_client *client, terrane_state wanted) {
    for (uint64_t end_ms = sim->now_ms + 60000; client->state != wanted; simulation_step(sim))
        CHECK(sim->now_ms < end_ms, "the state stays %d", client->state);
}

static void break_link(simulation *sim, const terrane_client *client) {
    simulation_link_of(sim, client)->conditions.is_down = true;
    await_state(sim, client, TERRANE_RECONNECTING);
}

static void mend_link(simulation *sim, const terrane_client *client) {
    simulation_link_of(sim, client)->conditions.is_down = false;
}

TEST(an_outage_keeps_the_picture_and_only_what_changed_is_fetched) {
    simulation *sim = simulation_start(SIMULATED_LAND SIMULATED_MEADOW, 0);
    terrane_client *client = join(sim, 60), *editor = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_info before = *terrane_get_info(client);
    uint64_t sent = simulation_server_counter(sim, editor, "pages_sent");
    uint64_t revision = terrane_find_page(client, 0, -1, -1)->revision;
    break_link(sim, client);
    simulation_await(sim, editor, dab(editor, 64, 64, 20, 5));
    simulation_run(sim, 25000);
    assert_true(terrane_get_info(client)->pages == before.pages && !terrane_get_view(client)->pages_pending);
    assert_string_equal(terrane_get_info(client)->outage, "the connection was lost");
    assert_near(terrane_get_info(client)->outage_seconds, 25, 0.1);
    assert_string_equal(terrane_close_reason(client), "");

    mend_link(sim, client);
    assert_int_equal(simulation_expect_agreement(sim, client), before.pages);
    assert_int_equal(simulation_server_counter(sim, editor, "pages_sent") - sent, 4); /* one of each level */
    assert_int_equal(terrane_find_page(client, 0, -1, -1)->revision, revision);
    assert_int_equal(terrane_get_info(client)->object_revision, before.object_revision);
    assert_true(terrane_get_info(client)->reconnections == 1 && !*terrane_get_info(client)->outage);
    simulation_stop(sim);
}

TEST(after_a_restart_no_page_and_no_large_tree_is_sent_again) {
    simulation *sim = simulation_start(SIMULATED_LAND SIMULATED_MEADOW, 0);
    join_trial_add_props(sim, 10000);
    terrane_client *client = join(sim, 60);
    simulation_await(sim, client, dab(client, 0, 0, 30, 5));
    simulation_await(sim, client, terrane_new_object(client, "SimGroup", "Mine", NULL, 0, NULL));
    size_t held = simulation_expect_agreement(sim, client);
    uint64_t before = terrane_get_info(client)->bytes_received;
    simulation_restart(sim, "simulated");
    await_state(sim, client, TERRANE_RECONNECTING);
    simulation_expect_agreement(sim, client);
    assert_int_equal(simulation_server_counter(sim, client, "pages_sent"), 0);
    assert_int_equal(simulation_server_counter(sim, client, "pages_kept"), held);
    assert_in_range(terrane_get_info(client)->bytes_received - before, 1, 4000);
    simulation_stop(sim);
}

TEST(objects_that_changed_and_changed_back_during_a_break_end_up_right) {
    simulation *sim = simulation_start("new Sun() { azimuth = 10; };", 0);
    terrane_client *client = join(sim, 60), *editor = simulation_join(sim, QUICK_LINK, NULL, 0);
    terrane_id sun = terrane_find_object(client, "Sun");
    simulation_await(sim, client, terrane_set_fields(client, sun, &(terrane_field){"azimuth", "20", NULL}, 1, NULL));
    break_link(sim, client);
    simulation_await(sim, editor, terrane_set_fields(editor, sun, &(terrane_field){"azimuth", "10", NULL}, 1, NULL));
    mend_link(sim, client);
    await_state(sim, client, TERRANE_READY);
    assert_string_equal(terrane_get_field(client, sun, "azimuth", NULL), "10");
    simulation_stop(sim);
}

TEST(equal_heights_in_another_step_are_not_taken_for_the_same_page) {
    simulation *sim = simulation_start("new LevelInfo() { visibleDistance = 100; };", 0);
    terrane_client *client = join(sim, 60), *editor = simulation_join(sim, QUICK_LINK, NULL, 0);
    break_link(sim, client);
    terrane_field coarse = {"heightPrecision", "0.1", NULL};
    simulation_await(sim, editor, terrane_set_fields(editor, terrane_find_object(editor, "Ground"), &coarse, 1, NULL));
    mend_link(sim, client);
    simulation_await(sim, client, terrane_sync(client, NULL));
    simulation_await(sim, editor, dab(editor, 64, 64, 9, 2));
    simulation_expect_agreement(sim, client);
    simulation_stop(sim);
}

/* The break comes before the edit has left, on its way, once it is applied, and once it is confirmed. */
TEST(an_edit_sent_just_before_a_break_applies_exactly_once) {
    simulation *sim = simulation_start("new LevelInfo() { visibleDistance = 100; };", 0);
    terrane_client *client = join(sim, 60);
    uint64_t count = 0;
    for (uint64_t head_start_ms = 0; head_start_ms <= 50; head_start_ms += 5) {
        for (int restarts = 0; restarts < 2; restarts++) {
            terrane_request before = dab(client, 0, 0, 5, 1);
            simulation_run(sim, head_start_ms);
            break_link(sim, client);
            terrane_request during = dab(client, 0, 0, 5, 1);
            if (restarts) simulation_restart(sim, "simulated");
            mend_link(sim, client);
            assert_int_equal(simulation_await(sim, client, before)->edit, ++count);
            assert_int_equal(simulation_await(sim, client, during)->edit, ++count);
            assert_int_equal(simulation_server_counter(sim, client, "clients"), 1);
        }
    }
    assert_near(world_height(sim->file.content, 0, 0, 0), (double)count, 0);
    simulation_stop(sim);
}

TEST(a_wait_and_a_verification_go_on_after_a_break_and_cover_what_was_missed) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = join(sim, 60), *editor = simulation_join(sim, QUICK_LINK, NULL, 0);
    double before, after;
    terrane_height(client, 0, 200, 200, &before);
    terrane_request check = terrane_verify(client, NULL);
    simulation_run(sim, 25);
    terrane_request wait = terrane_sync(client, NULL);
    break_link(sim, client);
    simulation_await(sim, editor, dab(editor, 200, 200, 400, 5));
    simulation_link_of(sim, client)->conditions = (link_conditions){.delay_ms = 20, .mbit_per_s = 1};
    simulation_await(sim, client, wait);
    terrane_height(client, 0, 200, 200, &after);
    assert_near(after, before + 5, 1e-9);
    const terrane_result *result = simulation_await(sim, client, check);
    assert_true(result_counter(result, "pages") == terrane_get_info(client)->pages);
    assert_int_equal(result_counter(result, "mismatches"), 0);
    simulation_stop(sim);
}

static terrane_upload_state upload_rows(simulation *sim, terrane_client *client, terrane_upload *upload, int count,
                                        terrane_error *error) {
    static const float row[300];
    for (terrane_asset asset;; simulation_step(sim)) {
        terrane_upload_state state = terrane_upload_advance(client, upload, &asset, error);
        if (state == TERRANE_UPLOAD_WANTS_ROWS && count-- > 0)
            terrane_upload_add_row(upload, row);
        else if (state != TERRANE_UPLOAD_BUSY)
            return state;
    }
}

TEST(an_upload_goes_on_where_a_break_stopped_it) {
    simulation *sim = simulation_start("new LevelInfo() { visibleDistance = 100; };", 0);
    terrane_client *client = join(sim, 60);
    const terrane_raster plain = {sizeof plain, .width = 300, .height = 300};
    terrane_error error;
    terrane_asset whole, resumed;
    terrane_upload *upload = terrane_upload_begin(client, &plain, NULL);
    assert_int_equal(upload_rows(sim, client, upload, 300, &error), TERRANE_UPLOAD_DONE);
    terrane_upload_advance(client, upload, &whole, NULL);
    terrane_upload_end(client, upload);
    for (uint64_t pause_ms = 0; pause_ms <= 200; pause_ms += 20) { /* before, while and after its parts are stored */
        upload = terrane_upload_begin(client, &plain, NULL);
        assert_int_equal(upload_rows(sim, client, upload, 256, &error), TERRANE_UPLOAD_WANTS_ROWS);
        simulation_run(sim, pause_ms);
        break_link(sim, client);
        mend_link(sim, client);
        assert_int_equal(upload_rows(sim, client, upload, 44, &error), TERRANE_UPLOAD_DONE);
        terrane_upload_advance(client, upload, &resumed, NULL);
        assert_memory_equal(&resumed, &whole, sizeof whole);
        terrane_upload_end(client, upload);
    }
    simulation_stop(sim);
}

static double shown_rise(const terrane_client *client, double first) {
    return terrane_find_page(client, 0, 0, 0)->heights_mm[64 * PAGE_SIDE + 64] / 1000.0 - first;
}

/* Of the three dabs, the server has applied the first without the client's knowing, and has not seen the others. */
TEST(predicted_dabs_neither_vanish_nor_double_across_a_break) {
    for (int is_page_changed = 0; is_page_changed < 2; is_page_changed++) {
        simulation *sim = simulation_start(SIMULATED_LAND, 0);
        terrane_client *client = join(sim, 60), *other = simulation_join(sim, QUICK_LINK, NULL, 0);
        double first = shown_rise(client, 0);
        terrane_forget(client, dab(client, 64, 64, 20, 1));
        while (is_page_changed && !sim->file.content->now.last_edit) simulation_step(sim);
        simulation_link_of(sim, client)->conditions.is_down = true;
        terrane_forget(client, dab(client, 64, 64, 20, 2));
        break_link(sim, client);
        terrane_forget(client, dab(client, 64, 64, 20, 4));
        if (is_page_changed) simulation_await(sim, other, dab(other, 10, 10, 5, 3));
        mend_link(sim, client);
        for (int ms = 0; ms < 6000; ms++, simulation_step(sim)) assert_near(shown_rise(client, first), 7, 0.031);
        assert_true(client->info.reconnections == 1 && !client->prediction.dabs.count &&
                    !client->prediction.pages.count);
        simulation_expect_agreement(sim, client);
        simulation_stop(sim);
        file_remove("simulated.world");
    }
}

TEST(the_first_connection_is_tried_for_as_long_as_was_asked) {
    simulation *sim = simulation_start("", 0);
    const double seconds[] = {1, 0, INFINITY};
    terrane_client *clients[3];
    for (int i = 0; i < 3; i++) {
        simulated_link *way = link_simulator_add_link(sim->network, (link_conditions){.delay_ms = 5, .is_down = true});
        clients[i] =
            simulation_add_client(sim, way, &(uplink_desc){.key = identity_generate(), .connect_s = seconds[i]}, 0);
    }
    simulation_run(sim, 1100);
    assert_true(terrane_close_code(clients[0]) == TERRANE_ERROR_NETWORK && clients[1]->state == TERRANE_CONNECTING);
    simulation_run(sim, 3000);
    assert_int_equal(clients[1]->state, TERRANE_CLOSED);
    simulation_run(sim, 60000);
    mend_link(sim, clients[2]);
    await_state(sim, clients[2], TERRANE_READY);
    simulation_stop(sim);
}

TEST(a_server_with_another_key_or_world_is_refused_and_gets_no_edit) {
    for (int has_same_key = 0; has_same_key < 2; has_same_key++) {
        simulation *sim = simulation_start(SIMULATED_LAND, 0);
        terrane_client *client = join(sim, 60);
        break_link(sim, client);
        terrane_request edit = dab(client, 0, 0, 5, 1);
        if (has_same_key) {
            world_file twin = world_from_objects("twin", SIMULATED_LAND);
            world_file_close(&twin);
        } else {
            sim->settings.key = identity_generate();
        }
        simulation_restart(sim, has_same_key ? "twin" : "simulated");
        mend_link(sim, client);
        await_state(sim, client, TERRANE_CLOSED);
        assert_contains(terrane_close_reason(client), has_same_key ? "another world" : "key has changed");
        assert_false(terrane_take_result(client, edit)->ok);
        simulation_run(sim, 500);
        assert_int_equal(sim->file.content->now.last_edit, 0);
        simulation_stop(sim);
        file_remove("simulated.world");
    }
}

TEST(a_client_that_is_turned_away_does_not_keep_trying) {
    simulation *sim = simulation_start("", 0);
    terrane_client *client = join(sim, 600);
    sim->settings.guest_role = ROLE_NONE;
    simulation_restart(sim, "simulated");
    await_state(sim, client, TERRANE_CLOSED);
    assert_contains(terrane_close_reason(client), "takes no guests");
    simulation_stop(sim);
}

TEST(a_client_gives_up_after_its_time_and_says_what_became_of_its_requests) {
    simulation *sim = simulation_start(SIMULATED_LAND, 0);
    terrane_client *client = join(sim, 12), *hasty = join(sim, 0);
    simulation_stop_server(sim);
    terrane_request edit = dab(client, 0, 0, 5, 1);
    simulation_run(sim, 11900);
    assert_true(client->state == TERRANE_RECONNECTING && !terrane_take_result(client, edit));
    assert_string_equal(terrane_close_reason(hasty), "disconnected from there: the connection was lost");
    simulation_run(sim, 200);
    assert_string_equal(terrane_close_reason(client),
                        "disconnected from there: the connection was lost; gave up reconnecting after 12 s");
    assert_contains(terrane_take_result(client, edit)->error.text, "may or may not have been saved");
    assert_non_null(terrane_find_page(client, 0, 0, 0));
    simulation_stop(sim);
}

RUN_CASES(CASE(predicted_dabs_neither_vanish_nor_double_across_a_break),
          CASE(the_first_connection_is_tried_for_as_long_as_was_asked),
          CASE(an_outage_keeps_the_picture_and_only_what_changed_is_fetched),
          CASE(after_a_restart_no_page_and_no_large_tree_is_sent_again),
          CASE(objects_that_changed_and_changed_back_during_a_break_end_up_right),
          CASE(equal_heights_in_another_step_are_not_taken_for_the_same_page),
          CASE(an_edit_sent_just_before_a_break_applies_exactly_once),
          CASE(a_wait_and_a_verification_go_on_after_a_break_and_cover_what_was_missed),
          CASE(an_upload_goes_on_where_a_break_stopped_it),
          CASE(a_server_with_another_key_or_world_is_refused_and_gets_no_edit),
          CASE(a_client_that_is_turned_away_does_not_keep_trying),
          CASE(a_client_gives_up_after_its_time_and_says_what_became_of_its_requests))
