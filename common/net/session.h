/* One sealed conversation with one peer: versions, the handshake, then messages on two lanes. Each message
 * arrives whole, once, and in order within its lane. The control lane overtakes the bulk lane. */
#pragma once

#include "net/known_server.h"
#include "net/lane.h"
#include "net/rate_limit.h"
#include "net/transport.h"

typedef struct session session;

typedef struct session_desc {
    transport *network;
    uint32_t peer;
    bool is_client;
    const identity *own;

    /* Called from session_receive. `received` is valid during the call; a failure ends the session. */
    status (*handle)(void *context, const message *received, fault *why);
    void *context;

    double max_bytes_per_s;   /* on the wire; 0 for no limit */
    rate_limit *shared_limit; /* optional; the caller advances it, and it outlives the session */

    const identity *ephemeral;    /* for tests of exact bytes; otherwise NULL */
    const known_server *expected; /* optional, for a client; any other server learns neither its key nor a message */
} session_desc;

typedef struct session_counters {
    uint64_t bytes_sent, bytes_received; /* as handed to and taken from the transport, without signs of life */
    uint64_t bulk_received;              /* whole messages */
} session_counters;

/* For a peer that has just connected. A client's session speaks first. */
session *session_create(const session_desc *desc);
void session_destroy(session *self);

/* The packet may be hostile. After a failure, only session_say_goodbye and session_destroy are left to call. */
status session_receive(session *self, delivery how, bytes packet, fault *why);

/* Messages may be queued at any time. They leave when the handshake is done, as fast as the link takes them. */
void session_send(session *self, const message *sent);

/* As message_encode gives it, on either lane. One on the control lane that is unhurried may wait up to 200 ms for
 * others to share its datagram, which is what costs. */
void session_send_encoded(session *self, lane_id id, bytes sent, bool is_unhurried);

/* 0 once the lane holds all that the next tick can send. What the caller keeps back until then can still be
 * cancelled or overtaken. */
size_t session_room_bytes(const session *self, lane_id id);

/* Sends what is due. Call it every tick, and at least every 10 ms while there is a backlog. It gives a peer up that has
 * been silent for too long, and the transport then reports it as lost. */
void session_flush(session *self);

/* Until this time a flush may be left out, unless something is sent or received. */
uint64_t session_due_us(const session *self, uint64_t now_us);

/* The same in two steps, for sessions that take turns at a shared limit: what is urgent, and then one piece a call,
 * each for as long as the last call has returned true. */
bool session_flush_urgent(session *self, uint64_t now_us);
bool session_send_piece(session *self, uint64_t now_us);

/* Gives the peer the reason, if the handshake got that far and it is not far behind, and drops it. */
void session_say_goodbye(session *self, status code, const char *reason);

/* Queued here, and in flight. */
size_t session_backlog_bytes(const session *self, lane_id id);

/* About what else it holds: messages that have not come whole, and a record of each piece that is under way. */
size_t session_held_bytes(const session *self);

/* Known once a message has been handled. */
const public_key *session_remote_key(const session *self);

session_counters session_get_counters(const session *self);
