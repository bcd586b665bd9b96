#include "mission/mission_codec.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "mission/point_packing.h"
#include "terrain/zstd_frame.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { HAS_TEXT = 1, HAS_ASSET = 2, IS_DERIVED = 4, IS_PACKED_POINTS = 8 /* alone, and only in an object */ };

/* A large tree is written in columns, since like values pack to half as much when they lie together. In the plain form
 * all columns are one. */
enum { COLUMN_SHAPE, COLUMN_NAMES, COLUMN_VALUES, COLUMN_COUNT = COLUMN_VALUES + 29 };
#define COLUMNS_MARK UINT32_MAX /* where the plain form has the last id */

typedef struct tree_writer {
    buffer *columns;
    bool is_split;
    uint32_t last_id;
} tree_writer;

typedef struct tree_reader {
    wire_reader *columns; /* the first fails with any other */
    bool is_split;
    uint32_t last_id;
} tree_reader;

static size_t column_of(bool is_split, const char *key) {
    uint32_t hash = 0;
    for (; is_split && *key; key++) hash = hash * 31 + (uint8_t)*key;
    return is_split ? COLUMN_VALUES + hash % (COLUMN_COUNT - COLUMN_VALUES) : 0;
}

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

static void write_value(buffer *out, const object *holder, const object_field *field) {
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

static void write_object(tree_writer *self, const object *written);

static void write_children(tree_writer *self, const object *parent) {
    wire_write_unsigned(self->columns, parent->children.count);
    LIST_FOR_EACH (node, &parent->children) write_object(self, node->item);
}

static void write_object(tree_writer *self, const object *written) {
    buffer *shape = self->columns;
    if (self->is_split)
        wire_write_signed(shape, (int64_t)written->id - self->last_id);
    else
        wire_write_unsigned(shape, written->id);
    self->last_id = written->id;
    wire_write_text(shape, written->class_name);
    wire_write_text(&self->columns[self->is_split ? COLUMN_NAMES : 0], written->name);
    wire_write_unsigned(shape, written->fields.count);
    for (size_t i = 0; i < written->fields.count; i++) {
        const object_field *field = &written->fields.items[i];
        wire_write_text(shape, field->key);
        write_value(&self->columns[column_of(self->is_split, field->key)], written, field);
    }
    write_children(self, written);
}

void object_write(buffer *out, const object *self) {
    write_object(&(tree_writer){.columns = out}, self);
}

static void read_fields(tree_reader *self, object *target) {
    wire_reader *shape = self->columns;
    for (uint64_t left = wire_read_unsigned(shape, OBJECT_MAX_FIELDS); left > 0 && !shape->failed; left--) {
        const char *key = wire_read_text(shape, NAME_MAX_BYTES);
        wire_reader *values = &self->columns[column_of(self->is_split, key)];
        SCOPED(buffer) storage = {0};
        field_state state = read_state(values, &storage);
        if (values->failed || !state.text || !mission_has_room(target->owner, 1, strlen(key) + strlen(state.text)))
            shape->failed = true;
        else
            field_state_store(&state, object_append_field(target, key, state.text));
    }
}

static object *read_object(tree_reader *self, object *parent);

static void read_children(tree_reader *self, object *parent) {
    wire_reader *shape = self->columns;
    for (uint64_t left = wire_read_unsigned(shape, MISSION_MAX_OBJECTS); left > 0 && !shape->failed; left--)
        read_object(self, parent);
}

static object *read_object(tree_reader *self, object *parent) {
    mission *target = parent->owner;
    wire_reader *shape = self->columns, *names = &self->columns[self->is_split ? COLUMN_NAMES : 0];
    const int64_t last = self->last_id, most = UINT32_MAX - 1;
    uint32_t id = self->last_id = self->is_split ? (uint32_t)(last + wire_read_range(shape, -last, most - last))
                                                 : (uint32_t)wire_read_unsigned(shape, (uint64_t)most);
    const char *class_name = wire_read_text(shape, NAME_MAX_BYTES), *name = wire_read_text(names, NAME_MAX_BYTES);
    if (names->failed || !id || mission_get(target, id) || object_depth(parent) == MISSION_MAX_DEPTH ||
        target->by_id.count == MISSION_MAX_OBJECTS || !mission_has_room(target, 1, strlen(class_name) + strlen(name))) {
        shape->failed = true;
    }
    if (shape->failed) return NULL;
    object *added = mission_add(target, parent, id, class_name, name);
    read_fields(self, added);
    read_children(self, added);
    if (!shape->failed) return added;
    mission_remove(added);
    return NULL;
}

object *object_read(wire_reader *in, object *parent) {
    return read_object(&(tree_reader){.columns = in}, parent);
}

/* Each part starts a block of its own, which gives it its own code. Only memory can run out. */
static void compress_parts(const buffer *parts, size_t count, buffer *out) {
    enum { BLOCK_OVERHEAD = 64 };
    size_t plain_bytes = 0;
    for (size_t i = 0; i < count; i++) plain_bytes += parts[i].size;
    size_t room = ZSTD_compressBound(plain_bytes) + count * BLOCK_OVERHEAD;
    ZSTD_outBuffer packed = {buffer_extend(out, room), room, 0};
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    if (!packer || ZSTD_isError(ZSTD_CCtx_setPledgedSrcSize(packer, plain_bytes))) abort();
    for (size_t i = 0; i < count; i++) {
        ZSTD_inBuffer part = {parts[i].data, parts[i].size, 0};
        if (ZSTD_compressStream2(packer, &packed, &part, i + 1 < count ? ZSTD_e_flush : ZSTD_e_end)) abort();
    }
    ZSTD_freeCCtx(packer);
    out->size -= room - packed.pos;
}

void mission_pack(const mission *self, buffer *out) {
    buffer parts[1 + COLUMN_COUNT] = {{0}};
    tree_writer writer = {parts + 1, .is_split = self->by_id.count >= MISSION_COLUMNS_FROM};
    wire_write_unsigned(writer.columns, self->last_id);
    write_children(&writer, &self->top);
    if (writer.is_split) {
        wire_write_unsigned(parts, COLUMNS_MARK);
        for (size_t i = 0; i < COLUMN_COUNT; i++) wire_write_unsigned(parts, writer.columns[i].size);
        compress_parts(parts, COUNT_OF(parts), out);
    } else {
        compress_parts(writer.columns, 1, out);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) buffer_free(&parts[i]);
}

mission *mission_unpack(bytes packed) {
    return mission_unpack_within(packed, MISSION_MAX_WEIGHT);
}

/* False for the plain form, which is then in the first. */
static bool open_columns(bytes plain, wire_reader columns[COLUMN_COUNT]) {
    wire_reader in = columns[0] = wire_open(plain);
    if (wire_read_unsigned(&in, COLUMNS_MARK) != COLUMNS_MARK) return false;
    size_t sizes[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++) sizes[i] = (size_t)wire_read_unsigned(&in, plain.size);
    for (size_t i = 0; i < COLUMN_COUNT; i++) columns[i] = wire_open(wire_read_raw(&in, sizes[i]));
    columns[0].failed = !wire_finish(&in);
    return true;
}

mission *mission_unpack_within(bytes packed, size_t max_weight) {
    if (!zstd_frame_is_single(packed)) return NULL;
    unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.size);
    if (size > max_weight) return NULL; /* zstd's two error values are larger still */
    SCOPED(buffer) plain = {0};
    buffer_extend(&plain, (size_t)size);
    if (ZSTD_decompress(plain.data, plain.size, packed.data, packed.size) != size) return NULL;

    wire_reader columns[COLUMN_COUNT] = {0};
    tree_reader reader = {columns, .is_split = open_columns(buffer_bytes(&plain), columns)};
    mission *self = mission_create();
    self->max_weight = max_weight;
    self->last_id = (uint32_t)wire_read_unsigned(columns, UINT32_MAX - 1);
    read_children(&reader, &self->top);
    bool is_whole = true;
    for (size_t i = 0; i < COLUMN_COUNT; i++) is_whole &= wire_finish(&columns[i]);
    if (is_whole) return self;
    mission_destroy(self);
    return NULL;
}
