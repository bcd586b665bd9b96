/* Counts a server's connections, in all and by address, and decides whether one more may begin. */
#pragma once

#include "base/map.h"
#include "base/thread.h"
#include "net/transport.h"

#include <stdatomic.h>

/* Any thread, once the limits are set. */
typedef struct connection_limit {
    size_t max_clients, max_per_address;
    atomic_size_t clients;
    mutex *lock;
    map addresses;
    uint64_t swept_ms;
} connection_limit;

/* It is a shared block, since the transports of a server all have the same. The last to release it frees it. */
connection_limit *connection_limit_create(void);
void connection_limit_release(connection_limit *self);

/* Counts the connection unless it is refused. */
transport_refusal connection_limit_admit(connection_limit *self, uint32_t host, uint64_t now_ms);
void connection_limit_leave(connection_limit *self, uint32_t host);
