/* The connections of one transport: handshakes, sealing and pacing, on a thread of their own. It knows nothing of what
 * a message means. The serving thread makes all these calls. */
#pragma once

#include "gateway/connection.h"
#include "gateway/gateway_desc.h"

typedef struct gateway gateway;

typedef struct gateway_event {
    connection *link;
    void *owner; /* NULL until one has been set */
    bool
        is_closed; /* then `received` is a GOODBYE, with an empty reason if the peer has gone, and the handle is void */
    message received;
    size_t size; /* on the wire */
} gateway_event;

gateway *gateway_create(const gateway_desc *desc);

/* Every handle must have been given up. Strangers are told `reason`. */
void gateway_destroy(gateway *self, const char *reason);

/* Once a tick: takes in what has come, which is then read to its end. An event lasts until the next receive. */
void gateway_receive(gateway *self);
bool gateway_next_event(gateway *self, gateway_event *out);

/* What has been sent on its connections leaves. Returns how many bytes that was. */
size_t gateway_flush(gateway *self);

gateway_counters gateway_get_counters(const gateway *self);
