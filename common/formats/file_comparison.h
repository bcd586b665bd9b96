/* What the samples of two files of one place say of each other. Not for other rooms. */
#pragma once

#include "formats/grid_source.h"

typedef struct file_comparison {
    bool share_ground;          /* false if each has its data where the other has none */
    bool are_equal;             /* on one grid of one size, in every sample */
    bool agree;                 /* as two surveys of the same ground do */
    bool rise_together;         /* whatever their units */
    const char *shown_to_be[2]; /* such as "a slope map", if its samples cannot be heights beside the other's */
} file_comparison;

/* The first file is the smaller. Files without a place are laid over each other edge to edge. */
status file_comparison_make(const char *const paths[2], const elevation_request *request, file_comparison *out,
                            fault *why);
