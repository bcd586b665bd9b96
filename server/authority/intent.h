/* What people ask of the authority, and what comes of it. */
#pragma once

#include "history/world.h"
#include "net/identity.h"
#include "net/message.h"

/* One run of a client, which may outlast several connections. */
typedef struct client_key {
    public_key person;
    uint64_t client_id;
} client_key;

/* For maps. The id is random, and known only to its client. */
static inline uint64_t client_key_hash(const client_key *self) {
    return self->client_id ^ record_key(self->person.bytes);
}

typedef struct intent {
    uint64_t asker; /* the connection that gets the answer; 0 for the server's own */
    client_key client;
    char name[PERSON_NAME_MAX_BYTES + 1];
    role rights;
    bool has_subject; /* of a rollback; otherwise the history is searched for the name */
    public_key subject;
    message asked; /* an edit, an export or a part of an upload */
} intent;

#define SERVER_RELOAD ((intent){.name = "server", ROLE_ADMIN, .asked.type = MESSAGE_RELOAD})

/* The answer to one intent. */
typedef struct outcome {
    struct outcome *next;
    uint64_t asker, request;
    message_type type;
    status result;
    uint64_t edit; /* 0 for none */
    uint32_t object_id;
    buffer text; /* notes, or the reason for a refusal */
    buffer data; /* of an export */

    /* Only for an edit that has just been committed. The snapshot may have later edits of the same commit, whose
     * outcomes come along with this one. */
    snapshot committed;
    world_news news;
} outcome;

/* Where the authority's parts leave their outcomes, in order. Starts as {0}. */
typedef struct outcome_list {
    outcome *first, *last;
} outcome_list;

/* `text` may be NULL. */
outcome *outcome_list_add(outcome_list *self, const intent *answered, status result, const char *text);

/* Empties `other` onto the end. */
void outcome_list_join(outcome_list *self, outcome_list *other);
void outcome_list_free(outcome_list *self);

/* Makes `to` a copy whose message borrows from `storage` alone. */
void intent_copy(const intent *from, intent *to, buffer *storage);
