#include "terrain/height_pyramid.h"

#include "base/memory.h"

#include <math.h>

_Static_assert(1 << PAGE_SHIFT == PAGE_SIDE, "shifts stand for divisions");

enum { ACROSS = PAGE_SIDE + 1, FINE_SIDE = PAGE_SIDE >> FINE_SHIFT, COARSE_SIDE = PAGE_SIDE >> COARSE_SHIFT };

enum { ROUNDING_MM = 2 }; /* widens a node by more than truncation and a tilted ray can be off */

static inline height_range join(height_range a, height_range b) {
    return (height_range){MIN(a.low_mm, b.low_mm), MAX(a.high_mm, b.high_mm)};
}

static inline height_range range_of(int32_t mm) {
    return (height_range){mm, mm};
}

/* The page's samples, and the first of its neighbours'. Those that are not here are NaN. */
static void gather_samples(const page_cells *cells, double samples[ACROSS][ACROSS]) {
    for (int32_t y = 0; y < ACROSS; y++) {
        int part = y == PAGE_SIDE ? PART_NORTH : PART_OWN;
        const int32_t *own = cells->heights_mm[part], *east = cells->heights_mm[part + PART_EAST];
        int32_t first = y % PAGE_SIDE * PAGE_SIDE;
        for (int32_t x = 0; x < PAGE_SIDE; x++) samples[y][x] = own ? (double)own[first + x] : NAN;
        samples[y][PAGE_SIDE] = east ? (double)east[first] : NAN;
    }
}

/* The tilt is that of the four corners, one of which is missing if any sample is. */
static pyramid_node measure_node(const double *corner, int32_t side) {
    const double *far = corner + side * ACROSS;
    float east = (float)((corner[side] - corner[0] + far[side] - far[0]) / (2 * side));
    float north = (float)((far[0] - corner[0] + far[side] - corner[side]) / (2 * side));
    if (isnan(east)) return (pyramid_node){.range = {INT32_MIN, INT32_MAX}};
    double low = INFINITY, high = -INFINITY;
    for (int32_t y = 0; y <= side; y++) {
        for (int32_t x = 0; x <= side; x++) {
            double rest = corner[y * ACROSS + x] - x * (double)east - y * (double)north;
            low = MIN(low, rest), high = MAX(high, rest);
        }
    }
    return (pyramid_node){east, north, {(int32_t)low - ROUNDING_MM, (int32_t)high + ROUNDING_MM}};
}

static void measure_level(const double *samples, int shift, pyramid_node *out) {
    for (int32_t y = 0; y < PAGE_SIDE; y += 1 << shift) {
        for (int32_t x = 0; x < PAGE_SIDE; x += 1 << shift) *out++ = measure_node(samples + y * ACROSS + x, 1 << shift);
    }
}

void height_pyramid_build(height_pyramid *self, const page_cells *cells) {
    SCOPED_MEMORY double(*samples)[ACROSS] = memory_alloc(ACROSS, sizeof *samples);
    gather_samples(cells, samples);
    measure_level(*samples, PAGE_SHIFT, &self->whole);
    measure_level(*samples, COARSE_SHIFT, self->coarse);
    measure_level(*samples, FINE_SHIFT, self->fine);
}

page_ray page_ray_make(const double origin_m[3], const double way_m[3]) {
    double way[3];
    for (int i = 0; i < 3; i++) way[i] = fabs(way_m[i]) < 1e-30 ? 0 : way_m[i] * (i == 2 ? 1000 : 1);
    return (page_ray){origin_m[0], origin_m[1], origin_m[2] * 1000, way[0],    way[1],
                      way[2],      1 / way[0],  1 / way[1],         1 / way[2]};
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

    page_ray local = *ray;
    local.x -= x, local.y -= y;
    double side = local.x - local.y, drift = ray->dx - ray->dy; /* of the diagonal; positive to the south-east */
    bool starts_south_east = side + t0 * drift >= 0, ends_south_east = side + t1 * drift >= 0;
    double turn = starts_south_east == ends_south_east ? t1 : clamp(-side / drift, t0, t1);
    bool hits = meets_triangle(corners, starts_south_east, &local, t0, turn, out) ||
                (turn < t1 && meets_triangle(corners, ends_south_east, &local, turn, t1, out));
    return hits ? RAY_HITS : RAY_PASSES;
}

/* A walk along one axis, over the children of one node (Amanatides and Woo, 1987). */
typedef struct axis {
    int32_t at, step, end; /* in children, counted from the page's corner */
    double exit, span;     /* when the ray leaves this child, and how long it takes to cross one */
} axis;

static inline axis axis_begin(double start, double speed, double per_metre, double t, int32_t parent, int parent_shift,
                              int shift) {
    int32_t first = parent << (parent_shift - shift), last = first + (1 << (parent_shift - shift)) - 1;
    int32_t at = MIN(MAX((int32_t)(start + t * speed) >> shift, first), last), ahead = speed >= 0;
    double exit = speed == 0 ? INFINITY : (((at + ahead) << shift) - start) * per_metre;
    return (axis){at, 2 * ahead - 1, ahead ? last + 1 : first - 1, exit, fabs(per_metre) * (1 << shift)};
}

typedef struct trace {
    const height_pyramid *pyramid;
    const page_cells *cells;
    page_ray ray;
    ray_end *out;
} trace;

/* The ray is over node (x, y) of some level from `t0` to `t1`. */
typedef ray_outcome visitor(const trace *self, int32_t x, int32_t y, double t0, double t1);

/* Visits, in order, the children of a node that the ray passes while it is within the node's range. Inlined, so that
 * each level gets a loop of its own. */
static inline __attribute__((always_inline)) ray_outcome cross_node(const trace *self, const pyramid_node *node,
                                                                    int32_t x, int32_t y, double t0, double t1,
                                                                    int node_shift, int shift, visitor *visit) {
    const page_ray *ray = &self->ray;
    double start =
        ray->z_mm - node->rise_east * (ray->x - (x << node_shift)) - node->rise_north * (ray->y - (y << node_shift));
    double climb = ray->dz_mm - node->rise_east * ray->dx - node->rise_north * ray->dy;
    double z0 = start + t0 * climb, z1 = start + t1 * climb;
    if (MIN(z0, z1) > node->range.high_mm || MAX(z0, z1) < node->range.low_mm) return RAY_PASSES;
    if (climb != 0) {
        double at_top = (node->range.high_mm - start) / climb, at_bottom = (node->range.low_mm - start) / climb;
        t0 = MAX(t0, MIN(at_top, at_bottom));
        t1 = MIN(t1, MAX(at_top, at_bottom));
    }
    axis east = axis_begin(ray->x, ray->dx, ray->per_x, t0, x, node_shift, shift);
    axis north = axis_begin(ray->y, ray->dy, ray->per_y, t0, y, node_shift, shift);
    for (;;) {
        double leaves = MAX(MIN(MIN(east.exit, north.exit), t1), t0);
        ray_outcome outcome = visit(self, east.at, north.at, t0, leaves);
        if (outcome != RAY_PASSES || leaves >= t1) return outcome;
        t0 = leaves;
        if (east.exit <= north.exit)
            east.at += east.step, east.exit += east.span;
        else
            north.at += north.step, north.exit += north.span;
        if (east.at == east.end || north.at == north.end) return RAY_PASSES;
    }
}

static inline ray_outcome visit_cell(const trace *self, int32_t x, int32_t y, double t0, double t1) {
    return trace_cell(self->cells, &self->ray, x, y, t0, t1, self->out);
}

static inline ray_outcome visit_fine(const trace *self, int32_t x, int32_t y, double t0, double t1) {
    return cross_node(self, &self->pyramid->fine[y * FINE_SIDE + x], x, y, t0, t1, FINE_SHIFT, 0, visit_cell);
}

static inline ray_outcome visit_coarse(const trace *self, int32_t x, int32_t y, double t0, double t1) {
    return cross_node(self, &self->pyramid->coarse[y * COARSE_SIDE + x], x, y, t0, t1, COARSE_SHIFT, FINE_SHIFT,
                      visit_fine);
}

__attribute__((flatten)) ray_outcome height_pyramid_trace(const height_pyramid *self, const page_cells *cells,
                                                          const page_ray *ray, double t0, double t1, ray_end *out) {
    return cross_node(&(trace){self, cells, *ray, out}, &self->whole, 0, 0, t0, t1, PAGE_SHIFT, COARSE_SHIFT,
                      visit_coarse);
}
