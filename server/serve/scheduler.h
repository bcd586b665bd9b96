/* The requests of one client that has joined: who may send them, when each gets its turn, and where it goes. */
#pragma once

#include "pages/tree_feed.h"
#include "pages/watcher.h"
#include "serve/accounts.h"
#include "serve/dispatcher.h"
#include "serve/people.h"

typedef struct scheduler scheduler;

/* What serves all clients. Each part is used through its own calls. */
typedef struct services {
    uint64_t now_ms;
    double (*work_clock)(void); /* optional; the calling thread's seconds */
    snapshot committed;
    page_cache *pages;
    tree_cache *trees;
    dispatcher *threads;
    accounts keys;
    people online;
    watcher_counters watching;
    uint64_t requests_refused;
    size_t grown_bytes; /* what may have been added to the clients' memory since it was last counted */
    void (*write_status)(void *context, buffer *out);
    void *context;
} services;

/* All of it must outlive the scheduler. */
typedef struct scheduler_desc {
    services *server;
    const attendee *asker;
    account *allowed;
    watcher *pages;
    tree_feed *objects;
} scheduler_desc;

typedef struct scheduler_load {
    size_t waiting_count, upload_count, memory_bytes;
} scheduler_load;

scheduler *scheduler_create(const scheduler_desc *desc);
void scheduler_destroy(scheduler *self);

/* Does it now or in its turn, or refuses it. A failure ends the connection. */
status scheduler_take(scheduler *self, const message *asked, fault *why);

/* Gives what waits its turn, and the pages and the tree theirs. True if some must wait longer. */
bool scheduler_serve(scheduler *self);

void scheduler_take_outcome(scheduler *self, outcome *done);
void scheduler_take_answer(scheduler *self, answered_query *answered);

scheduler_load scheduler_get_load(const scheduler *self);
