/* A seeded network under the real ENet, on a clock that the caller winds, so that a bad minute takes a moment.
 *
 * ENet's socket and time calls end here while a simulator exists. So there is one at a time, on one thread, and no
 * real connection beside it. */
#pragma once

#include "net/transport.h"

/* Each direction has these on its own. Zero means none, or no limit. Shares run from 0 to 1. */
typedef struct link_conditions {
    double delay_ms;
    double mbit_per_s; /* IP and UDP headers count */
    double queue_ms;   /* what would wait longer for the bottleneck is dropped; 0 for 50 ms, or four datagrams */
    double jitter_ms;  /* up to this much later, in the same order */
    double loss;       /* of single datagrams, after they have used the bottleneck */
    double burst_loss, burst_ms;   /* for this share of the time all is lost, in bursts of this mean length */
    double reordering, reorder_ms; /* a share comes up to this much later, and is overtaken */
    double duplication;
    double large_delay_ms; /* datagrams over half full come this much later, so deltas overtake pages */
    bool is_down;
} link_conditions;

#define REFERENCE_LINK ((link_conditions){.delay_ms = 40, .mbit_per_s = 50, .loss = 0.01})

typedef struct link_counters {
    uint64_t datagrams, bytes; /* offered to the link, with IP and UDP headers */
    uint64_t overflowed;       /* datagrams that the queue had no room for */
    double queued_ms;          /* summed over the others */
} link_counters;

/* The way between the server and any number of clients, who share its bottleneck. */
typedef struct simulated_link {
    link_conditions conditions; /* may be changed at any time */
    link_counters to_server, to_clients;
} simulated_link;

typedef struct link_simulator link_simulator;

/* `now_ms` is read on every call. Destroy the transports first. */
link_simulator *link_simulator_create(const uint64_t *now_ms, uint64_t seed);
void link_simulator_destroy(link_simulator *self);

/* Lasts as long as the simulator. */
simulated_link *link_simulator_add_link(link_simulator *self, link_conditions conditions);

/* The transports of udp_transport.h, on which nobody may wait. There is one server at a time, always at one address. */
transport *link_simulator_listen(link_simulator *self);
transport *link_simulator_connect(link_simulator *self, simulated_link *way);

/* For those who call ENet themselves: the next host is made behind `way`, or with NULL as the server. */
enum { SIMULATED_SERVER_PORT = 1 };
void link_simulator_place_next_host(link_simulator *self, simulated_link *way);

/* For traffic that is not ENet's: offers the link a packet of `size` with all headers. Returns when it arrives, or
 * infinity if it is dropped or lost. It is neither reordered nor duplicated. */
double link_simulator_cross(link_simulator *self, simulated_link *way, bool to_server, size_t size);
