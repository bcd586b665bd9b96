#include "render/ground.h"

#include "render/page_formats.h"

extern const char embedded_screen_vert[], embedded_ground_frag[];

status ground_create(ground *self, fault *why) {
    page_texture_create(&self->heights, &height_format);
    page_texture_create(&self->splats, &splat_format);
    page_texture_create(&self->tints, &tint_format);
    materials_create(&self->surfaces);
    self->arrivals = program_create_texture(GL_TEXTURE_2D_ARRAY, GL_NEAREST, GL_NEAREST);
    TRY(relief_create(&self->light, &self->heights, why));
    TRY(clipmap_create(&self->rings, why));
    return program_create(&self->shading, "ground", embedded_screen_vert, embedded_ground_frag, why);
}

void ground_destroy(ground *self) {
    program_destroy(&self->shading);
    clipmap_destroy(&self->rings);
    relief_destroy(&self->light);
    glDeleteTextures(1, &self->arrivals);
    materials_destroy(&self->surfaces);
    page_texture_destroy(&self->tints);
    page_texture_destroy(&self->splats);
    page_texture_destroy(&self->heights);
}

void ground_update_pages(ground *self, const terrane_client *client, const scene *seen, frame_cost *cost) {
    page_texture_update(&self->heights, client, seen, seen->effort->reach, cost);
    if (seen->mode == DRAW_SILHOUETTE) return;
    page_texture_update(&self->splats, client, seen, TERRANE_VIEW_REACH, cost);
    page_texture_update(&self->tints, client, seen, TERRANE_VIEW_REACH, cost);
    relief_update(&self->light, seen, cost);
}

bool ground_can_be_drawn(const ground *self, const scene *seen) {
    return self->heights.finest_level < seen->view.level_count;
}

static void bind_arrivals(const ground *self, GLuint id) {
    uint8_t levels_up[TERRANE_LEVELS][PAGE_TEXTURE_MAX_PAGES][PAGE_TEXTURE_MAX_PAGES];
    const int across = PAGE_TEXTURE_MAX_PAGES;
    for (int i = 0; i < TERRANE_LEVELS * across * across; i++) {
        int level = i / across / across, row = i / across % across, column = i % across;
        levels_up[level][row][column] = (uint8_t)self->heights.slots[level][row][column].source.levels_up;
    }
    program_bind_texture(id, "arrivals", UNIT_ARRIVALS, GL_TEXTURE_2D_ARRAY, self->arrivals);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_R8UI, across, across, TERRANE_LEVELS, 0, GL_RED_INTEGER, GL_UNSIGNED_BYTE,
                 levels_up);
}

void ground_shade(ground *self, const scene *seen, const picture *target, frame_cost *cost) {
    unsigned options = material_layers_choose_filter(&self->surfaces.layers, seen->effort) | scene_cloud_option(seen);
    if (self->splats.is_remarkable) options |= WITH_SPLATS;
    if (self->tints.is_remarkable) options |= WITH_TINTS;
    if (self->surfaces.has_detail_maps) options |= WITH_DETAIL_MAPS;
    if (seen->mode != DRAW_SHADED) options |= WITH_DEBUG;
    GLuint id = scene_use_program(seen, &self->shading, options);
    picture_bind_kept(target, id);
    relief_bind(&self->light, seen, id);
    materials_bind(&self->surfaces, id);
    program_set_int(id, "most_materials", seen->effort->most_materials);
    program_bind_texture(id, "splats", UNIT_SPLATS, GL_TEXTURE_2D_ARRAY, self->splats.texture);
    program_bind_texture(id, "tints", UNIT_TINTS, GL_TEXTURE_2D_ARRAY, self->tints.texture);
    if (options & WITH_SPLATS) page_texture_set_uniforms(&self->splats, seen, id, "splat_pages");
    if (options & WITH_TINTS) page_texture_set_uniforms(&self->tints, seen, id, "tint_pages");
    if (options & WITH_DEBUG) bind_arrivals(self, id);
    scene_cover_screen(id, GL_GREATER, DEPTH_SLICES / 4.0f, cost);
}

size_t ground_bytes(const ground *self) {
    return page_texture_bytes(&self->heights) + page_texture_bytes(&self->splats) + page_texture_bytes(&self->tints) +
           relief_bytes(&self->light) + material_layers_bytes(&self->surfaces.layers);
}
