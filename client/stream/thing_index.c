#include "stream/thing_index.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "models/building.h"
#include "stream/change_feed.h"

#include <math.h>

#define SMALLEST_CELL_M 128.0 /* each tier's are four times as wide */
#define FURTHEST_M (2.0 * MODEL_MAX_REACH_M * 1000 + WORLD_EXTENT_M)

/* The things whose middle lies in one square, and which are no wider than it. */
typedef struct thing_cell {
    map *tier;
    uint64_t key, revision;
    area box, foot; /* around all that it has had */
    list things;
} thing_cell;

void thing_index_free(thing_index *self) {
    terrane_feed_destroy(self->feed);
    map_free(&self->by_id, free);
    map_free(&self->files, free);
    for (int tier = 0; tier < THING_TIERS; tier++) map_free(&self->cells[tier], free);
}

static double side_of(int tier) {
    return SMALLEST_CELL_M * (1 << 2 * tier);
}

static int32_t cell_at(double metres, int tier) {
    return (int32_t)floor(clamp(metres, -FURTHEST_M, FURTHEST_M) / side_of(tier));
}

static uint64_t key_of(int32_t x, int32_t y) {
    return (uint64_t)(uint32_t)x << 32 | (uint32_t)y;
}

static void leave_cell(thing_index *self, indexed_thing *thing) {
    thing_cell *cell = thing->cell;
    if (!cell) return;
    list_remove(&thing->of_cell);
    thing->cell = NULL;
    cell->revision = ++self->revision;
    if (!cell->things.count) free(map_remove(cell->tier, cell->key));
}

static void enter_cell(thing_index *self, indexed_thing *thing) {
    area box = thing->box;
    int tier = 0;
    while (tier + 1 < THING_TIERS && MAX(box.x1 - box.x0, box.y1 - box.y0) > side_of(tier)) tier++;
    uint64_t key = key_of(cell_at((box.x0 + box.x1) / 2, tier), cell_at((box.y0 + box.y1) / 2, tier));
    thing_cell *cell = thing->cell = map_get_or_add(&self->cells[tier], key, sizeof *cell);
    if (!cell->things.count) *cell = (thing_cell){&self->cells[tier], key, .box = box, thing->foot};
    cell->box = area_union(cell->box, box);
    cell->foot = area_union(cell->foot, thing->foot);
    cell->revision = thing->revision = ++self->revision;
    list_append(&cell->things, &thing->of_cell, thing);
}

static void place_model(thing_index *self, indexed_thing *thing, const object *described) {
    model_place place = placed_read_model(described);
    leave_cell(self, thing);
    thing->box = placed_model_box(&place, thing->file->low, thing->file->high);
    thing->foot = area_at(place.x, place.y);
    enter_cell(self, thing);
}

static void drop(thing_index *self, indexed_thing *thing) {
    if (!thing) return;
    leave_cell(self, thing);
    list_remove(&thing->of_file);
    if (thing->file && !thing->file->things.count) {
        list_remove(&thing->file->boxless);
        free(map_remove(&self->files, file_fetch_key(&thing->file->asset)));
        self->asked_for = 0;
    }
    free(thing);
}

static thing_file *find_file(thing_index *self, const asset_hash *asset) {
    thing_file *file = map_get_or_add(&self->files, file_fetch_key(asset), sizeof *file);
    if (file->things.count) return file;
    *file = (thing_file){*asset, .state = TERRANE_MODEL_COMING};
    list_append(&self->boxless, &file->boxless, file);
    self->asked_for = 0;
    return file;
}

/* NULL for what is no thing, or a model whose file was missing. */
static indexed_thing *add(thing_index *self, const object *described) {
    if (!described || !object_is_placed(described) || !object_is_active(described)) return NULL;
    const asset_hash *asset = described->kind == CLASS_TERRAIN_MODEL ? object_asset(described, "file") : NULL;
    SCOPED(point_list) outline = {0};
    area foot = {0};
    if (!asset && (described->kind == CLASS_TERRAIN_MODEL ||
                   placed_read_outline(described, &outline, &foot, &(fault){{0}}) != STATUS_OK))
        return NULL;
    indexed_thing *thing = memory_alloc(1, sizeof *thing);
    *thing = (indexed_thing){described->id, .box = area_widen(foot, BUILDING_EAVES_M), foot,
                             asset ? find_file(self, asset) : NULL};
    if (thing->file) {
        list_append(&thing->file->things, &thing->of_file, thing);
        place_model(self, thing, described);
    } else {
        enter_cell(self, thing);
    }
    return thing;
}

/* The old one goes last, so that its file's box stays known. */
static void read_again(thing_index *self, const mission *objects, terrane_id id) {
    indexed_thing *now = add(self, mission_get(objects, id));
    drop(self, now ? map_put(&self->by_id, id, now) : map_remove(&self->by_id, id));
}

static void begin(thing_index *self, const mission *objects) {
    self->feed = change_feed_create(self->feeds, TERRANE_FEED_OBJECTS);
    self->by_id.salt = self->files.salt = (uintptr_t)self;
    for (int tier = 0; tier < THING_TIERS; tier++) self->cells[tier].salt = (uintptr_t)self;
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (object_is_placed(each)) read_again(self, objects, each->id);
    }
}

/* A move may change whether all that a group holds is active. */
static void take_change(thing_index *self, const mission *objects, const terrane_change *change) {
    const object *root = change->kind == TERRANE_OBJECT_MOVED ? mission_get(objects, change->object) : NULL;
    if (!root) read_again(self, objects, change->object);
    for (const object *each = root; each; each = mission_next_within(root, each)) {
        if (object_is_placed(each) && object_is_active(each) != (map_get(&self->by_id, each->id) != NULL))
            read_again(self, objects, each->id);
    }
}

static void ask_for_boxes(thing_index *self, const mission *objects, uint64_t now_ms) {
    self->coming_count = 0;
    LIST_FOR_EACH (node, &self->boxless) {
        thing_file *file = node->item;
        file->state = model_cache_want_box(self->models, &file->asset, now_ms, file->low, file->high, NULL);
        if (file->state == TERRANE_MODEL_FAILED && !file->has_failed) file->has_failed = true, self->revision++;
        self->coming_count += file->state == TERRANE_MODEL_COMING && !file->has_failed;
        if (file->state != TERRANE_MODEL_HERE) continue;
        list_remove(node);
        LIST_FOR_EACH (user, &file->things) {
            indexed_thing *thing = user->item;
            place_model(self, thing, mission_get(objects, thing->id));
        }
    }
}

void thing_index_update(thing_index *self, const mission *objects, uint64_t now_ms) {
    if (!objects) return;
    if (!self->feed) begin(self, objects);
    for (const terrane_change *change; (change = terrane_feed_next(self->feed));) take_change(self, objects, change);
    uint64_t occasion = 1 + self->models->arrivals + now_ms / 1000;
    if (self->asked_for != occasion) ask_for_boxes(self, objects, now_ms);
    self->asked_for = occasion;
}

const indexed_thing *thing_index_get(const thing_index *self, terrane_id id) {
    return map_get(&self->by_id, id);
}

typedef struct search {
    area ground;
    void (*visit_thing)(void *context, const indexed_thing *found);
    void (*visit_group)(void *context, uint64_t revision, area foot);
    void *context;
} search;

/* The things of a larger cell may stand far apart, so each is a group of its own. */
static void search_cell(const search *asked, const thing_cell *cell, int tier) {
    if (!cell || !area_overlaps(cell->box, asked->ground)) return;
    if (asked->visit_group && !tier) {
        asked->visit_group(asked->context, cell->revision, cell->foot);
        return;
    }
    LIST_FOR_EACH (node, &cell->things) {
        const indexed_thing *each = node->item;
        if (!area_overlaps(each->box, asked->ground)) continue;
        if (asked->visit_group) asked->visit_group(asked->context, each->revision, each->foot);
        if (asked->visit_thing) asked->visit_thing(asked->context, each);
    }
}

static void search_tier(const search *asked, const map *cells, int tier) {
    area wide = area_widen(asked->ground, side_of(tier) / 2);
    rect range = {cell_at(wide.x0, tier), cell_at(wide.y0, tier), cell_at(wide.x1, tier) + 1,
                  cell_at(wide.y1, tier) + 1};
    if ((double)(range.x1 - range.x0) * (range.y1 - range.y0) > (double)cells->count) {
        size_t cursor = 0;
        for (const thing_cell *each; (each = map_next(cells, &cursor));) search_cell(asked, each, tier);
        return;
    }
    for (int32_t y = range.y0; y < range.y1; y++) {
        for (int32_t x = range.x0; x < range.x1; x++) search_cell(asked, map_get(cells, key_of(x, y)), tier);
    }
}

static void search_all(const thing_index *self, const search *asked) {
    if (!(asked->ground.x0 <= asked->ground.x1 && asked->ground.y0 <= asked->ground.y1)) return;
    for (int tier = 0; tier < THING_TIERS; tier++) {
        if (self->cells[tier].count) search_tier(asked, &self->cells[tier], tier);
    }
}

void thing_index_find(const thing_index *self, area ground, void (*visit)(void *context, const indexed_thing *found),
                      void *context) {
    search_all(self, &(search){ground, visit, .context = context});
}

void thing_index_summarize(const thing_index *self, area ground,
                           void (*visit)(void *context, uint64_t revision, area foot), void *context) {
    search_all(self, &(search){ground, .visit_group = visit, context});
}
