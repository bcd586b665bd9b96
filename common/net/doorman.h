/* Counts a server's connections, in all and by address, and decides whether one more may begin. */
#pragma once

#include "base/map.h"
#include "net/transport.h"

/* Starts as {0} with the limits set. */
typedef struct doorman {
    size_t max_clients, max_per_address;
    size_t clients;
    map addresses;
    uint64_t swept_ms;
} doorman;

/* Counts the connection unless it is refused. */
transport_refusal doorman_admit(doorman *self, uint32_t host, uint64_t now_ms);
void doorman_see_off(doorman *self, uint32_t host);
void doorman_free(doorman *self);
