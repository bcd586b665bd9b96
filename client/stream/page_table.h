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

    size_t holds;
    bool was_held;     /* then it outlives its last use, as a spare */
    list_node in_view; /* in one of the view's lists */
    list_node spare;
} page_entry;

/* Starts as {0} with `requests` and `budget_pages` set. */
typedef struct page_table {
    buffer *requests; /* the message queue that WANT and DROP go to */
    size_t budget_pages;
    map entries;
    list spares; /* the oldest first */
    size_t resident_count;
    uint64_t last_ticket, revision;
} page_table;

void page_table_free(page_table *self);

page_entry *page_table_find(const page_table *self, page_key key);

/* Asks the server, unless it has been asked already at about this priority. Hold the entry or put it in view next. */
page_entry *page_table_want(page_table *self, page_key key, uint16_t priority);

/* Call when a use of the entry has ended. It may be freed. */
void page_table_let_go(page_table *self, page_entry *entry);

void page_table_accept(page_table *self, const arrival *arrived);
