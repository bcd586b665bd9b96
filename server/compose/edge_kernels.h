/* What the kernels of roads and rivers work on: one straight edge against a block of samples. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { EDGE_BLOCK_SIDE = 4, EDGE_BLOCK_SAMPLES = EDGE_BLOCK_SIDE * EDGE_BLOCK_SIDE };

/* Millimetres for each metre beside the road: 42 degrees in a cut, and 34 on a fill. */
#define ROAD_CUT_SLOPE 900.0f
#define ROAD_FILL_SLOPE 667.0f

/* An edge answers for the ground between the normals at its ends. Distance past those counts this many times, so that
 * a road's slopes have no step where one edge takes over from another. */
#define ROAD_OVERRUN 4.0f

/* Likewise where they are to end at once: for a river, and for a road at a bridge or a tunnel. */
#define SHEER_OVERRUN 200.0f

/* In metres from the page's first sample. The round end of a line is an edge without length. */
typedef struct spline_edge {
    float x, y, run_x, run_y, per_run_squared;
    float start_east, start_north, end_east, end_north, end_offset;
    float end_counts; /* 0 for a round end, which has no far normal; else 1 */
    float half_width, widening;
    float to_end, to_end_change; /* how far it is to an end of the road, where that is near */
    float verge, reach;          /* the level strip beside the road, and the slope beyond that */
    float blends;                /* 1 if the slope takes all of its reach; else 0 */
    float presence;
    float overrun_counts; /* ROAD_OVERRUN, or less before a bridge or a tunnel */
    float most_overrun;   /* until a bridge or a tunnel has begun */
    float depth_mm;       /* of a river */
    int32_t z_mm;
    float rise_mm;
} spline_edge;

/* Heights are millimetres above the ground of each sample. Of rivers, `surface` is that of the one that set `floor`. */
typedef struct edge_block {
    float x[EDGE_BLOCK_SAMPLES], y[EDGE_BLOCK_SAMPLES];
    int32_t ground_mm[EDGE_BLOCK_SAMPLES];
    float floor[EDGE_BLOCK_SAMPLES], ceiling[EDGE_BLOCK_SAMPLES];  /* what the fills and the cuts allow */
    float raised[EDGE_BLOCK_SAMPLES], lowered[EDGE_BLOCK_SAMPLES]; /* by slopes that take all of their reach */
    float weight[EDGE_BLOCK_SAMPLES], surface[EDGE_BLOCK_SAMPLES]; /* sums over the roads that a sample is on */
} edge_block;

/* What one edge asks for: the ground may lie `fill` below `height`, and `cut` above it. */
typedef struct road_limits {
    float height[EDGE_BLOCK_SAMPLES], fill[EDGE_BLOCK_SAMPLES], cut[EDGE_BLOCK_SAMPLES];
} road_limits;

/* A square that is cut up like a block, with one entry for each of its parts. */
typedef struct edge_squares {
    float x[EDGE_BLOCK_SAMPLES], y[EDGE_BLOCK_SAMPLES], half_side; /* their middles, and how far their samples reach */
    int32_t ground_low[EDGE_BLOCK_SAMPLES], ground_high[EDGE_BLOCK_SAMPLES];
    int32_t low[EDGE_BLOCK_SAMPLES], high[EDGE_BLOCK_SAMPLES]; /* of the ground and of all that the edges ask for */
} edge_squares;

/* The most that one edge's fill can ask for in each, and the least that its cut can. */
typedef struct edge_bounds {
    int32_t floor[EDGE_BLOCK_SAMPLES], ceiling[EDGE_BLOCK_SAMPLES];
} edge_bounds;
