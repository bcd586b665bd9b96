/* What no instance may stand on in one cell: roads, bridges and river beds, buildings and solid models. */
#pragma once

#include "stream/client.h"

/* Starts as {0}. */
typedef struct scatter_obstacles {
    area ground; /* with the widest clearance around it */
    ARRAY_OF(struct lane_piece) pieces;
    ARRAY_OF(struct footprint) footprints;
    const mission *objects; /* while they are gathered */
} scatter_obstacles;

void scatter_obstacles_free(scatter_obstacles *self);

/* Changes whenever any of them may have. */
uint64_t scatter_obstacles_revision(terrane_client *client);

/* False if the client does not know all of them yet. */
bool scatter_obstacles_gather(scatter_obstacles *self, terrane_client *client, area cell, double most_clearance_m);

bool scatter_obstacles_block(const scatter_obstacles *self, double x, double y, double clearance_m);
