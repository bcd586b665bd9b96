/* The pages that clients watch or lately asked for: composed once for all of them, and kept up with edits.
 *
 * The cache counts moments, one for each announced change of the ground. What a page lacks is told by the moment of the
 * oldest change that is not in it, so "has everything up to now" stays decidable while further edits keep coming. */
#pragma once

#include "compose/snapshot.h"
#include "pages/page_job.h"

#define NEVER UINT64_MAX

typedef struct page_cache page_cache;

typedef struct cached_page {
    page_key key;
    uint64_t version; /* 0 until first composed; a new number, never used before, whenever the content changes */
    page_content content;
    uint64_t edit; /* it has all edits up to this number, and none after */
    fault *damage; /* names what could not be read for it; NULL if it is whole */
    list watchers; /* the owner's; a page with watchers may lose its content, but is never removed */

    /* The cache's own. */
    stale_parts stale;
    uint64_t stale_since, job_since, due_ms;
    bool busy;
    list_node by_use, by_work, by_due;
} cached_page;

typedef struct page_update {
    cached_page *page;
    uint64_t previous_version; /* equal to the page's if nothing changed */
    uint64_t since;            /* the moment of the oldest change in this update */
    bytes delta;               /* may be empty */
    uint64_t audit_hash;       /* of a fresh composition where one was asked for and could be made, else the page's */
    bool has_news;             /* for watchers: not so where the page was only packed */
} page_update;

typedef struct page_cache_desc {
    const snapshot *source; /* committed; whoever moves it on announces what that changes before the next call */
    size_t budget_bytes;
    int thread_count;
    waker *wake;
    uint64_t salt;                              /* for maps by page */
    void (*updated)(const page_update *update); /* called from page_cache_collect, after each job */
} page_cache_desc;

typedef struct page_cache_counters {
    uint64_t pages, bytes, running_jobs; /* now */
    uint64_t jobs, hits, misses;         /* so far */
} page_cache_counters;

typedef enum refresh_extra {
    REFRESH_ONLY,
    REFRESH_AND_PACK,
    REFRESH_AND_AUDIT,
    PACK_AS_IT_IS /* leaves what is stale to its pace */
} refresh_extra;

page_cache *page_cache_create(const page_cache_desc *desc);

/* No page may have watchers. */
void page_cache_destroy(page_cache *self);

/* Finds or makes the entry, composing nothing. Add a watcher before the next call, and release it after removing one.
 */
cached_page *page_cache_get(page_cache *self, page_key key);
void page_cache_release(page_cache *self, cached_page *page);

/* Announces a change to the kinds whose bits are set. Watched pages there become stale, and the others are forgotten.
 */
void page_cache_invalidate(page_cache *self, area ground, unsigned kinds, uint64_t now_ms);
uint64_t page_cache_moment(const page_cache *self);

/* Makes a damaged page stale, since the disk may have recovered, or an upload mended it. */
void page_cache_try_again(page_cache *self, cached_page *page);

/* True if so many watch the page, from afar, that its changes are worth gathering for longer. */
bool cached_page_is_crowded(const cached_page *page);

/* NEVER if the page lacks nothing. */
uint64_t cached_page_lacks_since(const cached_page *page);

/* Starts bringing the page up to date now. False if it has a job already, or the workers have enough to do. */
bool page_cache_refresh(page_cache *self, cached_page *page, refresh_extra extra);
bool page_cache_has_room(const page_cache *self);

/* Takes in finished jobs. */
void page_cache_collect(page_cache *self);

/* Refreshes stale pages whose time has come. Everyone watches the coarse ones, so those gather changes for longer,
 * and so do crowded ones. */
void page_cache_flush(page_cache *self, uint64_t now_ms);

page_cache_counters page_cache_get_counters(const page_cache *self);
uint64_t page_cache_salt(const page_cache *self);
