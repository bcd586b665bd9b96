#include "render/height_textures.h"

#include "base/numbers.h"
#include "terrain/height_page.h"

#include <string.h>

extern const char embedded_screen_vert[], embedded_slopes_frag[];

/* The page itself, or the nearest coarser one that has come. */
typedef struct page_source {
    const terrane_page *page;
    int levels_up;
} page_source;

status height_textures_create(height_textures *self, fault *why) {
    self->heights = program_create_texture(GL_TEXTURE_2D_ARRAY, GL_NEAREST, GL_NEAREST);
    self->slopes = program_create_texture(GL_TEXTURE_2D_ARRAY, GL_LINEAR, GL_LINEAR);
    glGenFramebuffers(1, &self->slope_target);
    return program_create("slope", embedded_screen_vert, embedded_slopes_frag, &self->slope_program, why);
}

void height_textures_destroy(height_textures *self) {
    glDeleteTextures(2, (GLuint[]){self->heights, self->slopes});
    glDeleteFramebuffers(1, &self->slope_target);
    glDeleteProgram(self->slope_program);
}

static void allocate(height_textures *self, int level_count) {
    self->level_count = level_count;
    memset(self->slots, 0, sizeof self->slots);
    glBindTexture(GL_TEXTURE_2D_ARRAY, self->slopes);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RG16F, TEXTURE_SIDE, TEXTURE_SIDE, level_count, 0, GL_RG, GL_FLOAT, NULL);
    glBindTexture(GL_TEXTURE_2D_ARRAY, self->heights);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_R32F, TEXTURE_SIDE, TEXTURE_SIDE, level_count, 0, GL_RED, GL_FLOAT, NULL);
}

static page_source find_source(const terrane_client *client, page_key key) {
    for (int up = 0; key.level + up < TERRANE_LEVELS; up++) {
        const terrane_page *page = terrane_find_page(client, key.level + up, (int32_t)floor_divide(key.x, 1 << up),
                                                     (int32_t)floor_divide(key.y, 1 << up));
        if (page) return (page_source){page, up};
    }
    return (page_source){0};
}

/* Follows the coarser page's triangles, so a stand-in looks like the ring beyond it. Past that page's last samples it
 * stays level; whatever is here, all rings read the same texels, so no crack opens. */
static void magnify(page_source source, page_key key, float *out) {
    int64_t scale = 1 << source.levels_up;
    int64_t first_x = floor_remainder(key.x, scale) * PAGE_SIDE, first_y = floor_remainder(key.y, scale) * PAGE_SIDE;
    for (int64_t y = first_y; y < first_y + PAGE_SIDE; y++) {
        const int32_t *south = source.page->heights_mm + y / scale * PAGE_SIDE;
        const int32_t *north = y / scale + 1 < PAGE_SIDE ? south + PAGE_SIDE : south;
        double v = (double)(y % scale) / (double)scale;
        for (int64_t x = first_x; x < first_x + PAGE_SIDE; x++) {
            int64_t west = x >> source.levels_up, east = MIN(west + 1, PAGE_SIDE - 1);
            double u = (double)(x & (scale - 1)) / (double)scale;
            *out++ = (float)(height_in_cell(south[west], south[east], north[west], north[east], u, v) * 0.001);
        }
    }
}

/* True if anything was uploaded. */
static bool update_slot(height_textures *self, const terrane_client *client, page_key key, float base_height_m) {
    GLint column = (GLint)floor_remainder(key.x, TEXTURE_PAGES), row = (GLint)floor_remainder(key.y, TEXTURE_PAGES);
    texture_slot *slot = &self->slots[key.level][row][column];
    page_source source = find_source(client, key);
    texture_slot wanted = {true, key.x, key.y, 0, base_height_m, base_height_m};
    if (source.page) {
        wanted = (texture_slot){true,
                                key.x,
                                key.y,
                                source.page->revision,
                                (float)(source.page->min_mm * 0.001),
                                (float)(source.page->max_mm * 0.001)};
    }
    if (slot->filled && slot->page_x == key.x && slot->page_y == key.y &&
        slot->source_revision == wanted.source_revision && slot->low_m == wanted.low_m) {
        return false;
    }
    *slot = wanted;
    float metres[PAGE_SAMPLES];
    if (source.page && source.levels_up) magnify(source, key, metres);
    for (size_t i = 0; i < PAGE_SAMPLES && !source.levels_up; i++) {
        metres[i] = source.page ? (float)(source.page->heights_mm[i] * 0.001) : base_height_m;
    }
    glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, column * PAGE_SIDE, row * PAGE_SIDE, key.level, PAGE_SIDE, PAGE_SIDE, 1,
                    GL_RED, GL_FLOAT, metres);
    return true;
}

static void derive_slopes(const height_textures *self, int level) {
    glBindFramebuffer(GL_FRAMEBUFFER, self->slope_target);
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, self->slopes, 0, level);
    glViewport(0, 0, TEXTURE_SIDE, TEXTURE_SIDE);
    glUniform1i(glGetUniformLocation(self->slope_program, "level"), level);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void height_textures_update(height_textures *self, const terrane_client *client, const scene *seen,
                            render_counters *counters) {
    glUseProgram(self->slope_program);
    program_bind_texture(self->slope_program, "heights", 0, GL_TEXTURE_2D_ARRAY, self->heights);
    if (seen->view.level_count > self->level_count) allocate(self, seen->view.level_count);

    for (int level = seen->view.finest_level; level < seen->view.level_count; level++) {
        double reach = TERRANE_VIEW_REACH * page_spacing_m(level);
        area around = {seen->eye.x - reach, seen->eye.y - reach, seen->eye.x + reach, seen->eye.y + reach};
        rect pages = page_range_holding(page_samples_spanning(level, around));
        uint64_t uploads = 0;
        for (page_key key = {PAGE_HEIGHT, level, 0, pages.y0}; key.y < pages.y1; key.y++) {
            for (key.x = pages.x0; key.x < pages.x1; key.x++)
                uploads += update_slot(self, client, key, seen->base_height_m);
        }
        if (!uploads) continue;
        derive_slopes(self, level);
        counters->draw_calls++;
        counters->bytes_uploaded += uploads * PAGE_SAMPLES * sizeof(float);
    }
}

void height_textures_bound(const height_textures *self, int level, int64_t x, int64_t y, int64_t side, float *low_m,
                           float *high_m) {
    for (int corner = 0; corner < 4; corner++) {
        int64_t column = floor_remainder(x + (corner & 1) * side, TEXTURE_SIDE) / PAGE_SIDE;
        int64_t row = floor_remainder(y + (corner >> 1) * side, TEXTURE_SIDE) / PAGE_SIDE;
        const texture_slot *slot = &self->slots[level][row][column];
        *low_m = MIN(*low_m, slot->low_m);
        *high_m = MAX(*high_m, slot->high_m);
    }
}
