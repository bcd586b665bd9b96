#include "render/clipmap.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "render/rings.h"

#include <math.h>

extern const char embedded_ground_vert[], embedded_ground_frag[];

enum { PATCH_VERTEX_SIDE = PATCH_CELLS + 1, PATCH_INDEX_COUNT = 6 * PATCH_CELLS * PATCH_CELLS };

/* An index is the vertex: the shader turns it into a column and a row. Cells split from south-west to north-east. */
static void upload_indices(void) {
    GLushort indices[PATCH_INDEX_COUNT], *next = indices;
    const int corners[] = {0, 1, PATCH_VERTEX_SIDE + 1, 0, PATCH_VERTEX_SIDE + 1, PATCH_VERTEX_SIDE};
    for (int cell = 0; cell < PATCH_CELLS * PATCH_CELLS; cell++) {
        int south_west = cell / PATCH_CELLS * PATCH_VERTEX_SIDE + cell % PATCH_CELLS;
        for (int i = 0; i < 6; i++) *next++ = (GLushort)(south_west + corners[i]);
    }
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
}

status clipmap_create(clipmap *self, fault *why) {
    self->visible = memory_alloc(1, sizeof *self->visible);
    glGenVertexArrays(1, &self->vertex_array);
    glGenBuffers(1, &self->indices);
    glGenBuffers(1, &self->instances);
    glBindVertexArray(self->vertex_array);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, self->indices);
    upload_indices();
    glBindBuffer(GL_ARRAY_BUFFER, self->instances);
    glEnableVertexAttribArray(0);
    glVertexAttribIPointer(0, 3, GL_INT, sizeof(patch), NULL);
    glVertexAttribDivisor(0, 1);

    TRY(program_create("ground", embedded_ground_vert, embedded_ground_frag, &self->program, why));
    glUseProgram(self->program);
    glUniform1i(glGetUniformLocation(self->program, "ring_cells"), RING_CELLS);
    glUniform2f(glGetUniformLocation(self->program, "blend_cells"), BLEND_START_CELLS, BLEND_END_CELLS);
    return STATUS_OK;
}

void clipmap_destroy(clipmap *self) {
    glDeleteProgram(self->program);
    glDeleteBuffers(2, (GLuint[]){self->indices, self->instances});
    glDeleteVertexArrays(1, &self->vertex_array);
    free(self->visible);
}

static float wrap(double value, double period) {
    return (float)(value - floor(value / period) * period);
}

/* Corners go to the GPU as whole metres from the metre that the eye is in. That is exact at any distance from the
 * origin, and gives a vertex the same bits in both rings that share it. */
static void set_ring_uniforms(const clipmap *self, const scene *seen) {
    GLint corners[TERRANE_LEVELS][2], texels[TERRANE_LEVELS][4];
    GLfloat eye_texels[TERRANE_LEVELS][2], clearance[TERRANE_LEVELS];
    const double eye[] = {seen->eye.x, seen->eye.y};
    int count = seen->view.level_count;
    for (int level = 0; level < count; level++) {
        const int64_t corner[] = {self->visible->rings[level].x, self->visible->rings[level].y};
        for (int axis = 0; axis < 2; axis++) {
            corners[level][axis] = (GLint)(corner[axis] * (1 << level) - (int64_t)floor(eye[axis]));
            texels[level][axis] = (GLint)floor_remainder(corner[axis], TEXTURE_SIDE);
            texels[level][2 + axis] = (GLint)floor_remainder(corner[axis] / 2, TEXTURE_SIDE);
            eye_texels[level][axis] = wrap(eye[axis] / (1 << level), TEXTURE_SIDE);
        }
        clearance[level] = (float)seen->view.clearance[level];
    }
    GLuint program = self->program;
    glUniform2iv(glGetUniformLocation(program, "ring_corner"), count, corners[0]);
    glUniform4iv(glGetUniformLocation(program, "ring_texel"), count, texels[0]);
    glUniform2fv(glGetUniformLocation(program, "eye_texel"), count, eye_texels[0]);
    glUniform1fv(glGetUniformLocation(program, "clearance"), count, clearance);
    glUniform1i(glGetUniformLocation(program, "finest_level"), seen->view.finest_level);
    glUniform1i(glGetUniformLocation(program, "coarsest_level"), count - 1);
    glUniform2f(glGetUniformLocation(program, "eye_fraction"), wrap(eye[0], 1), wrap(eye[1], 1));
    glUniform2f(glGetUniformLocation(program, "eye_in_fine_period"), wrap(eye[0], FINE_PERIOD_M),
                wrap(eye[1], FINE_PERIOD_M));
    glUniform2f(glGetUniformLocation(program, "eye_in_wide_period"), wrap(eye[0], WIDE_PERIOD_M),
                wrap(eye[1], WIDE_PERIOD_M));
}

static void draw_ranges(const clipmap *self, const scene *seen, render_counters *counters) {
    for (int i = 0; i < DEPTH_RANGE_COUNT; i++) {
        const depth_range *range = &self->visible->ranges[i];
        if (!range->count) continue;
        float projection[4][4];
        rings_projection(seen, range, projection);
        glUniformMatrix4fv(glGetUniformLocation(self->program, "projection"), 1, GL_FALSE, projection[0]);
        glDepthRange((double)i / (DEPTH_RANGE_COUNT + 1), (double)(i + 1) / (DEPTH_RANGE_COUNT + 1));
        glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(range->count * sizeof(patch)), range->patches, GL_STREAM_DRAW);
        glDrawElementsInstanced(GL_TRIANGLES, PATCH_INDEX_COUNT, GL_UNSIGNED_SHORT, NULL, (GLsizei)range->count);
        counters->draw_calls++;
        counters->triangles += range->count * (PATCH_INDEX_COUNT / 3);
    }
    glDepthRange(0, 1);
}

void clipmap_draw(clipmap *self, const scene *seen, const height_textures *heights, const materials *surfaces,
                  render_counters *counters) {
    if (!seen->view.level_count) return;
    rings_select(seen, heights, self->visible);
    glUseProgram(self->program);
    scene_set_uniforms(seen, self->program);
    set_ring_uniforms(self, seen);
    glUniform1i(glGetUniformLocation(self->program, "mode"), (GLint)seen->mode);
    program_bind_texture(self->program, "heights", 0, GL_TEXTURE_2D_ARRAY, heights->heights);
    program_bind_texture(self->program, "slopes", 1, GL_TEXTURE_2D_ARRAY, heights->slopes);
    materials_bind(surfaces, self->program, 2);

    glBindVertexArray(self->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, self->instances);
    glEnable(GL_CULL_FACE);
    draw_ranges(self, seen, counters);
    glDisable(GL_CULL_FACE);
}
