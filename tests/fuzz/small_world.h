/* A real server on a small world, afresh for each input, over the simulator's network. */
#pragma once

#include "fuzz.h"
#include "simulator/simulation.h"

/* The ids of its objects. */
enum { SMALL_GROUP = 1, SMALL_LEVEL, SMALL_ROCK, SMALL_RANGE, SMALL_HILL, SMALL_MAP, SMALL_PATHS };

/* A key that has that role there. */
identity small_world_key(role rights);

simulation *small_world_start(void);

/* If there were edits, requires that the world file opens again with the same objects and the same ground. */
void small_world_stop(simulation *self);

/* False for text that would have the server erode a generator, which takes seconds and reads nothing of the input. */
bool small_world_is_quick(bytes text);
