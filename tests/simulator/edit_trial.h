/* How long an edit takes from one client's send to another's level-0 copy, while that one downloads without pause. */
#pragma once

#include "simulator/simulation.h"

/* The world that the trial is made for. */
#define EDIT_TRIAL_OBJECTS                                                                                             \
    "new TerrainStamp(A) { generator = hills; featureSize = 16; heightRange = 0 400; size = 400000 400000; };"

typedef struct edit_trial {
    double median_ms, p95_ms;
    double download_mbit_per_s;
} edit_trial;

/* Adds an editor and a viewer, each on a link of its own, and makes ten 20 m dabs a second. False if one never
 * arrives. */
bool edit_trial_run(simulation *sim, link_conditions link, size_t edit_count, edit_trial *out);
