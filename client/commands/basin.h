/* Floods a square of heights from one sample, and draws the outline of the lake that this makes. Samples are joined as
 * the ground's triangles join them. Not for other rooms. */
#pragma once

#include "base/buffer.h"
#include "base/memory.h"

enum { BASIN_WET = 1, BASIN_QUEUED = 2, BASIN_OUTSIDE = 4, BASIN_COVERED = 8, BASIN_TRACED = 16 };

typedef struct basin {
    int32_t side, level_mm;
    double west_m, south_m, spacing_m;
    int32_t *heights_mm; /* the caller fills them, in rows from the south */
    uint8_t *marks;

    /* What the flood has found so far. */
    size_t wet_count;
    int32_t pass; /* the highest sample that the water has had to cross */
    int32_t exit; /* where it has left the square; -1 while it has not */

    ARRAY_OF(int32_t) rim, below_pass; /* a heap by height, and a stack */
} basin;

/* `shape` gives the first five members. */
basin basin_create(basin shape);
void basin_free(basin *self);

/* `source` is below the level. Flooding goes on for at most `count` samples, and returns true once it has ended. */
void basin_pour(basin *self, int32_t source);
bool basin_flood(basin *self, size_t count);

/* The lowest corner of the cell that holds a place in the square. */
int32_t basin_find_corner(const basin *self, double x, double y);
/* Where water comes to rest that runs down from a sample by the steepest way, or where it leaves the square. */
int32_t basin_find_bottom(const basin *self, int32_t sample);
void basin_locate(const basin *self, int32_t sample, double *x, double *y);

/* The sample beside one, in one of six directions that go round anticlockwise from the east. */
static inline int32_t basin_neighbour(const basin *self, int32_t sample, int direction) {
    return sample + (int32_t[]){1, self->side + 1, self->side, -1, -self->side - 1, -self->side}[direction % 6];
}

/* After a flood that has not left the square: writes the text of a TerrainLake's `outline`. It runs some way up the
 * shore, so that the water can follow later sculpting, and keeps clear of other low ground. */
status basin_write_outline(basin *self, buffer *out, fault *why);
