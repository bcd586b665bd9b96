#include "serve/server.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "serve/counters.h"
#include "terrain/any_page.h"

#define BYTES_PER_MBIT 125000
#define LAST_WORDS "the server is shutting down"
enum { BUSY_TICK_MS = 5, EMPTY_TICK_MS = 100, CROWD_CLIENTS = 200, WAITERS_PER_REST_MS = 300 };

struct server {
    server_desc desc;
    gateway *gateways[SERVER_MAX_GATEWAYS];
    size_t gateway_count;
    services parts;
    clients *served;
    size_t waiter_count;
    counters counted;
};

static gateway_counters sum_gateways(const server *self) {
    gateway_counters all = {0};
    for (size_t i = 0; i < self->gateway_count; i++) {
        gateway_counters each = gateway_get_counters(self->gateways[i]);
        all = (gateway_counters){all.connections + each.connections, all.refused + each.refused,
                                 all.bytes_sent + each.bytes_sent, all.bytes_received + each.bytes_received};
    }
    return all;
}

static void write_status(void *context, buffer *out) {
    const server *self = context;
    counters_write(&self->counted, sum_gateways(self), clients_take_census(self->served), false, out);
}

void server_write_metrics(const server *self, buffer *out) {
    counters_write(&self->counted, sum_gateways(self), clients_take_census(self->served), true, out);
}

static dispatcher *create_dispatcher(const server *self, fault *why) {
    const server_desc *desc = &self->desc;
    bool threaded = desc->thread_count > 0;
    authority_desc edits = {desc->served, desc->source, NULL, threaded, desc->wake, desc->step_max_bytes, desc->salt};
    directory_desc admission = {self->parts.committed.file,
                                NULL,
                                desc->key.public_half,
                                desc->guest_role,
                                desc->max_clients ? desc->max_clients : SERVER_MAX_CLIENTS,
                                desc->address,
                                desc->address_is_public,
                                threaded,
                                desc->salt};
    return dispatcher_create(&(dispatcher_desc){edits, admission, &self->parts.committed, desc->work_clock}, why);
}

static void open_gateways(server *self) {
    const server_desc *desc = &self->desc;
    while (self->gateway_count < SERVER_MAX_GATEWAYS && desc->networks[self->gateway_count]) self->gateway_count++;
    for (size_t i = 0; i < self->gateway_count; i++) {
        self->gateways[i] = gateway_create(
            &(gateway_desc){desc->networks[i], desc->key, desc->thread_count > 0, desc->wake, &self->parts.grown_bytes,
                            self->gateway_count, desc->max_mbit_per_s * BYTES_PER_MBIT / (double)self->gateway_count,
                            desc->max_client_mbit_per_s * BYTES_PER_MBIT});
    }
}

server *server_create(const server_desc *desc, uint64_t now_ms, fault *why) {
    server *self = memory_alloc(1, sizeof *self);
    services *parts = &self->parts;
    self->desc = *desc;
    *parts = (services){now_ms,
                        desc->work_clock,
                        snapshot_retain(&desc->served->now),
                        .keys.by_key.salt = desc->salt,
                        .write_status = write_status,
                        self};
    parts->threads = create_dispatcher(self, why);
    if (!parts->threads) {
        snapshot_release(&parts->committed);
        free(self);
        return NULL;
    }
    parts->trees = tree_cache_create(&parts->committed, desc->thread_count > 0, desc->wake);
    parts->pages = page_cache_create(&(page_cache_desc){
        .source = &parts->committed,
        .budget_bytes = desc->cache_bytes ? desc->cache_bytes : PAGE_CACHE_BYTES,
        .thread_count = desc->thread_count,
        .wake = desc->wake,
        .updated = watcher_tell_all,
        .salt = desc->salt,
    });
    self->served = clients_create(parts, desc->client_bytes ? desc->client_bytes : SERVER_MAX_CLIENT_BYTES);
    open_gateways(self);
    self->counted = counters_start(parts);
    return self;
}

/* Pages and clients learn of an edit here, and so only once it is committed. */
static void announce(server *self, const outcome *done) {
    snapshot_assign(&self->parts.committed, &done->committed);
    const bool triggers[TRIGGER_COUNT] = {[TRIGGER_ANY_EDIT] = true,
                                          [TRIGGER_SURFACE_EDIT] = done->news.changes_surface,
                                          [TRIGGER_OBJECT_EDIT] = done->news.object_changes.size > 0};
    unsigned kinds = 0;
    for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++)
        kinds |= (unsigned)triggers[page_kind_rows[kind].trigger] << kind;
    for (size_t i = 0; i < done->news.ground.count; i++)
        page_cache_invalidate(self->parts.pages, done->news.ground.items[i], kinds, self->parts.now_ms);
    bytes changes = buffer_bytes(&done->news.object_changes);
    if (!changes.size) return;
    tree_cache_announce(self->parts.trees, changes);
    clients_tell_of_objects(self->served, changes);
}

static void pass_on(server *self, outcome_list outcomes) {
    for (outcome *each = outcomes.first; each; each = each->next) {
        if (each->committed.file) announce(self, each);
        clients_take_outcome(self->served, each);
    }
    outcome_list_free(&outcomes);
}

void server_destroy(server *self) {
    if (!self) return;
    pass_on(self, dispatcher_stop_edits(self->parts.threads));
    clients_destroy(self->served, LAST_WORDS);
    for (size_t i = 0; i < self->gateway_count; i++) gateway_destroy(self->gateways[i], LAST_WORDS);
    dispatcher_destroy(self->parts.threads);
    tree_cache_destroy(self->parts.trees);
    page_cache_destroy(self->parts.pages);
    accounts_free(&self->parts.keys);
    snapshot_release(&self->parts.committed);
    free(self);
}

void server_set_epoch(server *self, int64_t epoch_ms) {
    self->desc.epoch_ms = epoch_ms;
}

void server_reload(server *self) {
    dispatcher_submit(self->parts.threads, &SERVER_RELOAD);
}

static void hear_threads(server *self) {
    dispatcher *threads = self->parts.threads;
    for (answered_query *each; (each = dispatcher_next_answer(threads));) clients_take_answer(self->served, each);
    pass_on(self, dispatcher_tick(threads, self->parts.now_ms, self->desc.epoch_ms + (int64_t)self->parts.now_ms));
}

void server_tick(server *self, uint64_t now_ms) {
    const transport *clock = self->desc.networks[0];
    uint64_t began_us = clock->now_us(clock);
    self->parts.now_ms = now_ms;
    hear_threads(self); /* which gives them the time of what follows */
    for (size_t i = 0; i < self->gateway_count; i++) {
        gateway_receive(self->gateways[i]);
        for (gateway_event event; gateway_next_event(self->gateways[i], &event);)
            clients_take_event(self->served, &event);
    }
    hear_threads(self);
    people_tick(&self->parts.online, now_ms);
    tree_cache_collect(self->parts.trees);
    page_cache_collect(self->parts.pages);
    self->waiter_count = clients_serve(self->served);
    tree_cache_start(self->parts.trees);
    /* After the clients, so that a page that is edited without pause still gets a turn at being packed for them. */
    page_cache_flush(self->parts.pages, now_ms);
    for (size_t i = 0; i < self->gateway_count; i++) gateway_flush(self->gateways[i]);
    counters_note_tick(&self->counted, sum_gateways(self), clock->now_us(clock) - began_us);
}

/* In a crowd something has always just happened, and a tick looks at every client that waits. A rest lets news gather.
 */
void server_wait(server *self) {
    size_t count = self->parts.keys.client_count;
    int rest_ms = (int)MIN((count >= CROWD_CLIENTS) + self->waiter_count / WAITERS_PER_REST_MS, BUSY_TICK_MS);
    if (rest_ms) clock_sleep_ms(rest_ms);
    waker_wait(self->desc.wake, NULL, 0, count ? BUSY_TICK_MS - rest_ms : EMPTY_TICK_MS);
}
