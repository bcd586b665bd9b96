/* One tile of a brush layer as a file: a TIFF of 512 x 512 integers, named like x3_y-2.tif. Its first band has the
 * heights in millimetres, and a note lists the planes of any others. A tile of a finer level has as many samples, and
 * its spacing in its name: x3_y-2_25cm.tif. */
#pragma once

#include "base/status.h"
#include "terrain/brush_planes.h"
#include "terrain/page_key.h"

enum { TILE_PAGES = 4, TILE_SAMPLES_A_SIDE = TILE_PAGES * PAGE_SIDE };

/* Counted in tiles of its level. */
typedef struct tile_place {
    int32_t level, x, y;
} tile_place;

/* Starts as {0}. */
typedef struct stroke_tile {
    tile_place place;
    int32_t *planes[PLANES_PER_LEVEL]; /* by their numbers on level 0; NULL for zeros */
} stroke_tile;

/* By row and column, from the south-west. Makes the plane if need be. */
int32_t *stroke_tile_page(stroke_tile *self, int32_t plane_index, int32_t row, int32_t column);
void stroke_tile_clear(stroke_tile *self);

typedef struct stroke_tile_name {
    char text[40];
} stroke_tile_name;

stroke_tile_name stroke_tile_get_name(tile_place place);

/* False for any other name, and for a tile outside the world. */
bool stroke_tile_parse_name(const char *name, tile_place *out);

/* Into a clear tile. Leaves its place alone. */
status stroke_tile_read(const char *path, stroke_tile *out, fault *why);

/* Into a file from file_create_draft. */
status stroke_tile_write_draft(const char *draft, stroke_tile *self, fault *why);
