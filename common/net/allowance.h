/* How much someone may do: a store that refills at a steady rate, and may be overdrawn once. Starts as {0}, full. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct allowance_terms {
    double at_once, per_s;
} allowance_terms;

typedef struct allowance {
    double full_at_ms;
} allowance;

static inline bool allowance_is_left(const allowance *self, allowance_terms terms, uint64_t now_ms) {
    return (self->full_at_ms - (double)now_ms) * terms.per_s / 1000 + 1 <= terms.at_once + 1e-3;
}

static inline void allowance_spend(allowance *self, allowance_terms terms, uint64_t now_ms, double amount) {
    if (self->full_at_ms < (double)now_ms) self->full_at_ms = (double)now_ms;
    self->full_at_ms += amount * 1000 / terms.per_s;
}

/* Spends one, if it is left. */
static inline bool allowance_take(allowance *self, allowance_terms terms, uint64_t now_ms) {
    bool is_left = allowance_is_left(self, terms, now_ms);
    if (is_left) allowance_spend(self, terms, now_ms, 1);
    return is_left;
}
