#include "render/scene.h"

#include "base/clock.h"
#include "base/numbers.h"

GLuint scene_use_program(const scene *self, program_kind which, unsigned options) {
    GLuint id = program_use(&self->device->programs[which], options);
    camera_set_uniforms(&self->sight, id);
    air_set_uniforms(&self->weather, id);
    const terrane_pose *eye = &self->sight.eye, *centre = &self->centre.eye;
    glUniform3f(glGetUniformLocation(id, "eye_from_centre"), (float)(eye->x - centre->x), (float)(eye->y - centre->y),
                (float)(eye->z - centre->z));
    program_set_int(id, "mode", (int)self->mode);
    program_set_int(id, "coarsest_level", self->view.level_count - 1);
    gpu_bind_texture(id, "variation", self->variation);
    return id;
}

unsigned scene_cloud_option(const scene *self) {
    return self->weather.cloud_cover > 0 ? WITH_CLOUDS : 0;
}

bool scene_may_upload(frame_cost *cost, size_t size) {
    bool fits = !cost->is_limited || cost->spent.bytes_uploaded + size <= cost->upload_limit;
    if (fits) cost->spent.bytes_uploaded += size;
    cost->has_left_work |= !fits;
    return fits;
}

void scene_start_timing(frame_cost *cost) {
    cost->deadline_s = clock_seconds() + cost->spare_ms / 1000;
}

bool scene_has_time(frame_cost *cost) {
    bool has_time = !cost->is_limited || clock_seconds() < cost->deadline_s;
    cost->has_left_work |= !has_time;
    return has_time;
}

float scene_focal_pixels(const scene *self) {
    return (float)MIN(self->lines, 1080) / (2 * self->sight.half_height);
}

void scene_cover_screen(GLuint id, GLenum test, float depth, frame_cost *cost) {
    program_set_float(id, "screen_depth", depth);
    glDepthRange(0, 1);
    glDepthFunc(test);
    glDepthMask(GL_FALSE);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDepthMask(GL_TRUE);
    glDepthFunc(GL_LEQUAL);
    cost->spent.draw_calls++;
}
