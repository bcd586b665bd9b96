/* A hash table from 64-bit keys to pointers that it does not own. Starts as {0}. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct map {
    struct map_slot *slots;
    size_t count, capacity;
    uint64_t salt; /* where a peer chooses the keys, a secret that keeps it from piling them up; set while empty */
} map;

/* For a cell of a grid. It differs for every pair. */
static inline uint64_t map_grid_key(int32_t x, int32_t y) {
    return (uint64_t)(uint32_t)y << 32 | (uint32_t)x;
}

void *map_get(const map *self, uint64_t key);

/* Both return the value that the key had, or NULL. `value` must not be NULL. */
void *map_put(map *self, uint64_t key, void *value);
void *map_remove(map *self, uint64_t key);

/* The key's value. If it has none, it gets a zeroed one of `size` bytes, which is the caller's to free(). */
void *map_get_or_add(map *self, uint64_t key, size_t size);

/* The values and then NULL, in an array for the caller to free(). `compare` is as for qsort on that array. */
void *map_sort_values(const map *self, int (*compare)(const void *a, const void *b));

/* Returns each value in turn, then NULL. Start `*cursor` at 0, and do not change the map meanwhile. */
void *map_next(const map *self, size_t *cursor);

/* Empties the map, calling `release`, if given, on each value. */
void map_free(map *self, void (*release)(void *value));
