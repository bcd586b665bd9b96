#include "base/trie.h"

#include "base/shared.h"

enum { BITS = 4, FAN_OUT = 1 << BITS };

/* A hash array mapped trie (Bagwell, 2001), without the packing of empty slots. */
struct trie {
    void *slots[FAN_OUT];
    uint64_t keys[FAN_OUT]; /* of the slots that hold values */
    unsigned branches;      /* a bit for each slot that holds a trie */
};

/* The mix is one to one, so two keys part at some depth. */
static unsigned slot_of(uint64_t key, int depth) {
    uint64_t mixed = (key ^ key >> 32) * 0x9e3779b97f4a7c15u;
    return (unsigned)(mixed >> (64 - BITS * (depth + 1))) & (FAN_OUT - 1);
}

void *trie_get(const trie *self, uint64_t key) {
    for (int depth = 0; self; depth++) {
        unsigned slot = slot_of(key, depth);
        if (!(self->branches >> slot & 1)) return self->keys[slot] == key ? self->slots[slot] : NULL;
        self = self->slots[slot];
    }
    return NULL;
}

static void release_slots(void *block) {
    for (int i = 0; i < FAN_OUT; i++) shared_release(((trie *)block)->slots[i]);
}

/* Takes over `self`, and gives a node with the same content that nobody else can see. */
static trie *make_private(trie *self) {
    if (self && shared_has_one_owner(self)) return self;
    trie *copy = shared_create_holder(self, sizeof *copy, release_slots);
    for (int i = 0; i < FAN_OUT; i++) shared_retain(copy->slots[i]);
    shared_release(self);
    return copy;
}

static trie *put(trie *self, int depth, uint64_t key, void *value) {
    self = make_private(self);
    unsigned slot = slot_of(key, depth);
    void **held = &self->slots[slot];
    if (!(self->branches >> slot & 1) && *held && self->keys[slot] != key) {
        *held = put(NULL, depth + 1, self->keys[slot], *held);
        self->branches |= 1u << slot;
    }
    if (self->branches >> slot & 1) {
        *held = put(*held, depth + 1, key, value);
        if (!*held) self->branches &= ~(1u << slot);
    } else {
        shared_release(*held);
        *held = value;
        self->keys[slot] = key;
    }
    for (int i = 0; i < FAN_OUT; i++) {
        if (self->slots[i]) return self;
    }
    shared_release(self);
    return NULL;
}

void trie_put(trie **self, uint64_t key, void *value) {
    if (value || trie_get(*self, key)) *self = put(*self, 0, key, value);
}

void trie_walk(const trie *self, void (*visit)(void *context, uint64_t key, void *value), void *context) {
    for (int i = 0; self && i < FAN_OUT; i++) __builtin_prefetch(self->slots[i]);
    for (int i = 0; self && i < FAN_OUT; i++) {
        if (self->branches >> i & 1)
            trie_walk(self->slots[i], visit, context);
        else if (self->slots[i])
            visit(context, self->keys[i], self->slots[i]);
    }
}
