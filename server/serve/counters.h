/* The server's counters: one table, told as the answer to STATUS and in Prometheus's text format. */
#pragma once

#include "serve/clients.h"

/* Those that only grow. */
typedef struct running_totals {
    uint64_t now_ms, bytes_sent, bytes_received, edits, pages_sent, ticks, tick_us;
} running_totals;

/* Rates and tick times cover the period that is under way and the one before. */
typedef struct counter_history {
    uint64_t started_ms;
    running_totals periods[2]; /* as they began */
    uint64_t longest_tick_us[2];
} counter_history;

typedef struct server_reading {
    running_totals now;
    const snapshot *committed;
    gateway_counters gateways;
    client_census held;
    page_cache_counters cache;
    watcher_counters watching;
    authority_counters edits;
    uint64_t requests_refused;
} server_reading;

counter_history counters_start(running_totals now);
void counters_note_tick(counter_history *self, running_totals now, uint64_t busy_us);
void counters_write(const counter_history *self, const server_reading *read, bool as_metrics, buffer *out);
