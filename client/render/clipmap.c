#include "render/clipmap.h"

#include "base/numbers.h"

#include <math.h>

enum { PATCH_INDEX_COUNT = 6 * PATCH_CELLS * PATCH_CELLS };

void clipmap_create(clipmap *self, gpu *device) {
    self->vertex_array = gpu_add_vertex_array(device, 1, 3, 1);
    gpu_add_grids(device, PATCH_CELLS + 1, 1);
}

/* Corners go to the GPU as whole metres from the metre that the centre is in. That is exact at any distance from the
 * origin, and gives a vertex the same bits in both rings that share it. */
static void set_ring_uniforms(const clipmap *self, const scene *seen, int side, GLuint id) {
    GLint corners[TERRANE_LEVELS][2], texels[TERRANE_LEVELS][4];
    GLfloat clearance[TERRANE_LEVELS];
    const double centre[] = {seen->centre.eye.x, seen->centre.eye.y};
    int count = seen->view.level_count, cells = seen->effort->ring_cells;
    for (int level = 0; level < count; level++) {
        const int64_t corner[] = {self->visible.rings[level].x, self->visible.rings[level].y};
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

void clipmap_draw(clipmap *self, const scene *seen, const page_texture *heights) {
    rings_select(seen, heights, &self->visible);
    seen->cost->spent.rings = (uint64_t)self->visible.ring_count;
    bool is_marked = seen->mode == DRAW_WIREFRAME || seen->mode == DRAW_LEVELS;
    GLuint id = scene_use_program(seen, PROGRAM_CLIPMAP,
                                  (is_marked ? WITH_DEBUG : 0) | (heights->is_remarkable ? WITH_HOLES : 0));
    set_ring_uniforms(self, seen, heights->side, id);
    page_texture_set_uniforms(heights, seen, id, "height_pages");
    gpu_bind_texture(id, "heights", heights->texture);

    GLboolean colors = is_marked || seen->mode == DRAW_SILHOUETTE;
    glColorMask(colors, colors, colors, colors);
    glEnable(GL_CULL_FACE);
    for (int slice = 0; slice < DEPTH_SLICES; slice++) {
        const patch_list *list = &self->visible.slices[slice];
        if (!list->count) continue;
        camera_begin_slice(&seen->sight, slice, id);
        gpu_stream_vertices(seen->device, self->vertex_array, list->patches, list->count * sizeof(patch));
        glDrawElementsInstanced(GL_TRIANGLES, PATCH_INDEX_COUNT, GL_UNSIGNED_SHORT, NULL, (GLsizei)list->count);
        seen->cost->spent.draw_calls++;
        seen->cost->spent.triangles += list->count * (PATCH_INDEX_COUNT / 3);
    }
    glDisable(GL_CULL_FACE);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}
