#include "serve/accounts.h"

#include "base/bounds.h"
#include "base/memory.h"

#include <xxhash.h>

static uint64_t hash_key(const accounts *self, const public_key *key) {
    return XXH3_64bits_withSeed(key->bytes, KEY_BYTES, self->by_key.salt);
}

void accounts_free(accounts *self) {
    map_free(&self->by_key, free);
}

account *accounts_find(const accounts *self, const public_key *key) {
    return map_get(&self->by_key, hash_key(self, key));
}

account *accounts_enter(accounts *self, const public_key *key, list_node *node, void *client) {
    account *entered = accounts_find(self, key);
    if (!entered) map_put(&self->by_key, hash_key(self, key), entered = memory_alloc(1, sizeof *entered));
    entered->key = *key;
    list_remove(&entered->of_absent);
    list_append(&entered->clients, node, client);
    self->client_count++;
    return entered;
}

void accounts_leave(accounts *self, account *left, list_node *node) {
    list_remove(node);
    self->client_count--;
    if (!left->clients.count) list_append(&self->absent, &left->of_absent, left);
    if (self->absent.count <= ROSTER_MAX_GUESTS) return;
    const account *oldest = list_take(&self->absent);
    free(map_remove(&self->by_key, hash_key(self, &oldest->key)));
}
