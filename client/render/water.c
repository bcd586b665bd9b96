#include "render/water.h"

#include "base/numbers.h"
#include "render/fields.h"
#include "render/page_formats.h"
#include "terrain/water_page.h"
#include "textures/tiling_noise.h"

#include <math.h>
#include <string.h>

#define RIPPLE_PERIOD_S 1000 /* after which every train of ripples is back where it started */

enum { RIPPLE_SIDE = 256, RIPPLE_WAVES = 48 };

/* The slopes of a sum of waves, most of which run roughly one way. */
static void upload_ripples(void) {
    float cosines[RIPPLE_SIDE];
    SCOPED_MEMORY float(*slopes)[2] = memory_alloc(RIPPLE_SIDE * RIPPLE_SIDE, sizeof *slopes);
    for (int i = 0; i < RIPPLE_SIDE; i++) cosines[i] = (float)cos(2 * PI * i / RIPPLE_SIDE);
    for (int i = 0; i < RIPPLE_SIDE * RIPPLE_SIDE; i++) slopes[i][0] = slopes[i][1] = 0.5f;
    for (uint32_t wave = 0; wave < RIPPLE_WAVES; wave++) {
        float crests = 4 * powf(9, (float)wave / RIPPLE_WAVES), angle = 2.4f * (tiling_random(90, wave) - 0.5f);
        int east = (int)lroundf(crests * cosf(angle)), north = (int)lroundf(crests * sinf(angle));
        int phase = (int)(RIPPLE_SIDE * tiling_random(91, wave));
        for (int i = 0; i < RIPPLE_SIDE * RIPPLE_SIDE; i++) {
            int along = phase + east * (i % RIPPLE_SIDE) + north * (i / RIPPLE_SIDE);
            float slope = 0.036f * cosines[along & (RIPPLE_SIDE - 1)] / crests;
            slopes[i][0] += slope * (float)east;
            slopes[i][1] += slope * (float)north;
        }
    }
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RG8, RIPPLE_SIDE, RIPPLE_SIDE, 0, GL_RG, GL_FLOAT, slopes);
    glGenerateMipmap(GL_TEXTURE_2D);
}

static bool find_water(const terrane_client *client, page_key key, page_source *out) {
    return page_source_of_surface(terrane_find_water(client, key.level, key.x, key.y), out);
}

/* A stand-in is read between the coarser page's samples, so that a river keeps its course and its width. */
static page_facts fill_water(const page_source *source, page_key key, void *texels) {
    const water_sample *samples = source->page;
    water_sample *out = texels;
    int32_t scale = 1 << source->levels_up;
    if (scale == 1) memcpy(out, samples, sizeof(water_page));
    for (int32_t i = 0; scale > 1 && i < PAGE_SAMPLES; i++) {
        source_cell cell = page_source_cell(source, key, i);
        const water_sample *south = samples + cell.south_west, *north = south + cell.north_step;
        water_blend between = water_blend_cell(
            (water_sample[]){*south, south[cell.east_step], *north, north[cell.east_step]}, cell.u, cell.v);
        between.inside *= scale, between.offset *= scale;
        out[i] = water_sample_make(&between);
    }
    return (page_facts){.is_remarkable = true};
}

void water_create(water *self, gpu *device, const relief *light, const sky_box *sky) {
    static const page_format format = {{GL_TEXTURE_2D_ARRAY, GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                                        sizeof(water_sample), GL_NEAREST, GL_REPEAT},
                                       PAGE_WATER,
                                       find_water,
                                       .fill = fill_water};
    self->light = light;
    self->sky = sky;
    self->ripples = gpu_add_texture(device, TILING_TEXTURE);
    upload_ripples();
    page_texture_create(&self->pages, device, &format);
    water_table_create(&self->table, device);
}

void water_destroy(water *self) {
    water_table_destroy(&self->table);
}

void water_update_pages(water *self, const scene *seen) {
    page_texture_update(&self->pages, seen, TERRANE_VIEW_REACH, 0);
}

static void find_water_around_eye(water *self, const scene *seen) {
    const terrane_pose *eye = &seen->sight.eye;
    terrane_water here = {0};
    terrane_wetness wetness = TERRANE_WATER_NOT_HERE_YET;
    for (int level = seen->view.finest_level; level < seen->view.level_count && wetness == TERRANE_WATER_NOT_HERE_YET;)
        wetness = terrane_water_at(seen->client, level++, eye->x, eye->y, &here);
    double floor_m = wetness == TERRANE_WET ? MIN(here.bottom, here.surface - here.depth) : here.bottom;
    bool is_pool = fields_class_is(seen->client, here.object, "WaterBlock") ||
                   fields_class_is(seen->client, here.object, "WaterPlane");
    bool is_in = here.object && !is_pool && eye->z < here.surface && eye->z > floor_m;
    terrane_id around = is_in ? here.object : self->table.around_eye;
    self->overhead_m = is_in ? (float)(here.surface - eye->z) : 0;
    self->around_eye = around ? water_table_read_look(seen->client, around, "underwaterColor") : (water_look){0};
}

static void set_uniforms(const void *context, const scene *seen, GLuint id) {
    const water *self = context;
    water_table_bind(&self->table, id);
    if (self->pages.is_remarkable) {
        gpu_bind_texture(id, "water_samples", self->pages.texture);
        page_texture_set_uniforms(&self->pages, seen, id, "water_pages");
        double eye_mm = round(seen->sight.eye.z * 1000);
        program_set_int(id, "eye_height_mm", (int)clamp(eye_mm, -2.0 * HEIGHT_MAX_MM, 2.0 * HEIGHT_MAX_MM));
    }
    glUniform4fv(glGetUniformLocation(id, "around_eye"), 1, self->around_eye.color);
    program_set_float(id, "overhead_m", self->overhead_m);
    program_set_int(id, "reflection_steps", seen->effort->reflection_steps);
    program_set_float(id, "time_s", seen->effort->has_moving_water ? camera_wrap(seen->time_s, RIPPLE_PERIOD_S) : 0);
    gpu_bind_texture(id, "ripples", self->ripples);
    relief_bind(self->light, seen, id);
    sky_box_bind(self->sky, id);
}

void water_draw(water *self, const scene *seen, picture *target) {
    water_table_update(&self->table, seen);
    find_water_around_eye(self, seen);
    if (!self->table.pools_in_sight && !self->pages.is_remarkable && !self->around_eye.id) return;
    seen->cost->has_left_work |= seen->effort->has_moving_water;
    unsigned options = sky_box_options(self->sky, seen);
    if (!self->around_eye.id) {
        unsigned paged = self->pages.is_remarkable ? WITH_WATER_PAGES : 0;
        picture_draw_masked(target, &(masked_pass){PROGRAM_WATER, options | paged, set_uniforms, self, paged}, seen);
        return;
    }
    picture_keep(target, GL_COLOR_BUFFER_BIT);
    GLuint id = scene_use_program(seen, PROGRAM_WATER, options | WITH_SUBMERGED);
    picture_bind_kept(target, id);
    set_uniforms(self, seen, id);
    scene_cover_screen(id, GL_ALWAYS, 0, seen->cost);
}
