/* The part of world.h that makes the next snapshot from effects, and finds out what they change. */
#include "history/world.h"

#include "base/memory.h"
#include "base/shared.h"
#include "base/text.h"
#include "compose/object_assets.h"
#include "history/effect.h"
#include "history/spline_changes.h"

#include <math.h>
#include <string.h>

typedef struct application {
    const snapshot *before;
    snapshot after;
    effect_list effects; /* in the order in which they act */
    world_news *news;
    fault *why;
} application;

void world_news_free(world_news *self) {
    free(self->ground.items);
    buffer_free(&self->object_changes);
    buffer_free(&self->assets);
    *self = (world_news){0};
}

uint64_t world_history_bytes(const mission *objects) {
    const object *ground = mission_first(objects, CLASS_TERRAIN);
    return ground ? (uint64_t)ceil(object_number(ground, "historyMegabytes") * MIB) : UINT64_MAX;
}

static void reverse(effect_list *effects) {
    for (size_t low = 0, high = effects->count; low + 1 < high; low++) {
        effect first = effects->items[low];
        effects->items[low] = effects->items[--high];
        effects->items[high] = first;
    }
    for (effect *each = effects->items; each < effects->items + effects->count; each++) {
        if (each->kind == EFFECT_OBJECTS) each->change = mission_change_reverse(each->change);
    }
}

/* The stack must know of a layer's new plane, but that alone changes no ground. */
static bool adds_plane(const effect *each) {
    return each->kind == EFFECT_OBJECTS && each->change.kind == CHANGE_FIELD && strcmp(each->change.key, "planes") == 0;
}

static bool moves_mask(const object *changed, const char *key) {
    static const char *const keys[] = {"maskBox", "outline", "enabled", NULL};
    return changed->kind == CLASS_TERRAIN_SCATTER &&
           (text_same(key, "mask") || (layer_is_made_of(changed) && text_find_choice(keys, key) >= 0));
}

/* Adds to `touched` each object of the tree through which the effects may change the ground. */
static void find_touched(const mission *objects, const effect_list *effects, map *touched) {
    for (size_t i = 0; i < effects->count; i++) {
        const effect *each = &effects->items[i];
        object *changed =
            each->kind == EFFECT_OBJECTS && !adds_plane(each) ? mission_get(objects, each->change.object_id) : NULL;
        if (changed && (each->change.kind != CHANGE_FIELD || object_is_layer(changed) ||
                        moves_mask(changed, each->change.key) || text_same(each->change.key, "internalName") ||
                        text_same(each->change.key, "splatId") || changed->kind == CLASS_TERRAIN)) {
            map_put(touched, changed->id, changed);
        }
    }
}

static void report_cover(const application *self, const snapshot *side, const map *touched) {
    size_t cursor = 0;
    for (const object *each; (each = map_next(touched, &cursor));)
        layer_stack_cover(side->stack, side->strokes, each, &self->news->ground);
}

/* Only once all objects have changed, because half an edit need not make sense. */
static status change_stack(application *self) {
    const snapshot *before = self->before;
    map left = {0}, reached = {0};
    find_touched(before->objects, &self->effects, &left);
    find_touched(self->after.objects, &self->effects, &reached);
    bool has_new_plane = false;
    for (size_t i = 0; i < self->effects.count; i++) has_new_plane |= adds_plane(&self->effects.items[i]);
    layer_stack *next = NULL;
    stack_change change = {before->stack, has_new_plane ? NULL : &left, &reached};
    status result = left.count || reached.count || has_new_plane
                        ? layer_stack_build(self->after.objects, before->blocks, &change, &next, self->why)
                        : STATUS_OK;
    if (next) {
        shared_release(self->after.stack);
        self->after.stack = next;
        report_cover(self, before, &left);
        report_cover(self, &self->after, &reached);
        layer_stack_cover_side_effects(next, before->stack, &self->news->ground);
        self->news->changes_surface = true;
    }
    map_free(&left, NULL);
    map_free(&reached, NULL);
    return result;
}

static void report_assets(const application *self, const mission *objects) {
    map listed = {0};
    for (size_t i = 0; i < self->effects.count; i++) {
        const effect *each = &self->effects.items[i];
        object *changed = each->kind == EFFECT_OBJECTS ? mission_get(objects, each->change.object_id) : NULL;
        if (changed && (each->change.kind == CHANGE_INSERT || each->change.kind == CHANGE_REMOVE))
            object_assets_list_all(changed, &self->news->assets);
        else if (changed && !map_put(&listed, changed->id, changed))
            object_assets_list(changed, &self->news->assets);
    }
    map_free(&listed, NULL);
}

static status change_objects(application *self) {
    const snapshot *before = self->before;
    snapshot *after = &self->after;
    buffer *changes = &self->news->object_changes;
    size_t start = changes->size;
    shared_release(after->tree);
    after->tree = object_tree_branch(before->tree);
    after->objects = after->tree->objects;
    for (const effect *each = self->effects.items; each < self->effects.items + self->effects.count; each++) {
        if (each->kind != EFFECT_OBJECTS) continue;
        status result = mission_change_apply(&each->change, after->objects);
        if (result != STATUS_OK)
            return FAIL(self->why, result, "cannot change object #%u: %s", each->change.object_id, status_text(result));
        mission_change_write_forward(changes, &each->change);
    }
    object_tree_publish(after->tree, before->tree, (bytes){changes->data + start, changes->size - start});
    report_assets(self, before->objects);
    report_assets(self, after->objects);
    self->news->changes_history_limit |= world_history_bytes(after->objects) != world_history_bytes(before->objects);
    if (!before->stack) return STATUS_OK;
    TRY(change_stack(self));
    return spline_changes_apply(before, after, &self->effects, &self->news->ground, self->why);
}

/* A log that is being replayed has no stack yet. Its edits were confirmed, so damage must not keep them out. */
static status add_stroke(application *self, const effect *stroke, direction way, grid_codec *codec) {
    const layer_stack *stack = self->after.stack;
    rect samples = stroke->samples;
    ARRAY_PUSH(&self->news->ground, effect_ground(stroke));
    self->news->changes_surface |=
        plane_page_kind(stroke->plane_index) != PAGE_HEIGHT || (stack && layer_stack_surface_follows_brushwork(stack));
    SCOPED_MEMORY int32_t *differences = effect_unpack(stroke, stroke->packed_differences, codec);
    if (!differences) return FAIL(self->why, STATUS_DAMAGED, "a brush stroke is malformed");
    brush_stroke added = {plane_sheet(stroke->layer_id, stroke->plane_index), samples, differences, way,
                          .passes_over_damage = !stack};
    return brushwork_add(self->after.strokes, &added, codec, self->why);
}

static status change_strokes(application *self, direction way, grid_codec *codec) {
    shared_release(self->after.strokes);
    self->after.strokes = brushwork_branch(self->before->strokes);
    for (const effect *each = self->effects.items; each < self->effects.items + self->effects.count; each++) {
        if (each->kind == EFFECT_STROKE) TRY(add_stroke(self, each, way, codec));
    }
    brushwork_seal(self->after.strokes);
    return STATUS_OK;
}

static bool has_any(const effect_list *effects, effect_kind kind) {
    for (size_t i = 0; i < effects->count; i++) {
        if (effects->items[i].kind == kind) return true;
    }
    return false;
}

status world_apply(world *self, bytes effects, direction way, world_news *news, fault *why) {
    SCOPED(world_news) unheard = {0};
    application edit = {&self->now, snapshot_retain(&self->now), .news = news ? news : &unheard, why};
    status result = effect_read_all(effects, &edit.effects, why);
    if (way == BACKWARDS) reverse(&edit.effects);
    if (result == STATUS_OK && has_any(&edit.effects, EFFECT_OBJECTS)) result = change_objects(&edit);
    if (result == STATUS_OK && has_any(&edit.effects, EFFECT_STROKE)) result = change_strokes(&edit, way, self->codec);
    for (const effect *each = edit.effects.items; each && each < edit.effects.items + edit.effects.count; each++) {
        if (each->kind == EFFECT_DAB)
            ARRAY_PUSH(&edit.news->ground, area_of_rect(each->samples)); /* it may act later */
    }
    edit.after.last_edit += (uint64_t)way;
    if (result == STATUS_OK) snapshot_assign(&self->now, &edit.after);
    snapshot_release(&edit.after);
    effect_list_free(&edit.effects);
    return result;
}
