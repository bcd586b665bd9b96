#include "stream/uplink.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "net/message_queue.h"
#include "stream/replica.h"

struct uplink {
    uplink_desc desc;
    uint64_t started_ms, connected_ms;
    session *server; /* NULL until the transport has connected */
    replica *pages;
    inbox news;
    bool welcomed, peer_is_gone;
    uint64_t trees_received;

    /* The control lane can overtake the bulk lane, so these wait for what they follow. */
    buffer early_changes, early_syncs;
};

uplink *uplink_create(const uplink_desc *desc, uint64_t now_ms) {
    uplink *self = memory_alloc(1, sizeof *self);
    self->desc = *desc;
    self->started_ms = now_ms;
    return self;
}

void uplink_destroy(uplink *self) {
    if (!self) return;
    replica_destroy(self->pages);
    session_destroy(self->server);
    inbox_free(&self->news);
    buffer_free(&self->early_changes);
    buffer_free(&self->early_syncs);
    free(self);
}

static status keep(buffer *queue, const message *received, fault *why) {
    message_queue_push(queue, received);
    if (queue->size <= CLIENT_MAX_WAITING_BYTES) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "the server sends messages that wait for data that never arrives");
}

static void release_syncs(uplink *self) {
    wire_reader in = wire_open(buffer_bytes(&self->early_syncs));
    size_t left = in.rest.size;
    uint64_t arrived = session_get_counters(self->server).bulk_received;
    for (message next; message_queue_next(&in, &next) && next.bulk_count <= arrived; left = in.rest.size) {
        message_queue_push(&self->news.messages, &next);
    }
    buffer_remove_front(&self->early_syncs, self->early_syncs.size - left);
}

/* A tree includes every change that was sent before it. */
static status take_change(uplink *self, const message *change, fault *why) {
    if (!self->trees_received || change->tree_count > self->trees_received)
        return keep(&self->early_changes, change, why);
    if (change->tree_count == self->trees_received) message_queue_push(&self->news.messages, change);
    return STATUS_OK;
}

static status take_tree(uplink *self, const message *tree, fault *why) {
    self->trees_received++;
    message_queue_push(&self->news.messages, tree);
    buffer early = self->early_changes;
    self->early_changes = (buffer){0};
    wire_reader in = wire_open(buffer_bytes(&early));
    status result = STATUS_OK;
    for (message next; result == STATUS_OK && message_queue_next(&in, &next);) result = take_change(self, &next, why);
    buffer_free(&early);
    return result;
}

static status handle(void *context, const message *received, fault *why) {
    uplink *self = context;
    switch (received->type) {
    case MESSAGE_PAGE:
    case MESSAGE_DELTA:
    case MESSAGE_CHECKED:
        return replica_receive(self->pages, received, why);
    case MESSAGE_SYNCED:
        return keep(&self->early_syncs, received, why);
    case MESSAGE_GOODBYE:
        self->peer_is_gone = true;
        return FAIL(why, STATUS_NETWORK, "%s", received->text);
    case MESSAGE_CHANGE:
        return take_change(self, received, why);
    case MESSAGE_WELCOME:
        self->welcomed = true;
        break;
    case MESSAGE_MISSION:
        return take_tree(self, received, why);
    case MESSAGE_DONE:
    case MESSAGE_DATA:
        break;
    default:
        return FAIL(why, STATUS_MALFORMED, "message %d is not one that a server sends", received->type);
    }
    message_queue_push(&self->news.messages, received);
    return STATUS_OK;
}

static void start_session(uplink *self, uint64_t now_ms) {
    self->connected_ms = now_ms;
    self->server = session_create(&(session_desc){
        .network = self->desc.network, .is_client = true, .own = &self->desc.key, .handle = handle, .context = self});
    self->pages = replica_create(self->server, &self->news);
    session_send(self->server, LANE_CONTROL,
                 &(message){.type = MESSAGE_HELLO, .client_id = self->desc.client_id, .text = self->desc.name});
}

static status receive(uplink *self, uint64_t now_ms, fault *why) {
    transport *network = self->desc.network;
    for (transport_event event; network->poll(network, &event);) {
        if (event.kind == TRANSPORT_CONNECTED && !self->server) start_session(self, now_ms);
        if (event.kind == TRANSPORT_PACKET && self->server) {
            TRY(session_receive(self->server, event.lane, event.packet, why));
        }
        if (event.kind == TRANSPORT_LOST) {
            self->peer_is_gone = true;
            return FAIL(why, STATUS_NETWORK, "the connection was lost");
        }
    }
    if (!self->server && now_ms - self->started_ms >= CONNECT_TIMEOUT_MS) {
        return FAIL(why, STATUS_NETWORK,
                    "no server answers; check that terrane-server runs there, and that UDP gets through");
    }
    if (self->server && !self->welcomed && now_ms - self->connected_ms >= HANDSHAKE_TIMEOUT_MS) {
        return FAIL(why, STATUS_NETWORK, "the server does not finish the handshake");
    }
    return STATUS_OK;
}

static void send_outgoing(uplink *self) {
    outbox taken = mailbox_take_outgoing(self->desc.post);
    wire_reader in = wire_open(buffer_bytes(&taken.messages));
    for (message next; message_queue_next(&in, &next);) {
        replica_note_outgoing(self->pages, &next);
        session_send(self->server, next.type == MESSAGE_UPLOAD ? LANE_BULK : LANE_CONTROL, &next);
    }
    if (taken.verify_request) replica_verify(self->pages, taken.verify_request);
    buffer_free(&taken.messages);
    session_flush(self->server);
}

static void close_with(uplink *self, const fault *why) {
    if (self->server && !self->peer_is_gone) session_say_goodbye(self->server, why->text);
    self->news.closed = true;
    fault_write(&self->news.reason, "%s %s: %s", self->welcomed ? "disconnected from" : "cannot connect to",
                self->desc.address, why->text);
    mailbox_deliver(self->desc.post, &self->news);
}

void uplink_tick(uplink *self, uint64_t now_ms) {
    transport *network = self->desc.network;
    if (self->news.closed) {
        for (transport_event event; network->poll(network, &event);) continue; /* lets the parting finish */
        return;
    }
    fault why;
    status result = receive(self, now_ms, &why);
    if (result == STATUS_OK && self->server) {
        release_syncs(self);
        send_outgoing(self);
        self->news.bytes_sent = session_get_counters(self->server).bytes_sent;
        self->news.bytes_received = session_get_counters(self->server).bytes_received;
        if (!mailbox_deliver(self->desc.post, &self->news)) {
            result = FAIL(&why, STATUS_LIMIT, "news arrive faster than this program polls for them");
        }
    }
    if (result != STATUS_OK) close_with(self, &why);
    network->flush(network);
}
