#include "authority/authority.h"

#include "authority/edit_queue.h"
#include "authority/uploads.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"

#include <stdatomic.h>

enum {
    IDLE_MS = 250,
    CROWD_ASKERS = 3,
    CROWD_REST_MS = 8,
    UNTHREADED_ROUNDS = 4 /* as many as an edit takes to its commit */
};

/* An intent, or else a departure. */
typedef struct inbox_entry {
    list_node node;
    bool is_departure;
    departure how;
    intent asked;
    buffer storage;
} inbox_entry;

struct authority {
    waker *has_outcomes;
    export_cache *exports;
    atomic_bool is_stopping;

    mutex *lock; /* for the members down to the gap */
    list inbox;
    outcome_list outbox;
    uint64_t now_ms;
    int64_t time_of_day_ms;
    authority_counters counters;

    thread *own; /* the rest is its alone */
    waker *wake;
    edit_queue *edits;
    uploads *assets;
    outcome_list outcomes;
    bool is_sweeping;
    bool is_crowded; /* the last round heard from several clients */
};

static void take_entry(authority *self, inbox_entry *taken, uint64_t now_ms) {
    const client_key *client = &taken->asked.client;
    if (taken->is_departure) {
        if (taken->how == DEPARTURE_BARRED) edit_queue_withdraw(self->edits, client);
        edit_queue_note_leaving(self->edits, client);
        export_cache_note_leaving(self->exports, client_key_hash(client));
        uploads_expire(self->assets, client, now_ms + (taken->how == DEPARTURE_BROKEN ? UPLOAD_MAX_BREAK_MS : 0));
    } else if (taken->asked.asked.type == MESSAGE_UPLOAD) {
        uploads_take(self->assets, &taken->asked, now_ms);
    } else {
        edit_queue_push(self->edits, &taken->asked);
    }
    buffer_free(&taken->storage);
    free(taken);
}

static bool is_from_a_crowd(const list *entries) {
    uint64_t askers[CROWD_ASKERS] = {0};
    size_t count = 0;
    for (const list_node *node = entries->first; node && count < CROWD_ASKERS; node = node->next) {
        size_t known = 0;
        askers[count] = ((const inbox_entry *)node->item)->asked.asker;
        while (askers[known] != askers[count]) known++;
        count += known == count;
    }
    return count == CROWD_ASKERS;
}

/* Outcomes leave together, so that nobody sees part of a commit. True if another round would get further at once. */
static bool run_round(authority *self) {
    list entries = {0};
    mutex_lock(self->lock);
    for (inbox_entry *each; (each = list_take(&self->inbox));) list_append(&entries, &each->node, each);
    uint64_t now_ms = self->now_ms;
    int64_t time_of_day_ms = self->time_of_day_ms;
    mutex_unlock(self->lock);

    self->is_crowded = is_from_a_crowd(&entries);
    for (inbox_entry *each; (each = list_take(&entries));) take_entry(self, each, now_ms);
    bool has_more = edit_queue_tick(self->edits, time_of_day_ms, self->is_sweeping), was_sweeping = self->is_sweeping;
    edit_queue_status edits = edit_queue_take_status(self->edits);
    if (edits.has_made_assets) uploads_ask_for_sweep(self->assets, true);
    if (edits.has_released_assets) uploads_ask_for_sweep(self->assets, false);
    self->is_sweeping = uploads_tick(self->assets, now_ms, !edits.may_name_assets);

    bool has_news = self->outcomes.first;
    mutex_lock(self->lock);
    outcome_list_join(&self->outbox, &self->outcomes);
    self->counters = edits.counters;
    mutex_unlock(self->lock);
    if (has_news) waker_ring(self->has_outcomes);
    return has_more || has_news || was_sweeping > self->is_sweeping;
}

/* While several people edit at once, a rest lets their edits gather, so that one commit serves more of them. */
static void run(void *context) {
    authority *self = context;
    while (!self->is_stopping) {
        bool has_more = run_round(self);
        if (self->is_crowded) clock_sleep_ms(CROWD_REST_MS);
        if (!has_more) waker_wait(self->wake, NULL, 0, IDLE_MS);
    }
}

authority *authority_create(const authority_desc *desc) {
    authority *self = memory_alloc(1, sizeof *self);
    *self = (authority){desc->has_outcomes, export_cache_create(), .lock = mutex_create()};
    if (desc->threaded && !(self->wake = waker_create())) abort(); /* as for a thread that cannot be had */
    self->edits = edit_queue_create(desc, self->exports, &self->outcomes, self->wake);
    self->assets = uploads_create(desc->target->now.file, &self->outcomes, desc->threaded, self->wake);
    if (desc->threaded) self->own = thread_start(run, self);
    return self;
}

outcome_list authority_destroy(authority *self) {
    self->is_stopping = true;
    waker_ring(self->wake);
    if (self->own) thread_join(self->own);
    run_round(self); /* empties the inbox */
    edit_queue_destroy(self->edits);
    uploads_destroy(self->assets);
    outcome_list last = self->outbox;
    outcome_list_join(&last, &self->outcomes);
    export_cache_destroy(self->exports);
    waker_destroy(self->wake);
    mutex_destroy(self->lock);
    free(self);
    return last;
}

static void post(authority *self, inbox_entry *sent) {
    mutex_lock(self->lock);
    list_append(&self->inbox, &sent->node, sent);
    mutex_unlock(self->lock);
    waker_ring(self->wake);
}

void authority_submit(authority *self, const intent *asked) {
    inbox_entry *sent = memory_alloc(1, sizeof *sent);
    intent_copy(asked, &sent->asked, &sent->storage);
    post(self, sent);
}

void authority_note_departure(authority *self, const client_key *client, departure how) {
    inbox_entry *sent = memory_alloc(1, sizeof *sent);
    *sent = (inbox_entry){.is_departure = true, how, .asked.client = *client};
    post(self, sent);
}

outcome_list authority_tick(authority *self, uint64_t now_ms, int64_t time_of_day_ms) {
    mutex_lock(self->lock);
    self->now_ms = now_ms;
    self->time_of_day_ms = time_of_day_ms;
    mutex_unlock(self->lock);
    for (int round = 0; !self->own && round < UNTHREADED_ROUNDS; round++) run_round(self);
    outcome_list taken = {0};
    mutex_lock(self->lock);
    outcome_list_join(&taken, &self->outbox);
    mutex_unlock(self->lock);
    return taken;
}

authority_counters authority_get_counters(authority *self) {
    mutex_lock(self->lock);
    authority_counters counters = self->counters;
    mutex_unlock(self->lock);
    return counters;
}

status authority_read_export(authority *self, bytes hash, uint64_t part, buffer *out, fault *why) {
    return export_cache_read(self->exports, hash, part, out, why);
}
