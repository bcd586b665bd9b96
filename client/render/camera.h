/* Where a picture is seen from. The GPU sees everything relative to the eye. */
#pragma once

#include "render/program.h"

#include <terrane.h>

/* Every pattern's period divides one of these, so texture coordinates stay small and the ground looks the same far
 * from the origin. */
enum { FINE_PERIOD_M = 4096, WIDE_PERIOD_M = 131072 };

/* 24 bits of depth cannot span 0.1 m to hundreds of kilometres at once, and OpenGL 3.3 has no reversed float depth. So
 * the picture is drawn in slices, each with its own quarter of the depth buffer. The last quarter is the sky's. */
enum { DEPTH_SLICES = 3 };

typedef struct camera {
    terrane_pose eye;
    float right[3], up[3], forward[3];
    float half_width, half_height; /* of the picture, one metre ahead */
    int width, height;             /* in samples */
} camera;

camera camera_make(const terrane_pose *eye, int width, int height);
void camera_set_uniforms(const camera *self, GLuint id);

/* Whether a slice holds anything between these distances ahead. */
bool camera_slice_overlaps(int slice, float nearest_m, float furthest_m);

/* Sets the depth range, and `projection` of the current program. */
void camera_begin_slice(const camera *self, int slice, GLuint id);

/* The same for a program that writes its own depths. It cuts off next to nothing near the eye. */
void camera_begin_all_slices(const camera *self, GLuint id);

/* What the depth buffer holds for a point this far ahead. */
float camera_depth_of(float ahead_m);

/* The point in the world that the middle of a sample, counted from the bottom left, shows at a depth. False for sky. */
bool camera_point_at(const camera *self, int x, int y, float depth, double out[3]);

/* A unit vector; bearing 0 is north, and 90 east. */
void camera_direction(double bearing_degrees, double elevation_degrees, float out[3]);

/* From 0 up to `period`. */
float camera_wrap(double value, double period);
