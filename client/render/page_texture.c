#include "render/page_texture.h"

#include "base/numbers.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#define FADE_S 0.5f
#define LONGEST_FADE_STEP_S (FADE_S / 4) /* so that a slow renderer shows steps too */
#define LEVEL_FADE_S 0.35f
#define KEEP_COMING_S 5.0

enum { SAMPLES_PAST_VISIBLE = 40 }; /* as a view streams */

void page_texture_create(page_texture *self, gpu *device, const page_format *format) {
    self->format = format;
    self->texture = gpu_add_texture(device, format->texels);
    self->framebuffer = gpu_add_framebuffer(device);
    if (!format->fades) return;
    self->coming = gpu_add_texture(device, format->texels);
    self->mixer = page_mixer_create(device);
}

static void release_coming(page_texture *self) {
    if (self->coming && self->coming->bytes) gpu_allocate(self->coming, 0, 0, 0);
}

static void allocate(page_texture *self, int first_level, int level_count) {
    self->first_level = first_level;
    self->level_count = level_count;
    memset(self->slots, 0, sizeof self->slots);
    gpu_allocate(self->texture, self->side, self->side, level_count - first_level);
    release_coming(self);
}

rect page_texture_window(const page_texture *self, const scene *seen, int level, int margin) {
    double spacing = page_spacing_m(level), x = seen->centre.eye.x, y = seen->centre.eye.y;
    double reach_m = (MIN(self->reach, seen->weather.visible_m / spacing + SAMPLES_PAST_VISIBLE) - margin) * spacing;
    return page_samples_spanning(level, (area){x - reach_m, y - reach_m, x + reach_m, y + reach_m});
}

static rect pages_in_reach(const page_texture *self, const scene *seen, int level, int margin) {
    return page_range_holding(page_texture_window(self, seen, level, margin));
}

static int wrap(const page_texture *self, int32_t page) {
    return (int)floor_remainder(page, self->pages_across);
}

const page_slot *page_texture_slot(const page_texture *self, page_key key) {
    const page_slot *slot = &self->slots[key.level - PAGE_TEXTURE_FINEST_LEVEL][wrap(self, key.y)][wrap(self, key.x)];
    return slot->is_filled && slot->x == key.x && slot->y == key.y ? slot : NULL;
}

page_source page_texture_find(const page_texture *self, const scene *seen, page_key key) {
    for (int late = 0; key.level < TERRANE_LEVELS; late++) {
        page_source found = {.levels_late = late, .seen = seen, .context = self->context};
        if (self->format->find(seen->client, key, &found)) {
            found.levels_up += late;
            return found;
        }
        key = page_key_above(key, 1);
    }
    uint64_t base_mm = (uint64_t)(int64_t)(1000.0 * seen->base_height_m); /* which stands in for heights */
    return (page_source){NULL, base_mm, PAGE_TEXTURE_LEVELS, PAGE_TEXTURE_LEVELS, seen, self->context};
}

static bool has_running_time(const scene *seen) {
    return seen->cost->is_limited && seen->time_s > 0;
}

/* Without texels, it writes zeros. */
static void write_page(const page_texture *self, const gpu_texture *into, page_key key, const void *texels) {
    const texture_format *format = &self->format->texels;
    GLint x = wrap(self, key.x) * PAGE_SIDE, y = wrap(self, key.y) * PAGE_SIDE, layer = key.level - self->first_level;
    if (texels) {
        glBindTexture(GL_TEXTURE_2D_ARRAY, into->id);
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, x, y, layer, PAGE_SIDE, PAGE_SIDE, 1, format->channels, format->type,
                        texels);
        return;
    }
    glBindFramebuffer(GL_FRAMEBUFFER, self->framebuffer);
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, into->id, 0, layer);
    glEnable(GL_SCISSOR_TEST);
    glScissor(x, y, PAGE_SIDE, PAGE_SIDE);
    gpu_clear_attached(format);
    glDisable(GL_SCISSOR_TEST);
}

/* Whether the slot has shown another level's samples for this place, because of what had come. */
static bool has_come_late(const page_texture *self, const page_slot *slot, page_key key, const page_source *source) {
    if (!slot->is_filled) return self->was_waiting && !self->format->fills_default;
    return page_texture_slot(self, key) && slot->source.levels_late != source->levels_late &&
           slot->source.levels_up != source->levels_up;
}

static void fill_slot(page_texture *self, const scene *seen, page_key key, page_source source) {
    const page_format *format = self->format;
    page_slot *slot = &self->slots[key.level - PAGE_TEXTURE_FINEST_LEVEL][wrap(self, key.y)][wrap(self, key.x)];
    page_slot filled = {true, key.x, key.y, source, .serial = ++self->fillings};
    uint32_t texels[PAGE_TEXTURE_MAX_TEXEL_BYTES / sizeof(uint32_t) * PAGE_SAMPLES];
    bool has_texels = source.page || format->fills_default;
    if (has_texels && !scene_may_upload(seen->cost, PAGE_SAMPLES * format->texels.texel_bytes)) return;
    if (has_texels) filled.facts = format->fill(&source, key, texels);

    bool changes = has_texels || slot->source.page || slot->fade_left_s > 0;
    if (changes && format->fades && has_running_time(seen) && has_come_late(self, slot, key, &source)) {
        if (!self->coming->bytes)
            gpu_allocate(self->coming, self->side, self->side, self->level_count - self->first_level);
        write_page(self, self->coming, key, has_texels ? texels : NULL);
        filled.fade_left_s = FADE_S;
        seen->cost->has_left_work = true;
        self->faded_s = seen->time_s;
    } else if (changes) {
        write_page(self, self->texture, key, has_texels ? texels : NULL);
        if (self->on_change) self->on_change(self->context, key);
    }
    *slot = filled;
}

static void advance_fades(page_texture *self, const scene *seen, int level, float step_s) {
    page_mix mixes[PAGE_TEXTURE_MAX_PAGES * PAGE_TEXTURE_MAX_PAGES];
    size_t count = 0;
    for (int i = 0; i < self->pages_across * self->pages_across; i++) {
        int column = i % self->pages_across, row = i / self->pages_across;
        page_slot *slot = &self->slots[level - PAGE_TEXTURE_FINEST_LEVEL][row][column];
        if (slot->fade_left_s <= 0) continue;
        slot->fade_step = MIN(step_s / slot->fade_left_s, 1.0f);
        slot->fade_left_s = MAX(slot->fade_left_s - step_s, 0.0f);
        seen->cost->has_left_work |= slot->fade_left_s > 0;
        mixes[count++] = (page_mix){column * PAGE_SIDE, row * PAGE_SIDE, (GLint)(slot->fade_step * PAGE_MIX_WHOLE)};
        if (self->on_change) self->on_change(self->context, (page_key){self->format->kind, level, slot->x, slot->y});
    }
    if (!count) return;
    self->faded_s = seen->time_s;
    page_mixer_run(&self->mixer, seen, self->coming, self->texture, self->side, level - self->first_level, mixes,
                   count);
}

/* Gives each page that shaders will read its slot. False if the frame had no room for them all. */
static bool place_level(page_texture *self, const scene *seen, int level) {
    FOR_EACH_PAGE (key, self->format->kind, level, pages_in_reach(self, seen, level, PAGE_TEXTURE_PLACED_MARGIN)) {
        if (!page_texture_slot(self, key)) fill_slot(self, seen, key, page_texture_find(self, seen, key));
        if (!page_texture_slot(self, key)) return false;
    }
    return true;
}

/* Brings all pages in reach up to date. */
static void refresh_level(page_texture *self, const scene *seen, int level) {
    FOR_EACH_PAGE (key, self->format->kind, level, pages_in_reach(self, seen, level, 0)) {
        const page_slot *slot = page_texture_slot(self, key);
        page_source source = page_texture_find(self, seen, key);
        if (!slot || slot->source.revision != source.revision || slot->source.levels_up != source.levels_up ||
            slot->source.levels_late != source.levels_late) {
            fill_slot(self, seen, key, source);
        }
        slot = page_texture_slot(self, key);
        self->is_remarkable |= slot && slot->facts.is_remarkable;
    }
}

/* The finest level below `limit` that has a page of its own in reach, other than the default; or `limit`. */
static int finest_with_content(const page_texture *self, const scene *seen, int level, int limit) {
    for (; level < limit; level++) {
        FOR_EACH_PAGE (key, self->format->kind, level, pages_in_reach(self, seen, level, 0)) {
            page_source found = {.seen = seen, .context = self->context};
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

static void place_levels(page_texture *self, const scene *seen, int wanted) {
    while (self->finest_level > wanted && place_level(self, seen, self->finest_level - 1)) self->finest_level--;
    for (int level = seen->view.level_count - 1; level >= self->finest_level; level--) refresh_level(self, seen, level);
}

/* A level that an edit has brought shows at once, like the edit. */
static void follow_finest_level(page_texture *self, const scene *seen, float step_s) {
    float finest = (float)self->finest_level, behind = self->shown_level - finest;
    if (self->was_waiting && has_running_time(seen))
        self->shown_level = MAX(self->shown_level - MAX(behind, 1.0f) * step_s / LEVEL_FADE_S, finest);
    else
        self->shown_level = finest;
    seen->cost->has_left_work |= self->shown_level > finest;
}

void page_texture_update(page_texture *self, const scene *seen, int reach, int finest_level) {
    int count = seen->view.level_count;
    assert(finest_level >= PAGE_TEXTURE_FINEST_LEVEL && finest_level <= 0 && count >= 0 && count <= TERRANE_LEVELS);
    if (reach != self->reach) set_reach(self, reach);
    float step_s =
        has_running_time(seen) ? (float)clamp(seen->time_s - self->updated_s, 0, LONGEST_FADE_STEP_S) : FADE_S;
    self->updated_s = seen->time_s;
    for (int level = self->first_level; level < self->level_count; level++) advance_fades(self, seen, level, step_s);
    if (!has_running_time(seen) || seen->time_s > self->faded_s + KEEP_COMING_S) release_coming(self);

    self->finest_level = count;
    self->is_remarkable = false;
    int wanted = seen->view.finest_level;
    if (wanted <= 0) wanted = finest_with_content(self, seen, finest_level, 0);
    bool is_needed = count && (self->level_count || self->format->fills_default ||
                               finest_with_content(self, seen, wanted, count) < count);
    if (is_needed && (count > self->level_count || finest_level < self->first_level))
        allocate(self, finest_level, count);
    if (is_needed) place_levels(self, seen, wanted);
    follow_finest_level(self, seen, step_s);
    self->was_waiting = seen->view.pages_pending || (is_needed && self->finest_level > wanted) ||
                        self->shown_level > (float)self->finest_level;
}

static GLint locate(GLuint id, const char *name, const char *member) {
    char whole[64];
    snprintf(whole, sizeof whole, "%s.%s", name, member);
    return glGetUniformLocation(id, whole);
}

void page_texture_set_layout(const page_layout *self, const scene *seen, GLuint id, const char *name) {
    GLfloat eye_texels[PAGE_TEXTURE_LEVELS][2];
    for (int i = 0; i < PAGE_TEXTURE_LEVELS; i++) {
        double spacing = page_spacing_m(i + PAGE_TEXTURE_FINEST_LEVEL);
        eye_texels[i][0] = camera_wrap(seen->sight.eye.x / spacing, self->side);
        eye_texels[i][1] = camera_wrap(seen->sight.eye.y / spacing, self->side);
    }
    glUniform2fv(locate(id, name, "eye_texel"), PAGE_TEXTURE_LEVELS, eye_texels[0]);
    glUniform1i(locate(id, name, "first_level"), self->first_level);
    glUniform1f(locate(id, name, "side"), (float)self->side);
    glUniform1f(locate(id, name, "finest_level"), MIN(self->finest_level, (float)(seen->view.level_count - 1)));
    glUniform1f(locate(id, name, "half_reach"), self->half_reach);
}

void page_texture_set_uniforms(const page_texture *self, const scene *seen, GLuint id, const char *name) {
    page_layout layout = {self->side, self->first_level, self->shown_level,
                          (float)(self->reach - PAGE_TEXTURE_MARGIN) / 2};
    page_texture_set_layout(&layout, seen, id, name);
}
