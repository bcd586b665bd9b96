/* Rigid bodies, moved by ODE, on the ground's triangles and those of solid things. */
#pragma once

#include "physics/ground_contacts.h"

typedef struct bodies bodies;

typedef enum body_state {
    BODY_MOVING,
    BODY_RESTING,
    BODY_WAITING /* held still, because the ground below or a thing nearby has not come */
} body_state;

typedef struct body_pose {
    vector centre;
    double rotation[4]; /* a unit quaternion: w, x, y, z */
} body_pose;

typedef struct body_desc {
    solid_shape shape;
    double half_size[3]; /* as in a solid */
    body_pose pose;
    vector velocity, spin;
} body_desc;

typedef struct body_view {
    uint32_t id;
    body_desc now;
    body_pose before; /* the last step */
    body_state state;
    bool is_underground; /* by way of a hole */
} body_view;

/* `around` must outlive them. */
bodies *bodies_create(environment *around);
void bodies_destroy(bodies *self);

/* Ids count from 1. Beyond PHYSICS_MAX_BODIES, the oldest body goes. One that starts in the ground is lifted out,
 * unless it is in a cave. */
uint32_t bodies_add(bodies *self, const body_desc *desc);
void bodies_clear(bodies *self);

/* Names their places for this round of the environment. */
void bodies_keep_ground(const bodies *self);

/* Lets PHYSICS_STEP_S pass, and tells whether anything moved. A body that has fallen far through a hole goes. */
bool bodies_step(bodies *self);

/* In order of their ids. The pointers are valid until the next change. */
size_t bodies_count(const bodies *self);
const body_view *bodies_at(const bodies *self, size_t index);
const body_view *bodies_find(const bodies *self, uint32_t id); /* NULL if it is gone */

/* Its pose at `share` of the way through the last step. */
body_pose body_pose_during(const body_view *self, double share);
