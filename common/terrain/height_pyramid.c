#include "terrain/height_pyramid.h"

#include <math.h>
#include <string.h>

static const height_range ANY_HEIGHT = {INT32_MIN, INT32_MAX};

/* Of the first node of the level that has `side` nodes each way. */
static inline int32_t level_start(int32_t side) {
    return (side * side - 1) / 3;
}

static inline height_range join(height_range a, height_range b) {
    return (height_range){MIN(a.low_mm, b.low_mm), MAX(a.high_mm, b.high_mm)};
}

static inline height_range range_of(int32_t mm) {
    return (height_range){mm, mm};
}

/* The range of each three samples that a leaf has in row `y`, which may be the first of the pages to the north. */
static void measure_row(const page_cells *cells, int32_t y, height_range out[PYRAMID_LEAVES]) {
    int part = y == PAGE_SIDE ? PART_NORTH : PART_OWN;
    const int32_t *own = cells->heights_mm[part], *east = cells->heights_mm[part + PART_EAST];
    int32_t first = y % PAGE_SIDE * PAGE_SIDE, row[PAGE_SIDE + 1] = {0};
    if (own) memcpy(row, own + first, PAGE_SIDE * sizeof *row);
    if (east) row[PAGE_SIDE] = east[first];
    for (int32_t x = 0; x < PYRAMID_LEAVES; x++) {
        out[x] =
            own ? join(range_of(row[2 * x]), join(range_of(row[2 * x + 1]), range_of(row[2 * x + 2]))) : ANY_HEIGHT;
    }
    if (!east) out[PYRAMID_LEAVES - 1] = ANY_HEIGHT;
}

void height_pyramid_build(height_pyramid *self, const page_cells *cells) {
    height_range south[PYRAMID_LEAVES], middle[PYRAMID_LEAVES], north[PYRAMID_LEAVES];
    measure_row(cells, 0, north);
    for (int32_t y = 0; y < PYRAMID_LEAVES; y++) {
        memcpy(south, north, sizeof south);
        measure_row(cells, 2 * y + 1, middle);
        measure_row(cells, 2 * y + 2, north);
        height_range *leaves = &self->nodes[level_start(PYRAMID_LEAVES) + y * PYRAMID_LEAVES];
        for (int32_t x = 0; x < PYRAMID_LEAVES; x++) leaves[x] = join(south[x], join(middle[x], north[x]));
    }
    for (int32_t side = PYRAMID_LEAVES / 2; side > 0; side /= 2) {
        for (int32_t y = 0; y < side; y++) {
            const height_range *below = &self->nodes[level_start(2 * side) + 4 * y * side], *above = below + 2 * side;
            for (int32_t x = 0; x < side; x++) {
                self->nodes[level_start(side) + y * side + x] =
                    join(join(below[2 * x], below[2 * x + 1]), join(above[2 * x], above[2 * x + 1]));
            }
        }
    }
}

/* The ray is over one triangle from `t0` to `t1`, and `local` is counted from the cell's corner. */
static inline bool meets_triangle(const int32_t corners[4], bool south_east, const page_ray *local, double t0,
                                  double t1, ray_end *out) {
    double east, north;
    cell_rises(corners, south_east, &east, &north);
    double above = local->z_mm + t0 * local->dz_mm - corners[0] - east * (local->x + t0 * local->dx) -
                   north * (local->y + t0 * local->dy);
    double climb = local->dz_mm - east * local->dx - north * local->dy, later = above + (t1 - t0) * climb;
    if (MIN(above, later) > RAY_SLACK_MM || MAX(above, later) < -RAY_SLACK_MM) return false;
    *out = (ray_end){fabs(above) <= RAY_SLACK_MM ? t0 : clamp(t0 - above / climb, t0, t1), east, north};
    return true;
}

static inline ray_outcome trace_cell(const page_cells *cells, const page_ray *ray, int32_t x, int32_t y, double t0,
                                     double t1, ray_end *out) {
    int32_t corners[4];
    if (page_cells_is_hole(cells, x, y)) return RAY_PASSES;
    if (!page_cells_read(cells, x, y, corners)) {
        out->t = t0;
        return RAY_NEEDS_NEIGHBOUR;
    }
    height_range range =
        join(join(range_of(corners[0]), range_of(corners[1])), join(range_of(corners[2]), range_of(corners[3])));
    if (!ray_may_meet(ray, t0, t1, range)) return RAY_PASSES;

    page_ray local = {ray->x - x, ray->y - y, ray->z_mm, ray->dx, ray->dy, ray->dz_mm};
    double side = local.x - local.y, drift = ray->dx - ray->dy; /* of the diagonal; positive to the south-east */
    bool starts_south_east = side + t0 * drift >= 0, ends_south_east = side + t1 * drift >= 0;
    double turn = starts_south_east == ends_south_east ? t1 : clamp(-side / drift, t0, t1);
    bool hits = meets_triangle(corners, starts_south_east, &local, t0, turn, out) ||
                (turn < t1 && meets_triangle(corners, ends_south_east, &local, turn, t1, out));
    return hits ? RAY_HITS : RAY_PASSES;
}

ray_outcome height_pyramid_trace_cell(const page_cells *cells, const page_ray *ray, int32_t x, int32_t y, double t0,
                                      double t1, ray_end *out) {
    return trace_cell(cells, ray, x, y, t0, t1, out);
}

/* One axis of a walk over the page. */
typedef struct axis {
    double start, speed, per_metre;
    int32_t ahead; /* 1 if a node is left by its upper border, else 0 */
} axis;

static inline axis axis_of(double start, double speed) {
    if (fabs(speed) < 1e-30) return (axis){MIN(start, PAGE_SIDE - 0.5), 0, INFINITY, 1};
    return (axis){start, speed, 1 / speed, speed > 0};
}

/* When the ray leaves the node of 2^`shift` cells that holds `cell`. A ray that stands still never does. */
static inline double axis_exit(const axis *self, int32_t cell, int shift) {
    return ((((cell >> shift) + self->ahead) << shift) - self->start) * self->per_metre;
}

/* The cell at `t`. Rounding may neither take it out of the node that holds `cell`, nor back behind `cell`. */
static inline int32_t axis_follow(const axis *self, int32_t cell, int shift, double t) {
    int32_t mask = (1 << shift) - 1, now = (int32_t)(self->start + t * self->speed);
    return self->ahead ? MIN(MAX(now, cell), cell | mask) : MAX(MIN(now, cell), cell & ~mask);
}

static inline int32_t axis_cross(const axis *self, int32_t cell, int shift) {
    int32_t mask = (1 << shift) - 1;
    return self->ahead ? (cell | mask) + 1 : (cell & ~mask) - 1;
}

static inline int32_t axis_first_cell(const axis *self, double t) {
    return (int32_t)clamp(self->start + t * self->speed, 0, PAGE_SIDE - 1);
}

enum { ROOT_SHIFT = 7 };
_Static_assert(1 << ROOT_SHIFT == PAGE_SIDE && PYRAMID_LEAF_SIDE == 2, "the walk knows these");

/* Steps over a node that the ray cannot meet, into the largest node that begins there; otherwise goes a level down
 * (Tevs, Ihrke and Seidel, "Maximum mipmaps", 2008). */
ray_outcome height_pyramid_trace(const height_pyramid *self, const page_cells *cells, const page_ray *ray, double t0,
                                 double t1, ray_end *out) {
    const axis east = axis_of(ray->x, ray->dx), north = axis_of(ray->y, ray->dy);
    int32_t x = axis_first_cell(&east, t0), y = axis_first_cell(&north, t0);
    for (int shift = ROOT_SHIFT;;) {
        double exit_x = axis_exit(&east, x, shift), exit_y = axis_exit(&north, y, shift);
        double leaves = MAX(MIN(MIN(exit_x, exit_y), t1), t0);
        int32_t side = PAGE_SIDE >> shift;
        if (shift == 0) {
            ray_outcome outcome = trace_cell(cells, ray, x, y, t0, leaves, out);
            if (outcome != RAY_PASSES) return outcome;
        } else if (ray_may_meet(ray, t0, leaves, self->nodes[level_start(side) + (y >> shift) * side + (x >> shift)])) {
            shift--;
            continue;
        }
        if (leaves >= t1) return RAY_PASSES;
        int32_t next_x = exit_x <= exit_y ? axis_cross(&east, x, shift) : axis_follow(&east, x, shift, leaves);
        int32_t next_y = exit_x <= exit_y ? axis_follow(&north, y, shift, leaves) : axis_cross(&north, y, shift);
        if ((uint32_t)(next_x | next_y) >= PAGE_SIDE) return RAY_PASSES;
        shift = 31 - __builtin_clz((uint32_t)((next_x ^ x) | (next_y ^ y)));
        x = next_x, y = next_y, t0 = leaves;
    }
}
