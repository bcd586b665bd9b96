/* The files of one stamp as one grid, whatever their lattices and maps. Not for other rooms. */
#pragma once

#include "formats/grid_source.h"

/* Unpacks archives, and passes over what is not ground. The grid is that of the finest file, or of the first if the
 * paths are sorted. Where files overlap, the finer wins. Messages name unpacked files as their user knows them. */
status joined_source_open(const path_list *paths, const elevation_request *request, grid_source **out, fault *why);
