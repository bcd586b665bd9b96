#include "compose/layer_stack.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "compose/brush_search.h"
#include "compose/stamp_index.h"
#include "mission/stamp_fields.h"

#include <math.h>
#include <string.h>

struct layer_stack {
    uint64_t number; /* no other has it */
    int32_t base_mm, precision_mm;
    layer *layers; /* shared; the stamps' surfaces lie behind them in the same block */
    size_t count;
    bool surface_follows_brushwork;
    map by_id;
    stamp_index *index;
    uint64_t *brush_bits; /* as stamp_index_find sets them, for the brush layers that show */
};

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
    stamp_surface *next_surface;
    struct {
        ranked_block *items;
        size_t count, capacity;
    } torque_blocks;
    size_t blocks_placed;
    bool has_brush_layer;
} builder;

/* What a group hands down. */
typedef struct setting {
    frame place;
    int32_t group;
    bool hidden, touched;
} setting;

static double opacity_of(const object *described) {
    return object_value(described, "enabled").choice ? object_number(described, "opacity") : 0;
}

static status add_children(builder *self, const object *parent, setting outer);

static status add_group(builder *self, const object *described, setting outer, layer *out) {
    field_value position = object_value(described, "position"), scale = object_value(described, "scale");
    out->kind = LAYER_GROUP;
    out->members.blend = (blend_mode)object_value(described, "blend").choice;
    out->members.opacity = opacity_of(described);
    out->members.height_scale = scale.count == 2 ? 1 : scale.numbers[scale.count - 1];
    out->members.lift_mm = position.numbers[2] * 1000;
    out->members.bounds = (area){INFINITY, INFINITY, -INFINITY, -INFINITY};
    setting inner = {frame_within(outer.place, described), (int32_t)(out - self->made->layers),
                     outer.hidden || out->members.opacity == 0, outer.touched};
    TRY(add_children(self, described, inner));
    out->members.end = (int32_t)self->made->count;
    return STATUS_OK;
}

static bool has_surface(const object *described) {
    return object_is_stamp(described) && (stamp_brings_materials(described) || stamp_brings_colors(described));
}

/* The surface is always read afresh, since materials may have come or gone. */
static status read_stamp(builder *self, const object *described, setting outer, stamp *out) {
    bool is_unchanged = self->previous && !outer.touched && described->kind != CLASS_TERRAIN_BLOCK;
    const layer *known = is_unchanged ? map_get(&self->previous->by_id, described->id) : NULL;
    if (known)
        *out = known->stamp;
    else
        TRY(stamp_from_object(described, outer.place, self->blocks, out, self->why));
    if (known ? !known->stamp.surface : !has_surface(described)) return STATUS_OK;
    out->surface = self->next_surface;
    return stamp_surface_from_object(described, &self->materials, self->blocks, self->next_surface++, self->why);
}

static status add_stamp(builder *self, const object *described, setting outer, layer *out) {
    if (read_stamp(self, described, outer, &out->stamp) != STATUS_OK) {
        fault_prefix(self->why, "cannot read the stamp %s: ", object_get_label(described).text);
        return STATUS_NOT_FOUND;
    }
    self->made->surface_follows_brushwork |= self->has_brush_layer && layer_surface_follows_heights(out);
    if (outer.hidden) out->stamp.narrow_m = 0;
    for (int32_t at = outer.group; at != NO_GROUP && out->stamp.narrow_m > 0; at = self->made->layers[at].group) {
        area *bounds = &self->made->layers[at].members.bounds;
        *bounds = area_union(*bounds, out->stamp.bounds);
    }
    return STATUS_OK;
}

static status add_layer(builder *self, const object *described, setting outer) {
    if (described->kind == CLASS_TERRAIN_BLOCK && outer.group == NO_GROUP &&
        self->blocks_placed < self->torque_blocks.count)
        described = self->torque_blocks.items[self->blocks_placed++].block;
    size_t place = self->made->count++;
    layer *added = &self->made->layers[place];
    added->id = described->id;
    added->group = outer.group;
    map_put(&self->made->by_id, added->id, added);
    if (described->kind == CLASS_STAMP_GROUP) return add_group(self, described, outer, added);
    if (object_is_stamp(described)) return add_stamp(self, described, outer, added);
    added->kind = LAYER_BRUSH;
    self->has_brush_layer = true;
    added->brush_opacity = opacity_of(described);
    added->planes = plane_set_parse(object_text(described, "planes"));
    self->made->brush_bits[place / 64] |= (uint64_t)(added->brush_opacity > 0) << (place % 64);
    return STATUS_OK;
}

static status add_children(builder *self, const object *parent, setting outer) {
    LIST_FOR_EACH (node, &parent->children) {
        const object *child = node->item;
        setting own = outer;
        own.touched |= self->touched && map_get(self->touched, child->id);
        if (object_is_layer(child))
            TRY(add_layer(self, child, own));
        else if (object_is_group(child))
            TRY(add_children(self, child, own));
    }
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

/* Torque draws all its blocks, in no order. Here they share the places that blocks have in the stack, finer over
 * coarser. */
static void rank_blocks(builder *self, const mission *objects) {
    gather_blocks(self, &objects->top);
    if (self->torque_blocks.count)
        qsort(self->torque_blocks.items, self->torque_blocks.count, sizeof(ranked_block), compare_coarser_first);
}

static void release_stack(void *block) {
    layer_stack *self = block;
    stamp_index_destroy(self->index);
    map_free(&self->by_id, NULL);
    shared_release(self->layers);
    free(self->brush_bits);
}

status layer_stack_build(const mission *objects, block_cache *blocks, const layer_stack *previous, const map *touched,
                         layer_stack **out, fault *why) {
    const object *ground = mission_first(objects, CLASS_TERRAIN);
    if (!ground) return FAIL(why, STATUS_DAMAGED, "the world has no Terrain object");
    size_t most = 0, most_surfaces = 0;
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        most += object_is_layer(each);
        most_surfaces += has_surface(each);
    }

    static _Atomic uint64_t last_number;
    layer_stack *self = shared_create_holder(NULL, sizeof *self, release_stack);
    self->number = ++last_number;
    if (!mission_first(objects, CLASS_GROUND_PLANE))
        self->base_mm = round_to_int32(object_number(ground, "baseHeight") * 1000);
    self->precision_mm = round_to_int32(object_number(ground, "heightPrecision") * 1000);
    self->layers = shared_create(NULL, most * sizeof *self->layers + most_surfaces * sizeof(stamp_surface));
    self->brush_bits = memory_alloc(most / 64 + 1, sizeof *self->brush_bits);
    builder building = {self, blocks, previous, touched, why, .next_surface = (stamp_surface *)(self->layers + most)};
    if (most_surfaces) material_table_read(objects, &building.materials);
    rank_blocks(&building, objects);
    status result = add_children(&building, &objects->top, (setting){.place = WORLD_FRAME, .group = NO_GROUP});
    free(building.torque_blocks.items);
    self->index = stamp_index_create(self->layers, self->count);
    if (result == STATUS_OK)
        *out = self;
    else
        shared_release(self);
    return result;
}

static void cover_brushwork(const layer *brushed, const brushwork *strokes, area_list *ground) {
    area all = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    buffer places = {0};
    for (int32_t index = 0; index < PLANE_COUNT; index++) {
        if (plane_set_has(&brushed->planes, index) &&
            brushwork_list_pages(strokes, plane_sheet(brushed->id, index), &places, &(fault){{0}}) != STATUS_OK)
            all = EVERYWHERE;
    }
    for (wire_reader in = wire_open(buffer_bytes(&places)); wire_has_more(&in);)
        all = area_union(all, page_key_area(page_key_from_id(wire_read_word(&in))));
    buffer_free(&places);
    if (all.x0 <= all.x1) ARRAY_PUSH(ground, all);
}

void layer_stack_cover(const layer_stack *self, const brushwork *strokes, const object *root, area_list *ground) {
    for (const object *each = root; each; each = mission_next_within(root, each)) {
        const layer *found = map_get(&self->by_id, each->id);
        if (found && found->kind == LAYER_STAMP && found->stamp.narrow_m > 0) ARRAY_PUSH(ground, found->stamp.bounds);
        if (found && found->kind == LAYER_BRUSH && found->brush_opacity > 0) cover_brushwork(found, strokes, ground);
    }
}

void layer_stack_cover_side_effects(const layer_stack *self, const layer_stack *previous, area_list *ground) {
    if (self->base_mm != previous->base_mm || self->precision_mm != previous->precision_mm)
        ARRAY_PUSH(ground, EVERYWHERE);
    for (const layer *each = self->layers; each < self->layers + self->count; each++) {
        bool may_differ = each->kind == LAYER_STAMP && each->stamp.surface && each->stamp.narrow_m > 0;
        const layer *before = may_differ ? map_get(&previous->by_id, each->id) : NULL;
        if (!before || !before->stamp.surface) continue;
        bool block_has_moved =
            each->stamp.source.info.layout >= LAYOUT_TORQUE && each - self->layers != before - previous->layers;
        const surface_ids *now = &each->stamp.surface->ids, *then = &before->stamp.surface->ids;
        if (block_has_moved || now->whole != then->whole || now->base != then->base ||
            memcmp(now->by_channel, then->by_channel, sizeof now->by_channel) != 0 ||
            memcmp(now->by_place, then->by_place, sizeof now->by_place) != 0)
            ARRAY_PUSH(ground, each->stamp.bounds);
    }
}

bool layer_stack_surface_follows_brushwork(const layer_stack *self) {
    return self->surface_follows_brushwork;
}

bool layer_stack_stamp_lays(const stamp *laid, uint8_t material_id) {
    if (!laid->surface) return false;
    const surface_ids *ids = &laid->surface->ids;
    for (int i = 0; i < STAMP_SPLAT_MAPS * SPLAT_CHANNELS; i++) {
        if (ids->by_channel[i / SPLAT_CHANNELS][i % SPLAT_CHANNELS] == material_id) return true;
    }
    return ids->whole == material_id || ids->base == material_id ||
           memchr(ids->by_place, material_id, sizeof ids->by_place);
}

bool layer_stack_lays_material(const layer_stack *self, const brushwork *strokes, uint8_t material_id, area ground) {
    int32_t paint = PLANE_PAINT + material_id;
    for (const layer *each = self->layers; each < self->layers + self->count; each++) {
        if (each->kind == LAYER_STAMP && area_overlaps(each->stamp.bounds, ground) &&
            layer_stack_stamp_lays(&each->stamp, material_id))
            return true;
        if (each->kind == LAYER_BRUSH && plane_set_has(&each->planes, paint) &&
            brush_search_ground(strokes, plane_sheet(each->id, paint), ground))
            return true;
    }
    return false;
}

int32_t layer_stack_place_of(const layer_stack *self, const layer *held) {
    return (int32_t)(held - self->layers);
}

bool layer_stack_has_stamp_above(const layer_stack *self, int32_t place) {
    for (size_t i = (size_t)place + 1; i < self->count; i++) {
        if (self->layers[i].kind == LAYER_STAMP) return true;
    }
    return false;
}

const layer *layer_stack_find_brush(const layer_stack *self, uint32_t id) {
    for (size_t i = self->count; i-- > 0;) {
        const layer *each = &self->layers[i];
        if (each->kind == LAYER_BRUSH && (id == 0 || each->id == id)) return each;
    }
    return NULL;
}

const stamp *layer_stack_find_stamp(const layer_stack *self, uint32_t id) {
    const layer *found = map_get(&self->by_id, id);
    return found && found->kind == LAYER_STAMP ? &found->stamp : NULL;
}

const stamp *layer_stack_largest_stamp(const layer_stack *self) {
    const stamp *largest = NULL;
    for (const layer *each = self->layers; each < self->layers + self->count; each++) {
        if (each->kind == LAYER_STAMP && each->stamp.narrow_m > (largest ? largest->narrow_m : 0))
            largest = &each->stamp;
    }
    return largest;
}

static bool is_needed(const layer_stack *self, int32_t plane_index, page_kind kind) {
    return plane_page_kind(plane_index) == kind || (plane_index == PLANE_HEIGHTS && self->surface_follows_brushwork);
}

static void plan_brushwork(const layer_stack *self, page_plan *plan, const brushwork *strokes, plan_step step) {
    const layer *brushed = &plan->layers[step.layer];
    page_key key = {PAGE_HEIGHT, plan->key.level, plan->key.x, plan->key.y};
    for (; step.plane_index < (plan->key.kind == PAGE_SPLAT ? PLANE_COUNT : PLANE_PAINT); step.plane_index++) {
        if (!plane_set_has(&brushed->planes, step.plane_index) || !is_needed(self, step.plane_index, plan->key.kind))
            continue;
        uint64_t sheet = plane_sheet(brushed->id, step.plane_index);
        if (brushwork_get(strokes, sheet, key, &step.brushwork, &(fault){{0}}) != STATUS_OK)
            plan->lack = (damage_place){true, DAMAGE_BRUSH_PAGE, sheet, page_key_id(key)};
        else if (step.brushwork)
            ARRAY_PUSH(&plan->steps, step);
    }
}

page_plan layer_stack_plan(const layer_stack *self, const brushwork *strokes, page_key key) {
    page_plan plan = {key, self->base_mm, height_page_step_mm(self->precision_mm, key.level),
                      .layers = shared_retain(self->layers), .stack_number = self->number};
    size_t words = self->count / 64 + 1;
    uint64_t *found = memory_alloc(words, sizeof *found); /* a set of bits comes out in the stack's order, unsorted */
    stamp_index_find(self->index, key, found);
    for (size_t word = 0; word < words; word++) {
        for (uint64_t bits = found[word] | self->brush_bits[word]; bits; bits &= bits - 1) {
            int bit = __builtin_ctzll(bits);
            plan_step step = {.layer = (int32_t)word * 64 + bit};
            if (found[word] >> bit & 1)
                ARRAY_PUSH(&plan.steps, step);
            else
                plan_brushwork(self, &plan, strokes, step);
        }
    }
    free(found);
    return plan;
}
