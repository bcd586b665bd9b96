/* One sealed conversation with one peer: versions, the handshake, then messages on two lanes. */
#pragma once

#include "net/identity.h"
#include "net/message.h"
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
} session_desc;

typedef struct session_counters {
    uint64_t bytes_sent, bytes_received; /* as handed to and taken from the transport */
    uint64_t bulk_sent, bulk_received;   /* whole messages */
} session_counters;

/* For a peer that has just connected. A client's session speaks first. */
session *session_create(const session_desc *desc);
void session_destroy(session *self);

/* The packet may be hostile. After a failure, only session_say_goodbye and session_destroy are left to call. */
status session_receive(session *self, lane_id id, bytes packet, fault *why);

/* Messages may be queued at once. They leave with session_flush, when the handshake is done. */
void session_send(session *self, lane_id id, const message *sent);
void session_flush(session *self);

/* Gives the peer the reason, if the handshake got that far and it is not far behind, and drops it. */
void session_say_goodbye(session *self, const char *reason);

/* Queued here, and in flight. */
size_t session_backlog_bytes(const session *self, lane_id id);

/* Known once a message has been handled. */
const public_key *session_remote_key(const session *self);

session_counters session_get_counters(const session *self);
