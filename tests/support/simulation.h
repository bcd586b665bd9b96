/* A simulation as tests want it: made from a few objects, and failing the test where a goal is not reached. */
#pragma once

#include "simulator/simulation.h"
#include "support/worlds.h"

/* Guests may edit. A `cache_bytes` of 0 is the default. */
simulation *simulation_start(const char *objects, size_t cache_bytes);

/* Adds a client on a link of its own, and runs until it is ready. */
terrane_client *simulation_join(simulation *self, link_conditions link, const uplink_desc *desc, size_t cache_bytes);

/* Each runs until its goal, and fails the test if that takes ten simulated minutes. */
void simulation_await_ready(simulation *self, terrane_client *client);
const terrane_result *simulation_await(simulation *self, terrane_client *client, terrane_request request);
void simulation_complete_view(simulation *self, terrane_client *client);

/* Requires that, after a sync, every page of the client equals what the world composes. Returns how many it has. */
size_t simulation_expect_agreement(simulation *self, terrane_client *client);

uint64_t result_counter(const terrane_result *result, const char *name);
