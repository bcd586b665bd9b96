/* Several files as one grid, without resampling: by their places on one lattice, or by the numbers in their names. Not
 * for other rooms. */
#pragma once

#include "formats/grid_source.h"

/* Any one ordinary file, also a VRT or a web tile. */
status mosaic_source_open_piece(const char *path, const elevation_request *request, grid_source **out, fault *why);

/* Takes the first of `paths` out of the list, and all that lie on its lattice. Where two overlap, the later wins. */
status mosaic_source_take(path_list *paths, const elevation_request *request, grid_source **out, fault *why);

/* False for a file that only its name can place. */
bool mosaic_source_is_placed(const grid_source *file);

/* Roughly, to tell coarse from fine. */
double mosaic_source_spacing_m(const grid_source *file);

/* Negative if `a` is the coarser. */
int mosaic_source_compare_spacing(const grid_source *a, const grid_source *b);
