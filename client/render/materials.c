#include "render/materials.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

#define ANISOTROPY 8.0f

static GLuint create_texture(GLenum target, bool anisotropic) {
    GLuint texture = program_create_texture(target, GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR);
    if (anisotropic && GLAD_GL_EXT_texture_filter_anisotropic) {
        GLfloat most;
        glGetFloatv(GL_MAX_TEXTURE_MAX_ANISOTROPY_EXT, &most);
        glTexParameterf(target, GL_TEXTURE_MAX_ANISOTROPY_EXT, MIN(most, ANISOTROPY));
    }
    return texture;
}

static GLuint create_array(GLint format, bool anisotropic) {
    GLuint texture = create_texture(GL_TEXTURE_2D_ARRAY, anisotropic);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, format, MATERIAL_SIDE, MATERIAL_SIDE, MATERIAL_KIND_COUNT, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, NULL);
    return texture;
}

void materials_create(materials *self, bool anisotropic) {
    self->colors = create_array(GL_SRGB8_ALPHA8, anisotropic);
    self->bumps = create_array(GL_RG8, anisotropic);
    self->variation = create_texture(GL_TEXTURE_2D, anisotropic);
    variation_texture *noise = memory_alloc(1, sizeof *noise);
    variation_texture_generate(noise);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, VARIATION_SIDE, VARIATION_SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 noise->texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    free(noise);
}

void materials_destroy(materials *self) {
    glDeleteTextures(3, (GLuint[]){self->colors, self->bumps, self->variation});
}

static void upload_layer(GLuint texture, material_kind kind, GLenum channels, const void *texels) {
    glBindTexture(GL_TEXTURE_2D_ARRAY, texture);
    glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, 0, (GLint)kind, MATERIAL_SIDE, MATERIAL_SIDE, 1, channels,
                    GL_UNSIGNED_BYTE, texels);
    glGenerateMipmap(GL_TEXTURE_2D_ARRAY);
}

static void generate(materials *self, material_kind kind, render_counters *counters) {
    material_texture *made = memory_alloc(1, sizeof *made);
    material_texture_generate(kind, made);
    upload_layer(self->colors, kind, GL_RGBA, made->color_and_height);
    upload_layer(self->bumps, kind, GL_RG, made->slope);
    free(made);
    self->generated[kind] = true;
    counters->bytes_uploaded += sizeof *made;
}

void materials_update(materials *self, const terrane_client *client, render_counters *counters) {
    static const char *const generators[] = {
        [MATERIAL_GRASS] = "grass", [MATERIAL_ROCK] = "rock", [MATERIAL_DIRT] = "dirt", [MATERIAL_SNOW] = "snow", NULL};
    self->count = 0;
    for (terrane_id id = 0; self->count < MAX_MATERIALS && (id = terrane_next_object(client, id));) {
        terrane_object each = terrane_get_object(client, id);
        if (!each.active || strcmp(each.class_name, "TerrainMaterial") != 0) continue;
        int found = text_find_choice(generators, terrane_get_field(client, id, "generator", NULL));
        material_kind kind = found < 0 ? MATERIAL_GRASS : (material_kind)found;
        if (!self->generated[kind]) generate(self, kind, counters);

        double limits[4];
        terrane_get_numbers(client, id, "slopeRange", limits, 2);
        terrane_get_numbers(client, id, "altitudeRange", limits + 2, 2);
        for (int i = 0; i < 4; i += 2) {
            self->ranges[self->count][i] = (float)MIN(limits[i], limits[i + 1]);
            self->ranges[self->count][i + 1] = (float)MAX(limits[i], limits[i + 1]);
        }
        self->layers[self->count++] = (float)kind;
    }
}

void materials_bind(const materials *self, GLuint program, GLint first_unit) {
    program_bind_texture(program, "material_colors", first_unit, GL_TEXTURE_2D_ARRAY, self->colors);
    program_bind_texture(program, "material_bumps", first_unit + 1, GL_TEXTURE_2D_ARRAY, self->bumps);
    program_bind_texture(program, "variation", first_unit + 2, GL_TEXTURE_2D, self->variation);
    glUniform1i(glGetUniformLocation(program, "material_count"), self->count);
    glUniform1fv(glGetUniformLocation(program, "material_layer"), self->count, self->layers);
    glUniform4fv(glGetUniformLocation(program, "material_range"), self->count, self->ranges[0]);
}
