/* The part of world.h that applies effects, and finds out what they change. */
#include "world/world.h"

#include "base/memory.h"
#include "base/text.h"
#include "world/effect.h"
#include "world/object_assets.h"

#include <string.h>

/* One edit on its way in or out. Objects come first and strokes last: all of its ground is known in between, and so an
 * edit that is refused there has touched no brush page. */
typedef struct application {
    world *target;
    effect_list effects;
    direction way;
    world_news *news;
    fault *why;
} application;

static status apply_stroke(world *self, const effect *applied, direction way, fault *why) {
    int32_t *differences = effect_unpack(applied, applied->packed_differences, self->codec);
    if (!differences) return FAIL(why, STATUS_DAMAGED, "a brush stroke is malformed");
    status result = brushwork_add(self->strokes, plane_sheet(applied->layer_id, applied->plane_index), applied->samples,
                                  differences, way, why);
    free(differences);
    return result;
}

static status apply_change(world *self, mission_change change, world_news *news, fault *why) {
    status result = mission_change_apply(&change, self->objects);
    if (result != STATUS_OK)
        return FAIL(why, result, "cannot change object #%u: %s", change.object_id, status_text(result));
    mission_change_write_forward(&news->object_changes, &change);
    return STATUS_OK;
}

static status apply_step(const application *self, effect_kind kind, size_t step, direction way, fault *why) {
    const effect *each = &self->effects.items[self->way == FORWARDS ? step : self->effects.count - 1 - step];
    if (each->kind != kind) return STATUS_OK;
    if (kind == EFFECT_STROKE) return apply_stroke(self->target, each, way, why);
    return apply_change(self->target, way == FORWARDS ? each->change : mission_change_reverse(each->change), self->news,
                        why);
}

/* Cannot fail: it touches only what is in memory and fitted a moment ago. */
static void revert_steps(const application *self, effect_kind kind, size_t count) {
    while (count > 0) apply_step(self, kind, --count, (direction)-self->way, &(fault){{0}});
}

/* All effects of one kind, or none. */
static status apply_steps(const application *self, effect_kind kind) {
    for (size_t step = 0; step < self->effects.count; step++) {
        status result = apply_step(self, kind, step, self->way, self->why);
        if (result == STATUS_OK) continue;
        revert_steps(self, kind, step);
        return result;
    }
    return STATUS_OK;
}

/* The stack must know of a layer's new plane, but that alone changes no ground. */
static bool adds_plane(const effect *each) {
    return each->kind == EFFECT_OBJECTS && each->change.kind == CHANGE_FIELD && strcmp(each->change.key, "planes") == 0;
}

/* Adds to `touched` each object, as the tree is now, through which the effects may change the ground. */
static void find_touched(const world *self, const effect_list *effects, map *touched) {
    for (size_t i = 0; i < effects->count; i++) {
        const effect *each = &effects->items[i];
        object *changed = each->kind == EFFECT_OBJECTS && !adds_plane(each)
                              ? mission_get(self->objects, each->change.object_id)
                              : NULL;
        if (changed && (each->change.kind != CHANGE_FIELD || object_is_layer(changed) ||
                        text_same(each->change.key, "internalName") || changed->kind == CLASS_TERRAIN)) {
            map_put(touched, changed->id, changed);
        }
    }
}

static void report_cover(const application *self, const layer_stack *stack, const map *touched) {
    size_t cursor = 0;
    for (const object *each; (each = map_next(touched, &cursor));)
        layer_stack_cover(stack, self->target->strokes, each, &self->news->ground);
}

/* True if the stack must be built anew. */
static bool report_old_cover(const application *self) {
    map touched = {0};
    find_touched(self->target, &self->effects, &touched);
    report_cover(self, self->target->stack, &touched);
    bool is_stale = touched.count > 0;
    for (size_t i = 0; i < self->effects.count; i++) is_stale |= adds_plane(&self->effects.items[i]);
    map_free(&touched, NULL);
    return is_stale;
}

/* Only once all objects have changed, because half an edit need not make sense. Leaves `*next` if the stack stays. */
static status build_next_stack(const application *self, bool is_stale, layer_stack **next) {
    world *target = self->target;
    map touched = {0};
    find_touched(target, &self->effects, &touched);
    status result = is_stale || touched.count
                        ? layer_stack_build(target->objects, target->blocks, target->stack, &touched, next, self->why)
                        : STATUS_OK;
    if (*next) {
        report_cover(self, *next, &touched);
        layer_stack_cover_side_effects(*next, target->stack, &self->news->ground);
        self->news->changes_surface = true;
    }
    map_free(&touched, NULL);
    return result;
}

static void report_strokes(const application *self) {
    bool surface_follows = layer_stack_surface_follows_brushwork(self->target->stack);
    for (const effect *each = self->effects.items; each < self->effects.items + self->effects.count; each++) {
        if (each->kind != EFFECT_STROKE) continue;
        rect samples = each->samples;
        ARRAY_PUSH(&self->news->ground, (area){samples.x0, samples.y0, samples.x1 - 1, samples.y1 - 1});
        self->news->changes_surface |= each->plane_index >= PLANE_TINT || surface_follows;
    }
}

static void report_assets(const application *self) {
    map listed = {0};
    for (size_t i = 0; i < self->effects.count; i++) {
        const effect *each = &self->effects.items[i];
        object *changed =
            each->kind == EFFECT_OBJECTS ? mission_get(self->target->objects, each->change.object_id) : NULL;
        if (changed && (each->change.kind == CHANGE_INSERT || each->change.kind == CHANGE_REMOVE))
            object_assets_list_all(changed, &self->news->assets);
        else if (changed && !map_put(&listed, changed->id, changed))
            object_assets_list(changed, &self->news->assets);
    }
    map_free(&listed, NULL);
}

static status change_objects(const application *self) {
    bool has_any = false;
    for (size_t i = 0; i < self->effects.count; i++) has_any |= self->effects.items[i].kind == EFFECT_OBJECTS;
    if (!has_any) return STATUS_OK;
    uint64_t history_bytes = world_history_bytes(self->target);
    report_assets(self);
    TRY(apply_steps(self, EFFECT_OBJECTS));
    report_assets(self);
    self->news->changes_history_limit |= world_history_bytes(self->target) != history_bytes;
    return STATUS_OK;
}

static void note_strokes(const application *self) {
    world *target = self->target;
    for (const effect *each = self->effects.items; each < self->effects.items + self->effects.count; each++) {
        if (each->kind != EFFECT_STROKE) continue;
        uint64_t sheet = plane_sheet(each->layer_id, each->plane_index);
        last_stroke *noted = map_get(&target->last_strokes, sheet);
        if (!noted) map_put(&target->last_strokes, sheet, noted = memory_alloc(1, sizeof *noted));
        *noted = (last_stroke){sheet, target->last_edit};
    }
}

static status apply_all(const application *self, world_veto veto) {
    world *target = self->target;
    bool is_stale = target->stack && report_old_cover(self);
    uint32_t last_id = target->objects->last_id;
    TRY(change_objects(self));
    layer_stack *next = NULL;
    status result = target->stack ? build_next_stack(self, is_stale, &next) : STATUS_OK;
    if (target->stack && self->effects.count) report_strokes(self);
    if (result == STATUS_OK && veto.permits) result = veto.permits(veto.context, self->news, self->why);
    if (result == STATUS_OK) result = apply_steps(self, EFFECT_STROKE);
    if (result != STATUS_OK) {
        layer_stack_destroy(next);
        revert_steps(self, EFFECT_OBJECTS, self->effects.count);
        target->objects->last_id = last_id;
        return result;
    }
    if (next) {
        layer_stack_destroy(target->stack);
        target->stack = next;
        target->stack_number++;
    }
    target->objects_unsaved |= self->news->object_changes.size > 0;
    target->last_edit += (uint64_t)self->way;
    note_strokes(self);
    return STATUS_OK;
}

static status apply(application self, bytes effects, world_veto veto) {
    status result = effect_read_all(effects, &self.effects, self.why);
    if (result == STATUS_OK) result = apply_all(&self, veto);
    brushwork_trim(self.target->strokes);
    free(self.effects.items);
    return result;
}

status world_apply(world *self, bytes effects, direction way, world_news *news, fault *why) {
    return apply((application){self, .way = way, .news = news, .why = why}, effects, (world_veto){0});
}

status world_apply_unless(world *self, bytes effects, world_veto veto, world_news *news, fault *why) {
    return apply((application){self, .way = FORWARDS, .news = news, .why = why}, effects, veto);
}
