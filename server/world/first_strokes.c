#include "world/first_strokes.h"

#include "store/asset_store.h"
#include "world/checkpoint.h"
#include "world/stroke_asset.h"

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

status first_strokes_walk(store *file, first_strokes_visitor *visit, void *context, fault *why) {
    buffer layers = {0};
    status result = store_get_setting(file, SETTING, &layers, why);
    if (result == STATUS_NOT_FOUND) return STATUS_OK;
    for (wire_reader in = wire_open(buffer_bytes(&layers)); result == STATUS_OK && wire_has_more(&in);) {
        uint32_t layer_id = (uint32_t)wire_read_unsigned(&in, UINT32_MAX);
        bytes hash = wire_read_raw(&in, ASSET_HASH_BYTES);
        result = in.failed ? FAIL(why, STATUS_DAMAGED, "the setting " SETTING " is malformed")
                           : walk_layer(file, layer_id, (const asset_hash *)hash.data, visit, context, why);
    }
    buffer_free(&layers);
    return result;
}

static status lay_page(void *context, uint64_t sheet, page_key key, const int32_t *mm, fault *why) {
    world *fresh = context;
    TRY(brushwork_add(fresh->strokes, sheet, page_key_samples(key), mm, FORWARDS, why));
    return brushwork_unsaved_count(fresh->strokes) < CHECKPOINT_PAGES ? STATUS_OK : checkpoint_save_now(fresh, why);
}

static status lay_all(store *file, bytes layers, fault *why) {
    world *fresh = NULL;
    TRY(store_put_setting(file, SETTING, layers, why));
    TRY(world_open(file, &fresh, why));
    status result = first_strokes_walk(file, lay_page, fresh, why);
    if (result == STATUS_OK) result = checkpoint_save_now(fresh, why);
    world_close(fresh);
    return result;
}

status first_strokes_lay(store *file, const mission *read, fault *why) {
    buffer layers = {0};
    status result = STATUS_OK;
    for (const object *each = mission_next(&read->top); each && result == STATUS_OK; each = mission_next(each)) {
        const asset_hash *hash = each->kind == CLASS_BRUSH_LAYER ? object_asset(each, "strokes") : NULL;
        if (!hash) continue;
        wire_write_unsigned(&layers, each->id);
        buffer_append(&layers, hash, sizeof *hash);
        result = asset_store_claim(file, (bytes){hash->bytes, sizeof *hash}, why);
    }
    if (result == STATUS_OK && layers.size) result = lay_all(file, buffer_bytes(&layers), why);
    buffer_free(&layers);
    return result;
}
