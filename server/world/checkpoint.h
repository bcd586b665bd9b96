/* Saves what has changed in a world since its last checkpoint, while the world goes on changing. */
#pragma once

#include "world/world.h"

typedef struct checkpoint checkpoint;

/* On the world's thread, one checkpoint at a time. Takes a snapshot without copying any page. */
checkpoint *checkpoint_begin(world *source);

/* On any thread, one after the other. Packing takes far longer than writing, and does not touch the file. Writing fails
 * unless the log holds every edit that the snapshot includes; the caller sees to it that none was taken back. */
void checkpoint_pack(checkpoint *self);
status checkpoint_write(const checkpoint *self, fault *why);

/* On the world's thread. Frees the checkpoint. */
void checkpoint_end(checkpoint *self, bool written);
