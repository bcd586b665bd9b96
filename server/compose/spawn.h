/* Where a client starts. */
#pragma once

#include "compose/snapshot.h"

typedef struct spawn {
    double x, y, z, heading, pitch;
} spawn;

/* The first SpawnSphere; without one, a view over the largest stamp. Always above the ground. */
spawn spawn_choose(const snapshot *source);
