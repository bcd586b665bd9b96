/* Properties of undo, under seeded random editing by several people. */
#include "base/bounds.h"
#include "base/file.h"
#include "base/numbers.h"
#include "support/simulation.h"
#include "terrain/any_page.h"

#include <xxhash.h>

enum { PEOPLE = 3, RUNS = 2 };

static simulation *start_team(uint64_t seed) {
    simulation *sim = simulation_create(world_from_objects("simulated", SIMULATED_LAND SIMULATED_MEADOW),
                                        (server_desc){.guest_role = ROLE_ADMIN}, seed);
    sim->step_ms = 2;
    for (int i = 0; i < PEOPLE; i++) {
        uplink_desc desc = {.key = identity_generate(), .name = {(char)('a' + i)}, .reconnect_s = 600};
        terrane_client *client = simulation_join(sim, (link_conditions){.delay_ms = 5 + 20 * i}, &desc, 0);
        terrane_set_streams(client, TERRANE_STREAM_SURFACE);
        look_from(client, 30.0 * i, 0);
    }
    return sim;
}

static void stop_team(simulation *sim) {
    simulation_stop(sim);
    file_remove("simulated.world");
}

/* Of the four pages around the origin, of each kind and at every level. */
static uint64_t fingerprint(world *source) {
    static any_page page;
    uint64_t sum = 0;
    for (int i = 0; i < 3 * 4 * PAGE_LEVELS; i++) {
        page_key key = {(page_kind)(i % 3), i / 12, -(i / 3 & 1), -(i / 6 & 1)};
        world_compose(source, key, WHOLE_PAGE, &page);
        sum = XXH3_64bits_withSeed(&page, any_page_size(key.kind), sum);
    }
    return sum;
}

static terrane_request brush_at_random(terrane_client *client, uint64_t *seed, terrane_tool last_tool, const char *on) {
    terrane_dab touch = {sizeof touch, .tool = (terrane_tool)random_below(seed, last_tool + 1)};
    touch.x = random_between(seed, -30, 30), touch.y = random_between(seed, -30, 30);
    touch.radius = random_between(seed, 1, 30);
    touch.layer = on ? terrane_find_object(client, on) : 0;
    touch.metres = random_between(seed, -20, 20);
    touch.weakness = 1 - random_between(seed, 0.2, 1);
    touch.material = terrane_find_material(client, random_below(seed, 2) ? "Sand" : "Grass");
    for (int i = 0; i < 3; i++)
        touch.end[i] = random_between(seed, 31, 60), touch.color[i] = random_between(seed, 0, 1);
    return terrane_brush(client, &touch, NULL);
}

/* Returns whether it was accepted. */
static bool await_outcome(simulation *sim, terrane_client *client, terrane_request request) {
    const terrane_result *result;
    assert_true(request != 0);
    while (!(result = terrane_take_result(client, request))) simulation_step(sim);
    return result->ok;
}

static void let_edits_land(simulation *sim) {
    for (int i = 0; i < PEOPLE; i++) simulation_await(sim, sim->clients[i], dab(sim->clients[i], 9000, 0, 2, 1));
}

static void act_at_random(terrane_client *client, uint64_t *seed) {
    uint32_t choice = random_below(seed, 24);
    terrane_field place = {"position", text_of("%u 0 0", random_below(seed, 200)), NULL};
    terrane_id spare = terrane_find_object(client, "Spare");
    terrane_request request = 0;
    if (choice < 11)
        request = brush_at_random(client, seed, TERRANE_FILL_HOLE, NULL);
    else if (choice < 16)
        request = terrane_undo(client, NULL);
    else if (choice < 19)
        request = terrane_redo(client, NULL);
    else if (choice < 20)
        request = terrane_rollback(client, "b", random_below(seed, 100), NULL);
    else if (choice < 21)
        request = terrane_set_fields(client, terrane_find_object(client, "Meadow"), &place, 1, NULL);
    else if (choice < 22 && spare)
        request = terrane_delete_object(client, spare, NULL);
    else if (choice < 22)
        request = terrane_new_object(client, "BrushLayer", "Spare", NULL, 0, NULL);
    else
        (choice == 22 ? terrane_begin_stroke : terrane_end_stroke)(client);
    terrane_forget(client, request);
}

TEST(after_random_edits_undos_and_redos_everyone_equals_the_server_and_so_does_its_file) {
    for (uint64_t run = 1; run <= RUNS; run++) {
        uint64_t seed = run;
        simulation *sim = start_team(run);
        uint64_t first = fingerprint(sim->file.content);
        for (int step = 0; step < 150; step++) {
            act_at_random(sim->clients[random_below(&seed, PEOPLE)], &seed);
            simulation_run(sim, random_below(&seed, 40));
            if (step == 40 * (int)run) simulation_restart(sim, "simulated"); /* which makes a checkpoint */
            for (int i = 0; i < PEOPLE; i++) simulation_await_ready(sim, sim->clients[i]);
        }
        let_edits_land(sim);
        for (int i = 0; i < PEOPLE; i++) assert_true(simulation_expect_agreement(sim, sim->clients[i]) > 0);

        world_copy_as_crashed("simulated");
        world_file again = world_reopen("crashed");
        assert_true(again.content->checkpoint.edit > 0 &&
                    again.content->checkpoint.edit < again.content->now.last_edit);
        assert_true(fingerprint(again.content) == fingerprint(sim->file.content) &&
                    fingerprint(again.content) != first);
        world_file_close(&again);
        stop_team(sim);
    }
}

TEST(undoing_all_height_strokes_in_any_interleaving_restores_the_first_hash) {
    for (uint64_t run = 1; run <= RUNS; run++) {
        uint64_t seed = run;
        simulation *sim = start_team(run);
        uint64_t first = fingerprint(sim->file.content);
        for (int step = 0; step < 60; step++) {
            terrane_client *client = sim->clients[random_below(&seed, PEOPLE)];
            uint32_t choice = random_below(&seed, 12);
            if (choice == 0) terrane_begin_stroke(client);
            if (choice == 1) terrane_end_stroke(client);
            await_outcome(sim, client,
                          choice == 2   ? terrane_undo(client, NULL)
                          : choice == 3 ? terrane_redo(client, NULL)
                                        : brush_at_random(client, &seed, TERRANE_ERASE, NULL));
        }
        assert_true(fingerprint(sim->file.content) != first);
        for (uint32_t busy = (1 << PEOPLE) - 1; busy;) {
            uint32_t who = random_below(&seed, PEOPLE);
            if (!await_outcome(sim, sim->clients[who], terrane_undo(sim->clients[who], NULL))) busy &= ~(1U << who);
        }
        assert_true(fingerprint(sim->file.content) == first);
        assert_true(simulation_expect_agreement(sim, sim->clients[0]) > 0);
        stop_team(sim);
    }
}

static void vandalise(simulation *sim, terrane_client *vandal, uint64_t *seed) {
    terrane_field fields[] = {{"position", text_of("%u 0 -%u", random_below(seed, 40), random_below(seed, 100)), NULL},
                              {"generator", "flat", NULL},
                              {"size", "40 40", NULL}};
    terrane_id pit = terrane_find_object(vandal, "Pit");
    simulation_await(sim, vandal,
                     random_below(seed, 3) ? brush_at_random(vandal, seed, TERRANE_ERASE, NULL)
                     : pit                 ? terrane_set_fields(vandal, pit, fields, 1, NULL)
                                           : terrane_new_object(vandal, "TerrainStamp", "Pit", fields, 3, NULL));
}

/* Two people use every tool for heights on two layers, and a third may come between. */
static simulation *build_together(uint64_t run, bool has_vandal) {
    uint64_t seed = run, vandals_seed = run + 100;
    simulation *sim = start_team(run);
    terrane_client **people = sim->clients;
    simulation_await(sim, people[0], terrane_new_object(people[0], "BrushLayer", "Upper", NULL, 0, NULL));
    for (int step = 0; step < 30; step++) {
        if (has_vandal && step % 3 == 0) vandalise(sim, people[1], &vandals_seed);
        terrane_client *builder = people[step % 2 * 2];
        simulation_await(sim, builder,
                         brush_at_random(builder, &seed, TERRANE_ERASE, random_below(&seed, 2) ? "Brushwork" : NULL));
        if (random_below(&seed, 5) == 0) simulation_await(sim, builder, terrane_undo(builder, NULL));
    }
    return sim;
}

TEST(a_rollback_leaves_the_ground_of_a_world_where_that_person_never_came) {
    for (uint64_t run = 1; run <= RUNS; run++) {
        simulation *sim = build_together(run, false);
        uint64_t unspoilt = fingerprint(sim->file.content);
        stop_team(sim);

        sim = build_together(run, true);
        terrane_client *admin = sim->clients[0];
        uint64_t spoilt = fingerprint(sim->file.content);
        assert_true(spoilt != unspoilt);
        simulation_await(sim, admin, terrane_rollback(admin, "b", 0, NULL));
        assert_true(fingerprint(sim->file.content) == unspoilt);
        simulation_restart(sim, "simulated");
        simulation_await(sim, admin, terrane_undo(admin, NULL));
        assert_true(fingerprint(sim->file.content) == spoilt);
        simulation_await(sim, admin, terrane_redo(admin, NULL));
        assert_true(fingerprint(sim->file.content) == unspoilt);
        assert_true(simulation_expect_agreement(sim, admin) > 0);
        stop_team(sim);
    }
}

TEST(history_keeps_to_its_bound_and_the_work_stays) {
    enum { DABS = 60 };
    simulation *sim = simulation_start("new Terrain() { historyMegabytes = 1; };", 0);
    terrane_client *client =
        simulation_join(sim, QUICK_LINK, &(uplink_desc){.key = identity_generate(), .reconnect_s = 600}, 0);
    for (int i = 0; i < DABS; i++) {
        terrane_dab rough = {sizeof rough, 0, 0, 150, 30, .hardness = 1, .tool = TERRANE_ROUGHEN};
        simulation_await(sim, client, terrane_brush(client, &rough, NULL));
    }
    sim->settings.epoch_ms += 2 * 86400000; /* the edits of the last day stay in any case */
    simulation_restart(sim, "simulated");
    simulation_await(sim, client, dab(client, 0, 0, 9, 1));
    uint64_t shaped = fingerprint(sim->file.content);
    simulation_restart(sim, "simulated");
    assert_true(fingerprint(sim->file.content) == shaped);
    size_t kept = simulation_await(sim, client, terrane_history(client, 0, 1000, NULL))->step_count;
    assert_in_range(kept, 1, DABS / 2);
    for (size_t i = 0; i < kept; i++) simulation_await(sim, client, terrane_undo(client, NULL));
    assert_false(await_outcome(sim, client, terrane_undo(client, NULL)));
    simulation_stop(sim);
}

RUN_CASES(CASE(after_random_edits_undos_and_redos_everyone_equals_the_server_and_so_does_its_file),
          CASE(undoing_all_height_strokes_in_any_interleaving_restores_the_first_hash),
          CASE(a_rollback_leaves_the_ground_of_a_world_where_that_person_never_came),
          CASE(history_keeps_to_its_bound_and_the_work_stays))
