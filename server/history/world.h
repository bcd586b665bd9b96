/* One thread's way through a world's history: the snapshot that it has reached, and the tools that it works with. */
#pragma once

#include "compose/snapshot.h"

typedef struct world {
    snapshot now;
    grid_codec *codec;
    composer *own_composer; /* made when first needed */

    /* Only in the world that was opened. */
    block_cache *own_blocks;
    struct {
        uint64_t edit, samples_added, tree_serial;
    } checkpoint; /* what the stored one includes */
} world;

/* What others need to hear of an edit. Starts as {0}. */
typedef struct world_news {
    area_list ground;     /* where heights may differ */
    bool changes_surface; /* and materials and colours too */
    bool changes_history_limit;
    buffer object_changes; /* as clients take them */
    buffer assets;         /* the hashes of those that the changed objects need, before or after */
} world_news;

void world_news_free(world_news *self);

typedef enum direction { BACKWARDS = -1, FORWARDS = 1 } direction;

/* Loads the checkpoint and replays the log after it. The store must outlive the world, and the world every snapshot. */
status world_open(store *file, world **out, fault *why);

/* For another thread. `start` may be NULL, to assign `now` later. */
world *world_fork(const snapshot *start);
void world_close(world *self);

/* Moves on to the snapshot after the next edit, or back to the one before the last. A failure changes nothing. Appends
 * to `news`, which may be NULL. */
status world_apply(world *self, bytes effects, direction way, world_news *news, fault *why);

/* The limit that is in force, which is that of the first Terrain. */
uint64_t world_history_bytes(const mission *objects);

composer *world_get_composer(world *self);
