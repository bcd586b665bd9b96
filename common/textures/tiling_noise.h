/* Noise on the unit square that repeats at its edges. Coordinates may lie a little outside it. Sides and counts of
 * cells are powers of two. */
#pragma once

#include <stdint.h>

/* From 0 to 1, different for each pair. */
float tiling_random(uint32_t seed, uint32_t index);

/* About -1 to 1. The first octave has `cells` features across; each next one twice as many, and `gain` as strong. */
typedef struct tiling_fractal {
    uint32_t seed;
    int cells, octaves;
    float gain;
} tiling_fractal;

/* One of side x side samples, and a whole row of them, which is far quicker. */
float tiling_fractal_at(tiling_fractal noise, int side, int column, int row);
void tiling_fractal_row(tiling_fractal noise, int side, int row, float *out);

/* Worley's cells. Distances are in cell widths. */
typedef struct tiling_cell {
    float east, north; /* from the cell's centre */
    float to_border;
    uint32_t bits; /* random, and the same throughout a cell */
} tiling_cell;

tiling_cell tiling_cell_at(uint32_t seed, float x, float y, int columns, int rows);
