#include "base/map.h"

#include "base/memory.h"

#include <assert.h>

struct map_slot {
    uint64_t key;
    void *value;
};

static size_t home_of(const map *self, uint64_t key) {
    key ^= self->salt;
    key = (key ^ (key >> 31)) * 0x9e3779b97f4a7c15u;
    key = (key ^ (key >> 29)) * 0xbf58476d1ce4e5b9u;
    return (size_t)(key >> 32) & (self->capacity - 1);
}

/* The slot that holds `key`, or the empty one where it would go. */
static struct map_slot *probe(const map *self, uint64_t key) {
    size_t at = home_of(self, key);
    while (self->slots[at].value && self->slots[at].key != key) at = (at + 1) & (self->capacity - 1);
    return &self->slots[at];
}

static void grow(map *self) {
    map old = *self;
    self->capacity = old.capacity ? old.capacity * 2 : 16;
    self->slots = memory_alloc(self->capacity, sizeof *self->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].value) *probe(self, old.slots[i].key) = old.slots[i];
    }
    free(old.slots);
}

void *map_get(const map *self, uint64_t key) {
    return self->count ? probe(self, key)->value : NULL;
}

void *map_put(map *self, uint64_t key, void *value) {
    assert(value);
    if (2 * (self->count + 1) > self->capacity) grow(self);
    struct map_slot *slot = probe(self, key);
    void *before = slot->value;
    if (!before) self->count++;
    *slot = (struct map_slot){key, value};
    return before;
}

void *map_get_or_add(map *self, uint64_t key, size_t size) {
    void *value = map_get(self, key);
    if (!value) map_put(self, key, value = memory_alloc(1, size));
    return value;
}

void *map_remove(map *self, uint64_t key) {
    if (!self->count) return NULL;
    struct map_slot *slot = probe(self, key);
    void *before = slot->value;
    if (!before) return NULL;

    /* Later members of the run move back into the gap, so that no probe stops short of them. */
    size_t mask = self->capacity - 1, gap = (size_t)(slot - self->slots);
    for (size_t at = (gap + 1) & mask; self->slots[at].value; at = (at + 1) & mask) {
        if (((at - home_of(self, self->slots[at].key)) & mask) < ((at - gap) & mask)) continue;
        self->slots[gap] = self->slots[at];
        gap = at;
    }
    self->slots[gap].value = NULL;
    self->count--;
    return before;
}

void *map_next(const map *self, size_t *cursor) {
    while (*cursor < self->capacity) {
        void *value = self->slots[(*cursor)++].value;
        if (value) return value;
    }
    return NULL;
}

void *map_sort_values(const map *self, int (*compare)(const void *a, const void *b)) {
    void **values = memory_alloc(self->count + 1, sizeof *values);
    for (size_t i = 0, cursor = 0; i < self->count; i++) values[i] = map_next(self, &cursor);
    qsort(values, self->count, sizeof *values, compare);
    return values;
}

void map_free(map *self, void (*release)(void *value)) {
    size_t cursor = 0;
    for (void *value; release && (value = map_next(self, &cursor));) release(value);
    free(self->slots);
    *self = (map){.salt = self->salt};
}
