#include "render/relief.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

#define SUN_RADIUS_DEGREES 0.9 /* more than the real one, since haze widens it */

/* In cells: how far slope and hollowness look, and how far a level looks towards the sun before it asks the next. */
enum { NEIGHBOURS = 3, STEPS = 17, TOP_LEVEL_STEPS = 96 /* MAX_STEPS in relief.frag */ };

_Static_assert(STEPS + 3 <= PAGE_TEXTURE_MARGIN && (int)STEPS < RELIEF_BLOCK, "a level must hold what it looks at");

static rect blocks_holding(rect samples) {
    return (rect){(int32_t)floor_divide(samples.x0, RELIEF_BLOCK), (int32_t)floor_divide(samples.y0, RELIEF_BLOCK),
                  (int32_t)floor_divide(samples.x1 - 1, RELIEF_BLOCK) + 1,
                  (int32_t)floor_divide(samples.y1 - 1, RELIEF_BLOCK) + 1};
}

static uint8_t *block_at(relief *self, int level, int32_t x, int32_t y) {
    int across = self->heights->side / RELIEF_BLOCK;
    return &self->blocks[level - PAGE_TEXTURE_FINEST_LEVEL][floor_remainder(y, across)][floor_remainder(x, across)];
}

static void spoil(relief *self, int level, rect blocks, block_state state) {
    for (int32_t y = blocks.y0; y < blocks.y1; y++) {
        for (int32_t x = blocks.x0; x < blocks.x1; x++) {
            uint8_t *block = block_at(self, level, x, y);
            *block = (uint8_t)MIN(*block, state);
        }
    }
}

static void spoil_level(relief *self, int level, block_state state) {
    spoil(self, level, (rect){0, 0, RELIEF_MAX_BLOCKS, RELIEF_MAX_BLOCKS}, state);
}

static void note_page(void *context, page_key key) {
    relief *self = context;
    spoil(self, key.level, blocks_holding(rect_widen(page_key_samples(key), NEIGHBOURS)), BLOCK_WRONG);
    if (key.level == self->top_level) spoil_level(self, key.level, BLOCK_STALE);
}

void relief_create(relief *self, gpu *device, page_texture *heights) {
    const texture_format shading = {GL_TEXTURE_2D_ARRAY, GL_RGBA16F, GL_RGBA, GL_FLOAT, 8, GL_LINEAR, GL_REPEAT};
    const texture_format shadows = {GL_TEXTURE_2D_ARRAY, GL_RG16F, GL_RG, GL_FLOAT, 4, GL_LINEAR, GL_REPEAT};
    self->heights = heights;
    heights->on_change = note_page;
    heights->context = self;
    for (int odd = 0; odd < 2; odd++) {
        self->shading[odd] = gpu_add_texture(device, shading);
        self->shadows[odd] = gpu_add_texture(device, shadows);
    }
    self->framebuffer = gpu_add_framebuffer(device);
    self->vertex_array = gpu_add_vertex_array(device, 1, 2, 1);
}

static void allocate(relief *self) {
    self->side = self->heights->side;
    self->first_level = self->heights->first_level;
    self->level_count = self->heights->level_count;
    memset(self->blocks, BLOCK_WRONG, sizeof self->blocks);
    for (int odd = 0; odd < 2; odd++) {
        GLsizei layers = MAX((self->level_count - self->first_level + 1 - odd) / 2, 1);
        gpu_allocate(self->shading[odd], self->side, self->side, layers);
        gpu_allocate(self->shadows[odd], self->side, self->side, layers);
    }
}

static void set_sun(const relief *self, GLuint id) {
    const float *sun = self->to_sun;
    double level = hypotf(sun[0], sun[1]), elevation = atan2(sun[2], level) / RADIANS_PER_DEGREE;
    glUniform2f(glGetUniformLocation(id, "sunward"), level > 1e-4 ? (float)(sun[0] / level) : 1,
                level > 1e-4 ? (float)(sun[1] / level) : 0);
    elevation = clamp(elevation, -5, 88);
    glUniform2f(glGetUniformLocation(id, "limb_slopes"),
                (float)tan((elevation + SUN_RADIUS_DEGREES) * RADIANS_PER_DEGREE),
                (float)tan((elevation - SUN_RADIUS_DEGREES) * RADIANS_PER_DEGREE));
}

static void aim_at_level(relief *self, const scene *seen, int level) {
    GLuint id = program_use(&seen->device->programs[PROGRAM_RELIEF], level < 0 ? WITH_FINE : 0);
    int layer = level - self->first_level, odd = layer & 1;
    glBindFramebuffer(GL_FRAMEBUFFER, self->framebuffer);
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, self->shading[odd]->id, 0, layer / 2);
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, self->shadows[odd]->id, 0, layer / 2);
    glDrawBuffers(2, (GLenum[]){GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1});
    glViewport(0, 0, self->side, self->side);
    gpu_bind_texture(id, "heights", self->heights->texture);
    gpu_bind_texture(id, "coarser_relief", self->shading[!odd]);
    gpu_bind_texture(id, "coarser_shadows", self->shadows[!odd]);
    program_set_int(id, "side", self->side);
    program_set_int(id, "block_side", RELIEF_BLOCK);
    program_set_int(id, "layer", layer);
    program_set_float(id, "spacing", (float)page_spacing_m(level));
    program_set_float(id, "height_step", seen->height_step_m);
    program_set_int(id, "has_coarser", level < self->top_level);
    program_set_int(id, "steps", level < self->top_level ? STEPS : TOP_LEVEL_STEPS);
    rect pages = page_range_holding(page_texture_window(self->heights, seen, level, 0));
    glUniform4f(glGetUniformLocation(id, "known"), camera_wrap(pages.x0 * PAGE_SIDE, 2 * self->side),
                camera_wrap(pages.y0 * PAGE_SIDE, 2 * self->side), (float)((pages.x1 - pages.x0) * PAGE_SIDE),
                (float)((pages.y1 - pages.y0) * PAGE_SIDE));
    set_sun(self, id);
}

/* Makes the blocks of a level that shaders can read, and returns how many. */
static int update_level(relief *self, const scene *seen, int level, int stale_allowed) {
    GLint corners[RELIEF_MAX_BLOCKS * RELIEF_MAX_BLOCKS][2];
    rect blocks = blocks_holding(page_texture_window(self->heights, seen, level, PAGE_TEXTURE_MARGIN - 1));
    rect finer = {0};
    bool has_finer = level > self->first_level;
    if (has_finer) finer = page_range_holding(page_texture_window(self->heights, seen, level - 1, 0));
    int32_t per_page = PAGE_SIDE / RELIEF_BLOCK;
    finer = (rect){finer.x0 * per_page, finer.y0 * per_page, finer.x1 * per_page, finer.y1 * per_page};
    int count = 0;
    for (int32_t y = blocks.y0; y < blocks.y1; y++) {
        for (int32_t x = blocks.x0; x < blocks.x1; x++) {
            uint8_t *block = block_at(self, level, x, y);
            bool must_wait = *block == BLOCK_STALE && count >= stale_allowed;
            seen->cost->has_left_work |= must_wait;
            if (*block == BLOCK_FRESH || must_wait) continue;
            *block = BLOCK_FRESH;
            corners[count][0] = (GLint)floor_remainder(x * RELIEF_BLOCK, 2 * self->side);
            corners[count++][1] = (GLint)floor_remainder(y * RELIEF_BLOCK, 2 * self->side);
            rect shaded = rect_widen((rect){2 * x, 2 * y, 2 * x + 2, 2 * y + 2}, 1);
            if (has_finer) spoil(self, level - 1, rect_intersection(shaded, finer), BLOCK_STALE);
        }
    }
    if (!count) return 0;
    aim_at_level(self, seen, level);
    gpu_stream_vertices(seen->device, self->vertex_array, corners, (size_t)count * sizeof *corners);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, count);
    seen->cost->spent.draw_calls++;
    return count;
}

void relief_update(relief *self, const scene *seen) {
    if (!self->heights->level_count) return;
    if (self->side != self->heights->side || self->level_count != self->heights->level_count ||
        self->first_level != self->heights->first_level)
        allocate(self);
    const float *sun = seen->weather.to_sun;
    if (self->top_level != seen->view.level_count - 1 || sun[0] != self->to_sun[0] || sun[1] != self->to_sun[1] ||
        sun[2] != self->to_sun[2]) {
        self->top_level = seen->view.level_count - 1;
        memcpy(self->to_sun, sun, sizeof self->to_sun);
        for (int level = self->first_level; level < TERRANE_LEVELS; level++) spoil_level(self, level, BLOCK_STALE);
    }
    int allowed = seen->cost->is_limited ? seen->effort->relief_blocks : INT32_MAX;
    for (int level = self->top_level; level >= self->heights->finest_level; level--) {
        allowed -= update_level(self, seen, level, allowed);
    }
}

void relief_bind(const relief *self, const scene *seen, GLuint id) {
    page_texture_set_uniforms(self->heights, seen, id, "height_pages");
    gpu_bind_texture(id, "even_relief", self->shading[0]);
    gpu_bind_texture(id, "odd_relief", self->shading[1]);
}

void relief_bind_heights(const relief *self, const scene *seen, GLuint id) {
    relief_bind(self, seen, id);
    gpu_bind_texture(id, "heights", self->heights->texture);
    gpu_bind_texture(id, "even_shadows", self->shadows[0]);
    gpu_bind_texture(id, "odd_shadows", self->shadows[1]);
}
