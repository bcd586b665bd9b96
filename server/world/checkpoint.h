/* Saves what has changed in a world since its last checkpoint, while the world goes on changing. */
#pragma once

#include "world/world.h"

typedef struct checkpoint checkpoint;

/* On the world's thread, one checkpoint at a time. Takes a snapshot without copying any page. */
checkpoint *checkpoint_begin(world *source);

/* On any thread. The slow part of writing, which does not touch the file, and so may be done ahead. */
void checkpoint_pack(checkpoint *self);

/* On any thread. Fails unless the log holds every edit that the snapshot includes. The caller sees to it that none of
 * them was taken back. */
status checkpoint_write(checkpoint *self, fault *why);

/* On the world's thread. Frees the checkpoint. */
void checkpoint_end(checkpoint *self, bool written);

/* All of those at once. */
status checkpoint_save_now(world *source, fault *why);
