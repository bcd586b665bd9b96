/* The part of intent.h that groups and duplicates objects. Each is one edit, so it is made whole or not at all. */
#include "history/intent.h"

#include "base/memory.h"
#include "base/text.h"
#include "history/derivation.h"
#include "history/effect.h"
#include "history/material_ids.h"
#include "mission/mission_defaults.h"

#include <stdio.h>

/* The move is tried on `scratch`, whose objects are a copy, so that the next one can build on it. */
static status add_move(world *scratch, uint32_t id, relation where, uint32_t other_id, edit_draft *out, fault *why) {
    size_t start = out->effects.size;
    TRY(intent_move(scratch, id, where, other_id, out, why));
    wire_reader in = wire_open((bytes){out->effects.data + start, out->effects.size - start});
    effect moved = effect_read(&in);
    if (mission_change_apply(&moved.change, scratch->now.objects) == STATUS_OK) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "#%u cannot be moved there", id);
}

static status gather(world *scratch, const char *name, bytes member_ids, edit_draft *out, fault *why) {
    const object *group =
        mission_add(scratch->now.objects, mission_main_group(scratch->now.objects), 0, "SimGroup", name);
    effect_write_insertion(&out->effects, group, tree_place_of(group));
    wire_reader in = wire_open(member_ids);
    for (int count = 0; wire_has_more(&in); count++) {
        if (count == GROUP_MAX_MEMBERS)
            return FAIL(why, STATUS_LIMIT, "one edit may group %d objects", GROUP_MAX_MEMBERS);
        uint32_t id = (uint32_t)wire_read_unsigned(&in, UINT32_MAX);
        const object *member = mission_get(scratch->now.objects, id);
        if (member && member != group && object_holds(member, group))
            return FAIL(why, STATUS_INVALID, "%s would hold the new group, so it cannot go into it",
                        object_get_label(member).text);
        if (!count) TRY(add_move(scratch, group->id, RELATION_AFTER, id, out, why));
        TRY(add_move(scratch, id, RELATION_INTO, group->id, out, why));
    }
    return STATUS_OK;
}

status intent_group(world *self, const char *name, bytes member_ids, edit_draft *out, fault *why) {
    TRY(intent_check_new_names(self->now.objects, "SimGroup", name, why));
    world scratch = {.now.objects = mission_copy(self->now.objects)};
    status result = gather(&scratch, name, member_ids, out, why);
    mission_destroy(scratch.now.objects);
    edit_draft_describe(out, "group %s", name);
    return result;
}

typedef struct duplication {
    mission *copies;
    deriver defaults;
    uint32_t last_id;
    map taken_names, last_numbers; /* by the hashes of names; the numbers are of the copies of each */
    fault *why;
} duplication;

static object_label name_copy(duplication *self, const object *original) {
    const char *stem = *original->name ? original->name : "Copy";
    unsigned *number = map_get_or_add(&self->last_numbers, text_hash(stem), sizeof *number);
    object_label name;
    do {
        snprintf(name.text, sizeof name.text, "%.100s_%u", stem, 1 + ++*number);
        text_make_printable(name.text); /* it may have been cut inside a character */
    } while (map_put(&self->taken_names, text_hash(name.text), self));
    return name;
}

static status copy_tree(duplication *self, const object *original, object *parent, const char *name) {
    if (original->kind == CLASS_BRUSH_LAYER)
        return FAIL(self->why, STATUS_UNSUPPORTED, "#%u is a brush layer, whose strokes cannot be copied",
                    original->id);
    if (!object_is_active(original))
        return FAIL(self->why, STATUS_UNSUPPORTED, "#%u lies in an object that is no group, and cannot be copied",
                    original->id);
    if (self->last_id >= UINT32_MAX - 2) return FAIL(self->why, STATUS_LIMIT, "the world has used up its ids");
    object *copy = mission_add(self->copies, parent, ++self->last_id, original->class_name, name);
    for (size_t i = 0; i < original->fields.count; i++) object_append_copy(copy, &original->fields.items[i]);
    if (copy->kind == CLASS_TERRAIN_SCATTER) object_remove_field(copy, "plantId");
    if (material_ids_held_by(copy, (uint8_t[LIBRARY_CELLS]){0})) {
        object_remove_field(copy, object_is_material(copy) ? "splatId" : "splatIds");
        TRY(derive_fields(&self->defaults, copy, false, self->why));
    }
    LIST_FOR_EACH (node, &original->children) TRY(copy_tree(self, node->item, copy, name_copy(self, node->item).text));
    return STATUS_OK;
}

status intent_duplicate(world *self, uint32_t object_id, const char *name, edit_draft *out, fault *why) {
    const object *original = mission_get(self->now.objects, object_id);
    if (!original) return FAIL(why, STATUS_NOT_FOUND, "there is no object #%u", object_id);
    TRY(intent_check_new_names(self->now.objects, "SimGroup", name, why));
    duplication job = {mission_create(), .last_id = self->now.objects->last_id, .why = why};
    material_table materials;
    layer_stack_read_materials(self->now.stack, self->now.objects, &materials);
    job.defaults = deriver_begin(self->now.file, &materials,
                                 mission_add_copy(&job.copies->top, mission_first(self->now.objects, CLASS_TERRAIN)));
    job.defaults.live = self;
    map_put(&job.taken_names, text_hash(name), &job);
    for (const object *each = mission_next(&self->now.objects->top); each; each = mission_next(each))
        map_put(&job.taken_names, text_hash(each->name), &job);
    status result = copy_tree(&job, original, &job.copies->top, name);
    if (result == STATUS_OK)
        effect_write_insertion(&out->effects, mission_get(job.copies, self->now.objects->last_id + 1),
                               tree_place_of(original));
    edit_draft_describe(out, "duplicate %s", object_get_label(original).text);
    map_free(&job.taken_names, NULL);
    map_free(&job.last_numbers, free);
    mission_destroy(job.copies);
    return result;
}
