/* Noise on the unit square that repeats at its edges. Coordinates may lie a little outside it. Counts of cells are
 * powers of two. */
#pragma once

#include <stdint.h>

/* From 0 to 1, different for each pair. */
float tiling_random(uint32_t seed, uint32_t index);

/* About -1 to 1. The first octave has `cells` features across; each next one twice as many, and `gain` as strong. */
float tiling_fractal(uint32_t seed, float x, float y, int cells, int octaves, float gain);

/* Worley's cells. Distances are in cell widths. */
typedef struct tiling_cell {
    float to_centre, to_border;
    float shade; /* from 0 to 1, the same throughout a cell */
} tiling_cell;

tiling_cell tiling_cells(uint32_t seed, float x, float y, int cells);
