#include "mission/mission_codec.h"

#include "base/bounds.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { STATE_UNSET, STATE_TEXT, STATE_TEXT_AND_ASSET };

static void write_state(buffer *out, const field_state *state) {
    bool has_asset = state->text && asset_hash_is_set(&state->asset);
    wire_write_unsigned(out, has_asset ? STATE_TEXT_AND_ASSET : state->text ? STATE_TEXT : STATE_UNSET);
    if (state->text) wire_write_text(out, state->text);
    if (has_asset) buffer_append(out, &state->asset, sizeof state->asset);
}

static field_state read_state(wire_reader *in) {
    field_state state = {0};
    uint64_t form = wire_read_unsigned(in, STATE_TEXT_AND_ASSET);
    if (form != STATE_UNSET) state.text = wire_read_text(in, VALUE_MAX_BYTES);
    bytes hash = wire_read_raw(in, form == STATE_TEXT_AND_ASSET ? sizeof state.asset : 0);
    if (hash.size) memcpy(&state.asset, hash.data, sizeof state.asset);
    return state;
}

static void write_children(buffer *out, const object *parent) {
    wire_write_unsigned(out, parent->children.count);
    LIST_FOR_EACH (node, &parent->children) {
        const object *child = node->item;
        wire_write_unsigned(out, child->id);
        wire_write_text(out, child->class_name);
        wire_write_text(out, child->name);
        wire_write_unsigned(out, child->fields.count);
        for (size_t i = 0; i < child->fields.count; i++) {
            const object_field *field = &child->fields.items[i];
            wire_write_text(out, field->key);
            write_state(out, &(field_state){field->text, field->asset});
        }
        write_children(out, child);
    }
}

static void read_fields(wire_reader *in, object *target) {
    for (uint64_t left = wire_read_unsigned(in, OBJECT_MAX_FIELDS); left > 0 && !in->failed; left--) {
        const char *key = wire_read_text(in, NAME_MAX_BYTES);
        field_state state = read_state(in);
        if (!state.text || !mission_has_room(target->owner, 1, 0))
            in->failed = true;
        else
            object_append_field(target, key, state.text)->asset = state.asset;
    }
}

static void read_children(wire_reader *in, mission *target, object *parent, int depth) {
    for (uint64_t left = wire_read_unsigned(in, MISSION_MAX_OBJECTS); left > 0; left--) {
        uint32_t id = (uint32_t)wire_read_unsigned(in, target->last_id);
        const char *class_name = wire_read_text(in, NAME_MAX_BYTES), *name = wire_read_text(in, NAME_MAX_BYTES);
        if (!id || mission_get(target, id) || depth == MISSION_MAX_DEPTH) in->failed = true;
        if (target->by_id.count == MISSION_MAX_OBJECTS) in->failed = true;
        if (in->failed) return;
        object *child = mission_add(target, parent, id, class_name, name);
        read_fields(in, child);
        read_children(in, target, child, depth + 1);
    }
}

void mission_pack(const mission *self, buffer *out) {
    buffer plain = {0};
    wire_write_unsigned(&plain, self->last_id);
    write_children(&plain, &self->top);
    size_t room = ZSTD_compressBound(plain.size);
    size_t size = ZSTD_compress(buffer_extend(out, room), room, plain.data, plain.size, 3);
    if (ZSTD_isError(size)) abort(); /* with this much room, only memory can run out */
    out->size -= room - size;
    buffer_free(&plain);
}

mission *mission_unpack(bytes packed) {
    unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.size);
    if (size > MISSION_MAX_WEIGHT) return NULL; /* zstd's two error values are larger still */
    buffer plain = {0};
    buffer_extend(&plain, (size_t)size);
    wire_reader in = wire_open(buffer_bytes(&plain));
    in.failed = ZSTD_decompress(plain.data, plain.size, packed.data, packed.size) != size;

    mission *self = mission_create();
    self->last_id = (uint32_t)wire_read_unsigned(&in, UINT32_MAX - 1);
    read_children(&in, self, &self->top, 0);
    buffer_free(&plain);
    if (wire_finish(&in)) return self;
    mission_destroy(self);
    return NULL;
}

void field_change_write(buffer *out, const field_change *change) {
    wire_write_unsigned(out, change->object_id);
    wire_write_text(out, change->key);
    write_state(out, &change->before);
    write_state(out, &change->after);
}

field_change field_change_read(wire_reader *in) {
    field_change change = {.object_id = (uint32_t)wire_read_unsigned(in, UINT32_MAX)};
    change.key = wire_read_text(in, NAME_MAX_BYTES);
    change.before = read_state(in);
    change.after = read_state(in);
    return change;
}

field_change field_change_reverse(field_change change) {
    return (field_change){change.object_id, change.key, change.after, change.before};
}

status field_change_apply(const field_change *change, mission *target) {
    object *changed = mission_get(target, change->object_id);
    if (!changed) return STATUS_NOT_FOUND;
    if (!change->after.text) {
        object_remove_field(changed, change->key);
        return STATUS_OK;
    }
    const object_field *before = object_find_field(changed, change->key);
    size_t length = strlen(change->after.text), old_length = before ? strlen(before->text) : 0;
    bool fits =
        before ? length <= old_length || mission_has_room(target, 0, length - old_length)
               : changed->fields.count < OBJECT_MAX_FIELDS && mission_has_room(target, 1, strlen(change->key) + length);
    if (!fits) return STATUS_LIMIT;
    object_set_field(changed, change->key, change->after.text)->asset = change->after.asset;
    return STATUS_OK;
}
