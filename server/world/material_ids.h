/* Paint is stored under its material's id, and there are few ids, so they pass from one material to another. This keeps
 * one material's paint from ever showing as another's. For the world's thread. */
#pragma once

#include "world/world.h"

/* The id for a new material, or 0 if there is none. It is not taken, and no brush layer has paint of it, not even a
 * deleted one. Of those, it is the one that has been out of use for longest. */
uint8_t material_ids_choose(world *live, const bool is_taken[MATERIAL_MAX_ID + 1]);
