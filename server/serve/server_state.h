/* What the server's files share. Not for other rooms. */
#pragma once

#include "base/bounds.h"
#include "serve/server.h"
#include "serve/watcher.h"
#include "world/spawn.h"

typedef struct connection {
    server *host;
    uint64_t id; /* never used again, unlike the peer's number */
    uint32_t peer;
    session *talk;
    uint64_t opened_ms;
    list_node node;

    /* Set on joining. */
    watcher *pages;
    role rights;
    uint64_t client_id;
    char name[PERSON_NAME_MAX_BYTES + 1];
} connection;

struct server {
    server_desc desc;
    uint64_t now_ms, started_ms;
    journal *edits;
    page_cache *cache;

    list connections;
    connection *by_peer[SERVER_MAX_CLIENTS];
    map by_id;
    uint64_t last_id;

    /* Made for the first to join, and kept until the world changes. */
    buffer packed_objects;
    spawn start;
    bool start_is_known;

    watcher_counters sent;
    uint64_t departed_bytes_sent, departed_bytes_received;
};

/* The session's handler: checks a client's rights, and does what it asks. */
status requests_handle(void *context, const message *received, fault *why);

/* The journal's callback: answers the asker and tells everyone else. */
void requests_settle_edit(void *context, uint64_t asker, const log_entry *entry, const world_news *news,
                          const fault *refusal);
