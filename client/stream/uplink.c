#include "stream/uplink.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/memory.h"
#include "net/message_queue.h"
#include "stream/pending_requests.h"
#include "stream/replica.h"
#include "stream/tree_feed.h"

/* Each client adds its own share of the spread, so that a crowd does not come back in the same instant. */
enum { FIRST_RETRY_MS = 100, RETRY_MS = 2000, RETRY_SPREAD_MS = 500 };
enum { MAX_EVENTS_A_TICK = 4096 }; /* a tick must end under a flood too, since it may run inside terrane_poll */

struct uplink {
    uplink_desc desc;
    mailbox *post;
    thread *runner;
    inbox news;
    disk_cache *disk;
    replica *pages;
    tree_feed objects;
    pending_requests requests;

    /* Set by the first welcome. */
    bool knows_server;
    uint64_t world_id;

    /* Of this connection, or the attempt at one. */
    uint64_t retry_at_ms, connected_ms;
    session *server; /* NULL until the transport has connected */
    bool is_welcomed, peer_is_gone, has_uploaded;
    buffer early_pieces, early_syncs; /* each lane can overtake the other: the welcome, and the pages before a sync */
};

uplink *uplink_create(const uplink_desc *desc, mailbox *post, uint64_t now_ms) {
    uplink *self = memory_alloc(1, sizeof *self);
    self->desc = *desc;
    self->post = post;
    if (desc->connect_s == 0) self->desc.connect_s = CONNECT_TIMEOUT_MS / 1000.0;
    self->news.link.offline_since_ms = now_ms;
    self->retry_at_ms = now_ms + CONNECT_TIMEOUT_MS;
    self->disk = disk_cache_create(&desc->disk, post->network_wake);
    self->pages = replica_create(&self->news, self->disk);
    self->objects = (tree_feed){.news = &self->news, .disk = self->disk};
    self->requests = (pending_requests){.news = &self->news, .disk = self->disk};
    return self;
}

static void end_session(uplink *self) {
    replica_detach(self->pages);
    tree_feed_detach(&self->objects);
    buffer_free(&self->early_pieces);
    buffer_free(&self->early_syncs);
    if (!self->server) return;
    self->news.link.bytes_sent += session_get_counters(self->server).bytes_sent;
    self->news.link.bytes_received += session_get_counters(self->server).bytes_received;
    session_destroy(self->server);
    self->server = NULL;
    self->is_welcomed = self->peer_is_gone = false;
}

void uplink_destroy(uplink *self) {
    self->post->is_closing = true;
    waker_ring(self->post->network_wake);
    if (self->runner) thread_join(self->runner);
    /* A goodbye takes a round trip. Without one, the server would keep unused uploads as it does over a break. */
    if (self->server && !self->peer_is_gone && self->has_uploaded) session_say_goodbye(self->server, STATUS_OK, "");
    end_session(self);
    replica_destroy(self->pages);
    pending_requests_free(&self->requests);
    disk_cache_destroy(self->disk);
    inbox_free(&self->news);
    known_server_free(&self->desc.expected);
    self->desc.network->destroy(self->desc.network);
    free(self);
}

/* Nothing but HELLO has left yet, so another world at the address gets no edit. */
static status take_welcome(uplink *self, const message *welcome, fault *why) {
    const public_key *key = session_remote_key(self->server);
    if (self->is_welcomed) return FAIL(why, STATUS_MALFORMED, "the server sent a second welcome");
    if (self->knows_server && welcome->welcome.world_id != self->world_id)
        return FAIL(why, STATUS_DENIED, "the server now serves another world; connect again to join that one");
    self->news.link.reconnections += self->knows_server;
    if (!self->knows_server) known_server_remember(&self->desc.expected, key);
    self->knows_server = self->is_welcomed = true;
    self->desc.is_invited = false;
    self->news.link.server_key = *key;
    self->world_id = welcome->welcome.world_id;
    disk_cache_set_source(self->disk, key, welcome->welcome.world_id);
    message_queue_push(&self->news.messages, welcome);
    replica_attach(self->pages, self->server);
    tree_feed_attach(&self->objects, self->server, &welcome->welcome);
    wire_reader in = wire_open(buffer_bytes(&self->early_pieces));
    for (message next; message_queue_next(&in, &next);) TRY(tree_feed_receive(&self->objects, &next, why));
    buffer_free(&self->early_pieces);
    return STATUS_OK;
}

static status keep(buffer *queue, const message *received, fault *why) {
    message_queue_push(queue, received);
    if (queue->size <= CLIENT_MAX_WAITING_BYTES) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "the server sends messages that wait for data that never arrives");
}

static status handle(void *context, const message *received, fault *why) {
    uplink *self = context;
    if (self->post->is_closing) return STATUS_OK; /* a flood must not hold up the caller's leaving */
    if (received->type == MESSAGE_GOODBYE) {
        self->peer_is_gone = true;
        return FAIL(why, received->goodbye.code == STATUS_NETWORK ? STATUS_NETWORK : STATUS_DENIED, "%s",
                    received->goodbye.reason);
    }
    if (received->type == MESSAGE_WELCOME) return take_welcome(self, received, why);
    if (!self->is_welcomed && received->type == MESSAGE_MISSION) return keep(&self->early_pieces, received, why);
    if (!self->is_welcomed) return FAIL(why, STATUS_MALFORMED, "the server's first message must be a welcome");
    switch (received->type) {
    case MESSAGE_PAGE:
    case MESSAGE_KEPT:
    case MESSAGE_DELTA:
    case MESSAGE_CHECKED:
        return replica_receive(self->pages, received, why);
    case MESSAGE_MISSION:
    case MESSAGE_CHANGE:
        return tree_feed_receive(&self->objects, received, why);
    case MESSAGE_SYNCED:
        return keep(&self->early_syncs, received, why);
    case MESSAGE_DONE:
    case MESSAGE_DATA:
        return pending_requests_take_answer(&self->requests, received, why);
    case MESSAGE_DAMAGE:
    case MESSAGE_PEOPLE:
    case MESSAGE_CHAT:
    case MESSAGE_STANDING:
        message_queue_push(&self->news.messages, received);
        return STATUS_OK;
    default:
        return FAIL(why, STATUS_MALFORMED, "message %d is not one that a server sends", received->type);
    }
}

static void start_session(uplink *self, uint64_t now_ms) {
    self->connected_ms = now_ms;
    self->server = session_create(&(session_desc){.network = self->desc.network,
                                                  .is_client = true,
                                                  .own = &self->desc.key,
                                                  .handle = handle,
                                                  .context = self,
                                                  .expected = &self->desc.expected});
    session_send(self->server, &(message){.type = MESSAGE_HELLO,
                                          .hello = {self->desc.client_id, .name = self->desc.name,
                                                    .secret = {self->desc.secret,
                                                               self->desc.is_invited ? sizeof self->desc.secret : 0}}});
}

static status receive(uplink *self, uint64_t now_ms, fault *why) {
    transport *network = self->desc.network;
    transport_event event;
    for (int taken = 0; taken < MAX_EVENTS_A_TICK && network->poll(network, &event); taken++) {
        if (event.kind == TRANSPORT_CONNECTED && !self->server) start_session(self, now_ms);
        if (event.kind == TRANSPORT_PACKET && self->server) {
            TRY(session_receive(self->server, event.how, event.packet, why));
        }
        if (event.kind == TRANSPORT_LOST && self->server) {
            self->peer_is_gone = true;
            return FAIL(why, event.refusal == REFUSAL_DISMISSED ? STATUS_DENIED : STATUS_NETWORK, "%s",
                        transport_refusal_text(event.refusal));
        }
    }
    if (!self->knows_server && !self->server &&
        (double)(now_ms - self->news.link.offline_since_ms) >= self->desc.connect_s * 1000) {
        return FAIL(why, STATUS_NETWORK,
                    "no server answers; check that terrane-server runs there, and that UDP gets through");
    }
    if (self->server && !self->is_welcomed && now_ms - self->connected_ms >= HANDSHAKE_TIMEOUT_MS) {
        return FAIL(why, STATUS_NETWORK, "the server does not finish the handshake");
    }
    if (self->server &&
        session_backlog_bytes(self->server, LANE_CONTROL) + session_backlog_bytes(self->server, LANE_BULK) >
            CLIENT_MAX_BACKLOG_BYTES) {
        return FAIL(why, STATUS_NETWORK, "the server does not take what is sent to it");
    }
    return STATUS_OK;
}

static void release_syncs(uplink *self) {
    wire_reader in = wire_open(buffer_bytes(&self->early_syncs));
    size_t left = in.rest.size;
    uint64_t arrived = session_get_counters(self->server).bulk_received;
    for (message next; message_queue_next(&in, &next) && next.synced.bulk_count <= arrived; left = in.rest.size) {
        pending_requests_take_answer(&self->requests, &next, &(fault){{0}}); /* it has no data to refuse */
    }
    buffer_remove_front(&self->early_syncs, self->early_syncs.size - left);
}

static void take_outgoing(uplink *self) {
    SCOPED(buffer) taken = mailbox_take_outgoing(self->post);
    wire_reader in = wire_open(buffer_bytes(&taken));
    for (message next; message_queue_next(&in, &next);) {
        self->has_uploaded |= next.type == MESSAGE_UPLOAD;
        if (next.type == MESSAGE_WANT || next.type == MESSAGE_DROP)
            replica_take_outgoing(self->pages, &next);
        else if (next.type == MESSAGE_MISSION)
            tree_feed_take_own(&self->objects, &next.mission);
        else if (next.type == MAILBOX_VERIFY)
            replica_verify(self->pages, next.request);
        else if (next.type != MESSAGE_PRESENCE)
            pending_requests_add(&self->requests, &next);
        else if (self->is_welcomed)
            session_send(self->server, &next);
    }
}

static void take_found(uplink *self) {
    bytes content;
    for (message asked; disk_cache_next(self->disk, &asked, &content);) {
        if (asked.type == MESSAGE_WANT) replica_take_found(self->pages, &asked.want, content);
        if (asked.type == MESSAGE_OBJECTS) tree_feed_take_found(&self->objects, content);
        if (asked.type == MESSAGE_FETCH) pending_requests_take_found(&self->requests, &asked, content);
    }
}

/* Requests wait for the objects, so that an edit is never confirmed before the caller can see it. */
static void exchange(uplink *self, uint64_t now_ms) {
    if (self->knows_server) {
        take_outgoing(self);
        take_found(self);
        disk_cache_tick(self->disk, now_ms);
    }
    if (self->is_welcomed && self->objects.number) {
        self->news.link.state = TERRANE_READY;
        release_syncs(self);
        replica_advance(self->pages);
        pending_requests_send(&self->requests, self->server, replica_is_watched(self->pages));
    } else if (self->is_welcomed && self->news.link.state == TERRANE_CONNECTING) {
        self->news.link.state = TERRANE_LOADING;
    }
    if (self->server) session_flush(self->server);
}

static void part(uplink *self, status code, const fault *why) {
    if (self->server && !self->peer_is_gone) session_say_goodbye(self->server, code, why->text);
    end_session(self);
}

static void close_with(uplink *self, status code, const fault *why) {
    part(self, code, why);
    self->news.link.state = TERRANE_CLOSED;
    self->news.link.code = code;
    fault_write(&self->news.link.reason, "%s %s: %s", self->knows_server ? "disconnected from" : "cannot connect to",
                self->desc.address.text, why->text);
}

static void plan_retry(uplink *self, uint64_t from_ms) {
    self->retry_at_ms = from_ms + self->desc.client_id % RETRY_SPREAD_MS;
}

static void take_failure(uplink *self, status code, const fault *why, uint64_t now_ms) {
    if (code != STATUS_NETWORK || !self->knows_server || !(self->desc.reconnect_s > 0)) {
        close_with(self, code, why);
        return;
    }
    if (self->is_welcomed) {
        self->news.link.offline_since_ms = now_ms;
        self->news.link.reason = *why;
        if (self->news.link.state == TERRANE_READY) self->news.link.state = TERRANE_RECONNECTING;
        pending_requests_note_break(&self->requests);
    }
    part(self, code, why);
    plan_retry(self, now_ms + FIRST_RETRY_MS);
}

static void keep_trying(uplink *self, uint64_t now_ms) {
    if (self->knows_server && (double)(now_ms - self->news.link.offline_since_ms) >= self->desc.reconnect_s * 1000) {
        fault why;
        fault_write(&why, "%s; gave up reconnecting after %g s", self->news.link.reason.text, self->desc.reconnect_s);
        close_with(self, STATUS_NETWORK, &why);
    } else if (!self->server && now_ms >= self->retry_at_ms) {
        self->desc.network->reconnect(self->desc.network);
        plan_retry(self, now_ms + RETRY_MS);
    }
}

static bool deliver(uplink *self, uint64_t now_ms) {
    link_report report = self->news.link;
    session_counters open = self->server ? session_get_counters(self->server) : (session_counters){0};
    report.now_ms = now_ms;
    report.bytes_sent += open.bytes_sent;
    report.bytes_received += open.bytes_received;
    report.is_offline = self->knows_server && !self->is_welcomed;
    report.disk_trouble = *disk_cache_trouble(self->disk);
    return mailbox_deliver(self->post, &self->news, &report);
}

void uplink_tick(uplink *self, uint64_t now_ms) {
    transport *network = self->desc.network;
    const terrane_state *state = &self->news.link.state;
    if (*state == TERRANE_CLOSED) {
        for (transport_event event; network->poll(network, &event);) continue; /* lets the parting finish */
        return;
    }
    fault why;
    status result = receive(self, now_ms, &why);
    if (result != STATUS_OK) take_failure(self, result, &why, now_ms);
    if (*state != TERRANE_CLOSED && !self->is_welcomed) keep_trying(self, now_ms);
    if (*state != TERRANE_CLOSED) exchange(self, now_ms);
    if (!deliver(self, now_ms) && *state != TERRANE_CLOSED) {
        close_with(self, STATUS_LIMIT, &(fault){"news arrive faster than this program polls for them"});
        deliver(self, now_ms);
    }
    network->flush(network);
}

void uplink_idle(uplink *self, waker *wake, int timeout_ms) {
    uplink_tick(self, clock_ms());
    self->desc.network->wait(self->desc.network, wake, timeout_ms);
}

static void run(void *context) {
    uplink *self = context;
    while (!self->post->is_closing) uplink_idle(self, self->post->network_wake, NETWORK_TICK_MS);
}

void uplink_start_thread(uplink *self) {
    self->runner = thread_start(run, self);
}
