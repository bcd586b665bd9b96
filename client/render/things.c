#include "render/things.h"

#include "base/clock.h"
#include "base/numbers.h"

#define WIND_PERIOD_S (200 * PI) /* after which every wave of shaders/thing.vert is back where it started */

enum { STENCIL_THING = 1 };

void things_create(things *self, gpu *device, const relief *light) {
    self->light = light;
    self->array = quad_runs_add_array(device);
    self->framebuffer = gpu_add_framebuffer(device);
    self->normals = gpu_add_texture(
        device, (texture_format){GL_TEXTURE_2D, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4, GL_NEAREST, GL_CLAMP_TO_EDGE});
    model_store_create(&self->store, device);
    impostors_create(&self->cards, device, &self->store, self->array);
    self->wild = (scattered){&self->store, .cards = &self->cards};
    self->built = (placed){&self->store, .cards = &self->cards};
    shadow_map_create(&self->cover.shadows, device);
    canopy_create(&self->cover.trees, device, &self->wild);
}

void things_destroy(things *self) {
    canopy_destroy(&self->cover.trees);
    scattered_destroy(&self->wild);
    placed_destroy(&self->built);
    thing_lists_free(&self->wild_lists);
    thing_lists_free(&self->built_lists);
    model_store_destroy(&self->store);
}

void things_update(things *self, terrane_client *client, const scene *seen) {
    self->has_unlit = self->cover.trees.has_trees = false;
    shadow_map_aim(&self->cover.shadows, seen);
    thing_lists_begin(&self->wild_lists, seen, &self->cover.shadows);
    thing_lists_begin(&self->built_lists, seen, &self->cover.shadows);
    if (seen->mode == DRAW_SHADED) {
        model_store_begin_frame(&self->store, seen);
        impostors_begin_frame(&self->cards, seen);
        double start_s = clock_cpu_seconds();
        scattered_update(&self->wild, client, seen);
        scene_start_timing(seen->cost);
        canopy_update(&self->cover.trees, seen);
        seen->cost->spent.placing_s = clock_cpu_seconds() - start_s;
        scattered_list(&self->wild, &self->wild_lists);
        scene_start_timing(seen->cost);
        placed_list(&self->built, client, &self->built_lists);
    }
    canopy_list(&self->cover.trees, &self->wild_lists);
    seen->cost->spent.instances = self->wild_lists.instances + self->built_lists.instances;
}

static GLuint use_meshes(const things *self, const scene *seen, unsigned options) {
    GLuint id = scene_use_program(seen, PROGRAM_THING, options);
    model_store_bind(&self->store, id);
    program_set_float(id, "time_s", seen->effort->has_moving_water ? camera_wrap(seen->time_s, WIND_PERIOD_S) : 0);
    return id;
}

static GLuint use_cards(const things *self, const thing_lists *lists, unsigned options) {
    GLuint id = scene_use_program(lists->seen, PROGRAM_CARD, options);
    impostors_bind(&self->cards, lists->seen, id);
    program_set_float(id, "detail", lists->detail);
    return id;
}

static void draw_cards(const things *self, const thing_batch *batch, const scene *seen, GLuint id) {
    program_set_int(id, "is_stand", true);
    quad_runs_draw(&batch->stands, self->array, seen);
    program_set_int(id, "is_stand", false);
    quad_runs_draw_list(&batch->cards, 1, self->array, seen);
}

static bool has_cards(const thing_batch *batch) {
    return batch->cards.count || quad_runs_count_quads(&batch->stands);
}

void things_cast_shadows(things *self, const scene *seen) {
    for (int i = 0; i < 2 * MAX_CASCADES; i++) {
        const thing_lists *lists = i % 2 ? &self->wild_lists : &self->built_lists;
        const thing_batch *batch = &lists->cascades[i / 2];
        if (quad_runs_count_quads(&batch->meshes)) {
            shadow_map_begin(&self->cover.shadows, i / 2, use_meshes(self, seen, WITH_CASTING));
            quad_runs_draw(&batch->meshes, self->array, seen);
        }
        if (!has_cards(batch)) continue;
        GLuint id = use_cards(self, lists, WITH_CASTING);
        shadow_map_begin(&self->cover.shadows, i / 2, id);
        draw_cards(self, batch, seen, id);
    }
}

/* The picture's own colours and depths, and the normals. */
static void begin_pass(things *self, const picture *target) {
    const picture_buffers *drawn = &target->buffers[PICTURE_DRAWN];
    self->has_unlit = true;
    glBindFramebuffer(GL_FRAMEBUFFER, self->framebuffer);
    if (self->width == target->buffer_width && self->height == target->buffer_height) return;
    gpu_allocate(self->normals, self->width = target->buffer_width, self->height = target->buffer_height, 1);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, drawn->color->id, 0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, GL_TEXTURE_2D, self->normals->id, 0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_TEXTURE_2D, drawn->depth->id, 0);
    glDrawBuffers(2, (const GLenum[]){GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1});
}

static unsigned blending_option(const scene *seen) {
    return seen->effort->things.blends_views ? WITH_BLENDED_VIEWS : 0;
}

static void draw_slice(things *self, const thing_lists *lists, int slice, const picture *target, unsigned options) {
    const scene *seen = lists->seen;
    const thing_batch *batch = &lists->slices[slice];
    for (int is_grass = 0; is_grass < 2; is_grass++) {
        const run_lists *runs = is_grass ? &batch->grass : &batch->meshes;
        if (!quad_runs_count_quads(runs)) continue;
        begin_pass(self, target);
        GLuint id = use_meshes(self, seen, options);
        if (options & WITH_HOLES) picture_bind_kept(target, id);
        camera_begin_slice(&seen->sight, slice, id);
        program_set_int(id, "is_grass", is_grass);
        glStencilFunc(GL_ALWAYS, is_grass ? 0 : STENCIL_THING, 255);
        quad_runs_draw(runs, self->array, seen);
    }
    glStencilFunc(GL_ALWAYS, STENCIL_THING, 255);
    if (!has_cards(batch)) return;
    begin_pass(self, target);
    GLuint id = use_cards(self, lists, blending_option(seen));
    camera_begin_slice(&seen->sight, slice, id);
    draw_cards(self, batch, seen, id);
}

static void draw_canopy(things *self, const scene *seen, int slice, const picture *target) {
    if (!self->cover.trees.cards[slice].count) return;
    begin_pass(self, target);
    GLuint id = use_cards(self, &self->wild_lists, WITH_CANOPY);
    canopy_bind(&self->cover.trees, seen, id);
    relief_bind_heights(self->light, seen, id);
    camera_begin_slice(&seen->sight, slice, id);
    quad_runs_draw_list(&self->cover.trees.cards[slice], LONGEST_RUN, self->array, seen);
}

/* Scattered meshes get the triangles that all else leaves, but never so few that an impostor stands next to the eye. */
static size_t spare_triangles(const things *self, const scene *seen) {
    size_t all = (size_t)seen->effort->things.triangles, least = all / 10;
    size_t taken = seen->cost->spent.triangles + thing_lists_count_triangles(&self->wild_lists) +
                   thing_lists_count_triangles(&self->built_lists);
    for (int i = 0; i < DEPTH_SLICES; i++) taken += self->cover.trees.cards[i].count * 2 * LONGEST_RUN;
    return taken + least < all ? all - taken : least;
}

unsigned things_draw_scattered(things *self, const scene *seen, picture *target) {
    thing_lists_finish(&self->wild_lists, spare_triangles(self, seen));
    bool has_grass = false;
    glEnable(GL_STENCIL_TEST);
    glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
    for (int slice = 0; slice < DEPTH_SLICES; slice++) {
        draw_slice(self, &self->wild_lists, slice, target, 0);
        draw_canopy(self, seen, slice, target);
        has_grass |= quad_runs_count_quads(&self->wild_lists.slices[slice].grass) > 0;
    }
    glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
    glStencilFunc(GL_NOTEQUAL, STENCIL_THING, 255);
    if (!self->has_unlit) glDisable(GL_STENCIL_TEST);
    return has_grass ? WITH_GRASS : 0;
}

void things_end_stencil(const things *self) {
    glDisable(GL_STENCIL_TEST);
    if (self->has_unlit) glClearBufferiv(GL_STENCIL, 0, &(GLint){0});
}

bool things_draw_placed(things *self, picture *target, bool has_holes) {
    if (!self->built_lists.instances) return false;
    if (has_holes) picture_keep(target, GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (int slice = 0; slice < DEPTH_SLICES; slice++)
        draw_slice(self, &self->built_lists, slice, target, has_holes ? WITH_HOLES : 0);
    glBindFramebuffer(GL_FRAMEBUFFER, target->buffers[PICTURE_DRAWN].framebuffer);
    return true;
}

static void set_light_uniforms(const void *context, const scene *seen, GLuint id) {
    const things *self = context;
    gpu_bind_texture(id, "normals", self->normals);
    relief_bind_heights(self->light, seen, id);
    shelter_bind(&self->cover, seen, id);
}

void things_light(things *self, const scene *seen, picture *target) {
    if (!self->has_unlit) return;
    unsigned options = shelter_options(&self->cover) | scene_cloud_option(seen);
    picture_draw_masked(target, &(masked_pass){PROGRAM_LIT, options, set_light_uniforms, .context = self}, seen);
    seen->cost->has_left_work |= seen->effort->has_moving_water && self->wild_lists.instances && seen->time_s > 0;
}
