/* How streaming has gone over the last half minute. */
#pragma once

#include "editor/workbench.h"

enum { GRAPH_RECEIVED, GRAPH_SENT, GRAPH_PENDING, GRAPH_MEMORY, GRAPH_COUNT, GRAPH_SAMPLES = 120 };

/* Starts as {0}. */
typedef struct graphs {
    float samples[GRAPH_COUNT][GRAPH_SAMPLES];
    size_t total;
    double sampled_s;
    uint64_t bytes_received, bytes_sent;
} graphs;

/* Also gathers while its window is closed. */
void graphs_show(graphs *self, workbench *bench);
