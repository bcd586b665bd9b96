/* What the server's files share. Not for other rooms. */
#pragma once

#include "authority/authority.h"
#include "base/bounds.h"
#include "base/workers.h"
#include "net/records.h"
#include "net/udp_address.h"
#include "serve/roster.h"
#include "serve/server.h"
#include "serve/watcher.h"
#include "world/spawn.h"

#define BANNED_TEXT "you are banned from this server"

typedef struct waiting_line {
    buffer requests; /* a message queue, from `served_bytes` on */
    size_t served_bytes, count;
} waiting_line;

typedef struct deferred {
    void *tree; /* packed and shared; NULL unless one is being sent */
    size_t tree_sent_bytes;
    buffer requests;    /* a message queue: fetches of textures, and waits that came while a tree was being sent */
    uint64_t last_turn; /* counted in bulk messages */
} deferred;

typedef struct connection {
    server *host;
    uint64_t id; /* never used again, unlike the peer's number */
    session *talk;
    uint64_t opened_ms;
    char address[sizeof((udp_address){0}.text)];
    list_node node;
    uint32_t peer;
    status dismissal_code;
    const char *dismissal; /* why it is to be closed in this tick, or NULL */

    /* Set on joining. */
    person *who;
    watcher *pages;
    uint64_t client_id;
    uint64_t joined_at_edit; /* the last one in the tree that it was sent */
    uint64_t trees_sent;
    role rights;
    person_name name;
    bool may_ask_for_objects;
    bool has_missed_changes; /* and so is owed a fresh tree */
    deferred later;

    allowance messages;
    waiting_line edits, questions;
    int edits_submitted, parts_submitted; /* that the authority has yet to answer */

    bool has_presence;
    presence place;
    uint64_t people_hash; /* of those that it was last told of */
} connection;

/* Of connections that are open, read their sessions too. */
typedef struct running_totals {
    uint64_t now_ms, bytes_sent, bytes_received, edits, pages_sent, ticks, tick_us;
} running_totals;

typedef struct tally {
    running_totals totals, periods[2]; /* as the last two began */
    uint64_t longest_tick_us[2];
    uint64_t connections_refused, requests_refused;
} tally;

struct server {
    server_desc desc;
    uint64_t now_ms, started_ms;
    authority *edits;
    snapshot committed; /* the latest that clients have been told of */
    page_cache *cache;
    workers *sampler;
    size_t query_count; /* with the sampler */
    roster *people;
    protection areas;
    uint64_t people_due_ms;
    bool people_have_changed;

    rate_limit budget; /* shared by all connections */
    list connections;
    size_t joined_count;
    connection *by_peer[TRANSPORT_MAX_PEERS];
    map by_id;
    uint64_t last_id;

    /* Made for the first to join, and kept until the world changes. */
    void *packed_objects; /* shared */
    buffer packed_outline;
    uint64_t objects_hash, world_id;
    spawn start;
    bool start_is_known;

    watcher_counters watching;
    tally tally;
    allowance log_of_strangers;
};

int64_t server_time_ms(const server *self);

/* ROLE_NONE if they may not be here. `who` is NULL for a stranger. */
role server_rights_of(const server *self, const person *who);

/* The connection does nothing more, and is closed in this tick. After STATUS_NETWORK a client may come back. */
void connection_dismiss(connection *self, status code, const char *literal);

/* The session's handler: checks a client's rights, and does what it asks, at once or in its turn. */
status requests_handle(void *context, const message *received, fault *why);

/* Once a tick, after joining. */
void requests_serve(connection *self);

void connection_answer(connection *asker, uint64_t request, status result, uint64_t edit, const char *text);

/* Refuses instead if the client has many such answers yet to take. */
void connection_answer_with_data(connection *asker, uint64_t request, bytes data);

/* The handlers, by file. Where one has a status, a failure ends the connection; otherwise it is an answer. */

status joining_take_hello(connection *self, const hello_message *hello, fault *why);
status joining_take_objects(connection *self, const message *asked, fault *why);
void joining_send_objects(connection *self);
void joining_note_objects_changed(server *host);

/* A new tree takes the place of one that is half sent. SYNC and FETCH are answered at once, or in their turn. */
void deferred_start_tree(connection *self, void *packed);
void deferred_take(connection *self, const message *asked);
void deferred_serve(connection *self);
void deferred_free(deferred *self);

status people_take_presence(connection *self, const message *received, fault *why);
void people_answer_who(connection *self, const message *asked);
void people_say(connection *self, const message *asked);
void people_tick(server *host);

/* Brings the connections of a key in line with what it has been granted. */
void managing_follow_grant(server *host, const public_key *key);
void managing_join(connection *asker, const message *asked);
void managing_invite(connection *asker, const message *asked);
void managing_uninvite(connection *asker, const message *asked);
void managing_grant(connection *asker, const message *asked);
void managing_sanction(connection *asker, const message *asked);
void managing_list_members(connection *asker, const message *asked);
void managing_protect(connection *asker, const message *asked);
void managing_list_areas(connection *asker, const message *asked);

void counters_start(server *host);
void counters_note_tick(server *host, uint64_t busy_us);
void counters_answer(connection *asker, const message *asked);

void sampling_start(server *host);
bool sampling_has_room(const server *host);
void sampling_take(connection *asker, const message *asked);
void sampling_tick(server *host);
void sampling_stop(server *host);

void history_answer(connection *self, const message *asked);

/* Answers with one part of an asset. */
void fetching_take(connection *self, const message *asked);

/* False if the edit must wait. */
bool editing_try(connection *self, const message *asked);
status editing_take_upload(connection *self, const message *part, fault *why);
void editing_note_departure(const connection *self, departure how);

/* Frees them. */
void editing_pass_on(server *host, outcome_list outcomes);
