/* Tends a served world's file on a thread of its own, since that may wait for the disk. */
#pragma once

#include "store/store.h"

typedef struct world_keeper world_keeper;

world_keeper *world_keeper_create(store *file);
void world_keeper_destroy(world_keeper *self);

/* Never waits. False once the world cannot be served any longer; store_secure then says why. */
bool world_keeper_tick(world_keeper *self, uint64_t now_ms);
