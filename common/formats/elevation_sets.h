/* The stamps that several elevation files make. */
#pragma once

#include "base/buffer.h"
#include "base/path.h"

/* The files of one stamp, for elevation_file_open with `is_sorted`. */
typedef struct elevation_set {
    path_list paths;
    /* A finer tile beside others. The set below holds a coarse copy of it, so that no level has a gap between them. */
    bool is_neighbour;
} elevation_set;

/* Starts as {0}. */
typedef struct elevation_sets {
    elevation_set *items; /* from the bottom up */
    size_t count, capacity;
    path_list notes;            /* sentences on what was passed over */
    path_list watched;          /* what else was read, beside the names and the files directly in them */
    struct file_survey *survey; /* which keeps the files from archives until the sets are freed */
} elevation_sets;

/* Each name is one for elevation_file_find. Two files of one place are a choice if they come from different names, and
 * a question if they come from one. Free the sets also after a failure. */
status elevation_sets_find(const char *const *names, size_t count, elevation_sets *out, fault *why);
void elevation_sets_free(elevation_sets *self);
