/* Which pages a viewpoint needs, and in which order. */
#pragma once

#include "base/memory.h"
#include "base/numbers.h"
#include "stream/page_table.h"
#include "stream/photo_list.h"

typedef struct view_motion {
    double lead[3]; /* metres from the viewpoint to where it will soon be; none after a jump */
    terrane_pose from;
    uint64_t from_ms;
    int legs_in_motion;
} view_motion;

/* Starts as {0}. Once it has been ended and updated, it holds no memory. */
typedef struct view {
    list_node of_client;

    /* As the caller has set them. */
    bool active;
    terrane_pose eye;
    view_motion motion;
    unsigned streams;
    int extra_reach;       /* samples, for heights */
    double own_distance_m; /* 0 for the level's */

    /* As the world and the other views make them. */
    int32_t finest[PAGE_KIND_COUNT]; /* the finest level that it wants; PAGE_LEVELS for none */
    const photo_list *photos;
    double visible_m;
    size_t needed_bytes, budget_bytes; /* where the view needs more than its budget, its finest levels are left out */

    terrane_view shown;
    ARRAY_OF(page_entry *) pages;
} view;

/* NULL ends the view. */
void view_move(view *self, const terrane_pose *eye, uint64_t now_ms);

/* The most that all its levels can take, wherever the eye is. */
size_t view_measure_need(view *self);

/* Call after any of the above or any page has changed. */
void view_update(view *self, page_table *table);
