#include "history/mission_export.h"

#include "history/baseline.h"
#include "history/derivation.h"
#include "history/tile_margins.h"
#include "mission/mission_codec.h"
#include "mission/stamp_fields.h"

#include <string.h>

/* A stamp keeps the place that its file gave it when the map's origin is changed. Then the export must spell it out. */
static void pin_position(deriver *defaults, object *placed) {
    object_field *position = object_find_field(placed, "position");
    if (!position || !position->derived) return;
    mission *scratch = mission_create();
    object *fresh = mission_add_copy(&scratch->top, placed);
    deriver trying = {defaults->file, .ground = mission_add_copy(&scratch->top, defaults->ground)};
    position->derived = derive_fields(&trying, fresh, true, &(fault){{0}}) == STATUS_OK &&
                        strcmp(object_text(fresh, "position"), position->text) == 0;
    mission_destroy(scratch);
}

static status add_strokes(const brushwork *strokes, object *brush_layer, stroke_spool *spool, fault *why) {
    asset_hash hash = {{0}};
    TRY(stroke_spool_add_layer(spool, strokes, brush_layer, &hash, why));
    if (asset_hash_is_set(&hash))
        object_set_field(brush_layer, "strokes", *brush_layer->name ? brush_layer->name : "strokes")->asset = hash;
    return STATUS_OK;
}

/* Where the edits since the last export cancel out, its version is still true, and the text stays the same. */
static version find_last_version(store *file, const lineage *runs, const mission *objects) {
    object_label mark = version_make_mark(objects);
    SCOPED(baseline) last = {0};
    version found = {0};
    if (baseline_store_is_newest_export(file, mark.text) &&
        baseline_load(file, mark.text, &last, &(fault){{0}}) == STATUS_OK)
        found = version_read(last.objects);
    if (!lineage_brought_is_within(runs, &found)) version_free(&found);
    return found;
}

static status add_version(store *file, uint64_t last_edit, mission *objects, fault *why) {
    SCOPED(baseline) read = {0};
    SCOPED(lineage) runs = {0};
    TRY(baseline_load(file, LAST_READING, &read, why));
    TRY(lineage_load(file, last_edit, &runs, why));
    SCOPED(version) now = find_last_version(file, &runs, objects);
    if (!now.count) now = lineage_version(&runs);
    version_write(&now, version_text(read.objects), objects);
    return STATUS_OK;
}

static status prepare(const snapshot *source, mission *objects, stroke_spool *spool, fault *why) {
    store *file = source->file;
    deriver defaults = {file, .ground = mission_first(objects, CLASS_TERRAIN)};
    for (object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        stamp_prepare_export(each);
        if (each->kind == CLASS_TERRAIN_STAMP || each->kind == CLASS_TERRAIN_PHOTO) pin_position(&defaults, each);
        if (each->kind == CLASS_BRUSH_LAYER) TRY(add_strokes(source->strokes, each, spool, why));
    }
    tile_margins_spell_out(file, objects);
    TRY(add_version(file, source->last_edit, objects, why));
    return baseline_save_export(file, objects, why);
}

status mission_export_make(const snapshot *source, stroke_spool *spool, buffer *out, fault *why) {
    mission *objects = mission_copy(source->objects);
    status result = prepare(source, objects, spool, why);
    if (result == STATUS_OK) mission_pack(objects, out);
    mission_destroy(objects);
    return result;
}
