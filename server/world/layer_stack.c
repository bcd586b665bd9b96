#include "world/layer_stack.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "world/stamp_index.h"

#include <math.h>

struct layer_stack {
    int32_t base_mm, precision_mm;
    layer *layers; /* shared */
    size_t count;
    map by_id;
    stamp_index *index;
    uint64_t *brush_bits; /* as stamp_index_find sets them, for the brush layers that show */
};

typedef struct builder {
    layer_stack *made;
    block_cache *blocks;
    const layer_stack *previous;
    const map *touched;
    fault *why;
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

static status add_stamp(builder *self, const object *described, setting outer, layer *out) {
    const layer *known = self->previous && !outer.touched ? map_get(&self->previous->by_id, described->id) : NULL;
    if (known) {
        out->stamp = known->stamp;
    } else if (stamp_from_object(described, outer.place, self->blocks, &out->stamp, self->why) != STATUS_OK) {
        fault_prefix(self->why, "cannot read the stamp %s: ", object_get_label(described).text);
        return STATUS_NOT_FOUND;
    }
    if (outer.hidden) out->stamp.narrow_m = 0;
    for (int32_t at = outer.group; at != NO_GROUP && out->stamp.narrow_m > 0; at = self->made->layers[at].group) {
        area *bounds = &self->made->layers[at].members.bounds;
        *bounds = area_union(*bounds, out->stamp.bounds);
    }
    return STATUS_OK;
}

static status add_layer(builder *self, const object *described, setting outer) {
    size_t place = self->made->count++;
    layer *added = &self->made->layers[place];
    added->id = described->id;
    added->group = outer.group;
    map_put(&self->made->by_id, added->id, added);
    if (described->kind == CLASS_STAMP_GROUP) return add_group(self, described, outer, added);
    if (described->kind == CLASS_TERRAIN_STAMP) return add_stamp(self, described, outer, added);
    added->kind = LAYER_BRUSH;
    added->brush_opacity = opacity_of(described);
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

status layer_stack_build(const mission *objects, block_cache *blocks, const layer_stack *previous, const map *touched,
                         layer_stack **out, fault *why) {
    const object *ground = mission_first(objects, CLASS_TERRAIN);
    if (!ground) return FAIL(why, STATUS_DAMAGED, "the world has no Terrain object");
    size_t most = 0;
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each))
        most += object_is_layer(each);

    layer_stack *self = memory_alloc(1, sizeof *self);
    self->base_mm = round_to_int32(object_number(ground, "baseHeight") * 1000);
    self->precision_mm = round_to_int32(object_number(ground, "heightPrecision") * 1000);
    self->layers = shared_create(NULL, most * sizeof *self->layers);
    self->brush_bits = memory_alloc(most / 64 + 1, sizeof *self->brush_bits);
    status result = add_children(&(builder){self, blocks, previous, touched, why}, &objects->top,
                                 (setting){.place = WORLD_FRAME, .group = NO_GROUP});
    self->index = stamp_index_create(self->layers, self->count);
    if (result == STATUS_OK)
        *out = self;
    else
        layer_stack_destroy(self);
    return result;
}

void layer_stack_destroy(layer_stack *self) {
    if (!self) return;
    stamp_index_destroy(self->index);
    map_free(&self->by_id, NULL);
    shared_release(self->layers);
    free(self->brush_bits);
    free(self);
}

void layer_stack_cover(const layer_stack *self, const object *root, area_list *ground) {
    for (const object *each = root; each; each = mission_next_within(root, each)) {
        const layer *found = map_get(&self->by_id, each->id);
        if (found && found->kind == LAYER_STAMP && found->stamp.narrow_m > 0) ARRAY_PUSH(ground, found->stamp.bounds);
        if (found && found->kind == LAYER_BRUSH) ARRAY_PUSH(ground, EVERYWHERE);
    }
}

bool layer_stack_has_same_base(const layer_stack *self, const layer_stack *other) {
    return self->base_mm == other->base_mm && self->precision_mm == other->precision_mm;
}

const layer *layer_stack_find_brush(const layer_stack *self, uint32_t id) {
    for (size_t i = self->count; i-- > 0;) {
        const layer *each = &self->layers[i];
        if (each->kind == LAYER_BRUSH && (id == 0 || each->id == id)) return each;
    }
    return NULL;
}

const stamp *layer_stack_largest_stamp(const layer_stack *self) {
    const stamp *largest = NULL;
    for (const layer *each = self->layers; each < self->layers + self->count; each++) {
        if (each->kind == LAYER_STAMP && each->stamp.narrow_m > (largest ? largest->narrow_m : 0))
            largest = &each->stamp;
    }
    return largest;
}

static void plan_brushwork(page_plan *plan, brushwork *strokes, plan_step step) {
    fault why;
    if (brushwork_get(strokes, plan->layers[step.layer].id, plan->key, &step.brushwork, &why) != STATUS_OK) {
        log_line(LOG_ERROR, "%s", why.text);
    }
    if (step.brushwork) ARRAY_PUSH(&plan->steps, step);
}

page_plan layer_stack_plan(const layer_stack *self, brushwork *strokes, page_key key) {
    page_plan plan = {key, self->base_mm, height_page_step_mm(self->precision_mm, key.level),
                      .layers = shared_retain(self->layers)};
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
                plan_brushwork(&plan, strokes, step);
        }
    }
    free(found);
    return plan;
}
