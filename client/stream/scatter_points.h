/* The places where a scatter's instances may stand: an endless set of points that depends on a seed and a spacing
 * alone.
 *
 * Each point has the density at which it appears, so a higher density only adds points. They arrive at random, one
 * after another, and one is dropped if it lands too near to an earlier one (Matérn's second process, 1960). That test
 * looks no further than the spacing, so any square can be worked out alone and no seam shows. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

enum { POINT_UNITS_PER_M = 1024 };

typedef struct scatter_point {
    int32_t x, y;   /* units from the square's corner */
    uint32_t bits;  /* random, and its own */
    double density; /* for each square metre */
} scatter_point;

/* Working memory, with the last result. Starts as {0}. */
typedef struct scatter_points {
    ARRAY_OF(scatter_point) found; /* roughly in the order in which they appear */
    ARRAY_OF(struct candidate) candidates;
    ARRAY_OF(int32_t) firsts;
} scatter_points;

typedef struct point_square {
    uint32_t seed;
    double spacing_m; /* at most an eighth of the side */
    int32_t side_m;   /* a power of two, and the same for all squares of a scatter */
    int32_t x, y;     /* counted in sides */
    double density;   /* the most that is wanted, for each square metre */
} point_square;

void scatter_points_free(scatter_points *self);
void scatter_points_find(scatter_points *self, const point_square *square);
