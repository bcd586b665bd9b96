/* The part of intent.h that deletes and reorders objects. */
#include "history/intent.h"

#include "base/memory.h"
#include "history/effect.h"
#include "mission/mission_defaults.h"
#include "mission/object_check.h"

#include <string.h>

static status find(const world *self, uint32_t id, object **out, fault *why) {
    *out = mission_get(self->now.objects, id);
    return *out ? STATUS_OK : FAIL(why, STATUS_NOT_FOUND, "there is no object #%u", id);
}

static size_t count_of_role(const object *root, class_id kind, size_t enough) {
    size_t count = 0;
    for (const object *each = root; each && count < enough; each = mission_next_within(root, each)) {
        const char *role = schema_class(each->kind)->alias, *wanted = schema_class(kind)->alias;
        count += (each->kind == kind || (role && wanted && strcmp(role, wanted) == 0)) && object_is_active(each);
    }
    return count;
}

static bool holds_the_last(const object *removed, class_id kind) {
    size_t held = count_of_role(removed, kind, SIZE_MAX);
    return held && count_of_role(&removed->owner->top, kind, held + 1) == held;
}

static void add_empty_brush_layer(world *self, const object *removed, edit_draft *out) {
    mission *scratch = mission_create();
    const object *namesake = mission_find(self->now.objects, "Brushwork"),
                 *group = mission_main_group(self->now.objects);
    bool name_is_free = !namesake || object_holds(removed, namesake);
    object_label name = name_is_free ? (object_label){"Brushwork"} : mission_free_name(self->now.objects, "Brushwork");
    const object *fresh = mission_add(scratch, &scratch->top, self->now.objects->last_id + 1, "BrushLayer", name.text);
    effect_write_insertion(&out->effects, fresh, (tree_place){group == removed ? 0 : group->id, 0});
    mission_destroy(scratch);
}

status intent_delete(world *self, uint32_t object_id, edit_draft *out, fault *why) {
    static const class_id needed[] = {CLASS_TERRAIN, CLASS_LEVEL_INFO, CLASS_SUN, CLASS_TERRAIN_MATERIAL};
    object *removed;
    TRY(find(self, object_id, &removed, why));
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        if (!holds_the_last(removed, needed[i])) continue;
        return FAIL(why, STATUS_INVALID, "deleting %s would leave the world without a %s; set its fields instead",
                    object_get_label(removed).text, schema_class(needed[i])->name);
    }
    for (const object *each = removed; each; each = mission_next_within(removed, each)) {
        if (each->kind == CLASS_BRUSH_LAYER)
            out->needs_admin = "deleting a brush layer needs an admin; you can hide it with enabled=0";
    }
    edit_draft_describe(out, "delete %s", object_get_label(removed).text);
    effect_write_removal(&out->effects, removed);
    if (holds_the_last(removed, CLASS_BRUSH_LAYER)) add_empty_brush_layer(self, removed, out);
    return STATUS_OK;
}

status intent_move(world *self, uint32_t object_id, relation where, uint32_t other_id, edit_draft *out, fault *why) {
    object *moved, *other;
    TRY(find(self, object_id, &moved, why));
    TRY(find(self, other_id, &other, why));
    if (object_holds(moved, other)) {
        return FAIL(why, STATUS_INVALID, "%s cannot move beside or into itself, or what it holds",
                    object_get_label(moved).text);
    }
    const object *parent = where == RELATION_INTO ? other : other->parent;
    if (!object_is_group(parent) || !object_is_active(parent) || !object_is_active(moved)) {
        return FAIL(why, STATUS_INVALID,
                    "objects move only from and into a SimGroup or a StampGroup, and %s is neither",
                    object_get_label(object_is_active(moved) ? parent : moved->parent).text);
    }
    TRY(object_check_place(moved, parent, why));
    TRY(stamp_check_place(moved, moved, parent, why));
    mission_change change = {CHANGE_MOVE, object_id, .from = tree_place_of(moved), .to = {parent->id, 0}};
    if (where != RELATION_INTO) change.to.before = where == RELATION_BEFORE ? other_id : tree_place_of(other).before;
    if (change.to.before == object_id) change.to = change.from; /* it is there already */
    edit_draft_describe(out, "move %s", object_get_label(moved).text);
    effect_write_change(&out->effects, &change);
    return STATUS_OK;
}

status intent_check_world(const mission *objects, fault *why) {
    static const char *const needed[] = {"Ground", "Level", "Sun"};
    bool is_complete = mission_first(objects, CLASS_TERRAIN_MATERIAL) && mission_first(objects, CLASS_BRUSH_LAYER);
    for (size_t i = 0; i < COUNT_OF(needed); i++) is_complete &= mission_find(objects, needed[i]) != NULL;
    if (!is_complete)
        return FAIL(why, STATUS_INVALID,
                    "with what has been deleted since, that would leave the world without a Terrain, LevelInfo, Sun, "
                    "material or brush layer");
    return stamp_check_place(&objects->top, &objects->top, NULL, why);
}
