/* Generators that are too slow to run for each page are run once, and kept in the world as a raster. It is stored under
 * the hash of its recipe, so stamps with one seed share it. */
#pragma once

#include "mission/mission.h"
#include "store/store.h"

/* False for an object that needs no baking. */
bool bake_find_seed(const object *stamp, uint32_t *seed);

asset_hash bake_hash(uint32_t seed);
bool bake_is_done(store *file, uint32_t seed);

/* Any thread. Does nothing if it is done. */
status bake_run(store *file, uint32_t seed, fault *why);
