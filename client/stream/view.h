/* Which pages a viewpoint needs, and in which order. */
#pragma once

#include "stream/page_table.h"
#include "stream/travel.h"

/* Starts as {0}. */
typedef struct view {
    bool active;
    terrane_pose eye;
    travel journey;
    size_t budget_bytes; /* where the view needs more, its finest levels are left out */
    bool wants[PAGE_KIND_COUNT];
    int extra_reach; /* samples, for heights */
    terrane_view shown;
    list pages[2]; /* the entries in view, and room to sort them into on the next update */
    int current;
} view;

/* Call after the eye, the visible distance the budget or any page has changed. */
void view_update(view *self, page_table *table, double visible_m);
