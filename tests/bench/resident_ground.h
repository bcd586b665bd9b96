/* Real ground for the benchmarks of queries, meshes and bodies: a lidar model as a world, centred on the origin and
 * sampled every metre, with a simulated client that holds its middle. */
#pragma once

#include "bench.h"
#include "simulator/simulation.h"

enum { LIDAR_CARRIZO, LIDAR_NRW, LIDAR_OSO, LIDAR_SLOVENIA, LIDAR_COUNT };

typedef struct resident_ground {
    const char *name;
    simulation *sim;
    terrane_client *client;
    terrane_hold *hold;
} resident_ground;

/* Prints why, if the benchmark has to be skipped. */
bool resident_ground_is_at_hand(const bench_context *context);

/* Holds `reach_m` each way from the origin. Close it after a success. */
status resident_ground_open(const bench_context *context, int model, double reach_m, resident_ground *out, fault *why);
void resident_ground_close(resident_ground *self);

double resident_ground_height(const resident_ground *self, double x, double y);

/* From 0 up to 1; the same on every run. */
double resident_ground_random(uint32_t *state);
