#include "history/journal.h"

#include "base/bounds.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"
#include "compose/damage_report.h"
#include "history/checkpoint.h"
#include "history/edit_purpose.h"
#include "history/removed_layers.h"
#include "store/capacity.h"

#include <math.h>

enum { COMPLAINT_INTERVAL_MS = 60000, CHECKPOINT_RETRY_EDITS = 100 };

typedef struct pending_edit {
    list_node node;
    log_entry entry;
    buffer layer_changes;
    bool changes_history_limit;
} pending_edit;

/* A commit of the oldest pending edits, or a checkpoint, which goes to the packer and then to the writer. */
typedef struct write_job {
    job base;
    snapshot after;
    log_entry *entries;
    size_t entry_count;
    checkpoint *saving;
    status result;
    fault why;
} write_job;

struct journal {
    journal_desc desc;
    snapshot committed;
    workers *writer, *packer;
    bool is_writing, has_checkpoint; /* under way */
    list pending;
    size_t pending_bytes;
    uint64_t next_checkpoint_edit; /* the earliest, so that a failing checkpoint is not tried without pause */
    bool history_limit_has_changed;
    size_t damage_logged;

    bool is_failing, checkpoints_fail;
    int64_t latest_ms, quiet_until_ms; /* by the times of edits */
    bool has_complained;               /* and has yet to say that it is over */
};

static void run_write(job *work, void *scratch) {
    (void)scratch;
    write_job *self = (write_job *)work;
    self->result = self->saving ? checkpoint_write(self->saving, &self->why)
                                : edit_log_append(self->after.file, self->entries, self->entry_count, &self->why);
}

static void run_pack(job *work, void *scratch) {
    (void)scratch;
    checkpoint_pack(((write_job *)work)->saving);
}

journal *journal_create(const journal_desc *desc) {
    journal *self = memory_alloc(1, sizeof *self);
    self->desc = *desc;
    self->committed = snapshot_retain(&desc->target->now);
    self->writer = workers_create(&(workers_desc){desc->threaded, desc->wake, .run = run_write});
    self->packer = workers_create(&(workers_desc){desc->threaded, desc->wake, .run = run_pack});
    return self;
}

/* An edit that reaches everywhere has no place. */
static void find_place(const area_list *ground, edit_story *story) {
    area all = AREA_NONE;
    for (size_t i = 0; i < ground->count; i++) all = area_union(all, ground->items[i]);
    story->has_place = page_place_is_in_world(all.x0, all.y0) && page_place_is_in_world(all.x1, all.y1);
    const double edges[] = {all.x0, all.y0, all.x1, all.y1};
    for (int i = 0; story->has_place && i < 4; i++) story->place[i] = round_to_int32(edges[i]);
}

/* Pages that no checkpoint can save must not keep all edits out, since a deletion may be what makes room. */
bool journal_has_room(const journal *self) {
    bool has_many_pages = self->desc.target->now.strokes->unpacked_count >= JOURNAL_MAX_UNSAVED_PAGES;
    return self->pending.count < JOURNAL_MAX_PENDING_EDITS && self->pending_bytes < JOURNAL_MAX_PENDING_BYTES &&
           !(has_many_pages && (self->pending.count || !self->checkpoints_fail));
}

status journal_append(journal *self, const log_entry *entry, const snapshot *after, const world_news *news,
                      fault *why) {
    status room = store_check_room(after->file, why);
    if (room != STATUS_OK && !edit_purpose_is_to_free_room(entry, news)) return room;
    pending_edit *edit = memory_alloc(1, sizeof *edit);
    *edit = (pending_edit){.entry = *entry, .changes_history_limit = news->changes_history_limit};
    if (news->object_changes.size) removed_layers_describe(entry->effects, &edit->layer_changes);
    edit->entry.number = after->last_edit;
    if (!entry->effects.size) edit->entry.effects = bytes_of_text(""); /* never NULL */
    edit->entry.assets = buffer_bytes(&news->assets);
    edit->entry.layer_changes = buffer_bytes(&edit->layer_changes);
    find_place(&news->ground, &edit->entry.story);
    list_append(&self->pending, &edit->node, edit);
    self->pending_bytes += entry->effects.size;
    self->latest_ms = entry->time_ms;
    snapshot_assign(&self->desc.target->now, after);
    checkpoint_catch_up(&self->desc.target->now); /* it may have been worked out before the last checkpoint */
    return STATUS_OK;
}

static void settle_oldest(journal *self, const fault *refusal) {
    pending_edit *edit = list_take(&self->pending);
    self->pending_bytes -= edit->entry.effects.size;
    self->history_limit_has_changed |= edit->changes_history_limit && !refusal;
    buffer_free(&edit->layer_changes);
    free(edit);
    self->desc.settled(self->desc.context, refusal);
}

/* A disk that stays full, or is nearly so, must not fill the log as well. */
static void complain(journal *self, const char *what, const fault *reason) {
    if (self->latest_ms < self->quiet_until_ms) return;
    log_line(LOG_ERROR, "cannot %s: %s", what, reason->text);
    self->quiet_until_ms = self->latest_ms + COMPLAINT_INTERVAL_MS;
    self->has_complained = self->is_failing;
}

static void finish_commit(journal *self, const write_job *done) {
    self->is_failing = done->result != STATUS_OK;
    if (self->is_failing) {
        complain(self, "save edits, and refusing them until it is possible again", &done->why);
        fault refusal;
        fault_write(&refusal, "the server cannot save the edit: %s", done->why.text);
        snapshot_assign(&self->desc.target->now, &self->committed);
        while (self->pending.count) settle_oldest(self, &refusal);
        return;
    }
    if (self->has_complained) log_line(LOG_INFO, "edits are being saved again");
    self->has_complained = false;
    snapshot_assign(&self->committed, &done->after);
    for (size_t i = 0; i < done->entry_count; i++) settle_oldest(self, NULL);
}

static void finish_checkpoint(journal *self, const write_job *done) {
    checkpoint_end(done->saving);
    self->has_checkpoint = false;
    checkpoint_catch_up(&self->committed);
    self->checkpoints_fail = done->result != STATUS_OK;
    if (self->checkpoints_fail) {
        complain(self, "write a checkpoint", &done->why);
        self->next_checkpoint_edit = self->committed.last_edit + CHECKPOINT_RETRY_EDITS;
    } else if (self->desc.has_trimmed) {
        self->desc.has_trimmed(self->desc.context);
    }
}

static void finish_job(journal *self, write_job *done) {
    self->is_writing = false;
    (done->saving ? finish_checkpoint : finish_commit)(self, done);
    snapshot_release(&done->after);
    free(done->entries);
    free(done);
}

static void start_writing(journal *self, job *started) {
    self->is_writing = true;
    workers_submit(self->writer, started);
}

static void start_commit(journal *self) {
    write_job *commit = memory_alloc(1, sizeof *commit);
    commit->after = snapshot_retain(&self->desc.target->now);
    commit->entries = memory_alloc(self->pending.count, sizeof *commit->entries);
    LIST_FOR_EACH (node, &self->pending) commit->entries[commit->entry_count++] = ((pending_edit *)node->item)->entry;
    start_writing(self, &commit->base);
}

static void start_checkpoint(journal *self) {
    write_job *started = memory_alloc(1, sizeof *started);
    started->saving = checkpoint_begin(self->desc.target, &self->committed);
    self->history_limit_has_changed = false;
    self->has_checkpoint = true;
    workers_submit(self->packer, &started->base);
}

void journal_tick(journal *self) {
    damage_report_log(&self->desc.target->now, &self->damage_logged);
    for (job *done; (done = workers_collect(self->writer));) finish_job(self, (write_job *)done);
    if (self->is_writing) return;
    bool is_due = checkpoint_is_due(self->desc.target, &self->committed) &&
                  self->committed.last_edit >= self->next_checkpoint_edit;
    if (!self->has_checkpoint && (is_due || self->history_limit_has_changed)) start_checkpoint(self);
    job *packed = workers_collect(self->packer);
    if (packed)
        start_writing(self, packed);
    else if (self->pending.count)
        start_commit(self);
}

const snapshot *journal_committed(const journal *self) {
    return &self->committed;
}

bool journal_is_failing(const journal *self) {
    return self->is_failing;
}

size_t journal_pending_count(const journal *self) {
    return self->pending.count;
}

static void finish_all(journal *self) {
    for (job *done; (done = workers_await(self->writer));) finish_job(self, (write_job *)done);
    job *packed = workers_await(self->packer);
    if (!packed) return;
    start_writing(self, packed);
    finish_all(self);
}

void journal_destroy(journal *self) {
    world *target = self->desc.target;
    finish_all(self);
    if (self->pending.count) start_commit(self);
    finish_all(self);
    if (self->committed.last_edit != target->checkpoint.edit ||
        brush_archive_has_repairs(self->committed.strokes->epoch))
        start_checkpoint(self);
    finish_all(self);
    damage_report_log(&target->now, &self->damage_logged);
    workers_destroy(self->writer);
    workers_destroy(self->packer);
    snapshot_release(&self->committed);
    free(self);
}
