#include "stream/ribbon_set.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "base/text.h"
#include "base/thread.h"
#include "mission/road_materials.h"
#include "stream/ribbon_trace.h"
#include "textures/material_texture.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

enum { BRANCHES = 8, MAX_TIERS = 9 };
_Static_assert(RIBBONS_MAX_POINTS <= 1 << 3 * (MAX_TIERS - 1), "the top tier is one box");

static const struct ribbon_class {
    class_id id;
    terrane_ribbon_kind kind;
} classes[] = {{CLASS_TERRAIN_ROAD, TERRANE_RIBBON_ROAD},
               {CLASS_DECAL_ROAD, TERRANE_RIBBON_DECAL},
               {CLASS_MESH_ROAD, TERRANE_RIBBON_DECK},
               {CLASS_TERRAIN_RIVER, TERRANE_RIBBON_BED}};

/* An object that lays something. */
typedef struct surfaced {
    const object *described;
    terrane_ribbon_kind kind;
    road_material material;
} surfaced;

typedef struct traced_object {
    traced_ribbons traced;
    terrane_id id;
    uint64_t fields_hash;
    uint8_t material;
    int layer; /* beds lie under tracks, and those under other roads */
} traced_object;

typedef struct placed_ribbon {
    uint64_t place;
    const terrane_ribbon *ribbon;
} placed_ribbon;

struct ribbon_set {
    const object_mirror *mirror;
    mutex *updating;
    _Atomic uint64_t listed_for, traced_for; /* revisions of the mirror */

    ARRAY_OF(surfaced) objects;
    struct lent_id {
        uint8_t id;
        bool is_used;
    } built_ins[BUILT_IN_COUNT];

    map by_id; /* of traced_object */
    uint64_t revision;

    /* A packed R-tree: the ribbons along a Z-order curve, and tiers of boxes, each around BRANCHES of the one below. */
    ARRAY_OF(placed_ribbon) ribbons;
    ARRAY_OF(area) tiers[MAX_TIERS];
    int top_tier;
};

ribbon_set *ribbon_set_create(const object_mirror *mirror) {
    ribbon_set *self = memory_alloc(1, sizeof *self);
    self->mirror = mirror;
    self->updating = mutex_create();
    return self;
}

static void release_traced(void *each) {
    traced_ribbons_free(&((traced_object *)each)->traced);
    free(each);
}

void ribbon_set_destroy(ribbon_set *self) {
    if (!self) return;
    map_free(&self->by_id, release_traced);
    for (int tier = 0; tier < MAX_TIERS; tier++) free(self->tiers[tier].items);
    free(self->ribbons.items);
    free(self->objects.items);
    mutex_destroy(self->updating);
    free(self);
}

/* From the top down, since the server gives ids from the bottom up. */
static void lend_ids(ribbon_set *self) {
    const material_table *table = &self->mirror->materials;
    int id = MATERIAL_MAX_ID;
    for (int i = 0; i<BUILT_IN_COUNT; i++, id -= id> 0) {
        while (id && (table->by_id[id].source || table->is_painted[id])) id--;
        self->built_ins[i] = (struct lent_id){(uint8_t)id, false};
    }
}

static void list_objects(ribbon_set *self) {
    const object_mirror *mirror = self->mirror;
    self->objects.count = 0;
    lend_ids(self);
    for (const struct ribbon_class *row = classes; mirror->objects && row < classes + COUNT_OF(classes); row++) {
        LIST_FOR_EACH (node, &mirror->objects->by_class[row->id]) {
            const object *each = node->item;
            bool is_on = !schema_find_field(row->id, "enabled") || object_value(each, "enabled").choice;
            surfaced found = {each, row->kind, road_material_of(each, &mirror->materials)};
            if (!is_on || !object_is_active(each)) continue;
            if (found.material.built_in != NOT_BUILT_IN) {
                struct lent_id *lent = &self->built_ins[found.material.built_in];
                lent->is_used = true;
                found.material.id = lent->id;
            }
            if (found.material.id) ARRAY_PUSH(&self->objects, found);
        }
    }
}

static uint64_t hash_fields(const object *described) {
    uint64_t hash = described->kind;
    for (size_t i = 0; i < described->fields.count; i++) {
        const object_field *field = &described->fields.items[i];
        hash = XXH3_64bits_withSeed(field->key, strlen(field->key), hash);
        hash = XXH3_64bits_withSeed(field->text, strlen(field->text), hash);
    }
    return hash;
}

static int layer_of(const ribbon_set *self, const surfaced *each) {
    if (each->kind == TERRANE_RIBBON_BED) return 0;
    const object *own = self->mirror->materials.by_id[each->material.id].source;
    if (!own) return each->material.built_in == BUILT_IN_TRACK ? 1 : 2;
    return own->kind == CLASS_TERRAIN_MATERIAL && object_value(own, "generator").choice == MATERIAL_TRACK ? 1 : 2;
}

/* True if anything differs from before. */
static bool trace_changed(ribbon_set *self) {
    map before = self->by_id;
    self->by_id = (map){.salt = (uintptr_t)self};
    bool has_changed = false;
    size_t points = 0;
    for (const surfaced *each = self->objects.items;
         each && each < self->objects.items + self->objects.count && points < RIBBONS_MAX_POINTS; each++) {
        traced_object *known = map_remove(&before, each->described->id);
        traced_object now = {
            .id = each->described->id, hash_fields(each->described), each->material.id, layer_of(self, each)};
        if (!known) known = memory_alloc(1, sizeof *known);
        if (known->fields_hash == now.fields_hash) {
            now.traced = known->traced;
        } else {
            traced_ribbons_free(&known->traced);
            ribbon_trace(each->described, each->kind, RIBBONS_MAX_POINTS - points, &now.traced);
        }
        has_changed |=
            known->fields_hash != now.fields_hash || known->material != now.material || known->layer != now.layer;
        *known = now;
        points += now.traced.points.count;
        map_put(&self->by_id, now.id, known);
    }
    has_changed |= before.count > 0;
    map_free(&before, release_traced);
    return has_changed;
}

static int compare_lower_first(const void *a, const void *b) {
    const traced_object *first = *(traced_object *const *)a, *second = *(traced_object *const *)b;
    if (first->layer != second->layer) return first->layer - second->layer;
    if (first->traced.widest != second->traced.widest) return first->traced.widest < second->traced.widest ? -1 : 1;
    return (first->id > second->id) - (first->id < second->id);
}

static int compare_places(const void *a, const void *b) {
    const placed_ribbon *first = a, *second = b;
    return (first->place > second->place) - (first->place < second->place);
}

static uint64_t spread_bits(double metres) {
    uint64_t bits = (uint32_t)clamp(metres + WORLD_EXTENT_M, 0, 2.0 * WORLD_EXTENT_M);
    bits = (bits | bits << 16) & 0x0000ffff0000ffff;
    bits = (bits | bits << 8) & 0x00ff00ff00ff00ff;
    bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0f;
    bits = (bits | bits << 2) & 0x3333333333333333;
    return (bits | bits << 1) & 0x5555555555555555;
}

static void gather_ribbons(ribbon_set *self) {
    SCOPED_MEMORY traced_object **upward = map_sort_values(&self->by_id, compare_lower_first);
    self->ribbons.count = 0;
    for (uint32_t order = 0; upward[order]; order++) {
        const traced_ribbons *traced = &upward[order]->traced;
        for (size_t i = 0; i < traced->ribbons.count; i++) {
            terrane_ribbon *each = &traced->ribbons.items[i];
            each->material = upward[order]->material;
            each->order = order;
            ARRAY_PUSH(&self->ribbons, (placed_ribbon){spread_bits(each->x) | spread_bits(each->y) << 1, each});
        }
    }
    if (self->ribbons.count) qsort(self->ribbons.items, self->ribbons.count, sizeof(placed_ribbon), compare_places);
}

static void build_tiers(ribbon_set *self) {
    self->tiers[0].count = 0;
    for (size_t i = 0; i < self->ribbons.count; i++) {
        const terrane_ribbon *each = self->ribbons.items[i].ribbon;
        ARRAY_PUSH(&self->tiers[0], (area){each->x0, each->y0, each->x1, each->y1});
    }
    for (self->top_tier = 0; self->tiers[self->top_tier].count > 1; self->top_tier++) {
        int above = self->top_tier + 1;
        self->tiers[above].count = 0;
        for (size_t i = 0; i < self->tiers[self->top_tier].count; i++) {
            area box = self->tiers[self->top_tier].items[i];
            if (i % BRANCHES == 0) ARRAY_PUSH(&self->tiers[above], box);
            self->tiers[above].items[i / BRANCHES] = area_union(self->tiers[above].items[i / BRANCHES], box);
        }
    }
}

static void bring_up_to_date(ribbon_set *self, bool needs_ribbons) {
    uint64_t revision = self->mirror->land_revision;
    if ((needs_ribbons ? self->traced_for : self->listed_for) == revision) return;
    mutex_lock(self->updating);
    if (self->listed_for != revision) list_objects(self);
    self->listed_for = revision;
    if (needs_ribbons && self->traced_for != revision && trace_changed(self)) {
        gather_ribbons(self);
        build_tiers(self);
        self->revision = self->ribbons.count ? revision : 0;
    }
    if (needs_ribbons) self->traced_for = revision;
    mutex_unlock(self->updating);
}

built_in ribbon_set_built_in(ribbon_set *self, uint8_t id) {
    bring_up_to_date(self, false);
    for (built_in each = 0; id && each < BUILT_IN_COUNT; each++) {
        if (self->built_ins[each].id == id && self->built_ins[each].is_used) return each;
    }
    return NOT_BUILT_IN;
}

uint64_t ribbon_set_revision(ribbon_set *self) {
    bring_up_to_date(self, true);
    return self->revision;
}

typedef struct search {
    area ground;
    void (*visit)(void *context, const terrane_ribbon *found);
    void *context;
} search;

static void search_boxes(const ribbon_set *self, const search *asked, int tier, size_t first) {
    for (size_t i = first; i < MIN(first + BRANCHES, self->tiers[tier].count); i++) {
        if (!area_overlaps(self->tiers[tier].items[i], asked->ground)) continue;
        if (tier)
            search_boxes(self, asked, tier - 1, i * BRANCHES);
        else
            asked->visit(asked->context, self->ribbons.items[i].ribbon);
    }
}

void ribbon_set_find(ribbon_set *self, area ground, void (*visit)(void *context, const terrane_ribbon *found),
                     void *context) {
    bring_up_to_date(self, true);
    search_boxes(self, &(search){ground, visit, context}, self->top_tier, 0);
}
