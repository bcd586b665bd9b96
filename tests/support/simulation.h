/* The real server and real clients in one thread, on a fake network and a fake clock. Runs are repeatable. */
#pragma once

#include "serve/server.h"
#include "stream/client.h"
#include "support/fake_network.h"
#include "support/worlds.h"

enum { SIMULATION_STEP_MS = 5, SIMULATION_MAX_CLIENTS = 16 };

typedef struct simulation {
    uint64_t now_ms;
    world_file file;
    fake_network *network;
    server *host;
    terrane_client *clients[SIMULATION_MAX_CLIENTS];
    size_t client_count;
} simulation;

/* Guests may edit. A `cache_bytes` of 0 is the default. */
simulation *simulation_start(const char *objects, size_t cache_bytes);
void simulation_stop(simulation *self);

/* Runs until the client is ready. `desc` may be NULL; otherwise its key and id are used. */
terrane_client *simulation_join(simulation *self, fake_link link, const uplink_desc *desc, size_t cache_bytes);

void simulation_step(simulation *self);
void simulation_run(simulation *self, uint64_t duration_ms);

/* Each runs until its goal, and fails the test if that takes ten simulated minutes. */
const terrane_result *simulation_await(simulation *self, terrane_client *client, terrane_request request);
void simulation_complete_view(simulation *self, terrane_client *client);

/* Requires that, after a sync, every page of the client equals what the world composes. Returns how many it has. */
size_t simulation_expect_agreement(simulation *self, terrane_client *client);

uint64_t result_counter(const terrane_result *result, const char *name);
