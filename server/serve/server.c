#include "serve/server_state.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"

#define BYTES_PER_MBIT 125000
enum { BUSY_TICK_MS = 5, EMPTY_TICK_MS = 100, CONNECTIONS_PER_REST_MS = 300 };

server *server_create(const server_desc *desc, uint64_t now_ms) {
    server *self = memory_alloc(1, sizeof *self);
    self->desc = *desc;
    self->now_ms = self->started_ms = now_ms;
    self->budget.bytes_per_s = desc->max_mbit_per_s * BYTES_PER_MBIT;
    self->edits = journal_create(&(journal_desc){.target = desc->served,
                                                 .threaded = desc->thread_count > 0,
                                                 .wake = desc->wake,
                                                 .settled = editing_settled,
                                                 .context = self});
    self->imports = importer_create(
        &(importer_desc){desc->served->file, desc->thread_count > 0, desc->wake, editing_import_done, self});
    self->cache = page_cache_create(&(page_cache_desc){
        .source = desc->served,
        .edits = self->edits,
        .budget_bytes = desc->cache_bytes ? desc->cache_bytes : PAGE_CACHE_BYTES,
        .thread_count = desc->thread_count,
        .wake = desc->wake,
        .updated = watcher_tell_all,
    });
    return self;
}

static void open_connection(server *self, uint32_t peer) {
    connection *opened = self->by_peer[peer] = memory_alloc(1, sizeof *opened);
    *opened = (connection){.host = self, .id = ++self->last_id, .peer = peer, .opened_ms = self->now_ms};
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

/* Without a reason, it is the peer that has gone. After STATUS_NETWORK a client may come back. */
static void close_connection(server *self, connection *closed, status code, const char *reason) {
    if (reason) {
        session_say_goodbye(closed->talk, code, reason);
        log_line(LOG_INFO, "disconnected %s: %s", *closed->name ? closed->name : "a client", reason);
    } else if (closed->pages) {
        log_line(LOG_INFO, "%s left", closed->name);
    }
    self->departed_bytes_sent += session_get_counters(closed->talk).bytes_sent;
    self->departed_bytes_received += session_get_counters(closed->talk).bytes_received;
    self->people_have_changed |= closed->has_presence;
    editing_forget(closed);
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
    journal_destroy(self->edits);
    LIST_FOR_EACH (node, &self->connections) {
        close_connection(self, node->item, STATUS_NETWORK, "the server is shutting down");
    }
    importer_destroy(self->imports);
    page_cache_destroy(self->cache);
    map_free(&self->by_id, NULL);
    buffer_free(&self->packed_objects);
    buffer_free(&self->packed_outline);
    free(self);
}

static void take_event(server *self, const transport_event *event) {
    connection *known = self->by_peer[event->peer];
    if (known && event->kind != TRANSPORT_PACKET) close_connection(self, known, STATUS_NETWORK, NULL);
    if (event->kind == TRANSPORT_CONNECTED) open_connection(self, event->peer);
    if (!known || event->kind != TRANSPORT_PACKET) return;
    fault why;
    status result = session_receive(known->talk, event->how, event->packet, &why);
    if (result != STATUS_OK) close_connection(self, known, result, why.text);
}

static void serve_connection(server *self, connection *served) {
    if (!served->pages && self->now_ms - served->opened_ms > HANDSHAKE_TIMEOUT_MS) {
        close_connection(self, served, STATUS_NETWORK, "the handshake took too long");
    } else if (session_backlog_bytes(served->talk, LANE_CONTROL) > CONNECTION_MAX_BACKLOG_BYTES) {
        close_connection(self, served, STATUS_NETWORK, "it has fallen too far behind");
    } else if (served->pages) {
        fault why;
        status result = connection_serve(served, &why);
        if (result != STATUS_OK) close_connection(self, served, result, why.text);
    }
}

/* What is urgent leaves first. Then the connections send a piece each in turn, and go to the back of the line, so a
 * budget that runs out in this tick goes on fairly in the next. */
static void send_in_turns(server *self) {
    uint64_t now_us = self->desc.network->now_us(self->desc.network);
    rate_limit_advance(&self->budget, now_us);
    connection *line[SERVER_MAX_CLIENTS];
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

void server_tick(server *self, uint64_t now_ms) {
    transport *network = self->desc.network;
    self->now_ms = now_ms;
    for (transport_event event; network->poll(network, &event);) take_event(self, &event);
    importer_tick(self->imports);
    journal_tick(self->edits);
    editing_tick(self);
    people_tick(self);
    page_cache_collect(self->cache);

    /* Whoever was sent nothing for longest is first in line, also for the workers. */
    LIST_FOR_EACH (node, &self->connections) {
        serve_connection(self, node->item);
    }
    /* After the clients, so that a page that is edited without pause still gets a turn at being packed for them. */
    page_cache_flush(self->cache, now_ms);
    send_in_turns(self);
    network->flush(network);
}

/* A tick looks at every connection, however little has happened. In a crowd something has always happened, and ticks
 * without a rest between them would take a whole core from the workers. */
void server_wait(const server *self) {
    size_t count = self->connections.count;
    int rest_ms = (int)MIN(count / CONNECTIONS_PER_REST_MS, BUSY_TICK_MS);
    if (rest_ms) clock_sleep_ms(rest_ms);
    self->desc.network->wait(self->desc.network, self->desc.wake, count ? BUSY_TICK_MS - rest_ms : EMPTY_TICK_MS);
}
