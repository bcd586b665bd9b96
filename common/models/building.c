#include "models/building.h"

#include "base/numbers.h"
#include "models/building_picture.h"
#include "models/roof.h"

#include <math.h>
#include <string.h>

#define PLINTH_M 0.25
#define OVERHANG_M 0.45
#define ROOF_THICKNESS_M 0.14
#define CORNICE_M 0.45
#define LEAST_STOREY_M 2.2 /* a lower wall has no windows */
#define LEAST_BAY_M 2.4
#define HOUSE_MAX_M2 700
#define HOUSE_MAX_HEIGHT_M 22
enum { MAX_ROWS = 160 /* of one wall; any more are stretched */ };

typedef struct tint {
    uint8_t rgb[3];
} tint;

static const tint wall_tints[] = {{{236, 230, 216}}, {{226, 212, 184}}, {{240, 238, 232}}, {{208, 196, 178}},
                                  {{230, 206, 168}}, {{196, 188, 178}}, {{222, 198, 180}}, {{214, 214, 204}}};
static const tint roof_tints[] = {{{158, 88, 64}}, {{136, 78, 62}}, {{92, 94, 100}}, {{112, 96, 86}}, {{170, 104, 74}}};
static const tint stone_tint = {{178, 170, 158}}, wood_tint = {{112, 88, 68}}, gravel_tint = {{160, 158, 152}};

typedef struct mason {
    model_draft *draft;
    const building *house;
    bool is_coarse;
    tint wall, tiles;
    building_strip facade;
    roof pitched; /* without facets if it is flat */
    double eaves_m, slope;
    double storeys_top_m, storey_m;
    size_t door_wall;
} mason;

typedef struct corner {
    plan_point place;
    double z, u, share; /* the last is of the way up its strip */
} corner;

/* A flat convex face, anticlockwise from its front. */
static void add_face(mason *self, const corner *corners, size_t count, building_strip strip, tint color) {
    const double *origin = self->house->origin;
    double normal[3] = {0};
    for (size_t i = 0, last = count - 1; i < count; last = i++) { /* Newell's method */
        const corner *a = &corners[last], *b = &corners[i];
        normal[0] += (a->place.y - b->place.y) * (a->z + b->z);
        normal[1] += (a->z - b->z) * (a->place.x + b->place.x);
        normal[2] += (a->place.x - b->place.x) * (a->place.y + b->place.y);
    }
    double length = sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
    if (length < 1e-6) return;
    uint32_t first = (uint32_t)self->draft->vertices.count;
    for (const corner *each = corners; each < corners + count; each++) {
        terrane_vertex made = {
            {(float)(origin[0] + each->place.x), (float)(origin[1] + each->place.y), (float)(origin[2] + each->z)},
            {(float)(normal[0] / length), (float)(normal[1] / length), (float)(normal[2] / length)},
            {(float)each->u, building_picture_v(strip, each->share)},
            .color = {color.rgb[0], color.rgb[1], color.rgb[2], 255}};
        model_add_vertex(self->draft, made);
    }
    for (uint32_t i = 2; i < count; i++) model_add_triangle(self->draft, first, first + i - 1, first + i);
}

/* An upright rectangle that faces to the right of the way from `from` to `to`. */
typedef struct panel {
    plan_point from, to;
    double low_m, high_m;
    double u, share; /* how many widths of its strip it shows, and how much of its height, from the top */
    building_strip strip;
    tint color;
} panel;

static void add_panel(mason *self, panel made) {
    const corner corners[] = {{made.from, made.low_m, 0, 1 - made.share},
                              {made.to, made.low_m, made.u, 1 - made.share},
                              {made.to, made.high_m, made.u, 1},
                              {made.from, made.high_m, 0, 1}};
    if (made.high_m > made.low_m) add_face(self, corners, 4, made.strip, made.color);
}

static void add_band(mason *self, plan_point from, plan_point to, double low_m, double high_m, building_strip strip,
                     tint color) {
    double u = hypot(to.x - from.x, to.y - from.y) / STRIP_WIDTH_M, row_m = MAX(STOREY_M, (high_m - low_m) / MAX_ROWS);
    for (int row = 0; high_m - row * row_m > low_m; row++) {
        double top_m = high_m - row * row_m, foot_m = MAX(low_m, top_m - row_m);
        add_panel(self, (panel){from, to, foot_m, top_m, u, (top_m - foot_m) / row_m, strip, color});
    }
}

static int count_bays(const mason *self, const plan_wall *wall) {
    if (wall->length_m < LEAST_BAY_M || self->storey_m < LEAST_STOREY_M) return 0;
    return (int)lround(wall->length_m / (STRIP_WIDTH_M / 2));
}

static void add_doorstep(mason *self, const plan_wall *wall, plan_point middle, double top_m) {
    plan_point left = plan_step(middle, wall->along, -0.75), right = plan_step(middle, wall->along, 0.75);
    const plan_point rim[] = {left, plan_step(left, wall->inward, -0.6), plan_step(right, wall->inward, -0.6), right};
    corner tread[4];
    for (size_t i = 0; i < 4; i++) {
        tread[i] = (corner){rim[i], top_m, i / 2 ? 0.23 : 0, i % 3 ? 0.3 : 0.7};
        if (i) add_band(self, rim[i - 1], rim[i], self->house->bottom_m, top_m, STRIP_STONE, stone_tint);
    }
    add_face(self, tread, 4, STRIP_GRAVEL, stone_tint);
}

static void add_entrance(mason *self, const plan_wall *wall, panel row, int bays) {
    const int before = bays / 2, ends[] = {0, before, before + 1, bays};
    double bay_m = wall->length_m / bays;
    for (int i = 0; i < 3; i++) {
        row.from = plan_step(wall->from, wall->along, ends[i] * bay_m);
        row.to = plan_step(wall->from, wall->along, ends[i + 1] * bay_m);
        row.u = (ends[i + 1] - ends[i]) / 2.0;
        row.strip = i == 1 ? STRIP_DOOR : self->facade;
        add_panel(self, row);
    }
    add_doorstep(self, wall, plan_step(wall->from, wall->along, (before + 0.5) * bay_m), row.low_m - 0.03);
}

/* Storeys go on below the floor wherever the ground leaves a whole one bare. Stone fills the rest. */
static void add_wall(mason *self, size_t index) {
    const building *house = self->house;
    const plan_wall *wall = &house->plan->walls.items[index];
    int bays = count_bays(self, wall);
    double ground_m = house->feet[index].high_m, top_m = self->storeys_top_m;
    int rows = (int)clamp(floor((top_m - ground_m + 0.3) / MAX(self->storey_m, 0.1)), 1, MAX_ROWS);
    panel row = {wall->from,
                 wall->to,
                 .u = bays ? bays / 2.0 : wall->length_m / STRIP_WIDTH_M,
                 .share = 1,
                 bays ? self->facade : STRIP_PLASTER,
                 self->wall};
    add_band(self, wall->from, wall->to, top_m, self->eaves_m, STRIP_GRAVEL, self->wall);
    for (int i = 0; i < rows; i++) {
        row.high_m = top_m - i * self->storey_m, row.low_m = top_m - (i + 1) * self->storey_m;
        if (index == self->door_wall && i + 1 == rows)
            add_entrance(self, wall, row, bays);
        else
            add_panel(self, row);
    }
    add_band(self, wall->from, wall->to, house->bottom_m, row.low_m, STRIP_STONE, stone_tint);
}

static void add_coarse_wall(mason *self, const plan_wall *wall) {
    int bays = count_bays(self, wall);
    double storeys = (self->eaves_m - self->house->bottom_m) / MAX(self->storey_m, LEAST_STOREY_M);
    add_panel(self, (panel){wall->from, wall->to, self->house->bottom_m, self->eaves_m, MAX(bays, 1) / 2.0,
                            storeys / FAR_STOREYS, bays ? STRIP_FAR : STRIP_PLASTER, self->wall});
}

static corner on_slope(const mason *self, const plan_wall *wall, plan_point place) {
    double depth_m = plan_depth(wall, place), stretch = hypot(1, self->slope);
    double span_m = MAX(TILES_RUN_M / stretch, self->pitched.run_m + 2 * OVERHANG_M);
    return (corner){place, self->eaves_m + depth_m * self->slope, plan_dot(wall->along, place) / STRIP_WIDTH_M,
                    (depth_m + 1.5 * OVERHANG_M) / span_m};
}

/* A part of a slope that hangs over, with its underside and its edges. The side from the last corner is at the wall. */
static void add_overhang(mason *self, const plan_wall *wall, const plan_point rim[4]) {
    corner top[4], under[4];
    for (size_t i = 0; i < 4; i++) {
        top[i] = on_slope(self, wall, rim[i]);
        under[3 - i] = (corner){rim[i], top[i].z - ROOF_THICKNESS_M, top[i].u, 0.5};
    }
    add_face(self, top, 4, STRIP_TILES, self->tiles);
    add_face(self, under, 4, STRIP_PLASTER, wood_tint);
    for (size_t i = 0; i < 3; i++) {
        corner edge[] = {under[3 - i], under[2 - i], top[i + 1], top[i]};
        edge[2].share = edge[3].share = 0.55;
        add_face(self, edge, 4, STRIP_PLASTER, wood_tint);
    }
}

/* Where the edges of two walls' overhangs meet. A sharp corner's is cut short. */
static plan_point mitre(const plan_wall *before, const plan_wall *after) {
    plan_point sum = plan_step(before->inward, after->inward, 1);
    return plan_step(before->to, sum, -OVERHANG_M / MAX(1 + plan_dot(before->inward, after->inward), 0.5));
}

static void add_eaves(mason *self, const plan_wall *wall) {
    const plan_wall *walls = self->house->plan->walls.items, *before = &walls[wall->previous],
                    *after = &walls[wall->next];
    const bool *is_gable = self->pitched.is_gable;
    const plan_point rim[] = {plan_step(wall->from, before->inward, is_gable[wall->previous] ? -OVERHANG_M : 0),
                              mitre(before, wall), mitre(wall, after),
                              plan_step(wall->to, after->inward, is_gable[wall->next] ? -OVERHANG_M : 0)};
    add_overhang(self, wall, rim);
}

static void add_gable(mason *self, const plan_wall *wall, corner from, corner to) {
    plan_point run = plan_step(to.place, from.place, -1);
    double length_m = sqrt(plan_dot(run, run)), rise_m = MAX(self->house->height_m - self->eaves_m, STOREY_M);
    const corner face[] = {{from.place, self->eaves_m, 0, 0},
                           {to.place, self->eaves_m, length_m / STRIP_WIDTH_M, 0},
                           {to.place, to.z, length_m / STRIP_WIDTH_M, (to.z - self->eaves_m) / rise_m},
                           {from.place, from.z, 0, (from.z - self->eaves_m) / rise_m}};
    bool starts_low = from.z - self->eaves_m < 1e-4, ends_low = to.z - self->eaves_m < 1e-4;
    const corner falling[] = {face[0], face[1], face[3]};
    add_face(self, ends_low ? falling : face, starts_low || ends_low ? 3 : 4, STRIP_PLASTER, self->wall);
    if (self->is_coarse) return;
    plan_point out = {run.y / length_m, -run.x / length_m};
    const plan_point rim[] = {from.place, plan_step(from.place, out, OVERHANG_M), plan_step(to.place, out, OVERHANG_M),
                              to.place};
    add_overhang(self, wall, rim);
}

static void add_facet(mason *self, const roof_facet *facet) {
    const plan_wall *wall = &self->house->plan->walls.items[facet->wall];
    corner corners[FACET_MAX_CORNERS] = {0};
    for (size_t i = 0; i < facet->count; i++) corners[i] = on_slope(self, wall, facet->corners[i]);
    add_face(self, corners, facet->count, STRIP_TILES, self->tiles);
    for (size_t i = 0; i < facet->count; i++) {
        if (facet->open_sides >> i & 1) add_gable(self, wall, corners[i], corners[(i + 1) % facet->count]);
    }
}

static void add_flat_part(void *context, const plan_point places[4]) {
    mason *self = context;
    corner corners[4];
    size_t count = 0;
    for (size_t i = 0; i < 4; i++) {
        if (i % 2 && fabs(places[i].x - places[i - 1].x) < 1e-6) continue;
        corners[count++] = (corner){places[i], self->eaves_m, 0, 0.5};
    }
    if (count > 2) add_face(self, corners, count, STRIP_GRAVEL, self->tiles);
}

/* Roofs rise by about 33 degrees, or less where that would leave too little of the walls. */
static void plan_roof(mason *self, building_form form) {
    const building *house = self->house;
    bool is_house = house->plan->area_m2 <= HOUSE_MAX_M2 && house->height_m <= HOUSE_MAX_HEIGHT_M;
    bool has_gables = house->style == ROOF_AUTO ? house->seed >> 8 & 3 : house->style == ROOF_GABLED;
    bool is_pitched = (house->style == ROOF_AUTO ? is_house : house->style != ROOF_FLAT) &&
                      (form == FORM_PLAIN || roof_make(&self->pitched, house->plan, has_gables));
    self->eaves_m = house->height_m;
    self->facade = house->plan->area_m2 <= HOUSE_MAX_M2 / 2.0 && house->height_m <= 15 ? STRIP_HOUSE : STRIP_BLOCK;
    self->tiles = is_pitched ? roof_tints[(house->seed >> 16) % COUNT_OF(roof_tints)] : gravel_tint;
    if (!is_pitched) return;
    if (form == FORM_PLAIN) {
        self->eaves_m -= MIN(1.5, house->height_m / 5);
        return;
    }
    double most_m = MAX(MIN(house->height_m - STOREY_M, 0.45 * house->height_m), 0.15 * house->height_m);
    double rise_m = MIN(0.65 * self->pitched.run_m, MIN(most_m, 4.5));
    self->eaves_m -= rise_m;
    self->slope = rise_m / self->pitched.run_m;
}

/* The door is in the wall with the highest ground, and on level ground in the longest. */
static void plan_storeys(mason *self) {
    const building *house = self->house;
    bool has_cornice = !self->pitched.facets.count && self->eaves_m > STOREY_M + CORNICE_M;
    self->storeys_top_m = self->eaves_m - (has_cornice ? CORNICE_M : 0);
    double room_m = self->storeys_top_m - MIN(PLINTH_M, self->eaves_m / 10);
    self->storey_m = room_m / clamp(floor(room_m / STOREY_M + 0.3), 1, MAX_ROWS);
    double best = -INFINITY;
    for (size_t i = 0; i < house->plan->walls.count; i++) {
        const plan_wall *wall = &house->plan->walls.items[i];
        double merit = house->feet[i].low_m + 0.02 * MIN(wall->length_m, 20);
        if (count_bays(self, wall) && merit > best) best = merit, self->door_wall = i;
    }
}

void building_add(model_draft *draft, const building *described, building_form form) {
    bool is_coarse = form != FORM_FINE;
    mason self = {draft, described, is_coarse, wall_tints[described->seed % COUNT_OF(wall_tints)],
                  .door_wall = SIZE_MAX};
    plan_roof(&self, form);
    plan_storeys(&self);
    if (described->wall_color) memcpy(self.wall.rgb, described->wall_color, sizeof self.wall.rgb);
    if (described->roof_color) memcpy(self.tiles.rgb, described->roof_color, sizeof self.tiles.rgb);
    const floor_plan *plan = described->plan;
    for (size_t i = 0; i < plan->walls.count; i++) {
        if (is_coarse)
            add_coarse_wall(&self, &plan->walls.items[i]);
        else
            add_wall(&self, i);
        if (!is_coarse && self.pitched.facets.count && !self.pitched.is_gable[i])
            add_eaves(&self, &plan->walls.items[i]);
    }
    for (size_t i = 0; i < self.pitched.facets.count; i++) add_facet(&self, &self.pitched.facets.items[i]);
    if (!self.pitched.facets.count) floor_plan_cover(plan, add_flat_part, &self);
    roof_free(&self.pitched);
}

void building_close_level(model_draft *draft, float error_m) {
    const terrane_model_part *last = draft->parts.count ? &draft->parts.items[draft->parts.count - 1] : NULL;
    size_t first = last ? last->first_index + last->index_count : 0, count = draft->indices.count - first;
    SCOPED_MEMORY uint32_t *mixed = memory_alloc(count + 1, sizeof *mixed);
    if (count) memcpy(mixed, draft->indices.items + first, count * sizeof *mixed);
    draft->indices.count = first;
    for (uint32_t picture = 0; picture < BUILDING_PICTURES; picture++) {
        for (const uint32_t *at = mixed; at < mixed + count; at += 3) {
            if ((uint32_t)draft->vertices.items[*at].uv[1] == picture) model_add_triangle(draft, at[0], at[1], at[2]);
        }
        model_close_part(draft, picture);
    }
    model_close_level(draft, error_m);
}

terrane_model *building_complete(model_draft *draft) {
    terrane_finish finish = model_plain_finish(1, 1, 1);
    for (finish.color_picture = 0; finish.color_picture < BUILDING_PICTURES; finish.color_picture++)
        model_add_finish(draft, finish);
    terrane_model *made = model_complete(draft);
    made->pictures = building_pictures();
    made->picture_count = BUILDING_PICTURES;
    return made;
}
