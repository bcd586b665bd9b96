#include "render/shadow_map.h"

#include "base/numbers.h"

#include <cglm/cglm.h>

#define AHEAD_SHARE 0.7     /* of a cascade's radius, from the eye to its middle */
#define SUNWARD_REACH_M 250 /* beyond a cascade, from where things still shade it */

void shadow_map_create(shadow_map *self, gpu *device) {
    texture_format format = DEPTH_TEXTURE;
    format.filter = GL_LINEAR;
    self->depths = gpu_add_texture(device, format);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    self->framebuffer = gpu_add_framebuffer(device);
}

static cascade place(const shadow_map *self, const camera *sight, double radius_m) {
    const double eye[] = {sight->eye.x, sight->eye.y, sight->eye.z}, texel_m = 2 * radius_m / self->side;
    cascade made = {.radius_m = (float)radius_m};
    for (int axis = 0; axis < 3; axis++) {
        double of_eye = 0, ahead = 0;
        for (int i = 0; i < 3; i++) {
            of_eye += eye[i] * self->axes[axis][i];
            ahead += AHEAD_SHARE * radius_m * sight->forward[i] * self->axes[axis][i];
        }
        made.middle[axis] = (float)(round((of_eye + ahead) / texel_m) * texel_m - of_eye);
    }
    return made;
}

void shadow_map_aim(shadow_map *self, const scene *seen) {
    const thing_quality *effort = &seen->effort->things;
    const float *sun = seen->weather.to_sun;
    self->is_drawn = false;
    self->side = MIN(effort->shadow_side, 256 * (seen->lines / 180 + 1));
    glm_vec3_copy((vec3){sun[0], sun[1], sun[2]}, self->axes[2]);
    glm_vec3_normalize_to(sun[2] < 0.9999f ? (vec3){-sun[1], sun[0], 0} : GLM_XUP, self->axes[0]);
    glm_vec3_cross(self->axes[2], self->axes[0], self->axes[1]);
    for (self->count = 0; sun[2] > -0.02f && self->count < MAX_CASCADES && effort->shadow_radii_m[self->count] > 0;) {
        self->cascades[self->count] = place(self, &seen->sight, effort->shadow_radii_m[self->count]);
        self->count++;
    }
}

unsigned shadow_map_find_cascades(const shadow_map *self, const float middle[3], float radius_m, float detail_m) {
    float along[3];
    for (int i = 0; i < 3; i++)
        along[i] = middle[0] * self->axes[i][0] + middle[1] * self->axes[i][1] + middle[2] * self->axes[i][2];
    unsigned found = 0;
    for (int i = 0; i < self->count; i++) {
        const cascade *each = &self->cascades[i];
        float x = along[0] - each->middle[0], y = along[1] - each->middle[1], z = along[2] - each->middle[2];
        float reach_m = each->radius_m + radius_m;
        if (x * x + y * y < reach_m * reach_m && z > -reach_m && z < reach_m + SUNWARD_REACH_M &&
            detail_m * (float)self->side > 3 * each->radius_m)
            found |= 1u << i;
    }
    return found;
}

static void clear(shadow_map *self) {
    glBindFramebuffer(GL_FRAMEBUFFER, self->framebuffer);
    if (self->allocated_width != self->side * self->count) {
        self->allocated_width = self->side * self->count;
        gpu_allocate(self->depths, self->allocated_width, self->side, 1);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_TEXTURE_2D, self->depths->id, 0);
        glDrawBuffers(1, &(GLenum){GL_NONE});
        glReadBuffer(GL_NONE);
    }
    glClear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    self->is_drawn = true;
}

static float half_depth_m(const cascade *self) {
    return 2 * self->radius_m + 2 * SUNWARD_REACH_M;
}

void shadow_map_begin(shadow_map *self, int index, GLuint id) {
    if (!self->is_drawn) clear(self);
    const cascade *own = &self->cascades[index];
    mat4 projection = GLM_MAT4_IDENTITY_INIT;
    for (int axis = 0; axis < 3; axis++) {
        float scale = axis < 2 ? 1 / own->radius_m : -1 / half_depth_m(own);
        for (int i = 0; i < 3; i++) projection[i][axis] = scale * self->axes[axis][i];
        projection[3][axis] = -scale * own->middle[axis];
    }
    glUniformMatrix4fv(glGetUniformLocation(id, "projection"), 1, GL_FALSE, projection[0]);
    glViewport(index * self->side, 0, self->side, self->side);
    glDepthRange(0, 1);
}

unsigned shadow_map_option(const shadow_map *self) {
    return self->is_drawn ? WITH_SHADOWS : 0;
}

void shadow_map_bind(const shadow_map *self, GLuint id) {
    if (!self->is_drawn) return;
    float half_depths[MAX_CASCADES] = {0};
    for (int i = 0; i < self->count; i++) half_depths[i] = half_depth_m(&self->cascades[i]);
    gpu_bind_texture(id, "sun_depths", self->depths);
    glUniformMatrix3fv(glGetUniformLocation(id, "sun_axes"), 1, GL_FALSE, self->axes[0]);
    glUniform4fv(glGetUniformLocation(id, "cascades"), MAX_CASCADES, self->cascades[0].middle);
    program_set_vector(id, "cascade_half_depths", half_depths);
    program_set_int(id, "cascade_count", self->count);
    program_set_float(id, "cascade_side", (float)self->side);
}
