/* The way of a reload: read on the importer's thread, merged on the server's, and saved like any other edit. */
#include "serve/source_tasks.h"

#include "base/memory.h"
#include "world/reload.h"

#include <string.h>

typedef struct reload {
    server *host;
    uint64_t asker_id;
    log_entry entry;
    bool force;
    source_draft draft;
    packed_baseline next;
    status result;
    fault why;
} reload;

static void free_reload(reload *self) {
    source_draft_free(&self->draft);
    packed_baseline_free(&self->next);
    free(self);
}

static void end(reload *self, uint64_t edit) {
    server *host = self->host;
    connection *asker = map_get(&host->by_id, self->asker_id);
    if (self->result != STATUS_OK)
        reload_log_refusal(&self->why);
    else if (edit)
        reload_log_edit(edit);
    if (asker)
        connection_answer(asker, self->entry.origin.sequence, self->result, edit,
                          self->result == STATUS_OK ? buffer_text(&self->draft.notes) : self->why.text);
    free_reload(self);
    host->reloading = NULL;
    host->bringers--;
    host->may_have_released = true; /* what only the baseline before named */
}

static void save_baseline(void *context) {
    reload *self = context;
    self->result = baseline_store_save(self->host->desc.served->file, &self->next.stored, &self->why);
}

static void finish_without_edit(void *context, bool is_abandoned) {
    reload *self = context;
    if (is_abandoned)
        free_reload(self);
    else
        end(self, 0);
}

static void read_source(void *context) {
    reload *self = context;
    source_reader reader = self->host->desc.source;
    self->result = reader.read(reader.context, &self->draft, &self->why);
}

static void merge_source(void *context, bool is_abandoned) {
    reload *self = context;
    if (is_abandoned || self->result != STATUS_OK) {
        finish_without_edit(self, is_abandoned);
        return;
    }
    server *host = self->host;
    edit_draft edit = {0};
    journal_append_pending(host->edits, &self->draft.pending_edits);
    self->result = intent_reload(host->desc.served, &self->draft, self->force, &edit, &self->next, &self->why);
    if (self->result == STATUS_OK && edit.effects.size) {
        self->entry.effects = buffer_bytes(&edit.effects);

        self->entry.baseline = &self->next.stored;
        memcpy(self->entry.story.what, edit.story.what, sizeof edit.story.what);
        joining_note_objects_changed(host);
        self->result = journal_submit(host->edits, self->asker_id, &self->entry, &self->why);
    }
    if (self->result != STATUS_OK)
        end(self, 0);
    else if (!edit.effects.size)
        importer_call(host->imports, (import_call){save_baseline, finish_without_edit, self});
    edit_draft_free(&edit);
}

void reloading_begin(server *host, const connection *asker, const log_entry *entry, reload_message options) {
    reload *self = host->reloading = memory_alloc(1, sizeof *self);
    *self =
        (reload){host, asker ? asker->id : 0, *entry, options.force, .draft = source_draft_begin(host->desc.served)};
    self->draft.upgrades = options.upgrade;
    host->bringers++; /* what it reads is unclaimed until it is saved */
    host->may_have_unclaimed = true;
    importer_call(host->imports, (import_call){read_source, merge_source, self});
}

void reloading_settled(server *host, uint64_t asker_id, uint64_t edit, const fault *refusal) {
    reload *self = host->reloading;
    self->asker_id = asker_id; /* who may have connected anew */
    if (refusal) self->result = STATUS_IO, self->why = *refusal;
    end(self, refusal ? 0 : edit);
}

void server_reload(server *self) {
    log_entry entry = {
        .time_ms = server_time_ms(self), .origin.sequence = self->desc.served->last_edit, .story.name = "server"};
    if (!self->reloading) reloading_begin(self, NULL, &entry, (reload_message){0});
}
