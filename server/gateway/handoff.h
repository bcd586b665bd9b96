/* All that a gateway's thread and the serving thread share. Not for other rooms.
 *
 * Each thread gathers records for the other, and hands them over once a tick. A connection's last record to the serving
 * thread is RECORD_CLOSED, and its last to the gateway is RECORD_RELEASE, so neither thread finds one that is freed. */
#pragma once

#include "base/thread.h"
#include "base/waker.h"
#include "gateway/connection.h"
#include "net/udp_address.h"

#include <stdatomic.h>

typedef enum record_kind { RECORD_MESSAGE, RECORD_UNHURRIED, RECORD_CLOSED, RECORD_RELEASE } record_kind;

/* Records from one thread to one other. */
typedef struct handoff {
    waker *reader_wake; /* optional */
    buffer gathered;    /* the writer's */
    mutex *lock;
    buffer passed;
    buffer taken; /* the reader's, like the next */
    wire_reader unread;
} handoff;

struct connection {
    /* Set before the serving thread hears of it. */
    handoff *to_gateway;
    size_t *all_queued_bytes; /* as in gateway_desc */
    public_key key;
    char address[sizeof((udp_address){0}.text)];

    /* The serving thread's. */
    void *owner;
    bool is_given_up;
    uint64_t queued_bytes[LANE_COUNT], bulk_count;

    /* The gateway's answers, counted like `queued_bytes`. */
    _Atomic uint64_t settled_bytes[LANE_COUNT], room_end;
    atomic_size_t held_bytes; /* beside its backlog */
    atomic_bool wants_room, is_admitted;
};

typedef struct record {
    connection *link;
    record_kind kind;
    bytes encoded; /* a message; of RECORD_CLOSED a GOODBYE, whose reason is empty if the peer has gone */
} record;

handoff handoff_open(waker *reader_wake);
void handoff_close(handoff *self);

/* `content` may be NULL. Returns the bytes that it will take in a lane. */
size_t handoff_add(handoff *self, connection *link, record_kind kind, const message *content);

/* Returns how many bytes the reader has yet to take. */
size_t handoff_pass(handoff *self);

/* Takes what has been passed, and then reads it. A record lasts until the next take. */
void handoff_take(handoff *self);
bool handoff_next(handoff *self, record *out);
