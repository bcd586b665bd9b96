#include "base/bounds.h"
#include "mission/mission_codec.h"
#include "support/simulation.h"

#define LAND                                                                                                           \
    "new LevelInfo() { visibleDistance = 800; };"                                                                      \
    "new TerrainStamp(A) { generator = hills; featureSize = 128; heightRange = 0 30; size = 400000 400000; };"

static const link_conditions quick = {.delay_ms = 5};
static const link_conditions narrow = {.delay_ms = 40, .mbit_per_s = 0.8};
static const link_conditions overtaking = {.delay_ms = 20, .large_delay_ms = 280};

static void look_from(terrane_client *client, double x, double y) {
    terrane_set_viewpoint(client, &(terrane_pose){.x = x, .y = y, .z = 20});
}

static terrane_request dab(terrane_client *client, double x, double y, double radius, double metres) {
    return terrane_raise(client, &(terrane_dab){sizeof(terrane_dab), x, y, radius, .metres = metres}, NULL);
}

static uint64_t server_counter(simulation *sim, terrane_client *client, const char *name) {
    return result_counter(simulation_await(sim, client, terrane_server_status(client, NULL)), name);
}

TEST(pages_come_coarse_before_fine_near_before_far_and_ahead_before_behind) {
    simulation *sim = simulation_start(LAND, 0);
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
    simulation *sim = simulation_start(LAND, 0);
    terrane_client *client = simulation_join(sim, narrow, NULL, 0);
    look_from(client, 0, 0);
    size_t abandoned = terrane_get_info(client)->pages_pending;
    simulation_run(sim, 200);
    look_from(client, 100000, 0);
    size_t held = simulation_expect_agreement(sim, client);
    uint64_t wasted = server_counter(sim, client, "pages_sent") - held;
    CHECK(abandoned > 40 && wasted < abandoned / 3, "%d of %zu were sent in vain", (int)wasted, abandoned);
    simulation_stop(sim);
}

TEST(edit_during_transfer_reaches_the_client) {
    simulation *sim = simulation_start(LAND, 0);
    terrane_client *editor = simulation_join(sim, quick, NULL, 0), *slow = simulation_join(sim, overtaking, NULL, 0);
    terrane_hold *hold = terrane_hold_area(slow, 0, 10, 10, 10, 10, NULL);
    simulation_run(sim, 60);
    assert_int_equal(server_counter(sim, editor, "pages_sent"), 1);
    simulation_await(sim, editor, dab(editor, 10, 10, 5, 100));
    simulation_run(sim, 60);
    assert_int_equal(server_counter(sim, editor, "deltas_sent"), 1);
    assert_false(terrane_hold_is_ready(slow, hold));
    assert_int_equal(simulation_expect_agreement(sim, slow), 1);
    assert_true(terrane_find_page(slow, 0, 0, 0)->max_mm > 100000);
    terrane_release(slow, hold);
    simulation_stop(sim);
}

TEST(an_edit_is_a_small_delta_for_those_who_see_it_and_nothing_for_others) {
    simulation *sim = simulation_start(LAND, 0);
    terrane_client *near = simulation_join(sim, quick, NULL, 0), *far = simulation_join(sim, quick, NULL, 0);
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
    simulation *sim = simulation_start(LAND, 0);
    terrane_client *editor = simulation_join(sim, quick, NULL, 0), *viewer = simulation_join(sim, narrow, NULL, 0);
    look_from(editor, 0, 0);
    look_from(viewer, 0, 0);
    for (terrane_request sync = 0; !terrane_take_result(viewer, sync);) {
        CHECK(sim->now_ms < 30000, "the viewer starves");
        if (!sync && !terrane_get_view(viewer)->pages_pending) sync = terrane_sync(viewer, NULL);
        terrane_forget(editor, dab(editor, 3, 3, 6, 0.1));
        simulation_run(sim, 20);
    }
    simulation_run(sim, 100);
    simulation_expect_agreement(sim, viewer);
    simulation_stop(sim);
}

TEST(traffic_stops_although_both_caches_are_smaller_than_the_view) {
    simulation *sim = simulation_start(LAND, 20 * KIB);
    terrane_client *client = simulation_join(sim, quick, NULL, 100 * KIB);
    look_from(client, 0, 0);
    simulation_complete_view(sim, client);
    simulation_await(sim, client, dab(client, 0, 0, 30, 5));
    assert_true(simulation_expect_agreement(sim, client) > 40);
    simulation_run(sim, 100); /* for the last ack */
    terrane_info before = *terrane_get_info(client);
    simulation_run(sim, 5000);
    assert_true(terrane_get_info(client)->bytes_received == before.bytes_received);
    assert_true(terrane_get_info(client)->bytes_sent == before.bytes_sent);
    assert_true(server_counter(sim, client, "cache_bytes") <= 20 * KIB);
    simulation_stop(sim);
}

TEST(from_high_up_the_finest_levels_are_not_kept) {
    simulation *sim = simulation_start(LAND, 0);
    terrane_client *client = simulation_join(sim, quick, NULL, 0);
    terrane_set_viewpoint(client, &(terrane_pose){.z = 700});
    simulation_complete_view(sim, client);
    assert_true(terrane_find_page(client, 2, 0, 0) && !terrane_find_page(client, 0, 0, 0));
    simulation_stop(sim);
}

TEST(an_edit_that_is_sent_again_applies_once) {
    simulation *sim = simulation_start("", 0);
    uplink_desc same = {.key = identity_generate(), .client_id = 77};
    for (int connection = 0; connection < 2; connection++) {
        terrane_client *client = simulation_join(sim, quick, &same, 0);
        assert_int_equal(simulation_await(sim, client, dab(client, 0, 0, 5, 2))->edit, 1);
    }
    assert_near(world_height(sim->file.content, 0, 0, 0), 2, 0);
    simulation_stop(sim);
}

TEST(verify_notices_a_page_that_was_left_stale) {
    simulation *sim = simulation_start(LAND, 0);
    terrane_client *client = simulation_join(sim, quick, NULL, 0);
    terrane_hold *hold = terrane_hold_area(client, 0, 0, 0, 300, 0, NULL);
    simulation_complete_view(sim, client);
    bytes unannounced = world_effects_of_dab(sim->file.content, 60, 60, 5, 1);
    world_do(sim->file.content, unannounced, FORWARDS);
    const terrane_result *result = simulation_await(sim, client, terrane_verify(client, NULL));
    assert_true(result_counter(result, "pages") == 3 && result_counter(result, "mismatches") == 1);
    world_do(sim->file.content, unannounced, BACKWARDS);
    terrane_release(client, hold);
    simulation_stop(sim);
}

/* Many of these are refused, because another client was first. That is part of the test. */
static terrane_request change_stack_at_random(terrane_client *client, uint64_t *seed, double x, double y) {
    const char *name = text_of("S%u", random_below(seed, 5));
    terrane_id id = terrane_find_object(client, name),
               other = terrane_find_object(client, text_of("S%u", random_below(seed, 5)));
    const terrane_field fields[] = {{"position", text_of("%g %g 9", x, y), NULL},
                                    {"blend", random_below(seed, 2) ? "add" : "replace", NULL},
                                    {"generator", "crater", NULL},
                                    {"size", "150 90", NULL}};
    bool is_group = name[1] == '0';
    if (!id)
        return terrane_new_object(client, is_group ? "StampGroup" : "TerrainStamp", name, fields, is_group ? 2 : 4,
                                  NULL);
    uint32_t choice = random_below(seed, 6);
    if (choice == 0) return terrane_delete_object(client, id, NULL);
    if (choice < 3) return terrane_set_fields(client, id, fields, 2, NULL);
    return terrane_move_object(client, id, (terrane_relation)(choice - 3), other, NULL);
}

static void expect_same_objects(const mission *a, const mission *b) {
    buffer encoded[2] = {{0}};
    for (int i = 0; i < 2; i++) object_write(&encoded[i], list_first(&(i ? a : b)->top.children));
    assert_true(bytes_equal(buffer_bytes(&encoded[0]), buffer_bytes(&encoded[1])));
    for (int i = 0; i < 2; i++) buffer_free(&encoded[i]);
}

TEST(a_client_that_joins_while_an_object_is_being_saved_gets_it_once) {
    simulation *sim = simulation_start("", 0);
    terrane_client *editor = simulation_join(sim, quick, NULL, 0);
    terrane_client *late = simulation_add_client(sim, sim->links[0], NULL, 0);
    for (int step = 0; step < 60; step++, simulation_step(sim)) {
        terrane_forget(editor, terrane_new_object(editor, "SimGroup", text_of("G%d", step), NULL, 0, NULL));
    }
    simulation_run(sim, 100);
    assert_true(late->state == TERRANE_READY && terrane_find_object(late, "G59"));
    expect_same_objects(late->objects, sim->file.content->objects);
    simulation_stop(sim);
}

static void act_at_random(terrane_client *client, uint64_t *seed) {
    /* An object, a field, and what stands before and after a random digit. */
    static const char *const settings[][4] = {{"A", "heightScale", "", ""},
                                              {"Ground", "baseHeight", "-", ""},
                                              {"Ground", "heightPrecision", "0.0", ""},
                                              {"Level", "visibleDistance", "", "00"}};
    double x = random_between(seed, -400, 400), y = random_between(seed, -400, 400);
    uint32_t choice = random_below(seed, 32);
    if (choice < 5) {
        look_from(client, x, y);
    } else if (choice >= 20) {
        terrane_forget(client, change_stack_at_random(client, seed, x, y));
    } else if (choice < 19) {
        double radius = random_between(seed, 1, choice == 18 ? 200 : 30);
        terrane_forget(client, dab(client, x, y, radius, random_between(seed, -20, 20)));
    } else {
        const char *const *setting = settings[random_below(seed, COUNT_OF(settings))];
        const char *value = text_of("%s%u%s", setting[2], 1 + random_below(seed, 4), setting[3]);
        terrane_id id = terrane_find_object(client, setting[0]);
        terrane_forget(client, terrane_set_fields(client, id, &(terrane_field){setting[1], value, NULL}, 1, NULL));
    }
}

TEST(after_random_edits_moves_and_joins_every_client_equals_the_server) {
    const link_conditions stormy = {
        .delay_ms = 60, .jitter_ms = 20, .loss = 0.05, .reordering = 0.1, .reorder_ms = 50, .duplication = 0.05};
    const link_conditions links[] = {quick, overtaking, narrow, stormy};
    for (uint64_t run = 1; run <= 3; run++) {
        simulation *sim = simulation_start(LAND, run == 3 ? 300 * KIB : 0);
        uint64_t seed = run;
        for (size_t step = 0; step < 120; step++) {
            if (step % 30 == 0) look_from(simulation_join(sim, links[step / 30], NULL, 0), 0, 0);
            act_at_random(sim->clients[random_below(&seed, (uint32_t)sim->client_count)], &seed);
            simulation_run(sim, random_below(&seed, 60));
        }
        simulation_run(sim, 500);
        for (size_t i = 0; i < sim->client_count; i++) {
            terrane_client *client = sim->clients[i];
            size_t held = simulation_expect_agreement(sim, client);
            expect_same_objects(client->objects, sim->file.content->objects);
            const terrane_result *result = simulation_await(sim, client, terrane_verify(client, NULL));
            assert_true(held > 0 && result_counter(result, "pages") == held &&
                        result_counter(result, "mismatches") == 0);
        }
        simulation_stop(sim);
        file_remove("simulated.sim");
    }
}

RUN_CASES(CASE(pages_come_coarse_before_fine_near_before_far_and_ahead_before_behind),
          CASE(pages_that_are_no_longer_wanted_are_never_sent), CASE(edit_during_transfer_reaches_the_client),
          CASE(an_edit_is_a_small_delta_for_those_who_see_it_and_nothing_for_others),
          CASE(the_horizon_completes_and_a_wait_ends_under_edits_without_pause),
          CASE(traffic_stops_although_both_caches_are_smaller_than_the_view),
          CASE(from_high_up_the_finest_levels_are_not_kept),
          CASE(a_client_that_joins_while_an_object_is_being_saved_gets_it_once),
          CASE(an_edit_that_is_sent_again_applies_once), CASE(verify_notices_a_page_that_was_left_stale),
          CASE(after_random_edits_moves_and_joins_every_client_equals_the_server))
