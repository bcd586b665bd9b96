/* What a water page holds: the lakes and rivers over a page, whatever the ground there is. A place is wet where it lies
 * inside an edge, and the ground is below the surface. shaders/waters.glsl reads samples in the same way. */
#pragma once

#include "terrain/page_key.h"

enum {
    WATER_UNITS_PER_SAMPLE = 32, /* of `inside` and `offset` */
    WATER_UNITS_PER_M_PER_S = 32,
    WATER_DEPTH_UNIT_MM = 100,
    WATER_MAX_FLOW = 16 * WATER_UNITS_PER_M_PER_S
};

/* Samples reach this far past an edge, so that each cell that the edge crosses has all its corners. */
#define WATER_FRINGE_SAMPLES 1.5

/* How many samples outside the box of a lake or of a river a page can depend on it. */
enum { WATER_REACH_SAMPLES = 3 };

/* All zero where there is no water. A river may be narrower than a cell, so a sample tells where its centre line runs:
 * along the flow, with the sample `offset` to the left of it. */
typedef struct water_sample {
    int32_t surface_mm;
    uint32_t body;   /* the id of its object */
    uint16_t depth;  /* from the surface to the bottom, below which a tunnel stays dry */
    int8_t inside;   /* the distance to the edge; negative outside */
    int8_t offset;   /* INT8_MAX for a lake */
    int16_t flow[2]; /* east and north */
} water_sample;

typedef struct water_page {
    water_sample samples[PAGE_SAMPLES];
} water_page;

/* The water between samples. */
typedef struct water_blend {
    uint32_t body; /* 0 for none */
    double surface_m, depth_m;
    double inside, offset; /* in samples */
    double flow_m_per_s[2];
} water_blend;

/* At (u, v) in a cell whose corners are given from the south-west, row by row. */
water_blend water_blend_cell(const water_sample corners[4], double u, double v);

/* Rounds, and cuts what is out of range. */
water_sample water_sample_make(const water_blend *exact);
