/* What a new world is made from: the demo, a mission, or elevation files. */
#pragma once

#include "store/store.h"

/* With no paths, the demo. */
typedef struct world_source {
    const char *const *paths;
    size_t count;
} world_source;

/* Fails unless every path is there and they go together. */
status world_source_check(world_source self, fault *why);

/* Reads the source, imports its files, and gives the fresh store its first checkpoint. */
status world_source_build(world_source self, store *file, fault *why);

/* Appends what changes when the source does: a mission's text, or the sizes and times of elevation files. */
status world_source_fingerprint(world_source self, buffer *out, fault *why);
