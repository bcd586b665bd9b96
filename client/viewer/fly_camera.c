#include "viewer/fly_camera.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "editor/viewport.h"

#include <math.h>

#define DEGREES_PER_POINT 0.18
#define TURN_DEGREES_PER_S 70.0
#define WALKING_M_PER_S 5.0
#define HEIGHTS_PER_S 1.0 /* the ground then slides by at the same pace in the picture, at any height */
#define LOWEST_EYE_M 0.5

void fly_camera_turn(const window_input *input, double seconds, terrane_pose *eye) {
    double right = (input->drag_x[0] + input->drag_x[1]) * DEGREES_PER_POINT +
                   window_axis(input, KEY_TURN_RIGHT, KEY_TURN_LEFT) * TURN_DEGREES_PER_S * seconds;
    double up = window_axis(input, KEY_LOOK_UP, KEY_LOOK_DOWN) * TURN_DEGREES_PER_S * seconds -
                (input->drag_y[0] + input->drag_y[1]) * DEGREES_PER_POINT;
    eye->heading = fmod(eye->heading + right, 360);
    eye->pitch = clamp(eye->pitch + up, -90, 90);
}

void fly_camera_step(double *pace, const window_input *input, double seconds, const terrane_client *client,
                     terrane_pose *eye) {
    *pace = clamp(*pace + input->wheel, -12, 16);
    double ground = eye->z;
    viewport_ground(client, 0, eye->x, eye->y, &ground);
    double speed = (WALKING_M_PER_S + HEIGHTS_PER_S * MAX(eye->z - ground, 0.0)) * exp2(*pace / 4) *
                   (input->held[KEY_FAST] ? 4 : 1) / (input->held[KEY_SLOW] ? 4 : 1);

    double forward = window_axis(input, KEY_FORWARD, KEY_BACK), right = window_axis(input, KEY_RIGHT, KEY_LEFT);
    double rise = window_axis(input, KEY_RISE, KEY_SINK),
           length = sqrt(forward * forward + right * right + rise * rise);
    if (length > 0) {
        double heading = eye->heading * RADIANS_PER_DEGREE, pitch = eye->pitch * RADIANS_PER_DEGREE;
        double step = speed * seconds / length, level = forward * cos(pitch);
        eye->x = WITHIN_WORLD(eye->x + step * (level * sin(heading) + right * cos(heading)));
        eye->y = WITHIN_WORLD(eye->y + step * (level * cos(heading) - right * sin(heading)));
        eye->z = WITHIN_WORLD(eye->z + step * (forward * sin(pitch) + rise));
    }
    /* A coarse level fills in valleys, so it may stop a flight but never moves an eye that stands still. */
    int level = viewport_ground(client, terrane_finest_level(client), eye->x, eye->y, &ground);
    if (level <= 0 || (level < TERRANE_LEVELS && length > 0)) eye->z = MAX(eye->z, ground + LOWEST_EYE_M);
}
