#include "render/materials.h"

#include "base/numbers.h"
#include "render/fields.h"

#include <stdio.h>
#include <string.h>

#define GENERATED_SIZE_M 4
#define LIBRARY_CELL_SIZE_M 8
#define PICTURE_BOLDNESS 0.7f /* a magnified photograph only mottles; a generated distant texture is made for it */
#define NEVER_STEEP 1000
#define UNUSED_ID (-1) /* as a steepness: what was painted with it is automatic again */

enum { TABLE_WIDTH = sizeof(material_entry) / 16 };

void materials_create(materials *self, gpu *device) {
    self->table = gpu_add_texture(device, (texture_format){GL_TEXTURE_2D, .filter = GL_NEAREST, GL_REPEAT});
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, TABLE_WIDTH, MATERIAL_ROWS, 0, GL_RGBA, GL_FLOAT, self->uploaded);
    material_layers_create(&self->layers, device);
}

static float repeats_of(double size_m) {
    return (float)(1 / MAX(size_m, 0.01));
}

/* Once the layer is there, its own mean replaces the one that stood in for it. */
static void take_mean(const materials *self, material_entry *entry) {
    for (int c = 0; c < 3; c++) {
        if (entry->close_layer >= 0)
            entry->color[c] = (float)self->layers.layers[(int)entry->close_layer].mean[c] / 255;
        entry->color[c] = MAX(entry->color[c], 1.0f / 255);
        entry->gain[c] = 1 / entry->color[c];
    }
}

static float want_picture(materials *self, const terrane_client *client, const layer_recipe *recipe) {
    bool is_here = packed_picture_key(client, recipe->object, recipe->fields[LAYER_COLOR]);
    return is_here ? (float)material_layers_want(&self->layers, client, recipe) : -1;
}

/* `name` is "detail" or "macro". */
static detail_map read_detail_map(materials *self, const terrane_client *client, const layer_recipe *recipe,
                                  const char *name, double scale) {
    float values[3];
    for (int i = 0; i < 3; i++) {
        char field[32];
        snprintf(field, sizeof field, "%s%s", name, (const char *[]){"Size", "Strength", "Distance"}[i]);
        values[i] = fields_number(client, recipe->object, field);
    }
    return (detail_map){want_picture(self, client, recipe), repeats_of(values[0] * scale), values[1],
                        MAX(values[2], 0.01f)};
}

static void read_generated(materials *self, const terrane_client *client, layer_recipe recipe, material_entry *out) {
    paint mean = material_texture_mean(recipe.kind);
    memcpy(out->color, (float[]){mean.r / 255, mean.g / 255, mean.b / 255}, sizeof out->color);
    out->paving = (float)(recipe.kind == MATERIAL_ASPHALT ? PAVING_ASPHALT
                          : recipe.kind == MATERIAL_TRACK ? PAVING_TRACK
                                                          : PAVING_PLAIN);
    out->fraying_m = recipe.kind == MATERIAL_ASPHALT ? 0.1f : 0.5f;
    out->close_layer = (float)material_layers_want(&self->layers, client, &recipe);
    recipe = (layer_recipe){.cell = -1, .kind = recipe.kind, .scale = MATERIAL_DISTANT};
    out->distant_layer = (float)material_layers_want(&self->layers, client, &recipe);
    out->boldness = 1;
}

static void read_material(materials *self, const terrane_client *client, terrane_id id, double scale,
                          material_entry *out) {
    /* Torque lays the normal map with the detail map, since its diffuse map spans hundreds of metres. */
    bool is_torques = fields_has_text(client, id, "internalName"),
         has_picture = fields_has_text(client, id, "meanColor");
    layer_recipe base = {
        id, {"diffuseMap", is_torques ? NULL : "normalMap", "heightMap"}, -1, layer_job_kind_of(client, id), 0};
    if (has_picture) {
        fields_numbers(client, id, "meanColor", out->color, 3);
        out->close_layer = out->distant_layer = want_picture(self, client, &base);
        out->boldness = PICTURE_BOLDNESS;
    } else {
        read_generated(self, client, base, out);
    }
    bool is_stand_in = !has_picture && (is_torques || fields_has_text(client, id, "diffuseMap"));
    out->repeats = repeats_of(scale * (is_stand_in ? GENERATED_SIZE_M : fields_number(client, id, "diffuseSize")));
    out->is_from_the_side = fields_number(client, id, "useSideProjection");
    take_mean(self, out);
    float tint[3];
    fields_tint(client, id, "color", COLOR_BRIGHTEST_LIGHT, tint);
    for (int c = 0; c < 3; c++) out->color[c] *= tint[c];

    layer_recipe detail = {id, {"detailMap", is_torques ? "normalMap" : NULL}, -1, MATERIAL_GRAVEL, 0};
    out->detail = read_detail_map(self, client, &detail, "detail", scale);
    out->macro =
        read_detail_map(self, client, &(layer_recipe){id, {"macroMap"}, -1, MATERIAL_GRAVEL, 0}, "macro", scale);
}

static void read_cell(materials *self, const terrane_client *client, const terrane_material *cell,
                      material_entry *out) {
    layer_recipe recipe = {cell->object, {cell->library_field, NULL, cell->blend_mask_field}, cell->cell, 0, 0};
    if (packed_picture_key(client, cell->object, cell->library_field)) {
        out->close_layer = out->distant_layer = want_picture(self, client, &recipe);
        out->repeats = repeats_of(LIBRARY_CELL_SIZE_M);
        out->boldness = PICTURE_BOLDNESS;
    } else {
        read_generated(self, client, (layer_recipe){.cell = -1, .kind = material_stand_in(cell->cell)}, out);
    }
    take_mean(self, out);
    recipe = (layer_recipe){cell->object, {cell->detail_field}, -1, MATERIAL_GRAVEL, 0};
    out->detail = (detail_map){want_picture(self, client, &recipe), repeats_of(5), 1, 50};
}

/* Its name is its generator's. */
static void read_built_in(materials *self, const terrane_client *client, const char *name, material_entry *out) {
    terrane_value generator = {0};
    terrane_check_field("TerrainMaterial", "generator", name, &generator, NULL);
    read_generated(self, client, (layer_recipe){.cell = -1, .kind = (material_kind)generator.choice}, out);
    take_mean(self, out);
}

static void read_id(materials *self, const terrane_client *client, uint8_t id) {
    material_entry *own = &self->entries[id];
    terrane_material found = terrane_get_material(client, id);
    terrane_automatic automatic;
    own->steepness = found.object ? NEVER_STEEP : UNUSED_ID;
    if (found.is_built_in) read_built_in(self, client, found.name, own);
    if (!found.object) return;
    if (found.cell >= 0) {
        read_cell(self, client, &found, own);
    } else if (terrane_get_automatic(client, id, &automatic)) {
        if (!automatic.flat || !automatic.steep) return;
        double scale = fields_number(client, found.object, "textureScale");
        read_material(self, client, terrane_get_material(client, automatic.flat).object, scale, own);
        read_material(self, client, terrane_get_material(client, automatic.steep).object, scale, own + MATERIAL_IDS);
        own->steepness = (float)automatic.steepness;
    } else {
        read_material(self, client, found.object, 1, own);
    }
}

static void read_rules(materials *self, const terrane_client *client) {
    size_t count;
    const terrane_rule *rules = terrane_get_rules(client, &count);
    self->rule_count = (int)count;
    for (int i = 0; i < self->rule_count; i++) {
        material_entry *entry = &self->entries[self->rule_count - 1 - i];
        for (int end = 0; end < 2; end++) {
            entry->slope_range[end] = (float)rules[i].slopes[end];
            entry->altitude_range[end] = (float)rules[i].altitudes[end];
            entry->altitude_softness[end] = (float)rules[i].altitude_softness[end];
        }
        entry->rule_material = rules[i].id;
    }
}

void materials_update_table(materials *self, const terrane_client *client, frame_cost *cost) {
    const material_entry blank = {.color = {0.42f, 0.42f, 0.38f},
                                  .close_layer = -1,
                                  .distant_layer = -1,
                                  .repeats = repeats_of(GENERATED_SIZE_M),
                                  .detail.layer = -1,
                                  .macro.layer = -1};
    for (int i = 0; i < MATERIAL_ROWS; i++) self->entries[i] = blank;
    for (int id = 1; id < MATERIAL_IDS; id++) read_id(self, client, (uint8_t)id);
    read_rules(self, client);
    self->has_detail_maps = false;
    for (int i = 0; i < MATERIAL_ROWS; i++) {
        self->has_detail_maps |= self->entries[i].detail.layer >= 0 || self->entries[i].macro.layer >= 0;
    }
    size_t size = sizeof self->entries;
    bytes now = {(const uint8_t *)self->entries, size}, before = {(const uint8_t *)self->uploaded, size};
    if (bytes_equal(now, before) || !scene_may_upload(cost, size)) return;
    memcpy(self->uploaded, self->entries, size);
    glBindTexture(GL_TEXTURE_2D, self->table->id);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, TABLE_WIDTH, MATERIAL_ROWS, GL_RGBA, GL_FLOAT, self->entries);
}

void materials_bind(const materials *self, GLuint id) {
    gpu_bind_texture(id, "material_table", self->table);
    program_set_int(id, "rule_count", self->rule_count);
    material_layers_bind(&self->layers, id);
}
