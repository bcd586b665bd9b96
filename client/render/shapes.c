#include "render/shapes.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

extern const char embedded_shape_vert[], embedded_shape_frag[], embedded_line_vert[], embedded_line_frag[];

/* Every shape is a box with rounded edges, whose faces are grids of this many vertices a side (shaders/shape.vert). */
enum { FACE_SIDE = 10, FACE_CELLS = (FACE_SIDE - 1) * (FACE_SIDE - 1), SOLID_INDICES = 6 * FACE_CELLS * 6 };

typedef struct solid_instance {
    float position[4], rotation[4], half_size[3], rounding, color[4];
} solid_instance;

typedef struct wire_vertex {
    float position[4], color[4];
} wire_vertex;

static GLuint create_array(GLuint attributes, GLuint divisor) {
    GLuint array;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    for (GLuint i = 0; i < attributes; i++) {
        glEnableVertexAttribArray(i);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer */
        glVertexAttribPointer(i, 4, GL_FLOAT, GL_FALSE, (GLsizei)(16 * attributes), (void *)(16 * (uintptr_t)i));
        glVertexAttribDivisor(i, divisor);
    }
    return array;
}

status shapes_create(shapes *self, fault *why) {
    glGenBuffers(1, &self->vertices);
    glGenBuffers(1, &self->indices);
    glBindBuffer(GL_ARRAY_BUFFER, self->vertices);
    self->wire_array = create_array(2, 0);
    self->solid_array = create_array(4, 1);
    GLushort indices[SOLID_INDICES];
    const int corners[] = {0, 1, FACE_SIDE + 1, 0, FACE_SIDE + 1, FACE_SIDE};
    for (int i = 0; i < SOLID_INDICES; i++) {
        int face = i / 6 / FACE_CELLS, cell = i / 6 % FACE_CELLS;
        indices[i] = (GLushort)((face * FACE_SIDE + cell / (FACE_SIDE - 1)) * FACE_SIDE + cell % (FACE_SIDE - 1) +
                                corners[i % 6]);
    }
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, self->indices);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
    TRY(program_create(&self->solids, "shape", embedded_shape_vert, embedded_shape_frag, why));
    return program_create(&self->wires, "line", embedded_line_vert, embedded_line_frag, why);
}

void shapes_destroy(shapes *self) {
    program_destroy(&self->solids);
    program_destroy(&self->wires);
    glDeleteBuffers(2, (GLuint[]){self->indices, self->vertices});
    glDeleteVertexArrays(2, (GLuint[]){self->solid_array, self->wire_array});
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
                        frame_cost *cost) {
    GLuint id = scene_use_program(seen, &self->solids, 0);
    relief_bind(light, seen, id);
    glBindVertexArray(self->solid_array);
    glBindBuffer(GL_ARRAY_BUFFER, self->vertices);
    solid_instance *instances = memory_alloc(frame->shape_count, sizeof *instances);
    glEnable(GL_CULL_FACE);
    for (int slice = 0; slice < DEPTH_SLICES; slice++) {
        size_t count = gather_solids(frame, &seen->sight, slice, instances);
        if (!count) continue;
        camera_begin_slice(&seen->sight, slice, id);
        glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *instances), instances, GL_STREAM_DRAW);
        glDrawElementsInstanced(GL_TRIANGLES, SOLID_INDICES, GL_UNSIGNED_SHORT, NULL, (GLsizei)count);
        cost->spent.draw_calls++;
        cost->spent.triangles += count * SOLID_INDICES / 3;
    }
    glDisable(GL_CULL_FACE);
    free(instances);
}

void shapes_draw_lines(shapes *self, const frame_desc *frame, const scene *seen, frame_cost *cost) {
    size_t count = 2 * frame->line_count;
    wire_vertex *vertices = memory_alloc(count, sizeof *vertices);
    for (size_t i = 0; i < count; i++) {
        const render_line *each = &frame->lines[i / 2];
        from_eye(&seen->sight, i % 2 ? each->to : each->from, vertices[i].position);
        memcpy(vertices[i].color, each->color, sizeof each->color);
    }
    GLuint id = scene_use_program(seen, &self->wires, 0);
    glBindVertexArray(self->wire_array);
    glBindBuffer(GL_ARRAY_BUFFER, self->vertices);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *vertices), vertices, GL_STREAM_DRAW);
    free(vertices);
    glDepthMask(GL_FALSE);
    for (int slice = 0; slice < DEPTH_SLICES; slice++) {
        camera_begin_slice(&seen->sight, slice, id);
        glDrawArrays(GL_LINES, 0, (GLsizei)count);
        cost->spent.draw_calls++;
    }
    glDepthMask(GL_TRUE);
}
