/* A world remembers its source, and refuses another. */
#pragma once

#include "startup/world_source.h"

status source_record_write(world_source source, const char *world_path, store *file, fault *why);

/* Fails with STATUS_DENIED if the world belongs to another source.  */
status source_record_check(world_source source, const char *world_path, store *file, fault *why);
