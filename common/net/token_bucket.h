/* Holds a sender to a rate. It may send while `bytes` is positive, and takes what it sent out of it. */
#pragma once

#include "base/numbers.h"

typedef struct token_bucket {
    double bytes;
    uint64_t filled_us;
} token_bucket;

static inline void token_bucket_fill(token_bucket *self, uint64_t now_us, double bytes_per_s, double max_bytes) {
    self->bytes = MIN(max_bytes, self->bytes + bytes_per_s * 1e-6 * (double)(now_us - self->filled_us));
    self->filled_us = now_us;
}
