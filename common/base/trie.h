/* A map from 64-bit keys to shared blocks that never changes: a change gives a new map, which shares nearly all its
 * memory with the old. A trie is a shared block itself, and NULL is the empty one. Any thread. */
#pragma once

#include <stdint.h>

typedef struct trie trie;

/* Borrowed from the trie; NULL if the key has no value. */
void *trie_get(const trie *self, uint64_t key);

/* Replaces `*self` by a trie in which the key has that value, or none for NULL. Takes over the reference to `value`. */
void trie_put(trie **self, uint64_t key, void *value);

/* In an order that depends on the keys alone. */
void trie_walk(const trie *self, void (*visit)(void *context, uint64_t key, void *value), void *context);
