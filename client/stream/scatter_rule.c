#include "stream/scatter_rule.h"

#include "base/numbers.h"
#include "base/text.h"
#include "mission/scatter_fields.h"
#include "stream/ribbon_cover.h"

#include <math.h>

#define MOST_IN_A_CIRCLE 4.0 /* whose radius is the spacing; this bounds the work and the memory of a cell */
#define TREE_LINE_M 60.0     /* of ground, over which a scatter thins out below its highest altitude */
#define CLUMP_DEPTH 0.6

_Static_assert((int)TERRANE_SCATTER_LEVELS == SCATTER_LEVELS, "terrane.h repeats this");

/* docs/things.md repeats these. */
static const struct {
    double density, spacing_m, clumping, steepest_degrees, clearance_m;
    bool is_solid;
} defaults[] = {
    [TERRANE_SCATTER_CONIFER] = {400, 2.6, 0.5, 40, 2, true},
    [TERRANE_SCATTER_BROADLEAF] = {250, 3.2, 0.5, 35, 2.5, true},
    [TERRANE_SCATTER_BUSH] = {150, 1.6, 0.8, 45, 1, false},
    [TERRANE_SCATTER_ROCK] = {40, 2, 0.9, 55, 1.2, true},
    [TERRANE_SCATTER_GRASS] = {20000, 0.35, 0.3, 42, 0.3, false},
    [TERRANE_SCATTER_MODEL] = {100, 4, 0.4, 45, 2, true},
};

static double number_or(const object *described, const char *key, double standard) {
    field_value given = object_value(described, key);
    return given.count ? given.numbers[0] : standard;
}

static void read_range(const object *described, const char *key, double range[2]) {
    field_value given = object_value(described, key);
    if (given.count != 2) return;
    range[0] = MIN(given.numbers[0], given.numbers[1]);
    range[1] = MAX(given.numbers[0], given.numbers[1]);
}

static double rise_of(double degrees) {
    double sine, cosine;
    sin_cos_degrees(degrees, &sine, &cosine);
    return degrees < 90 ? sine / cosine : INFINITY;
}

static void read_numbers(scatter_rule *self, const object *described) {
    terrane_scatter *shown = &self->shown;
    double standard = defaults[shown->kind].density, degrees[2] = {0, defaults[shown->kind].steepest_degrees};
    shown->density = number_or(described, "density", standard);
    self->density = shown->density / HECTARE_M2;
    self->planted_density = (shown->density > 0 ? shown->density : standard) / HECTARE_M2;
    self->spacing_m = number_or(described, "spacing", defaults[shown->kind].spacing_m);
    while (self->planted_density * PI * self->spacing_m * self->spacing_m > MOST_IN_A_CIRCLE) self->spacing_m /= 2;
    shown->level = self->spacing_m <= 1 ? 0 : self->spacing_m <= 2 ? 1 : 2;
    shown->reach = SCATTER_REACH_SAMPLES * page_spacing_m(shown->level);
    self->clumping = number_or(described, "clumping", defaults[shown->kind].clumping);
    read_range(described, "scaleRange", shown->scales);
    self->clearance_m = defaults[shown->kind].clearance_m;
    read_range(described, "slopeRange", degrees);
    for (int end = 0; end < 2; end++) self->rises[end] = rise_of(degrees[end]);
    self->altitudes_m[0] = -INFINITY, self->altitudes_m[1] = INFINITY;
    read_range(described, "altitudeRange", self->altitudes_m);
}

/* Two scatters should not share their places. So the kind counts too, and the name stands in for a seed. The model
 * counts only where there is neither, since retouching it should not move a forest. */
static uint32_t find_seed(const object *described, terrane_scatter_kind kind) {
    field_value given = object_value(described, "seed");
    const asset_hash *model = given.count || *described->name ? NULL : object_asset(described, "file");
    uint32_t seed = scramble(scramble((uint32_t)given.numbers[0]) + (kind + 1) * 0x9e3779b9u);
    for (const char *letter = described->name; !given.count && *letter; letter++)
        seed = scramble(seed + (uint8_t)*letter);
    for (size_t i = 0; model && i < sizeof seed; i++) seed = scramble(seed + model->bytes[i]);
    return seed;
}

scatter_rule *scatter_rule_create(const object *described) {
    scatter_rule *self = memory_alloc(1, sizeof *self);
    int generator = *object_text(described, "generator") ? object_value(described, "generator").choice : -1;
    terrane_scatter_kind kind = generator < 0 ? TERRANE_SCATTER_MODEL : (terrane_scatter_kind)generator;
    bool is_solid =
        *object_text(described, "solid") ? object_value(described, "solid").choice > 0 : defaults[kind].is_solid;
    *self = (scatter_rule){{described->id, kind, .is_solid = is_solid},
                           .box = scatter_box(described),
                           .seed = find_seed(described, kind),
                           .keys = {scatter_plant_id(described), scatter_pending_key(described->id)},
                           .has_mask = *object_text(described, "mask")};
    read_numbers(self, described);
    if (*object_text(described, "material")) self->materials = memory_copy_text(object_text(described, "material"));
    if (*object_text(described, "outline")) self->outline = ring_index_create(object_text(described, "outline"));
    return self;
}

void scatter_rule_destroy(void *rule) {
    scatter_rule *self = rule;
    if (!self) return;
    ring_index_destroy(self->outline);
    free(self->materials);
    free(self);
}

static void mark_material(rule_pass *self, const char *name) {
    const terrane_client *client = self->ground->client;
    uint8_t id = terrane_find_material(client, name);
    terrane_automatic sides;
    self->is_material[id] = true; /* no share has the id 0 */
    if (terrane_get_automatic(client, id, &sides))
        self->is_material[sides.flat] = self->is_material[sides.steep] = true;
}

rule_pass scatter_rule_begin(const scatter_rule *self, const scatter_ground *ground) {
    rule_pass pass = {self, .ground = ground};
    if (self->materials) mark_material(&pass, self->materials); /* a name may have spaces */
    for (const char *rest = self->materials; rest && *rest;) mark_material(&pass, material_next_name(&rest).text);
    return pass;
}

/* From 0 to 1, and mostly at one end. Its values are symmetric, so its mean is a half. `turn` hides its lattice. */
static double patches_at(const rule_pass *pass, const ground_spot *spot, uint32_t salt, double spacings,
                         const double turn[2]) {
    double width_m = spacings * pass->rule->spacing_m, contrast = clamp(width_m / pass->ground->spacing_m - 1, 0, 1);
    if (pass->ground->level < SCATTER_LEVELS) contrast = 1;
    double u = (turn[0] * spot->x + turn[1] * spot->y) / width_m, v = (turn[0] * spot->y - turn[1] * spot->x) / width_m;
    double west = floor(u), south = floor(v), east = smoothstep(u - west), north = smoothstep(v - south), sum = 0;
    for (uint32_t j = 0; j < 2; j++) {
        uint32_t row = scramble(pass->rule->seed + salt + (uint32_t)(int32_t)south + j) + (uint32_t)(int32_t)west;
        sum += (j ? north : 1 - north) * ((1 - east) * (int32_t)scramble(row) + east * (int32_t)scramble(row + 1));
    }
    return 0.5 + contrast * (smoothstep(0.5 + 1.5 * sum / INT32_MAX) - 0.5);
}

static double clearing_depth(const scatter_rule *self) {
    return MIN(2 * self->clumping, 1.0);
}

static double peak_factor(const scatter_rule *self) {
    return (1 + CLUMP_DEPTH * self->clumping) / (1 - clearing_depth(self) / 4);
}

/* A clearing lies where two sets of patches meet, which is a quarter of the ground. So the mean is exactly 1. */
static double clump_factor(const rule_pass *pass, const ground_spot *spot) {
    const scatter_rule *rule = pass->rule;
    if (rule->clumping == 0) return 1;
    double clearing = patches_at(pass, spot, 0x1b873593u, 17, (double[]){0.96, 0.28}) *
                      patches_at(pass, spot, 0x5bd1e995u, 9, (double[]){0.6, 0.8});
    double clump = patches_at(pass, spot, 0xcc9e2d51u, 4.3, (double[]){0.8, 0.6});
    return (1 - clearing_depth(rule) * clearing) / (1 - clearing_depth(rule) / 4) *
           (1 + CLUMP_DEPTH * rule->clumping * (2 * clump - 1));
}

double scatter_rule_peak(const rule_pass *pass) {
    return (pass->ground->planted_count ? pass->rule->planted_density : pass->rule->density) * peak_factor(pass->rule);
}

static double share_by_shape(const rule_pass *pass, const ground_spot *spot) {
    const scatter_rule *rule = pass->rule;
    const double *heights_m = rule->altitudes_m;
    double high_m = spot->height_m + spot->slack_m;
    if (!area_contains(rule->box, spot->x, spot->y) || spot->rise < rule->rises[0] || spot->rise > rule->rises[1] ||
        spot->height_m - spot->slack_m < heights_m[0] || high_m > heights_m[1] ||
        (rule->outline && !ring_index_holds(rule->outline, spot->x, spot->y)))
        return 0;
    double fade_m = MIN(spot->rise * TREE_LINE_M, (heights_m[1] - heights_m[0]) / 4);
    double share = heights_m[1] - high_m < fade_m ? (heights_m[1] - high_m) / fade_m : 1;
    return rule->has_mask ? share * scatter_ground_mask(pass->ground, spot, rule->shown.object) : share;
}

/* Where materials mix, they stand on the one that shows the more. */
static double share_by_material(const rule_pass *pass, const ground_spot *spot) {
    terrane_share shares[TERRANE_MAX_SHARES];
    double sum = 0;
    size_t count =
        terrane_materials_without(pass->ground->client, ALL_RIBBONS, pass->ground->level, spot->x, spot->y, shares);
    for (size_t i = 0; i < count; i++) sum += pass->is_material[shares[i].id] ? shares[i].weight : 0;
    return smoothstep((sum - 0.4) / 0.4);
}

/* Planting only fills up to the plain density, so what stands there already stays. */
double scatter_rule_density(const rule_pass *pass, const ground_spot *spot, double floor) {
    const scatter_rule *rule = pass->rule;
    planting brushed = scatter_ground_planting(pass->ground, spot, rule->keys);
    double planted = brushed.planted * rule->planted_density;
    double ruled = rule->density * (1 - brushed.cleared) * share_by_shape(pass, spot);
    if (ruled > 0) ruled *= clump_factor(pass, spot);
    if (MAX(ruled, planted) <= floor || scatter_ground_is_wet(pass->ground, spot)) return 0;
    if (rule->materials && ruled > planted) ruled *= share_by_material(pass, spot);
    return MAX(ruled, planted);
}
