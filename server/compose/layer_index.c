#include "compose/layer_index.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"

#include <math.h>

enum { FINEST_TIER = 7 };

/* A shared block. A cell is a trie of these, by their layer's id and the number of their box. */
typedef struct entry {
    area box;
    double narrow_m;
    struct found_layer owner;
} entry;

typedef struct search {
    area ground;
    int32_t level;
    found_layers *found;
} search;

static int tier_for(area box) {
    int tier = FINEST_TIER;
    while (tier + 1 < INDEX_TIERS && MAX(box.x1 - box.x0, box.y1 - box.y0) > (1 << tier)) tier++;
    return tier;
}

static int32_t cell_of(double metres, int tier) {
    return (int32_t)floor(clamp(metres / (1 << tier), -1e8, 1e8));
}

layer_index layer_index_copy(const layer_index *self) {
    for (int tier = 0; tier < INDEX_TIERS; tier++) shared_retain(self->cells[tier]);
    return *self;
}

void layer_index_free(layer_index *self) {
    for (int tier = 0; tier < INDEX_TIERS; tier++) shared_release(self->cells[tier]);
}

static void change(layer_index *self, const layer *owner, bool is_added) {
    area_list boxes = {0};
    layer_add_boxes(owner, NULL, &boxes);
    for (size_t i = 0; i < boxes.count; i++) {
        entry filed = {boxes.items[i], owner->narrow_m, {owner->rank, owner}};
        int tier = tier_for(filed.box);
        uint64_t id = map_grid_key(cell_of(filed.box.x0, tier), cell_of(filed.box.y0, tier));
        trie *cell = shared_retain(trie_get(self->cells[tier], id));
        trie_put(&self->cells[tier], id, NULL); /* so that a cell which no other index shares needs no copy */
        trie_put(&cell, (uint64_t)owner->id << 32 | i, is_added ? shared_create(&filed, sizeof filed) : NULL);
        trie_put(&self->cells[tier], id, cell);
        self->counts[tier] = is_added ? self->counts[tier] + 1 : self->counts[tier] - 1;
    }
    free(boxes.items);
}

void layer_index_add(layer_index *self, const layer *added) {
    change(self, added, true);
}

void layer_index_remove(layer_index *self, const layer *removed) {
    change(self, removed, false);
}

static void consider(void *context, uint64_t id, void *value) {
    (void)id;
    const search *self = context;
    const entry *each = value;
    if (area_overlaps(each->box, self->ground) && stamp_presence(each->narrow_m, self->level) > 0)
        ARRAY_PUSH(self->found, each->owner);
}

static void search_cell(void *context, uint64_t id, void *cell) {
    (void)id;
    trie_walk(cell, consider, context);
}

void layer_index_find(const layer_index *self, page_key key, double margin_m, found_layers *found) {
    search over = {area_widen(page_key_area(key), margin_m), key.level, found};
    /* A stamp that reaches only into the page's last cells can still cut holes there. */
    over.ground.x1 += page_spacing_m(key.level), over.ground.y1 += page_spacing_m(key.level);
    /* Boxes in tiers up to the page's level are no wider than its spacing, and so do not show. */
    for (int tier = MAX(FINEST_TIER, key.level + 1); tier < INDEX_TIERS; tier++) {
        rect cells = {cell_of(over.ground.x0, tier) - 1, cell_of(over.ground.y0, tier) - 1,
                      cell_of(over.ground.x1, tier) + 1, cell_of(over.ground.y1, tier) + 1};
        if (tier + 1 == INDEX_TIERS || rect_count(cells) > self->counts[tier]) {
            trie_walk(self->cells[tier], search_cell, &over);
            continue;
        }
        for (int32_t y = cells.y0; y < cells.y1; y++) {
            for (int32_t x = cells.x0; x < cells.x1; x++)
                trie_walk(trie_get(self->cells[tier], map_grid_key(x, y)), consider, &over);
        }
    }
}
