/* Flying by mouse and keys, at a speed that follows the height above the ground. */
#pragma once

#include "viewer/window.h"

/* Starts as {0}. */
typedef struct fly_camera {
    double pace; /* wheel steps */
} fly_camera;

/* Looking around, which is the same on foot. */
void fly_camera_turn(const window_input *input, double seconds, terrane_pose *eye);

/* Also lifts the eye out of the ground, be it flown into or raised from below. */
void fly_camera_step(fly_camera *self, const window_input *input, double seconds, const terrane_client *client,
                     terrane_pose *eye);
