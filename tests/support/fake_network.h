/* Transports that meet in memory, on a clock that the test winds. */
#pragma once

#include "net/transport.h"

typedef struct fake_network fake_network;

/* The same in both directions. A lane that is slower than the other gets overtaken. */
typedef struct fake_link {
    uint64_t delay_ms[LANE_COUNT];
    size_t bytes_per_ms; /* for each lane; 0 for no limit */
} fake_link;

/* `now_ms` is read on every call. Destroy the transports before the network. */
fake_network *fake_network_create(const uint64_t *now_ms);
void fake_network_destroy(fake_network *self);

transport *fake_network_listen(fake_network *self);
transport *fake_network_connect(fake_network *self, fake_link link);

/* The most bytes that were ever unacknowledged on one lane of one link. */
size_t fake_network_peak_in_flight(const fake_network *self);
