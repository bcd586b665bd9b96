/* What a mission file is compared with when it is read again: the last reading, or an export that it started as. */
#pragma once

#include "store/store.h"

/* An export's name is its mark. */
#define LAST_READING ""
#define LINEAGE_RECORD "lineage"
#define DROPPED_RECORD "dropped"

typedef struct stored_baseline {
    const char *name;
    bytes data;
    bytes assets;                       /* the 32-byte hashes of those that must last as long as it does */
    const struct stored_baseline *next; /* another to save along with it, or NULL */
} stored_baseline;

/* Takes the place of any with its name. The oldest exports are forgotten once they take too much room. */
status baseline_store_save(store *self, const stored_baseline *saved, fault *why);
status baseline_store_load(store *self, const char *name, buffer *out, fault *why);
bool baseline_store_is_newest_export(store *self, const char *name);
