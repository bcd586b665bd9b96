/* The connections of one transport: handshakes, sealing and pacing, on a thread of their own. It knows nothing of what
 * a message means. The serving thread makes all these calls. */
#pragma once

#include "gateway/connection.h"
#include "net/transport.h"

typedef struct gateway gateway;

/* All that it points to must outlive the gateway, which alone uses the transport meanwhile. */
typedef struct gateway_desc {
    transport *network;
    identity key;
    bool threaded;        /* otherwise the transport is used inside gateway_receive and gateway_flush */
    waker *has_events;    /* optional */
    size_t *queued_bytes; /* the serving thread's; all that it sends on any connection is added to this */
    size_t sibling_count; /* of gateways that share the server's connections, this one too */

    /* What all its connections together, in equal shares, and each alone may be sent. 0 for no limit. */
    double max_bytes_per_s, max_connection_bytes_per_s;
} gateway_desc;

typedef struct gateway_counters {
    uint64_t connections; /* now */
    uint64_t refused, bytes_sent, bytes_received;
} gateway_counters;

typedef struct gateway_event {
    connection *link;
    void *owner;    /* NULL until one has been set */
    bool is_closed; /* then the handle is void, and `received` is a GOODBYE, without a reason if the peer has gone */
    message received;
    size_t size; /* on the wire */
} gateway_event;

gateway *gateway_create(const gateway_desc *desc);

/* Every handle must have been given up. Strangers are told `reason`. */
void gateway_destroy(gateway *self, const char *reason);

/* Once a tick: takes in what has come, which is then read to its end. An event lasts until the next receive. */
void gateway_receive(gateway *self);
bool gateway_next_event(gateway *self, gateway_event *out);

/* What has been sent on its connections leaves. */
void gateway_flush(gateway *self);

gateway_counters gateway_get_counters(const gateway *self);
