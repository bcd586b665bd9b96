/* What a gateway is made from, and what it counts. */
#pragma once

#include "net/identity.h"
#include "net/transport.h"

/* The transport and the waker must outlive the gateway, which alone uses the transport meanwhile. */
typedef struct gateway_desc {
    transport *network;
    identity key;
    bool threaded;        /* otherwise the transport is used inside gateway_receive and gateway_flush */
    waker *has_events;    /* optional */
    size_t sibling_count; /* of gateways that share the server's connections, this one too */

    /* What all its connections together, in equal shares, and each alone may be sent. 0 for no limit. */
    double max_bytes_per_s, max_connection_bytes_per_s;
} gateway_desc;

typedef struct gateway_counters {
    uint64_t connections; /* now */
    uint64_t refused, bytes_sent, bytes_received;
} gateway_counters;
