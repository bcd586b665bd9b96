#include "compose/damage_report.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "compose/object_assets.h"
#include "store/asset_store.h"
#include "terrain/asset_format.h"

#include <inttypes.h>
#include <string.h>

enum { HASH_BYTES_SHOWN = 8, MOST_LOGGED = 200 };

static void describe_ground(area ground, buffer *out) {
    buffer_print(out, ", x %.0f to %.0f, y %.0f to %.0f", ground.x0 + 0.0, ground.x1, ground.y0 + 0.0, ground.y1);
}

static void describe_brush_page(const snapshot *shown, const damage *found, buffer *out) {
    static const char *const contents[] = {[GROUP_HEIGHTS] = "heights",
                                           [GROUP_CELLS] = "holes",
                                           [GROUP_TINT] = "tint",
                                           [GROUP_PAINT] = "paint",
                                           [GROUP_PLANTS] = "plants"};
    const object *brushed = shown ? mission_get(shown->objects, (uint32_t)found->owner) : NULL;
    page_key key = page_key_from_id(found->place);
    if (brushed)
        buffer_print(out, "brush layer %s", object_get_label(brushed).text);
    else
        buffer_print(out, "brush layer #%" PRIu32 "%s", (uint32_t)found->owner, shown ? " (deleted)" : "");
    buffer_print(out, ", %s, level %d", contents[plane_get_group(plane_of_sheet(found->owner))], key.level);
    describe_ground(page_key_area(key), out);
}

static bool needs(const object *holder, bytes hash) {
    SCOPED(buffer) hashes = {0};
    object_assets_list(holder, &hashes);
    bool is_among = false;
    for (size_t at = 0; at < hashes.size; at += ASSET_HASH_BYTES)
        is_among |= bytes_equal(hash, (bytes){hashes.data + at, ASSET_HASH_BYTES});
    return is_among;
}

/* Returns the first object that needs the asset, or NULL. */
static const object *describe_users(const snapshot *shown, bytes hash, buffer *out) {
    const object *first = NULL;
    size_t count = 0;
    for (const object *each = shown ? mission_next(&shown->objects->top) : NULL; each; each = mission_next(each)) {
        if (needs(each, hash) && !count++) first = each;
    }
    if (!first) {
        buffer_print(out, "the file ");
        text_append_hex(out, (bytes){hash.data, MIN(hash.size, (size_t)HASH_BYTES_SHOWN)});
        if (shown) buffer_print(out, " (which no object uses now)");
        return NULL;
    }
    const char *key = "generator";
    for (size_t i = 0; i < first->fields.count; i++) {
        const object_field *field = &first->fields.items[i];
        if (bytes_equal(hash, (bytes){field->asset.bytes, ASSET_HASH_BYTES})) key = field->key;
    }
    buffer_print(out, "%s.%s (%.200s", object_get_label(first).text, key, object_text(first, key));
    if (count > 1) buffer_print(out, "; used by %zu objects", count);
    buffer_print(out, ")");
    return first;
}

static void describe_raster_block(const raster_info *info, uint64_t place, const stamp *placed, buffer *out) {
    int32_t level = (int32_t)(place >> 24 & 31);
    double side = (double)((int64_t)BLOCK_SIDE << level), last_column = info->width - 1, last_row = info->height - 1;
    area block = {.x0 = (double)(place & 4095) * side, .y0 = (double)(place >> 12 & 4095) * side};
    block.x1 = MIN(block.x0 + side - 1, last_column);
    block.y1 = MIN(block.y0 + side - 1, last_row);
    buffer_print(out, ", level %d, columns %.0f to %.0f, rows %.0f to %.0f", level, block.x0, block.x1, block.y0,
                 block.y1);
    if (!placed || !(placed->stretch > 0) || last_column < 1 || last_row < 1) return;
    area part = {block.x0 / last_column, block.y0 / last_row, block.x1 / last_column, block.y1 / last_row};
    describe_ground(stamp_locate(placed, part), out);
}

static void describe_asset(store *file, const snapshot *shown, const damage *found, buffer *out) {
    SCOPED(buffer) hash = {0}, stored = {0};
    asset_description described;
    bool is_known = asset_store_describe(file, (int64_t)found->owner, &hash, &stored, &(fault){{0}}) == STATUS_OK &&
                    asset_description_read(buffer_bytes(&stored), &described);
    const object *user = hash.size ? describe_users(shown, buffer_bytes(&hash), out) : NULL;
    if (!hash.size) buffer_print(out, "the file numbered %" PRIu64, found->owner);
    if (found->kind == DAMAGE_BLOCK && is_known && asset_form_of(&described) == ASSET_FORM_PYRAMID)
        describe_raster_block(&described.raster, found->place,
                              user ? layer_stack_find_stamp(shown->stack, user->id) : NULL, out);
    else if (found->kind == DAMAGE_BLOCK)
        buffer_print(out, ", part %" PRIu64, found->place + 1);
}

static void describe_place(store *file, const snapshot *shown, const damage *found, buffer *out) {
    if (found->kind == DAMAGE_BRUSH_PAGE)
        describe_brush_page(shown, found, out);
    else
        describe_asset(file, shown, found, out);
}

void damage_report_describe(store *file, const snapshot *shown, const damage *found, buffer *out) {
    describe_place(file, shown, found, out);
    buffer_print(out, ": %s", found->reason.text);
}

status damage_report_refuse(const snapshot *shown, damage_place lack, fault *why) {
    if (!lack.is_set) return STATUS_OK;
    SCOPED(buffer) place = {0};
    describe_place(shown->file, shown, &(damage){lack.kind, lack.owner, .place = lack.place}, &place);
    fault_write(why,
                "the server cannot read part of the ground, which is damaged: %s; `terrane-server --check` tells more",
                buffer_text(&place));
    return STATUS_DAMAGED;
}

void damage_report_log(const snapshot *shown, size_t *logged) {
    for (damage found; *logged < MOST_LOGGED && store_take_damage(shown->file, &found);) {
        SCOPED(buffer) line = {0};
        damage_report_describe(shown->file, shown, &found, &line);
        log_line(LOG_ERROR, "damage in %s", buffer_text(&line));
        if (++*logged == MOST_LOGGED) log_line(LOG_ERROR, "further damage is not logged; --check lists it");
    }
}
