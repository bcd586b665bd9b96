/* The keys of the physics world, and its passage through real time. */
#pragma once

#include "physics/physics_world.h"
#include "viewer/window.h"

/* Moves the eye if it walks or follows. */
void play_controls_step(physics_world *play, const window_input *input, double seconds, terrane_pose *eye);

/* A few words for the status line; "" while flying among no bodies. */
void play_controls_describe(const physics_world *play, char *text, size_t size);
