#include "world/journal.h"

#include "base/bounds.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"
#include "store/capacity.h"
#include "world/checkpoint.h"
#include "world/damage_report.h"
#include "world/edit_purpose.h"
#include "world/removed_layers.h"

#include <math.h>
#include <string.h>

enum { COMPLAINT_INTERVAL_MS = 60000, CHECKPOINT_RETRY_EDITS = 100 };

typedef struct pending_edit {
    list_node node;
    uint64_t asker;
    log_entry entry;
    buffer effects; /* followed by the notes */
    buffer layer_changes;
    uint64_t brush_moment; /* before it */
    world_news news;
} pending_edit;

/* Either a commit of the oldest pending edits, or a checkpoint. */
typedef struct write_job {
    job base;
    store *file;
    log_entry *entries;
    size_t entry_count;
    checkpoint *snapshot;
    status result;
    fault why;
} write_job;

/* Commits go on while a checkpoint is packed, on a thread of its own. */
typedef struct pack_job {
    job base;
    checkpoint *snapshot; /* NULL unless one is being packed */
    bool is_void;         /* an edit was taken back meanwhile */
} pack_job;

struct journal {
    journal_desc desc;
    workers *writer, *packer;
    int jobs_running; /* of the writer */
    pack_job packing;
    bool checkpoints_are_paused;
    list pending;
    size_t pending_bytes;
    uint64_t next_checkpoint_edit; /* the earliest, so that a failing checkpoint is not tried without pause */
    bool history_limit_has_changed;

    bool is_failing, is_taking_back;
    fault failure;
    int64_t latest_ms, quiet_until_ms; /* by the times of edits */
    bool has_complained;               /* and has yet to say that it is over */
};

static void run_write(job *work, void *scratch) {
    (void)scratch;
    write_job *self = (write_job *)work;
    self->result = self->snapshot ? checkpoint_write(self->snapshot, &self->why)
                                  : edit_log_append(self->file, self->entries, self->entry_count, &self->why);
}

static void run_pack(job *work, void *scratch) {
    (void)scratch;
    checkpoint_pack(((pack_job *)work)->snapshot);
}

journal *journal_create(const journal_desc *desc) {
    journal *self = memory_alloc(1, sizeof *self);
    self->desc = *desc;
    self->writer =
        workers_create(&(workers_desc){.thread_count = desc->threaded, .finished = desc->wake, .run = run_write});
    self->packer =
        workers_create(&(workers_desc){.thread_count = desc->threaded, .finished = desc->wake, .run = run_pack});
    return self;
}

static void free_edit(pending_edit *edit) {
    buffer_free(&edit->effects);
    buffer_free(&edit->layer_changes);
    world_news_free(&edit->news);
    free(edit);
}

/* An edit that reaches everywhere has no place. */
static void find_place(const area_list *ground, edit_story *story) {
    area all = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < ground->count; i++) all = area_union(all, ground->items[i]);
    story->has_place = page_place_is_in_world(all.x0, all.y0) && page_place_is_in_world(all.x1, all.y1);
    const double edges[] = {all.x0, all.y0, all.x1, all.y1};
    for (int i = 0; story->has_place && i < 4; i++) story->place[i] = round_to_int32(edges[i]);
}

typedef struct petition {
    const journal_desc *desc;
    uint64_t asker;
    const log_entry *entry;
} petition;

static status ask_permission(void *context, const world_news *news, fault *why) {
    const petition *self = context;
    if (news->changes_history_limit && self->entry->must_keep_history_limit)
        return FAIL(why, STATUS_DENIED, "that would change Ground.historyMegabytes, which needs an admin");
    status room = store_check_room(self->desc->target->file, why);
    if (room != STATUS_OK && !edit_purpose_is_to_free_room(self->entry, news)) return room;
    return self->desc->permits ? self->desc->permits(self->desc->context, self->asker, self->entry, news, why)
                               : STATUS_OK;
}

static status check_backlog(const journal *self, fault *why) {
    const world *target = self->desc.target;
    if (self->is_taking_back) return FAIL(why, STATUS_IO, "%s", self->failure.text);
    if (self->pending.count >= JOURNAL_MAX_PENDING_EDITS || self->pending_bytes >= JOURNAL_MAX_PENDING_BYTES ||
        (self->pending.count && brushwork_unsaved_count(target->strokes) >= JOURNAL_MAX_UNSAVED_PAGES)) {
        return FAIL(why, STATUS_LIMIT, "edits are arriving faster than the server can save them; try again");
    }
    return STATUS_OK;
}

status journal_submit(journal *self, uint64_t asker, const log_entry *entry, fault *why) {
    world *target = self->desc.target;
    TRY(check_backlog(self, why));
    pending_edit *edit = memory_alloc(1, sizeof *edit);
    edit->brush_moment = brushwork_moment(target->strokes);
    world_veto veto = {ask_permission, &(petition){&self->desc, asker, entry}};
    status result = world_apply_unless(target, entry->effects, veto, &edit->news, why);
    if (result != STATUS_OK) {
        brushwork_restored_to(target->strokes, edit->brush_moment);
        free_edit(edit);
        return result;
    }
    buffer_append(&edit->effects, entry->effects.data, entry->effects.size);
    buffer_append(&edit->effects, entry->notes.data, entry->notes.size);
    edit->asker = asker;
    edit->entry = *entry;
    edit->entry.number = target->last_edit;
    find_place(&edit->news.ground, &edit->entry.story);
    edit->entry.effects.data = (const uint8_t *)buffer_text(&edit->effects); /* never NULL, even if empty */
    edit->entry.notes.data = edit->effects.data + entry->effects.size;
    edit->entry.assets = buffer_bytes(&edit->news.assets);
    if (edit->news.object_changes.size) removed_layers_describe(entry->effects, &edit->layer_changes);
    edit->entry.layer_changes = buffer_bytes(&edit->layer_changes);
    self->latest_ms = entry->time_ms;
    self->history_limit_has_changed |= edit->news.changes_history_limit;
    list_append(&self->pending, &edit->node, edit);
    self->pending_bytes += edit->effects.size;
    return STATUS_OK;
}

status journal_recall(journal *self, uint64_t asker, const edit_origin *origin, uint64_t *number, fault *why) {
    LIST_FOR_EACH (node, &self->pending) {
        pending_edit *edit = node->item;
        if (memcmp(&edit->entry.origin, origin, sizeof *origin) != 0) continue;
        edit->asker = asker;
        *number = 0;
        return STATUS_OK;
    }
    return edit_log_find(self->desc.target->file, origin, number, why);
}

static void settle(journal *self, pending_edit *edit, const fault *refusal) {
    list_remove(&edit->node);
    self->pending_bytes -= edit->effects.size;
    self->desc.settled(self->desc.context, edit->asker, &edit->entry, &edit->news, refusal);
    free_edit(edit);
}

/* A disk that stays full, or is nearly so, must not fill the log as well. */
static void complain(journal *self, const char *what, const fault *reason) {
    if (self->latest_ms < self->quiet_until_ms) return;
    log_line(LOG_ERROR, "cannot %s: %s", what, reason->text);
    self->quiet_until_ms = self->latest_ms + COMPLAINT_INTERVAL_MS;
    self->has_complained = self->is_failing;
}

static void take_back_pending(journal *self) {
    world *target = self->desc.target;
    while (self->pending.count) {
        pending_edit *edit = self->pending.last->item;
        world_news news = {0};
        if (world_apply(target, edit->entry.effects, BACKWARDS, &news, &(fault){{0}}) != STATUS_OK) {
            world_news_free(&news);
            return;
        }
        brushwork_restored_to(target->strokes, edit->brush_moment);
        world_news_free(&edit->news);
        edit->news = news;
        edit->entry.assets = buffer_bytes(&news.assets);
        settle(self, edit, &self->failure);
    }
    self->is_taking_back = false;
}

static void finish_commit(journal *self, const write_job *done) {
    self->is_failing = done->result != STATUS_OK;
    if (self->is_failing) {
        complain(self, "save edits, and refusing them until it is possible again", &done->why);
        fault_write(&self->failure, "the server cannot save the edit: %s", done->why.text);
        self->packing.is_void = self->is_taking_back = true;
        take_back_pending(self);
        return;
    }
    if (self->has_complained) log_line(LOG_INFO, "edits are being saved again");
    self->has_complained = false;
    for (size_t i = 0; i < done->entry_count; i++) settle(self, list_first(&self->pending), NULL);
}

static void finish_checkpoint(journal *self, const write_job *done) {
    checkpoint_end(done->snapshot, done->result == STATUS_OK);
    if (done->result != STATUS_OK) {
        complain(self, "write a checkpoint", &done->why);
        self->next_checkpoint_edit = self->desc.target->last_edit + CHECKPOINT_RETRY_EDITS;
    } else if (self->desc.has_trimmed) {
        self->desc.has_trimmed(self->desc.context);
    }
}

static void finish_job(journal *self, write_job *done) {
    self->jobs_running--;
    (done->snapshot ? finish_checkpoint : finish_commit)(self, done);
    free(done->entries);
    free(done);
}

static void start_job(journal *self, write_job described) {
    write_job *started = memory_alloc(1, sizeof *started);
    *started = described;
    self->jobs_running++;
    workers_submit(self->writer, &started->base);
}

static void start_commit(journal *self) {
    write_job commit = {.file = self->desc.target->file,
                        .entries = memory_alloc(self->pending.count, sizeof(log_entry))};
    LIST_FOR_EACH (node, &self->pending) {
        commit.entries[commit.entry_count++] = ((pending_edit *)node->item)->entry;
    }
    start_job(self, commit);
}

/* Only right after start_commit, or with nothing pending: then memory is exactly what the log is about to say. */
static void start_checkpoint(journal *self) {
    self->next_checkpoint_edit = self->desc.target->last_edit + 1;
    self->history_limit_has_changed = false;
    self->packing = (pack_job){.snapshot = checkpoint_begin(self->desc.target)};
    workers_submit(self->packer, &self->packing.base);
}

/* Only while the writer is idle: then it is known whether the edits in the snapshot were saved. */
static void write_checkpoint(journal *self) {
    if (self->packing.is_void)
        checkpoint_end(self->packing.snapshot, false);
    else
        start_job(self, (write_job){.snapshot = self->packing.snapshot});
    self->packing.snapshot = NULL;
}

void journal_tick(journal *self) {
    damage_report_log(self->desc.target);
    if (self->is_taking_back) take_back_pending(self);
    for (job *done; (done = workers_collect(self->writer));) finish_job(self, (write_job *)done);
    if (self->jobs_running || self->is_taking_back) return;
    if (workers_collect(self->packer)) {
        write_checkpoint(self);
        return;
    }
    const world *target = self->desc.target;
    size_t unsaved_pages = brushwork_unsaved_count(target->strokes);
    if (self->packing.snapshot && unsaved_pages >= JOURNAL_MAX_UNSAVED_PAGES / 2) return; /* lets it catch up */
    if (self->pending.count) start_commit(self);
    bool due =
        target->last_edit - target->checkpoint_edit >= CHECKPOINT_EDITS || brushwork_is_worth_saving(target->strokes);
    bool may_start = !self->packing.snapshot && !self->checkpoints_are_paused;
    if (may_start && (self->history_limit_has_changed || (due && target->last_edit >= self->next_checkpoint_edit)))
        start_checkpoint(self);
}

bool journal_is_failing(const journal *self) {
    return self->is_failing;
}

static void finish_all(journal *self) {
    for (job *done; (done = workers_await(self->writer));) finish_job(self, (write_job *)done);
    if (!workers_await(self->packer)) return;
    write_checkpoint(self);
    finish_all(self);
}

void journal_destroy(journal *self) {
    world *target = self->desc.target;
    finish_all(self);
    if (self->pending.count && !self->is_taking_back) start_commit(self);
    finish_all(self);
    bool has_unsaved = target->last_edit != target->checkpoint_edit || brushwork_unsaved_count(target->strokes);
    if (has_unsaved && !self->is_taking_back) start_checkpoint(self);
    finish_all(self);
    while (self->pending.count) settle(self, self->pending.last->item, &self->failure);
    damage_report_log(target);
    workers_destroy(self->writer);
    workers_destroy(self->packer);
    free(self);
}

void journal_pause_checkpoints(journal *self, bool is_paused) {
    self->checkpoints_are_paused = is_paused;
}

size_t journal_pending_count(const journal *self) {
    return self->pending.count;
}

bool journal_pending_concerns(const journal *self, const uint8_t author[32]) {
    LIST_FOR_EACH (node, &self->pending) {
        const log_entry *entry = &((const pending_edit *)node->item)->entry;
        if (entry->story.kind != STORY_EDIT || memcmp(entry->origin.author, author, sizeof entry->origin.author) == 0)
            return true;
    }
    return false;
}

void journal_append_pending(const journal *self, buffer *out) {
    LIST_FOR_EACH (node, &self->pending) {
        wire_write_blob(out, ((const pending_edit *)node->item)->entry.effects);
    }
}

void journal_walk_pending_parts(const journal *self, page_key key, void (*visit)(void *context, rect part),
                                void *context) {
    LIST_FOR_EACH (node, &self->pending) {
        const area_list *ground = &((const pending_edit *)node->item)->news.ground;
        for (size_t i = 0; i < ground->count; i++) {
            rect part = page_key_part(key, page_samples_spanning(key.level, ground->items[i]));
            if (!rect_is_empty(part)) visit(context, part);
        }
    }
}
