#include "render/shapes.h"

#include <math.h>
#include <string.h>

/* Every shape is a box with rounded edges, whose faces are grids of this many vertices a side (shaders/shape.vert). */
enum { FACE_SIDE = 10, FACE_CELLS = (FACE_SIDE - 1) * (FACE_SIDE - 1), SOLID_INDICES = 6 * FACE_CELLS * 6 };

typedef struct solid_instance {
    float position[4], rotation[4], half_size[3], rounding, color[4];
} solid_instance;

typedef struct wire_vertex {
    float position[4], color[4];
} wire_vertex;

void shapes_create(shapes *self, gpu *device) {
    self->wire_array = gpu_add_vertex_array(device, 2, 0, 0);
    self->solid_array = gpu_add_vertex_array(device, 4, 0, 1);
    gpu_add_grids(device, FACE_SIDE, 6);
}

/* Writes the place relative to the eye, and returns how far ahead it is. */
static float from_eye(const camera *sight, const double place[3], float out[3]) {
    const double eye[] = {sight->eye.x, sight->eye.y, sight->eye.z};
    float ahead_m = 0;
    for (int i = 0; i < 3; i++) {
        out[i] = (float)(place[i] - eye[i]);
        ahead_m += out[i] * sight->forward[i];
    }
    return ahead_m;
}

static size_t gather_solids(const frame_desc *frame, const camera *sight, int slice, solid_instance *out) {
    size_t count = 0;
    for (const render_shape *each = frame->shapes; each < frame->shapes + frame->shape_count; each++) {
        solid_instance *next = &out[count];
        const float *half = each->half_size;
        float ahead_m = from_eye(sight, each->position, next->position), reach_m = half[0] + half[1] + half[2];
        memcpy(next->rotation, each->rotation, sizeof each->rotation);
        memcpy(next->half_size, half, sizeof each->half_size);
        memcpy(next->color, each->color, sizeof each->color);
        next->rounding = fminf(fminf(half[0], half[1]), half[2]) * (each->kind == SHAPE_BOX ? 0.05f : 1);
        count += camera_slice_overlaps(slice, ahead_m - reach_m, ahead_m + reach_m);
    }
    return count;
}

void shapes_draw_solids(shapes *self, const frame_desc *frame, const scene *seen, const relief *light,
                        const shadow_map *shadows) {
    GLuint id = scene_use_program(seen, PROGRAM_SHAPE, shadow_map_option(shadows));
    shadow_map_bind(shadows, id);
    relief_bind(light, seen, id);
    SCOPED_MEMORY solid_instance *instances = memory_alloc(frame->shape_count, sizeof *instances);
    glEnable(GL_CULL_FACE);
    for (int slice = 0; slice < DEPTH_SLICES; slice++) {
        size_t count = gather_solids(frame, &seen->sight, slice, instances);
        if (!count) continue;
        camera_begin_slice(&seen->sight, slice, id);
        gpu_stream_vertices(seen->device, self->solid_array, instances, count * sizeof *instances);
        glDrawElementsInstanced(GL_TRIANGLES, SOLID_INDICES, GL_UNSIGNED_SHORT, NULL, (GLsizei)count);
        seen->cost->spent.draw_calls++;
        seen->cost->spent.triangles += count * SOLID_INDICES / 3;
    }
    glDisable(GL_CULL_FACE);
}

void shapes_draw_lines(shapes *self, const frame_desc *frame, const scene *seen) {
    size_t count = 2 * frame->line_count;
    SCOPED_MEMORY wire_vertex *vertices = memory_alloc(count, sizeof *vertices);
    for (size_t i = 0; i < count; i++) {
        const render_line *each = &frame->lines[i / 2];
        from_eye(&seen->sight, i % 2 ? each->to : each->from, vertices[i].position);
        memcpy(vertices[i].color, each->color, sizeof each->color);
    }
    GLuint id = scene_use_program(seen, PROGRAM_LINE, 0);
    gpu_stream_vertices(seen->device, self->wire_array, vertices, count * sizeof *vertices);
    glDepthMask(GL_FALSE);
    for (int slice = 0; slice < DEPTH_SLICES; slice++) {
        camera_begin_slice(&seen->sight, slice, id);
        glDrawArrays(GL_LINES, 0, (GLsizei)count);
        seen->cost->spent.draw_calls++;
    }
    glDepthMask(GL_TRUE);
}
