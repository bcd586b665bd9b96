/* The part of intent.h that takes edits back. */
#include "history/takeback.h"

#include "base/memory.h"
#include "history/replay.h"
#include "store/checkpoint_store.h"
#include "store/history.h"

#include <inttypes.h>
#include <string.h>

enum { BATCH_BYTES = 4 << 20 };

typedef struct takeback_job {
    takeback shared;
    edit_choice left; /* what has yet to be read from the log */
    buffer batch;     /* numbers, places and effects, the newest first */
    uint64_t edit_count;
} takeback_job;

/* In batches, because taking an edit back reads the store, which a walk may not. */
static status gather(void *context, const log_entry *entry, bool is_undone, fault *why) {
    (void)is_undone, (void)why;
    takeback_job *self = context;
    wire_write_unsigned(&self->batch, entry->number);
    rect place = edit_story_place(&entry->story);
    buffer_append(&self->batch, &place, sizeof place);
    wire_write_blob(&self->batch, entry->effects);
    self->left.last = entry->number - 1;
    self->edit_count++;
    return self->batch.size < BATCH_BYTES ? STATUS_OK : STATUS_ENOUGH;
}

static bool go_together(const effect *one, const effect *other) {
    if (one->kind == EFFECT_WITNESS || (one->kind == EFFECT_OBJECTS) != (other->kind == EFFECT_OBJECTS)) return false;
    if (one->kind == EFFECT_OBJECTS)
        return one->change.object_id == other->change.object_id &&
               ((one->change.kind == CHANGE_FIELD && other->change.kind == CHANGE_FIELD) ||
                (one->change.kind == CHANGE_REMOVE && other->change.kind == CHANGE_INSERT));
    return one->layer_id == other->layer_id && plane_level(one->plane_index) == plane_level(other->plane_index) &&
           plane_get_group(one->plane_index) == plane_get_group(other->plane_index) &&
           memcmp(&one->samples, &other->samples, sizeof(rect)) == 0;
}

/* Corrections are left to the replay. */
static bool is_reversed(const effect *each) {
    return each->kind == EFFECT_OBJECTS || each->kind == EFFECT_WITNESS || (each->kind == EFFECT_STROKE && !each->edit);
}

static status reverse_effects(takeback *self, effect *effects, size_t count) {
    for (size_t end = count, start; end > 0; end = start) {
        start = end - 1;
        if (!is_reversed(&effects[start])) continue;
        while (start > 0 && is_reversed(&effects[start - 1]) && go_together(&effects[start - 1], &effects[start]))
            start--;
        TRY(effects[start].kind == EFFECT_OBJECTS ? takeback_changes(self, effects + start, end - start)
                                                  : takeback_strokes(self, effects + start, end - start));
    }
    return STATUS_OK;
}

/* To take a takeback back is to reverse its switches. Objects that are left alone stay switched on. */
static void write_switches(takeback *self, const effect_list *taken, rect place, bool has_changed_objects) {
    effect of_heights = {.edit = self->edit, .weight = -1};
    bool is_takeback = false;
    for (const effect *each = taken->items; each && each < taken->items + taken->count; each++) {
        if (each->kind == EFFECT_DAB || effect_is_of_heights(each))
            of_heights.samples = rect_union(of_heights.samples, effect_place(each));
        if (each->kind != EFFECT_SWITCH) continue;
        is_takeback = true;
        effect reversed = *each;
        reversed.weight = -each->weight;
        if (has_changed_objects || !each->switches_objects) effect_write_switch(&self->switches, &reversed);
    }
    if (is_takeback) return;
    if (!rect_is_empty(of_heights.samples)) effect_write_switch(&self->switches, &of_heights);
    if (has_changed_objects)
        effect_write_switch(&self->switches,
                            &(effect){.samples = place, .edit = self->edit, .weight = -1, .switches_objects = true});
}

static status take_edit(takeback *self, uint64_t number, rect place, bytes effects) {
    SCOPED(effect_list) parsed = {0};
    size_t size_before = self->out->effects.size;
    self->edit = number;
    TRY(effect_read_all(effects, &parsed, self->why));
    TRY(reverse_effects(self, parsed.items, parsed.count));
    write_switches(self, &parsed, place, self->out->effects.size > size_before);
    return STATUS_OK;
}

static status take_all(takeback_job *self) {
    store *file = self->shared.real->now.file;
    TRY(checkpoint_store_count_old_states(file, &self->shared.old_states, self->shared.why));
    do {
        self->batch.size = 0;
        TRY(history_walk_chosen(file, &self->left, gather, self, self->shared.why));
        for (wire_reader in = wire_open(buffer_bytes(&self->batch)); wire_has_more(&in);) {
            uint64_t number = wire_read_unsigned(&in, UINT64_MAX);
            rect place;
            memcpy(&place, wire_read_raw(&in, sizeof place).data, sizeof place);
            TRY(take_edit(&self->shared, number, place, wire_read_blob(&in, SIZE_MAX)));
        }
    } while (self->batch.size >= BATCH_BYTES);
    if (!self->edit_count)
        return FAIL(self->shared.why, STATUS_NOT_FOUND, "there is nothing of theirs to take back after edit %" PRIu64,
                    self->left.after);
    if (self->shared.next) TRY(intent_check_world(self->shared.next, self->shared.why));
    TRY(takeback_write_strokes(&self->shared));
    buffer_append(&self->shared.out->effects, self->shared.switches.data, self->shared.switches.size);
    self->shared.out->reads = ASPECT_HEIGHTS | ASPECT_PLANES | ASPECT_AUTHOR | (self->shared.next ? ASPECT_OBJECTS : 0);
    return STATUS_OK;
}

static status take_back(world *self, edit_draft *out, fault *why) {
    takeback_job job = {{self, out, .why = why}, .left = out->story.taken};
    status result = take_all(&job);
    takeback_free_strokes(&job.shared);
    takeback_free_uses(&job.shared);
    mission_destroy(job.shared.next);
    if (job.shared.id_history) material_id_history_free(job.shared.id_history);
    free(job.shared.id_history);
    map_free(&job.shared.noted, NULL);
    map_free(&job.shared.there_again, NULL);
    buffer_free(&job.shared.switches);
    buffer_free(&job.batch);
    TRY(result);
    return replay_dabs(self, out, why);
}

static status take_step(world *self, const log_entry *newest, story_kind kind, edit_draft *out, fault *why) {
    uint64_t oldest = 0, saved = 0, first = 0;
    edit_origin start = newest->origin;
    start.sequence = newest->story.step;
    TRY(history_find_range(self->now.file, &oldest, &saved, why));
    out->story =
        (edit_story){kind, .taken = {.is_step = true, start.client_id, start.sequence, .last = newest->number}};
    memcpy(out->story.taken.author, newest->origin.author, sizeof newest->origin.author);
    if (oldest > 1 && edit_log_find(self->now.file, &start, &first, why) == STATUS_OK && !first)
        buffer_print(&out->notes,
                     "the start of that stroke has left the history, and stays; see Ground.historyMegabytes\n");
    const char *what = newest->story.what;
    if (newest->story.kind == STORY_UNDO || newest->story.kind == STORY_REDO)
        what += MIN(strlen(what), strlen("undo "));
    edit_draft_describe(out, "%s %s", kind == STORY_UNDO ? "undo" : "redo", what);
    return take_back(self, out, why);
}

status intent_undo(world *self, const uint8_t author[32], edit_draft *out, fault *why) {
    log_entry newest;
    status found = history_find_undoable(self->now.file, author, &newest, why);
    TRY(found == STATUS_NOT_FOUND ? FAIL(why, found, "you have nothing to undo") : found);
    return take_step(self, &newest, STORY_UNDO, out, why);
}

status intent_redo(world *self, const uint8_t author[32], edit_draft *out, fault *why) {
    log_entry newest;
    status found = history_find_redoable(self->now.file, author, &newest, why);
    TRY(found == STATUS_NOT_FOUND ? FAIL(why, found, "you have nothing to redo") : found);
    return take_step(self, &newest, STORY_REDO, out, why);
}

status intent_rollback(world *self, const char *user, const uint8_t *author, uint64_t after_edit, edit_draft *out,
                       fault *why) {
    uint64_t oldest = 0, saved = 0;
    out->story = (edit_story){STORY_ROLLBACK, .taken.after = after_edit};
    if (author)
        memcpy(out->story.taken.author, author, sizeof out->story.taken.author);
    else
        TRY(history_find_author(self->now.file, user, out->story.taken.author, why));
    TRY(history_find_range(self->now.file, &oldest, &saved, why));
    out->story.taken.last = self->now.last_edit;
    edit_draft_describe(out, "rollback %s after %" PRIu64, user, after_edit);
    if (oldest > after_edit + 1)
        buffer_print(&out->notes, "the history goes back only to edit %" PRIu64 "; what came before stays\n", oldest);
    return take_back(self, out, why);
}
