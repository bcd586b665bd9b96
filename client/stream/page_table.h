/* The pages that the caller wants and has. An entry exists exactly as long as the server is asked to keep it current.
 */
#pragma once

#include "base/list.h"
#include "stream/mailbox.h"

#include <terrane.h>

typedef struct page_entry {
    page_key key;
    uint64_t ticket;
    uint16_t priority;
    union { /* shared; NULL until it has come */
        void *samples;
        height_page *heights;
    };
    terrane_page shown;
    terrane_surface_page surface; /* in its place, for the other kinds */

    size_t holds, viewers;
    uint64_t last_survey; /* in which a view took it */
    uint64_t last_request, revision;
    bool was_held; /* then it outlives its last use, as a spare */
    list_node spare;
    fault *damage; /* what the server had to leave out of it, or NULL */
} page_entry;

/* Starts as {0} with `requests`, `feeds` and `budget_bytes` set. */
typedef struct page_table {
    buffer *requests; /* the message queue that WANT and DROP go to */
    const list *feeds;
    size_t budget_bytes;
    map entries;
    list spares;       /* the oldest first */
    list holds;        /* the caller's */
    size_t hold_pages; /* in those, once for each that has the page */
    size_t resident_count, resident_bytes;
    size_t awaited_bytes, held_bytes; /* the most that those pages can take */
    uint64_t last_ticket, revision;
    uint64_t surveys; /* counts the updates of views */
} page_table;

void page_table_free(page_table *self);

/* The most memory that one page takes. */
size_t page_table_cost(page_kind kind);

page_entry *page_table_find(const page_table *self, page_key key);

/* The `detail` of the page of level 0 that holds a page of that level or below; 0 if it has not come. A finer
 * page also gets that of its western and southern neighbours, whose last cells end on it. */
uint32_t page_table_detail(const page_table *self, page_key key);

/* Asks the server, unless it has been asked already at about this priority. Hold the entry or put it in view next. */
page_entry *page_table_want(page_table *self, page_key key, uint16_t priority);

/* A held page is asked for ahead of all others, and stays whatever the budget. Releasing may free it. */
page_entry *page_table_hold(page_table *self, page_key key);
void page_table_release(page_table *self, page_entry *entry);

/* Takes back one count of `viewers`. The entry may be freed. */
void page_table_leave_view(page_table *self, page_entry *entry);

/* Drops spares until all pages, those on their way too, fit the budget, and any past CLIENT_MAX_SPARE_PAGES. */
void page_table_trim(page_table *self);

void page_table_accept(page_table *self, const arrival *arrived);

/* A new connection tells of damage anew. */
void page_table_note_damage(page_table *self, const damage_message *notice);
void page_table_forget_damage(page_table *self);
