/* The part of terrane.h that keeps the cells of scattered things up to date. A cell that anything may have changed is
 * worked out again, and is handed over only if it differs. */
#include "stream/client.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "stream/change_feed.h"
#include "stream/scatter_cell.h"
#include "stream/scatter_hold.h"
#include "textures/ground_variation.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

enum { MAX_KNOWN_SURVEYS = 4096, OBJECTS_PER_LOOK_AT_CLOCK = 16 };

typedef enum cell_state {
    CELL_STALE,
    CELL_UNSEATED /* only its Zs are stale */,
    CELL_WAITING,
    CELL_CURRENT
} cell_state;

typedef struct cell_slot {
    cell_place place;
    cell_state state;
    double distance; /* from the middle, in its own sides */
    terrane_cell *content;
} cell_slot;

typedef struct level_cells {
    map slots;
    double x, y, reach_m; /* that the slots were last chosen for; the reach is NaN if they must be chosen again */
} level_cells;

struct terrane_placer {
    terrane_client *client;
    terrane_placer_desc desc;
    terrane_feed *feed;
    scatter_set scatters;
    cell_maker maker;

    double x, y, reaches_m[SCATTER_LEVELS];
    bool is_covering, must_hold;
    area covered;
    scatter_hold held;

    level_cells levels[SCATTER_LEVELS];
    ARRAY_OF(cell_slot *) queue;
    uint64_t last_revision;
    double cell_seconds; /* about the most that one has taken lately */

    uint64_t object_revision, surface_hash, obstacle_hash;
    map surveys; /* by page and kinds: a hash of the scatters that reach it */
    uint64_t surveys_revision;
};

static uint64_t mix(uint64_t hash, uint64_t value) {
    return XXH3_64bits_withSeed(&value, sizeof value, hash);
}

/* Takes over `made`, which may be NULL. */
static void replace_content(terrane_placer *self, cell_slot *slot, terrane_cell *made) {
    if (cell_maker_are_equal(slot->content, made)) {
        free(made);
        return;
    }
    terrane_cell *before = slot->content;
    slot->content = made;
    if (made) made->revision = ++self->last_revision;
    if (self->desc.changed) self->desc.changed(self->desc.context, before, made);
    free(before);
}

terrane_placer *terrane_placer_create(terrane_client *client, const terrane_placer_desc *desc, terrane_error *error) {
    terrane_placer_desc known;
    if (!arguments_read_sized(desc, &known, sizeof known, error)) return NULL;
    terrane_placer *self = memory_alloc(1, sizeof *self);
    self->client = self->maker.client = client;
    self->desc = known;
    self->scatters = (scatter_set){known.only_scatter, .only_solid = known.only_solid != 0};
    self->maker.scatters = &self->scatters;
    ground_variation_texture(); /* which rules of materials need, and which would overrun a budget */
    list alone = {0};
    self->feed = change_feed_create(&alone, TERRANE_FEED_HEIGHTS | TERRANE_FEED_SPLATS | TERRANE_FEED_WATER |
                                                TERRANE_FEED_SCATTER | TERRANE_FEED_OBJECTS | TERRANE_FEED_FINE);
    if (client->mirror.objects) {
        LIST_FOR_EACH (node, &client->mirror.objects->by_class[CLASS_TERRAIN_SCATTER])
            change_feed_note_object(&alone, TERRANE_OBJECT_CHANGED, ((const object *)node->item)->id);
    }
    list_append(&client->feeds, alone.first, self->feed);
    return self;
}

void terrane_placer_destroy(terrane_placer *placer) {
    if (!placer) return;
    for (int level = 0; level < SCATTER_LEVELS; level++) {
        size_t cursor = 0;
        for (cell_slot *each; (each = map_next(&placer->levels[level].slots, &cursor));)
            replace_content(placer, each, NULL);
        map_free(&placer->levels[level].slots, free);
    }
    scatter_hold_release(&placer->held, placer->client);
    client_flush(placer->client);
    terrane_feed_destroy(placer->feed);
    cell_maker_free(&placer->maker);
    scatter_set_free(&placer->scatters);
    map_free(&placer->surveys, free);
    free(placer->queue.items);
    free(placer);
}

static void choose_again(terrane_placer *self) {
    for (int level = 0; level < SCATTER_LEVELS; level++) self->levels[level].reach_m = NAN;
    self->must_hold = true;
}

void terrane_placer_follow(terrane_placer *placer, const terrane_pose *eye,
                           const double reaches[TERRANE_SCATTER_LEVELS]) {
    if (placer->is_covering) choose_again(placer);
    placer->is_covering = false;
    placer->x = eye ? WITHIN_WORLD(eye->x) : 0, placer->y = eye ? WITHIN_WORLD(eye->y) : 0;
    for (int level = 0; level < SCATTER_LEVELS; level++)
        placer->reaches_m[level] = clamp(!eye      ? 0
                                         : reaches ? reaches[level]
                                                   : INFINITY,
                                         0, SCATTER_REACH_SAMPLES << level);
}

static void mark_slot(cell_slot *slot, cell_state state) {
    if (state == CELL_STALE || slot->state == CELL_WAITING)
        slot->state = CELL_STALE;
    else if (slot->state == CELL_CURRENT && slot->content)
        slot->state = CELL_UNSEATED;
}

static void mark_cells(terrane_placer *self, int level, area ground, cell_state state) {
    const map *slots = &self->levels[level].slots;
    if (ground.x0 > ground.x1 || ground.y0 > ground.y1) return;
    rect cells = scatter_hold_cells(level, ground);
    if (rect_count(cells) < slots->count) {
        FOR_EACH_PAGE (at, PAGE_HEIGHT, level, cells) {
            cell_slot *found = map_get(slots, map_grid_key(at.x, at.y));
            if (found) mark_slot(found, state);
        }
        return;
    }
    size_t cursor = 0;
    for (cell_slot *each; (each = map_next(slots, &cursor));) {
        if (rect_contains(cells, each->place.x, each->place.y)) mark_slot(each, state);
    }
}

static void mark_all_stale(terrane_placer *self) {
    for (int level = 0; level < SCATTER_LEVELS; level++) mark_cells(self, level, AREA_ALL, CELL_STALE);
}

bool terrane_placer_cover(terrane_placer *placer, double x0, double y0, double x1, double y1, terrane_error *error) {
    if (!arguments_check_range("rectangle's X0", x0, -WORLD_EXTENT_M, WORLD_EXTENT_M, error) ||
        !arguments_check_range("rectangle's Y0", y0, -WORLD_EXTENT_M, WORLD_EXTENT_M, error) ||
        !arguments_check_range("rectangle's X1", x1, x0, MIN(x0 + PLACER_MAX_SIDE_M, WORLD_EXTENT_M), error) ||
        !arguments_check_range("rectangle's Y1", y1, y0, MIN(y0 + PLACER_MAX_SIDE_M, WORLD_EXTENT_M), error))
        return false;
    area ground = {x0, y0, x1, y1};
    rect before = scatter_hold_cells(0, placer->covered), after = scatter_hold_cells(0, ground);
    if (!placer->is_covering) mark_all_stale(placer); /* they may stand on coarser ground */
    if (!placer->is_covering || memcmp(&before, &after, sizeof before) != 0) choose_again(placer);
    placer->is_covering = true;
    placer->covered = ground;
    placer->x = (x0 + x1) / 2, placer->y = (y0 + y1) / 2;
    return true;
}

static void take_page_change(terrane_placer *self, const terrane_change *change) {
    bool is_heights = change->subject == TERRANE_FEED_HEIGHTS;
    self->must_hold |= is_heights && change->level == 0 && terrane_finest_level(self->client);
    for (int level = MAX(change->level, 0); level < SCATTER_LEVELS && (is_heights || level == change->level); level++) {
        double margin_m = (level == change->level ? GROUND_MARGIN + 1 : 1) * page_spacing_m(change->level);
        mark_cells(self, level, area_widen((area){change->x0, change->y0, change->x1, change->y1}, margin_m),
                   level == change->level ? CELL_STALE : CELL_UNSEATED);
    }
}

/* A group that moves may take scatters into an object that hides them, or out of one. */
static void take_object_change(terrane_placer *self, const terrane_change *change, area changed[SCATTER_LEVELS]) {
    const mission *objects = self->client->mirror.objects;
    scatter_set_read(&self->scatters, objects, change->object, changed);
    const object *root = change->kind == TERRANE_OBJECT_MOVED ? mission_get(objects, change->object) : NULL;
    for (const object *each = root; each && (each = mission_next_within(root, each));)
        scatter_set_read(&self->scatters, objects, each->id, changed);
}

/* False if time ran out first. */
static bool take_changes(terrane_placer *self, double end_s) {
    area changed[SCATTER_LEVELS] = {AREA_NONE, AREA_NONE, AREA_NONE};
    uint64_t revision = self->scatters.revision;
    const terrane_change *change;
    for (size_t taken = 1; (change = terrane_feed_next(self->feed)); taken++) {
        if (change->subject == TERRANE_FEED_OBJECTS)
            take_object_change(self, change, changed);
        else
            take_page_change(self, change);
        if (taken % OBJECTS_PER_LOOK_AT_CLOCK == 0 && clock_seconds() > end_s) break;
    }
    for (int level = 0; level < SCATTER_LEVELS; level++) mark_cells(self, level, changed[level], CELL_STALE);
    if (revision != self->scatters.revision) choose_again(self);
    return !change;
}

/* Of all that a rule reads from objects other than its own, apart from what stands in its way. */
static uint64_t hash_surface(const object_mirror *mirror) {
    uint64_t hash = XXH3_64bits_withSeed(&mirror->rules, sizeof mirror->rules, (uint64_t)mirror->finest_level);
    for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++) hash = mix(hash, object_mirror_world_has(mirror, kind));
    for (const water_pool *each = mirror->pools.items; each && each < mirror->pools.items + mirror->pools.count;
         each++) {
        const double shape[] = {each->x,    each->y,     each->surface_m, each->half_width_m, each->half_length_m,
                                each->sine, each->cosine};
        hash = XXH3_64bits_withSeed(shape, sizeof shape, hash);
    }
    for (size_t id = 1; id <= MATERIAL_MAX_ID; id++) {
        const object *source = mirror->materials.by_id[id].source;
        const char *names[] = {source ? source->name : NULL, source ? object_text(source, "internalName") : NULL};
        for (size_t i = 0; i < COUNT_OF(names) && names[i]; i++)
            hash = XXH3_64bits_withSeed(names[i], strlen(names[i]), hash + id);
    }
    return hash;
}

static void take_surroundings(terrane_placer *self) {
    const object_mirror *mirror = &self->client->mirror;
    uint64_t surface = mirror->revision == self->object_revision ? self->surface_hash : hash_surface(mirror),
             obstacles = scatter_obstacles_revision(self->client);
    if (surface != self->surface_hash || obstacles != self->obstacle_hash) mark_all_stale(self);
    self->must_hold |= surface != self->surface_hash;
    self->object_revision = mirror->revision, self->surface_hash = surface, self->obstacle_hash = obstacles;
}

/* From the middle to the nearest point of the cell, in its sides. */
static double distance_to(const terrane_placer *self, cell_place place) {
    double side_m = TERRANE_CELL_SIDE << place.level;
    double east = MAX(fabs(self->x / side_m - place.x - 0.5) - 0.5, 0.0),
           north = MAX(fabs(self->y / side_m - place.y - 0.5) - 0.5, 0.0);
    return sqrt(east * east + north * north);
}

/* `slack` is in sides of a cell. */
static bool is_wanted(const terrane_placer *self, cell_place place, double slack) {
    double reach_m = self->reaches_m[place.level];
    if (!self->scatters.counts[place.level]) return false;
    if (self->is_covering) return rect_contains(scatter_hold_cells(place.level, self->covered), place.x, place.y);
    return reach_m > 0 && distance_to(self, place) <= reach_m / (TERRANE_CELL_SIDE << place.level) + slack;
}

/* Cells are chosen whenever the eye has moved a quarter of a side, and with that much to spare. They are kept a side
 * further out, so that a wavering eye causes no work. */
static void choose_cells(terrane_placer *self, int level) {
    level_cells *own = &self->levels[level];
    double side_m = TERRANE_CELL_SIDE << level, reach_m = self->reaches_m[level];
    if (own->reach_m == reach_m && (self->is_covering || fabs(self->x - own->x) + fabs(self->y - own->y) < side_m / 4))
        return;
    own->x = self->x, own->y = self->y, own->reach_m = reach_m;
    self->queue.count = 0;
    size_t cursor = 0;
    for (cell_slot *each; (each = map_next(&own->slots, &cursor));) {
        if (!is_wanted(self, each->place, 1.25)) ARRAY_PUSH(&self->queue, each);
    }
    for (size_t i = 0; i < self->queue.count; i++) {
        cell_slot *gone = self->queue.items[i];
        replace_content(self, gone, NULL);
        free(map_remove(&own->slots, map_grid_key(gone->place.x, gone->place.y)));
    }
    if (!self->scatters.counts[level]) return;
    area ground = self->is_covering ? self->covered : area_widen(area_at(self->x, self->y), reach_m + side_m);
    FOR_EACH_PAGE (at, PAGE_HEIGHT, level, scatter_hold_cells(level, ground)) {
        cell_place place = {level, at.x, at.y};
        if (is_wanted(self, place, 0.25))
            ((cell_slot *)map_get_or_add(&own->slots, map_grid_key(at.x, at.y), sizeof(cell_slot)))->place = place;
    }
}

static void renew_hold(terrane_placer *self) {
    self->must_hold = false;
    if (self->is_covering)
        scatter_hold_take(&self->held, self->client, &self->scatters, self->covered);
    else if (self->held.count)
        scatter_hold_release(&self->held, self->client);
    else
        return;
    client_flush(self->client);
}

static int compare_distances(const void *a, const void *b) {
    double first = (*(cell_slot *const *)a)->distance, second = (*(cell_slot *const *)b)->distance;
    return (first > second) - (first < second);
}

/* Queues the stale cells, the nearest first. Returns how many others wait. */
static size_t fill_queue(terrane_placer *self) {
    size_t waiting = 0;
    self->queue.count = 0;
    for (int level = 0; level < SCATTER_LEVELS; level++) {
        size_t cursor = 0;
        for (cell_slot *each; (each = map_next(&self->levels[level].slots, &cursor));) {
            waiting += each->state == CELL_WAITING;
            if (each->state > CELL_UNSEATED) continue;
            each->distance = distance_to(self, each->place);
            ARRAY_PUSH(&self->queue, each);
        }
    }
    if (self->queue.count) qsort(self->queue.items, self->queue.count, sizeof *self->queue.items, compare_distances);
    return waiting;
}

/* A cell that waits keeps what it has, so that nothing blinks. One whose ground has gone would never hear of edits. */
static void renew_cell(terrane_placer *self, cell_slot *slot) {
    terrane_cell *made;
    cell_place place = slot->place;
    bool is_made = slot->state == CELL_UNSEATED
                       ? cell_maker_reseat(&self->maker, slot->content, self->is_covering, &made)
                       : cell_maker_make(&self->maker, place, self->is_covering, &made);
    slot->state = is_made ? CELL_CURRENT : CELL_WAITING;
    const int32_t across = PAGE_SIDE / TERRANE_CELL_SIDE;
    if (slot->state == CELL_CURRENT ||
        !terrane_find_page(self->client, place.level, (int32_t)floor_divide(place.x, across),
                           (int32_t)floor_divide(place.y, across)))
        replace_content(self, slot, made);
}

size_t terrane_placer_update(terrane_placer *placer, double budget_ms) {
    const terrane_client *client = placer->client;
    double now_s = clock_seconds(), end_s = now_s + clamp(budget_ms, 0, INFINITY) / 1000;
    if (!client->mirror.objects || client->state == TERRANE_LOADING || !take_changes(placer, end_s)) return 1;
    if (placer->scatters.entries.count) take_surroundings(placer);
    for (int level = 0; level < SCATTER_LEVELS; level++) choose_cells(placer, level);
    if (placer->must_hold) renew_hold(placer);
    size_t waiting = fill_queue(placer), done = 0;
    for (now_s = clock_seconds(); done < placer->queue.count && (!done || now_s + placer->cell_seconds < end_s);
         done++) {
        renew_cell(placer, placer->queue.items[done]);
        waiting += placer->queue.items[done]->state == CELL_WAITING;
        double taken_s = clock_seconds() - now_s;
        placer->cell_seconds = MIN(MAX(taken_s, placer->cell_seconds * 0.95), budget_ms / 2000);
        now_s += taken_s;
    }
    return placer->queue.count - done + (placer->is_covering ? waiting : 0);
}

const terrane_cell *terrane_placer_find(const terrane_placer *placer, int level, int32_t x, int32_t y) {
    const cell_slot *found =
        level >= 0 && level < SCATTER_LEVELS ? map_get(&placer->levels[level].slots, map_grid_key(x, y)) : NULL;
    return found ? found->content : NULL;
}

/* The cursor holds the level, beside the place in that level's map. */
const terrane_cell *terrane_placer_next(const terrane_placer *placer, size_t *cursor) {
    size_t level = *cursor % (SCATTER_LEVELS + 1), at = *cursor / (SCATTER_LEVELS + 1);
    const cell_slot *found = NULL;
    while (level < SCATTER_LEVELS && !(found && found->content)) {
        if (!(found = map_next(&placer->levels[level].slots, &at))) level++, at = 0;
    }
    *cursor = at * (SCATTER_LEVELS + 1) + level;
    return found ? found->content : NULL;
}

bool terrane_placer_survey(terrane_placer *placer, unsigned kinds, int level, int32_t x, int32_t y,
                           void (*visit)(void *context, const terrane_scatter *scatter, const float *densities),
                           void *context) {
    const int32_t across = PAGE_SIDE / TERRANE_CELL_SIDE;
    page_key key = {PAGE_SCATTER, level, (int32_t)floor_divide(x, across), (int32_t)floor_divide(y, across)};
    return page_key_is_valid(key) &&
           cell_maker_survey(&placer->maker, (cell_place){level, x, y}, kinds, visit, context);
}

/* 0 if there are none. */
static uint64_t hash_scatters(terrane_placer *self, page_key key, unsigned kinds, bool is_brushed) {
    if (self->surveys_revision != self->scatters.revision || self->surveys.count >= MAX_KNOWN_SURVEYS)
        map_free(&self->surveys, free);
    self->surveys_revision = self->scatters.revision;
    uint64_t id = mix(page_key_id(key), 2 * (uint64_t)kinds + is_brushed), *hash = map_get(&self->surveys, id);
    if (hash) return *hash;
    hash = map_get_or_add(&self->surveys, id, sizeof *hash);
    rule_list *found = &self->maker.rules;
    area ground = area_widen(page_key_area(key), page_spacing_m(key.level));
    scatter_set_find(&self->scatters, &(set_query){ground, ~0u, kinds, .takes_all_brushed = is_brushed}, found);
    for (size_t i = 0; i < found->count; i++) *hash = mix(*hash, found->items[i]->number) | 1;
    return *hash;
}

uint64_t terrane_placer_survey_revision(terrane_placer *placer, unsigned kinds, int level, int32_t page_x,
                                        int32_t page_y) {
    static const page_kind surfaces[] = {PAGE_SPLAT, PAGE_WATER, PAGE_SCATTER};
    page_key own = {PAGE_SCATTER, level, page_x, page_y};
    if (!page_key_is_valid(own)) return 0;
    const terrane_surface_page *brushed = ground_find_surface(placer->client, own);
    uint64_t hash = hash_scatters(placer, own, kinds, brushed && brushed->samples);
    if (!hash) return 0;
    FOR_EACH_PAGE (key, PAGE_HEIGHT, level, rect_widen((rect){page_x, page_y, page_x + 1, page_y + 1}, 1)) {
        const terrane_page *heights = terrane_find_page(placer->client, level, key.x, key.y);
        hash = mix(hash, heights ? heights->revision : UINT64_MAX);
        for (size_t i = 0; i < COUNT_OF(surfaces); i++) {
            const terrane_surface_page *page =
                ground_find_surface(placer->client, (page_key){surfaces[i], level, key.x, key.y});
            hash = mix(hash, page ? page->revision : UINT64_MAX);
        }
    }
    return mix(hash, placer->surface_hash) | 1;
}
