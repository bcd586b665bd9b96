#include "startup/legacy_ground.h"

#include "base/text.h"
#include "history/set_aside.h"
#include "history/tile_margins.h"
#include "mission/stamp_fields.h"
#include "store/checkpoint_store.h"

#include <string.h>

/* An entry of the record under this prefix has 1.0's asset, and as its state what this version makes of the same files:
 * nothing if it refuses them. */
#define KEPT "kept\n"
#define WHOLE_SOURCE KEPT "the source"
#define WHOLE_DEMO KEPT "the demo"
#define AS_READ_BEFORE "keeps the ground that version 1.0 read"
#define HOW_TO_UPGRADE "`reload upgrade=1` takes the change, along with the corrected ground"

static const mission *earlier_of(const source_reading *self) {
    return self->draft->upgrades ? NULL : self->draft->earlier.objects;
}

static bool have_same_options(const object *first, const object *second) {
    SCOPED(buffer) one = {0}, other = {0};
    stamp_append_reading_options(first, &one);
    stamp_append_reading_options(second, &other);
    return strcmp(buffer_text(&one), buffer_text(&other)) == 0;
}

/* A `noData` that has been added since is no field that 1.0 ignored: it asks for a new reading. */
static bool was_asked_alike(const mission *earlier, const object *holder, const char *key, const asset_hash *asset) {
    for (const object *each = mission_next(&earlier->top); each; each = mission_next(each)) {
        const asset_hash *own = each->kind == holder->kind ? object_asset(each, key) : NULL;
        if (own && memcmp(own, asset, sizeof *own) == 0 && have_same_options(each, holder)) return true;
    }
    return false;
}

static bool reads_heights(const object *holder, const char *key) {
    return schema_find_field(holder->kind, key)->content == PATH_OF_HEIGHTS;
}

static void append_key(const object *holder, const char *key, bytes request, buffer *out) {
    buffer_print(out, KEPT);
    buffer_append(out, request.data, request.size);
    if (reads_heights(holder, key)) stamp_append_reading_options(holder, out);
}

const recorded_file *legacy_ground_find(const source_reading *self, const object *holder, const char *key,
                                        bytes request) {
    if (!earlier_of(self)) return NULL;
    SCOPED(buffer) kept_key = {0};
    append_key(holder, key, request, &kept_key);
    const recorded_file *kept = file_record_find(&self->known, self->follows_1_0 ? request : buffer_bytes(&kept_key));
    if (!kept || !self->follows_1_0 || !reads_heights(holder, key)) return kept;
    return was_asked_alike(earlier_of(self), holder, key, &kept->asset) ? kept : NULL;
}

/* One file that has changed is new ground. A new piece of a mosaic must not take the old pieces along. */
static bool is_replaced(bytes then, bytes now, size_t file_count) {
    return file_count == 1 && then.size && now.size && !bytes_equal(then, now);
}

status legacy_ground_settle(source_reading *self, object *holder, const char *key, bytes request, size_t file_count,
                            status result) {
    const recorded_file *kept = legacy_ground_find(self, holder, key, request);
    if (!kept || result == STATUS_STOPPED) return result;
    object_field *field = object_find_field(holder, key);
    bytes then = self->follows_1_0 ? (bytes){0} : buffer_bytes(&kept->state),
          now = result == STATUS_OK ? (bytes){field->asset.bytes, ASSET_HASH_BYTES} : then;
    bool is_same = result == STATUS_OK && memcmp(&field->asset, &kept->asset, sizeof kept->asset) == 0;
    if (is_same || is_replaced(then, now, file_count)) return STATUS_OK;

    object_label label = object_get_label(holder);
    if (result != STATUS_OK)
        source_draft_note(self->draft, "%s.%s " AS_READ_BEFORE ": %s", label.text, key, self->why->text);
    else if (self->follows_1_0)
        source_draft_note(self->draft, "%s.%s " AS_READ_BEFORE "; %s reads otherwise now", label.text, key,
                          field->text);
    else if (!bytes_equal(then, now))
        source_draft_note(self->draft, "%s has changed, but %s.%s " AS_READ_BEFORE "; " HOW_TO_UPGRADE, field->text,
                          label.text, key);
    SCOPED(buffer) kept_key = {0};
    append_key(holder, key, request, &kept_key);
    file_record_add(&self->found, buffer_bytes(&kept_key), now, "", &kept->asset);
    field->asset = kept->asset;
    return STATUS_OK;
}

const mission *legacy_ground_set_names_aside(source_reading *self) {
    SCOPED(buffer) effects = {0}, notes = {0};
    if (self->follows_1_0) set_aside_new_names(self->draft->earlier.objects, &effects, &notes);
    uint64_t old_states = 1;
    checkpoint_store_count_old_states(self->file, &old_states, &(fault){{0}});
    return old_states ? earlier_of(self) : NULL;
}

static bool have_same(const object *first, const object *second, const char *key) {
    return strcmp(object_text(first, key), object_text(second, key)) == 0;
}

/* Later versions spell out what came of these fields, so an export that does not has the brushwork of a 1.0 world. */
static bool is_new_world_of_export(const source_reading *self, const object *block) {
    const object *ground = self->draft->earlier.objects ? NULL : mission_first(block->owner, CLASS_TERRAIN);
    return ground && *object_text(ground, "exported");
}

/* True if the same block had the same `key` before, and lacked the field that came of it. */
static bool was_ignored(source_reading *self, const object *block, const char *key, const char *outcome) {
    const mission *earlier = earlier_of(self);
    if (is_new_world_of_export(self, block)) {
        source_draft_note(self->draft,
                          "%s was exported by version 1.0, which ignored its %s; `reload upgrade=1` applies it",
                          object_get_label(block).text, key);
        return true;
    }
    for (const object *each = earlier ? mission_next(&earlier->top) : NULL; each; each = mission_next(each)) {
        if (each->kind != CLASS_TERRAIN_BLOCK || !have_same(each, block, key)) continue;
        const object_field *made = object_find_field(each, outcome);
        if ((made && *made->text) || !(text_same(each->name, block->name) || have_same(each, block, "position")))
            continue;
        if (self->follows_1_0)
            source_draft_note(self->draft, "%s " AS_READ_BEFORE ", without its %s", object_get_label(block).text, key);
        return true;
    }
    return false;
}

bool legacy_ground_ignores_asset(source_reading *self, const object *block) {
    return was_ignored(self, block, "terrainAsset", "terrainFile");
}

void legacy_ground_turn_blocks(source_reading *self) {
    for (object *each = mission_next(&self->draft->read.objects->top); each; each = mission_next(each)) {
        if (each->kind == CLASS_TERRAIN_BLOCK && stamp_asks_for_turn(each) &&
            !object_find_field(each, "applyRotation") && !was_ignored(self, each, "rotation", "applyRotation"))
            stamp_apply_rotation(each);
    }
}

/* Whether the last reading had this tile at this place, and without a margin on that side. */
static bool was_bare(const mission *earlier, const object *tile, int side) {
    for (const object *each = earlier ? mission_next(&earlier->top) : NULL; each; each = mission_next(each)) {
        const asset_hash *own = each->kind == CLASS_TERRAIN_STAMP ? object_asset(each, "file") : NULL;
        if (own && memcmp(own, object_asset(tile, "file"), sizeof *own) == 0 && have_same(each, tile, "position") &&
            have_same(each, tile, "size"))
            return object_value(each, "margin").numbers[side] == 0;
    }
    return false;
}

static bool keeps_trench(void *context, const object *tile, const object *neighbour, int side) {
    source_reading *self = context;
    bool is_export = is_new_world_of_export(self, tile);
    if (!is_export && !(was_bare(earlier_of(self), tile, side) && was_bare(earlier_of(self), neighbour, side ^ 2)))
        return false;
    if (is_export || self->follows_1_0)
        source_draft_note(self->draft, "%s " AS_READ_BEFORE ", with its trench to %s%s", object_get_label(tile).text,
                          object_get_label(neighbour).text, is_export ? "; `reload upgrade=1` closes it" : "");
    return true;
}

void legacy_ground_join_tiles(source_reading *self) {
    tile_margins_give_all(self->file, self->draft->read.objects, keeps_trench, self);
}

/* All that shapes the ground, without the names of the stamps or of their files. */
static void append_ground(const mission *objects, buffer *out) {
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        for (size_t i = 0; (object_is_stamp(each) || each->kind == CLASS_TERRAIN) && i < each->fields.count; i++) {
            const object_field *field = &each->fields.items[i];
            buffer_print(out, "\n%s=%s", field->key, asset_hash_is_set(&field->asset) ? "" : field->text);
            buffer_append(out, &field->asset, asset_hash_is_set(&field->asset) ? sizeof field->asset : 0);
        }
    }
}

static void keep_earlier(source_reading *self, const char *key, bytes state) {
    file_record_add(&self->found, bytes_of_text(key), state, "", &(asset_hash){{0}});
    mission_destroy(self->draft->read.objects);
    self->draft->read.objects = mission_copy(earlier_of(self));
    self->defaults.ground = mission_first(self->draft->read.objects, CLASS_TERRAIN);
}

static void keep_source(source_reading *self, bytes then, bytes now, status result) {
    if (result != STATUS_OK)
        source_draft_note(self->draft, "the world " AS_READ_BEFORE ": %s", self->why->text);
    else if (self->follows_1_0)
        source_draft_note(self->draft, "the world " AS_READ_BEFORE "; %s reads otherwise now", self->name);
    else if (!bytes_equal(then, now))
        source_draft_note(self->draft, "%s has changed, but the world " AS_READ_BEFORE "; " HOW_TO_UPGRADE, self->name);
    keep_earlier(self, WHOLE_SOURCE, now);
}

status legacy_ground_settle_source(source_reading *self, size_t file_count, status result) {
    const recorded_file *kept = file_record_find(&self->known, bytes_of_text(WHOLE_SOURCE));
    if (!earlier_of(self) || !(kept || self->follows_1_0) || result == STATUS_STOPPED) return result;
    SCOPED(buffer) stored = {0}, fresh = {0};
    append_ground(earlier_of(self), &stored);
    if (result == STATUS_OK) append_ground(self->draft->read.objects, &fresh);
    bytes then = kept ? buffer_bytes(&kept->state) : (bytes){0},
          now = result == STATUS_OK ? buffer_bytes(&fresh) : then;
    if (!bytes_equal(buffer_bytes(&stored), now) && !is_replaced(then, now, file_count))
        keep_source(self, then, now, result);
    return STATUS_OK;
}

bool legacy_ground_keeps_demo(source_reading *self) {
    if (!earlier_of(self) || !(self->follows_1_0 || file_record_find(&self->known, bytes_of_text(WHOLE_DEMO))))
        return false;
    legacy_ground_set_names_aside(self);
    source_draft_note(self->draft, "the world keeps the demo of version 1.0; `reload upgrade=1` adds its valley, "
                                   "village and forests");
    keep_earlier(self, WHOLE_DEMO, (bytes){0});
    return true;
}
