/* One client's side of the page stream: what it watches, what it is still owed, and in which order. */
#pragma once

#include "gateway/connection.h"
#include "pages/page_cache.h"

enum { WATCH_MEMORY_BYTES = 512 /* with the cache's entry */ };

typedef struct watcher watcher;

typedef struct watcher_counters {
    uint64_t pages_sent, pages_kept, deltas_sent;
    uint64_t watches; /* now */
} watcher_counters;

typedef struct watcher_desc {
    page_cache *cache;
    connection *client;
    watcher_counters *totals;    /* shared by all watchers of a server */
    void (*wake)(void *context); /* it has come to need watcher_serve */
    void *context;
} watcher_desc;

watcher *watcher_create(const watcher_desc *desc);
void watcher_destroy(watcher *self);

/* WANT and HAVE. With the ticket that the page was last asked for with, this only changes its place in the order. */
status watcher_want(watcher *self, const message *asked, fault *why);

/* Ends the watch, and cancels the page if it has not been sent. */
void watcher_drop(watcher *self, page_key key);

/* Will send the version and hash that the client's copy should have. Ignored for a page that is not watched. */
void watcher_check(watcher *self, page_key key);

/* Will answer once every page sent so far has been brought up to every change announced so far. */
status watcher_sync(watcher *self, uint64_t request, fault *why);

/* Each page and delta names the client's last request that it includes. */
void watcher_note_edit(watcher *self, uint64_t edit, uint64_t request);

/* Sends what is ready and has room, and asks the cache for what comes next. True if it must be called in the next tick
 * too. */
bool watcher_serve(watcher *self);

/* How many pages it watches, and how many of those the client has yet to be sent. */
size_t watcher_count(const watcher *self);
size_t watcher_owed_count(const watcher *self);
size_t watcher_memory_bytes(const watcher *self);

/* The cache's `updated` callback: passes the news to all watchers of the page. */
void watcher_tell_all(const page_update *update);
