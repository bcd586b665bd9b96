/* The part of merge.h that works within one object. */
#include "history/merge.h"

#include "base/text.h"
#include "history/effect.h"
#include "history/material_ids.h"
#include "history/plant_ids.h"
#include "mission/object_check.h"
#include "mission/point_list.h"

#include <math.h>
#include <string.h>

/* The next field with this key that someone gave, from `*cursor` on. */
static const object_field *next_given(const object *holder, const char *key, size_t *cursor) {
    while (holder && *cursor < holder->fields.count) {
        const object_field *field = &holder->fields.items[(*cursor)++];
        if (!field->derived && text_same(field->key, key)) return field;
    }
    return NULL;
}

/* Two paths are the same if their files are, unless `by_text`. */
static bool have_same(const object *first, const object *second, const char *key, bool by_text) {
    for (size_t i = 0, j = 0;;) {
        const object_field *one = next_given(first, key, &i), *other = next_given(second, key, &j);
        if (!one || !other) return one == other;
        if (memcmp(&one->asset, &other->asset, sizeof one->asset) != 0) return false;
        if ((by_text || !asset_hash_is_set(&one->asset)) && strcmp(one->text, other->text) != 0) return false;
    }
}

static size_t count_given(const object *holder, const char *key) {
    size_t count = 0;
    for (size_t cursor = 0; next_given(holder, key, &cursor);) count++;
    return count;
}

static bool is_merged(const object *holder, const object_field *field) {
    const field_spec *known = schema_find_field(holder->kind, field->key);
    return !field->derived && !(known && known->author == GIVEN_IN_FILES);
}

/* Spares most objects the search by key. */
static bool are_written_alike(const object *earlier, const object *read) {
    if (!earlier || earlier->fields.count != read->fields.count) return false;
    for (size_t i = 0; i < read->fields.count; i++) {
        const object_field *one = &earlier->fields.items[i], *other = &read->fields.items[i];
        if (strcmp(one->key, other->key) != 0 || strcmp(one->text, other->text) != 0 ||
            one->derived != other->derived || memcmp(&one->asset, &other->asset, sizeof one->asset) != 0)
            return false;
    }
    return true;
}

static bool is_written_by_draping(const char *key) {
    return text_same(key, "points") || text_same(key, "profile");
}

static bool differ(const object *earlier, const object *read, bool is_draping) {
    for (int side = 0; side < 2 && !are_written_alike(earlier, read); side++) {
        const object *holder = side ? earlier : read;
        for (size_t i = 0; i < holder->fields.count; i++) {
            const object_field *field = &holder->fields.items[i];
            if (is_draping && is_written_by_draping(field->key)) continue;
            if (is_merged(holder, field) && !have_same(earlier, read, field->key, false)) return true;
        }
    }
    return false;
}

bool merge_fields_differ(const object *earlier, const object *read) {
    return differ(earlier, read, false);
}

bool merge_fields_were_edited(const object *earlier, const object *live) {
    return differ(earlier, live, merge_is_draping_of(earlier, live));
}

typedef struct field_merge {
    merge *whole;
    const object *earlier, *read;
    object *live;
    bool has_changed, has_new_source, has_repeats;
} field_merge;

static void take_from_file(field_merge *self, const char *key) {
    size_t cursor = 0, count = count_given(self->read, key);
    self->has_changed = true;
    self->has_repeats |= count > 1 || count_given(self->live, key) > 1;
    if (count != 1 || count_given(self->live, key) > 1) {
        while (object_find_field(self->live, key)) object_remove_field(self->live, key);
    }
    for (const object_field *field; (field = next_given(self->read, key, &cursor));) {
        if (count > 1)
            object_append_copy(self->live, field);
        else
            object_set_field(self->live, field->key, field->text)->asset = field->asset;
    }
}

bool merge_is_draping_of(const object *read, const object *live) {
    if (!read || !object_is_draped(read) || read->kind != live->kind) return false;
    SCOPED(point_list) given = {0}, draped = {0};
    fault ignored;
    if (point_list_read(object_text(read, "points"), &given, &ignored) != STATUS_OK ||
        point_list_read(object_text(live, "points"), &draped, &ignored) != STATUS_OK || given.count != draped.count)
        return false;
    bool lacks_heights = false;
    for (size_t i = 0; i < given.count; i++) {
        const control_point *one = &given.items[i], *other = &draped.items[i];
        lacks_heights |= isnan(one->z);
        if (!control_point_same_place(one, other) || (!isnan(one->z) && one->z != other->z) ||
            one->stretch != other->stretch ||
            (one->width != other->width && !(isnan(one->width) && isnan(other->width))))
            return false;
    }
    return lacks_heights;
}

static void merge_key(field_merge *self, const char *key) {
    /* An export's paths were made up by whoever wrote it, so only a file that was read can tell of a new name. */
    bool by_text =
        self->earlier && self->whole->base.is_last_reading && have_same(self->earlier, self->live, key, true);
    if (have_same(self->earlier, self->read, key, by_text) || have_same(self->live, self->read, key, by_text)) return;
    bool is_of_line = object_is_draped(self->live) && is_written_by_draping(key);
    if (!have_same(self->earlier, self->live, key, false) &&
        !(is_of_line && merge_is_draping_of(self->earlier, self->live))) {
        const char *theirs = object_text(self->read, key), *ours = object_text(self->live, key);
        source_draft_note(
            self->whole->source,
            "%s.%s was changed both in the world and in the file; the file's \"%.80s\" replaces \"%.80s\"",
            object_get_label(self->live).text, key, theirs ? theirs : "", ours ? ours : "");
    }
    take_from_file(self, key);
    if (is_of_line && text_same(key, "points")) take_from_file(self, "profile"); /* it belongs to its points */
    self->has_new_source |= self->live->kind == CLASS_TERRAIN_PHOTO && text_same(key, "file");
    bool has_one_source = self->live->kind == CLASS_TERRAIN_STAMP || self->live->kind == CLASS_TERRAIN_SCATTER;
    if (!has_one_source || !(text_same(key, "file") || text_same(key, "generator"))) return;
    self->has_new_source = true;
    take_from_file(self, text_same(key, "file") ? "generator" : "file");
}

/* A stamp that lies at its true place follows the map's origin in the file. */
static bool has_moved_on_map(const object *earlier, const object *read) {
    const object_field *then = earlier ? object_find_field(earlier, "position") : NULL,
                       *now = object_find_field(read, "position");
    return now && now->derived && (!then || strcmp(then->text, now->text) != 0);
}

static status finish(field_merge *self) {
    merge *whole = self->whole;
    self->has_new_source |= has_moved_on_map(self->earlier, self->read);
    if ((!self->has_changed && !self->has_new_source) || !object_is_active(self->live)) return STATUS_OK;
    TRY(object_check(self->live, whole->why));
    return derive_fields(&whole->defaults, self->live, self->has_new_source, whole->why);
}

status merge_fields(merge *self, const object *earlier, const object *read, object *live) {
    if (are_written_alike(earlier, read)) return STATUS_OK;
    mission *scratch = mission_create();
    const object *before = mission_add_copy(&scratch->top, live);
    SCOPED(buffer) removal = {0};
    effect_write_removal(&removal, live);

    field_merge fields = {self, earlier, read, .live = live};
    for (int side = 0; side < (earlier ? 2 : 1); side++) {
        const object *holder = side ? earlier : read;
        for (size_t i = 0; i < holder->fields.count; i++) {
            if (is_merged(holder, &holder->fields.items[i])) merge_key(&fields, holder->fields.items[i].key);
        }
    }
    status result = finish(&fields);
    if (fields.has_repeats) { /* which a change of one field cannot say, so the object is replaced under its id */
        buffer_append(&self->out->effects, removal.data, removal.size);
        effect_write_insertion(&self->out->effects, live, tree_place_of(live));
    } else {
        effect_write_differences(before, live, &self->out->effects);
    }
    mission_destroy(scratch);
    return result;
}

/* For when the history no longer says. */
static bool was_last_dropped_with(const merge *self, const dropped_object *entry, int id) {
    for (size_t i = self->dropped.count; i-- > 0;) {
        const object *each = self->dropped.items[i]->live;
        if (object_is_material(each) && object_number(each, "splatId") == id) return self->dropped.items[i] == entry;
    }
    return false;
}

/* Gives a material that comes back the id under which its paint lies, unless that has passed to another. Then it has
 * none. `entry` is NULL for one that was deleted in the world. */
static status reclaim_id(merge *self, const dropped_object *entry, object *material) {
    while (object_find_field(material, "splatId")) object_remove_field(material, "splatId");
    material_id_history id_history;
    status result = material_id_history_read(self->real, &id_history, self->why);
    for (int id = 1; result == STATUS_OK && id <= MATERIAL_MAX_ID; id++) {
        uint32_t holder = material_id_history_holder(&id_history, (uint8_t)id, UINT64_MAX);
        if (self->defaults.id_is_taken[id] ||
            !(holder ? holder == material->id : was_last_dropped_with(self, entry, id)))
            continue;
        self->defaults.id_is_taken[id] = true;
        object_set_numbers(material, "splatId", &(double){id}, 1)->derived = true;
        break;
    }
    material_id_history_free(&id_history);
    return result;
}

status merge_adapt(merge *self, object *live) {
    baseline_strip(live);
    if (object_is_material(live) && live->id <= self->real->now.objects->last_id)
        TRY(reclaim_id(self, NULL, live));
    else
        deriver_honour_id(&self->defaults, live);
    if (live->kind == CLASS_TERRAIN_SCATTER) plant_ids_adopt(live, live->id > self->real->now.objects->last_id);
    object_remove_field(live, "splatIds");
    return object_is_active(live) ? derive_fields(&self->defaults, live, false, self->why) : STATUS_OK;
}

status merge_revive(merge *self, const dropped_object *entry, const object *read, object *fresh) {
    for (size_t i = 0; i < entry->live->fields.count; i++) object_append_copy(fresh, &entry->live->fields.items[i]);
    if (fresh->owner == self->next && object_is_material(fresh)) TRY(reclaim_id(self, entry, fresh));
    if (object_is_stamp(fresh)) object_remove_field(fresh, "splatIds");
    if (fresh->kind == CLASS_BRUSH_LAYER) object_remove_field(fresh, "planes");
    size_t written = self->out->effects.size;
    TRY(merge_fields(self, entry->earlier, read, fresh));
    self->out->effects.size = written;
    return object_is_active(fresh) ? derive_fields(&self->defaults, fresh, false, self->why) : STATUS_OK;
}
