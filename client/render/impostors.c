#include "render/impostors.h"

#include "base/numbers.h"

#include <math.h>

enum { LAYERS_AT_ONCE = 4, VIEWS = IMPOSTOR_BEARINGS * IMPOSTOR_ELEVATIONS, MEASURED_SIDE = 8 * IMPOSTOR_BEARINGS };

#define MARGIN 1.06f       /* so that mipmaps take little from the next view */
#define MAGNIFICATION 1.5f /* of a card where it takes over */
#define SMALL_SHARE 0.4f   /* of that, for rocks and bushes, whose cards would cut into the ground too plainly */
#define SMALL_RADIUS_M 3.0f

void impostors_create(impostors *self, gpu *device, model_store *store, GLuint run_array) {
    texture_format colors = {GL_TEXTURE_2D, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4, GL_LINEAR_MIPMAP_LINEAR, GL_REPEAT};
    *self = (impostors){store, .scratch = gpu_add_texture(device, colors), gpu_add_texture(device, DEPTH_TEXTURE),
                        gpu_add_framebuffer(device), run_array};
    colors.target = GL_TEXTURE_2D_ARRAY;
    self->layers = gpu_add_texture(device, colors);
}

void impostors_begin_frame(impostors *self, const scene *seen) {
    int side = seen->lines <= 240 ? 32 : seen->lines <= 540 ? 64 : 128;
    if (side == self->view_side) return;
    for (int i = 0; i < self->capacity; i++) {
        if (self->store->cards[i]) self->store->cards[i]->card = NO_LAYER;
        self->store->cards[i] = NULL;
    }
    self->view_side = side;
    self->capacity = 0;
}

static void describe(const gpu_model *model, float out[3]) {
    out[0] = MARGIN * model->girth_m, out[1] = MARGIN * model->half_height_m, out[2] = model->middle[2];
}

static void attach(const impostors *self, GLint level) {
    glBindFramebuffer(GL_FRAMEBUFFER, self->framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, self->scratch->id, level);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_TEXTURE_2D,
                           level ? 0 : self->scratch_depth->id, 0);
}

static void draw_views(const impostors *self, const gpu_model *model, const scene *seen) {
    int side = IMPOSTOR_BEARINGS * self->view_side;
    const gpu_level *mesh = model_store_level_within(model, 3 * model->radius_m / (float)self->view_side);
    run_lists runs = {0};
    for (int view = 0; view < VIEWS; view++) {
        quad_run run = {.place = {[3] = (float)view}, .source = {[3] = 1}};
        describe(model, run.place);
        quad_runs_add_mesh(&runs, run, mesh);
    }
    attach(self, 0);
    gpu_clear_attached(&self->scratch->format);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    glDepthRange(0, 1);
    GLuint id = scene_use_program(seen, PROGRAM_THING, WITH_BAKING);
    model_store_bind(self->store, id);
    for (int half = 0; half < 2; half++) {
        glViewport(0, half * side / 2, side, side / 2);
        program_set_int(id, "bakes_normals", half);
        quad_runs_draw(&runs, self->array, seen);
    }
    glDisable(GL_DEPTH_TEST);
    quad_runs_free(&runs);
}

/* From the mipmap that is attached. */
static model_look measure(const gpu_model *model) {
    enum { ROW = MEASURED_SIDE * MEASURED_SIDE / IMPOSTOR_BEARINGS };
    uint8_t texels[IMPOSTOR_ELEVATIONS][ROW][4];
    glReadPixels(0, 0, MEASURED_SIDE, MEASURED_SIDE / 2, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    float covered[IMPOSTOR_ELEVATIONS] = {0}, sums[4] = {0, 0, 0, 1}, shape[3];
    for (int i = 0; i < IMPOSTOR_ELEVATIONS * ROW; i++) {
        const uint8_t *texel = texels[i / ROW][i % ROW];
        for (int c = 0; c < 4; c++) sums[c] += (float)texel[c];
        covered[i / ROW] += (float)texel[3] / (255.0f * ROW);
    }
    describe(model, shape);
    model_look look = {.top_area = 4 * shape[0] * shape[0] * covered[IMPOSTOR_ELEVATIONS - 1],
                       4 * shape[0] * shape[1] * covered[0]};
    for (int c = 0; c < 3; c++) look.color[c] = powf((sums[c] / sums[3] + 0.055f) / 1.055f, 2.4f);
    return look;
}

/* Mipmaps are made apart, since making those of an array would make all of its layers' again. */
static void bake(impostors *self, gpu_model *model, const scene *seen) {
    int side = IMPOSTOR_BEARINGS * self->view_side;
    if (!self->capacity) {
        gpu_allocate(self->scratch, side, side, 1);
        gpu_allocate(self->scratch_depth, side, side, 1);
    }
    if (model->card >= self->capacity) {
        gpu_add_layers(self->layers, side, self->capacity, self->capacity + LAYERS_AT_ONCE);
        self->capacity += LAYERS_AT_ONCE;
    }
    draw_views(self, model, seen);
    glBindTexture(GL_TEXTURE_2D, self->scratch->id);
    glGenerateMipmap(GL_TEXTURE_2D);
    glBindTexture(GL_TEXTURE_2D_ARRAY, self->layers->id);
    for (GLint level = 0; side >> level; level++) {
        attach(self, level);
        glCopyTexSubImage3D(GL_TEXTURE_2D_ARRAY, level, 0, 0, model->card, 0, 0, side >> level, side >> level);
        if (side >> level == MEASURED_SIDE) model->look = measure(model);
    }
}

bool impostors_want(impostors *self, gpu_model *model, int among, const scene *seen) {
    if (model->card != NO_LAYER) return true;
    int spare = 0;
    while (spare < among && self->store->cards[spare]) spare++;
    if (spare == among) return true;
    if (!scene_has_time(seen->cost)) return false;
    self->store->cards[model->card = spare] = model;
    bake(self, model, seen);
    return true;
}

float impostors_start_m(const impostors *self, const gpu_model *model, const scene *seen) {
    float pixels = MAGNIFICATION * (float)self->view_side * (model->radius_m < SMALL_RADIUS_M ? SMALL_SHARE : 1);
    return 2 * MAX(model->girth_m, model->half_height_m) * scene_focal_pixels(seen) / pixels;
}

void impostors_bind(const impostors *self, const scene *seen, GLuint id) {
    float shapes[RENDER_MAX_IMPOSTORS][4] = {0};
    for (int i = 0; i < self->capacity; i++) {
        if (!self->store->cards[i]) continue;
        describe(self->store->cards[i], shapes[i]);
        shapes[i][0] *= self->store->cards[i]->has_leaves ? -1 : 1;
        shapes[i][3] = impostors_start_m(self, self->store->cards[i], seen);
    }
    glUniform4fv(glGetUniformLocation(id, "card_shapes"), RENDER_MAX_IMPOSTORS, shapes[0]);
    program_set_float(id, "view_side", (float)self->view_side);
    gpu_bind_texture(id, "impostors", self->layers);
    gpu_bind_texture(id, "rows", self->store->rows.texture);
}
