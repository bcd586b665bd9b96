#include "physics/environment.h"

#include "base/bounds.h"
#include "base/numbers.h"

#define KEEP_REACH_M 32.0 /* half a second of the fastest fall, sideways */
#define BED_SLACK_M 1.0
#define CAVE_DEPTH_M 30.0

environment environment_open(terrane_client *client) {
    return (environment){
        .client = client, .probe = terrane_probe_create_fine(client), .solids = terrane_solids_create(client, 0)};
}

static void begin_round(environment *self) {
    size_t cursor = 0;
    for (terrane_hold *unused; (unused = map_next(&self->former_pages, &cursor));)
        terrane_release(self->client, unused);
    map_free(&self->former_pages, NULL);
    self->former_pages = self->kept_pages;
    self->kept_pages = (map){0};
}

void environment_close(environment *self) {
    for (int rounds = 0; rounds < 2; rounds++) begin_round(self); /* in which nothing is named */
    terrane_probe_destroy(self->probe);
    terrane_solids_destroy(self->solids);
}

vector environment_confine(vector place) {
    return (vector){WITHIN_WORLD(place.x), WITHIN_WORLD(place.y), WITHIN_WORLD(place.z)};
}

static int32_t page_at(double metres, int level) {
    return (int32_t)floor(ldexp(WITHIN_WORLD(metres), -level) / TERRANE_PAGE_SIDE);
}

static uint64_t page_id(int level, int32_t x, int32_t y) {
    return (uint64_t)-level << 60 | (uint64_t)(x & 0xfffffff) << 28 | (uint64_t)(y & 0xfffffff);
}

static void keep_fine_page(environment *self, int level, int32_t x, int32_t y) {
    uint64_t id = page_id(level, x, y);
    if (map_get(&self->kept_pages, id) || !(terrane_page_detail(self->client, level, x, y) & TERRANE_FEED_HEIGHTS))
        return;
    double west = ldexp(x * TERRANE_PAGE_SIDE, level), south = ldexp(y * TERRANE_PAGE_SIDE, level);
    terrane_hold *hold = map_remove(&self->former_pages, id);
    if (!hold) hold = terrane_hold_fine_area(self->client, level, west, south, west, south, NULL);
    if (hold) map_put(&self->kept_pages, id, hold);
}

static void keep_page(environment *self, int32_t x, int32_t y) {
    uint64_t id = page_id(0, x, y);
    if (map_get(&self->kept_pages, id)) return;
    double west = x * TERRANE_PAGE_SIDE, south = y * TERRANE_PAGE_SIDE;
    terrane_hold *hold = map_remove(&self->former_pages, id);
    bool lacks_water = !terrane_find_water(self->client, 0, x, y); /* never, in a world without lakes and rivers */
    if (!hold || (lacks_water && terrane_hold_is_ready(self->client, hold))) {
        terrane_hold *before = hold;
        hold = (lacks_water ? terrane_hold_water : terrane_hold_area)(self->client, 0, west, south, west, south, NULL);
        terrane_release(self->client, before);
    }
    if (hold) map_put(&self->kept_pages, id, hold);
}

static void keep_on_level(environment *self, int level, int32_t x, int32_t y) {
    if (level < 0)
        keep_fine_page(self, level, x, y);
    else
        keep_page(self, x, y);
}

static void keep_around(environment *self, int level, vector place) {
    int32_t east = page_at(place.x + KEEP_REACH_M, level), north = page_at(place.y + KEEP_REACH_M, level);
    keep_on_level(self, level, page_at(place.x, level), page_at(place.y, level)); /* first, since it is needed first */
    for (int32_t y = page_at(place.y - KEEP_REACH_M, level); y <= north; y++) {
        for (int32_t x = page_at(place.x - KEEP_REACH_M, level); x <= east; x++) keep_on_level(self, level, x, y);
    }
}

void environment_keep(environment *self, vector place) {
    keep_around(self, 0, place);
    if (terrane_finest_level(self->client) < 0) keep_around(self, terrane_finest_level(self->client), place);
    terrane_solids_keep(self->solids, place.x - KEEP_REACH_M, place.y - KEEP_REACH_M, place.x + KEEP_REACH_M,
                        place.y + KEEP_REACH_M);
}

double environment_spacing_m(const environment *self, vector place, double reach_m) {
    int level = terrane_finest_level(self->client);
    for (int corner = 0; level < 0 && corner < 4; corner++) {
        int32_t x = page_at(place.x + (corner & 1 ? reach_m : -reach_m), 0),
                y = page_at(place.y + (corner & 2 ? reach_m : -reach_m), 0);
        if (terrane_page_detail(self->client, 0, x, y) & TERRANE_FEED_HEIGHTS) return ldexp(1, level);
    }
    return 1;
}

bool environment_end_round(environment *self) {
    begin_round(self);
    if (terrane_solids_update(self->solids)) return false;
    size_t cursor = 0;
    for (const terrane_hold *each; (each = map_next(&self->former_pages, &cursor));) {
        if (!terrane_hold_is_ready(self->client, each)) return false;
    }
    return true;
}

ground_sample environment_ground(const environment *self, double x, double y) {
    double height = 0, normal[3] = {0, 0, 1};
    terrane_ground kind = terrane_probe_surface(self->probe, WITHIN_WORLD(x), WITHIN_WORLD(y), &height, normal);
    return (ground_sample){kind == TERRANE_GROUND_INVALID ? TERRANE_NOT_HERE_YET : kind, height, vector_from(normal),
                           false};
}

terrane_ray_result environment_trace(const environment *self, vector from, vector path, terrane_thing_hit *hit) {
    terrane_ray ray = {{from.x, from.y, from.z}, {path.x, path.y, path.z}, vector_length(path)};
    return terrane_solids_ray(self->solids, &ray, hit, NULL);
}

terrane_ray_result environment_find_cave(const environment *self, vector place) {
    if (place.z >= environment_ground(self, place.x, place.y).height) return TERRANE_RAY_MISS;
    return environment_trace(self, place, (vector){0, 0, -CAVE_DEPTH_M}, &(terrane_thing_hit){0});
}

water_touch environment_water(const environment *self, vector place) {
    terrane_water found = {0};
    double x = WITHIN_WORLD(place.x), y = WITHIN_WORLD(place.y);
    terrane_wetness wetness = terrane_water_at(self->client, 0, x, y, &found);
    /* Feet may sink into the bed a little within a step. */
    double floor_m =
        wetness == TERRANE_WET ? MIN(found.bottom, found.surface - found.depth - BED_SLACK_M) : found.bottom;
    if (!found.object || place.z < floor_m)
        return (water_touch){.is_here = wetness != TERRANE_WATER_NOT_HERE_YET, .surface = -INFINITY};
    return (water_touch){true, found.surface, {found.flow[0], found.flow[1], 0}};
}

vector environment_drag(vector velocity) {
    const double per_metre = GRAVITY_M_PER_S2 / (TERMINAL_M_PER_S * TERMINAL_M_PER_S);
    return vector_times(velocity, 1 / (1 + per_metre * vector_length(velocity) * PHYSICS_STEP_S));
}
