/* What a new world is made from: the demo, a mission, or one elevation file. */
#pragma once

#include "store/store.h"

/* Reads the source, imports its files, and gives the fresh store its first checkpoint. A NULL `path` is the demo. */
status world_source_build(const char *path, store *file, fault *why);

/* Notes in the store which source it belongs to. */
status world_source_remember(const char *path, const char *world_path, store *file, fault *why);

/* Fails with STATUS_DENIED if the world belongs to another source. Warns if its mission has changed since. */
status world_source_check(const char *path, const char *world_path, store *file, fault *why);
