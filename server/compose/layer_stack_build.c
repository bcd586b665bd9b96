/* The part of layer_stack.h that makes a stack: from all objects, or from the one before and what an edit touched. */
#include "compose/layer_stack_state.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "mission/mission_defaults.h"

#include <string.h>

/* A full build leaves wide gaps between ranks. A layer that comes later takes only a short step into its gap, since
 * the next is likely to go on top of it. */
#define RANK_GAP (UINT64_C(1) << 44)
#define RANK_STEP (UINT64_C(1) << 24)
enum { MAX_TOUCHED = 256 /* with more, finding each one's neighbours could cost more than a full build */ };

_Static_assert(MISSION_MAX_OBJECTS < UINT64_MAX / RANK_GAP, "every layer gets a rank");

typedef struct ranked_block {
    const object *block;
    double square_m;
    size_t place;
} ranked_block;

typedef struct builder {
    layer_stack *made;
    block_cache *blocks;
    const layer_stack *previous;
    const map *touched;
    fault *why;
    material_table materials;
    uint64_t rank, rank_step;
    struct {
        ranked_block *items;
        size_t count, capacity;
    } torque_blocks;
    size_t blocks_placed;
} builder;

/* Adds its layer, and those of what it holds. */
static status add_object(builder *self, const object *described, const layer *group, bool is_touched) {
    layer_stack *made = self->made;
    if (described->kind == CLASS_TERRAIN_BLOCK && !group && self->blocks_placed < self->torque_blocks.count)
        described = self->torque_blocks.items[self->blocks_placed++].block;
    is_touched |= !self->previous || described->kind == CLASS_TERRAIN_BLOCK || map_get(self->touched, described->id);
    if (layer_is_made_of(described)) {
        const layer *known = is_touched ? NULL : trie_get(self->previous->by_id, described->id);
        layer *added;
        self->rank += self->rank_step;
        TRY(layer_create(&(layer_desc){described, self->rank, group, known, &self->materials, self->blocks}, &added,
                         self->why));
        trie_put(&made->by_id, added->id, added);
        layer_index_add(&made->index, added);
        if (added->kind == LAYER_BRUSH) ARRAY_PUSH(&made->brush_layers, added);
        made->surface_follows_brushwork |= layer_surface_follows_heights(added) && made->brush_layers.count &&
                                           made->brush_layers.items[0]->rank < added->rank;
        group = added;
    }
    if (!object_is_group(described)) return STATUS_OK;
    LIST_FOR_EACH (node, &described->children) TRY(add_object(self, node->item, group, is_touched));
    return STATUS_OK;
}

static void gather_blocks(builder *self, const object *parent) {
    LIST_FOR_EACH (node, &parent->children) {
        const object *child = node->item;
        if (child->kind == CLASS_TERRAIN_BLOCK)
            ARRAY_PUSH(&self->torque_blocks,
                       (ranked_block){child, object_number(child, "squareSize"), self->torque_blocks.count});
        else if (object_is_group(child) && !object_is_layer(child))
            gather_blocks(self, child);
    }
}

static int compare_coarser_first(const void *a, const void *b) {
    const ranked_block *first = a, *second = b;
    if (first->square_m != second->square_m) return first->square_m < second->square_m ? 1 : -1;
    return (first->place > second->place) - (first->place < second->place);
}

static void release_stack(void *block) {
    layer_stack *self = block;
    layer_index_free(&self->index);
    shared_release(self->by_id);
    shared_release(self->splines);
    free(self->brush_layers.items);
}

static layer_stack *create_stack(const layer_stack *content) {
    static _Atomic uint64_t last_number;
    layer_stack *self = shared_create_holder(content, sizeof *self, release_stack);
    self->number = ++last_number;
    return self;
}

/* Without its splines. */
static layer_stack *copy_stack(const layer_stack *original) {
    layer_stack *copy = create_stack(original);
    shared_retain(copy->by_id);
    copy->index = layer_index_copy(&original->index);
    copy->splines = NULL;
    copy->brush_layers = (layer_list){0};
    for (size_t i = 0; i < original->brush_layers.count; i++)
        ARRAY_PUSH(&copy->brush_layers, original->brush_layers.items[i]);
    return copy;
}

void layer_stack_replace_splines(layer_stack **self, spline_set *splines) {
    layer_stack *copy = copy_stack(*self);
    copy->number = (*self)->number;
    copy->splines = splines;
    shared_release(*self);
    *self = copy;
}

/* Torque draws all its blocks, in no order. Here they share the places that blocks have in the stack, finer over
 * coarser. */
static status build_all(builder *self, const mission *objects) {
    const object *ground = mission_first(objects, CLASS_TERRAIN);
    if (!ground) return FAIL(self->why, STATUS_DAMAGED, "the world has no Terrain object");
    layer_stack *made = self->made = create_stack(NULL);
    made->full_number = made->number;
    if (!mission_first(objects, CLASS_GROUND_PLANE))
        made->base_mm = round_to_int32(object_number(ground, "baseHeight") * 1000);
    made->precision_mm = round_to_int32(object_number(ground, "heightPrecision") * 1000);
    made->finest_level = mission_finest_level(objects);
    material_table_read(objects, &self->materials);
    made->materials = self->materials;
    for (size_t id = 0; id <= MATERIAL_MAX_ID; id++) {
        if (made->materials.by_id[id].source) made->material_sources[id] = made->materials.by_id[id].source->id;
        made->materials.by_id[id].source = NULL;
    }
    gather_blocks(self, &objects->top);
    made->has_ranked_blocks = self->torque_blocks.count > 1;
    if (made->has_ranked_blocks)
        qsort(self->torque_blocks.items, self->torque_blocks.count, sizeof(ranked_block), compare_coarser_first);
    self->rank = 0, self->rank_step = RANK_GAP;
    return add_object(self, &objects->top, NULL, false);
}

/* False if the objects hold anything that other layers depend on. */
static bool is_local(const map *roots) {
    size_t cursor = 0;
    for (const object *root; (root = map_next(roots, &cursor));) {
        for (const object *each = root; each; each = mission_next_within(root, each)) {
            if (object_is_material(each) || each->kind == CLASS_BRUSH_LAYER || each->kind == CLASS_TERRAIN ||
                each->kind == CLASS_GROUND_PLANE || each->kind == CLASS_TERRAIN_BLOCK ||
                object_find_field(each, "splatIds"))
                return false;
        }
    }
    return roots->count <= MAX_TOUCHED;
}

static void remove_layers(layer_stack *made, const map *roots) {
    size_t cursor = 0;
    for (const object *root; (root = map_next(roots, &cursor));) {
        for (const object *each = root; each; each = mission_next_within(root, each)) {
            const layer *removed = trie_get(made->by_id, each->id);
            if (removed) layer_index_remove(&made->index, removed);
            trie_put(&made->by_id, each->id, NULL);
        }
    }
}

/* The first layer on a walk from the object, which may be NULL. */
static const layer *nearest_layer(const layer_stack *made, const object *from, object *(*step)(const object *)) {
    while (from && !trie_get(made->by_id, from->id)) from = step(from);
    return from ? trie_get(made->by_id, from->id) : NULL;
}

static object *parent_of(const object *child) {
    return child->parent;
}

/* STATUS_LIMIT if there is no room between the ranks of its neighbours. */
static status insert_layers(builder *self, const object *root) {
    for (const object *above = root->parent; above; above = above->parent) {
        if (!object_is_group(above) || map_get(self->touched, above->id)) return STATUS_OK;
    }
    uint64_t count = 0;
    for (const object *each = root; each; each = mission_next_within(root, each)) count += layer_is_made_of(each);
    if (!count) return STATUS_OK;
    const layer *below = nearest_layer(self->made, root, mission_previous),
                *above = nearest_layer(self->made, root, mission_next);
    self->rank = below ? below->rank : 0;
    self->rank_step = MIN(((above ? above->rank : UINT64_MAX) - self->rank) / (count + 1), RANK_STEP);
    return self->rank_step ? add_object(self, root, nearest_layer(self->made, root, parent_of), true) : STATUS_LIMIT;
}

static status build_touched(builder *self, const mission *objects, const map *left) {
    const layer_stack *previous = self->previous;
    if (!left || previous->has_ranked_blocks || !is_local(left) || !is_local(self->touched)) return STATUS_LIMIT;
    layer_stack *made = self->made = copy_stack(previous);
    layer_stack_read_materials(made, objects, &self->materials);
    remove_layers(made, left);
    remove_layers(made, self->touched); /* which may hold what has been moved out of another */
    size_t cursor = 0;
    for (const object *root; (root = map_next(self->touched, &cursor));) TRY(insert_layers(self, root));
    return STATUS_OK;
}

status layer_stack_build(const mission *objects, block_cache *blocks, const stack_change *change, layer_stack **out,
                         fault *why) {
    builder building = {NULL, blocks, change ? change->previous : NULL, change ? change->reached : NULL, .why = why};
    status result = change ? build_touched(&building, objects, change->left) : STATUS_LIMIT;
    if (result == STATUS_LIMIT) {
        shared_release(building.made);
        building.made = NULL;
        result = build_all(&building, objects);
    }
    free(building.torque_blocks.items);
    if (result == STATUS_OK && change) building.made->splines = shared_retain(change->previous->splines);
    if (result == STATUS_OK && !change) result = spline_set_add_all(&building.made->splines, objects, why);
    if (result == STATUS_OK)
        *out = building.made;
    else
        shared_release(building.made);
    return result;
}
