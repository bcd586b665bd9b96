#include "gateway/sessions.h"

#include "base/list.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "net/allowance.h"
#include "net/session.h"

#include <stdio.h>

#define STRANGER_LOG_TERMS ((allowance_terms){20, 1})
#define MESSAGE_TERMS ((allowance_terms){MESSAGES_AT_ONCE, MESSAGES_PER_S})
enum { IDLE_US = 100000 };

_Static_assert(MESSAGE_TYPE_COUNT <= 128, "the first byte of a message is its type");

typedef struct peer_session {
    connection link; /* first, so that a record leads back here */
    sessions *all;
    list_node node; /* the oldest first; it stays there until it is released */
    uint32_t peer;
    session *talk; /* NULL once it is closed */
    uint64_t opened_us, pushed_bytes[LANE_COUNT];
    session_counters counted;
    allowance messages;
    bool has_spoken;
} peer_session;

struct sessions {
    const gateway_desc *desc;
    handoff *inbound, *outbound;
    list held;
    uint64_t now_us;
    rate_limit budget;
    allowance log_of_strangers;
    _Atomic uint64_t open_count, refused, bytes_sent, bytes_received;

    /* A tick reads only the times, and so passes over idle sessions at almost no cost. */
    uint32_t peer_end, first_in_turn;
    peer_session *by_peer[TRANSPORT_MAX_PEERS];
    uint64_t due_us[TRANSPORT_MAX_PEERS];
};

sessions *sessions_create(const gateway_desc *desc, handoff *inbound, handoff *outbound) {
    sessions *self = memory_alloc(1, sizeof *self);
    self->desc = desc;
    self->inbound = inbound;
    self->outbound = outbound;
    self->budget.bytes_per_s = desc->max_bytes_per_s;
    return self;
}

/* Anyone can cause these, so a flood of them shows only in the counters. */
static void note_refusal(sessions *self, const char *address, const char *reason) {
    self->refused++;
    bool is_rare = allowance_take(&self->log_of_strangers, STRANGER_LOG_TERMS, self->now_us / 1000);
    log_line(is_rare ? LOG_INFO : LOG_DEBUG, "refused %s: %s", address ? address : "a client", reason);
}

/* Tells the serving thread how the session stands. True if that has been waiting for the room that there now is. */
static bool publish(sessions *self, peer_session *each) {
    connection *link = &each->link;
    for (lane_id id = 0; id < LANE_COUNT; id++)
        link->settled_bytes[id] = each->pushed_bytes[id] - session_backlog_bytes(each->talk, id);
    link->held_bytes = session_held_bytes(each->talk);
    size_t room_bytes = session_room_bytes(each->talk, LANE_BULK);
    link->room_end = each->pushed_bytes[LANE_BULK] + room_bytes;
    session_counters now = session_get_counters(each->talk);
    self->bytes_sent += now.bytes_sent - each->counted.bytes_sent;
    self->bytes_received += now.bytes_received - each->counted.bytes_received;
    each->counted = now;
    return room_bytes && link->wants_room && atomic_exchange(&link->wants_room, false);
}

static void release(peer_session *closed) {
    list_remove(&closed->node);
    free(closed);
}

/* Without a reason, it is the peer that has gone. */
static void close_session(sessions *self, peer_session *closed, status code, const char *reason) {
    if (code == STATUS_OK)
        self->desc->network->drop(self->desc->network, closed->peer, REFUSAL_NONE);
    else if (reason)
        session_say_goodbye(closed->talk, code, reason);
    if (reason && !closed->link.is_admitted) note_refusal(self, closed->link.address, reason);
    publish(self, closed);
    session_destroy(closed->talk);
    closed->talk = NULL;
    self->by_peer[closed->peer] = NULL;
    self->due_us[closed->peer] = UINT64_MAX;
    self->open_count--;
    if (closed->has_spoken)
        handoff_add(self->inbound, &closed->link, RECORD_CLOSED,
                    &(message){MESSAGE_GOODBYE, .goodbye = {code, reason}});
    else
        release(closed);
}

static status pass_on(void *context, const message *received, fault *why) {
    peer_session *from = context;
    if (!allowance_take(&from->messages, MESSAGE_TERMS, from->all->now_us / 1000))
        return FAIL(why, STATUS_LIMIT, "a client may send at most %d messages a second", MESSAGES_PER_S);
    if (!from->has_spoken) from->link.key = *session_remote_key(from->talk);
    from->has_spoken = true;
    handoff_add(from->all->inbound, &from->link, RECORD_MESSAGE, received);
    return STATUS_OK;
}

/* Strangers who never join must not keep others out. */
static void make_room(sessions *self) {
    LIST_FOR_EACH (node, &self->held) {
        const peer_session *each = node->item;
        if (!each->talk || each->link.is_admitted) continue;
        self->desc->network->give_up(self->desc->network, each->peer);
        return;
    }
}

static void open_session(sessions *self, const transport_event *event) {
    if (event->is_nearly_full) make_room(self);
    peer_session *opened = self->by_peer[event->peer] = memory_alloc(1, sizeof *opened);
    *opened = (peer_session){.link = {self->outbound, .all_queued_bytes = self->desc->queued_bytes},
                             .all = self,
                             .peer = event->peer,
                             .opened_us = self->now_us};
    snprintf(opened->link.address, sizeof opened->link.address, "%s", event->address ? event->address : "a client");
    log_line(LOG_DEBUG, "%s is connecting", opened->link.address);
    opened->talk =
        session_create(&(session_desc){self->desc->network, event->peer, .own = &self->desc->key, pass_on, opened,
                                       self->desc->max_connection_bytes_per_s, .shared_limit = &self->budget});
    list_append(&self->held, &opened->node, opened);
    self->peer_end = MAX(self->peer_end, event->peer + 1);
    self->due_us[event->peer] = 0;
    self->open_count++;
}

static void take_packet(sessions *self, peer_session *from, const transport_event *event) {
    fault why;
    status result = session_receive(from->talk, event->how, event->packet, &why);
    if (result == STATUS_OK && !from->link.is_admitted &&
        session_get_counters(from->talk).bytes_received > STRANGER_MAX_BYTES)
        result = FAIL(&why, STATUS_LIMIT, "a client may send at most %zu bytes before its hello", STRANGER_MAX_BYTES);
    self->due_us[event->peer] = 0;
    if (result != STATUS_OK)
        close_session(self, from, result, why.text);
    else if (!self->desc->threaded)
        publish(self, from); /* so that this very tick can use the room that an ack has made */
}

void sessions_receive(sessions *self) {
    transport *network = self->desc->network;
    self->now_us = network->now_us(network);
    for (transport_event event; network->poll(network, &event);) {
        peer_session *known = self->by_peer[event.peer];
        if (known && event.kind == TRANSPORT_PACKET) take_packet(self, known, &event);
        if (known && event.kind != TRANSPORT_PACKET) close_session(self, known, STATUS_NETWORK, NULL);
        if (event.kind == TRANSPORT_CONNECTED) open_session(self, &event);
        if (event.kind == TRANSPORT_TURNED_AWAY)
            note_refusal(self, event.address, transport_refusal_text(event.refusal));
    }
}

static void take_records(sessions *self) {
    handoff_take(self->outbound);
    for (record next; handoff_next(self->outbound, &next);) {
        peer_session *to = (peer_session *)next.link;
        message goodbye;
        if (next.kind == RECORD_RELEASE) {
            release(to);
        } else if (to->talk && next.kind == RECORD_CLOSED && message_decode(next.encoded, &goodbye)) {
            close_session(self, to, goodbye.goodbye.code, goodbye.goodbye.reason);
        } else if (to->talk) {
            lane_id id = message_rows[next.encoded.data[0]].lane;
            size_t before = session_backlog_bytes(to->talk, id);
            session_send_encoded(to->talk, id, next.encoded, next.kind == RECORD_UNHURRIED);
            to->pushed_bytes[id] += session_backlog_bytes(to->talk, id) - before;
            uint64_t *due_us = &self->due_us[to->peer];
            *due_us = next.kind == RECORD_MESSAGE ? 0 : MIN(*due_us, session_due_us(to->talk, self->now_us));
        }
    }
}

void sessions_destroy(sessions *self, const char *reason) {
    take_records(self);
    LIST_FOR_EACH (node, &self->held) {
        if (((peer_session *)node->item)->talk) close_session(self, node->item, STATUS_NETWORK, reason);
    }
    while (self->held.count) release(list_first(&self->held));
    free(self);
}

/* False if it has been closed. */
static bool may_stay(sessions *self, peer_session *each) {
    const char *reason = NULL;
    if (!each->link.is_admitted && (self->now_us - each->opened_us) / 1000 > HANDSHAKE_TIMEOUT_MS)
        reason = "the handshake took too long";
    if (session_backlog_bytes(each->talk, LANE_CONTROL) > CONNECTION_MAX_BACKLOG_BYTES)
        reason = "it has fallen too far behind";
    if (reason) close_session(self, each, STATUS_NETWORK, reason);
    return !reason;
}

/* What is urgent leaves first. Then the sessions send a piece each in turn, and the next tick begins after the last
 * that sent one, so a budget that runs out goes on fairly. */
static void send_in_turns(sessions *self, peer_session *const *due, size_t due_count) {
    peer_session *line[TRANSPORT_MAX_PEERS];
    size_t count = 0;
    for (size_t i = 0; i < due_count; i++) {
        if (session_flush_urgent(due[i]->talk, self->now_us)) line[count++] = due[i];
    }
    self->budget.sharers = count;
    for (size_t kept = 0; count; count = kept, kept = 0) {
        for (size_t i = 0; i < count; i++) {
            if (!session_send_piece(line[i]->talk, self->now_us)) continue;
            self->first_in_turn = line[i]->peer + 1;
            line[kept++] = line[i];
        }
    }
}

int sessions_send(sessions *self) {
    transport *network = self->desc->network;
    self->now_us = network->now_us(network);
    take_records(self);
    rate_limit_advance(&self->budget, self->now_us);
    peer_session *due[TRANSPORT_MAX_PEERS];
    size_t count = 0;
    for (uint32_t i = 0, peer = self->first_in_turn; i < self->peer_end; i++, peer++) {
        if (peer == self->peer_end) peer = 0;
        if (self->due_us[peer] <= self->now_us && self->by_peer[peer] && may_stay(self, self->by_peer[peer]))
            due[count++] = self->by_peer[peer];
    }
    send_in_turns(self, due, count);
    bool has_made_room = false;
    for (size_t i = 0; i < count; i++) {
        self->due_us[due[i]->peer] = session_due_us(due[i]->talk, self->now_us);
        has_made_room |= publish(self, due[i]);
    }
    if (has_made_room) waker_ring(self->desc->has_events);
    network->flush(network);
    uint64_t next_us = self->now_us + IDLE_US;
    for (uint32_t peer = 0; peer < self->peer_end; peer++) next_us = MIN(next_us, self->due_us[peer]);
    return (int)((MAX(next_us, self->now_us) - self->now_us) / 1000);
}

gateway_counters sessions_get_counters(const sessions *self) {
    return (gateway_counters){self->open_count, self->refused, self->bytes_sent, self->bytes_received};
}
