#include "world/layer_stack.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"

static status read_layer(const object *described, block_cache *blocks, layer *out, fault *why) {
    *out = (layer){.id = described->id, .is_stamp = described->kind == CLASS_TERRAIN_STAMP};
    if (!out->is_stamp) {
        out->brush_opacity = object_value(described, "enabled").choice ? object_number(described, "opacity") : 0;
        return STATUS_OK;
    }
    status result = stamp_from_object(described, blocks, &out->stamp, why);
    if (result != STATUS_OK) fault_prefix(why, "cannot read the stamp %s: ", object_get_label(described).text);
    return result;
}

/* True if that changes the heights. */
static bool read_ground(layer_stack *self, const mission *objects) {
    const object *ground = mission_first(objects, CLASS_TERRAIN);
    int32_t base_mm = round_to_int32(object_number(ground, "baseHeight") * 1000);
    int32_t precision_mm = round_to_int32(object_number(ground, "heightPrecision") * 1000);
    bool changed = base_mm != self->base_mm || precision_mm != self->precision_mm;
    self->base_mm = base_mm;
    self->precision_mm = precision_mm;
    return changed;
}

status layer_stack_build(layer_stack *self, const mission *objects, block_cache *blocks, fault *why) {
    if (!mission_first(objects, CLASS_TERRAIN)) return FAIL(why, STATUS_DAMAGED, "the world has no Terrain object");
    read_ground(self, objects);
    self->layers.count = 0;
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if ((each->kind != CLASS_TERRAIN_STAMP && each->kind != CLASS_BRUSH_LAYER) || !object_is_active(each)) continue;
        layer added;
        TRY(read_layer(each, blocks, &added, why));
        ARRAY_PUSH(&self->layers, added);
    }
    return STATUS_OK;
}

void layer_stack_free(layer_stack *self) {
    free(self->layers.items);
}

status layer_stack_update(layer_stack *self, const object *changed, block_cache *blocks, area_list *ground,
                          fault *why) {
    if (changed->kind == CLASS_TERRAIN && read_ground(self, changed->owner)) ARRAY_PUSH(ground, EVERYWHERE);
    for (size_t i = 0; i < self->layers.count; i++) {
        layer *before = &self->layers.items[i], after;
        if (before->id != changed->id) continue;
        TRY(read_layer(changed, blocks, &after, why));
        if (after.is_stamp) {
            ARRAY_PUSH(ground, before->stamp.bounds);
            ARRAY_PUSH(ground, after.stamp.bounds);
        } else if (after.brush_opacity != before->brush_opacity) {
            ARRAY_PUSH(ground, EVERYWHERE);
        }
        *before = after;
    }
    return STATUS_OK;
}

const layer *layer_stack_find_brush(const layer_stack *self, uint32_t id) {
    for (size_t i = self->layers.count; i-- > 0;) {
        const layer *each = &self->layers.items[i];
        if (!each->is_stamp && (id == 0 || each->id == id)) return each;
    }
    return NULL;
}

page_plan layer_stack_plan(const layer_stack *self, brushwork *strokes, page_key key) {
    page_plan plan = {.key = key, .base_mm = self->base_mm};
    plan.step_mm = height_page_step_mm(self->precision_mm, key.level);
    for (size_t i = 0; i < self->layers.count; i++) {
        const layer *each = &self->layers.items[i];
        int32_t *differences = NULL;
        fault why;
        if (each->is_stamp) {
            if (stamp_touches(&each->stamp, key)) ARRAY_PUSH(&plan.steps, (plan_step){.stamp = each->stamp});
        } else if (each->brush_opacity > 0 && brushwork_get(strokes, each->id, key, &differences, &why) != STATUS_OK) {
            log_line(LOG_ERROR, "%s", why.text);
        }
        if (differences) {
            ARRAY_PUSH(&plan.steps, (plan_step){.brushwork = differences, .brush_opacity = each->brush_opacity});
        }
    }
    return plan;
}
