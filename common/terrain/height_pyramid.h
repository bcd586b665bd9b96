/* Rays against the level-0 triangles of one page, which skip what a pyramid of lowest and highest heights rules out. */
#pragma once

#include "terrain/page_cells.h"

typedef struct height_range {
    int32_t low_mm, high_mm;
} height_range;

/* Nodes of 2^shift cells a side, row by row. Few, wide levels beat a quadtree: a step along a level costs far less than
 * a change of level, which the processor cannot predict. */
enum { PAGE_SHIFT = 7, COARSE_SHIFT = 5, FINE_SHIFT = 3 };

/* The lowest and highest that the ground gets once a tilt is taken off, which starts at the node's corner. On a smooth
 * slope they lie centimetres apart where level bounds would lie metres apart, which matters to a ray that skims it. */
typedef struct pyramid_node {
    float rise_east, rise_north; /* millimetres a metre */
    height_range range;
} pyramid_node;

typedef struct height_pyramid {
    pyramid_node whole;
    pyramid_node coarse[PAGE_SAMPLES >> 2 * COARSE_SHIFT];
    pyramid_node fine[PAGE_SAMPLES >> 2 * FINE_SHIFT];
} height_pyramid;

/* Nodes that need a missing neighbour span all heights. */
void height_pyramid_build(height_pyramid *self, const page_cells *cells);

/* The points (x + t * dx, y + t * dy, z_mm + t * dz_mm), with x and y counted from the page's first sample. */
typedef struct page_ray {
    double x, y, z_mm;
    double dx, dy, dz_mm;
    double per_x, per_y, per_z_mm; /* their inverses; +INFINITY for zero */
} page_ray;

/* What is too slow to matter becomes zero. */
page_ray page_ray_make(const double origin_m[3], const double way_m[3]);

typedef enum ray_outcome { RAY_PASSES, RAY_HITS, RAY_NEEDS_NEIGHBOUR } ray_outcome;

/* Where a ray ended. A hit also has the rise of the triangle, in millimetres a metre. */
typedef struct ray_end {
    double t, rise_east, rise_north;
} ray_end;

/* The ray is over the page from `t0` to `t1`. It meets triangles from above or below. */
ray_outcome height_pyramid_trace(const height_pyramid *self, const page_cells *cells, const page_ray *ray, double t0,
                                 double t1, ray_end *out);

/* How far off a ray may pass and still hit, so that rounding opens no gap between triangles. */
#define RAY_SLACK_MM 0.001

static inline bool ray_may_meet(const page_ray *ray, double t0, double t1, height_range range) {
    double z0 = ray->z_mm + t0 * ray->dz_mm, z1 = ray->z_mm + t1 * ray->dz_mm;
    return MIN(z0, z1) - RAY_SLACK_MM <= range.high_mm && MAX(z0, z1) + RAY_SLACK_MM >= range.low_mm;
}
