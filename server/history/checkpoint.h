/* Saves what a snapshot has changed since the last checkpoint, while the world goes on changing. One at a time. */
#pragma once

#include "history/world.h"

typedef struct checkpoint checkpoint;

/* Both on the thread of `opened`. The log holds every edit that `committed` includes. */
bool checkpoint_is_due(const world *opened, const snapshot *committed);
checkpoint *checkpoint_begin(world *opened, const snapshot *committed);

/* On any thread, in this order. Packing is the slow part, and writes nothing, so commits may go on beside it. */
void checkpoint_pack(checkpoint *self);
status checkpoint_write(checkpoint *self, fault *why);

/* On the thread of `opened`. Frees the checkpoint. */
void checkpoint_end(checkpoint *self);

/* All of those at once, for the world as it is now. */
status checkpoint_save_now(world *opened, fault *why);

/* Lets go of the snapshot's own copies of the pages that checkpoints have saved. */
void checkpoint_catch_up(snapshot *reader);
