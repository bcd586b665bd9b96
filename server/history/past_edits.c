#include "history/past_edits.h"

#include "base/memory.h"
#include "mission/mission_match.h"
#include "store/history.h"

enum { SEARCH_MAX_OBJECTS = 5000000 }; /* hashed in all, which takes a few seconds */

typedef struct walk {
    past_effect_visitor *visit;
    void *context;
    uint64_t last_edit;
} walk;

typedef struct logged_change {
    uint64_t edit;
    size_t start;
} logged_change;

/* The changes of objects, one after the other. */
typedef struct rewinding {
    const map *spared;
    buffer changes;
    struct {
        logged_change *items;
        size_t count, capacity;
    } index;
} rewinding;

status past_edits_find_horizon(const snapshot *self, uint64_t *out, fault *why) {
    uint64_t oldest, newest;
    TRY(history_find_range(self->file, &oldest, &newest, why));
    *out = oldest ? oldest - 1 : 0;
    return STATUS_OK;
}

static status visit_edit(void *context, uint64_t number, bytes effects, fault *why) {
    walk *self = context;
    if (number > self->last_edit) return STATUS_OK;
    SCOPED(effect_list) all = {0};
    TRY(effect_read_all(effects, &all, why));
    for (size_t i = 0; i < all.count; i++) TRY(self->visit(self->context, number, &all.items[i], why));
    return STATUS_OK;
}

status past_edits_walk(const snapshot *self, uint64_t after, past_effect_visitor *visit, void *context, fault *why) {
    return edit_log_replay(self->file, after, visit_edit, &(walk){visit, context, self->last_edit}, why);
}

static status collect_change(void *context, uint64_t edit, const effect *each, fault *why) {
    (void)why;
    rewinding *self = context;
    if (each->kind != EFFECT_OBJECTS || map_get(self->spared, edit)) return STATUS_OK;
    ARRAY_PUSH(&self->index, (logged_change){edit, self->changes.size});
    mission_change_write(&self->changes, &each->change);
    return STATUS_OK;
}

static void rewind_last_edit(rewinding *self, mission *objects) {
    uint64_t edit = self->index.items[self->index.count - 1].edit;
    while (self->index.count && self->index.items[self->index.count - 1].edit == edit) {
        size_t start = self->index.items[--self->index.count].start;
        wire_reader in = wire_open((bytes){self->changes.data + start, self->changes.size - start});
        mission_change back = mission_change_reverse(mission_change_read(&in));
        if (mission_change_apply(&back, objects) != STATUS_NOT_FOUND || !back.to.before) continue;
        back.to.before = 0; /* its neighbour has gone */
        mission_change_apply(&back, objects);
    }
}

status past_edits_rewind_objects(const snapshot *self, uint64_t after, const map *spared, mission **out, fault *why) {
    rewinding found = {.spared = spared};
    status result = past_edits_walk(self, after, collect_change, &found, why);
    if (result == STATUS_OK) *out = mission_copy(self->objects);
    while (result == STATUS_OK && found.index.count) rewind_last_edit(&found, *out);
    buffer_free(&found.changes);
    free(found.index.items);
    return result;
}

status past_edits_find_objects(const snapshot *self, uint64_t hash, size_t count, mission **out, fault *why) {
    uint64_t horizon;
    TRY(past_edits_find_horizon(self, &horizon, why));
    rewinding found = {.spared = &(map){0}};
    status result = past_edits_walk(self, horizon, collect_change, &found, why);
    mission *objects = mission_copy(self->objects);
    for (size_t hashed = 0; result == STATUS_OK && hashed < SEARCH_MAX_OBJECTS; rewind_last_edit(&found, objects)) {
        if (objects->by_id.count == count) hashed += count;
        if (objects->by_id.count == count && object_content_hash(&objects->top) == hash) *out = objects, objects = NULL;
        if (!objects || !found.index.count) break;
    }
    mission_destroy(objects);
    buffer_free(&found.changes);
    free(found.index.items);
    return result;
}

typedef struct removal_search {
    uint32_t id;
    object *found;
} removal_search;

static status look_in_removal(void *context, uint64_t edit, const effect *each, fault *why) {
    (void)edit, (void)why;
    removal_search *self = context;
    if (each->kind != EFFECT_OBJECTS || each->change.kind != CHANGE_REMOVE) return STATUS_OK;
    mission *removed = mission_create();
    wire_reader in = wire_open(each->change.content);
    object_read(&in, &removed->top);
    if (!mission_get(removed, self->id)) return mission_destroy(removed), STATUS_OK;
    if (self->found) mission_destroy(self->found->owner);
    self->found = mission_get(removed, self->id);
    return STATUS_OK;
}

object *past_edits_find_removed(const snapshot *self, uint32_t id) {
    removal_search search = {.id = id};
    uint64_t horizon;
    fault why;
    if (past_edits_find_horizon(self, &horizon, &why) == STATUS_OK)
        past_edits_walk(self, horizon, look_in_removal, &search, &why);
    return search.found;
}
