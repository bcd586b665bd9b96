#include "pages/tree_cache.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "base/workers.h"
#include "mission/mission_codec.h"
#include "mission/placed_fields.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

struct tree_cache {
    job base; /* one runs at a time, and has the next two to itself */
    snapshot source;
    tree_offer latest;

    const snapshot *committed;
    workers *packer;
    uint64_t latest_edit;
    bool is_wanted, is_packing;
    list outdated; /* the oldest first */
};

static void add_to_outline(mission *outline, const object *source, size_t *room_bytes) {
    if (!source || mission_get(outline, source->id)) return;
    buffer encoded = {0};
    object_write(&encoded, source);
    wire_reader in = wire_open(buffer_bytes(&encoded));
    if (encoded.size <= *room_bytes && object_read(&in, &outline->top)) *room_bytes -= encoded.size;
    buffer_free(&encoded);
}

typedef struct nearby_thing {
    double square_m2;
    const object *thing;
} nearby_thing;

static int compare_nearer_first(const void *a, const void *b) {
    const nearby_thing *first = a, *second = b;
    if (first->square_m2 != second->square_m2) return first->square_m2 < second->square_m2 ? -1 : 1;
    return (first->thing->id > second->thing->id) - (first->thing->id < second->thing->id);
}

/* A building's first corner is near enough, and much quicker to read than all. */
static double square_distance(const object *thing, const spawn *start) {
    const char *text = object_text(thing, thing->kind == CLASS_TERRAIN_MODEL ? "position" : "outline");
    double x = 0, y = 0;
    point_list_scan_number(&text, &x);
    text += strspn(text, " ,");
    point_list_scan_number(&text, &y);
    return (x - start->x) * (x - start->x) + (y - start->y) * (y - start->y);
}

static void add_nearest_things(mission *outline, const mission *whole, const spawn *start, size_t *room_bytes) {
    ARRAY_OF(nearby_thing) near = {0};
    for (const object *each = mission_next(&whole->top); each; each = mission_next(each)) {
        double square_m2 = object_is_placed(each) && !each->children.count ? square_distance(each, start) : INFINITY;
        if (square_m2 < OUTLINE_THINGS_REACH_M * OUTLINE_THINGS_REACH_M && object_is_active(each))
            ARRAY_PUSH(&near, (nearby_thing){square_m2, each});
    }
    if (near.count) qsort(near.items, near.count, sizeof *near.items, compare_nearer_first);
    for (size_t i = 0; i < MIN(near.count, (size_t)OUTLINE_MAX_THINGS); i++)
        add_to_outline(outline, near.items[i].thing, room_bytes);
    free(near.items);
}

/* The level, the sun, the sky, materials and water. */
static mission *outline_look(const mission *whole, size_t *room_bytes) {
    mission *outline = mission_create();
    for (class_id kind = 0; kind < CLASS_COUNT; kind++) {
        const char *alias = schema_class(kind)->alias;
        if (alias) add_to_outline(outline, mission_find(whole, alias), room_bytes);
    }
    for (const object *each = mission_next(&whole->top); each; each = mission_next(each)) {
        bool is_ground = object_is_group(each) || object_is_layer(each) || object_is_draped(each) ||
                         object_is_placed(each) || each->kind == CLASS_TERRAIN_SCATTER;
        if (each->kind != CLASS_FOREIGN && !is_ground && object_is_active(each))
            add_to_outline(outline, each, room_bytes);
    }
    return outline;
}

/* All but the placed things, so that a client knows at once which pages its view needs. NULL if that is not small. */
static mission *outline_land(const mission *whole, size_t *room_bytes) {
    mission *outline = mission_create();
    const object *each = mission_next(&whole->top);
    for (; each && outline->weight <= WELCOME_MAX_TREE_BYTES * 16; each = mission_next(each)) {
        if (!object_is_placed(each) || each->children.count)
            mission_add_copy(each->parent->id ? mission_get(outline, each->parent->id) : &outline->top, each);
    }
    SCOPED(buffer) packed = {0};
    if (!each) mission_pack(outline, &packed);
    if (each || packed.size > WELCOME_MAX_TREE_BYTES) {
        mission_destroy(outline);
        return NULL;
    }
    *room_bytes -= packed.size;
    return outline;
}

static void pack_outline(const mission *whole, const spawn *start, buffer *out) {
    size_t room_bytes = OUTLINE_MAX_BYTES;
    mission *outline = outline_land(whole, &room_bytes);
    if (!outline) outline = outline_look(whole, &room_bytes);
    add_nearest_things(outline, whole, start, &room_bytes);
    mission_pack(outline, out);
    mission_destroy(outline);
}

static void pack(job *work, void *scratch) {
    (void)scratch;
    tree_cache *self = (tree_cache *)work;
    self->latest.start = spawn_choose(&self->source);
    if (self->latest.tree) return;
    packed_tree *made = self->latest.tree = shared_create(NULL, sizeof *made);
    mission_pack(self->source.objects, &made->whole);
    made->hash = XXH3_64bits(made->whole.data, made->whole.size);
    if (made->whole.size > WELCOME_MAX_TREE_BYTES)
        pack_outline(self->source.objects, &self->latest.start, &made->outline);
}

tree_cache *tree_cache_create(const snapshot *committed, bool threaded, waker *wake) {
    tree_cache *self = memory_alloc(1, sizeof *self);
    self->committed = committed;
    self->packer = workers_create(&(workers_desc){threaded, wake, .run = pack});
    return self;
}

static void discard(packed_tree *tree) {
    if (!tree) return;
    list_remove(&tree->of_outdated);
    buffer_free(&tree->whole);
    buffer_free(&tree->outline);
    shared_release(tree);
}

void tree_cache_destroy(tree_cache *self) {
    workers_await(self->packer);
    workers_destroy(self->packer);
    snapshot_release(&self->source);
    discard(self->latest.tree);
    while (self->outdated.count) discard(list_first(&self->outdated));
    buffer_free(&self->latest.changes);
    free(self);
}

void tree_cache_announce(tree_cache *self, bytes object_changes) {
    buffer *kept = &self->latest.changes;
    buffer_append(kept, object_changes.data, MIN(object_changes.size, CHANGE_MAX_BYTES + 1 - kept->size));
}

uint64_t tree_cache_last_edit(const tree_cache *self) {
    return self->committed->last_edit;
}

const tree_offer *tree_cache_find(tree_cache *self, uint64_t edit) {
    if (!self->is_packing && self->latest.tree && self->latest_edit >= edit) return &self->latest;
    self->is_wanted |= !self->is_packing;
    return NULL;
}

void tree_cache_collect(tree_cache *self) {
    if (workers_collect(self->packer)) {
        self->is_packing = false;
        snapshot_release(&self->source);
    }
    size_t held_bytes = 0;
    for (list_node *node = self->outdated.last, *older; node; node = older) {
        packed_tree *each = node->item;
        older = node->previous;
        held_bytes += each->whole.capacity;
        if (shared_has_one_owner(each) || held_bytes > SERVER_MAX_OUTDATED_TREE_BYTES) discard(each);
    }
}

void tree_cache_start(tree_cache *self) {
    if (!self->is_wanted) return;
    tree_offer *latest = &self->latest;
    if (latest->changes.size && latest->tree) list_append(&self->outdated, &latest->tree->of_outdated, latest->tree);
    if (latest->changes.size) latest->tree = NULL;
    latest->changes.size = 0;
    self->source = snapshot_retain(self->committed);
    self->latest_edit = self->source.last_edit;
    self->is_wanted = false;
    self->is_packing = true;
    workers_submit(self->packer, &self->base);
}
