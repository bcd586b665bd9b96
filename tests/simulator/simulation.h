/* The real server and real clients in one thread, over simulated links and on their clock. Runs are repeatable.
 * Tests use it through support/simulation.h. */
#pragma once

#include "serve/server.h"
#include "simulator/link_simulator.h"
#include "startup/world_file.h"
#include "stream/client.h"

enum { SIMULATION_MAX_CLIENTS = 32 };

typedef struct simulation {
    uint64_t now_ms;
    uint64_t step_ms; /* 1 at first; up to 10 makes a long run quicker, and its latencies coarser */
    world_file file;
    link_simulator *network;
    server_desc settings; /* read whenever the server starts */
    server *host;         /* NULL while it is stopped */
    terrane_client *clients[SIMULATION_MAX_CLIENTS];
    simulated_link *links[SIMULATION_MAX_CLIENTS]; /* of each client */
    size_t client_count;
} simulation;

/* Takes `file` over, and serves it. Of `settings`, the world, the transport, the key and the guests' role (editor) are
 * filled in here. */
simulation *simulation_create(world_file file, server_desc settings, uint64_t seed);
void simulation_stop(simulation *self);

/* The world stays open in between, and the server keeps its key. To hide the goodbye, take the links down first. */
void simulation_stop_server(simulation *self);
void simulation_start_server(simulation *self);

/* The client has yet to connect. `desc` may be NULL; otherwise all but its transport is used. */
terrane_client *simulation_add_client(simulation *self, simulated_link *way, const uplink_desc *desc,
                                      size_t cache_bytes);

simulated_link *simulation_link_of(const simulation *self, const terrane_client *client);

/* Disconnects it. The last client takes its place in the arrays. */
void simulation_remove_client(simulation *self, terrane_client *client);

void simulation_step(simulation *self);
void simulation_run(simulation *self, uint64_t duration_ms);
