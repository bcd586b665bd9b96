/* The objects as a client needs them to join, packed once for all on a thread of their own, from committed snapshots.
 */
#pragma once

#include "base/list.h"
#include "base/waker.h"
#include "compose/spawn.h"

typedef struct tree_cache tree_cache;

/* A shared block. Once it is outdated the cache may empty it, when those of all slow clients take too much memory. */
typedef struct packed_tree {
    buffer whole;
    buffer outline; /* what gives the ground its look; empty if the whole is small enough for a welcome */
    uint64_t hash;
    list_node of_outdated;
} packed_tree;

typedef struct tree_offer {
    packed_tree *tree;
    spawn start;
    buffer changes; /* to the objects since; if over CHANGE_MAX_BYTES, not all of them */
} tree_offer;

/* Whoever moves `committed` on announces what that changes before the next call. */
tree_cache *tree_cache_create(const snapshot *committed, bool threaded, waker *wake);
void tree_cache_destroy(tree_cache *self);

void tree_cache_announce(tree_cache *self, bytes object_changes);
uint64_t tree_cache_last_edit(const tree_cache *self);

/* One that has all edits up to `edit`, and lasts until the next call. After NULL, ask again in each tick. */
const tree_offer *tree_cache_find(tree_cache *self, uint64_t edit);

/* The first comes before a tick's finds, and the second after them. */
void tree_cache_collect(tree_cache *self);
void tree_cache_start(tree_cache *self);
