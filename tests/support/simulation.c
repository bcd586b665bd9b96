#include "support/simulation.h"

enum { PATIENCE_MS = 600000 };

simulation *simulation_start(const char *objects, size_t cache_bytes) {
    return simulation_create(world_from_objects("simulated", objects), (server_desc){.cache_bytes = cache_bytes}, 1);
}

static void step_towards_goal(simulation *self, const terrane_client *client, uint64_t started_ms) {
    CHECK(self->now_ms - started_ms < PATIENCE_MS, "the goal is never reached");
    CHECK(client->state != TERRANE_CLOSED, "%s", terrane_close_reason(client));
    simulation_step(self);
}

void simulation_await_ready(simulation *self, terrane_client *client) {
    for (uint64_t started_ms = self->now_ms; client->state != TERRANE_READY;) {
        step_towards_goal(self, client, started_ms);
    }
}

terrane_client *simulation_join(simulation *self, link_conditions link, const uplink_desc *desc, size_t cache_bytes) {
    simulated_link *way = link_simulator_add_link(self->network, link);
    terrane_client *client = simulation_add_client(self, way, desc, cache_bytes);
    simulation_await_ready(self, client);
    return client;
}

const terrane_result *simulation_await(simulation *self, terrane_client *client, terrane_request request) {
    CHECK(request, "the request was not sent");
    const terrane_result *result;
    for (uint64_t started_ms = self->now_ms; !(result = terrane_take_result(client, request));) {
        step_towards_goal(self, client, started_ms);
    }
    CHECK(result->ok, "%s", result->error.text);
    return result;
}

void simulation_complete_view(simulation *self, terrane_client *client) {
    for (uint64_t started_ms = self->now_ms; terrane_get_info(client)->pages_pending;) {
        step_towards_goal(self, client, started_ms);
    }
}

size_t simulation_expect_agreement(simulation *self, terrane_client *client) {
    simulation_complete_view(self, client);
    simulation_await(self, client, terrane_sync(client, NULL));
    simulation_complete_view(self, client);
    size_t cursor = 0;
    for (const page_entry *entry; (entry = map_next(&client->pages.entries, &cursor));) {
        page_key key = entry->key;
        const height_page *expected = world_page(self->file.content, key.level, key.x, key.y);
        CHECK(memcmp(entry->heights->mm, expected->mm, sizeof expected->mm) == 0, "page %d, %d of level %d differs",
              key.x, key.y, key.level);
    }
    return client->pages.entries.count;
}

uint64_t result_counter(const terrane_result *result, const char *name) {
    for (size_t i = 0; i < result->counter_count; i++) {
        if (strcmp(result->counters[i].name, name) == 0) return result->counters[i].value;
    }
    check_failed(__FILE__, __LINE__, "there is no counter named %s", name);
}
