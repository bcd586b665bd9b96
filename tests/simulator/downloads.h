/* Sessions that do nothing but move one packed page again and again, to measure the transfer alone. */
#pragma once

#include "net/session.h"
#include "simulator/link_simulator.h"
#include "simulator/tcp_flow.h"

enum { DOWNLOADS_MAX = 16, DOWNLOAD_TRIAL_PAGE_BYTES = 9000 };

typedef struct download_end {
    struct download *whole;
    transport *network;
    session *talk; /* NULL until it has connected, and after it is lost */
    identity key;
} download_end;

typedef struct download {
    struct downloads *all;
    download_end client, server;
    bool is_upload;        /* may be set before it has begun */
    uint64_t wanted_bytes; /* raise it to go on after a pause */
    uint64_t queued_bytes, arrived_bytes;
    uint64_t first_queued_us, last_arrived_us;
    bool has_failed; /* it was disconnected, or a page came altered or out of turn */
} download;

typedef struct downloads {
    uint64_t now_ms, step_ms;
    link_simulator *network; /* NULL over real UDP */
    transport *server;
    bytes page;
    download items[DOWNLOADS_MAX];
    size_t count;
    tcp_flow *rival; /* may be set at any time; it is run and destroyed with the rest */
    uint64_t rival_bytes;
} downloads;

/* `page` must outlive the result. */
downloads *downloads_simulate(bytes page, uint64_t seed);
download *downloads_add(downloads *self, simulated_link *way, uint64_t wanted_bytes);

/* One download between two real transports, which it takes over. */
downloads *downloads_over(bytes page, transport *server, transport *client, uint64_t wanted_bytes);

void downloads_destroy(downloads *self);

void downloads_run(downloads *self, uint64_t duration_ms);

/* Until each is complete or has failed, or the time is up. True if all are complete. */
bool downloads_finish(downloads *self, uint64_t patience_ms);

/* Of page bytes, from the first that was handed over to the last that arrived. */
double download_mbit_per_s(const download *self);
