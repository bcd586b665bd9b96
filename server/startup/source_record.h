/* A world remembers its source, and refuses another. */
#pragma once

#include "startup/world_source.h"

/* With `is_new`, also notes the source's content as it is now. */
status source_record_write(world_source source, const char *world_path, bool is_new, store *file, fault *why);

/* Fails with STATUS_DENIED if the world belongs to another source. Warns if its own has changed or gone. */
status source_record_check(world_source source, const char *world_path, store *file, fault *why);
