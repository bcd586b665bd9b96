#include "pages/watcher.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"

#include <string.h>

/* How many pages are composed ahead of the link. More would waste work when the client changes its mind. */
enum { LOOKAHEAD_PAGES = 16 };

typedef struct watch {
    watcher *owner;
    cached_page *page;
    list_node of_page, of_checks, of_damaged;
    uint64_t ticket;
    uint16_t priority;
    uint64_t version;    /* what the client will hold once all that was sent has arrived; 0 for nothing */
    uint64_t owed_since; /* it needs the whole page, with every change up to this moment; NEVER if not */
    uint64_t offered_hash;
    size_t place_in_owed;
    bool has_offer; /* the client has a copy from before, which may spare sending the page */
    bool audit_running;
} watch;

typedef struct sync_request {
    uint64_t request, moment;
} sync_request;

typedef struct own_edit {
    uint64_t edit, request;
} own_edit;

struct watcher {
    watcher_desc desc;
    map watches;
    struct {
        watch **items; /* when in order, the next to send is the last */
        size_t count, capacity;
    } owed;
    bool owed_in_order;
    list checks;
    list damaged;                             /* as far as the client has been told */
    sync_request syncs[CONNECTION_MAX_SYNCS]; /* a ring */
    size_t first_sync, sync_count;
    uint64_t last_sync_moment;

    struct {
        own_edit *items; /* the latest ones, in order */
        size_t count, capacity;
    } edits;
};

watcher *watcher_create(const watcher_desc *desc) {
    watcher *self = memory_alloc(1, sizeof *self);
    *self = (watcher){*desc, .watches.salt = page_cache_salt(desc->cache)};
    return self;
}

static void owe(watch *entry, uint64_t since) {
    watcher *self = entry->owner;
    if (entry->owed_since == NEVER) {
        entry->place_in_owed = self->owed.count;
        ARRAY_PUSH(&self->owed, entry);
        self->desc.wake(self->desc.context);
        self->owed_in_order = false;
    }
    entry->owed_since = since;
}

static void settle_debt(watch *entry) {
    watcher *self = entry->owner;
    if (entry->owed_since == NEVER) return;
    entry->owed_since = NEVER;
    watch *last = self->owed.items[--self->owed.count];
    if (last == entry) return;
    last->place_in_owed = entry->place_in_owed;
    self->owed.items[last->place_in_owed] = last;
    self->owed_in_order = false;
}

static void end_watch(void *item) {
    watch *entry = item;
    settle_debt(entry);
    list_remove(&entry->of_checks);
    list_remove(&entry->of_damaged);
    list_remove(&entry->of_page);
    page_cache_release(entry->owner->desc.cache, entry->page);
    entry->owner->desc.totals->watches--;
    free(entry);
}

void watcher_destroy(watcher *self) {
    if (!self) return;
    map_free(&self->watches, end_watch);
    free(self->owed.items);
    free(self->edits.items);
    free(self);
}

status watcher_want(watcher *self, const message *asked, fault *why) {
    page_key key = asked->key;
    watch *entry = map_get(&self->watches, page_key_id(key));
    if (!entry || entry->ticket != asked->want.ticket) {
        watcher_drop(self, key);
        if (self->watches.count == CONNECTION_MAX_WATCHES) {
            return FAIL(why, STATUS_LIMIT, "a client may watch at most %d pages", CONNECTION_MAX_WATCHES);
        }
        self->desc.totals->watches++;
        entry = memory_alloc(1, sizeof *entry);
        *entry = (watch){.owner = self,
                         .page = page_cache_get(self->desc.cache, key),
                         .ticket = asked->want.ticket,
                         .owed_since = NEVER,
                         .offered_hash = asked->want.hash,
                         .has_offer = asked->type == MESSAGE_HAVE};
        list_append(&entry->page->watchers, &entry->of_page, entry);
        map_put(&self->watches, page_key_id(key), entry);
        /* A newcomer to a crowd's page gets the next delta with the others, instead of hurrying one to them all. */
        owe(entry, cached_page_is_crowded(entry->page) ? self->last_sync_moment : page_cache_moment(self->desc.cache));
    }
    entry->priority = (uint16_t)asked->want.priority;
    self->owed_in_order = false;
    return STATUS_OK;
}

void watcher_drop(watcher *self, page_key key) {
    watch *entry = map_remove(&self->watches, page_key_id(key));
    if (entry) end_watch(entry);
}

void watcher_check(watcher *self, page_key key) {
    watch *entry = map_get(&self->watches, page_key_id(key));
    if (entry) list_append(&self->checks, &entry->of_checks, entry);
}

status watcher_sync(watcher *self, uint64_t request, fault *why) {
    if (self->sync_count == CONNECTION_MAX_SYNCS) return FAIL(why, STATUS_LIMIT, "too many waits at once");
    LIST_FOR_EACH (node, &self->damaged) page_cache_try_again(self->desc.cache, ((watch *)node->item)->page);
    self->last_sync_moment = page_cache_moment(self->desc.cache);
    for (size_t i = 0; i < self->owed.count; i++) {
        if (!self->owed.items[i]->version) owe(self->owed.items[i], self->last_sync_moment);
    }
    self->syncs[(self->first_sync + self->sync_count++) % CONNECTION_MAX_SYNCS] =
        (sync_request){request, self->last_sync_moment};
    return STATUS_OK;
}

void watcher_note_edit(watcher *self, uint64_t edit, uint64_t request) {
    if (self->edits.count == 2 * PREDICTION_MAX_DABS) {
        self->edits.count = PREDICTION_MAX_DABS;
        memmove(self->edits.items, self->edits.items + PREDICTION_MAX_DABS, PREDICTION_MAX_DABS * sizeof(own_edit));
    }
    ARRAY_PUSH(&self->edits, (own_edit){edit, request});
}

static uint64_t last_request_in(const watcher *self, const cached_page *page) {
    size_t count = self->edits.count;
    while (count && self->edits.items[count - 1].edit > page->edit) count--;
    return count ? self->edits.items[count - 1].request : 0;
}

static int compare_last_first(const void *a, const void *b) {
    const watch *first = *(watch *const *)a, *second = *(watch *const *)b;
    if (first->priority != second->priority) return first->priority < second->priority ? 1 : -1;
    return (first->ticket < second->ticket) - (first->ticket > second->ticket);
}

static bool client_has_it(const watch *entry) {
    const cached_page *page = entry->page;
    return entry->has_offer && page->version &&
           entry->offered_hash == page->content.hash + (uint64_t)page->content.step_mm;
}

static bool is_ready(const watch *entry) {
    return (entry->page->content.packed || client_has_it(entry)) &&
           cached_page_lacks_since(entry->page) > entry->owed_since;
}

static void tell_of_damage(watch *entry) {
    const cached_page *page = entry->page;
    if (!page->damage == !entry->of_damaged.owner) return;
    list_remove(&entry->of_damaged);
    if (page->damage) list_append(&entry->owner->damaged, &entry->of_damaged, entry);
    connection_send(
        entry->owner->desc.client,
        &(message){MESSAGE_DAMAGE, .damage = {page->key, entry->ticket, page->damage ? page->damage->text : ""}});
}

static void send_page(watcher *self, watch *entry) {
    const cached_page *page = entry->page;
    tell_of_damage(entry);
    bool is_kept = client_has_it(entry);
    connection_send(self->desc.client, &(message){.type = is_kept ? MESSAGE_KEPT : MESSAGE_PAGE,
                                                  .page = {page->key,
                                                           entry->ticket,
                                                           page->version,
                                                           last_request_in(self, page),
                                                           {page->content.packed, shared_size(page->content.packed)}}});
    entry->version = page->version;
    entry->has_offer = false;
    settle_debt(entry);
    self->desc.totals->pages_sent += !is_kept;
    self->desc.totals->pages_kept += is_kept;
}

static void serve_owed(watcher *self) {
    if (!self->owed_in_order && self->owed.count) {
        qsort(self->owed.items, self->owed.count, sizeof *self->owed.items, compare_last_first);
        for (size_t i = 0; i < self->owed.count; i++) self->owed.items[i]->place_in_owed = i;
        self->owed_in_order = true;
    }
    /* A page is handed over only when the link can take it; until then it can be cancelled or overtaken. */
    while (self->owed.count) {
        watch *next = self->owed.items[self->owed.count - 1];
        if (!is_ready(next) || !(client_has_it(next) || connection_has_room(self->desc.client))) break;
        send_page(self, next);
    }
    for (size_t ahead = 1; ahead <= MIN(self->owed.count, LOOKAHEAD_PAGES); ahead++) {
        if (!page_cache_has_room(self->desc.cache)) return;
        watch *entry = self->owed.items[self->owed.count - ahead];
        if (is_ready(entry)) continue;
        bool may_lag = cached_page_is_crowded(entry->page) && cached_page_lacks_since(entry->page) > entry->owed_since;
        page_cache_refresh(self->desc.cache, entry->page, may_lag ? PACK_AS_IT_IS : REFRESH_AND_PACK);
    }
}

static void serve_checks(watcher *self) {
    LIST_FOR_EACH (node, &self->checks) {
        watch *entry = node->item;
        if (!page_cache_has_room(self->desc.cache)) return;
        if (!page_cache_refresh(self->desc.cache, entry->page, REFRESH_AND_AUDIT)) continue;
        entry->audit_running = true;
        list_remove(node);
    }
}

/* Hurries whatever is missing, ahead of its level's pace. */
static bool is_current(watcher *self, uint64_t moment) {
    bool current = true;
    size_t cursor = 0;
    for (watch *entry; (entry = map_next(&self->watches, &cursor));) {
        if (!entry->version) continue; /* the client knows which pages it has yet to get */
        if (entry->owed_since <= moment) current = false;
        if (cached_page_lacks_since(entry->page) > moment) continue;
        page_cache_refresh(self->desc.cache, entry->page, REFRESH_ONLY);
        current = false;
    }
    return current;
}

static void serve_syncs(watcher *self) {
    while (self->sync_count && is_current(self, self->syncs[self->first_sync].moment)) {
        connection_send(self->desc.client, &(message){.type = MESSAGE_SYNCED,
                                                      .request = self->syncs[self->first_sync].request,
                                                      .synced.bulk_count = connection_bulk_count(self->desc.client)});
        self->first_sync = (self->first_sync + 1) % CONNECTION_MAX_SYNCS;
        self->sync_count--;
    }
}

bool watcher_serve(watcher *self) {
    serve_owed(self);
    serve_checks(self);
    serve_syncs(self);
    return self->owed.count || self->checks.count || self->sync_count;
}

size_t watcher_count(const watcher *self) {
    return self->watches.count;
}

size_t watcher_owed_count(const watcher *self) {
    return self->owed.count;
}

size_t watcher_memory_bytes(const watcher *self) {
    return self->watches.count * WATCH_MEMORY_BYTES + self->edits.capacity * sizeof(own_edit);
}

static void tell_of_change(watch *entry, const page_update *update) {
    watcher *self = entry->owner;
    if (!update->delta.size || update->delta.size > DELTA_MAX_BYTES ||
        connection_backlog_bytes(self->desc.client, LANE_CONTROL) > DELTA_MAX_BACKLOG_BYTES) {
        owe(entry, update->since);
        return;
    }
    message delta = {.type = MESSAGE_DELTA,
                     .delta = {update->page->key, entry->version, update->page->version,
                               last_request_in(self, update->page), update->delta}};
    if (cached_page_is_crowded(update->page))
        connection_send_unhurried(self->desc.client, &delta);
    else
        connection_send(self->desc.client, &delta);
    entry->version = update->page->version;
    self->desc.totals->deltas_sent++;
}

void watcher_tell_all(const page_update *update) {
    const cached_page *page = update->page;
    if (!update->has_news) return;
    LIST_FOR_EACH (node, &page->watchers) {
        watch *entry = node->item;
        tell_of_damage(entry);
        if (page->version != update->previous_version && entry->owed_since == NEVER) tell_of_change(entry, update);
        if (!entry->audit_running) continue;
        entry->audit_running = false;
        connection_send(entry->owner->desc.client,
                        &(message){.type = MESSAGE_CHECKED,
                                   .checked = {page->key, entry->ticket, page->version, update->audit_hash}});
    }
}
