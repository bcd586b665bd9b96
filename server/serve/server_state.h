/* What the server's files share. Not for other rooms. */
#pragma once

#include "base/bounds.h"
#include "net/records.h"
#include "serve/importer.h"
#include "serve/server.h"
#include "serve/watcher.h"
#include "world/spawn.h"

typedef struct deferred {
    buffer tree; /* packed; empty unless one is being sent */
    size_t tree_sent_bytes;
    buffer requests;    /* a message queue: fetches of textures, and waits that came while a tree was being sent */
    uint64_t last_turn; /* counted in bulk messages */
} deferred;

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
    uint64_t joined_at_edit; /* the last one in the tree that it was sent */
    uint64_t trees_sent;
    bool may_ask_for_objects;
    bool is_replaced; /* by a later connection of the same client */
    deferred later;

    buffer parked; /* a message queue: an edit that waits for the importer, and those behind it */
    bool is_baking, brings_assets;
    int parts_queued;

    bool has_presence;
    presence place;
    uint64_t people_hash;  /* of those that it was last told of */
    uint64_t chat_debt_ms; /* until when its lines so far count against it */
} connection;

struct server {
    server_desc desc;
    uint64_t now_ms, started_ms;
    journal *edits;
    page_cache *cache;
    importer *imports;
    size_t bringers; /* connections that may still claim something they brought */
    bool may_have_unclaimed, is_sweeping;
    struct reload *reloading; /* one at a time, like exports; later ones are parked */
    bool is_exporting, has_parked_task;
    uint64_t people_due_ms;
    bool people_have_changed;

    rate_limit budget; /* shared by all connections */
    list connections;
    connection *by_peer[SERVER_MAX_CLIENTS];
    map by_id;
    uint64_t last_id;

    /* Made for the first to join, and kept until the world changes. */
    buffer packed_objects, packed_outline; /* emptying the first renews both */
    uint64_t objects_hash, world_id;
    spawn start;
    bool start_is_known;

    watcher_counters sent;
    uint64_t departed_bytes_sent, departed_bytes_received;
};

/* The session's handler: checks a client's rights, and does what it asks. */
status requests_handle(void *context, const message *received, fault *why);

void connection_answer(connection *asker, uint64_t request, status result, uint64_t edit, const char *text);

/* Refuses instead if the client has many such answers yet to take. */
void connection_answer_with_data(connection *asker, uint64_t request, bytes data);

/* Once a tick, after joining. A failure ends the connection. */
status connection_serve(connection *self, fault *why);

status joining_take_hello(connection *self, const message *hello, fault *why);
void connection_send_objects(connection *self);

/* A new tree takes the place of one that is half sent. SYNC and FETCH are answered at once, or in their turn. */
void deferred_start_tree(connection *self, bytes packed);
void deferred_take(connection *self, const message *asked);
void deferred_serve(connection *self);
void deferred_free(deferred *self);

/* PRESENCE, WHO and SAY. A failure ends the connection. */
status people_take(connection *self, const message *asked, fault *why);
void people_tick(server *host);

void history_answer(connection *self, const message *asked);

/* Answers with one part of an asset. */
void fetching_take(connection *self, const message *asked);

/* Failing an edit or a part is an answer. A failure here ends the connection. */
void editing_take_edit(connection *self, const message *asked);
status editing_take_upload(connection *self, const message *part, fault *why);

/* For a connection that is closing. */
void editing_forget(connection *self);

/* Starts what has waited its turn: parked reloads, exports and takebacks, and the sweep. */
void editing_tick(server *host);

/* The callbacks of the journal and the importer. */
void editing_settled(void *context, uint64_t asker, const log_entry *entry, const world_news *news,
                     const fault *refusal);
void editing_import_done(void *context, const import_outcome *outcome);
