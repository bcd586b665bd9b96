/* A request that needs the world file but changes no ground, on its way to a thread that may wait for the disk, and
 * back. */
#pragma once

#include "authority/intent.h"
#include "base/workers.h"

/* What the connections of one key must now be brought in line with. */
typedef struct standing {
    bool is_set;
    public_key key;
    role rights;
    const char *dismissal; /* a literal; NULL if they may stay */
} standing;

typedef struct query {
    job base;
    intent from; /* a hello gets its name and role here, and a rollback its subject */
    buffer storage;
    snapshot committed;
    uint64_t now_ms;
    int64_t time_ms;
    bool has_seat; /* a hello that takes the place of an earlier connection */

    status result;
    fault why;
    buffer reply; /* DATA where the request's row has that, and otherwise DONE's text */
    standing changed;
    uint64_t world_id; /* for a hello */
} query;
