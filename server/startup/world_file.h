/* Finds, creates and opens the world that a command line means. */
#pragma once

#include "base/file.h"
#include "history/world.h"
#include "startup/source_watch.h"

typedef struct world_file_desc {
    world_source source;    /* may also be one world */
    const char *world_path; /* NULL for the default */
    bool adopt;
    uint64_t max_bytes; /* 0 for WORLD_MAX_BYTES; making a world is not limited */
} world_file_desc;

typedef struct world_file {
    char *path; /* when it was opened */
    world_source sorted;
    store *file;
    world *content;
    source_watch *source; /* NULL where the command line named the world itself */
} world_file;

/* A new world is built under another name and moved into place when it is whole, with this account's default key as
 * its admin. An old one takes in what has changed in its source. Close the result also after a failure. */
status world_file_open(const world_file_desc *desc, world_file *out, fault *why);
void world_file_close(world_file *self);
