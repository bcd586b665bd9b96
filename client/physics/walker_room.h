/* The room that things leave a walker. The feet are a point, and the body is a capsule that starts a step above them.
 * So whatever is lower than a step is a floor, and never a wall. */
#pragma once

#include "physics/facets.h"

#define STEP_M 0.4               /* the highest face that is stepped over */
#define STEEPEST_NORMAL_Z 0.7071 /* 45 degrees, which can still be walked */

/* Gathers all that a walker may touch within `move_m` of its feet. False if some of it has not come. */
bool walker_room_gather(facets *near, const environment *around, vector feet, double move_m);

/* The highest face under a place, or at most a step over it. Its kind is TERRANE_HOLE if there is none. */
ground_sample walker_room_floor(const facets *near, vector feet);

typedef struct room_touch {
    vector normal; /* out of the thing */
    double depth;  /* 0 if the body is clear */
} room_touch;

/* The deepest. */
room_touch walker_room_touch(const facets *near, vector feet);

/* Moves a body that is stuck in things aside or up, to where it is clear. It stays if there is no such place nearby. */
vector walker_room_unstick(const environment *around, vector feet);

typedef enum enclosure { ENCLOSURE_UNKNOWN, ENCLOSURE_NONE, ENCLOSURE_SHUT } enclosure;

/* A walker is shut in if it has things overhead and on all sides, and sees most of them from behind. */
enclosure walker_room_enclosure(const environment *around, vector feet);

/* For one who is shut in: a place beyond a wall that is near, or else on the roof. */
vector walker_room_exit(const environment *around, vector feet);
