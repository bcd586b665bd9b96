/* The baseline of the transfer: the same pages as reliable ENet packets, over the same simulated link. */
#pragma once

#include "simulator/link_simulator.h"

typedef struct stock_outcome {
    double mbit_per_s; /* until the end, or until it was disconnected */
    bool was_disconnected;
    double median_ms, p95_ms; /* one way, for a small message on another channel, ten times a second */
} stock_outcome;

/* At most `queued_bytes` are handed to ENet and not yet received. */
stock_outcome stock_enet_download(link_conditions link, bytes page, uint64_t wanted_bytes, uint64_t queued_bytes,
                                  uint64_t seed);
