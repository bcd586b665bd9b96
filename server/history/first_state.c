#include "history/first_state.h"

#include "base/log.h"
#include "base/memory.h"
#include "compose/object_assets.h"
#include "history/checkpoint.h"
#include "history/drape.h"
#include "history/stroke_asset.h"
#include "mission/mission_codec.h"
#include "mission/mission_match.h"
#include "store/asset_store.h"
#include "store/checkpoint_store.h"

#include <string.h>

#define SETTING "first_strokes" /* a layer's id and an asset's hash, for each */

static status walk_layer(store *file, uint32_t layer_id, const asset_hash *hash, first_strokes_visitor *visit,
                         void *context, fault *why) {
    stroke_cursor pages;
    status result = stroke_cursor_open(&pages, file, hash, why);
    while (result == STATUS_OK && pages.has_page) {
        result = visit(context, plane_sheet(layer_id, pages.place.plane_index), pages.place.key, pages.mm, why);
        if (result == STATUS_OK) result = stroke_cursor_advance(&pages, why);
    }
    stroke_cursor_close(&pages);
    return result;
}

status first_state_walk_strokes(store *file, first_strokes_visitor *visit, void *context, fault *why) {
    SCOPED(buffer) layers = {0};
    status result = store_get_setting(file, SETTING, &layers, why);
    if (result == STATUS_NOT_FOUND) return STATUS_OK;
    for (wire_reader in = wire_open(buffer_bytes(&layers)); result == STATUS_OK && wire_has_more(&in);) {
        uint32_t layer_id = (uint32_t)wire_read_unsigned(&in, UINT32_MAX);
        bytes hash = wire_read_raw(&in, ASSET_HASH_BYTES);
        result = in.failed ? FAIL(why, STATUS_DAMAGED, "the setting " SETTING " is malformed")
                           : walk_layer(file, layer_id, (const asset_hash *)hash.data, visit, context, why);
    }
    return result;
}

static status lay_page(void *context, uint64_t sheet, page_key key, const int32_t *mm, fault *why) {
    world *fresh = context;
    checkpoint_catch_up(&fresh->now); /* for a branch of its own */
    TRY(brushwork_add(fresh->now.strokes, &(brush_stroke){sheet, page_key_samples(key), mm, .sign = 1}, fresh->codec,
                      why));
    return checkpoint_is_due(fresh, &fresh->now) ? checkpoint_save_now(fresh, why) : STATUS_OK;
}

static status lay_all(store *file, bytes layers, fault *why) {
    world *fresh = NULL;
    TRY(store_put_setting(file, SETTING, layers, why));
    TRY(world_open(file, &fresh, why));
    status result = first_state_walk_strokes(file, lay_page, fresh, why);
    if (result == STATUS_OK) result = checkpoint_save_now(fresh, why);
    world_close(fresh);
    return result;
}

static status lay_strokes(store *file, const mission *read, fault *why) {
    SCOPED(buffer) layers = {0};
    for (const object *each = mission_next(&read->top); each; each = mission_next(each)) {
        const asset_hash *hash = each->kind == CLASS_BRUSH_LAYER ? object_asset(each, "strokes") : NULL;
        if (!hash) continue;
        wire_write_unsigned(&layers, each->id);
        buffer_append(&layers, hash, sizeof *hash);
        TRY(asset_store_claim(file, (bytes){hash->bytes, sizeof *hash}, why));
    }
    if (layers.size) TRY(lay_all(file, buffer_bytes(&layers), why));
    return STATUS_OK;
}

static status save_objects(store *file, const mission *read, fault *why) {
    mission *objects = mission_copy(read);
    SCOPED(buffer) packed = {0}, assets = {0};
    for (object *each = mission_next(&objects->top); each; each = mission_next(each)) baseline_strip(each);
    mission_pack(objects, &packed);
    object_assets_list_all(&objects->top, &assets);
    status result = checkpoint_store_save(
        file, &(stored_checkpoint){.mission = buffer_bytes(&packed), .assets = buffer_bytes(&assets)}, why);
    mission_destroy(objects);
    return result;
}

/* On the ground with its brushwork. The baseline keeps the objects as they were read. */
static status drape_objects_of(store *file, const mission *read, fault *why) {
    const object *first = mission_next(&read->top);
    while (first && !drape_takes(first)) first = mission_next(first);
    if (!first) return STATUS_OK;
    world *fresh = NULL;
    TRY(world_open(file, &fresh, why));
    SCOPED(buffer) notes = {0};
    mission *draped = mission_copy(fresh->now.objects);
    status result = drape_all_within(fresh, &draped->top, &notes, why);
    if (result == STATUS_OK) result = save_objects(file, draped, why);
    for (const char *line = buffer_text(&notes), *end; (end = strchr(line, '\n')); line = end + 1)
        log_line(LOG_WARNING, "%.*s", (int)(end - line), line);
    mission_destroy(draped);
    world_close(fresh);
    return result;
}

status first_state_save(store *file, const baseline *read, fault *why) {
    TRY(save_objects(file, read->objects, why));
    TRY(lay_strokes(file, read->objects, why));
    TRY(drape_objects_of(file, read->objects, why));
    SCOPED(version) origin = version_read(read->objects);
    if (!origin.count) /* then worlds that are made from the same mission have that in common */
        ARRAY_PUSH(&origin, (version_entry){object_content_hash(&read->objects->top) & RUN_ID_MASK, 1});
    SCOPED(lineage) runs = {0};
    lineage_add(&runs, &origin, 0, true);
    SCOPED(packed_baseline) packed = {0};
    baseline_pack(read, &runs, &(dropped_objects){0}, &packed);
    return baseline_store_save(file, &packed.stored, why);
}
