/* The client's table of the kinds of page: how terrane.h names each, and how much of it a view fetches. */
#pragma once

#include "terrain/page_key.h"

/* Where a view fetches the levels below 0. */
typedef enum finer_pages {
    FINER_NOWHERE,
    FINER_WITH_DETAIL, /* where the heights have the kind's bit; only for views and feeds that ask for fine levels */
    FINER_WITH_PHOTOS  /* where a photograph is that sharp */
} finer_pages;

typedef struct page_stream_row {
    unsigned stream;  /* the TERRANE_STREAM bit that a view needs; 0 for none */
    unsigned subject; /* its TERRANE_FEED bit; 0 if no feed tells of it */
    finer_pages finer;
    bool is_widened; /* by terrane_set_view_reach */
} page_stream_row;

extern const page_stream_row page_stream_rows[PAGE_KIND_COUNT];
