/* One tile of a brush layer as a file: a TIFF of 512 x 512 differences in millimetres, named like x3_y-2.tif. */
#pragma once

#include "base/status.h"
#include "terrain/page_key.h"

enum { TILE_PAGES = 4, TILE_SAMPLES_A_SIDE = TILE_PAGES * PAGE_SIDE };

typedef struct stroke_tile {
    int32_t x, y;
    int32_t pages[TILE_PAGES][TILE_PAGES][PAGE_SAMPLES]; /* by row and column, from the south-west */
} stroke_tile;

typedef struct stroke_tile_name {
    char text[32];
} stroke_tile_name;

stroke_tile_name stroke_tile_get_name(int32_t x, int32_t y);

/* False for any other name, and for a tile outside the world. */
bool stroke_tile_parse_name(const char *name, int32_t *x, int32_t *y);

/* Leaves `x` and `y` alone. */
status stroke_tile_read(const char *path, stroke_tile *out, fault *why);

/* Into a file from file_create_draft. */
status stroke_tile_write_draft(const char *draft, stroke_tile *self, fault *why);
