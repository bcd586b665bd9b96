/* Counts a server's connections, in all and by address, and decides whether one more may begin. */
#pragma once

#include "base/map.h"
#include "base/thread.h"
#include "net/transport.h"

#include <stdatomic.h>

/* Any thread, once the limits are set. */
typedef struct doorman {
    size_t max_clients, max_per_address;
    atomic_size_t clients;
    mutex *lock;
    map addresses;
    uint64_t swept_ms;
} doorman;

/* It is a shared block, since the transports of a server all have the same. The last to release it frees it. */
doorman *doorman_create(void);
void doorman_release(doorman *self);

/* Counts the connection unless it is refused. */
transport_refusal doorman_admit(doorman *self, uint32_t host, uint64_t now_ms);
void doorman_see_off(doorman *self, uint32_t host);
