#include "serve/server_state.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/shared.h"

#include <stdio.h>

#define BYTES_PER_MBIT 125000
#define STRANGER_LOG_TERMS ((allowance_terms){20, 1})
enum { BUSY_TICK_MS = 5, EMPTY_TICK_MS = 100, CONNECTIONS_PER_REST_MS = 300 };

server *server_create(const server_desc *desc, uint64_t now_ms, fault *why) {
    server *self = memory_alloc(1, sizeof *self);
    self->desc = *desc;
    self->now_ms = self->started_ms = now_ms;
    self->budget.bytes_per_s = desc->max_mbit_per_s * BYTES_PER_MBIT;
    self->committed = snapshot_retain(&desc->served->now);
    self->cache = page_cache_create(&(page_cache_desc){
        .source = &self->committed,
        .budget_bytes = desc->cache_bytes ? desc->cache_bytes : PAGE_CACHE_BYTES,
        .thread_count = desc->thread_count,
        .wake = desc->wake,
        .updated = watcher_tell_all,
        .salt = desc->salt,
    });
    sampling_start(self);
    counters_start(self);
    if (roster_load(self->committed.file, desc->thread_count > 0, desc->salt, &self->people, why) == STATUS_OK &&
        protection_load(&self->areas, self->committed.file, why) == STATUS_OK) {
        self->edits =
            authority_create(&(authority_desc){desc->served, desc->source, &self->areas, desc->thread_count > 0,
                                               desc->wake, desc->step_max_bytes, desc->salt});
        return self;
    }
    fault_prefix(why, "cannot read who may do what: ");
    server_destroy(self);
    return NULL;
}

void server_set_epoch(server *self, int64_t epoch_ms) {
    self->desc.epoch_ms = epoch_ms;
}

int64_t server_time_ms(const server *self) {
    return self->desc.epoch_ms + (int64_t)self->now_ms;
}

role server_rights_of(const server *self, const person *who) {
    if (who && who->granted.is_banned) return ROLE_NONE;
    return who && who->granted.rights != ROLE_NONE ? who->granted.rights : self->desc.guest_role;
}

void connection_dismiss(connection *self, status code, const char *literal) {
    if (self->dismissal) return;
    self->dismissal = literal;
    self->dismissal_code = code;
}

/* Anyone can cause these, so a flood of them shows only in the counters. */
static void note_refusal(server *self, const char *address, const char *reason) {
    self->tally.connections_refused++;
    bool is_rare = allowance_take(&self->log_of_strangers, STRANGER_LOG_TERMS, self->now_ms);
    log_line(is_rare ? LOG_INFO : LOG_DEBUG, "refused %s: %s", address ? address : "a client", reason);
}

static void open_connection(server *self, uint32_t peer, const char *address) {
    connection *opened = self->by_peer[peer] = memory_alloc(1, sizeof *opened);
    *opened = (connection){.host = self, .id = ++self->last_id, .peer = peer, .opened_ms = self->now_ms};
    snprintf(opened->address, sizeof opened->address, "%s", address ? address : "a client");
    log_line(LOG_DEBUG, "%s is connecting", opened->address);
    opened->talk = session_create(&(session_desc){.network = self->desc.network,
                                                  .peer = peer,
                                                  .own = &self->desc.key,
                                                  .handle = requests_handle,
                                                  .context = opened,
                                                  .max_bytes_per_s = self->desc.max_client_mbit_per_s * BYTES_PER_MBIT,
                                                  .shared_limit = &self->budget});
    list_append(&self->connections, &opened->node, opened);
    map_put(&self->by_id, opened->id, opened);
}

/* Without a reason, it is the peer that has gone, and with STATUS_OK it has said so. After STATUS_NETWORK a client may
 * come back. */
static void close_connection(server *self, connection *closed, status code, const char *reason) {
    if (code == STATUS_OK)
        self->desc.network->drop(self->desc.network, closed->peer);
    else if (reason)
        session_say_goodbye(closed->talk, code, reason);
    if (closed->who && reason && code != STATUS_OK)
        log_line(LOG_INFO, "disconnected %s: %s", closed->name.text, reason);
    else if (closed->who)
        log_line(LOG_INFO, "%s left", closed->name.text);
    else if (reason)
        note_refusal(self, closed->address, reason);
    self->tally.totals.bytes_sent += session_get_counters(closed->talk).bytes_sent;
    self->tally.totals.bytes_received += session_get_counters(closed->talk).bytes_received;
    self->people_have_changed |= closed->has_presence;
    if (closed->who)
        editing_note_departure(closed, code == STATUS_OK       ? DEPARTURE_FINAL
                                       : code == STATUS_DENIED ? DEPARTURE_BARRED
                                                               : DEPARTURE_BROKEN);
    if (closed->who) roster_leave(self->people, closed->who);
    self->joined_count -= closed->who != NULL;
    buffer_free(&closed->edits.requests);
    buffer_free(&closed->questions.requests);
    deferred_free(&closed->later);
    watcher_destroy(closed->pages);
    session_destroy(closed->talk);
    list_remove(&closed->node);
    map_remove(&self->by_id, closed->id);
    self->by_peer[closed->peer] = NULL;
    free(closed);
}

void server_destroy(server *self) {
    if (!self) return;
    if (self->edits) editing_pass_on(self, authority_destroy(self->edits));
    self->edits = NULL;
    sampling_stop(self);
    LIST_FOR_EACH (node, &self->connections) {
        close_connection(self, node->item, STATUS_NETWORK, "the server is shutting down");
    }
    roster_destroy(self->people);
    protection_free(&self->areas);
    page_cache_destroy(self->cache);
    snapshot_release(&self->committed);
    map_free(&self->by_id, NULL);
    shared_release(self->packed_objects);
    buffer_free(&self->packed_outline);
    free(self);
}

/* Strangers who never join must not keep others out. */
static void make_room(server *self) {
    const connection *oldest = NULL;
    LIST_FOR_EACH (node, &self->connections) {
        const connection *each = node->item;
        if (!each->who && (!oldest || each->id < oldest->id)) oldest = each;
    }
    if (oldest) self->desc.network->give_up(self->desc.network, oldest->peer);
}

static void shed_watches(server *self) {
    connection *greediest = NULL;
    LIST_FOR_EACH (node, &self->connections) {
        connection *each = node->item;
        if (each->who && (!greediest || watcher_count(each->pages) > watcher_count(greediest->pages))) greediest = each;
    }
    if (greediest)
        close_connection(self, greediest, STATUS_NETWORK, "clients watch too many pages, and this one the most");
}

static void take_event(server *self, const transport_event *event) {
    connection *known = self->by_peer[event->peer];
    if (known && event->kind != TRANSPORT_PACKET) close_connection(self, known, STATUS_NETWORK, NULL);
    if (event->kind == TRANSPORT_TURNED_AWAY)
        note_refusal(self, event->address, transport_refusal_text(event->refusal));
    if (event->kind == TRANSPORT_CONNECTED && self->connections.count >= SERVER_MAX_CLIENTS) make_room(self);
    if (event->kind == TRANSPORT_CONNECTED) open_connection(self, event->peer, event->address);
    if (!known || event->kind != TRANSPORT_PACKET) return;
    fault why;
    status result = session_receive(known->talk, event->how, event->packet, &why);
    if (result == STATUS_OK && !known->who && session_get_counters(known->talk).bytes_received > STRANGER_MAX_BYTES)
        result = FAIL(&why, STATUS_LIMIT, "a client may send at most %zu bytes before its hello", STRANGER_MAX_BYTES);
    if (result != STATUS_OK) close_connection(self, known, result, why.text);
    if (self->watching.watches > SERVER_MAX_WATCHES) shed_watches(self);
}

static void serve_connection(server *self, connection *served) {
    if (!served->who && self->now_ms - served->opened_ms > HANDSHAKE_TIMEOUT_MS)
        connection_dismiss(served, STATUS_NETWORK, "the handshake took too long");
    if (session_backlog_bytes(served->talk, LANE_CONTROL) > CONNECTION_MAX_BACKLOG_BYTES)
        connection_dismiss(served, STATUS_NETWORK, "it has fallen too far behind");
    if (served->dismissal)
        close_connection(self, served, served->dismissal_code, served->dismissal);
    else if (served->who)
        requests_serve(served);
}

/* Whoever has given the workers something to do goes to the back of the line, so that nobody keeps them to itself. */
static void serve_in_turns(server *self) {
    list_node *node = self->connections.first;
    for (size_t left = self->connections.count; left && node; left--) {
        connection *each = node->item;
        uint64_t id = each->id, jobs = page_cache_get_counters(self->cache).jobs;
        node = node->next;
        serve_connection(self, each);
        if (page_cache_get_counters(self->cache).jobs != jobs && (each = map_get(&self->by_id, id)))
            list_append(&self->connections, &each->node, each);
    }
}

/* What is urgent leaves first. Then the connections send a piece each in turn, and go to the back of the line, so a
 * budget that runs out in this tick goes on fairly in the next. */
static void send_in_turns(server *self) {
    uint64_t now_us = self->desc.network->now_us(self->desc.network);
    rate_limit_advance(&self->budget, now_us);
    connection *line[TRANSPORT_MAX_PEERS];
    size_t count = 0;
    LIST_FOR_EACH (node, &self->connections) {
        connection *each = node->item;
        if (session_flush_urgent(each->talk, now_us)) line[count++] = each;
    }
    self->budget.sharers = count;
    for (size_t kept = 0; count; count = kept, kept = 0) {
        for (size_t i = 0; i < count; i++) {
            if (!session_send_piece(line[i]->talk, now_us)) continue;
            list_append(&self->connections, &line[i]->node, line[i]);
            line[kept++] = line[i];
        }
    }
}

static void hear_authority(server *self) {
    editing_pass_on(self, authority_tick(self->edits, self->now_ms, server_time_ms(self)));
}

void server_tick(server *self, uint64_t now_ms) {
    transport *network = self->desc.network;
    self->now_ms = now_ms;
    uint64_t began_us = network->now_us(network);
    hear_authority(self);
    for (transport_event event; network->poll(network, &event);) take_event(self, &event);
    hear_authority(self);
    sampling_tick(self);
    people_tick(self);
    roster_tick(self->people, now_ms);
    page_cache_collect(self->cache);
    serve_in_turns(self);
    /* After the clients, so that a page that is edited without pause still gets a turn at being packed for them. */
    page_cache_flush(self->cache, now_ms);
    send_in_turns(self);
    network->flush(network);
    counters_note_tick(self, network->now_us(network) - began_us);
}

/* A tick looks at every connection, however little has happened. In a crowd something has always happened, and ticks
 * without a rest between them would take a whole core from the workers. Edits move on meanwhile, or each of their steps
 * would cost a tick. */
void server_wait(server *self) {
    size_t count = self->connections.count;
    int rest_ms = (int)MIN(count / CONNECTIONS_PER_REST_MS, BUSY_TICK_MS);
    for (int rested_ms = 0; rested_ms < rest_ms; rested_ms++) {
        hear_authority(self);
        page_cache_flush(self->cache, self->now_ms);
        clock_sleep_ms(1);
    }
    self->desc.network->wait(self->desc.network, self->desc.wake, count ? BUSY_TICK_MS - rest_ms : EMPTY_TICK_MS);
}
