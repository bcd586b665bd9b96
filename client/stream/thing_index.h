/* Finds the placed things of an area. It is a loose grid with a tier for each size, so an edit of one thing touches one
 * cell. It holds only their boxes, and nothing at all until it is first brought up to date. */
#pragma once

#include "mission/placed_fields.h"
#include "stream/model_cache.h"

/* What the models of one file share. */
typedef struct thing_file {
    asset_hash asset;
    terrane_model_state state; /* of its box, which is all 0 until it is here */
    bool has_failed;           /* once, and nobody waits for it again */
    float low[3], high[3];
    list things;
    list_node boxless;
} thing_file;

typedef struct indexed_thing {
    terrane_id id;
    uint64_t revision;
    area box;
    area foot;        /* the ground that it stands on */
    thing_file *file; /* NULL for a building */
    struct thing_cell *cell;
    list_node of_cell, of_file;
} indexed_thing;

enum { THING_TIERS = 13 };

/* Starts as {0} with the first two set. */
typedef struct thing_index {
    list *feeds;
    model_cache *models;
    terrane_feed *feed;
    map by_id, files, cells[THING_TIERS];
    list boxless;
    size_t coming_count; /* of those */
    uint64_t asked_for;  /* the arrivals and the second at which they were last asked after */
    uint64_t revision;   /* rises with each change */
} thing_index;

/* Before the feeds are freed. */
void thing_index_free(thing_index *self);

/* Takes as long as there have been changes. A second call changes nothing, unless a poll came between. */
void thing_index_update(thing_index *self, const mission *objects, uint64_t now_ms);

const indexed_thing *thing_index_get(const thing_index *self, terrane_id id);

/* Those whose box overlaps `ground`, in no order. */
void thing_index_find(const thing_index *self, area ground, void (*visit)(void *context, const indexed_thing *found),
                      void *context);

/* The same things and some more, in groups: it gives a number that changes with a group, and the ground under it. */
void thing_index_summarize(const thing_index *self, area ground,
                           void (*visit)(void *context, uint64_t revision, area foot), void *context);
