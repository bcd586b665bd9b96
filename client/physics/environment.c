#include "physics/environment.h"

#include "base/bounds.h"
#include "base/numbers.h"

#define KEEP_REACH_M 32.0 /* half a second of the fastest fall, sideways */
#define BED_SLACK_M 1.0

environment environment_open(terrane_client *client) {
    return (environment){.client = client, .probe = terrane_probe_create(client)};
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
}

vector environment_confine(vector place) {
    return (vector){WITHIN_WORLD(place.x), WITHIN_WORLD(place.y), WITHIN_WORLD(place.z)};
}

static int32_t page_at(double metres) {
    return (int32_t)floor(WITHIN_WORLD(metres) / TERRANE_PAGE_SIDE);
}

static void keep_page(environment *self, int32_t x, int32_t y) {
    uint64_t id = (uint64_t)(uint32_t)x << 32 | (uint32_t)y;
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

void environment_keep(environment *self, vector place) {
    int32_t east = page_at(place.x + KEEP_REACH_M), north = page_at(place.y + KEEP_REACH_M);
    keep_page(self, page_at(place.x), page_at(place.y)); /* first, since it is needed first */
    for (int32_t y = page_at(place.y - KEEP_REACH_M); y <= north; y++) {
        for (int32_t x = page_at(place.x - KEEP_REACH_M); x <= east; x++) keep_page(self, x, y);
    }
}

bool environment_end_round(environment *self) {
    begin_round(self);
    size_t cursor = 0;
    for (const terrane_hold *each; (each = map_next(&self->former_pages, &cursor));) {
        if (!terrane_hold_is_ready(self->client, each)) return false;
    }
    return true;
}

ground_sample environment_ground(const environment *self, double x, double y) {
    double height = 0, normal[3] = {0, 0, 1};
    terrane_ground kind = terrane_probe_surface(self->probe, WITHIN_WORLD(x), WITHIN_WORLD(y), &height, normal);
    return (ground_sample){kind == TERRANE_GROUND_INVALID ? TERRANE_NOT_HERE_YET : kind, height, vector_from(normal)};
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
