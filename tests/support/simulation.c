#include "support/simulation.h"

enum { PATIENCE_MS = 600000 };

simulation *simulation_start(const char *objects, size_t cache_bytes) {
    simulation *self = test_memory(sizeof *self);
    self->file = world_from_objects("simulated", objects);
    self->network = fake_network_create(&self->now_ms);
    self->host = server_create(&(server_desc){.served = self->file.content,
                                              .network = fake_network_listen(self->network),
                                              .key = identity_generate(),
                                              .guest_role = ROLE_EDITOR,
                                              .cache_bytes = cache_bytes},
                               0);
    return self;
}

void simulation_stop(simulation *self) {
    for (size_t i = 0; i < self->client_count; i++) terrane_disconnect(self->clients[i]);
    server_destroy(self->host);
    fake_network_destroy(self->network);
    world_file_close(&self->file);
}

void simulation_step(simulation *self) {
    self->now_ms += SIMULATION_STEP_MS;
    server_tick(self->host, self->now_ms);
    for (size_t i = 0; i < self->client_count; i++) {
        uplink_tick(self->clients[i]->link, self->now_ms);
        terrane_poll(self->clients[i]);
    }
}

void simulation_run(simulation *self, uint64_t duration_ms) {
    for (uint64_t end_ms = self->now_ms + duration_ms; self->now_ms < end_ms;) simulation_step(self);
}

static void step_towards_goal(simulation *self, const terrane_client *client, uint64_t started_ms) {
    CHECK(self->now_ms - started_ms < PATIENCE_MS, "the goal is never reached");
    CHECK(client->state != TERRANE_CLOSED, "%s", terrane_close_reason(client));
    simulation_step(self);
}

terrane_client *simulation_join(simulation *self, fake_link link, const uplink_desc *desc, size_t cache_bytes) {
    CHECK(self->client_count < SIMULATION_MAX_CLIENTS, "too many clients");
    uplink_desc own = desc ? *desc : (uplink_desc){.key = identity_generate()};
    own.network = fake_network_connect(self->network, link);
    terrane_client *client = self->clients[self->client_count++] = client_create(&own, cache_bytes, self->now_ms);
    for (uint64_t started_ms = self->now_ms; client->state != TERRANE_READY;)
        step_towards_goal(self, client, started_ms);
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
