#include "render/ground.h"

#include "base/numbers.h"
#include "render/brushed_formats.h"
#include "render/page_formats.h"
#include "render/photo_format.h"

#include <math.h>

void ground_create(ground *self, gpu *device) {
    page_texture_create(&self->heights, device, &height_format);
    page_texture_create(&self->splats, device, &splat_format);
    page_texture_create(&self->tints, device, &tint_format);
    page_texture_create(&self->photos, device, &photo_format);
    page_texture_create(&self->brushed_splats, device, brushed_splat_format());
    page_texture_create(&self->brushed_tints, device, brushed_tint_format());
    road_texture_create(&self->roads, device);
    materials_create(&self->surfaces, device);
    self->arrivals = gpu_add_texture(device, (texture_format){GL_TEXTURE_2D_ARRAY, .filter = GL_NEAREST, GL_REPEAT});
    relief_create(&self->light, device, &self->heights);
    clipmap_create(&self->triangles, device, &self->light);
}

void ground_update_pages(ground *self, const scene *seen) {
    int finest = terrane_finest_level(seen->client);
    page_texture_update(&self->heights, seen, seen->effort->reach, finest);
    clipmap_update(&self->triangles, seen);
    if (seen->mode == DRAW_SILHOUETTE) return;
    page_texture_update(&self->splats, seen, TERRANE_VIEW_REACH, finest);
    page_texture_update(&self->tints, seen, TERRANE_VIEW_REACH, finest);
    int photo_level = terrane_photo_level(seen->client, -INFINITY, -INFINITY, INFINITY, INFINITY);
    page_texture_update(&self->photos, seen, seen->effort->reach, MIN(photo_level, 0));
    road_texture_update(&self->roads, seen);
    if (self->roads.has_roads) {
        page_texture_update(&self->brushed_splats, seen, TERRANE_VIEW_REACH, finest);
        page_texture_update(&self->brushed_tints, seen, TERRANE_VIEW_REACH, finest);
    }
    relief_update(&self->light, seen);
}

bool ground_can_be_drawn(const ground *self, const scene *seen) {
    return self->heights.finest_level < seen->view.level_count;
}

static void bind_arrivals(const ground *self, GLuint id) {
    uint8_t levels_up[PAGE_TEXTURE_LEVELS][PAGE_TEXTURE_MAX_PAGES][PAGE_TEXTURE_MAX_PAGES];
    const int across = PAGE_TEXTURE_MAX_PAGES;
    for (int i = 0; i < PAGE_TEXTURE_LEVELS * across * across; i++) {
        int level = i / across / across, row = i / across % across, column = i % across;
        levels_up[level][row][column] = (uint8_t)self->heights.slots[level][row][column].source.levels_late;
    }
    gpu_bind_texture(id, "arrivals", self->arrivals);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_R8UI, across, across, PAGE_TEXTURE_LEVELS, 0, GL_RED_INTEGER,
                 GL_UNSIGNED_BYTE, levels_up);
}

static void bind_photo_pixel(const scene *seen, GLuint id) {
    const terrane_pose *eye = &seen->centre.eye;
    const double near_m = 250;
    int level = terrane_photo_level(seen->client, eye->x - near_m, eye->y - near_m, eye->x + near_m, eye->y + near_m);
    program_set_float(id, "photo_pixel", (float)page_spacing_m(MIN(level, 0)));
}

void ground_shade(ground *self, const scene *seen, const picture *target, const shelter *cover, unsigned options) {
    const struct {
        const page_texture *pages;
        unsigned option;
        const char *sampler, *uniforms;
    } surfaces[] = {{&self->splats, WITH_SPLATS, "splats", "splat_pages"},
                    {&self->tints, WITH_TINTS, "tints", "tint_pages"},
                    {&self->photos, WITH_PHOTOS, "photos", "photo_pages"},
                    {&self->brushed_splats, WITH_BRUSHED_SPLATS, "brushed_splats", "brushed_splat_pages"},
                    {&self->brushed_tints, WITH_BRUSHED_TINTS, "brushed_tints", "brushed_tint_pages"}};
    options |= shelter_options(cover) | material_layers_choose_filter(&self->surfaces.layers, seen->effort) |
               scene_cloud_option(seen);
    for (size_t i = 0; i < COUNT_OF(surfaces); i++)
        options |= surfaces[i].pages->is_remarkable ? surfaces[i].option : 0;
    options =
        self->roads.has_roads ? options | WITH_ROADS : options & ~(unsigned)(WITH_BRUSHED_SPLATS | WITH_BRUSHED_TINTS);
    if (self->surfaces.has_detail_maps) options |= WITH_DETAIL_MAPS;
    if (seen->mode != DRAW_SHADED) options |= WITH_DEBUG;
    GLuint id = scene_use_program(seen, PROGRAM_GROUND, options);
    picture_bind_kept(target, id);
    relief_bind(&self->light, seen, id);
    materials_bind(&self->surfaces, id);
    shelter_bind(cover, seen, id);
    program_set_int(id, "most_materials", seen->effort->most_materials);
    for (size_t i = 0; i < COUNT_OF(surfaces); i++) {
        gpu_bind_texture(id, surfaces[i].sampler, surfaces[i].pages->texture);
        if (options & surfaces[i].option) page_texture_set_uniforms(surfaces[i].pages, seen, id, surfaces[i].uniforms);
    }
    if (options & WITH_PHOTOS) bind_photo_pixel(seen, id);
    if (options & WITH_ROADS) road_texture_bind(&self->roads, seen, id);
    if (options & WITH_DEBUG) bind_arrivals(self, id);
    scene_cover_screen(id, GL_GREATER, DEPTH_SLICES / 4.0f, seen->cost);
}
