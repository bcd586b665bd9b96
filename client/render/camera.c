#include "render/camera.h"

#include "base/numbers.h"

#include <cglm/cglm.h>
#include <string.h>

#define VERTICAL_FIELD_DEGREES 60
#define SLICE_SHARE 0.996f /* of its quarter, so that a depth tells its slice beyond doubt */

/* Each slice spans a ratio of a few hundred, so depth resolves about a ten-thousandth of the distance, or better. They
 * overlap, so that rounding leaves no gap where two meet. */
static const float slice_near_m[DEPTH_SLICES] = {0.1f, 30, 9000}, slice_far_m[DEPTH_SLICES] = {30.3f, 9090, 8e6f};

void camera_direction(double bearing_degrees, double elevation_degrees, float out[3]) {
    double east, north, up, level;
    sin_cos_degrees(bearing_degrees, &east, &north);
    sin_cos_degrees(elevation_degrees, &up, &level);
    glm_vec3_copy((vec3){(float)(east * level), (float)(north * level), (float)up}, out);
}

float camera_wrap(double value, double period) {
    return (float)(value - floor(value / period) * period);
}

camera camera_make(const terrane_pose *eye, int width, int height) {
    camera self = {.eye = *eye, .width = width, .height = height};
    camera_direction(eye->heading, eye->pitch, self.forward);
    camera_direction(eye->heading, eye->pitch + 90, self.up);
    camera_direction(eye->heading + 90, 0, self.right);
    self.half_height = (float)tan(VERTICAL_FIELD_DEGREES * RADIANS_PER_DEGREE / 2);
    self.half_width = self.half_height * (float)width / (float)height;
    return self;
}

static void set_eye_in_period(const terrane_pose *eye, GLuint id, const char *name, double period) {
    glUniform3f(glGetUniformLocation(id, name), camera_wrap(eye->x, period), camera_wrap(eye->y, period),
                camera_wrap(eye->z, period));
}

void camera_set_uniforms(const camera *self, GLuint id) {
    program_set_vector(id, "eye_right", self->right);
    program_set_vector(id, "eye_up", self->up);
    program_set_vector(id, "eye_forward", self->forward);
    program_set_vector(id, "slice_near", slice_near_m);
    program_set_vector(id, "slice_far", slice_far_m);
    program_set_float(id, "slice_share", SLICE_SHARE);
    program_set_float(id, "eye_height", (float)self->eye.z);
    glUniform2f(glGetUniformLocation(id, "half_picture"), self->half_width, self->half_height);
    glUniform2f(glGetUniformLocation(id, "picture_pixels"), (float)self->width, (float)self->height);
    set_eye_in_period(&self->eye, id, "eye_in_fine_period", FINE_PERIOD_M);
    set_eye_in_period(&self->eye, id, "eye_in_wide_period", WIDE_PERIOD_M);
}

bool camera_slice_overlaps(int slice, float nearest_m, float furthest_m) {
    return nearest_m <= slice_far_m[slice] && furthest_m >= slice_near_m[slice];
}

static void set_projection(const camera *self, float near_m, float far_m, GLuint id) {
    mat4 view, projection, both;
    vec3 forward, up;
    memcpy(forward, self->forward, sizeof forward);
    memcpy(up, self->up, sizeof up);
    glm_look(GLM_VEC3_ZERO, forward, up, view);
    glm_perspective(2 * atanf(self->half_height), self->half_width / self->half_height, near_m, far_m, projection);
    glm_mat4_mul(projection, view, both);
    glUniformMatrix4fv(glGetUniformLocation(id, "projection"), 1, GL_FALSE, both[0]);
}

void camera_begin_slice(const camera *self, int slice, GLuint id) {
    set_projection(self, slice_near_m[slice], slice_far_m[slice], id);
    glDepthRange(slice / 4.0, ((float)slice + SLICE_SHARE) / 4.0);
}

void camera_begin_all_slices(const camera *self, GLuint id) {
    set_projection(self, 0.001f, slice_far_m[DEPTH_SLICES - 1], id);
    glDepthRange(0, 1);
}

float camera_depth_of(float ahead_m) {
    int slice = 0;
    while (slice + 1 < DEPTH_SLICES && ahead_m > slice_far_m[slice]) slice++;
    float near_m = slice_near_m[slice], far_m = slice_far_m[slice];
    return ((float)slice + SLICE_SHARE * (float)clamp((1 - near_m / ahead_m) * far_m / (far_m - near_m), 0, 1)) / 4;
}

bool camera_point_at(const camera *self, int x, int y, float depth, double out[3]) {
    int slice = (int)(4.0 * depth + 1e-4);
    if (slice >= DEPTH_SLICES) return false;
    double t = (4.0 * depth - slice) / SLICE_SHARE, near_m = slice_near_m[slice], far_m = slice_far_m[slice];
    double ahead_m = near_m * far_m / (far_m * (1 - t) + near_m * t);
    double right = ((2.0 * x + 1) / self->width - 1) * self->half_width;
    double up = ((2.0 * y + 1) / self->height - 1) * self->half_height;
    const double eye[] = {self->eye.x, self->eye.y, self->eye.z};
    for (int i = 0; i < 3; i++)
        out[i] = eye[i] + ahead_m * (self->forward[i] + right * self->right[i] + up * self->up[i]);
    return true;
}
