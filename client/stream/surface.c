/* The part of terrane.h that tells what the ground is made of. */
#include "stream/client.h"

#include "base/numbers.h"
#include "base/text.h"
#include "mission/stamp_fields.h"
#include "stream/arguments.h"
#include "terrain/ground_variation.h"
#include "terrain/material_texture.h"
#include "terrain/surface_page.h"

#include <math.h>
#include <stdio.h>

_Static_assert(sizeof(terrane_splat) == sizeof(splat_sample), "terrane.h repeats this");

/* shaders/cover.glsl repeats these, and all that is done with them. */
#define SLOPE_SOFTNESS 3.0 /* degrees */
#define SLOPE_FRAYING 9.0
#define ALTITUDE_FRAYING 5.0 /* times the softness */

#define OPEN_END 1e7

typedef struct site {
    const terrane_client *client;
    int level;
    double height_m, degrees, altitude_noise;
    double weights[MATERIAL_MAX_ID + 1];
} site;

static void write_generated_mean(material_kind kind, double color[3]) {
    paint mean = material_texture_mean(kind);
    color[0] = mean.r / 255.0;
    color[1] = mean.g / 255.0;
    color[2] = mean.b / 255.0;
}

static void write_mean_color(const terrane_client *client, uint8_t id, double color[3]) {
    terrane_automatic automatic;
    material_entry entry = client->materials.by_id[terrane_get_automatic(client, id, &automatic) ? automatic.flat : id];
    if (!entry.source || entry.cell != NO_LIBRARY_CELL) {
        write_generated_mean(entry.source ? material_stand_in(entry.cell) : MATERIAL_GRASS, color);
        return;
    }
    int generator = object_value(entry.source, "generator").choice;
    write_generated_mean(generator >= 0 && generator < MATERIAL_KIND_COUNT ? (material_kind)generator : MATERIAL_GRASS,
                         color);
    field_value picture = object_value(entry.source, "meanColor"), tint = object_value(entry.source, "color");
    for (int c = 0; c < 3; c++)
        color[c] = clamp((picture.count ? picture.numbers[c] : color[c]) * tint.numbers[c], 0, 1);
}

terrane_material terrane_get_material(const terrane_client *client, uint8_t id) {
    material_entry entry = client->materials.by_id[id];
    terrane_material found = {.cell = NO_LIBRARY_CELL};
    if (!entry.source) return found;
    found.object = entry.source->id;
    found.cell = entry.cell;
    write_mean_color(client, id, found.mean_color);
    const char *internal = *entry.source->name ? NULL : object_text(entry.source, "internalName");
    snprintf(found.name, sizeof found.name, "%s",
             internal && *internal ? internal : object_get_label(entry.source).text);
    text_make_printable(found.name); /* it may have been cut inside a character */
    if (entry.cell == NO_LIBRARY_CELL) return found;
    snprintf(found.name, sizeof found.name, "%s[%d,%d]", object_get_label(entry.source).text,
             entry.cell % LIBRARY_SIDE + 1, entry.cell / LIBRARY_SIDE % LIBRARY_SIDE + 1);
    found.library_field = stamp_field_name(entry.source, "textureLibrary");
    found.blend_mask_field = stamp_field_name(entry.source, "blendMask");
    found.detail_field = stamp_field_name(entry.source, "detailMap");
    return found;
}

uint8_t terrane_find_material(const terrane_client *client, const char *name) {
    return material_table_find(&client->materials, arguments_text(name));
}

static terrane_rule rule_of(const object *material, double base_height_m) {
    terrane_rule rule = {.id = (uint8_t)object_number(material, "splatId")};
    const field_value slopes = object_value(material, "slopeRange"), heights = object_value(material, "altitudeRange");
    double low = MIN(slopes.numbers[0], slopes.numbers[1]), high = MAX(slopes.numbers[0], slopes.numbers[1]);
    rule.slopes[0] = low > 0 ? low : -OPEN_END;
    rule.slopes[1] = high < 90 ? high : OPEN_END;
    low = rule.altitudes[0] = MIN(heights.numbers[0], heights.numbers[1]);
    high = rule.altitudes[1] = MAX(heights.numbers[0], heights.numbers[1]);
    for (int end = 0; end < 2; end++) {
        /* A beach ends within a metre, and a snow line wanders by a hundred. */
        double rise = MIN(fabs(rule.altitudes[end]), fabs(rule.altitudes[end] - base_height_m));
        double softness = MIN(0.2 + 0.015 * rise, MIN((high - low) / 16 + 0.01, 30.0));
        rule.altitude_softness[end] = softness;
        /* A whole plain can lie at the base height, and should not be all border. */
        if (rule.altitudes[end] == base_height_m) rule.altitudes[end] += (end ? 2 : -2) * ALTITUDE_FRAYING * softness;
    }
    return rule;
}

void surface_read_rules(terrane_client *client) {
    surface_rules *out = &client->rules;
    double base_height_m = 0;
    terrane_get_numbers(client, terrane_find_object(client, "Ground"), "baseHeight", &base_height_m, 1);
    out->count = 0;
    for (const object *each = mission_next(&client->objects->top); each; each = mission_next(each)) {
        if (each->kind != CLASS_TERRAIN_MATERIAL || !object_is_active(each)) continue;
        terrane_rule rule = rule_of(each, base_height_m);
        bool has_range = object_find_field(each, "slopeRange") || object_find_field(each, "altitudeRange");
        if (!rule.id || out->count == MATERIAL_MAX_ID || (out->count && !has_range)) continue;
        if (!out->count)
            rule = (terrane_rule){rule.id, {-OPEN_END, OPEN_END}, {-OPEN_END, OPEN_END}, .altitude_softness = {1, 1}};
        out->rules[out->count++] = rule;
    }
}

const terrane_rule *terrane_get_rules(const terrane_client *client, size_t *count) {
    *count = client->rules.count;
    return client->rules.rules;
}

static uint8_t find_side(const terrane_client *client, const object *automatic, const char *key) {
    uint8_t id = material_table_find(&client->materials, object_text(automatic, key));
    if (id && client->materials.by_id[id].source->kind == CLASS_TERRAIN_MATERIAL) return id;
    return client->rules.count ? client->rules.rules[0].id : 0;
}

bool terrane_get_automatic(const terrane_client *client, uint8_t id, terrane_automatic *out) {
    const object *source = client->materials.by_id[id].source;
    if (!source || source->kind != CLASS_AUTO_MATERIAL) return false;
    *out = (terrane_automatic){find_side(client, source, "flatMaterial"), find_side(client, source, "steepMaterial"),
                               object_number(source, "steepness")};
    return true;
}

static double share_past(double value, double border, double softness, double fray) {
    return smoothstep(0.5 + 0.5 * ((value - border) / softness + fray));
}

static double share_within(double value, const double range[2], const double softness[2], double fray) {
    return share_past(value, range[0], softness[0], fray) * (1 - share_past(value, range[1], softness[1], fray));
}

static void add_by_rules(site *self, double uncovered) {
    const surface_rules *all = &self->client->rules;
    for (const terrane_rule *rule = all->rules + all->count; rule-- > all->rules;) {
        double share = uncovered *
                       share_within(self->degrees, rule->slopes, (double[]){SLOPE_SOFTNESS, SLOPE_SOFTNESS}, 0) *
                       share_within(self->height_m, rule->altitudes, rule->altitude_softness,
                                    ALTITUDE_FRAYING * self->altitude_noise);
        self->weights[rule->id] += share;
        uncovered -= share;
    }
}

static void add_share(site *self, uint8_t id, double share) {
    terrane_automatic automatic;
    if (terrane_get_automatic(self->client, id, &automatic)) {
        double steep = share * share_past(self->degrees, automatic.steepness, SLOPE_SOFTNESS, 0);
        self->weights[automatic.steep] += steep;
        self->weights[automatic.flat] += share - steep;
    } else {
        self->weights[self->client->materials.by_id[id].source ? id : 0] += share;
    }
}

static double corner_weight(int corner, double u, double v) {
    return (corner & 1 ? u : 1 - u) * (corner >> 1 ? v : 1 - v);
}

/* The slope is that of the four nearest cells, each taken at its middle. */
static bool measure(site *self, double x, double y) {
    double spacing = page_spacing_m(self->level), west = floor(x / spacing - 0.5), south = floor(y / spacing - 0.5);
    double heights[3][3], rise[2] = {0, 0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            if (terrane_height(self->client, self->level, (west + column) * spacing, (south + row) * spacing,
                               &heights[row][column]) < TERRANE_GROUND)
                return false;
        }
    }
    for (int cell = 0; cell < 4; cell++) {
        const double *low = &heights[cell >> 1][cell & 1], *high = &heights[(cell >> 1) + 1][cell & 1];
        double weight = corner_weight(cell, x / spacing - 0.5 - west, y / spacing - 0.5 - south) / (2 * spacing);
        rise[0] += weight * (low[1] - low[0] + high[1] - high[0]);
        rise[1] += weight * (high[0] - low[0] + high[1] - low[1]);
    }
    border_noise noise = ground_variation_at(x, y);
    self->degrees = atan(hypot(rise[0], rise[1])) / RADIANS_PER_DEGREE;
    self->degrees += noise.slope * MIN(SLOPE_FRAYING, self->degrees / 2);
    self->altitude_noise = noise.altitude;
    return terrane_height(self->client, self->level, x, y, &self->height_m) >= TERRANE_GROUND;
}

static bool add_sample(site *self, int64_t x, int64_t y, double share) {
    const terrane_surface_page *page = terrane_find_splat(
        self->client, self->level, (int32_t)floor_divide(x, PAGE_SIDE), (int32_t)floor_divide(y, PAGE_SIDE));
    if (!page) return false;
    const splat_sample *samples = page->samples;
    splat_sample sample =
        samples ? samples[floor_remainder(y, PAGE_SIDE) * PAGE_SIDE + floor_remainder(x, PAGE_SIDE)] : SPLAT_DEFAULT;
    for (int slot = 0; slot < SPLAT_SLOTS && sample.weights[slot]; slot++)
        add_share(self, sample.ids[slot], share * sample.weights[slot] / SPLAT_FULL);
    return true;
}

static size_t list_strongest(const double *weights, terrane_share shares[TERRANE_MAX_SHARES]) {
    size_t count = 0;
    for (int id = 1; id <= MATERIAL_MAX_ID; id++) {
        if (weights[id] < 1e-4 || (count == TERRANE_MAX_SHARES && weights[id] <= shares[count - 1].weight)) continue;
        count = MIN(count + 1, (size_t)TERRANE_MAX_SHARES);
        size_t place = count - 1;
        for (; place > 0 && shares[place - 1].weight < weights[id]; place--) shares[place] = shares[place - 1];
        shares[place] = (terrane_share){(uint8_t)id, weights[id]};
    }
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += shares[i].weight;
    for (size_t i = 0; i < count; i++) shares[i].weight /= sum;
    return count;
}

size_t terrane_materials_on_level(const terrane_client *client, int level, double x, double y,
                                  terrane_share shares[TERRANE_MAX_SHARES]) {
    site here = {.client = client, .level = level};
    if (level < 0 || level >= PAGE_LEVELS || !page_place_is_in_world(x, y) || !measure(&here, x, y)) return 0;
    x /= page_spacing_m(level);
    y /= page_spacing_m(level);
    for (int corner = 0; corner < 4; corner++) {
        if (!add_sample(&here, (int64_t)floor(x) + (corner & 1), (int64_t)floor(y) + (corner >> 1),
                        corner_weight(corner, x - floor(x), y - floor(y))))
            return 0;
    }
    add_by_rules(&here, here.weights[0]);
    return list_strongest(here.weights, shares);
}

size_t terrane_materials_at(const terrane_client *client, double x, double y,
                            terrane_share shares[TERRANE_MAX_SHARES]) {
    return terrane_materials_on_level(client, 0, x, y, shares);
}
