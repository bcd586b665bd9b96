/* One tile of a brush layer as a file: a TIFF of 512 x 512 integers, named like x3_y-2.tif. Its first band has the
 * heights in millimetres, and a note lists the planes of any others. */
#pragma once

#include "base/status.h"
#include "terrain/brush_planes.h"
#include "terrain/page_key.h"

enum { TILE_PAGES = 4, TILE_SAMPLES_A_SIDE = TILE_PAGES * PAGE_SIDE };

/* Starts as {0}. */
typedef struct stroke_tile {
    int32_t x, y;
    int32_t *planes[PLANE_COUNT]; /* NULL for zeros */
} stroke_tile;

/* By row and column, from the south-west. Makes the plane if need be. */
int32_t *stroke_tile_page(stroke_tile *self, int32_t plane_index, int32_t row, int32_t column);
void stroke_tile_clear(stroke_tile *self);

typedef struct stroke_tile_name {
    char text[32];
} stroke_tile_name;

stroke_tile_name stroke_tile_get_name(int32_t x, int32_t y);

/* False for any other name, and for a tile outside the world. */
bool stroke_tile_parse_name(const char *name, int32_t *x, int32_t *y);

/* Into a clear tile. Leaves `x` and `y` alone. */
status stroke_tile_read(const char *path, stroke_tile *out, fault *why);

/* Into a file from file_create_draft. */
status stroke_tile_write_draft(const char *draft, stroke_tile *self, fault *why);
