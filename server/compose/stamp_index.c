#include "compose/stamp_index.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

enum {
    FINEST_TIER = 7,
    TIER_COUNT = 26
}; /* cells of tier k are 2^k m wide; the last has one cell for all that is left */

typedef struct entry {
    area bounds;
    double narrow_m;
    int32_t layer;
    struct entry *next; /* in its cell */
} entry;

struct stamp_index {
    entry *entries; /* by tier */
    size_t starts[TIER_COUNT + 1];
    map cells;
};

static int tier_for(area bounds) {
    int tier = FINEST_TIER;
    while (tier + 1 < TIER_COUNT && MAX(bounds.x1 - bounds.x0, bounds.y1 - bounds.y0) > (1 << tier)) tier++;
    return tier;
}

static int32_t cell_of(double metres, int tier) {
    return (int32_t)floor(clamp(metres / (1 << tier), -1e8, 1e8));
}

static uint64_t cell_id(int tier, int32_t x, int32_t y) {
    const uint32_t mask = (1u << 29) - 1;
    return (uint64_t)tier << 58 | (uint64_t)((uint32_t)y & mask) << 29 | ((uint32_t)x & mask);
}

static bool is_listed(const layer *each) {
    return each->kind == LAYER_STAMP && each->stamp.narrow_m > 0;
}

stamp_index *stamp_index_create(const layer *layers, size_t count) {
    stamp_index *self = memory_alloc(1, sizeof *self);
    self->entries = memory_alloc(count, sizeof *self->entries);
    size_t filled[TIER_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        if (is_listed(&layers[i])) self->starts[tier_for(layers[i].stamp.bounds) + 1]++;
    }
    for (int tier = 0; tier < TIER_COUNT; tier++) self->starts[tier + 1] += self->starts[tier];
    for (size_t i = 0; i < count; i++) {
        if (!is_listed(&layers[i])) continue;
        area bounds = layers[i].stamp.bounds;
        int tier = tier_for(bounds);
        entry *added = &self->entries[self->starts[tier] + filled[tier]++];
        *added = (entry){bounds, layers[i].stamp.narrow_m, (int32_t)i, NULL};
        added->next = map_put(&self->cells, cell_id(tier, cell_of(bounds.x0, tier), cell_of(bounds.y0, tier)), added);
    }
    return self;
}

void stamp_index_destroy(stamp_index *self) {
    if (!self) return;
    map_free(&self->cells, NULL);
    free(self->entries);
    free(self);
}

static void consider(const entry *each, area ground, int32_t level, uint64_t *found) {
    bool shows = area_overlaps(each->bounds, ground) && stamp_presence(each->narrow_m, level) > 0;
    found[each->layer / 64] |= (uint64_t)shows << (each->layer % 64);
}

void stamp_index_find(const stamp_index *self, page_key key, uint64_t *found) {
    area ground = page_key_area(key);
    /* A stamp that reaches only into the page's last cells can still cut holes there. */
    ground.x1 += page_spacing_m(key.level), ground.y1 += page_spacing_m(key.level);
    /* Stamps in tiers up to the page's level are no wider than its spacing, and so do not show. */
    for (int tier = MAX(FINEST_TIER, key.level + 1); tier < TIER_COUNT; tier++) {
        size_t count = self->starts[tier + 1] - self->starts[tier];
        if (!count) continue;
        rect cells = {cell_of(ground.x0, tier) - 1, cell_of(ground.y0, tier) - 1, cell_of(ground.x1, tier) + 1,
                      cell_of(ground.y1, tier) + 1};
        if (tier + 1 == TIER_COUNT || 4 * rect_count(cells) > count) {
            for (size_t i = 0; i < count; i++)
                consider(&self->entries[self->starts[tier] + i], ground, key.level, found);
            continue;
        }
        for (int32_t y = cells.y0; y < cells.y1; y++) {
            for (int32_t x = cells.x0; x < cells.x1; x++) {
                for (const entry *each = map_get(&self->cells, cell_id(tier, x, y)); each; each = each->next) {
                    consider(each, ground, key.level, found);
                }
            }
        }
    }
}
