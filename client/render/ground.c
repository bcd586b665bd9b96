#include "render/ground.h"

#include "render/page_formats.h"

void ground_create(ground *self, gpu *device) {
    page_texture_create(&self->heights, device, &height_format);
    page_texture_create(&self->splats, device, &splat_format);
    page_texture_create(&self->tints, device, &tint_format);
    materials_create(&self->surfaces, device);
    self->arrivals = gpu_add_texture(device, (texture_format){GL_TEXTURE_2D_ARRAY, .filter = GL_NEAREST, GL_REPEAT});
    relief_create(&self->light, device, &self->heights);
    clipmap_create(&self->triangles, device, &self->heights);
}

void ground_update_pages(ground *self, const scene *seen) {
    page_texture_update(&self->heights, seen, seen->effort->reach, terrane_finest_level(seen->client));
    clipmap_update(&self->triangles, seen);
    if (seen->mode == DRAW_SILHOUETTE) return;
    page_texture_update(&self->splats, seen, TERRANE_VIEW_REACH, 0);
    page_texture_update(&self->tints, seen, TERRANE_VIEW_REACH, 0);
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

void ground_shade(ground *self, const scene *seen, const picture *target) {
    unsigned options = material_layers_choose_filter(&self->surfaces.layers, seen->effort) | scene_cloud_option(seen);
    if (self->splats.is_remarkable) options |= WITH_SPLATS;
    if (self->tints.is_remarkable) options |= WITH_TINTS;
    if (self->surfaces.has_detail_maps) options |= WITH_DETAIL_MAPS;
    if (seen->mode != DRAW_SHADED) options |= WITH_DEBUG;
    GLuint id = scene_use_program(seen, PROGRAM_GROUND, options);
    picture_bind_kept(target, id);
    relief_bind(&self->light, seen, id);
    materials_bind(&self->surfaces, id);
    program_set_int(id, "most_materials", seen->effort->most_materials);
    gpu_bind_texture(id, "splats", self->splats.texture);
    gpu_bind_texture(id, "tints", self->tints.texture);
    if (options & WITH_SPLATS) page_texture_set_uniforms(&self->splats, seen, id, "splat_pages");
    if (options & WITH_TINTS) page_texture_set_uniforms(&self->tints, seen, id, "tint_pages");
    if (options & WITH_DEBUG) bind_arrivals(self, id);
    scene_cover_screen(id, GL_GREATER, DEPTH_SLICES / 4.0f, seen->cost);
}
