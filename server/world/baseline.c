#include "world/baseline.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "mission/material_table.h"
#include "mission/mission_codec.h"
#include "mission/mission_match.h"
#include "world/derivation.h"
#include "world/object_assets.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* `exported` lists an export's own mark, then those of the exports that it descends from. So a file that has been
 * through someone else's world is still compared with what left this one. */
enum { MARK_LENGTH = 16, MAX_MARKS = 6 };

void baseline_free(baseline *self) {
    mission_destroy(self->objects);
    buffer_free(&self->record);
    *self = (baseline){0};
}

status baseline_load(store *file, const char *name, baseline *out, fault *why) {
    buffer stored = {0};
    status result = baseline_store_load(file, name, &stored, why);
    wire_reader in = wire_open(buffer_bytes(&stored));
    bytes record = wire_read_blob(&in, SIZE_MAX);
    if (result == STATUS_OK) out->objects = mission_unpack(in.rest);
    if (result == STATUS_OK && !(out->objects && mission_first(out->objects, CLASS_TERRAIN)))
        result = FAIL(why, STATUS_DAMAGED, "the world's copy of its mission is malformed");
    buffer_append(&out->record, record.data, record.size);
    snprintf(out->name, sizeof out->name, "%s", name);
    buffer_free(&stored);
    return result;
}

status baseline_load_record(store *file, buffer *out, fault *why) {
    buffer stored = {0};
    status result = baseline_store_load(file, LAST_READING, &stored, why);
    wire_reader in = wire_open(buffer_bytes(&stored));
    bytes record = wire_read_blob(&in, SIZE_MAX);
    buffer_append(out, record.data, record.size);
    buffer_free(&stored);
    return result;
}

static const char *marks_of(const mission *objects) {
    return object_text(mission_first(objects, CLASS_TERRAIN), "exported");
}

status baseline_choose(store *file, const mission *read, baseline *self, fault *why) {
    const char *own_marks = marks_of(self->objects);
    object_label own = material_next_name(&own_marks), mark;
    for (const char *rest = marks_of(read); strlen((mark = material_next_name(&rest)).text) == MARK_LENGTH;) {
        baseline exported = {0};
        status result = baseline_load(file, mark.text, &exported, why);
        baseline_free(result == STATUS_OK ? self : &exported);
        if (result == STATUS_OK) *self = exported;
        if (result != STATUS_NOT_FOUND) return result;
        if (strcmp(mark.text, own.text) == 0) break;
    }
    return STATUS_OK;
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

void baseline_pack(const baseline *self, const char *consumed, packed_baseline *out) {
    wire_write_blob(&out->data, buffer_bytes(&self->record));
    mission_pack(self->objects, &out->data);
    object_assets_list_all(&self->objects->top, &out->assets);
    wire_write_text(&out->names, self->name);
    wire_write_text(&out->names, consumed);
    const char *name = buffer_text(&out->names);
    out->stored = (stored_baseline){name, buffer_bytes(&out->data), buffer_bytes(&out->assets),
                                    *consumed ? name + strlen(name) + 1 : NULL};
}

void packed_baseline_free(packed_baseline *self) {
    buffer_free(&self->data);
    buffer_free(&self->assets);
    buffer_free(&self->names);
}

/* A stamp keeps the place that its file gave it when the map's origin is changed. Then the export must spell it out. */
static void pin_position(deriver *defaults, object *stamp) {
    object_field *position = object_find_field(stamp, "position");
    if (!position || !position->derived) return;
    mission *scratch = mission_create();
    object *fresh = mission_add_copy(&scratch->top, stamp);
    deriver trying = {defaults->file, .ground = mission_add_copy(&scratch->top, defaults->ground)};
    position->derived = derive_fields(&trying, fresh, true, &(fault){{0}}) == STATUS_OK &&
                        strcmp(object_text(fresh, "position"), position->text) == 0;
    mission_destroy(scratch);
}

static status add_strokes(store *file, const unsaved_strokes *unsaved, object *brush_layer, fault *why) {
    asset_hash hash = {{0}};
    TRY(stroke_asset_from_layer(file, unsaved, brush_layer, &hash, why));
    if (asset_hash_is_set(&hash))
        object_set_field(brush_layer, "strokes", *brush_layer->name ? brush_layer->name : "strokes")->asset = hash;
    return STATUS_OK;
}

static status add_marks(store *file, baseline *exported, fault *why) {
    baseline last = {0};
    buffer marks = {0};
    status result = baseline_load(file, LAST_READING, &last, why);
    snprintf(exported->name, sizeof exported->name, "%016" PRIx64, object_content_hash(&exported->objects->top));
    buffer_print(&marks, "%s", exported->name);
    object_label mark;
    for (const char *rest = result == STATUS_OK ? marks_of(last.objects) : "";
         strlen((mark = material_next_name(&rest)).text) == MARK_LENGTH;) {
        if (strcmp(mark.text, exported->name) != 0 && marks.size / MARK_LENGTH < MAX_MARKS)
            buffer_print(&marks, " %s", mark.text);
    }
    object_set_field(mission_first(exported->objects, CLASS_TERRAIN), "exported", buffer_text(&marks));
    buffer_free(&marks);
    baseline_free(&last);
    return result;
}

status baseline_export(store *file, mission *objects, const unsaved_strokes *unsaved, fault *why) {
    deriver defaults = {file, .ground = mission_first(objects, CLASS_TERRAIN)};
    for (object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (each->kind == CLASS_TERRAIN_STAMP) pin_position(&defaults, each);
        if (each->kind == CLASS_BRUSH_LAYER) TRY(add_strokes(file, unsaved, each, why));
    }
    baseline exported = {.objects = objects};
    TRY(add_marks(file, &exported, why));
    packed_baseline packed = {0};
    baseline_pack(&exported, "", &packed);
    status result = baseline_store_save(file, &packed.stored, why);
    packed_baseline_free(&packed);
    return result;
}
