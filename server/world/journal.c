#include "world/journal.h"

#include "base/bounds.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"
#include "world/checkpoint.h"

#include <math.h>
#include <string.h>

typedef struct pending_edit {
    list_node node;
    uint64_t asker;
    log_entry entry;
    buffer effects; /* followed by the claims and the notes */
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
    uint64_t checkpoint_tried_at; /* the edit, so that a failing checkpoint is not tried without pause */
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
    return self->desc->permits(self->desc->context, self->asker, self->entry, news, why);
}

status journal_submit(journal *self, uint64_t asker, const log_entry *entry, fault *why) {
    world *target = self->desc.target;
    if (self->pending.count >= JOURNAL_MAX_PENDING_EDITS || self->pending_bytes >= JOURNAL_MAX_PENDING_BYTES ||
        (self->pending.count && brushwork_unsaved_count(target->strokes) >= JOURNAL_MAX_UNSAVED_PAGES)) {
        return FAIL(why, STATUS_LIMIT, "edits are arriving faster than the server can save them; try again");
    }
    pending_edit *edit = memory_alloc(1, sizeof *edit);
    world_veto veto = {self->desc.permits ? ask_permission : NULL, &(petition){&self->desc, asker, entry}};
    status result = world_apply_unless(target, entry->effects, veto, &edit->news, why);
    if (result != STATUS_OK) {
        free_edit(edit);
        return result;
    }
    buffer_append(&edit->effects, entry->effects.data, entry->effects.size);
    buffer_append(&edit->effects, entry->claims.data, entry->claims.size);
    buffer_append(&edit->effects, entry->notes.data, entry->notes.size);
    edit->asker = asker;
    edit->entry = *entry;
    edit->entry.number = target->last_edit;
    find_place(&edit->news.ground, &edit->entry.story);
    edit->entry.effects.data = (const uint8_t *)buffer_text(&edit->effects); /* never NULL, even if empty */
    edit->entry.claims.data = edit->effects.data + entry->effects.size;
    edit->entry.notes.data = edit->entry.claims.data + entry->claims.size;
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

static void take_back_pending(journal *self, fault *reason) {
    log_line(LOG_ERROR, "cannot save edits: %s", reason->text);
    self->packing.is_void = true;
    fault_prefix(reason, "the server cannot save the edit: ");
    for (list_node *node = self->pending.last; node;) {
        pending_edit *edit = node->item;
        node = node->previous;
        fault why;
        world_news_free(&edit->news);
        if (world_apply(self->desc.target, edit->entry.effects, BACKWARDS, &edit->news, &why) != STATUS_OK) {
            /* Going on would save a world that differs from its log. The file is whole, and a restart reads it. */
            log_line(LOG_ERROR, "cannot take back an unsaved edit: %s", why.text);
            abort();
        }
        settle(self, edit, reason);
    }
}

static void finish_job(journal *self, write_job *done) {
    self->jobs_running--;
    if (done->snapshot) {
        if (done->result != STATUS_OK) log_line(LOG_WARNING, "cannot write a checkpoint: %s", done->why.text);
        checkpoint_end(done->snapshot, done->result == STATUS_OK);
    } else if (done->result == STATUS_OK) {
        for (size_t i = 0; i < done->entry_count; i++) settle(self, list_first(&self->pending), NULL);
    } else {
        take_back_pending(self, &done->why);
    }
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
    self->checkpoint_tried_at = self->desc.target->last_edit;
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
    for (job *done; (done = workers_collect(self->writer));) finish_job(self, (write_job *)done);
    if (self->jobs_running) return;
    if (workers_collect(self->packer)) {
        write_checkpoint(self);
        return;
    }
    const world *target = self->desc.target;
    size_t unsaved_pages = brushwork_unsaved_count(target->strokes);
    if (self->packing.snapshot && unsaved_pages >= JOURNAL_MAX_UNSAVED_PAGES / 2) return; /* lets it catch up */
    if (self->pending.count) start_commit(self);
    bool due = target->last_edit - target->checkpoint_edit >= CHECKPOINT_EDITS || unsaved_pages >= CHECKPOINT_PAGES;
    bool may_start = !self->packing.snapshot && !self->checkpoints_are_paused;
    if (due && may_start && target->last_edit > self->checkpoint_tried_at) start_checkpoint(self);
}

static void finish_all(journal *self) {
    for (job *done; (done = workers_await(self->writer));) finish_job(self, (write_job *)done);
    if (!workers_await(self->packer)) return;
    write_checkpoint(self);
    finish_all(self);
}

void journal_destroy(journal *self) {
    finish_all(self);
    if (self->pending.count) start_commit(self);
    finish_all(self);
    if (self->desc.target->last_edit != self->desc.target->checkpoint_edit) start_checkpoint(self);
    finish_all(self);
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
