/* The part of kernel_loops.h for roads and rivers. Its loops are short and have no comparison with a constant, or the
 * compiler would make branches of them, and not vectors. */
#pragma once

#include "base/bounds.h"
#include "base/numbers.h"
#include "compose/bank.h"
#include "compose/kernels.h"

#include <stdlib.h>

/* Unrolled first, a loop would not be vectorised. */
#define FOR_EACH_LANE(i) _Pragma("GCC unroll 1") for (int(i) = 0; (i) < EDGE_BLOCK_SAMPLES; (i)++)

static inline float positive_part(float value) {
    return 0.5f * (value + fabsf(value));
}

static inline float unit_part(float value) {
    return 1 - positive_part(1 - positive_part(value));
}

static inline int32_t within_heights(int32_t mm) {
    return MIN(MAX(mm, -HEIGHT_MAX_MM), HEIGHT_MAX_MM);
}

/* `x` and `y` count from the edge's start. */
static inline float distance_to_edge(const spline_edge *edge, float x, float y) {
    float foot = unit_part((x * edge->run_x + y * edge->run_y) * edge->per_run_squared);
    x -= foot * edge->run_x, y -= foot * edge->run_y;
    return sqrtf(x * x + y * y);
}

static void range_blocks(const int32_t *restrict mm, size_t count, int32_t *restrict ranges) {
    _Static_assert(EDGE_BLOCK_SIDE == 4, "the loops below are written out for it");
    int32_t low[PAGE_SIDE], high[PAGE_SIDE];
    for (size_t i = 0; i < 4 * count; i++) {
        int32_t a = mm[i], b = mm[i + PAGE_SIDE], c = mm[i + 2 * PAGE_SIDE], d = mm[i + 3 * PAGE_SIDE];
        low[i] = within_heights(MIN(MIN(a, b), MIN(c, d))), high[i] = within_heights(MAX(MAX(a, b), MAX(c, d)));
    }
    for (size_t i = 0; i < count; i++) {
        ranges[2 * i] = MIN(MIN(low[4 * i], low[4 * i + 1]), MIN(low[4 * i + 2], low[4 * i + 3]));
        ranges[2 * i + 1] = MAX(MAX(high[4 * i], high[4 * i + 1]), MAX(high[4 * i + 2], high[4 * i + 3]));
    }
}

/* The least slopes beside an edge, in millimetres for each metre, and the crest that its fill has first. */
typedef struct side_slopes {
    float cut, fill, crest_m;
    int32_t crest_mm;
} side_slopes;

__attribute__((always_inline)) static inline void
bound_edge(spline_edge edge, side_slopes slopes, edge_squares *restrict squares, edge_bounds *restrict out) {
    float half = squares->half_side,
          margin = 1.4143f * half + edge.half_width + positive_part(edge.widening) + edge.verge;
    float start_margin = half * (fabsf(edge.start_east) + fabsf(edge.start_north));
    float end_margin = half * (fabsf(edge.end_east) + fabsf(edge.end_north)) + edge.end_offset;
    int32_t other_end = edge.z_mm + (int32_t)edge.rise_mm, slack = 4 + abs(other_end - edge.z_mm) / 4096;
    int32_t top = MAX(edge.z_mm, other_end) + slack + slopes.crest_mm, bottom = MIN(edge.z_mm, other_end) - slack;
    int32_t ground_shift = edge.presence < 1 ? slack : -2 * HEIGHT_MAX_MM; /* a faded road lies nearer the ground */
    FOR_EACH_LANE (i) {
        float x = squares->x[i] - edge.x, y = squares->y[i] - edge.y;
        float before = -(x * edge.start_east + y * edge.start_north) - start_margin;
        float beyond = (x * edge.end_east + y * edge.end_north - end_margin) * edge.end_counts;
        float gap = positive_part(positive_part(distance_to_edge(&edge, x, y) - margin) +
                                  edge.overrun_counts * positive_part(MAX(before, beyond)) - 0.02f);
        int32_t unreached = gap < edge.reach ? 0 : 2 * HEIGHT_MAX_MM + (1 << 20);
        float run = MIN(gap, edge.reach) * (1 - edge.blends);
        int32_t depth = (int32_t)(edge.depth_mm * positive_part(1 - gap * 1e20f));
        int32_t floor = MAX(top, squares->ground_high[i] + ground_shift) -
                        (int32_t)(positive_part(run - slopes.crest_m) * slopes.fill) - unreached;
        int32_t ceiling =
            MIN(bottom - depth, squares->ground_low[i] - ground_shift) + (int32_t)(run * slopes.cut) + unreached;
        out->floor[i] = floor, out->ceiling[i] = ceiling;
        squares->low[i] = MIN(squares->low[i], ceiling), squares->high[i] = MAX(squares->high[i], floor);
    }
}

static void bound_road(const spline_edge *edge, edge_squares *restrict squares, edge_bounds *restrict out) {
    bound_edge(*edge, (side_slopes){ROAD_CUT_SLOPE, ROAD_FILL_SLOPE, 0, 0}, squares, out);
}

static void bound_river(const spline_edge *edge, edge_squares *restrict squares, edge_bounds *restrict out) {
    side_slopes banks = {(float)(1000 * BANK_CUT_SLOPE), (float)(1000 * BANK_FILL_SLOPE), BANK_CREST_M,
                         1 + (int32_t)(1000 * BANK_FREEBOARD_M)};
    bound_edge(*edge, banks, squares, out);
}

static uint32_t find_acting(const edge_squares *squares, const edge_bounds *bounds) {
    static const uint32_t bits[EDGE_BLOCK_SAMPLES] = {0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                                      0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
    uint32_t acting = 0;
    FOR_EACH_LANE (i)
        acting |= bits[i] & -(uint32_t)((bounds->floor[i] > squares->low[i]) | (bounds->ceiling[i] < squares->high[i]));
    return acting;
}

static void begin_block(int32_t x0, int32_t y0, float spacing_m, edge_block *block) {
    FOR_EACH_LANE (i) {
        block->x[i] = (float)(x0 + (i & 3)) * spacing_m, block->y[i] = (float)(y0 + (i >> 2)) * spacing_m;
        block->ground_mm[i] = within_heights(block->ground_mm[i]);
        block->floor[i] = -INFINITY, block->ceiling[i] = INFINITY;
        block->raised[i] = block->lowered[i] = block->weight[i] = block->surface[i] = 0;
    }
}

/* Where a sample lies beside an edge. */
typedef struct edge_foot {
    float t;        /* from 0 at its start to 1 at its end */
    float overrun;  /* past the normal at either */
    float distance; /* from its middle */
    float half_width, height;
} edge_foot;

static inline edge_foot find_foot(const spline_edge *edge, const edge_block *block, int i) {
    float x = block->x[i] - edge->x, y = block->y[i] - edge->y;
    float past_start = x * edge->start_east + y * edge->start_north;
    float before_end = edge->end_offset - (x * edge->end_east + y * edge->end_north);
    float t = positive_part(past_start) / (positive_part(past_start) + positive_part(before_end) + 1e-9f);
    return (edge_foot){t, positive_part(-0.001f - MIN(past_start, before_end * edge->end_counts)),
                       distance_to_edge(edge, x, y), edge->half_width + t * edge->widening,
                       (float)(edge->z_mm - block->ground_mm[i]) + t * edge->rise_mm};
}

static void limit_by_road(const spline_edge *given, edge_block *restrict block, road_limits *restrict out) {
    spline_edge edge = *given;
    float gaps[EDGE_BLOCK_SAMPLES], per_reach = 1 / edge.reach;
    FOR_EACH_LANE (i) {
        edge_foot foot = find_foot(&edge, block, i);
        float inside = foot.half_width - foot.distance, height = edge.presence * foot.height;
        gaps[i] = positive_part(-inside - edge.verge) + edge.overrun_counts * foot.overrun +
                  SHEER_OVERRUN * positive_part(foot.overrun - edge.most_overrun);
        out->height[i] = height;

        /* A road that passes by outweighs one that ends on it, and any road outweighs a verge. */
        float depth = positive_part(MIN(inside, edge.to_end + foot.t * edge.to_end_change));
        float weight = (depth * depth + 0.001f * (inside + edge.verge) + 1e-6f) * positive_part(1 - gaps[i] * 1e20f);
        block->weight[i] += weight, block->surface[i] += weight * height;
    }
    FOR_EACH_LANE (i) {
        /* From half its reach on, a slope gets ever steeper, so that it always meets the ground. */
        float share = unit_part(gaps[i] * per_reach), late = positive_part(2 * share - 1), height = out->height[i];
        float run = gaps[i] + edge.reach * late * late * late / (positive_part(0.9998f - late) + 1e-20f);
        float blended = edge.blends * share * share * (3 - 2 * share), pull = (edge.blends - blended) * height;
        float fill = MAX(ROAD_FILL_SLOPE * run, blended * fabsf(height));
        float cut = MAX(ROAD_CUT_SLOPE * run, blended * fabsf(height));
        out->fill[i] = fill, out->cut[i] = cut;
        block->floor[i] = MAX(block->floor[i], height - fill), block->ceiling[i] = MIN(block->ceiling[i], height + cut);
        block->raised[i] = MAX(block->raised[i], pull), block->lowered[i] = MIN(block->lowered[i], pull);
    }
}

/* The banks are those of bank_limits_at. */
static void limit_by_river(const spline_edge *given, edge_block *restrict block) {
    spline_edge edge = *given;
    const float cut = (float)(1000 * BANK_CUT_SLOPE), fill = (float)(1000 * BANK_FILL_SLOPE),
                freeboard = (float)(1000 * BANK_FREEBOARD_M);
    FOR_EACH_LANE (i) {
        edge_foot foot = find_foot(&edge, block, i);
        float sheer = SHEER_OVERRUN * foot.overrun, gap = positive_part(foot.distance - foot.half_width) + sheer;
        float across = unit_part(foot.distance / foot.half_width + 2 * sheer),
              late = positive_part(gap - edge.reach / 2);
        float run = gap + late * late / (positive_part(0.999f * edge.reach - gap) + 1e-12f);
        float bed = foot.height - edge.depth_mm * (1 - across * across),
              dyke = freeboard * unit_part(gap * (cut / freeboard));
        float floor = edge.presence * (bed + dyke) - fill * positive_part(run - (float)BANK_CREST_M);
        float surface = block->surface[i], highest = block->floor[i];
        block->surface[i] = floor > highest ? foot.height : surface;
        block->floor[i] = MAX(highest, floor),
        block->ceiling[i] = MIN(block->ceiling[i], edge.presence * bed + cut * run);
    }
}

static bool settle_block(const edge_block *restrict block, int32_t *restrict mm) {
    int overlaps = 0;
    FOR_EACH_LANE (i) {
        float beside = MIN(MAX(block->raised[i] + block->lowered[i], block->floor[i]), block->ceiling[i]);
        float on_road = block->surface[i] / (block->weight[i] + 1e-20f),
              change = block->weight[i] > 0 ? on_road : beside;
        mm[i] = within_heights(block->ground_mm[i] + (int32_t)(change + copysignf(0.5f, change)));
        overlaps |= (block->weight[i] <= 0) & (block->floor[i] > block->ceiling[i]);
    }
    return overlaps;
}
