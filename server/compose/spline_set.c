#include "compose/spline_set.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "base/trie.h"
#include "compose/spline_crowding.h"
#include "compose/still_water.h"
#include "compose/traced_spline.h"

#include <math.h>
#include <string.h>

enum { CELL_M = 256 };

typedef struct piece_grid {
    trie *cells; /* each a trie of the pieces whose boxes have their middle in it, by address */
    size_t count;
    double most_radius_m, most_narrow_m; /* of all the pieces that it has ever held */
} piece_grid;

struct spline_set {
    trie *by_id, *pools;
    double length_m;
    size_t edge_count;
    spline_crowding crowding;
    piece_grid grids[SPLINE_KIND_COUNT];
};

bool spline_set_takes(const object *described) {
    return traced_spline_takes(described) || water_pool_is(described);
}

void piece_list_free(piece_list *self) {
    free(self->items);
    *self = (piece_list){0};
}

static int32_t cell_of(double metres) {
    return (int32_t)floor(clamp(metres / CELL_M, -1e7, 1e7));
}

static void file_piece(spline_set *self, spline_piece *piece, bool is_added, area_list *changed) {
    piece_grid *filed = &self->grids[piece->kind];
    area box = piece->box;
    uint64_t id = map_grid_key(cell_of((box.x0 + box.x1) / 2), cell_of((box.y0 + box.y1) / 2));
    trie *cell = trie_get(filed->cells, id);
    shared_retain(cell);
    trie_put(&filed->cells, id, NULL); /* so that a cell which no other set shares needs no copy */
    trie_put(&cell, (uintptr_t)piece, is_added ? shared_retain(piece) : NULL);
    trie_put(&filed->cells, id, cell);
    filed->count = is_added ? filed->count + 1 : filed->count - 1;
    self->edge_count = is_added ? self->edge_count + (piece->count - 1) : self->edge_count - (piece->count - 1);
    spline_crowding_count(&self->crowding, piece, is_added);
    filed->most_radius_m = MAX(filed->most_radius_m, MAX(box.x1 - box.x0, box.y1 - box.y0) / 2 + 1);
    filed->most_narrow_m = MAX(filed->most_narrow_m, piece->narrow_m);
    if (changed) ARRAY_PUSH(changed, box);
}

static uint64_t start_key(const spline_piece *piece) {
    return map_grid_key(round_to_int32(piece->stations[0].x * 1000), round_to_int32(piece->stations[0].y * 1000));
}

/* A piece that has come out as it was is replaced by the old one, and so changes nothing. */
static void exchange_pieces(spline_set *self, const traced_spline *before, traced_spline *after, area_list *changed) {
    spline_piece *const *old = before ? before->pieces.items : NULL, **new = after ? after->pieces.items : NULL;
    size_t old_end = before ? before->pieces.count : 0, new_end = after ? after->pieces.count : 0, first = 0;
    while (first < MIN(old_end, new_end) && old[first] == new[first]) first++;
    while (first < MIN(old_end, new_end) && old[old_end - 1] == new[new_end - 1]) old_end--, new_end--;
    map by_start = {.salt = (uintptr_t)self};
    for (size_t i = first; i < old_end; i++) {
        spline_piece *displaced = map_put(&by_start, start_key(old[i]), old[i]);
        if (displaced) file_piece(self, displaced, false, changed);
    }
    for (size_t i = first; i < new_end; i++) {
        spline_piece *twin = map_get(&by_start, start_key(new[i]));
        if (twin && bytes_equal((bytes){(const uint8_t *)twin, shared_size(twin)},
                                (bytes){(const uint8_t *)new[i], shared_size(new[i])})) {
            shared_release(new[i]);
            new[i] = shared_retain(map_remove(&by_start, start_key(twin)));
        } else {
            file_piece(self, new[i], true, changed);
        }
    }
    for (size_t i = first; i < old_end; i++) {
        if (map_get(&by_start, start_key(old[i])) == old[i]) file_piece(self, old[i], false, changed);
    }
    map_free(&by_start, NULL);
}

static void release_set(void *block) {
    spline_set *self = block;
    shared_release(self->by_id);
    shared_release(self->pools);
    shared_release(self->crowding.loads);
    for (int kind = 0; kind < SPLINE_KIND_COUNT; kind++) shared_release(self->grids[kind].cells);
}

static void make_own(spline_set **set) {
    if (*set && shared_has_one_owner(*set)) return;
    spline_set *copy = shared_create_holder(*set, sizeof *copy, release_set);
    shared_retain(copy->by_id);
    shared_retain(copy->pools);
    shared_retain(copy->crowding.loads);
    for (int kind = 0; kind < SPLINE_KIND_COUNT; kind++) shared_retain(copy->grids[kind].cells);
    shared_release(*set);
    *set = copy;
}

static void note_rivers_in(const spline_set *self, const water_pool *pool, area_list *changed) {
    SCOPED(piece_list) rivers = {0};
    if (pool && changed) spline_set_find(self, SPLINE_RIVER, water_pool_box(pool), &rivers);
    for (size_t i = 0; i < rivers.count; i++) {
        const spline_piece *piece = rivers.items[i];
        double lowest_m = INFINITY;
        for (const station *each = piece->stations; each < piece->stations + piece->count; each++)
            lowest_m = MIN(lowest_m, each->z);
        if (piece->is_last || lowest_m < pool->surface_m + STILL_WATER_CALMS_M) ARRAY_PUSH(changed, piece->box);
    }
}

/* `after` may be NULL. */
static void replace_pool(spline_set **set, uint32_t id, const water_pool *after, area_list *changed) {
    const water_pool *before = *set ? trie_get((*set)->pools, id) : NULL;
    if (!before && !after) return;
    note_rivers_in(*set, before, changed);
    note_rivers_in(*set, after, changed);
    make_own(set);
    trie_put(&(*set)->pools, id, after ? shared_create(after, sizeof *after) : NULL);
}

/* Takes over `after`, which may be NULL. */
static void replace(spline_set **set, uint32_t id, traced_spline *after, area_list *changed) {
    const traced_spline *before = *set ? trie_get((*set)->by_id, id) : NULL;
    if (!before && !after) return;
    make_own(set);
    if (after) traced_spline_trace(after, id, before && before->kind == after->kind ? before : NULL);
    exchange_pieces(*set, before, after, changed);
    (*set)->length_m += (after ? after->length_m : 0) - (before ? before->length_m : 0);
    trie_put(&(*set)->by_id, id, after);
}

status spline_set_update(spline_set **self, const object *described, area_list *changed, fault *why) {
    if (water_pool_is(described)) {
        water_pool read = water_pool_read(described);
        replace_pool(self, described->id, object_is_active(described) ? &read : NULL, changed);
        return STATUS_OK;
    }
    replace(self, described->id, traced_spline_read(described), changed);
    if (*self && (*self)->edge_count > WORLD_MAX_SPLINE_EDGES)
        return FAIL(why, STATUS_LIMIT,
                    "with %s, the world's roads and rivers would need more than the limit of %d straight edges; give "
                    "them fewer bends",
                    object_get_label(described).text, WORLD_MAX_SPLINE_EDGES);
    if (*self) TRY(spline_crowding_check(&(*self)->crowding, described, why));
    if (!*self || (*self)->length_m <= WORLD_MAX_SPLINE_KM * 1000.0) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "with %s, the world would have more than the limit of %d km of roads and rivers",
                object_get_label(described).text, WORLD_MAX_SPLINE_KM);
}

status spline_set_add_all(spline_set **self, const mission *objects, fault *why) {
    for (size_t i = 0; traced_spline_class(i) != CLASS_FOREIGN; i++) {
        LIST_FOR_EACH (node, &objects->by_class[traced_spline_class(i)])
            TRY(spline_set_update(self, node->item, NULL, why));
    }
    for (class_id pools = CLASS_WATER_PLANE; pools <= CLASS_WATER_BLOCK; pools++) {
        LIST_FOR_EACH (node, &objects->by_class[pools]) TRY(spline_set_update(self, node->item, NULL, why));
    }
    return STATUS_OK;
}

void spline_set_remove(spline_set **self, uint32_t id, area_list *changed) {
    replace(self, id, NULL, changed);
    replace_pool(self, id, NULL, changed);
}

typedef struct search {
    area ground;
    const int32_t *shaped_level; /* optional */
    piece_list *found;
    double least_width_m;
} search;

static void consider(void *context, uint64_t address, void *value) {
    (void)address;
    const search *self = context;
    const spline_piece *each = value;
    if (!area_overlaps(each->box, self->ground) || each->stations[0].width < self->least_width_m) return;
    if (!self->shaped_level || (each->stretch == STRETCH_ON_GROUND && !each->style.leaves_ground &&
                                stamp_presence(each->narrow_m, *self->shaped_level) > 0))
        ARRAY_PUSH(self->found, each);
}

static void search_cell(void *context, uint64_t id, void *cell) {
    (void)id;
    trie_walk(cell, consider, context);
}

static int compare_pieces(const void *a, const void *b) {
    const spline_piece *first = *(const spline_piece *const *)a, *second = *(const spline_piece *const *)b;
    if (first->id != second->id) return first->id < second->id ? -1 : 1;
    int order = memcmp(first->stations, second->stations, MIN(first->count, second->count) * sizeof(station));
    return order ? order : (first->count > second->count) - (first->count < second->count);
}

static void find(const piece_grid *filed, search over) {
    double radius = filed->most_radius_m;
    size_t start = over.found->count;
    rect cells = {cell_of(over.ground.x0 - radius), cell_of(over.ground.y0 - radius),
                  cell_of(over.ground.x1 + radius) + 1, cell_of(over.ground.y1 + radius) + 1};
    if (rect_count(cells) > filed->count) {
        trie_walk(filed->cells, search_cell, &over);
    } else {
        for (int32_t y = cells.y0; y < cells.y1; y++) {
            for (int32_t x = cells.x0; x < cells.x1; x++)
                trie_walk(trie_get(filed->cells, map_grid_key(x, y)), consider, &over);
        }
    }
    if (over.found->count > start + 1)
        qsort(over.found->items + start, over.found->count - start, sizeof(spline_piece *), compare_pieces);
}

void spline_set_find(const spline_set *self, spline_kind kind, area ground, piece_list *out) {
    spline_set_find_wide(self, kind, ground, 0, out);
}

void spline_set_find_wide(const spline_set *self, spline_kind kind, area ground, double least_m, piece_list *out) {
    if (self) find(&self->grids[kind], (search){ground, NULL, out, least_m});
}

typedef struct pool_search {
    area ground;
    water_pools *found;
} pool_search;

static void consider_pool(void *context, uint64_t id, void *pool) {
    (void)id;
    const pool_search *self = context;
    if (area_overlaps(water_pool_box(pool), self->ground)) ARRAY_PUSH(self->found, *(const water_pool *)pool);
}

void spline_set_find_pools(const spline_set *self, area ground, water_pools *out) {
    if (self) trie_walk(self->pools, consider_pool, &(pool_search){ground, out});
}

void spline_set_find_shaping(const spline_set *self, spline_kind kind, area ground, int32_t level, piece_list *out) {
    if (self && stamp_presence(self->grids[kind].most_narrow_m, level) > 0)
        find(&self->grids[kind], (search){ground, &level, out, 0});
}
