/* Named rectangles of ground that only their keepers may change. */
#pragma once

#include "base/bounds.h"
#include "base/thread.h"
#include "history/world.h"
#include "net/identity.h"

typedef struct protected_area {
    char name[NAME_MAX_BYTES + 1];
    area ground;
    size_t keeper_count;
    public_key keepers[PROTECTION_MAX_KEEPERS];
} protected_area;

/* Starts as {0}. */
typedef struct protection {
    protected_area *items;
    size_t count, capacity;
    mutex *lock; /* one thread changes and lists them, and any may check */
} protection;

/* An area whose record is damaged covers the whole world and has no keeper, until an admin sets or lifts it. */
status protection_load(protection *self, store *file, fault *why);
void protection_free(protection *self);

/* Both wait for the disk, and change nothing on failure. An area takes the place of one with the same name. */
status protection_set(protection *self, store *file, const protected_area *wanted, fault *why);
status protection_lift(protection *self, store *file, const char *name, fault *why);

status protection_drop_keeper(protection *self, store *file, const public_key *key, fault *why);

/* Fails, naming the area, if an edit changes one that the key does not keep: its ground, or a material or a water that
 * shows in it. */
status protection_check_edit(const protection *self, const public_key *key, const snapshot *before,
                             const snapshot *after, const world_news *news, fault *why);
