/* What all connections of one key share. It outlasts them, so that connecting anew refills no allowance. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "net/allowance.h"
#include "net/identity.h"

typedef struct account {
    public_key key;
    list clients;
    allowance edits, brushed, questions, work, chat;
    uint64_t spoke_from, spoke_in; /* the client and the request of its last line of chat */
    list_node of_absent;
} account;

/* Starts as {0} with the salt of `by_key` set. */
typedef struct accounts {
    map by_key;
    list absent; /* whoever has been away longest comes first, and is forgotten first */
    size_t client_count;
} accounts;

void accounts_free(accounts *self);

/* NULL if there is none. */
account *accounts_find(const accounts *self, const public_key *key);

account *accounts_enter(accounts *self, const public_key *key, list_node *node, void *client);
void accounts_leave(accounts *self, account *left, list_node *node);
