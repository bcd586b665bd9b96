/* An operator's limit on the bytes that one connection, or all together, put on the wire. */
#pragma once

#include "net/token_bucket.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct rate_limit {
    double bytes_per_s; /* 0 for no limit */
    size_t sharers;     /* how many connections wait for it, if more than one */
    token_bucket tokens;
} rate_limit;

/* Once a tick, before sending. */
void rate_limit_advance(rate_limit *self, uint64_t now_us);

/* What is urgent may borrow from the near future. */
bool rate_limit_allows(const rate_limit *self, bool is_urgent);

/* Adds the headers of ENet, UDP and IP. */
void rate_limit_note_sent(rate_limit *self, size_t packet_bytes);

/* The most that one connection can expect to send in a tick. */
double rate_limit_share_bytes(const rate_limit *self);
