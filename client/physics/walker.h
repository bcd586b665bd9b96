/* A person on the ground and among things. The feet are a point on their triangles. */
#pragma once

#include "physics/environment.h"

#define EYE_HEIGHT_M 1.8

typedef enum walker_state {
    WALKER_WAITING, /* held still, because the ground below or a thing nearby has not come */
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

/* Starts as {0} with `feet` set. One who starts in the ground is lifted out, unless that is in a cave. */
typedef struct walker {
    vector feet, velocity;
    walker_state state;

    bool is_underground; /* by way of a hole, so the surface is overhead */
    bool has_begun, is_shut_in;
    bool is_on_thing, is_propped; /* by the feet; by the body alone, as in a cleft */
    double slide_mark_m;          /* the height at which a slide last made headway */
    int wedged_steps;
} walker;

/* Lets PHYSICS_STEP_S pass. */
void walker_step(walker *self, const walker_input *input, const environment *around);

const char *walker_state_name(walker_state state);
