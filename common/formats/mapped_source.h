/* The files of one stamp or photograph, as one north-up grid in true metres. Not for other rooms. */
#pragma once

#include "formats/grid_source.h"

typedef struct mapped_source {
    grid_source *source;
    buffer crs; /* the name of its map, or empty. For the world's, it repeats `world_crs` to the letter */
} mapped_source;

/* `out` starts as {0}. Close it also after a failure. */
status mapped_source_open(const path_list *paths, const elevation_request *request, mapped_source *out, fault *why);
void mapped_source_close(mapped_source *self);

/* Where sample (width / 2, height / 2) lies. */
void mapped_source_find_centre(const mapped_source *self, double *x, double *y);
