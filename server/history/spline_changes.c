#include "history/spline_changes.h"

#include "base/shared.h"

/* A group that moves may take them into an object in which they do not act. */
static void gather(const mission *objects, const effect_list *effects, map *touched) {
    for (const effect *each = effects->items; each < effects->items + effects->count; each++) {
        object *root = each->kind == EFFECT_OBJECTS ? mission_get(objects, each->change.object_id) : NULL;
        for (object *held = root; held;
             held = each->change.kind == CHANGE_FIELD ? NULL : mission_next_within(root, held)) {
            if (spline_set_takes(held)) map_put(touched, held->id, held);
        }
    }
}

status spline_changes_apply(const snapshot *before, snapshot *after, const effect_list *effects, area_list *ground,
                            fault *why) {
    map touched = {0};
    gather(before->objects, effects, &touched);
    gather(after->objects, effects, &touched);
    if (!touched.count) return STATUS_OK;
    spline_set *splines = shared_retain(layer_stack_splines(after->stack));
    size_t cursor = 0;
    for (const object *each; (each = map_next(&touched, &cursor));) {
        if (each->owner != after->objects) spline_set_remove(&splines, each->id, ground);
    }
    status result = STATUS_OK;
    cursor = 0;
    for (const object *each; result == STATUS_OK && (each = map_next(&touched, &cursor));) {
        if (each->owner == after->objects) result = spline_set_update(&splines, each, ground, why);
    }
    layer_stack_replace_splines(&after->stack, splines);
    map_free(&touched, NULL);
    return result;
}
