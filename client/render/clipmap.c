#include "render/clipmap.h"

#include "render/hole_format.h"

/* Positions go to the GPU in whole steps of the finest level; shaders/clipmap.vert repeats it. */
enum { STEPS_A_METRE = 1 << -TERRANE_FINEST_LEVEL };

/* An eye under the ground is in the dark if it is within a patch or two of this level from a hole. Elsewhere it has
 * flown there, and sees through the ground. */
enum { CAVE_LEVEL = 3 };

enum { STENCIL_OUTSIDE = 128 };

void clipmap_create(clipmap *self, gpu *device, const relief *light) {
    self->light = light;
    self->heights = self->shapes.heights = light->heights;
    page_texture_create(&self->holes, device, &hole_format);
    self->holes.context = &self->shapes;
    self->no_vertices = gpu_add_vertex_array(device, 0, 0, 0);
    for (patch_size size = 0; size < PATCH_SIZES; size++) {
        self->grids[size] = gpu_add_vertex_array(device, 1, 4, 1);
        gpu_add_grids(device, (int)patch_size_cells(size) + 1, 1);
    }
}

void clipmap_destroy(clipmap *self) {
    patch_lists_free(&self->visible);
}

void clipmap_update(clipmap *self, const scene *seen) {
    patch_shapes_update(&self->shapes, seen);
    page_texture_update(&self->holes, seen, self->heights->reach, self->heights->first_level);
}

/* Corners count from the metre that the centre is in. That is exact at any distance from the origin, and gives a vertex
 * the same bits on every level that has it. */
static GLuint use_program(const clipmap *self, const scene *seen, program_kind kind, unsigned options) {
    GLuint id = scene_use_program(seen, kind, options);
    GLint corners[PAGE_TEXTURE_LEVELS][2] = {0}, texels[PAGE_TEXTURE_LEVELS][4] = {0};
    const double centre[] = {seen->centre.eye.x, seen->centre.eye.y};
    int first = self->heights->first_level, side = self->heights->side;
    for (int level = self->detail.finest_level; level <= self->detail.coarsest_level; level++) {
        const level_patches *grid = refinement_level(&self->detail, level);
        for (int axis = 0; axis < 2; axis++) {
            int64_t corner = (int64_t)(axis ? grid->y : grid->x) * PATCH_CELLS;
            corners[level - first][axis] =
                (GLint)(corner * (1 << (level - TERRANE_FINEST_LEVEL)) - (int64_t)floor(centre[axis]) * STEPS_A_METRE);
            texels[level - first][axis] = (GLint)floor_remainder(corner, side);
            texels[level - first][2 + axis] = (GLint)floor_remainder(corner / 2, side);
        }
    }
    glUniform2iv(glGetUniformLocation(id, "grid_corner"), seen->view.level_count - first, corners[0]);
    glUniform4iv(glGetUniformLocation(id, "grid_texel"), seen->view.level_count - first, texels[0]);
    glUniform2f(glGetUniformLocation(id, "centre_fraction"), camera_wrap(centre[0], 1), camera_wrap(centre[1], 1));
    program_set_int(id, "first_level", first);
    program_set_int(id, "texture_side", side);
    gpu_bind_texture(id, "heights", self->heights->texture);
    if (!(options & WITH_HOLES)) return id;
    page_texture_set_uniforms(&self->holes, seen, id, "hole_pages");
    gpu_bind_texture(id, "holes", self->holes.texture);
    return id;
}

static void draw_list(const clipmap *self, const scene *seen, GLuint id, const patch_list *list) {
    for (patch_size size = 0; size < PATCH_SIZES; size++) {
        size_t count = list->sizes[size].count, cells = patch_size_cells(size);
        if (!count) continue;
        program_set_int(id, "patch_cells", (int)cells);
        gpu_stream_vertices(seen->device, self->grids[size], list->sizes[size].items, count * sizeof(patch));
        glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)(6 * cells * cells), GL_UNSIGNED_SHORT, NULL, (GLsizei)count);
        seen->cost->spent.draw_calls++;
        seen->cost->spent.triangles += count * 2 * cells * cells;
        seen->cost->spent.ground_triangles += count * 2 * cells * cells;
    }
}

static void draw_slices(const clipmap *self, const scene *seen, const patch_list *slices, unsigned options) {
    GLuint id = 0;
    for (int slice = 0; slice < DEPTH_SLICES; slice++) {
        if (patch_list_is_empty(&slices[slice])) continue;
        if (!id) id = use_program(self, seen, PROGRAM_CLIPMAP, options);
        camera_begin_slice(&seen->sight, slice, id);
        draw_list(self, seen, id, &slices[slice]);
    }
}

static bool has_holes(const clipmap *self) {
    return self->holes.is_remarkable;
}

/* On very rough ground all levels are drawn in, and the triangles go with the square of how far they reach. The scale
 * follows the excess continuously, so this makes nothing pop either. */
static void choose_patches(clipmap *self, const scene *seen) {
    refinement_update(&self->detail, seen, &self->shapes, 1);
    patch_lists_select(&self->visible, seen, &self->detail);
    float excess = (float)patch_lists_count_triangles(&self->visible) / (float)seen->effort->triangles;
    if (excess <= 1) return;
    refinement_update(&self->detail, seen, &self->shapes, 1 / sqrtf(excess));
    patch_lists_select(&self->visible, seen, &self->detail);
}

void clipmap_draw(clipmap *self, const scene *seen) {
    choose_patches(self, seen);
    seen->cost->spent.rings = (uint64_t)(seen->view.level_count - self->detail.finest_level);

    bool is_marked = seen->mode == DRAW_WIREFRAME || seen->mode == DRAW_LEVELS;
    GLboolean colors = is_marked || seen->mode == DRAW_SILHOUETTE;
    unsigned options = is_marked ? WITH_DEBUG : 0;
    glColorMask(colors, colors, colors, colors);
    glEnable(GL_CULL_FACE);
    draw_slices(self, seen, self->visible.cut, options | (has_holes(self) ? WITH_HOLES : 0));
    draw_slices(self, seen, self->visible.solid, options);
    glDisable(GL_CULL_FACE);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

static bool is_eye_in_cave(const clipmap *self, const scene *seen) {
    const terrane_pose *eye = &seen->sight.eye;
    int finest = self->heights->finest_level, top = self->detail.coarsest_level;
    if (!refinement_is_near_hole(&self->detail, MIN(MAX(CAVE_LEVEL, finest), top), eye->x, eye->y)) return false;
    for (int level = finest; level <= top; level++) {
        double ground_m;
        if (terrane_fine_height(seen->client, level, eye->x, eye->y, &ground_m) >= TERRANE_GROUND)
            return eye->z < ground_m;
    }
    return false;
}

/* These passes write their own depths, so one projection serves all slices. */
static void draw_openings(const clipmap *self, const scene *seen, unsigned options) {
    GLuint id = use_program(self, seen, PROGRAM_HOLE, WITH_HOLES | options);
    relief_bind(self->light, seen, id);
    camera_begin_all_slices(&seen->sight, id);
    draw_list(self, seen, id, &self->visible.openings);
}

/* The stencil counts the holes through which a ray goes in, less those through which it comes out. So a tunnel shows
 * daylight at its far end. */
static void count_crossings(const clipmap *self, const scene *seen) {
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glDepthMask(GL_FALSE);
    glStencilFunc(GL_ALWAYS, 0, 255);
    glStencilOpSeparate(GL_FRONT, GL_KEEP, GL_KEEP, GL_INCR_WRAP);
    glStencilOpSeparate(GL_BACK, GL_KEEP, GL_KEEP, GL_DECR_WRAP);
    draw_openings(self, seen, WITH_MASK);
    glDepthMask(GL_TRUE);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

bool clipmap_darken_holes(const clipmap *self, const scene *seen) {
    bool is_in_cave = has_holes(self) && is_eye_in_cave(self, seen);
    if (!is_in_cave && (!has_holes(self) || patch_list_is_empty(&self->visible.openings))) return false;
    glClearBufferiv(GL_STENCIL, 0, &(GLint){STENCIL_OUTSIDE + is_in_cave});
    glEnable(GL_STENCIL_TEST);
    count_crossings(self, seen);

    /* What lies beyond the ground's far side goes, and then the nearest opening wins. */
    glStencilFunc(GL_LESS, STENCIL_OUTSIDE, 255);
    glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
    program_set_int(scene_use_program(seen, PROGRAM_DARK, 0), "is_in_cave", is_in_cave);
    glBindVertexArray(self->no_vertices);
    glDepthFunc(GL_ALWAYS);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    seen->cost->spent.draw_calls++;
    glDepthFunc(GL_LEQUAL);
    glEnable(GL_CULL_FACE);
    draw_openings(self, seen, 0);
    glDisable(GL_CULL_FACE);

    glDisable(GL_STENCIL_TEST);
    glClearBufferiv(GL_STENCIL, 0, &(GLint){0});
    return true;
}
