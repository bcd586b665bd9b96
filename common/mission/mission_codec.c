#include "mission/mission_codec.h"

#include "base/bounds.h"
#include "mission/point_packing.h"
#include "terrain/zstd_frame.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { HAS_TEXT = 1, HAS_ASSET = 2, IS_DERIVED = 4, IS_PACKED_POINTS = 8 /* alone, and only in an object */ };

field_state field_state_of(const object_field *field) {
    return field ? (field_state){field->text, field->asset, field->derived} : (field_state){0};
}

bool field_state_equals(field_state one, field_state other) {
    if (!one.text || !other.text) return !one.text && !other.text;
    return strcmp(one.text, other.text) == 0 && memcmp(&one.asset, &other.asset, sizeof one.asset) == 0;
}

void field_state_store(const field_state *self, object_field *field) {
    field->asset = self->asset;
    field->derived = self->derived;
}

void field_state_write(buffer *out, const field_state *self) {
    bool has_asset = self->text && asset_hash_is_set(&self->asset);
    wire_write_unsigned(out,
                        self->text ? HAS_TEXT | (has_asset ? HAS_ASSET : 0u) | (self->derived ? IS_DERIVED : 0u) : 0);
    if (self->text) wire_write_text(out, self->text);
    if (has_asset) buffer_append(out, &self->asset, sizeof self->asset);
}

field_state field_state_read(wire_reader *in) {
    uint64_t flags = wire_read_unsigned(in, HAS_TEXT | HAS_ASSET | IS_DERIVED);
    field_state state = {.derived = flags & IS_DERIVED};
    if (flags & HAS_TEXT) state.text = wire_read_text(in, POINTS_MAX_BYTES);
    bytes hash = wire_read_raw(in, flags & HAS_ASSET ? sizeof state.asset : 0);
    if (hash.size) memcpy(&state.asset, hash.data, sizeof state.asset);
    return state;
}

static void write_field(buffer *out, const object *holder, const object_field *field) {
    wire_write_text(out, field->key);
    const field_spec *known = strchr(field->text, ';') ? schema_find_field(holder->kind, field->key) : NULL;
    if (known && schema_holds_points(known) && !field->derived && !asset_hash_is_set(&field->asset)) {
        wire_write_unsigned(out, IS_PACKED_POINTS);
        if (point_packing_write(out, field->text)) return;
        out->size--;
    }
    field_state state = field_state_of(field);
    field_state_write(out, &state);
}

/* The text may lie in `storage`. */
static field_state read_state(wire_reader *in, buffer *storage) {
    if (!wire_has_more(in) || in->rest.data[0] != IS_PACKED_POINTS) return field_state_read(in);
    wire_read_raw(in, 1);
    point_packing_read(in, storage);
    return (field_state){.text = buffer_text(storage)};
}

static void write_children(buffer *out, const object *parent) {
    wire_write_unsigned(out, parent->children.count);
    LIST_FOR_EACH (node, &parent->children) {
        object_write(out, node->item);
    }
}

void object_write(buffer *out, const object *self) {
    wire_write_unsigned(out, self->id);
    wire_write_text(out, self->class_name);
    wire_write_text(out, self->name);
    wire_write_unsigned(out, self->fields.count);
    for (size_t i = 0; i < self->fields.count; i++) write_field(out, self, &self->fields.items[i]);
    write_children(out, self);
}

static void read_fields(wire_reader *in, object *target) {
    for (uint64_t left = wire_read_unsigned(in, OBJECT_MAX_FIELDS); left > 0 && !in->failed; left--) {
        const char *key = wire_read_text(in, NAME_MAX_BYTES);
        SCOPED(buffer) storage = {0};
        field_state state = read_state(in, &storage);
        if (!state.text || !mission_has_room(target->owner, 1, strlen(key) + strlen(state.text)))
            in->failed = true;
        else
            field_state_store(&state, object_append_field(target, key, state.text));
    }
}

static void read_children(wire_reader *in, object *parent) {
    for (uint64_t left = wire_read_unsigned(in, MISSION_MAX_OBJECTS); left > 0 && !in->failed; left--)
        object_read(in, parent);
}

object *object_read(wire_reader *in, object *parent) {
    mission *target = parent->owner;
    uint32_t id = (uint32_t)wire_read_unsigned(in, UINT32_MAX - 1);
    const char *class_name = wire_read_text(in, NAME_MAX_BYTES), *name = wire_read_text(in, NAME_MAX_BYTES);
    if (!id || mission_get(target, id) || object_depth(parent) == MISSION_MAX_DEPTH ||
        target->by_id.count == MISSION_MAX_OBJECTS || !mission_has_room(target, 1, strlen(class_name) + strlen(name))) {
        in->failed = true;
    }
    if (in->failed) return NULL;
    object *added = mission_add(target, parent, id, class_name, name);
    read_fields(in, added);
    read_children(in, added);
    if (!in->failed) return added;
    mission_remove(added);
    return NULL;
}

void mission_pack(const mission *self, buffer *out) {
    SCOPED(buffer) plain = {0};
    wire_write_unsigned(&plain, self->last_id);
    write_children(&plain, &self->top);
    size_t room = ZSTD_compressBound(plain.size);
    size_t size = ZSTD_compress(buffer_extend(out, room), room, plain.data, plain.size, 3);
    if (ZSTD_isError(size)) abort(); /* with this much room, only memory can run out */
    out->size -= room - size;
}

mission *mission_unpack(bytes packed) {
    return mission_unpack_within(packed, MISSION_MAX_WEIGHT);
}

mission *mission_unpack_within(bytes packed, size_t max_weight) {
    if (!zstd_frame_is_single(packed)) return NULL;
    unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.size);
    if (size > max_weight) return NULL; /* zstd's two error values are larger still */
    SCOPED(buffer) plain = {0};
    buffer_extend(&plain, (size_t)size);
    wire_reader in = wire_open(buffer_bytes(&plain));
    in.failed = ZSTD_decompress(plain.data, plain.size, packed.data, packed.size) != size;

    mission *self = mission_create();
    self->max_weight = max_weight;
    self->last_id = (uint32_t)wire_read_unsigned(&in, UINT32_MAX - 1);
    read_children(&in, &self->top);
    if (wire_finish(&in)) return self;
    mission_destroy(self);
    return NULL;
}
