/* Flying by mouse and keys, at a speed that follows the height above the ground. */
#pragma once

#include "viewer/window.h"

/* Looking around, which is the same on foot. */
void fly_camera_turn(const window_input *input, double seconds, terrane_pose *eye);

/* Also lifts the eye out of the ground, be it flown into or raised from below. `pace` counts wheel steps, from 0. */
void fly_camera_step(double *pace, const window_input *input, double seconds, const terrane_client *client,
                     terrane_pose *eye);
