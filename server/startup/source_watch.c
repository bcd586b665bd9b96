#include "startup/source_watch.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"
#include "history/journal.h"
#include "history/reload.h"
#include "startup/file_record.h"
#include "store/asset_store.h"

struct source_watch {
    world_source source;
    store *file;
    mutex *lock;
    file_record record; /* of the last reading, whether or not that succeeded */
    buffer last_seen;
};

static void follow(source_watch *self, bytes record) {
    mutex_lock(self->lock);
    file_record_free(&self->record);
    file_record_read(record, &self->record);
    mutex_unlock(self->lock);
}

source_watch *source_watch_create(world_source source, store *file) {
    source_watch *self = memory_alloc(1, sizeof *self);
    *self = (source_watch){source, file, .lock = mutex_create()};
    buffer record = {0};
    if (baseline_load_record(file, &record, &(fault){{0}}) == STATUS_OK) follow(self, buffer_bytes(&record));
    buffer_free(&record);
    return self;
}

void source_watch_destroy(source_watch *self) {
    if (!self) return;
    file_record_free(&self->record);
    buffer_free(&self->last_seen);
    mutex_destroy(self->lock);
    free(self);
}

static bool has_changed(source_watch *self, bool *holds_still) {
    buffer now = {0};
    mutex_lock(self->lock);
    world_source_append_state(self->source, &self->record.watched, &now);
    bool differs = !bytes_equal(buffer_bytes(&now), buffer_bytes(&self->record.state));
    *holds_still = bytes_equal(buffer_bytes(&now), buffer_bytes(&self->last_seen));
    buffer_free(&self->last_seen);
    self->last_seen = now;
    mutex_unlock(self->lock);
    return differs;
}

bool source_watch_has_news(source_watch *self) {
    bool holds_still;
    return has_changed(self, &holds_still) && holds_still;
}

status source_watch_read(void *watch, source_draft *out, fault *why) {
    source_watch *self = watch;
    status result = world_source_read(self->source, self->file, out, why);
    follow(self, buffer_bytes(&out->read.record));
    return result;
}

static void note_refusal(void *context, const fault *refusal) {
    if (refusal) *(fault *)context = *refusal;
}

static status commit(world *target, const edit_draft *edit, const packed_baseline *next, fault *why) {
    if (!edit->effects.size) return baseline_store_save(target->now.file, &next->stored, why);
    fault refusal = {""};
    journal *edits = journal_create(&(journal_desc){.target = target, .settled = note_refusal, .context = &refusal});
    log_entry entry = {.time_ms = clock_wall_ms(),
                       .origin.sequence = target->now.last_edit,
                       .effects = buffer_bytes(&edit->effects),
                       .baseline = &next->stored,
                       .story = {.name = "server", .what = "reload"}};
    status result = journal_submit(edits, &entry, why);
    journal_destroy(edits);
    TRY(result);
    if (*refusal.text) return FAIL(why, STATUS_IO, "%s", refusal.text);
    reload_log_edit(target->now.last_edit);
    return STATUS_OK;
}

void source_watch_catch_up(source_watch *self, world *target) {
    bool holds_still;
    if (!has_changed(self, &holds_still)) return;
    source_draft draft = source_draft_begin(&target->now);
    edit_draft edit = {0};
    packed_baseline next = {0};
    fault why;
    status result = source_watch_read(self, &draft, &why);
    if (result == STATUS_OK) result = intent_reload(target, &draft, false, &edit, &next, &why);
    if (result == STATUS_OK) result = commit(target, &edit, &next, &why);
    if (result != STATUS_OK) reload_log_refusal(&why);
    asset_store_sweep(self->file, &why); /* or it is swept later */
    packed_baseline_free(&next);
    edit_draft_free(&edit);
    source_draft_free(&draft);
}
