/* Rays against the level-0 triangles of one page, which skip what a pyramid of lowest and highest heights rules out. */
#pragma once

#include "terrain/height_page.h"

/* A page's last column and row of cells reach into the pages beside it. */
enum { PART_OWN, PART_EAST, PART_NORTH, PART_NORTH_EAST, PART_COUNT };

typedef struct page_cells {
    const int32_t *heights_mm[PART_COUNT]; /* NULL for a neighbour that is not here */
    const uint8_t *holes;
} page_cells;

typedef struct height_range {
    int32_t low_mm, high_mm;
} height_range;

/* The levels follow each other from the root down, each row by row. The finest nodes span PYRAMID_LEAF_SIDE cells. */
enum { PYRAMID_LEAF_SIDE = 2, PYRAMID_LEAVES = PAGE_SIDE / PYRAMID_LEAF_SIDE };

typedef struct height_pyramid {
    height_range nodes[(4 * PYRAMID_LEAVES * PYRAMID_LEAVES - 1) / 3];
} height_pyramid;

/* Nodes that need a missing neighbour span all heights. */
void height_pyramid_build(height_pyramid *self, const page_cells *cells);

/* The points (x + t * dx, y + t * dy, z_mm + t * dz_mm), with x and y counted from the page's first sample. */
typedef struct page_ray {
    double x, y, z_mm;
    double dx, dy, dz_mm;
} page_ray;

typedef enum ray_outcome { RAY_PASSES, RAY_HITS, RAY_NEEDS_NEIGHBOUR } ray_outcome;

/* Where a ray ended. A hit also has the rise of the triangle, in millimetres a metre. */
typedef struct ray_end {
    double t, rise_east, rise_north;
} ray_end;

/* The ray is over the page from `t0` to `t1`. It meets triangles from above or below. */
ray_outcome height_pyramid_trace(const height_pyramid *self, const page_cells *cells, const page_ray *ray, double t0,
                                 double t1, ray_end *out);

/* The same for one cell, and without a pyramid. */
ray_outcome height_pyramid_trace_cell(const page_cells *cells, const page_ray *ray, int32_t x, int32_t y, double t0,
                                      double t1, ray_end *out);

/* How far off a ray may pass and still hit, so that rounding opens no gap between triangles. */
#define RAY_SLACK_MM 0.001

static inline bool ray_may_meet(const page_ray *ray, double t0, double t1, height_range range) {
    double z0 = ray->z_mm + t0 * ray->dz_mm, z1 = ray->z_mm + t1 * ray->dz_mm;
    return MIN(z0, z1) - RAY_SLACK_MM <= range.high_mm && MAX(z0, z1) + RAY_SLACK_MM >= range.low_mm;
}

/* South-west, south-east, north-west and north-east. False if one is on a page that is not here. */
static inline bool page_cells_read(const page_cells *self, int32_t x, int32_t y, int32_t corners[4]) {
    int east = x == PAGE_SIDE - 1 ? PART_EAST : 0, north = y == PAGE_SIDE - 1 ? PART_NORTH : 0;
    const int32_t *const *parts = self->heights_mm;
    if (!parts[east] || !parts[north] || !parts[east + north]) return false;
    int32_t next_x = (x + 1) & (PAGE_SIDE - 1), next_y = (y + 1) & (PAGE_SIDE - 1);
    corners[0] = parts[PART_OWN][y * PAGE_SIDE + x];
    corners[1] = parts[east][y * PAGE_SIDE + next_x];
    corners[2] = parts[north][next_y * PAGE_SIDE + x];
    corners[3] = parts[east + north][next_y * PAGE_SIDE + next_x];
    return true;
}

static inline bool page_cells_is_hole(const page_cells *self, int32_t x, int32_t y) {
    return self->holes[(y * PAGE_SIDE + x) >> 3] >> (x & 7) & 1;
}

/* The rise eastward and northward of one of a cell's two triangles. */
static inline void cell_rises(const int32_t corners[4], bool south_east, double *east, double *north) {
    *east = south_east ? corners[1] - corners[0] : corners[3] - corners[2];
    *north = south_east ? corners[3] - corners[1] : corners[2] - corners[0];
}
