/* What it takes to get a view, and to keep it while flying: shared by the tests and by terrane-bench. */
#pragma once

#include "simulator/simulation.h"

typedef struct join_trial {
    terrane_client *client; /* still connected, and looking from the spawn with all streams on */

    /* From the first datagram: ground to the horizon, all heights in view, all its pages, all objects, and both. */
    double horizon_ms, heights_ms, pages_ms, objects_ms, view_ms;
    uint64_t wire_bytes; /* both ways, with all headers */
} join_trial;

typedef struct join_trial_desc {
    link_conditions link;
    const uplink_desc *client; /* optional */
    bool waits_for_objects;    /* as a baseline: asks for no ground until it has them all */
    bool charges_work;         /* the clock also counts the CPU time of both sides, as if they shared one core */
} join_trial_desc;

/* Makes the object tree large, as a level's props do. Not by an edit, so only before the first client joins. */
void join_trial_add_props(simulation *sim, int count);

/* False if the view never completes. */
bool join_trial_run(simulation *sim, const join_trial_desc *desc, join_trial *out);

typedef struct flight_trial {
    double mbit_per_s;     /* to the client, with all headers */
    double detailed_share; /* of the frames: those with level 0 under the camera */
    double complete_share; /* and those that lack no page at all */
    size_t peak_memory_bytes;
} flight_trial;

typedef struct flight_trial_desc {
    double heading, metres_per_s, seconds;
    bool hides_its_course; /* as a baseline: nothing is fetched ahead */
} flight_trial_desc;

/* Flies on from the client's viewpoint, low over the ground, at 50 frames a second. */
flight_trial flight_trial_run(simulation *sim, terrane_client *client, const flight_trial_desc *desc);
