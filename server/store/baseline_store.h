/* What a mission file is compared with when it is read again: the last reading, or an export that it started as. */
#pragma once

#include "store/store.h"

#define LAST_READING "" /* its name; an export's is its mark */
#define LINEAGE_RECORD "lineage"

typedef struct stored_baseline {
    const char *name;
    bytes data;
    bytes assets;         /* the 32-byte hashes of those that must last as long as it does */
    const char *consumed; /* another one to forget, or NULL */
} stored_baseline;

/* Takes the place of any with its name. Past WORLD_MAX_EXPORTS, the oldest export is forgotten. */
status baseline_store_save(store *self, const stored_baseline *saved, fault *why);
status baseline_store_load(store *self, const char *name, buffer *out, fault *why);
