#include "physics/surroundings.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"

#define KEEP_REACH_M 32.0 /* half a second of the fastest fall, sideways */

typedef struct kept_page {
    uint64_t id, round;
    terrane_hold *hold;
} kept_page;

surroundings surroundings_open(terrane_client *client) {
    return (surroundings){.client = client, .probe = terrane_probe_create(client)};
}

static void let_go_of_unused(surroundings *self) {
    for (bool found = true; found;) {
        size_t cursor = 0;
        kept_page *each;
        while ((each = map_next(&self->kept_pages, &cursor)) && each->round == self->round) continue;
        found = each != NULL;
        if (found) terrane_release(self->client, each->hold);
        if (found) free(map_remove(&self->kept_pages, each->id));
    }
    self->round++;
}

void surroundings_close(surroundings *self) {
    self->round++;
    let_go_of_unused(self);
    map_free(&self->kept_pages, NULL);
    terrane_probe_destroy(self->probe);
    waters_free(&self->water);
}

static double within_world(double metres) {
    return clamp(metres, -WORLD_EXTENT_M, WORLD_EXTENT_M);
}

vector surroundings_confine(vector place) {
    return (vector){within_world(place.x), within_world(place.y), within_world(place.z)};
}

static int32_t page_at(double metres) {
    return (int32_t)floor(within_world(metres) / TERRANE_PAGE_SIDE);
}

static void keep_page(surroundings *self, int32_t x, int32_t y) {
    uint64_t id = (uint64_t)(uint32_t)x << 32 | (uint32_t)y;
    kept_page *kept = map_get(&self->kept_pages, id);
    if (!kept) {
        double west = x * TERRANE_PAGE_SIDE, south = y * TERRANE_PAGE_SIDE;
        terrane_hold *hold = terrane_hold_area(self->client, 0, west, south, west, south, NULL);
        if (!hold) return;
        kept = memory_alloc(1, sizeof *kept);
        *kept = (kept_page){.id = id, .hold = hold};
        map_put(&self->kept_pages, id, kept);
    }
    kept->round = self->round;
}

void surroundings_keep(surroundings *self, vector place) {
    int32_t east = page_at(place.x + KEEP_REACH_M), north = page_at(place.y + KEEP_REACH_M);
    keep_page(self, page_at(place.x), page_at(place.y)); /* first, since it is needed first */
    for (int32_t y = page_at(place.y - KEEP_REACH_M); y <= north; y++) {
        for (int32_t x = page_at(place.x - KEEP_REACH_M); x <= east; x++) keep_page(self, x, y);
    }
}

bool surroundings_end_round(surroundings *self) {
    let_go_of_unused(self);
    waters_update(&self->water, self->client);
    size_t cursor = 0;
    for (const kept_page *each; (each = map_next(&self->kept_pages, &cursor));) {
        if (!terrane_hold_is_ready(self->client, each->hold)) return false;
    }
    return true;
}

ground_sample surroundings_ground(const surroundings *self, double x, double y) {
    double height = 0, normal[3] = {0, 0, 1};
    terrane_ground kind = terrane_probe_surface(self->probe, within_world(x), within_world(y), &height, normal);
    return (ground_sample){kind == TERRANE_GROUND_INVALID ? TERRANE_NOT_HERE_YET : kind, height, vector_from(normal)};
}

vector surroundings_drag(vector velocity) {
    const double per_metre = GRAVITY_M_PER_S2 / (TERMINAL_M_PER_S * TERMINAL_M_PER_S);
    return vector_times(velocity, 1 / (1 + per_metre * vector_length(velocity) * PHYSICS_STEP_S));
}
