/* What the kernels of road_painter.c work on: one straight edge of a road against a block of samples. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { ROAD_BLOCK_SIDE = 4, ROAD_BLOCK_SAMPLES = ROAD_BLOCK_SIDE * ROAD_BLOCK_SIDE };

/* Millimetres for each metre beside the road: 42 degrees in a cut, and 34 on a fill. */
#define ROAD_CUT_SLOPE 900.0f
#define ROAD_FILL_SLOPE 667.0f

/* An edge answers for the ground between the normals at its ends. Distance past those counts this many times, so that
 * the slopes stop short under a bridge and above a tunnel, and yet have no step where one edge takes over from another.
 */
#define ROAD_OVERRUN 4.0f

/* In metres from the page's first sample. The round end of a road is an edge without length. */
typedef struct road_edge {
    float x, y, run_x, run_y, per_run_squared;
    float start_east, start_north, end_east, end_north, end_offset;
    float end_counts; /* 0 for a round end, which has no far normal; else 1 */
    float half_width, widening;
    float to_end, to_end_change; /* how far it is to an end of the road, where that is near */
    float verge, reach;          /* the level strip beside the road, and the slope beyond that */
    float blends;                /* 1 if the slope takes all of its reach; else 0 */
    float presence;
    int32_t z_mm;
    float rise_mm;
} road_edge;

/* Heights are millimetres above the ground of each sample. */
typedef struct road_block {
    float x[ROAD_BLOCK_SAMPLES], y[ROAD_BLOCK_SAMPLES];
    int32_t ground_mm[ROAD_BLOCK_SAMPLES];
    float floor[ROAD_BLOCK_SAMPLES], ceiling[ROAD_BLOCK_SAMPLES];  /* what the fills and the cuts allow */
    float raised[ROAD_BLOCK_SAMPLES], lowered[ROAD_BLOCK_SAMPLES]; /* by slopes that take all of their reach */
    float weight[ROAD_BLOCK_SAMPLES], surface[ROAD_BLOCK_SAMPLES]; /* sums over the roads that a sample is on */
} road_block;

/* What one edge asks for: the ground may lie `fill` below `height`, and `cut` above it. */
typedef struct road_limits {
    float height[ROAD_BLOCK_SAMPLES], fill[ROAD_BLOCK_SAMPLES], cut[ROAD_BLOCK_SAMPLES];
} road_limits;

/* A square that is cut up like a block, with one entry for each of its parts. */
typedef struct road_squares {
    float x[ROAD_BLOCK_SAMPLES], y[ROAD_BLOCK_SAMPLES], half_side; /* their middles, and how far their samples reach */
    int32_t ground_low[ROAD_BLOCK_SAMPLES], ground_high[ROAD_BLOCK_SAMPLES];
    int32_t low[ROAD_BLOCK_SAMPLES], high[ROAD_BLOCK_SAMPLES]; /* of the ground and of all that the edges ask for */
} road_squares;

/* The most that one edge's fill can ask for in each, and the least that its cut can. */
typedef struct road_bounds {
    int32_t floor[ROAD_BLOCK_SAMPLES], ceiling[ROAD_BLOCK_SAMPLES];
} road_bounds;
