/* Items of one size for a sliding range of numbers, from `first` up to `end`. Starts as {.item_size = ...}. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct number_ring {
    size_t item_size;
    uint64_t first, end; /* raise `first` to forget items */
    uint8_t *items;
    size_t capacity;
} number_ring;

static inline void *number_ring_at(const number_ring *self, uint64_t number) {
    return self->items + (number & (self->capacity - 1)) * self->item_size;
}

/* Adds a zeroed item with the number `end`. Earlier pointers into the ring become invalid. */
void *number_ring_push(number_ring *self);

/* Forgets the items, and keeps counting from `end`. */
void number_ring_free(number_ring *self);
