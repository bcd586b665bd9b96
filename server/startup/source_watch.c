#include "startup/source_watch.h"

#include "authority/authority.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "startup/file_record.h"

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
    SCOPED(buffer) record = {0};
    if (baseline_load_record(file, &record, &(fault){{0}}) == STATUS_OK) follow(self, buffer_bytes(&record));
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

void source_watch_catch_up(source_watch *self, world *target) {
    bool holds_still;
    if (!has_changed(self, &holds_still)) return;
    authority *edits = authority_create(&(authority_desc){target, .source = {source_watch_read, self}});
    authority_submit(edits, &SERVER_RELOAD);
    SCOPED(outcome_list) done = {0};
    while (!done.first) done = authority_tick(edits, 0, clock_wall_ms());
    authority_destroy(edits); /* which has no further outcomes */
}
