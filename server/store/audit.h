/* Reads all of a world file, and tells of whatever is not as it was written. */
#pragma once

#include "store/damage.h"

typedef struct audit_listener {
    void (*found)(void *context, const char *line); /* may not use the store */
    void (*found_damage)(void *context, const damage *found);
    void *context;
} audit_listener;

/* Returns how many records it has read. */
uint64_t store_audit(store *self, audit_listener listener);
