/* The part of takeback.h that finds what others have built with a brush layer, a material or a scatter. */
#include "history/takeback.h"

#include "mission/scatter_fields.h"
#include "store/history.h"

#include <string.h>

void takeback_free_uses(takeback *self) {
    map_free(&self->others.brushed_layers, NULL);
    map_free(&self->others.changed_objects, NULL);
    map_free(&self->others.made_objects, NULL);
    map_free(&self->others.removed_objects, NULL);
}

static void note_stroke(later_work *self, uint64_t sheet) {
    int32_t material = plane_material(plane_of_sheet(sheet));
    map_put(&self->brushed_layers, (uint32_t)sheet, self);
    if (material >= 0) self->painted[material] = true;
    if (plane_get_group(plane_of_sheet(sheet)) == GROUP_PLANTS) /* layer 0 stands for any */
        map_put(&self->brushed_layers, plane_sheet(0, plane_of_sheet(sheet)), self);
}

/* The person's own later edits are either being taken back too, or are redos of what came before. */
static status note_edit(void *context, const log_entry *entry, bool is_undone, fault *why) {
    (void)is_undone, (void)why;
    takeback *self = context;
    if (memcmp(entry->origin.author, self->out->story.taken.author, sizeof entry->origin.author) == 0) return STATUS_OK;
    uint32_t removed_id = 0;
    for (wire_reader in = wire_open(entry->effects); wire_has_more(&in);) {
        effect each = effect_read(&in);
        if (each.kind == EFFECT_STROKE || each.kind == EFFECT_DAB)
            note_stroke(&self->others, plane_sheet(each.layer_id, each.plane_index));
        if (each.kind != EFFECT_OBJECTS) continue;
        map_put(&self->others.changed_objects, each.change.object_id, self);
        bool is_renamed = each.change.object_id == removed_id;
        if (each.change.kind == CHANGE_INSERT && !is_renamed && entry->story.kind == STORY_EDIT)
            map_put(&self->others.made_objects, each.change.object_id, self);
        if (removed_id && !is_renamed) map_put(&self->others.removed_objects, removed_id, self);
        removed_id = each.change.kind == CHANGE_REMOVE ? each.change.object_id : 0;
    }
    if (removed_id) map_put(&self->others.removed_objects, removed_id, self);
    return STATUS_OK;
}

status takeback_read_later_work(takeback *self) {
    if (!self->others.from_edit) self->others.from_edit = self->real->now.last_edit + 1;
    TRY(history_walk_work(self->real->now.file, self->edit, self->others.from_edit, note_edit, self, self->why));
    self->others.from_edit = self->edit + 1;
    return STATUS_OK;
}

static bool is_new_to_others(const later_work *self, const object *held) {
    for (; held->parent; held = held->parent) {
        if (map_get(&self->changed_objects, held->id)) return true;
    }
    return false;
}

static bool field_names_material(const material_table *materials, const object *user, const object_field *field,
                                 uint8_t id) {
    static const material_table none; /* with which just the fields that name materials fail */
    if (material_check_names(&none, user, field->key, &(fault){{0}}) == STATUS_OK) return false;
    bool is_named = material_table_find(materials, field->text) == id;
    for (const char *rest = field->text; *rest && !is_named;)
        is_named = material_table_find(materials, material_next_name(&rest).text) == id;
    return is_named;
}

/* The stack knows the names within a stamp's files, but not what this takeback has brought back so far. */
static bool names_material(const takeback *self, const material_table *materials, const object *user, uint8_t id) {
    for (size_t i = 0; i < user->fields.count; i++) {
        if (field_names_material(materials, user, &user->fields.items[i], id)) return true;
    }
    const stamp *laid = layer_stack_find_stamp(self->real->now.stack, user->id);
    return laid && layer_stack_stamp_lays(laid, id);
}

static bool is_named_by_others(const takeback *self, const object *material, const object *root) {
    uint8_t id = (uint8_t)object_number(material, "splatId");
    material_table materials;
    material_table_read(self->next, &materials);
    for (const object *each = mission_next(&self->next->top); each; each = mission_next(each)) {
        if (names_material(self, &materials, each, id) && !object_holds(root, each) &&
            is_new_to_others(&self->others, each))
            return true;
    }
    return false;
}

status takeback_find_use(takeback *self, const object *root, bool *is_used) {
    *is_used = false;
    for (const object *each = root; each && !*is_used; each = mission_next_within(root, each)) {
        if (scatter_plant_id(each)) {
            TRY(takeback_read_later_work(self));
            *is_used = map_get(&self->others.brushed_layers, plane_sheet(0, PLANE_PLANTS + scatter_plant_id(each)));
        }
        bool is_layer = each->kind == CLASS_BRUSH_LAYER;
        if (!is_layer && !(object_is_material(each) && object_is_active(each))) continue;
        TRY(takeback_read_later_work(self));
        *is_used = is_layer ? map_get(&self->others.brushed_layers, each->id) != NULL
                            : self->others.painted[(size_t)object_number(each, "splatId")] ||
                                  is_named_by_others(self, each, root);
    }
    return STATUS_OK;
}

status takeback_find_naming(takeback *self, const object *material, bool *is_named) {
    TRY(takeback_read_later_work(self));
    *is_named = is_named_by_others(self, material, material);
    return STATUS_OK;
}
