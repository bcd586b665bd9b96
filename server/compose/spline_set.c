#include "compose/spline_set.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "base/text.h"
#include "base/trie.h"
#include "compose/still_water.h"

#include <math.h>
#include <string.h>

#define RIVER_REACH_M 40.0
#define RIVER_SPEED_M_PER_S 0.6
enum { CELL_M = 256, EDGE_MAX_M = 32, PIECE_MIN_M = 40 /* unless its stretch ends first */ };

/* A shared block. */
typedef struct traced_spline {
    spline curve;
    spline_kind kind;
    spline_style style;
    double length_m; /* of its chords */
    ARRAY_OF(spline_piece *) pieces;
    size_t *first_piece; /* of each stretch, and then their number */
} traced_spline;

typedef struct piece_grid {
    trie *cells; /* each a trie of the pieces whose boxes have their middle in it, by address */
    size_t count;
    double most_radius_m, most_narrow_m; /* of all the pieces that it has ever held */
} piece_grid;

struct spline_set {
    trie *by_id, *pools;
    double length_m;
    size_t edge_count;
    piece_grid grids[SPLINE_KIND_COUNT];
};

static spline_style read_road(const object *described) {
    field_value shoulder = object_value(described, "shoulder");
    return (spline_style){shoulder.count ? shoulder.numbers[0] : SHOULDER_DEFAULT_M, .has_given_reach = shoulder.count};
}

static spline_style read_river(const object *described) {
    return (spline_style){RIVER_REACH_M, object_number(described, "depth"), .speed_m_per_s = RIVER_SPEED_M_PER_S};
}

/* Each Node is X Y Z WIDTH DEPTH. */
static spline_style read_torque_river(const object *described) {
    double depth_m = 0, first_z = NAN, last_z = NAN;
    for (size_t i = 0; i < described->fields.count; i++) {
        const char *text = described->fields.items[i].text;
        double numbers[5] = {0};
        size_t count = 0;
        if (!text_same(described->fields.items[i].key, "Node")) continue;
        while (count < COUNT_OF(numbers) && text_scan_number(&text, &numbers[count])) count++;
        depth_m = MAX(depth_m, clamp(numbers[4], 0, 1000));
        last_z = numbers[2], first_z = isnan(first_z) ? last_z : first_z;
    }
    double flow = object_number(described, "FlowMagnitude"), speed = clamp(fabs(flow), 0.1, 8);
    bool runs_back = last_z == first_z ? flow < 0 : last_z > first_z;
    return (spline_style){0, depth_m, runs_back ? -speed : speed, .leaves_ground = true};
}

static const struct spline_row {
    class_id of_class;
    spline_kind kind;
    spline_style (*read)(const object *described);
} rows[] = {
    {CLASS_TERRAIN_ROAD, SPLINE_ROAD, read_road},
    {CLASS_TERRAIN_RIVER, SPLINE_RIVER, read_river},
    {CLASS_RIVER, SPLINE_RIVER, read_torque_river},
};

static const struct spline_row *row_of(const object *described) {
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].of_class == described->kind) return &rows[i];
    }
    return NULL;
}

bool spline_set_takes(const object *described) {
    return row_of(described) || water_pool_is(described);
}

void piece_list_free(piece_list *self) {
    free(self->items);
    *self = (piece_list){0};
}

static void release_traced(void *block) {
    traced_spline *self = block;
    spline_free(&self->curve);
    for (size_t i = 0; i < self->pieces.count; i++) shared_release(self->pieces.items[i]);
    free(self->pieces.items);
    free(self->first_piece);
}

static void add_piece(traced_spline *self, uint32_t id, size_t stretch, const station_list *stations, bool is_last) {
    spline_piece *piece = shared_create(NULL, sizeof *piece + stations->count * sizeof(station));
    bool is_open = !spline_is_closed(&self->curve);
    piece->id = id, piece->kind = self->kind, piece->stretch = self->curve.points.items[stretch].stretch;
    piece->is_first = is_open && !self->pieces.count;
    piece->is_last = is_open && is_last && stretch + 1 == spline_stretch_count(&self->curve);
    const control_point *points = self->curve.points.items;
    size_t count = spline_stretch_count(&self->curve);
    piece->follows_span =
        !piece->is_first && stations->items[0].along == 0 && points[(stretch ? stretch : count) - 1].stretch;
    piece->precedes_span = !piece->is_last && is_last && points[stretch + 1 < count ? stretch + 1 : 0].stretch;
    piece->style.reach_m = self->style.reach_m, piece->style.depth_m = self->style.depth_m; /* leaves the padding 0 */
    piece->style.has_given_reach = self->style.has_given_reach, piece->style.leaves_ground = self->style.leaves_ground;
    piece->style.speed_m_per_s = self->style.speed_m_per_s;
    piece->count = stations->count;
    memcpy(piece->stations, stations->items, stations->count * sizeof(station));
    area box = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    double width = 0, reach = piece->stretch == STRETCH_ON_GROUND ? self->style.reach_m : 0;
    for (const station *each = stations->items; each < stations->items + stations->count; each++) {
        box = area_union(box, (area){each->x, each->y, each->x, each->y});
        width = MAX(width, each->width);
    }
    double margin = width / 2 + reach;
    piece->box = (area){box.x0 - margin, box.y0 - margin, box.x1 + margin, box.y1 + margin};
    piece->narrow_m = width + reach / 2;
    ARRAY_PUSH(&self->pieces, piece);
}

static void trace_stretch(traced_spline *self, uint32_t id, size_t stretch, station_list scratch[2]) {
    station_list *whole = &scratch[0], *part = &scratch[1];
    spline_trace(&self->curve, stretch, whole);
    part->count = 0;
    ARRAY_PUSH(part, whole->items[0]);
    for (const station *each = whole->items + 1, *end = whole->items + whole->count; each < end; each++) {
        double edge_m = each->along - each[-1].along;
        for (int n = 1, count = (int)MAX(ceil(edge_m / EDGE_MAX_M), 1.0); n <= count; n++) {
            station next = n == count ? *each : station_list_at(whole, each[-1].along + edge_m * n / count);
            ARRAY_PUSH(part, next);
            bool is_last = n == count && each + 1 == end;
            if (!is_last &&
                (next.along - part->items[0].along < PIECE_MIN_M || end[-1].along - next.along < PIECE_MIN_M / 2.0))
                continue;
            add_piece(self, id, stretch, part, is_last);
            part->items[0] = next, part->count = 1;
        }
    }
}

static bool same_number(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static bool same_point(const control_point *a, const control_point *b) {
    return control_point_same_place(a, b) && a->z == b->z && same_number(a->width, b->width) &&
           a->stretch == b->stretch;
}

static bool same_stretch(const spline *one, size_t i, const spline *other, size_t j) {
    size_t count, other_count;
    const double *rises = spline_rises(one, i, &count), *other_rises = spline_rises(other, j, &other_count);
    for (size_t n = 0; n < count && count == other_count; n++) {
        if (rises[n] != other_rises[n]) return false;
    }
    return count == other_count && same_point(&one->points.items[i], &other->points.items[j]) &&
           same_point(&one->points.items[i + 1], &other->points.items[j + 1]);
}

/* How many stretches at the start and at the end keep their pieces. A stretch depends on two more to either side: their
 * lengths set its grade. So on a closed curve, each end depends on the other. */
static void count_kept(const traced_spline *self, const traced_spline *before, size_t *head, size_t *tail) {
    *head = *tail = 0;
    const spline *now = &self->curve, *then = before ? &before->curve : NULL;
    if (!then || now->width != then->width || self->style.reach_m != before->style.reach_m ||
        self->style.depth_m != before->style.depth_m || self->style.speed_m_per_s != before->style.speed_m_per_s ||
        self->style.has_given_reach != before->style.has_given_reach)
        return;
    size_t count = spline_stretch_count(now), old_count = spline_stretch_count(then), most = MIN(count, old_count);
    while (*head < most && same_stretch(now, *head, then, *head)) ++*head;
    if (*head == count && count == old_count) return;
    while (*head + *tail < most && same_stretch(now, count - 1 - *tail, then, old_count - 1 - *tail)) ++*tail;
    if ((spline_is_closed(now) || spline_is_closed(then)) && MIN(*head, *tail) < 2) *head = *tail = 0;
    *head -= MIN(*head, (size_t)2), *tail -= MIN(*tail, (size_t)2);
}

static void trace_all(traced_spline *self, uint32_t id, const traced_spline *before) {
    size_t count = spline_stretch_count(&self->curve), head, tail;
    count_kept(self, before, &head, &tail);
    self->first_piece = memory_alloc(count + 1, sizeof *self->first_piece);
    station_list scratch[2] = {{0}};
    for (size_t stretch = 0; stretch < count; stretch++) {
        if (before && (stretch < head || stretch >= count - tail)) {
            size_t old = stretch < head ? stretch : stretch + spline_stretch_count(&before->curve) - count;
            for (size_t i = before->first_piece[old]; i < before->first_piece[old + 1]; i++)
                ARRAY_PUSH(&self->pieces, shared_retain(before->pieces.items[i]));
        } else {
            trace_stretch(self, id, stretch, scratch);
        }
        self->first_piece[stretch + 1] = self->pieces.count;
    }
    station_list_free(&scratch[0]);
    station_list_free(&scratch[1]);
}

/* NULL for one that has no pieces. */
static traced_spline *read_untraced(const object *described) {
    if (!object_is_active(described) ||
        (schema_find_field(described->kind, "enabled") && !object_value(described, "enabled").choice))
        return NULL;
    traced_spline read = {.kind = row_of(described)->kind, row_of(described)->read(described)};
    bool is_whole = spline_read(described, &read.curve);
    const point_list *points = &read.curve.points;
    for (const control_point *each = points->items; is_whole && each < points->items + points->count; each++) {
        const control_point *last = each - (each > points->items);
        is_whole = !isnan(each->z);
        read.length_m += sqrt((each->x - last->x) * (each->x - last->x) + (each->y - last->y) * (each->y - last->y));
    }
    if (is_whole) return shared_create_holder(&read, sizeof read, release_traced);
    spline_free(&read.curve);
    return NULL;
}

static int32_t cell_of(double metres) {
    return (int32_t)floor(clamp(metres / CELL_M, -1e7, 1e7));
}

static uint64_t cell_id(int32_t x, int32_t y) {
    return (uint64_t)(uint32_t)y << 32 | (uint32_t)x;
}

static void file_piece(spline_set *self, spline_piece *piece, bool is_added, area_list *changed) {
    piece_grid *filed = &self->grids[piece->kind];
    area box = piece->box;
    uint64_t id = cell_id(cell_of((box.x0 + box.x1) / 2), cell_of((box.y0 + box.y1) / 2));
    trie *cell = trie_get(filed->cells, id);
    shared_retain(cell);
    trie_put(&filed->cells, id, NULL); /* so that a cell which no other set shares needs no copy */
    trie_put(&cell, (uintptr_t)piece, is_added ? shared_retain(piece) : NULL);
    trie_put(&filed->cells, id, cell);
    filed->count = is_added ? filed->count + 1 : filed->count - 1;
    self->edge_count = is_added ? self->edge_count + (piece->count - 1) : self->edge_count - (piece->count - 1);
    filed->most_radius_m = MAX(filed->most_radius_m, MAX(box.x1 - box.x0, box.y1 - box.y0) / 2 + 1);
    filed->most_narrow_m = MAX(filed->most_narrow_m, piece->narrow_m);
    if (changed) ARRAY_PUSH(changed, box);
}

static uint64_t start_key(const spline_piece *piece) {
    return cell_id(round_to_int32(piece->stations[0].x * 1000), round_to_int32(piece->stations[0].y * 1000));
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
    for (int kind = 0; kind < SPLINE_KIND_COUNT; kind++) shared_release(self->grids[kind].cells);
}

static void make_own(spline_set **set) {
    if (*set && shared_has_one_owner(*set)) return;
    spline_set *copy = shared_create_holder(*set, sizeof *copy, release_set);
    shared_retain(copy->by_id);
    shared_retain(copy->pools);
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
    if (after) trace_all(after, id, before && before->kind == after->kind ? before : NULL);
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
    replace(self, described->id, read_untraced(described), changed);
    if (*self && (*self)->edge_count > WORLD_MAX_SPLINE_EDGES)
        return FAIL(why, STATUS_LIMIT,
                    "with %s, the world's roads and rivers would need more than the limit of %d straight edges; give "
                    "them fewer bends",
                    object_get_label(described).text, WORLD_MAX_SPLINE_EDGES);
    if (!*self || (*self)->length_m <= WORLD_MAX_SPLINE_KM * 1000.0) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "with %s, the world would have more than the limit of %d km of roads and rivers",
                object_get_label(described).text, WORLD_MAX_SPLINE_KM);
}

status spline_set_add_all(spline_set **self, const mission *objects, fault *why) {
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        LIST_FOR_EACH (node, &objects->by_class[rows[i].of_class]) TRY(spline_set_update(self, node->item, NULL, why));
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
                trie_walk(trie_get(filed->cells, cell_id(x, y)), consider, &over);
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
