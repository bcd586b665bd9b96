#include "physics/environment.h"

#include "base/bounds.h"
#include "base/numbers.h"

#define KEEP_REACH_M 32.0 /* half a second of the fastest fall, sideways */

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
    waters_free(&self->water);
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
    if (!hold) hold = terrane_hold_area(self->client, 0, west, south, west, south, NULL);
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
    waters_update(&self->water, self->client);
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

vector environment_drag(vector velocity) {
    const double per_metre = GRAVITY_M_PER_S2 / (TERMINAL_M_PER_S * TERMINAL_M_PER_S);
    return vector_times(velocity, 1 / (1 + per_metre * vector_length(velocity) * PHYSICS_STEP_S));
}
