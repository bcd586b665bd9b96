/* A real connection that asks for the pages that a viewer on the ground would, and edits, but decodes nothing. */
#pragma once

#include "swarm_route.h"

#include "net/session.h"

enum { DAB_RADIUS_M = 20, DAB_RISE_M = 1, DRONE_MAX_OPEN_DABS = 256 };

typedef struct duration_list {
    double *items;
    size_t count, capacity;
} duration_list;

/* Summed over all drones. */
typedef struct drone_totals {
    uint64_t joined, dropped, pages, deltas, bytes, pages_awaited;
    uint64_t dabs_open, dabs_refused;
    duration_list confirmed_ms;
    fault first_drop, first_refusal;
} drone_totals;

/* Set the first three, and the rest to zero. */
typedef struct drone {
    transport *network;
    identity key;
    drone_totals *totals;

    session *talk;
    bool has_joined, is_dropped, has_news;
    rect watched[PAGE_LEVELS];
    uint64_t awaited[PAGE_LEVELS]; /* a bit for each page, wrapping around every eight */
    uint64_t last_ticket, last_request, answered_count;
    double *dab_sent_s; /* a ring, by request */
} drone;

void drone_take_event(drone *self, const transport_event *event);
void drone_drop(drone *self, const char *reason);
void drone_free(drone *self);

static inline bool drone_is_ready(const drone *self) {
    return self->has_joined && !self->is_dropped;
}

/* These only while it is ready. A dab counts as refused if too many before it have no answer yet. */
void drone_move(drone *self, place eye, double visible_m);
void drone_show_itself(drone *self, place eye);
bool drone_dab(drone *self, place centre);
