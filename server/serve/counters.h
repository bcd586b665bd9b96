/* The server's counters: one table, told as the answer to STATUS and in Prometheus's text format. */
#pragma once

#include "serve/clients.h"

/* Those that only grow. */
typedef struct running_totals {
    uint64_t now_ms, bytes_sent, bytes_received, edits, pages_sent, ticks, tick_us;
} running_totals;

/* Rates and tick times cover the period that is under way and the one before. */
typedef struct counters {
    const services *server;
    uint64_t started_ms, ticks, tick_us;
    running_totals periods[2]; /* as they began */
    uint64_t longest_tick_us[2];
} counters;

/* `server` must outlive them. `wire` is the sum over its gateways. */
counters counters_start(const services *server);
void counters_note_tick(counters *self, gateway_counters wire, uint64_t busy_us);
void counters_write(const counters *self, gateway_counters wire, client_census held, bool as_metrics, buffer *out);
