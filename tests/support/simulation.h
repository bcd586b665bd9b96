/* A simulation as tests want it: made from a few objects, and failing the test where a goal is not reached. */
#pragma once

#include "simulator/simulation.h"
#include "support/worlds.h"

/* Hills without end, seen to 800 m. */
#define SIMULATED_LAND                                                                                                 \
    "new LevelInfo() { visibleDistance = 800; };"                                                                      \
    "new TerrainStamp(A) { generator = hills; featureSize = 128; heightRange = 0 30; size = 400000 400000; };"

/* Gives the ground near the origin a material, so that there are splat pages. */
#define SIMULATED_MEADOW                                                                                               \
    "new TerrainMaterial(Grass) { generator = grass; }; new TerrainMaterial(Sand) { generator = sand; };"              \
    "new TerrainStamp(Meadow) { generator = flat; size = 500 300; shape = ellipse; falloff = 60; material = Sand; };"

#define QUICK_LINK ((link_conditions){.delay_ms = 5})

/* Guests may edit. A `cache_bytes` of 0 is the default. */
simulation *simulation_start(const char *objects, size_t cache_bytes);

/* Stops the server unless it is stopped, and serves NAME.world from its file. The first world is named "simulated". */
void simulation_restart(simulation *self, const char *name);

/* Adds a client on a link of its own, and runs until it is ready. */
terrane_client *simulation_join(simulation *self, link_conditions link, const uplink_desc *desc, size_t cache_bytes);

/* Each runs until its goal, and fails the test if that takes ten simulated minutes. */
void simulation_await_ready(simulation *self, terrane_client *client);
const terrane_result *simulation_await(simulation *self, terrane_client *client, terrane_request request);
void simulation_complete_view(simulation *self, terrane_client *client);

/* Requires that, after a sync, the client's objects are the world's, and each of its pages is what the world composes.
 * Returns how many pages it has. */
size_t simulation_expect_agreement(simulation *self, terrane_client *client);

uint64_t simulation_server_counter(simulation *self, terrane_client *client, const char *name);

void look_from(terrane_client *client, double x, double y);
terrane_request dab(terrane_client *client, double x, double y, double radius, double metres);
uint64_t result_counter(const terrane_result *result, const char *name);
