#include "history/baseline.h"

#include "compose/object_assets.h"
#include "mission/mission_codec.h"

void baseline_free(baseline *self) {
    mission_destroy(self->objects);
    buffer_free(&self->record);
    *self = (baseline){0};
}

status baseline_load(store *file, const char *name, baseline *out, fault *why) {
    SCOPED(buffer) stored = {0};
    TRY(baseline_store_load(file, name, &stored, why));
    wire_reader in = wire_open(buffer_bytes(&stored));
    bytes record = wire_read_blob(&in, SIZE_MAX);
    out->objects = mission_unpack(in.rest);
    if (!(out->objects && mission_first(out->objects, CLASS_TERRAIN)))
        return FAIL(why, STATUS_DAMAGED, "the world's copy of its mission is malformed");
    buffer_append(&out->record, record.data, record.size);
    return STATUS_OK;
}

status baseline_load_record(store *file, buffer *out, fault *why) {
    SCOPED(buffer) stored = {0};
    TRY(baseline_store_load(file, LAST_READING, &stored, why));
    wire_reader in = wire_open(buffer_bytes(&stored));
    bytes record = wire_read_blob(&in, SIZE_MAX);
    buffer_append(out, record.data, record.size);
    return STATUS_OK;
}

static void write_baseline(bytes record, const mission *objects, buffer *out) {
    wire_write_blob(out, record);
    mission_pack(objects, out);
}

status baseline_save_export(store *file, const mission *exported, fault *why) {
    const char *marks = version_text(exported);
    object_label mark;
    version_next_mark(&marks, &mark);
    SCOPED(buffer) data = {0};
    write_baseline((bytes){0}, exported, &data);
    return baseline_store_save(file, &(stored_baseline){mark.text, .data = buffer_bytes(&data)}, why);
}

void baseline_pack(const baseline *self, const lineage *runs, const dropped_objects *dropped, packed_baseline *out) {
    write_baseline(buffer_bytes(&self->record), self->objects, &out->data);
    object_assets_list_all(&self->objects->top, &out->assets);
    lineage_write(runs, &out->lineage_data);
    dropped_objects_write(dropped, &out->dropped_data, &out->dropped_assets);
    out->stored = (stored_baseline){LAST_READING, buffer_bytes(&out->data), buffer_bytes(&out->assets), &out->lineage};
    out->lineage = (stored_baseline){LINEAGE_RECORD, buffer_bytes(&out->lineage_data), .next = &out->dropped};
    out->dropped = (stored_baseline){DROPPED_RECORD, buffer_bytes(&out->dropped_data),
                                     .assets = buffer_bytes(&out->dropped_assets)};
}

void packed_baseline_free(packed_baseline *self) {
    buffer_free(&self->data), buffer_free(&self->assets);
    buffer_free(&self->lineage_data);
    buffer_free(&self->dropped_data), buffer_free(&self->dropped_assets);
}

static bool is_file_only(const object *holder, const object_field *field) {
    const field_spec *known = schema_find_field(holder->kind, field->key);
    return known && known->author == GIVEN_IN_FILES;
}

void baseline_strip(object *holder) {
    if (holder->kind != CLASS_TERRAIN && holder->kind != CLASS_BRUSH_LAYER) return;
    for (size_t i = holder->fields.count; i-- > 0;) {
        if (is_file_only(holder, &holder->fields.items[i])) object_remove_field(holder, holder->fields.items[i].key);
    }
}
