/* The part of takeback.h for objects. */
#include "history/takeback.h"

#include "base/memory.h"
#include "base/text.h"
#include "history/set_aside.h"
#include "mission/mission_defaults.h"
#include "mission/new_names.h"
#include "mission/object_check.h"
#include "mission/placed_fields.h"

#include <assert.h>
#include <string.h>

static field_state given_state(const object *holder, const char *key) {
    const object_field *field = object_find_field(holder, key);
    return field_state_of(field && !field->derived ? field : NULL);
}

/* With a copy of the Terrain, which a stamp that is put back must not change. */
static status rederive(takeback *self, object *changed, fault *why) {
    mission *scratch = mission_create();
    material_table materials = {0};
    /* A placed thing names no material, and one step may hold a city of them. */
    if (!object_is_placed(changed)) material_table_read(self->next, &materials);
    deriver defaults =
        deriver_begin(self->real->now.file, &materials,
                      mission_add_copy(&scratch->top, mission_first(self->real->now.objects, CLASS_TERRAIN)));
    defaults.live = self->real;
    status result = object_check(changed, why);
    if (result == STATUS_OK) result = derive_fields(&defaults, changed, false, why);
    mission_destroy(scratch);
    return result;
}

static void take_field(takeback *self, mission_change change, object *live) {
    if (strcmp(change.key, "planes") == 0 || strcmp(change.key, "plantId") == 0 ||
        strncmp(change.key, "splatId", 7) == 0)
        return; /* others' strokes rely on them */
    const char *aside = self->edit < self->old_states ? new_names_field_aside(live, change.key) : NULL;
    if (aside) change.key = aside;
    bool was_given = (change.before.text && !change.before.derived) || (change.after.text && !change.after.derived);
    mission_change back = mission_change_reverse(change);
    if (mission_change_fit(&back, live)) {
        mission_change_apply(&back, live->owner);
    } else if (was_given && !mission_change_fit(&change, live)) {
        takeback_note(self, "%s.%s is left alone, since someone else has changed it since", object_get_label(live).text,
                      change.key);
    }
}

/* The points of a line and its profile go back together or not at all, and must make a line with others' later work. */
static status take_all_fields(takeback *self, const effect *group, size_t count, object *live, fault *why) {
    for (size_t i = 0; i < count; i++) {
        mission_change back = mission_change_reverse(group[i].change);
        if (back.is_part && !mission_change_fit(&back, live))
            return FAIL(why, STATUS_INVALID, "the same stretch is no longer as it was");
    }
    for (size_t i = count; i-- > 0;) {
        const mission_change *change = &group[i].change;
        take_field(self, *change, live);
        if (change->is_part) TRY(object_check_field(live, change->key, object_text(live, change->key), why));
    }
    return STATUS_OK;
}

static void take_fields(takeback *self, const effect *group, size_t count) {
    object *live = mission_get(self->next, group->change.object_id);
    if (!live) {
        takeback_note(self, "#%u has been deleted since, and its fields are left alone", group->change.object_id);
        return;
    }
    mission *scratch = mission_create();
    object *changed = mission_add_copy(&scratch->top, live);
    fault why;
    SCOPED(buffer) effects = {0};
    if (take_all_fields(self, group, count, changed, &why) == STATUS_OK &&
        (!object_is_active(live) || live->kind == CLASS_BRUSH_LAYER || rederive(self, changed, &why) == STATUS_OK))
        effect_write_differences(live, changed, &effects);
    else
        takeback_note(self, "%s is left alone, since with others' later changes %.400s", object_get_label(live).text,
                      why.text);
    for (wire_reader in = wire_open(buffer_bytes(&effects)); wire_has_more(&in);) {
        effect each = effect_read(&in);
        mission_change_apply(&each.change, self->next);
    }
    buffer_append(&self->out->effects, effects.data, effects.size);
    mission_destroy(scratch);
}

static bool is_as_made(const object *made, const object *live) {
    if (strcmp(made->name, live->name) != 0) return false;
    for (int side = 0; side < 2; side++) {
        const object *holder = side ? made : live;
        for (size_t i = 0; i < holder->fields.count; i++) {
            if (!field_state_equals(given_state(made, holder->fields.items[i].key),
                                    given_state(live, holder->fields.items[i].key)))
                return false;
        }
    }
    LIST_FOR_EACH (node, &live->children) {
        const object *child = node->item, *twin = mission_get(made->owner, child->id);
        if (!twin || !is_as_made(twin, child)) return false;
    }
    return true;
}

static status take_insertion(takeback *self, const object *made) {
    if (map_get(&self->there_again, made->id)) return STATUS_OK;
    object *live = mission_get(self->next, made->id);
    if (!live) return STATUS_OK;
    bool stays = !is_as_made(made, live);
    if (!stays) TRY(takeback_find_use(self, live, &stays));
    if (stays) {
        takeback_note(self, "%s is left in place, since someone else has changed or used it since",
                      object_get_label(live).text);
        return STATUS_OK;
    }
    effect_write_removal(&self->out->effects, live);
    mission_remove(live);
    return STATUS_OK;
}

static tree_place find_old_gap(const takeback *self, tree_place then, const object *placed) {
    const object *parent = then.parent ? mission_get(self->next, then.parent) : &self->next->top,
                 *before = mission_get(self->next, then.before);
    if (!parent) parent = mission_main_group(self->next);
    if (before && before->parent == parent && before != placed) return (tree_place){parent->id, before->id};
    const object *top = then.before && object_is_layer(placed) ? mission_top_layer(self->next) : NULL;
    return (tree_place){parent->id,
                        top && top != placed && top->parent == parent && top->kind == CLASS_BRUSH_LAYER ? top->id : 0};
}

/* What a reload has dropped and a later one has put back is as old as it was. */
static bool is_others_new(const takeback *self, const object *there) {
    return map_get(&self->others.made_objects, there->id) && !map_get(&self->others.removed_objects, there->id);
}

/* As near as can be to where something was. What others have made in that gap since has come on top of it. */
static tree_place find_place(takeback *self, tree_place then, const object *placed) {
    tree_place found = find_old_gap(self, then, placed);
    const object *parent = found.parent ? mission_get(self->next, found.parent) : &self->next->top;
    const list_node *node =
        found.before ? mission_get(self->next, found.before)->sibling.previous : parent->children.last;
    takeback_read_later_work(self); /* without it, only the order suffers */
    for (; node && (node->item == placed || is_others_new(self, node->item)); node = node->previous) {
        if (node->item != placed) found.before = ((object *)node->item)->id;
    }
    return found;
}

/* A material's id may have gone to another meanwhile. */
static status renew_ids(takeback *self, object *root) {
    if (object_is_placed(root) && !root->children.count) return STATUS_OK;
    material_table materials;
    material_table_read(self->next, &materials);
    for (object *each = root; each; each = mission_next_within(root, each)) {
        uint8_t ids[LIBRARY_CELLS];
        size_t count = material_ids_held_by(each, ids), clashes = 0;
        if (count) TRY(takeback_read_id_history(self));
        for (size_t i = 0; i < count; i++)
            clashes += materials.by_id[ids[i]].source ||
                       material_id_history_holder(self->id_history, ids[i], UINT64_MAX) != each->id;
        if (!clashes) continue;
        object_remove_field(each, object_is_material(each) ? "splatId" : "splatIds");
        TRY(rederive(self, each, self->why));
    }
    return STATUS_OK;
}

/* A reload may have brought some of them back already. */
static void leave_out_present(takeback *self, object *removed) {
    LIST_FOR_EACH (node, &removed->children) {
        object *child = node->item;
        if (mission_get(self->next, child->id))
            mission_remove(child);
        else
            leave_out_present(self, child);
    }
}

static status take_removal(takeback *self, object *removed, tree_place from) {
    if (mission_get(self->next, removed->id)) {
        takeback_note(self, "%s is not brought back, since it is there again", object_get_label(removed).text);
        map_put(&self->there_again, removed->id, self);
        for (const list_node *node = removed->children.last; node; node = node->previous)
            TRY(take_removal(self, node->item, tree_place_of(node->item)));
        return STATUS_OK;
    }
    leave_out_present(self, removed);
    TRY(renew_ids(self, removed));
    if (*removed->name && !schema_class(removed->kind)->alias && mission_find(self->next, removed->name))
        takeback_note(self, "two objects are now named %s; this one is #%u", removed->name, removed->id);
    size_t start = self->out->effects.size;
    effect_write_insertion(&self->out->effects, removed, find_place(self, from, removed));
    wire_reader in = wire_open((bytes){self->out->effects.data + start, self->out->effects.size - start});
    effect inserted = effect_read(&in);
    if (mission_change_apply(&inserted.change, self->next) != STATUS_OK)
        return FAIL(self->why, STATUS_LIMIT, "%s no longer fits into the world", object_get_label(removed).text);
    const object *live = mission_get(self->next, removed->id);
    return object_check_place(live, live->parent, self->why);
}

static bool lies_as_left(const object *live, tree_place to) {
    const object *before = mission_get(live->owner, to.before);
    if (live->parent->id != to.parent) return false;
    for (const list_node *node = live->sibling.previous; node; node = node->previous) {
        if (node->item == before) return false;
    }
    return true;
}

static void take_move(takeback *self, const mission_change *change) {
    const object *live = mission_get(self->next, change->object_id);
    if (!live) return;
    mission_change back = {CHANGE_MOVE, live->id, .from = tree_place_of(live),
                           .to = find_place(self, change->from, live)};
    if (lies_as_left(live, change->to) && mission_change_apply(&back, self->next) == STATUS_OK)
        effect_write_change(&self->out->effects, &back);
    else
        takeback_note(self, "%s is left where it is, since someone else has moved it since",
                      object_get_label(live).text);
}

/* A rename replaces the object under its id. All but the name stays as it is now. */
static status take_rename(takeback *self, const object *before, const object *after) {
    object *live = mission_get(self->next, after->id);
    if (!live || strcmp(live->name, after->name) != 0) return STATUS_OK;
    const object *namesake = mission_find(self->next, before->name);
    bool stays = namesake && namesake != live;
    if (!stays && object_is_material(live)) TRY(takeback_find_naming(self, live, &stays));
    if (stays) {
        takeback_note(self, "%s keeps its name, since someone else has used it or the old one since",
                      object_get_label(live).text);
        return STATUS_OK;
    }
    effect_write_removal(&self->out->effects, live);
    mission_rename(live, before->name);
    if (object_is_material(live) && object_is_active(live)) TRY(rederive(self, live, self->why));
    effect_write_insertion(&self->out->effects, live, tree_place_of(live));
    return STATUS_OK;
}

/* What version 1.0 wrote takes the names that the world's own objects got in the upgrade. NULL if it is malformed. */
static object *read_content(const takeback *self, bytes content, mission *scratch) {
    wire_reader in = wire_open(content);
    object *read = object_read(&in, &scratch->top);
    if (!read || self->edit >= self->old_states) return read;
    uint32_t id = read->id;
    SCOPED(buffer) effects = {0}, notes = {0};
    set_aside_new_names(scratch, &effects, &notes);
    return mission_get(scratch, id);
}

/* An insertion, a removal, or the removal and then the insertion of one object. */
static status take_placings(takeback *self, const effect *group, size_t count) {
    assert(count <= 2);
    mission *scratch[2] = {mission_create(), mission_create()};
    object *contents[2] = {0};
    status result = STATUS_OK;
    for (size_t i = 0; i < count; i++) {
        contents[i] = read_content(self, group[i].change.content, scratch[i]);
        if (!contents[i]) result = FAIL(self->why, STATUS_DAMAGED, "an object in the history is malformed");
    }
    bool is_rename = contents[0] && contents[1] && strcmp(contents[0]->name, contents[1]->name) != 0;
    if (is_rename) result = take_rename(self, contents[0], contents[1]);
    /* An edit that left the object where it was neither moves it nor brings it back. */
    const object *live = mission_get(self->next, group->change.object_id);
    tree_place place = group->change.from;
    if (count == 2 && live && memcmp(&place, &group[1].change.to, sizeof place) == 0) place = tree_place_of(live);
    bool is_done = is_rename || (count == 2 && !live);
    for (size_t i = count; !is_done && result == STATUS_OK && i-- > 0;)
        result = group[i].change.kind == CHANGE_INSERT ? take_insertion(self, contents[i])
                                                       : take_removal(self, contents[i], place);
    for (int i = 0; i < 2; i++) mission_destroy(scratch[i]);
    return result;
}

status takeback_changes(takeback *self, const effect *group, size_t count) {
    const mission_change *change = &group->change;
    if (count == 1 && change->kind == CHANGE_FIELD && strcmp(change->key, "planes") == 0)
        return STATUS_OK; /* spares a stroke the copy */
    takeback_open_objects(self);
    if (change->kind == CHANGE_FIELD) take_fields(self, group, count);
    if (change->kind == CHANGE_MOVE) take_move(self, change);
    return change->kind == CHANGE_INSERT || change->kind == CHANGE_REMOVE ? take_placings(self, group, count)
                                                                          : STATUS_OK;
}
