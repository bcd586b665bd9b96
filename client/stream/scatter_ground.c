#include "stream/scatter_ground.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

#define BANK_SAMPLES 0.125 /* how far off the edge that a water page gives may be */

rect scatter_ground_samples(int32_t x, int32_t y) {
    const int32_t side = TERRANE_CELL_SIDE;
    return rect_widen((rect){x * side, y * side, (x + 1) * side + 1, (y + 1) * side + 1}, GROUND_MARGIN);
}

static void copy_samples(page_key key, const void *page, size_t size, rect samples, void *out) {
    rect part = page_key_part(key, samples), whole = page_key_samples(key);
    for (int32_t y = part.y0; y < part.y1; y++)
        memcpy((char *)out + rect_index(samples, whole.x0 + part.x0, whole.y0 + y) * size,
               (const char *)page + rect_index(WHOLE_PAGE, part.x0, y) * size, (size_t)(part.x1 - part.x0) * size);
}

/* For a kind whose default is all zeros. `out` is written only if any page holds something else. */
static bool read_surface(const scatter_ground *self, page_kind kind, rect samples, void *out, bool *has_any) {
    size_t size = any_page_size(kind) / PAGE_SAMPLES;
    *has_any = false;
    FOR_EACH_PAGE (key, kind, self->level, page_range_holding(samples)) {
        const terrane_surface_page *page = ground_find_surface(self->client, key);
        if (!page) return false;
        if (!page->samples) continue;
        if (!*has_any) memset(out, 0, rect_count(samples) * size);
        *has_any = true;
        copy_samples(key, page->samples, size, samples, out);
    }
    return true;
}

static void note_planted(scatter_ground *self, scatter_slot slot) {
    size_t at = 0;
    while (at < self->planted_count && self->planted[at] != scatter_slot_key(slot)) at++;
    if (at == self->planted_count && at < GROUND_MAX_PLANTED)
        self->planted[self->planted_count++] = scatter_slot_key(slot);
}

bool scatter_ground_read_brushwork(scatter_ground *self, const terrane_client *client, int level, int32_t x,
                                   int32_t y) {
    double spacing_m = page_spacing_m(level), side_m = TERRANE_CELL_SIDE * spacing_m;
    self->client = client, self->level = level, self->spacing_m = spacing_m, self->planted_count = 0;
    self->box = (area){x * side_m, y * side_m, (x + 1) * side_m, (y + 1) * side_m};
    rect corners = rect_widen(scatter_ground_samples(x, y), -GROUND_MARGIN);
    if (!read_surface(self, PAGE_SCATTER, corners, self->scatter, &self->has_scatter)) return false;
    for (size_t i = 0; self->has_scatter && i < COUNT_OF(self->scatter); i++) {
        for (const scatter_slot *each = self->scatter[i].slots; each < self->scatter[i].slots + SCATTER_PAGE_SLOTS;
             each++) {
            if (each->value && scatter_slot_is_planted(*each)) note_planted(self, *each);
        }
    }
    return true;
}

bool scatter_ground_read_rest(scatter_ground *self, int32_t x, int32_t y) {
    rect samples = scatter_ground_samples(x, y);
    self->has_materials = true;
    FOR_EACH_PAGE (key, PAGE_HEIGHT, self->level, page_range_holding(samples)) {
        const terrane_page *page = terrane_find_page(self->client, key.level, key.x, key.y);
        if (!page) return false;
        page_key_copy_part(key, page->heights_mm, samples, self->heights_mm);
        self->has_materials &= terrane_find_splat(self->client, key.level, key.x, key.y) != NULL;
    }
    return read_surface(self, PAGE_WATER, rect_widen(samples, -GROUND_MARGIN), self->water, &self->has_water);
}

static double corner_weight(const ground_spot *spot, int corner) {
    return (corner & 1 ? spot->u : 1 - spot->u) * (corner & 2 ? spot->v : 1 - spot->v);
}

static int32_t corner_index(const ground_spot *spot, int corner) {
    return spot->corner + (corner & 1) + (corner >> 1) * GROUND_CORNERS;
}

ground_spot scatter_ground_spot(const scatter_ground *self, double east_m, double north_m) {
    double u = east_m / self->spacing_m, v = north_m / self->spacing_m, east = 0, north = 0, bend = 0;
    int32_t column = (int32_t)u, row = (int32_t)v;
    ground_spot spot = {self->box.x0 + east_m, self->box.y0 + north_m, row * GROUND_CORNERS + column, u - column,
                        .v = v - row};
    const int32_t *first = &self->heights_mm[(row + GROUND_MARGIN) * GROUND_HEIGHTS + column + GROUND_MARGIN];
    for (int corner = 0; corner < 4; corner++) {
        const int32_t *at = first + (corner & 1) + (corner >> 1) * GROUND_HEIGHTS;
        double weight = corner_weight(&spot, corner), own = *at;
        east += weight * ((double)at[1] - at[-1]);
        north += weight * ((double)at[GROUND_HEIGHTS] - at[-GROUND_HEIGHTS]);
        bend += weight * (fabs(2 * own - at[1] - at[-1]) + fabs(2 * own - at[GROUND_HEIGHTS] - at[-GROUND_HEIGHTS]));
    }
    double step_m = sqrt(east * east + north * north) / 2000;
    spot.height_m =
        height_in_cell(first[0], first[1], first[GROUND_HEIGHTS], first[GROUND_HEIGHTS + 1], spot.u, spot.v) / 1000;
    spot.rise = step_m / self->spacing_m;
    spot.slack_m = self->level < SCATTER_LEVELS ? step_m / 4 + bend / 2000 : 0;
    return spot;
}

bool scatter_ground_is_wet(const scatter_ground *self, const ground_spot *spot) {
    double low_m = spot->height_m - spot->slack_m;
    const water_pool *pool = water_pools_find(&self->client->mirror.pools, spot->x, spot->y);
    if (pool && low_m < pool->surface_m) return true;
    if (!self->has_water) return false;
    water_sample corners[4];
    for (int corner = 0; corner < 4; corner++) corners[corner] = self->water[corner_index(spot, corner)];
    water_blend found = water_blend_cell(corners, spot->u, spot->v);
    /* A river digs its own bed, which this level may be too coarse to show. */
    if (found.flow_m_per_s[0] != 0 || found.flow_m_per_s[1] != 0) low_m -= 2 * self->spacing_m;
    return found.body && found.inside >= -BANK_SAMPLES && low_m < found.surface_m;
}

bool scatter_ground_is_open(const scatter_ground *self, const ground_spot *spot) {
    return self->has_scatter && self->scatter[spot->corner].flags & SCATTER_OPEN;
}

static int nearest_corner(const ground_spot *spot) {
    return (spot->u >= 0.5) + 2 * (spot->v >= 0.5);
}

/* Never more than the nearest sample, which keeps the blend from spreading into black ground. */
double scatter_ground_mask(const scatter_ground *self, const ground_spot *spot, uint32_t object_id) {
    double level = 0, nearest = 0;
    for (int corner = 0; self->has_scatter && corner < 4; corner++) {
        const scatter_slot *slot =
            scatter_sample_find(&self->scatter[corner_index(spot, corner)], scatter_mask_key(object_id));
        if (slot) level += corner_weight(spot, corner) * slot->value;
        if (slot && corner == nearest_corner(spot)) nearest = slot->value;
    }
    return MIN(level, nearest) / UINT8_MAX;
}

/* The nearest sample keeps a hard brush's edge closer to its circle than a blend of four would. */
planting scatter_ground_planting(const scatter_ground *self, const ground_spot *spot, const uint16_t keys[2]) {
    if (!self->has_scatter) return (planting){0};
    const scatter_sample *nearest = &self->scatter[corner_index(spot, nearest_corner(spot))];
    const scatter_slot *slot = keys[0] ? scatter_sample_find(nearest, keys[0]) : NULL;
    return scatter_sample_planting(nearest, slot ? slot : scatter_sample_find(nearest, keys[1]));
}
