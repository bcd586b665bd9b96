/* Tends a served world's file on a thread of its own, since that may wait for the disk. */
#pragma once

#include "store/store.h"

typedef struct store_maintenance store_maintenance;

store_maintenance *store_maintenance_create(store *file);
void store_maintenance_destroy(store_maintenance *self);

/* Never waits. False once the world cannot be served any longer; store_secure then says why. */
bool store_maintenance_tick(store_maintenance *self, uint64_t now_ms);
