/* The tiles of web maps, whose place is in their path: zoom/x/y.png, or zoom-x-y.png. Not for other rooms. */
#pragma once

#include "formats/grid_source.h"

typedef struct web_tile {
    int32_t zoom;
    int64_t x, y;
} web_tile;

/* False unless the path has that form, and the file is square, holds metres and lies on no other map. */
bool web_tile_identify(const grid_source *file, web_tile *out);

/* Puts a file that is such a tile on Web Mercator. Its y counts southwards, unless a TMS pyramid's description lies
 * above it. */
void web_tile_place(grid_source *file);
