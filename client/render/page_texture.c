#include "render/page_texture.h"

#include "base/numbers.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

enum { SAMPLES_PAST_VISIBLE = 40 }; /* as a view streams */

void page_texture_create(page_texture *self, gpu *device, const page_format *format) {
    self->format = format;
    self->texture = gpu_add_texture(device, format->texels);
    self->framebuffer = gpu_add_framebuffer(device);
}

static void allocate(page_texture *self, int first_level, int level_count) {
    self->first_level = first_level;
    self->level_count = level_count;
    memset(self->slots, 0, sizeof self->slots);
    gpu_allocate(self->texture, self->side, self->side, level_count - first_level);
}

rect page_texture_window(const page_texture *self, const scene *seen, int level, int margin) {
    double spacing = page_spacing_m(level), x = seen->centre.eye.x, y = seen->centre.eye.y;
    double reach_m = (MIN(self->reach, seen->weather.visible_m / spacing + SAMPLES_PAST_VISIBLE) - margin) * spacing;
    return page_samples_spanning(level, (area){x - reach_m, y - reach_m, x + reach_m, y + reach_m});
}

static page_slot *slot_of(page_texture *self, page_key key) {
    return &self->slots[key.level - PAGE_TEXTURE_FINEST_LEVEL][floor_remainder(key.y, self->pages_across)]
                       [floor_remainder(key.x, self->pages_across)];
}

const page_slot *page_texture_slot(const page_texture *self, int level, int64_t x, int64_t y) {
    return &self->slots[level - PAGE_TEXTURE_FINEST_LEVEL][floor_remainder(y, self->side) / PAGE_SIDE]
                       [floor_remainder(x, self->side) / PAGE_SIDE];
}

static page_source find_source(const page_texture *self, const scene *seen, page_key key) {
    for (int late = 0; key.level < TERRANE_LEVELS; late++) {
        page_source found = {.levels_late = late};
        if (self->format->find(seen->client, key, &found)) {
            found.levels_up += late;
            return found;
        }
        key = (page_key){key.kind, key.level + 1, (int32_t)floor_divide(key.x, 2), (int32_t)floor_divide(key.y, 2)};
    }
    return (page_source){NULL, 0, PAGE_TEXTURE_LEVELS, PAGE_TEXTURE_LEVELS, seen->base_height_m};
}

static void clear(const page_texture *self, int level, GLint x, GLint y) {
    glBindFramebuffer(GL_FRAMEBUFFER, self->framebuffer);
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, self->texture->id, 0, level - self->first_level);
    glEnable(GL_SCISSOR_TEST);
    glScissor(x, y, PAGE_SIDE, PAGE_SIDE);
    gpu_clear_attached(&self->format->texels);
    glDisable(GL_SCISSOR_TEST);
}

static void fill_slot(page_texture *self, page_key key, page_source source, frame_cost *cost) {
    page_slot *slot = slot_of(self, key), filled = {true, key.x, key.y, .source = source};
    GLint x = (GLint)floor_remainder(key.x, self->pages_across) * PAGE_SIDE;
    GLint y = (GLint)floor_remainder(key.y, self->pages_across) * PAGE_SIDE;
    if (!source.page && key.kind != PAGE_HEIGHT) {
        if (slot->source.page) clear(self, key.level, x, y);
    } else if (scene_may_upload(cost, PAGE_SAMPLES * self->format->texels.texel_bytes)) {
        uint32_t texels[PAGE_TEXTURE_MAX_TEXEL_BYTES / sizeof(uint32_t) * PAGE_SAMPLES];
        filled.facts = self->format->fill(&source, key, texels);
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, x, y, key.level - self->first_level, PAGE_SIDE, PAGE_SIDE, 1,
                        self->format->texels.channels, self->format->texels.type, texels);
        if (self->on_change) self->on_change(self->context, key);
    } else {
        return;
    }
    *slot = filled;
}

static bool is_placed(const page_slot *slot, page_key key) {
    return slot->is_filled && slot->x == key.x && slot->y == key.y;
}

/* Gives each page that shaders will read its slot. False if the frame had no room for them all. */
static bool place_level(page_texture *self, const scene *seen, int level) {
    rect pages = page_range_holding(page_texture_window(self, seen, level, PAGE_TEXTURE_MARGIN - 4));
    FOR_EACH_PAGE (key, self->format->kind, level, pages) {
        const page_slot *slot = slot_of(self, key);
        if (!is_placed(slot, key)) fill_slot(self, key, find_source(self, seen, key), seen->cost);
        if (!is_placed(slot, key)) return false;
    }
    return true;
}

/* Brings all pages in reach up to date. */
static void refresh_level(page_texture *self, const scene *seen, int level) {
    FOR_EACH_PAGE (key, self->format->kind, level, page_range_holding(page_texture_window(self, seen, level, 0))) {
        const page_slot *slot = slot_of(self, key);
        page_source source = find_source(self, seen, key);
        if (!is_placed(slot, key) || slot->source.revision != source.revision ||
            slot->source.levels_up != source.levels_up || slot->source.base_height_m != source.base_height_m) {
            fill_slot(self, key, source, seen->cost);
        }
        self->is_remarkable |= slot->facts.is_remarkable;
    }
}

/* The finest level below `limit` that has a page of its own in reach, other than the default; or `limit`. */
static int finest_with_content(const page_texture *self, const scene *seen, int level, int limit) {
    for (; level < limit; level++) {
        FOR_EACH_PAGE (key, self->format->kind, level, page_range_holding(page_texture_window(self, seen, level, 0))) {
            page_source found = {0};
            if (self->format->find(seen->client, key, &found) && found.page && !found.levels_up) return level;
        }
    }
    return limit;
}

static void set_reach(page_texture *self, int reach) {
    self->reach = reach;
    self->pages_across = (2 * reach + 1) / PAGE_SIDE + 2; /* so that a view fits, wherever it lies */
    self->side = self->pages_across * PAGE_SIDE;
    self->first_level = self->level_count = 0;
    assert(self->pages_across <= PAGE_TEXTURE_MAX_PAGES);
}

void page_texture_update(page_texture *self, const scene *seen, int reach, int finest_level) {
    int count = seen->view.level_count;
    assert(finest_level >= PAGE_TEXTURE_FINEST_LEVEL && finest_level <= 0 && count >= 0 && count <= TERRANE_LEVELS);
    if (reach != self->reach) set_reach(self, reach);
    self->finest_level = count;
    self->is_remarkable = false;
    int wanted = seen->view.finest_level;
    if (wanted <= 0) wanted = finest_with_content(self, seen, finest_level, 0);
    bool is_needed = self->level_count || self->format->kind == PAGE_HEIGHT;
    if (!count || (!is_needed && finest_with_content(self, seen, wanted, count) == count)) return;

    glBindTexture(GL_TEXTURE_2D_ARRAY, self->texture->id);
    if (count > self->level_count || finest_level < self->first_level) allocate(self, finest_level, count);
    while (self->finest_level > wanted && place_level(self, seen, self->finest_level - 1)) self->finest_level--;
    for (int level = count - 1; level >= self->finest_level; level--) refresh_level(self, seen, level);
}

static GLint locate(GLuint id, const char *name, const char *member) {
    char whole[64];
    snprintf(whole, sizeof whole, "%s.%s", name, member);
    return glGetUniformLocation(id, whole);
}

void page_texture_set_uniforms(const page_texture *self, const scene *seen, GLuint id, const char *name) {
    GLfloat eye_texels[PAGE_TEXTURE_LEVELS][2];
    for (int i = 0; i < PAGE_TEXTURE_LEVELS; i++) {
        double spacing = page_spacing_m(i + PAGE_TEXTURE_FINEST_LEVEL);
        eye_texels[i][0] = camera_wrap(seen->sight.eye.x / spacing, self->side);
        eye_texels[i][1] = camera_wrap(seen->sight.eye.y / spacing, self->side);
    }
    glUniform2fv(locate(id, name, "eye_texel"), PAGE_TEXTURE_LEVELS, eye_texels[0]);
    glUniform1i(locate(id, name, "first_level"), self->first_level);
    glUniform1f(locate(id, name, "side"), (float)self->side);
    glUniform1f(locate(id, name, "finest_level"), (float)self->finest_level);
    glUniform1f(locate(id, name, "half_reach"), (float)(self->reach - PAGE_TEXTURE_MARGIN) / 2);
}
