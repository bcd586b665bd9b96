#include "simulator/simulation.h"

#include "base/memory.h"

#include <assert.h>

simulation *simulation_create(world_file file, server_desc settings, uint64_t seed) {
    simulation *self = memory_alloc(1, sizeof *self);
    settings.served = file.content;
    settings.key = identity_generate();
    settings.guest_role = MAX(settings.guest_role, ROLE_EDITOR);
    *self = (simulation){.step_ms = 1, .file = file, .settings = settings};
    self->network = link_simulator_create(&self->now_ms, seed);
    simulation_start_server(self);
    return self;
}

void simulation_stop(simulation *self) {
    while (self->client_count) simulation_remove_client(self, self->clients[0]);
    simulation_stop_server(self);
    link_simulator_destroy(self->network);
    world_file_close(&self->file);
    free(self);
}

void simulation_start_server(simulation *self) {
    assert(!self->host);
    self->settings.networks[0] = link_simulator_listen(self->network);
    self->host = server_create(&self->settings, self->now_ms, &(fault){{0}});
    assert(self->host);
}

void simulation_stop_server(simulation *self) {
    if (!self->host) return;
    server_destroy(self->host);
    self->settings.networks[0]->destroy(self->settings.networks[0]);
    self->host = NULL;
}

terrane_client *simulation_add_client(simulation *self, simulated_link *way, const uplink_desc *desc,
                                      size_t cache_bytes) {
    assert(self->client_count < SIMULATION_MAX_CLIENTS);
    uplink_desc own = desc ? *desc : (uplink_desc){.key = identity_generate()};
    own.network = link_simulator_connect(self->network, way);
    self->links[self->client_count] = way;
    return self->clients[self->client_count++] = client_create(&own, cache_bytes, self->now_ms);
}

static size_t place_of(const simulation *self, const terrane_client *client) {
    size_t place = 0;
    while (self->clients[place] != client) place++;
    return place;
}

simulated_link *simulation_link_of(const simulation *self, const terrane_client *client) {
    return self->links[place_of(self, client)];
}

void simulation_remove_client(simulation *self, terrane_client *client) {
    size_t place = place_of(self, client);
    terrane_disconnect(client);
    self->client_count--;
    self->clients[place] = self->clients[self->client_count];
    self->links[place] = self->links[self->client_count];
}

void simulation_step(simulation *self) {
    self->now_ms += self->step_ms;
    if (self->host) server_tick(self->host, self->now_ms);
    for (size_t i = 0; i < self->client_count; i++) {
        uplink_tick(self->clients[i]->link, self->now_ms);
        terrane_poll(self->clients[i]);
    }
}

void simulation_run(simulation *self, uint64_t duration_ms) {
    for (uint64_t end_ms = self->now_ms + duration_ms; self->now_ms < end_ms;) simulation_step(self);
}
