/* Whatever people and links do, in whatever order, every client ends up equal to the server. */
#include "simulator/view_trials.h"
#include "support/simulation.h"

enum { STEPS = 150, CLIENTS = 4, RUNS = 3 };

/* Dabs of a metre at this place tell by its height how often they were applied. Nothing else reaches it. */
enum { TALLY_X = 5000 };

typedef struct storm {
    simulation *sim;
    uint64_t seed;
    int tally_count;
    const char *disk_path;
} storm;

/* Many of these are refused, because another client was first. That is part of the test. */
static terrane_request change_stack_at_random(terrane_client *client, uint64_t *seed, double x, double y) {
    const char *name = text_of("S%u", random_below(seed, 5));
    terrane_id id = terrane_find_object(client, name),
               other = terrane_find_object(client, text_of("S%u", random_below(seed, 5)));
    const terrane_field fields[] = {{"position", text_of("%g %g 9", x, y), NULL},
                                    {"blend", random_below(seed, 2) ? "add" : "replace", NULL},
                                    {"generator", "crater", NULL},
                                    {"size", "150 90", NULL},
                                    {"material", "Sand", NULL}};
    bool is_group = name[1] == '0';
    if (!id)
        return terrane_new_object(client, is_group ? "StampGroup" : "TerrainStamp", name, fields, is_group ? 2 : 5,
                                  NULL);
    uint32_t choice = random_below(seed, 6);
    if (choice == 0) return terrane_delete_object(client, id, NULL);
    if (choice < 3) return terrane_set_fields(client, id, fields, 2, NULL);
    return terrane_move_object(client, id, (terrane_relation)(choice - 3), other, NULL);
}

static terrane_request change_setting_at_random(terrane_client *client, uint64_t *seed) {
    /* An object, a field, and what stands before and after a random digit. */
    static const char *const settings[][4] = {{"A", "heightScale", "", ""},
                                              {"Ground", "baseHeight", "-", ""},
                                              {"Ground", "heightPrecision", "0.0", ""},
                                              {"Level", "visibleDistance", "", "00"}};
    const char *const *setting = settings[random_below(seed, COUNT_OF(settings))];
    const char *value = text_of("%s%u%s", setting[2], 1 + random_below(seed, 4), setting[3]);
    return terrane_set_fields(client, terrane_find_object(client, setting[0]),
                              &(terrane_field){setting[1], value, NULL}, 1, NULL);
}

static void act_at_random(storm *self, terrane_client *client) {
    uint64_t *seed = &self->seed;
    double x = random_between(seed, -400, 400), y = random_between(seed, -400, 400);
    uint32_t choice = random_below(seed, 36);
    if (choice < 5) {
        look_from(client, x, y);
    } else if (choice < 10) {
        self->tally_count += dab(client, TALLY_X, 0, 3, 1) != 0;
    } else if (choice < 22) {
        double radius = random_between(seed, 1, choice == 21 ? 200 : 30);
        terrane_forget(client, dab(client, x, y, radius, random_between(seed, -20, 20)));
    } else if (choice < 23) {
        terrane_forget(client, change_setting_at_random(client, seed));
    } else if (choice < 25) {
        terrane_forget(client, choice == 23 ? terrane_sync(client, NULL) : terrane_verify(client, NULL));
    } else {
        terrane_forget(client, change_stack_at_random(client, seed, x, y));
    }
}

static link_conditions choose_link(uint64_t *seed) {
    static const link_conditions links[] = {
        {.delay_ms = 5},
        {.delay_ms = 20, .large_delay_ms = 280},
        {.delay_ms = 40, .mbit_per_s = 0.8, .queue_ms = 2000},
        {.delay_ms = 60, .jitter_ms = 20, .loss = 0.05, .reordering = 0.1, .reorder_ms = 50, .duplication = 0.05},
        {.delay_ms = 30, .burst_loss = 0.1, .burst_ms = 100},
    };
    return links[random_below(seed, COUNT_OF(links))];
}

static void join(storm *self) {
    simulation *sim = self->sim;
    uplink_desc desc = {.key = identity_generate(),
                        .client_id = random_below(&self->seed, 1000),
                        .reconnect_s = 600,
                        .disk = {sim->client_count % 2 ? self->disk_path : NULL, .limit_bytes = MIB}};
    simulated_link *way = link_simulator_add_link(sim->network, QUICK_LINK);
    terrane_client *client = simulation_add_client(sim, way, &desc, sim->client_count == 2 ? 12 * MIB : 0);
    terrane_set_streams(client, TERRANE_STREAM_SURFACE);
    look_from(client, 0, 0);
    while (client->state == TERRANE_CONNECTING) simulation_step(sim);
    way->conditions = choose_link(&self->seed);
}

static void upset_at_random(storm *self) {
    simulation *sim = self->sim;
    link_conditions *link = &sim->links[random_below(&self->seed, (uint32_t)sim->client_count)]->conditions;
    uint32_t choice = random_below(&self->seed, 60);
    if (choice < 2) {
        link->is_down = true;
        simulation_run(sim, choice ? 5500 : 1000);
    } else if (choice < 12) {
        *link = choose_link(&self->seed);
    } else if (choice < 14) {
        simulation_restart(sim, "simulated");
        simulation_run(sim, random_below(&self->seed, 1500));
    }
}

static void expect_all_equal(storm *self) {
    simulation *sim = self->sim;
    for (size_t i = 0; i < sim->client_count; i++) sim->links[i]->conditions.is_down = false;
    for (size_t i = 0; i < sim->client_count; i++) { /* each one's last edit, so that none is still under way */
        simulation_await(sim, sim->clients[i], dab(sim->clients[i], TALLY_X, 0, 3, 1));
        self->tally_count++;
    }
    uint64_t reconnections = 0;
    for (size_t i = 0; i < sim->client_count; i++) {
        terrane_client *client = sim->clients[i];
        while (client->requests.running_verify) simulation_await(sim, client, terrane_sync(client, NULL));
        size_t held = simulation_expect_agreement(sim, client);
        const terrane_result *result = simulation_await(sim, client, terrane_verify(client, NULL));
        assert_true(held > 0 && result_counter(result, "pages") == held && result_counter(result, "mismatches") == 0);
        reconnections += terrane_get_info(client)->reconnections;
    }
    assert_true(reconnections > 0);
    world *served = sim->file.content;
    assert_near(world_height(served, 0, TALLY_X, 0) - world_height(served, 0, TALLY_X + 10, 0), self->tally_count, 0.1);
}

/* TERRANE_SOAK_RUNS makes it a long one. */
TEST(after_random_edits_moves_joins_restarts_and_link_faults_every_client_equals_the_server) {
    const char *given = getenv("TERRANE_SOAK_RUNS");
    for (uint64_t run = 1; run <= (given ? strtoull(given, NULL, 10) : RUNS); run++) {
        print_message("seed %d\n", (int)run);
        world_file land = world_from_objects(
            "simulated",
            "new LevelInfo() { visibleDistance = 400; };" SIMULATED_MEADOW
            "new TerrainStamp(A) { generator = hills; featureSize = 128; heightRange = 0 30; size = 4000 4000; };");
        storm self = {simulation_create(land, (server_desc){.cache_bytes = run % 3 ? 0 : 300 * KIB}, run), run,
                      .disk_path = text_of("cache%d.sqlite", (int)run)};
        self.sim->step_ms = 2;
        if (run % 2 == 0) join_trial_add_props(self.sim, 4000);
        for (int step = 0; step < STEPS; step++) {
            if (step % (STEPS / CLIENTS + 1) == 0) join(&self);
            act_at_random(&self, self.sim->clients[random_below(&self.seed, (uint32_t)self.sim->client_count)]);
            upset_at_random(&self);
            simulation_run(self.sim, random_below(&self.seed, 60));
        }
        expect_all_equal(&self);
        simulation_stop(self.sim);
        file_remove("simulated.world");
    }
}

RUN_CASES(CASE(after_random_edits_moves_joins_restarts_and_link_faults_every_client_equals_the_server))
