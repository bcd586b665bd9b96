/* Many real connections from one thread, moving and editing. */
#pragma once

#include "swarm_witness.h"

typedef struct swarm_desc {
    udp_address server_address;
    identity key;
    size_t client_count, witness_count, editor_count; /* witnesses and editors are among the clients, and distinct */
    double side_m, speed_m_per_s, dabs_per_s;
    bool shows_presence;
    bool has_many_keys; /* each drone makes its own, and so has its own allowance of edits */
} swarm_desc;

typedef struct swarm {
    swarm_desc desc;
    drone_totals totals;
    duration_list seen_ms; /* of the dabs that witnesses have timed */
    witness *witnesses;
    double awaited_page_seconds;

    route_area square; /* around the world's spawn point */
    double visible_m;
    drone *drones;
    size_t drone_count, started_count;
    double now_s, moving_since_s, editing_since_s; /* the last two are 0 while that is not so */
    uint64_t moves_made, dabs_made, flushes_made;
} swarm;

swarm *swarm_create(const swarm_desc *desc);
void swarm_destroy(swarm *self);

/* Connects as fast as the server streams the views, and returns when all have theirs, or have been turned away. They
 * are moving from the start. */
status swarm_join(swarm *self, fault *why);

void swarm_edit(swarm *self, double seconds);

/* Stops everyone, and waits for the last answers and for the witnesses' verdicts. */
void swarm_settle(swarm *self);
