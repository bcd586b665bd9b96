#include "render/clipmap.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "render/rings.h"

#include <math.h>

extern const char embedded_clipmap_vert[], embedded_clipmap_frag[];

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
    return program_create(&self->triangles, "clipmap", embedded_clipmap_vert, embedded_clipmap_frag, why);
}

void clipmap_destroy(clipmap *self) {
    program_destroy(&self->triangles);
    glDeleteBuffers(2, (GLuint[]){self->indices, self->instances});
    glDeleteVertexArrays(1, &self->vertex_array);
    free(self->visible);
}

/* Corners go to the GPU as whole metres from the metre that the centre is in. That is exact at any distance from the
 * origin, and gives a vertex the same bits in both rings that share it. */
static void set_ring_uniforms(const clipmap *self, const scene *seen, int side, GLuint id) {
    GLint corners[TERRANE_LEVELS][2], texels[TERRANE_LEVELS][4];
    GLfloat clearance[TERRANE_LEVELS];
    const double centre[] = {seen->centre.eye.x, seen->centre.eye.y};
    int count = seen->view.level_count, cells = seen->effort->ring_cells;
    for (int level = 0; level < count; level++) {
        const int64_t corner[] = {self->visible->rings[level].x, self->visible->rings[level].y};
        for (int axis = 0; axis < 2; axis++) {
            corners[level][axis] = (GLint)(corner[axis] * (1 << level) - (int64_t)floor(centre[axis]));
            texels[level][axis] = (GLint)floor_remainder(corner[axis], side);
            texels[level][2 + axis] = (GLint)floor_remainder(corner[axis] / 2, side);
        }
        clearance[level] = (float)seen->view.clearance[level];
    }
    glUniform2iv(glGetUniformLocation(id, "ring_corner"), count, corners[0]);
    glUniform4iv(glGetUniformLocation(id, "ring_texel"), count, texels[0]);
    glUniform1fv(glGetUniformLocation(id, "clearance"), count, clearance);
    glUniform2f(glGetUniformLocation(id, "centre_fraction"), camera_wrap(centre[0], 1), camera_wrap(centre[1], 1));
    glUniform2f(glGetUniformLocation(id, "blend_cells"), (float)rings_blend_start(cells),
                (float)rings_blend_end(cells));
    program_set_int(id, "ring_cells", cells);
    program_set_int(id, "texture_side", side);
}

void clipmap_draw(clipmap *self, const scene *seen, const page_texture *heights, frame_cost *cost) {
    rings_select(seen, heights, self->visible);
    cost->spent.rings = (uint64_t)self->visible->ring_count;
    bool is_marked = seen->mode == DRAW_WIREFRAME || seen->mode == DRAW_LEVELS;
    GLuint id = scene_use_program(seen, &self->triangles,
                                  (is_marked ? WITH_DEBUG : 0) | (heights->is_remarkable ? WITH_HOLES : 0));
    set_ring_uniforms(self, seen, heights->side, id);
    page_texture_set_uniforms(heights, seen, id, "height_pages");
    program_bind_texture(id, "heights", UNIT_HEIGHTS, GL_TEXTURE_2D_ARRAY, heights->texture);

    GLboolean colors = is_marked || seen->mode == DRAW_SILHOUETTE;
    glColorMask(colors, colors, colors, colors);
    glBindVertexArray(self->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, self->instances);
    glEnable(GL_CULL_FACE);
    for (int slice = 0; slice < DEPTH_SLICES; slice++) {
        const patch_list *list = &self->visible->slices[slice];
        if (!list->count) continue;
        camera_begin_slice(&seen->sight, slice, id);
        glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(list->count * sizeof(patch)), list->patches, GL_STREAM_DRAW);
        glDrawElementsInstanced(GL_TRIANGLES, PATCH_INDEX_COUNT, GL_UNSIGNED_SHORT, NULL, (GLsizei)list->count);
        cost->spent.draw_calls++;
        cost->spent.triangles += list->count * (PATCH_INDEX_COUNT / 3);
    }
    glDisable(GL_CULL_FACE);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}
