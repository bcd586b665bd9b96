/* A person on the ground. The feet are a point on the level-0 triangles. */
#pragma once

#include "physics/environment.h"

#define EYE_HEIGHT_M 1.8

typedef enum walker_state {
    WALKER_WAITING, /* held still, because the ground below has not come */
    WALKER_STANDING,
    WALKER_SLIDING,
    WALKER_FALLING,
    WALKER_SWIMMING
} walker_state;

typedef struct walker_input {
    double heading;
    double forward, right, rise; /* from -1 to 1; rising is for swimmers */
    bool runs, jumps;
} walker_input;

/* Starts as {0} with `feet` set. One who starts in the ground is lifted out. */
typedef struct walker {
    vector feet, velocity;
    walker_state state;

    bool is_underground; /* by way of a hole, so the surface is overhead */
    double slide_mark_m; /* the height at which a slide last made headway */
    int wedged_steps;
} walker;

/* Lets PHYSICS_STEP_S pass. */
void walker_step(walker *self, const walker_input *input, const environment *around);

const char *walker_state_name(walker_state state);
