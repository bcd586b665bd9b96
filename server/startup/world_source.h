/* What a world is made from: the demo, a mission, or elevation files with what lies on them. */
#pragma once

#include "base/path.h"
#include "store/store.h"

struct source_draft;

/* With no paths, the demo. */
typedef struct world_source {
    const char *const *paths;
    size_t count;
} world_source;

/* Puts the files of heights first, so that the order on a command line means nothing. Free the result's paths. */
world_source world_source_sort(world_source self);

/* Fails unless every path is there and they go together. */
status world_source_check(world_source self, fault *why);

/* Reads the source, imports its files, and gives the fresh store its first checkpoint. */
status world_source_build(world_source self, store *file, fault *why);

/* Reads the source again, importing only the files that have changed. Any thread. The draft's record lists the files
 * that were looked at, also after a failure. */
status world_source_read(world_source self, store *file, struct source_draft *out, fault *why);

/* Appends what changes when the source or one of those files does. */
void world_source_append_state(world_source self, const path_list *watched, buffer *out);
