#include "mission/mission_change.h"

#include "base/bounds.h"
#include "mission/list_part.h"
#include "mission/object_check.h"

#include <string.h>

enum { WRITTEN_PART = CHANGE_KIND_COUNT };

tree_place tree_place_of(const object *placed) {
    const object *next = placed->sibling.next ? placed->sibling.next->item : NULL;
    return (tree_place){placed->parent->id, next ? next->id : 0};
}

void mission_change_write(buffer *out, const mission_change *self) {
    wire_write_unsigned(out, self->is_part ? WRITTEN_PART : self->kind);
    wire_write_unsigned(out, self->object_id);
    if (self->is_part) wire_write_unsigned(out, self->part_at);
    if (self->kind == CHANGE_FIELD) {
        wire_write_text(out, self->key);
        field_state_write(out, &self->before);
        field_state_write(out, &self->after);
        return;
    }
    const uint32_t ids[] = {self->from.parent, self->from.before, self->to.parent, self->to.before};
    for (size_t i = 0; i < 4; i++) wire_write_unsigned(out, ids[i]);
    wire_write_blob(out, self->content);
}

void mission_change_write_part(buffer *out, const mission_change *self) {
    list_part differing = list_part_between(self->before.text, self->after.text);
    SCOPED(buffer) before = {0}, after = {0};
    buffer_append(&before, self->before.text + differing.at, differing.before_size);
    buffer_append(&after, self->after.text + differing.at, differing.after_size);
    mission_change part = *self;
    part.is_part = true, part.part_at = differing.at;
    part.before.text = buffer_text(&before), part.after.text = buffer_text(&after);
    mission_change_write(out, before.size && after.size ? &part : self);
}

void mission_change_write_forward(buffer *out, const mission_change *self) {
    mission_change forward = *self;
    if (!self->is_part) forward.before = (field_state){0};
    if (self->kind == CHANGE_REMOVE) forward.content = (bytes){0};
    mission_change_write(out, &forward);
}

mission_change mission_change_read(wire_reader *in) {
    uint64_t written = wire_read_unsigned(in, WRITTEN_PART);
    mission_change self = {written == WRITTEN_PART ? CHANGE_FIELD : (change_kind)written,
                           .is_part = written == WRITTEN_PART};
    self.object_id = (uint32_t)wire_read_unsigned(in, UINT32_MAX);
    if (self.is_part) self.part_at = (size_t)wire_read_unsigned(in, POINTS_MAX_BYTES);
    if (self.kind == CHANGE_FIELD) {
        self.key = wire_read_text(in, NAME_MAX_BYTES);
        self.before = field_state_read(in);
        self.after = field_state_read(in);
        in->failed |= self.is_part && !(self.before.text && self.after.text);
        return self;
    }
    uint32_t *ids[] = {&self.from.parent, &self.from.before, &self.to.parent, &self.to.before};
    for (size_t i = 0; i < 4; i++) *ids[i] = (uint32_t)wire_read_unsigned(in, UINT32_MAX);
    self.content = wire_read_blob(in, MISSION_MAX_WEIGHT);
    return self;
}

mission_change mission_change_reverse(mission_change self) {
    change_kind kind = self.kind == CHANGE_INSERT   ? CHANGE_REMOVE
                       : self.kind == CHANGE_REMOVE ? CHANGE_INSERT
                                                    : self.kind;
    return (mission_change){kind,    self.object_id, self.key,     self.after,   self.before,
                            self.to, self.from,      self.content, self.is_part, self.part_at};
}

bool mission_change_fit(mission_change *self, const object *holder) {
    const object_field *field = object_find_field(holder, self->key);
    if (!self->is_part) return field_state_equals(field_state_of(field), self->before);
    return field && list_part_find(field->text, self->before.text, &self->part_at);
}

static status apply_field(const mission_change *self, object *changed) {
    if (!self->after.text) {
        object_remove_field(changed, self->key);
        return STATUS_OK;
    }
    const object_field *before = object_find_field(changed, self->key);
    size_t length = strlen(self->after.text), old_length = before ? strlen(before->text) : 0;
    bool fits = before ? length <= old_length || mission_has_room(changed->owner, 0, length - old_length)
                       : changed->fields.count < OBJECT_MAX_FIELDS &&
                             mission_has_room(changed->owner, 1, strlen(self->key) + length);
    if (!fits) return STATUS_LIMIT;
    field_state_store(&self->after, object_set_field(changed, self->key, self->after.text));
    return STATUS_OK;
}

static status apply_part(const mission_change *self, object *changed) {
    mission_change whole = *self;
    if (!mission_change_fit(&whole, changed) || whole.part_at != self->part_at) return STATUS_NOT_FOUND;
    const char *old = object_find_field(changed, self->key)->text;
    SCOPED(buffer) text = {0};
    buffer_append(&text, old, self->part_at);
    buffer_print(&text, "%s%s", self->after.text, old + self->part_at + strlen(self->before.text));
    whole.after.text = buffer_text(&text);
    return text.size <= POINTS_MAX_BYTES ? apply_field(&whole, changed) : STATUS_LIMIT;
}

static status apply_placing(const mission_change *self, mission *target, object *placed) {
    object *parent = self->to.parent ? mission_get(target, self->to.parent) : &target->top;
    object *before = mission_get(target, self->to.before);
    if (!parent || (self->to.before && (!before || before->parent != parent || before == placed)))
        return STATUS_NOT_FOUND;
    if (self->kind == CHANGE_INSERT) {
        wire_reader in = wire_open(self->content);
        placed = object_read(&in, parent);
        if (!placed) return STATUS_LIMIT;
        if (!wire_finish(&in)) {
            mission_remove(placed);
            return STATUS_MALFORMED;
        }
    } else if (object_holds(placed, parent) || object_check_place(placed, parent, &(fault){{0}}) != STATUS_OK) {
        return STATUS_INVALID;
    }
    mission_move(placed, parent, before);
    return STATUS_OK;
}

status mission_change_apply(const mission_change *self, mission *target) {
    object *changed = mission_get(target, self->object_id);
    if (!changed && self->kind != CHANGE_INSERT) return STATUS_NOT_FOUND;
    if (self->kind == CHANGE_FIELD) return (self->is_part ? apply_part : apply_field)(self, changed);
    if (self->kind != CHANGE_REMOVE) return apply_placing(self, target, changed);
    mission_remove(changed);
    return STATUS_OK;
}
