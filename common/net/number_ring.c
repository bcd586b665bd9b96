#include "net/number_ring.h"

#include "base/memory.h"

#include <string.h>

enum { FIRST_CAPACITY = 16 };

static void grow(number_ring *self) {
    number_ring old = *self;
    self->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    self->items = memory_alloc(self->capacity, self->item_size);
    for (uint64_t number = old.first; number < old.end; number++) {
        memcpy(number_ring_at(self, number), number_ring_at(&old, number), self->item_size);
    }
    free(old.items);
}

void *number_ring_push(number_ring *self) {
    if (self->end - self->first == self->capacity) grow(self);
    return memset(number_ring_at(self, self->end++), 0, self->item_size);
}

void number_ring_free(number_ring *self) {
    free(self->items);
    *self = (number_ring){.item_size = self->item_size, .first = self->end, .end = self->end};
}
