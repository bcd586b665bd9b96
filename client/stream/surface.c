/* The part of terrane.h that tells what the ground is made of. */
#include "stream/client.h"

#include "base/numbers.h"
#include "base/text.h"
#include "mission/stamp_fields.h"
#include "stream/ribbon_cover.h"
#include "terrain/page_cells.h"
#include "terrain/surface_page.h"
#include "textures/ground_variation.h"
#include "textures/material_texture.h"

#include <math.h>
#include <stdio.h>

_Static_assert(sizeof(terrane_splat) == sizeof(splat_sample), "terrane.h repeats this");

/* shaders/cover.glsl repeats these, and all that is done with them. */
#define SLOPE_SOFTNESS 3.0 /* degrees */
#define SLOPE_FRAYING 9.0

typedef struct site {
    const terrane_client *client;
    int level;
    double height_m, degrees, altitude_noise;
    double unpainted;
    terrane_share *shares; /* in no order, with room for every id */
    size_t count;
} site;

static void write_mean_color(const terrane_client *client, uint8_t id, double color[3]) {
    terrane_automatic automatic;
    material_entry entry =
        client->mirror.materials.by_id[terrane_get_automatic(client, id, &automatic) ? automatic.flat : id];
    bool is_own = entry.source && entry.cell == NO_LIBRARY_CELL;
    int kind = is_own         ? object_value(entry.source, "generator").choice
               : entry.source ? (int)material_stand_in(entry.cell)
                              : -1;
    paint mean = material_texture_mean(kind >= 0 && kind < MATERIAL_KIND_COUNT ? (material_kind)kind : MATERIAL_GRASS);
    color[0] = mean.r / 255.0;
    color[1] = mean.g / 255.0;
    color[2] = mean.b / 255.0;
    if (!is_own) return;
    field_value picture = object_value(entry.source, "meanColor"), tint = object_value(entry.source, "color");
    for (int c = 0; c < 3; c++)
        color[c] = clamp((picture.count ? picture.numbers[c] : color[c]) * tint.numbers[c], 0, 1);
}

static terrane_material describe_built_in(built_in which) {
    if (which == NOT_BUILT_IN) return (terrane_material){.cell = NO_LIBRARY_CELL};
    paint mean = material_texture_mean(which == BUILT_IN_TRACK ? MATERIAL_TRACK : MATERIAL_ASPHALT);
    terrane_material found = {
        .cell = NO_LIBRARY_CELL, .mean_color = {mean.r / 255.0, mean.g / 255.0, mean.b / 255.0}, .is_built_in = true};
    snprintf(found.name, sizeof found.name, "%s", built_in_names[which]);
    return found;
}

terrane_material terrane_get_material(const terrane_client *client, uint8_t id) {
    material_entry entry = client->mirror.materials.by_id[id];
    terrane_material found = {.cell = NO_LIBRARY_CELL};
    if (!entry.source) return describe_built_in(ribbon_set_built_in(client->ribbons, id));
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
    return material_table_find(&client->mirror.materials, arguments_text(name));
}

const terrane_rule *terrane_get_rules(const terrane_client *client, size_t *count) {
    *count = client->mirror.rules.count;
    return client->mirror.rules.rules;
}

bool terrane_get_automatic(const terrane_client *client, uint8_t id, terrane_automatic *out) {
    const object *source = client->mirror.materials.by_id[id].source;
    if (!source || source->kind != CLASS_AUTO_MATERIAL) return false;
    *out = client->mirror.rules.automatics[id];
    return true;
}

static void add_weight(site *self, uint8_t id, double weight) {
    size_t i = 0;
    while (i < self->count && self->shares[i].id != id) i++;
    if (!id)
        self->unpainted += weight;
    else if (i < self->count)
        self->shares[i].weight += weight;
    else if (weight != 0)
        self->shares[self->count++] = (terrane_share){id, weight};
}

static double share_past(double value, double border, double softness, double fray) {
    double past = value - border + fray * softness;
    if (fabs(past) > 1.01 * softness) return past > 0; /* as most places are, which spares them the division */
    return smoothstep(0.5 + 0.5 * ((value - border) / softness + fray));
}

static double share_within(double value, const double range[2], const double softness[2], double fray) {
    double above = share_past(value, range[0], softness[0], fray);
    return above == 0 ? 0 : above * (1 - share_past(value, range[1], softness[1], fray));
}

static void add_by_rules(site *self, double uncovered) {
    const surface_rules *all = &self->client->mirror.rules;
    for (const terrane_rule *rule = all->rules + all->count; uncovered != 0 && rule-- > all->rules;) {
        double share = uncovered *
                       share_within(self->degrees, rule->slopes, (double[]){SLOPE_SOFTNESS, SLOPE_SOFTNESS}, 0) *
                       share_within(self->height_m, rule->altitudes, rule->altitude_softness,
                                    ALTITUDE_FRAYING * self->altitude_noise);
        if (share != 0) add_weight(self, rule->id, share);
        uncovered -= share;
    }
}

static void add_share(site *self, uint8_t id, double share) {
    terrane_automatic automatic;
    if (terrane_get_automatic(self->client, id, &automatic)) {
        double steep = share * share_past(self->degrees, automatic.steepness, SLOPE_SOFTNESS, 0);
        add_weight(self, automatic.steep, steep);
        add_weight(self, automatic.flat, share - steep);
    } else {
        add_weight(self, self->client->mirror.materials.by_id[id].source ? id : 0, share);
    }
}

static double corner_weight(int corner, double u, double v) {
    return (corner & 1 ? u : 1 - u) * (corner >> 1 ? v : 1 - v);
}

/* Three by three samples, from that one north-eastward. Mostly they lie on one page. */
static bool read_heights(const site *self, int32_t west, int32_t south, double heights[3][3]) {
    page_key key = {PAGE_HEIGHT, self->level, (int32_t)floor_divide(west, PAGE_SIDE),
                    (int32_t)floor_divide(south, PAGE_SIDE)};
    int32_t x = west - key.x * PAGE_SIDE, y = south - key.y * PAGE_SIDE;
    const page_entry *entry = MAX(x, y) + 2 < PAGE_SIDE ? page_table_find(&self->client->pages, key) : NULL;
    double spacing = page_spacing_m(self->level);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            if (entry && entry->heights)
                heights[row][column] = entry->heights->mm[(y + row) * PAGE_SIDE + x + column] / 1000.0;
            else if (terrane_fine_height(self->client, self->level, (west + column) * spacing, (south + row) * spacing,
                                         &heights[row][column]) < TERRANE_GROUND)
                return false;
        }
    }
    return true;
}

/* The C library's atan differs between machines in its last bit, and scatters decide by materials. Two halvings leave
 * an angle for which the series is good to 0.0002 degrees. */
static double degrees_of(double rise) {
    for (int halving = 0; halving < 2; halving++) rise /= 1 + sqrt(1 + rise * rise);
    double square = rise * rise;
    return 4 / RADIANS_PER_DEGREE * rise *
           (1 - square * (1.0 / 3 - square * (1.0 / 5 - square * (1.0 / 7 - square * (1.0 / 9 - square / 11)))));
}

/* The slope is that of the four nearest cells, each taken at its middle. */
static bool measure(site *self, double x, double y) {
    double per_metre = 1 / page_spacing_m(self->level), u, v, heights[3][3], rise[2] = {0, 0};
    if (!read_heights(self, cell_holding(x * per_metre - 0.5, &u), cell_holding(y * per_metre - 0.5, &v), heights))
        return false;
    for (int cell = 0; cell < 4; cell++) {
        const double *low = &heights[cell >> 1][cell & 1], *high = &heights[(cell >> 1) + 1][cell & 1];
        double weight = corner_weight(cell, u, v) * (per_metre / 2);
        rise[0] += weight * (low[1] - low[0] + high[1] - high[0]);
        rise[1] += weight * (high[0] - low[0] + high[1] - low[1]);
    }
    border_noise noise = ground_variation_at(x, y);
    self->degrees = degrees_of(sqrt(rise[0] * rise[0] + rise[1] * rise[1]));
    self->degrees += noise.slope * MIN(SLOPE_FRAYING, self->degrees / 2);
    self->altitude_noise = noise.altitude;
    return terrane_fine_height(self->client, self->level, x, y, &self->height_m) >= TERRANE_GROUND;
}

typedef const terrane_surface_page *page_finder(const terrane_client *client, int level, int32_t x, int32_t y);

static bool add_sample(site *self, page_finder *find, int64_t x, int64_t y, double share) {
    const terrane_surface_page *page =
        find(self->client, self->level, (int32_t)floor_divide(x, PAGE_SIDE), (int32_t)floor_divide(y, PAGE_SIDE));
    if (!page) return false;
    const splat_sample *samples = page->samples;
    splat_sample sample =
        samples ? samples[floor_remainder(y, PAGE_SIDE) * PAGE_SIDE + floor_remainder(x, PAGE_SIDE)] : SPLAT_DEFAULT;
    for (int slot = 0; slot < SPLAT_SLOTS && sample.weights[slot]; slot++)
        add_share(self, sample.ids[slot], share * sample.weights[slot] / SPLAT_FULL);
    return true;
}

static bool add_painted(site *self, page_finder *find, double x, double y, double share) {
    double u, v, spacing = page_spacing_m(self->level);
    int32_t west = cell_holding(x / spacing, &u), south = cell_holding(y / spacing, &v);
    for (int corner = 0; corner < 4; corner++) {
        double weight = share * corner_weight(corner, u, v);
        if (weight != 0 && !add_sample(self, find, west + (corner & 1), south + (corner >> 1), weight)) return false;
    }
    return true;
}

/* A ribbon shows where no brush has painted. */
static bool add_ribbons(site *self, const ribbon_cover *found, double x, double y) {
    double covered = found->shares[0].weight + found->shares[1].weight;
    if (!add_painted(self, terrane_find_brushed_splat, x, y, covered)) return false;
    double bare = self->unpainted;
    self->unpainted = 0;
    for (size_t i = 0; bare > 0 && i < COUNT_OF(found->shares); i++) {
        terrane_share each = found->shares[i];
        bool is_own = self->client->mirror.materials.by_id[each.id].source;
        (is_own ? add_share : add_weight)(self, each.id, bare * each.weight / covered);
    }
    return add_painted(self, terrane_find_fine_splat, x, y, 1 - covered);
}

static bool is_stronger(terrane_share a, terrane_share b) {
    return a.weight > b.weight || (a.weight == b.weight && a.id < b.id);
}

static size_t list_strongest(const site *self, terrane_share shares[TERRANE_MAX_SHARES]) {
    size_t count = 0;
    for (const terrane_share *each = self->shares; each < self->shares + self->count; each++) {
        if (each->weight < 1e-4 || (count == TERRANE_MAX_SHARES && !is_stronger(*each, shares[count - 1]))) continue;
        count = MIN(count + 1, (size_t)TERRANE_MAX_SHARES);
        size_t place = count - 1;
        for (; place > 0 && is_stronger(*each, shares[place - 1]); place--) shares[place] = shares[place - 1];
        shares[place] = *each;
    }
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += shares[i].weight;
    for (size_t i = 0; i < count; i++) shares[i].weight /= sum;
    return count;
}

size_t terrane_materials_without(const terrane_client *client, unsigned left_out, int level, double x, double y,
                                 terrane_share shares[TERRANE_MAX_SHARES]) {
    terrane_share found[MATERIAL_MAX_ID];
    site here = {.client = client, .level = level, .shares = found};
    if (level < PAGE_FINEST_LEVEL || level >= PAGE_LEVELS || !page_place_is_in_world(x, y) || !measure(&here, x, y))
        return 0;
    double edge_m = level > 0 ? page_spacing_m(level) : RIBBON_EDGE_M;
    ribbon_cover ribbons = ribbon_cover_at(client->ribbons, ~left_out, x, y, edge_m);
    if (!add_ribbons(&here, &ribbons, x, y)) return 0;
    add_by_rules(&here, here.unpainted);
    return list_strongest(&here, shares);
}

size_t terrane_fine_materials_on_level(const terrane_client *client, int level, double x, double y,
                                       terrane_share shares[TERRANE_MAX_SHARES]) {
    return terrane_materials_without(client, 0, level, x, y, shares);
}

size_t terrane_materials_on_level(const terrane_client *client, int level, double x, double y,
                                  terrane_share shares[TERRANE_MAX_SHARES]) {
    return level < 0 ? 0 : terrane_fine_materials_on_level(client, level, x, y, shares);
}

size_t terrane_materials_at(const terrane_client *client, double x, double y,
                            terrane_share shares[TERRANE_MAX_SHARES]) {
    return terrane_materials_on_level(client, 0, x, y, shares);
}
