/* The part of terrane.h that gives placed models and buildings. */
#include "stream/things.h"

#include "base/numbers.h"
#include "models/building.h"
#include "terrain/color_scale.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#define FOOT_STEP_M 2.0 /* between the places on a wall where the ground is read */
#define FOUNDATION_M 1.0
enum { FOOT_MAX_STEPS = 32 };

const thing_index *things_index(terrane_client *client) {
    size_t awaited = client->models.awaited.count;
    thing_index_update(&client->things, client->mirror.objects, client->report.now_ms);
    if (client->models.awaited.count != awaited) waker_ring(client->post.caller_wake); /* the next poll asks for it */
    return &client->things;
}

bool things_are_known(terrane_client *client) {
    return !things_index(client)->coming_count && client->state != TERRANE_CONNECTING &&
           client->state != TERRANE_LOADING;
}

void things_read_plan(const object *described, floor_plan *out) {
    SCOPED(point_list) outline = {0};
    area foot;
    if (placed_read_outline(described, &outline, &foot, &(fault){{0}}) != STATUS_OK) return;
    plan_point middle = things_middle(foot), corners[BUILDING_MAX_POINTS];
    for (size_t first = 0, size; first < outline.count; first += size + 1) {
        size = point_list_ring_size(&outline, first);
        for (size_t i = 0; i < size; i++)
            corners[i] = (plan_point){outline.items[first + i].x - middle.x, outline.items[first + i].y - middle.y};
        floor_plan_add_ring(out, corners, size);
    }
    floor_plan_complete(out);
}

/* Returns the first level from `level` up that has the place, or PAGE_LEVELS with a height of 0. */
static int read_ground(const terrane_client *client, int level, plan_point place, double *height_m) {
    for (; level < PAGE_LEVELS; level++) {
        terrane_ground found = terrane_fine_height(client, level, place.x, place.y, height_m);
        if (found >= TERRANE_GROUND) return level;
    }
    *height_m = 0;
    return PAGE_LEVELS;
}

/* A building on the ground that is here. */
typedef struct site {
    const object *described;
    floor_plan plan;
    wall_foot *feet;
    plan_point middle;
    double floor_m, bottom_m; /* the second counts from the first */
    int level;
} site;

static void site_free(site *self) {
    floor_plan_free(&self->plan);
    free(self->feet);
}

static wall_foot survey_wall(const terrane_client *client, const site *self, const plan_wall *wall, double middle_m) {
    wall_foot foot = {INFINITY, -INFINITY};
    double step_m = MAX(FOOT_STEP_M, page_spacing_m(MIN(self->level, PAGE_LEVELS - 1)));
    int steps = (int)clamp(ceil(wall->length_m / step_m), 1, FOOT_MAX_STEPS);
    for (int i = 0; i <= steps; i++) {
        plan_point place = plan_step(plan_step(self->middle, wall->from, 1), wall->along, wall->length_m * i / steps);
        double height_m;
        if (read_ground(client, self->level, place, &height_m) == PAGE_LEVELS) height_m = middle_m;
        foot = (wall_foot){MIN(foot.low_m, height_m), MAX(foot.high_m, height_m)};
    }
    return foot;
}

/* Coarse ground is drawn less truly, so walls go deeper into it. */
static site survey_site(const terrane_client *client, const indexed_thing *thing) {
    site self = {mission_get(client->mirror.objects, thing->id), .middle = things_middle(thing->foot)};
    double middle_m;
    self.level = read_ground(client, client->mirror.finest_level, self.middle, &middle_m);
    things_read_plan(self.described, &self.plan);
    size_t count = self.plan.walls.count;
    self.feet = memory_alloc(count + 1, sizeof *self.feet);
    wall_foot all = {middle_m, middle_m};
    for (size_t i = 0; i < count; i++) {
        wall_foot own = self.feet[i] = survey_wall(client, &self, &self.plan.walls.items[i], middle_m);
        all = i ? (wall_foot){MIN(all.low_m, own.low_m), MAX(all.high_m, own.high_m)} : own;
    }
    for (size_t i = 0; i < count; i++) self.feet[i].low_m -= all.high_m, self.feet[i].high_m -= all.high_m;
    self.floor_m = all.high_m;
    self.bottom_m = all.low_m - all.high_m - FOUNDATION_M - page_spacing_m(MIN(self.level, 5)) / 4;
    return self;
}

static void describe_building(const terrane_client *client, const indexed_thing *thing, terrane_thing *out) {
    SCOPED(site) ground = survey_site(client, thing);
    out->kind = TERRANE_THING_BUILDING;
    out->is_solid = out->is_on_ground = out->has_box = true;
    out->ground_level = ground.level;
    out->x = ground.middle.x, out->y = ground.middle.y, out->z = ground.floor_m;
    out->scale[0] = out->scale[1] = out->scale[2] = 1;
    out->high[0] = (float)(out->x1 - out->x), out->high[1] = (float)(out->y1 - out->y);
    out->high[2] = (float)object_number(ground.described, "height");
    out->low[0] = -out->high[0], out->low[1] = -out->high[1], out->low[2] = (float)ground.bottom_m;
}

static void describe_model(const terrane_client *client, const indexed_thing *thing, terrane_thing *out) {
    const object *described = mission_get(client->mirror.objects, thing->id);
    model_place place = placed_read_model(described);
    out->file_key = file_fetch_key(&thing->file->asset);
    out->is_solid = object_value(described, "solid").choice;
    out->is_on_ground = object_value(described, "onGround").choice;
    out->has_box = thing->file->state == TERRANE_MODEL_HERE;
    out->ground_level = out->is_on_ground
                            ? read_ground(client, client->mirror.finest_level, (plan_point){place.x, place.y}, &out->z)
                            : PAGE_FINEST_LEVEL;
    out->x = place.x, out->y = place.y, out->z += place.z, out->angle = place.angle;
    memcpy(out->scale, place.scale, sizeof out->scale);
    memcpy(out->low, thing->file->low, sizeof out->low);
    memcpy(out->high, thing->file->high, sizeof out->high);
}

static terrane_thing describe(const terrane_client *client, const indexed_thing *thing) {
    const area box = thing->box;
    terrane_thing out = {thing->id, .revision = thing->revision, .x0 = box.x0, box.y0, box.x1, box.y1};
    (thing->file ? describe_model : describe_building)(client, thing, &out);
    return out;
}

typedef struct visitor {
    const terrane_client *client;
    void (*visit)(void *context, const terrane_thing *found);
    void *context;
} visitor;

static void hand_over(void *context, const indexed_thing *found) {
    const visitor *self = context;
    terrane_thing thing = describe(self->client, found);
    self->visit(self->context, &thing);
}

bool terrane_find_things(terrane_client *client, double x0, double y0, double x1, double y1,
                         void (*visit)(void *context, const terrane_thing *found), void *context) {
    thing_index_find(things_index(client), (area){x0, y0, x1, y1}, hand_over, &(visitor){client, visit, context});
    return things_are_known(client);
}

bool terrane_get_thing(terrane_client *client, terrane_id id, terrane_thing *out) {
    const indexed_thing *found = thing_index_get(things_index(client), id);
    if (found) *out = describe(client, found);
    return found;
}

typedef struct digest {
    const terrane_client *client;
    uint64_t sum; /* so that the order does not count */
} digest;

/* Nothing stands on the levels above one that has all the ground. */
static void add_to_digest(void *context, uint64_t revision, area foot) {
    digest *self = context;
    uint64_t hash = XXH3_64bits(&revision, sizeof revision);
    bool is_whole = false;
    for (int level = self->client->mirror.finest_level; level < PAGE_LEVELS && !is_whole; level++) {
        is_whole = true;
        FOR_EACH_PAGE (key, PAGE_HEIGHT, level, page_range_holding(page_samples_spanning(level, foot))) {
            const terrane_page *page = terrane_find_fine_page(self->client, level, key.x, key.y);
            if (page) hash = XXH3_64bits_withSeed(&page->revision, sizeof page->revision, hash);
            is_whole &= page != NULL;
        }
    }
    self->sum = (self->sum + (hash & ~(uint64_t)1)) | 1;
}

uint64_t terrane_things_revision(terrane_client *client, double x0, double y0, double x1, double y1) {
    digest all = {.client = client};
    thing_index_summarize(things_index(client), (area){x0, y0, x1, y1}, add_to_digest, &all);
    return all.sum;
}

static const uint8_t *read_color(const object *described, const char *key, uint8_t rgb[3]) {
    field_value value = object_value(described, key);
    double white = color_scale_white(value.numbers, COLOR_BRIGHTEST_PAINT);
    for (int i = 0; i < 3; i++) rgb[i] = (uint8_t)lround(value.numbers[i] / white * 255);
    return value.count ? rgb : NULL;
}

/* Its looks come from its name, which stays when it is moved or its world is exported. */
static void add_building(model_draft *draft, const site *ground, const double origin[3], building_form form) {
    const object *described = ground->described;
    const char *known_as = *described->name ? described->name : object_text(described, "outline");
    uint8_t colors[2][3];
    building house = {&ground->plan,
                      ground->feet,
                      ground->bottom_m,
                      object_number(described, "height"),
                      (roof_style)object_value(described, "roof").choice,
                      read_color(described, "color", colors[0]),
                      read_color(described, "roofColor", colors[1]),
                      (uint32_t)XXH3_64bits(known_as, strlen(known_as)),
                      {ground->middle.x - origin[0], ground->middle.y - origin[1], ground->floor_m - origin[2]}};
    building_add(draft, &house, form);
}

terrane_model *terrane_make_building(terrane_client *client, terrane_id id) {
    const indexed_thing *found = thing_index_get(things_index(client), id);
    if (!found || found->file) return NULL;
    SCOPED(site) ground = survey_site(client, found);
    model_draft draft = {0};
    for (building_form form = FORM_FINE; form <= FORM_COARSE; form++) {
        add_building(&draft, &ground, (const double[]){ground.middle.x, ground.middle.y, ground.floor_m}, form);
        building_close_level(&draft, form == FORM_COARSE ? (float)BUILDING_COARSE_M : 0);
    }
    model_make_solid(&draft, 1);
    return building_complete(&draft);
}

typedef struct town {
    const terrane_client *client;
    area ground;
    double error_m;
    model_draft draft;
} town;

static void add_to_town(void *context, const indexed_thing *found) {
    town *self = context;
    const area foot = found->foot, ground = self->ground;
    plan_point at = things_middle(foot);
    if (found->file || at.x < ground.x0 || at.x >= ground.x1 || at.y < ground.y0 || at.y >= ground.y1 ||
        self->draft.vertices.count > TOWN_MAX_VERTICES)
        return;
    if (MAX(foot.x1 - foot.x0, foot.y1 - foot.y0) < self->error_m &&
        object_number(mission_get(self->client->mirror.objects, found->id), "height") < self->error_m)
        return;
    SCOPED(site) own = survey_site(self->client, found);
    add_building(&self->draft, &own, (const double[]){ground.x0, ground.y0, 0},
                 self->error_m >= BUILDING_PLAIN_M    ? FORM_PLAIN
                 : self->error_m >= BUILDING_COARSE_M ? FORM_COARSE
                                                      : FORM_FINE);
}

terrane_model *terrane_make_buildings(terrane_client *client, double x0, double y0, double x1, double y1,
                                      double error) {
    town all = {client, {x0, y0, x1, y1}, .error_m = error};
    if (isfinite(x0 + y0)) thing_index_find(things_index(client), all.ground, add_to_town, &all);
    if (!all.draft.indices.count) return NULL;
    building_close_level(&all.draft, 0);
    return building_complete(&all.draft);
}

void terrane_free_model(terrane_model *model) {
    free(model);
}
