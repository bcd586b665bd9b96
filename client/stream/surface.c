/* The part of terrane.h that tells what the ground is made of. */
#include "stream/client.h"

#include "base/numbers.h"
#include "terrain/surface_page.h"

#include <math.h>
#include <stdio.h>

_Static_assert(sizeof(terrane_splat) == sizeof(splat_sample), "terrane.h repeats this");

typedef struct site {
    const terrane_client *client;
    double height_m, slope_degrees, weights[MATERIAL_MAX_ID + 1];
} site;

terrane_material terrane_get_material(const terrane_client *client, uint8_t id) {
    material_entry entry = client->materials.by_id[id];
    terrane_material found = {.cell = NO_LIBRARY_CELL};
    if (!entry.source) return found;
    found.object = entry.source->id;
    found.cell = entry.cell;
    const char *internal = *entry.source->name ? NULL : object_text(entry.source, "internalName");
    snprintf(found.name, sizeof found.name, "%s",
             internal && *internal ? internal : object_get_label(entry.source).text);
    if (entry.cell == NO_LIBRARY_CELL) return found;
    snprintf(found.name, sizeof found.name, "%s[%d,%d]", object_get_label(entry.source).text,
             entry.cell % LIBRARY_SIDE + 1, entry.cell / LIBRARY_SIDE % LIBRARY_SIDE + 1);
    found.library_field = stamp_field_name(entry.source, "textureLibrary");
    found.blend_mask_field = stamp_field_name(entry.source, "blendMask");
    found.detail_field = stamp_field_name(entry.source, "detailMap");
    return found;
}

uint8_t terrane_find_material(const terrane_client *client, const char *name) {
    return material_table_find(&client->materials, name);
}

static bool is_within(const object *material, const char *key, double value) {
    field_value range = object_value(material, key);
    return value >= MIN(range.numbers[0], range.numbers[1]) && value <= MAX(range.numbers[0], range.numbers[1]);
}

static uint8_t choose_automatically(const site *self) {
    uint8_t chosen = 0;
    for (const object *each = mission_next(&self->client->objects->top); each; each = mission_next(each)) {
        if (each->kind != CLASS_TERRAIN_MATERIAL || !object_is_active(each)) continue;
        bool has_range = object_find_field(each, "slopeRange") || object_find_field(each, "altitudeRange");
        if (!chosen || (has_range && is_within(each, "slopeRange", self->slope_degrees) &&
                        is_within(each, "altitudeRange", self->height_m)))
            chosen = (uint8_t)object_number(each, "splatId");
    }
    return chosen;
}

static uint8_t resolve(const site *self, uint8_t id) {
    const material_table *table = &self->client->materials;
    const object *source = table->by_id[id].source;
    if (source && source->kind == CLASS_AUTO_MATERIAL) {
        bool is_steep = self->slope_degrees > object_number(source, "steepness");
        id = material_table_find(table, object_text(source, is_steep ? "steepMaterial" : "flatMaterial"));
        source = table->by_id[id].source;
    }
    return source && source->kind != CLASS_AUTO_MATERIAL ? id : choose_automatically(self);
}

static bool measure(site *self, double x, double y) {
    double around[4];
    for (int side = 0; side < 4; side++) {
        double step = side & 1 ? 1 : -1;
        if (!terrane_height(self->client, 0, x + (side < 2 ? step : 0), y + (side < 2 ? 0 : step), &around[side]))
            return false;
    }
    self->slope_degrees = atan(hypot(around[1] - around[0], around[3] - around[2]) / 2) / RADIANS_PER_DEGREE;
    return terrane_height(self->client, 0, x, y, &self->height_m) != TERRANE_NOT_HERE_YET;
}

static bool add_sample(site *self, int64_t x, int64_t y, double share) {
    const terrane_surface_page *page =
        terrane_find_splat(self->client, 0, (int32_t)floor_divide(x, PAGE_SIDE), (int32_t)floor_divide(y, PAGE_SIDE));
    if (!page) return false;
    const splat_sample *samples = page->samples;
    splat_sample sample =
        samples ? samples[floor_remainder(y, PAGE_SIDE) * PAGE_SIDE + floor_remainder(x, PAGE_SIDE)] : SPLAT_DEFAULT;
    for (int slot = 0; slot < SPLAT_SLOTS && sample.weights[slot]; slot++)
        self->weights[resolve(self, sample.ids[slot])] += share * sample.weights[slot] / SPLAT_FULL;
    return true;
}

size_t terrane_materials_at(const terrane_client *client, double x, double y,
                            terrane_share shares[TERRANE_MAX_SHARES]) {
    site here = {.client = client};
    if (!client->objects || !measure(&here, x, y)) return 0;
    double u = x - floor(x), v = y - floor(y);
    for (int corner = 0; corner < 4; corner++) {
        int east = corner & 1, north = corner >> 1;
        if (!add_sample(&here, (int64_t)floor(x) + east, (int64_t)floor(y) + north,
                        (east ? u : 1 - u) * (north ? v : 1 - v)))
            return 0;
    }
    size_t count = 0;
    for (int id = 1; id <= MATERIAL_MAX_ID; id++) {
        if (here.weights[id] <= 0) continue;
        size_t place = count++;
        for (; place > 0 && shares[place - 1].weight < here.weights[id]; place--) shares[place] = shares[place - 1];
        shares[place] = (terrane_share){(uint8_t)id, here.weights[id]};
    }
    return count;
}
