/* All that moves on one client: a walker, bodies, and the eye that goes with one of them. Nobody else sees any of it.
 * Time passes only when it is handed in. */
#pragma once

#include "physics/confetti.h"
#include "physics/walker.h"

#define COLLIDER_VIEW_ERROR_M 0.05
enum { COLLIDER_VIEW_REACH_M = 128 };

typedef enum eye_mode { EYE_FLIES, EYE_WALKS, EYE_FOLLOWS } eye_mode;

/* Others may read it. */
typedef struct physics_world {
    environment around;
    bodies *things;
    walker person;
    eye_mode mode;
    uint32_t followed, throws;
    uint64_t steps;
    uint64_t revision;          /* grows whenever the bodies or the collider would look different */
    uint64_t collider_revision; /* only for the collider */
    double step_share;          /* how much of the last step is to be shown */

    terrane_collider *collider; /* NULL unless it is on show */
    double collider_error_m;
    int collider_level;
    double owed_s;
    bool bodies_moved, jump_is_owed;
    vector feet_before, eye_placed;
} physics_world;

/* Destroy it before disconnecting. */
physics_world *physics_world_create(terrane_client *client);
void physics_world_destroy(physics_world *self);

/* The eye's modes, beside EYE_FLIES, which anyone may set. Following fails for a body that is gone, and ends when it
 * goes. */
void physics_world_walk(physics_world *self, const terrane_pose *eye);
bool physics_world_follow(physics_world *self, uint32_t id, terrane_pose *eye);

/* Returns the id of the first body. */
uint32_t physics_world_throw(physics_world *self, const confetti_desc *desc);
void physics_world_clear(physics_world *self);

/* Call before time passes. If something else has moved the eye, the walker starts afresh there, and following ends. */
void physics_world_notice_eye(physics_world *self, const terrane_pose *eye);

/* Asks for the ground and the things that the next step needs, and tells whether all are here. */
bool physics_world_gather(physics_world *self);

/* One step, after physics_world_gather. What has no ground yet is held still. */
void physics_world_step(physics_world *self, const walker_input *input);

/* As many steps as `seconds` of real time come to. What is left over is owed to the next call. */
void physics_world_run(physics_world *self, const walker_input *input, double seconds);

/* Moves the eye to the walker, or behind the body that it follows. Its heading and pitch stay. */
void physics_world_place_eye(physics_world *self, terrane_pose *eye);

/* A negative error turns the collider off. */
bool physics_world_show_collider(physics_world *self, double max_error_m, terrane_error *error);

/* Keeps the collider around the eye. Returns how many of its meshes are still to come. */
size_t physics_world_update_collider(physics_world *self, const terrane_pose *eye);

/* Its meshes in turn, then NULL. Start `*cursor` at 0. */
const terrane_mesh *physics_world_next_mesh(const physics_world *self, const terrane_pose *eye, int *cursor);
