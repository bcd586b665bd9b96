/* The cells of one page, as queries read them. */
#pragma once

#include "terrain/height_page.h"

/* A page's last column and row of cells reach into the pages beside it. */
enum { PART_OWN, PART_EAST, PART_NORTH, PART_NORTH_EAST, PART_COUNT };

typedef struct page_cells {
    const int32_t *heights_mm[PART_COUNT]; /* NULL for a neighbour that is not here */
    const uint8_t *holes;
} page_cells;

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

/* Rounds down, without a call into the C library. */
static inline int32_t cell_holding(double samples, double *fraction) {
    int32_t cell = (int32_t)samples;
    cell -= samples < cell;
    *fraction = samples - cell;
    return cell;
}

/* height_in_cell, as a plane and a fold. Scattered queries would miss the branch between triangles every second time.
 */
static inline double cell_height_mm(const int32_t corners[4], double u, double v) {
    int32_t east = corners[1] - corners[0], north = corners[2] - corners[0];
    return corners[0] + u * east + v * north + MIN(u, v) * (corners[3] - corners[2] - east);
}

static inline double inner_cell_height_mm(const int32_t *south_west, double u, double v) {
    return cell_height_mm((int32_t[]){south_west[0], south_west[1], south_west[PAGE_SIDE], south_west[PAGE_SIDE + 1]},
                          u, v);
}
