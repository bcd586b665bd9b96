/* The part of merge.h that finds what to compare the file with. */
#include "history/merge.h"

#include "base/memory.h"
#include "mission/mission_match.h"

#include <string.h>

static const mission *last_reading(const merge *self) {
    return self->source->earlier.objects;
}

static const mission *file_of(const merge *self) {
    return self->source->read.objects;
}

/* Leaves the base as it is if the world has not kept that export. */
static status try_export(merge *self, const char *mark) {
    SCOPED(baseline) exported = {0};
    status result = baseline_load(self->real->now.file, mark, &exported, self->why);
    if (result == STATUS_OK) self->base.owned = exported.objects, exported.objects = NULL;
    return result == STATUS_NOT_FOUND ? STATUS_OK : result;
}

/* The nearest of the exports that the file descends from, unless the last reading is nearer still. */
static status try_ancestors(merge *self) {
    object_label mark;
    for (const char *rest = version_text(file_of(self)); !self->base.owned && version_next_mark(&rest, &mark);) {
        if (strstr(version_text(last_reading(self)), mark.text)) break;
        TRY(try_export(self, mark.text));
    }
    return STATUS_OK;
}

/* An object that the world no longer has gets an id that none will ever have. */
static void copy_as_base(const object *read_parent, const map *live, object *parent) {
    LIST_FOR_EACH (node, &read_parent->children) {
        const object *read = node->item, *twin = map_get(live, read->id);
        object *copy =
            mission_add(parent->owner, parent, twin ? twin->id : UINT32_MAX - read->id, read->class_name, read->name);
        for (size_t i = 0; i < read->fields.count; i++) object_append_copy(copy, &read->fields.items[i]);
        copy_as_base(read, live, copy);
    }
}

/* An export that nobody has edited is its own base. */
static void try_file_itself(merge *self, const char *mark) {
    if (strcmp(version_make_mark(file_of(self)).text, mark) != 0) return;
    map live = {0};
    mission_match(self->real->now.objects, file_of(self), &live);
    self->base.owned = mission_create();
    copy_as_base(&file_of(self)->top, &live, &self->base.owned->top);
    map_free(&live, NULL);
}

static bool includes_objects(const version *whole, const version *part) {
    size_t skipped = part->has_altered_strokes;
    return version_includes(whole, &(version){part->items + skipped, .count = part->count - skipped});
}

/* From the most exact way to the least. */
static status find_objects(merge *self, const version *now, bool has_history) {
    merge_base *base = &self->base;
    const char *marks = version_text(file_of(self));
    object_label mark;
    bool is_own_past = includes_objects(now, &base->of_file) && version_next_mark(&marks, &mark);
    if (is_own_past) TRY(try_export(self, mark.text));
    if (is_own_past && !base->owned && !(has_history && base->split.is_exact)) try_file_itself(self, mark.text);
    if (base->owned) return STATUS_OK;
    if (!has_history) return try_ancestors(self);
    return past_edits_rewind_objects(&self->real->now, base->split.fork, &base->split.shared, &base->owned, self->why);
}

static bool has_all_that_is_shared(const version *last, const version *file, const version *now) {
    for (size_t i = 0; i < file->count; i++) {
        uint64_t run = file->items[i].run, known = version_get(last, run);
        if (known < file->items[i].edit && known < version_get(now, run)) return false;
    }
    return true;
}

static status find_for_relative(merge *self, const version *last, const version *now) {
    merge_base *base = &self->base;
    bool follows_last = version_includes(&base->of_file, last);
    if (last->count && follows_last && has_all_that_is_shared(last, &base->of_file, now)) return STATUS_OK;
    uint64_t horizon;
    TRY(past_edits_find_horizon(&self->real->now, &horizon, self->why));
    bool has_history = horizon <= base->split.fork;
    base->strokes = base->world_includes_file             ? STROKES_IN_WORLD
                    : has_history && base->split.is_exact ? STROKES_IN_HISTORY
                                                          : STROKES_UNKNOWN;
    if (!follows_last) base->stroked = NULL;
    return find_objects(self, now, has_history);
}

static bool follows_last_reading(const merge *self) {
    const char *marks = version_text(last_reading(self));
    object_label mark;
    return !version_next_mark(&marks, &mark) || strstr(version_text(file_of(self)), mark.text);
}

/* An export that 1.0 made of this world, and then forgot, has the objects that the world once had. */
static status try_own_past(merge *self) {
    mission *bare = mission_copy(file_of(self));
    for (object *each = mission_next(&bare->top); each; each = mission_next(each)) baseline_strip(each);
    status result = past_edits_find_objects(&self->real->now, object_content_hash(&bare->top), bare->by_id.count,
                                            &self->base.owned, self->why);
    mission_destroy(bare);
    return result;
}

/* The file shares no run with the world. It may still have been through version 1.0, which passes only marks on. */
static status find_for_stranger(merge *self) {
    merge_base *base = &self->base;
    TRY(try_ancestors(self));
    SCOPED(version) exported = base->owned ? version_read(base->owned) : (version){0};
    uint64_t horizon = 0;
    TRY(past_edits_find_horizon(&self->real->now, &horizon, self->why));
    if (exported.count) {
        map_free(&base->split.shared, NULL);
        base->split = lineage_compare(&base->of_world, &exported);
        base->strokes = horizon <= base->split.fork && base->split.is_exact ? STROKES_IN_HISTORY : STROKES_UNKNOWN;
    } else if (base->owned) {
        base->stroked = base->owned; /* version 1.0 stored the strokes of its exports */
    } else if (*version_text(file_of(self))) {
        base->strokes = STROKES_UNKNOWN;
        TRY(try_own_past(self));
    }
    if (base->strokes == STROKES_UNKNOWN && !follows_last_reading(self)) base->stroked = NULL;
    return STATUS_OK;
}

/* A mission that took an export's place has taken that export's objects out of the world, and has inherited its
 * version. They are news again in that export, and in any older one. */
static bool is_put_back(const merge *self, const version *last) {
    const object_field *inherited = object_find_field(mission_first(last_reading(self), CLASS_TERRAIN), "exported");
    return inherited && inherited->derived && self->base.of_file.count && includes_objects(last, &self->base.of_file);
}

status merge_find_base(merge *self) {
    merge_base *base = &self->base;
    *base = (merge_base){.strokes = STROKES_IN_BASELINE, last_reading(self), .of_file = version_read(file_of(self))};
    TRY(lineage_load(self->real->now.file, self->real->now.last_edit, &base->of_world, self->why));
    SCOPED(version) last = version_read(last_reading(self)), now = lineage_version(&base->of_world);
    base->split = lineage_compare(&base->of_world, &base->of_file);
    base->world_includes_file = base->split.is_related && version_includes(&now, &base->of_file);
    if (strcmp(version_text(file_of(self)), version_text(last_reading(self))) != 0)
        TRY(base->split.is_related ? find_for_relative(self, &last, &now) : find_for_stranger(self));
    base->is_last_reading = !base->owned || is_put_back(self, &last);
    base->objects = base->is_last_reading ? last_reading(self) : base->owned;
    return STATUS_OK;
}

void merge_base_free(merge_base *self) {
    mission_destroy(self->owned);
    version_free(&self->of_file);
    lineage_free(&self->of_world);
    map_free(&self->split.shared, NULL);
}
