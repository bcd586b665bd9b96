#include "meshing/error_map.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

enum { MARGIN = ERROR_MAP_MARGIN, SPLIT = ERROR_MAP_SPLIT };

static ptrdiff_t origin_index(const error_map *self) {
    return MARGIN * self->stride + MARGIN;
}

error_map *error_map_create(int32_t side) {
    error_map *self = memory_alloc(1, sizeof *self);
    self->side = side;
    self->stride = side + 2 * MARGIN + 1;
    size_t count = (size_t)self->stride * (size_t)self->stride;
    self->heights_mm = (int32_t *)memory_alloc(count, sizeof(int32_t)) + origin_index(self);
    self->is_hole = (uint8_t *)memory_alloc(count, 1) + origin_index(self);
    self->diamonds = (int32_t *)memory_alloc(count, sizeof(int32_t)) + origin_index(self);
    self->cells = (int32_t *)memory_alloc(count, sizeof(int32_t)) + origin_index(self);
    return self;
}

void error_map_destroy(error_map *self) {
    if (!self) return;
    free(self->heights_mm - origin_index(self));
    free(self->is_hole - origin_index(self));
    free(self->diamonds - origin_index(self));
    free(self->cells - origin_index(self));
    free(self);
}

/* The exact measures below are in half millimetres, and stop early once they pass `limit`. Their doubles hold whole
 * numbers divided by powers of two, so nothing is rounded. */

/* An edge that runs `count` cells north-west from `from` crosses each cell's own diagonal in the middle. Apart from the
 * samples, those are the only places where the distance between the two surfaces can peak. */
static double crossing_error(const int32_t *from, ptrdiff_t stride, int32_t count) {
    double rise = (double)(from[count * (stride - 1)] - from[0]) / count, worst = 0;
    for (int32_t i = 0; i < count; i++) {
        const int32_t *south_east = from + i * (stride - 1);
        double error = fabs(south_east[-1] + south_east[stride] - 2.0 * from[0] - (2 * i + 1) * rise);
        worst = MAX(worst, error);
    }
    return worst;
}

/* Of the triangle whose hypotenuse runs `half` steps `along` each way from `middle`, with its apex as many `across`. */
static double axis_triangle_error(const int32_t *middle, ptrdiff_t along, ptrdiff_t across, int32_t half,
                                  double limit) {
    double base = (middle[half * along] + middle[-half * along]) / 2.0, worst = 0;
    double rise_along = (middle[half * along] - base) / half, rise_across = (middle[half * across] - base) / half;
    for (int32_t j = 0; j < half && worst <= limit; j++) {
        for (int32_t i = j - half; i <= half - j; i++) {
            double error = 2 * fabs(middle[i * along + j * across] - (base + j * rise_across + i * rise_along));
            worst = MAX(worst, error);
        }
    }
    return worst;
}

/* Of the triangle with its right angle at `corner`, and legs of `length` steps. */
static double corner_triangle_error(const int32_t *corner, ptrdiff_t along, ptrdiff_t across, int32_t length,
                                    double limit) {
    double rise_along = (double)(corner[length * along] - corner[0]) / length, worst = 0;
    double rise_across = (double)(corner[length * across] - corner[0]) / length;
    for (int32_t j = 0; j < length && worst <= limit; j++) {
        for (int32_t i = 0; i <= length - j; i++) {
            double error = 2 * fabs(corner[i * along + j * across] - (corner[0] + j * rise_across + i * rise_along));
            worst = MAX(worst, error);
        }
    }
    return worst;
}

static int32_t settle(double first, double second, int32_t limit) {
    double error = MAX(first, second);
    return error > limit ? SPLIT : (int32_t)ceil(error);
}

static int32_t measure_axis_diamond(const int32_t *middle, ptrdiff_t stride, ptrdiff_t along, int32_t half,
                                    int32_t limit) {
    ptrdiff_t across = along == 1 ? stride : 1;
    double legs = crossing_error(middle + half, stride, half);
    double other_leg = crossing_error(middle - half * stride, stride, half);
    if (MAX(legs, other_leg) > limit) return SPLIT;
    double one = axis_triangle_error(middle, along, across, half, limit);
    double other = one > limit ? 0 : axis_triangle_error(middle, along, -across, half, limit);
    return settle(MAX(legs, other_leg), MAX(one, other), limit);
}

/* `east` is 1 where the hypotenuse runs north-east, and -1 where it runs north-west. */
static int32_t measure_square_diamond(const int32_t *middle, ptrdiff_t stride, ptrdiff_t east, int32_t half,
                                      int32_t limit) {
    double crossings = east < 0 ? crossing_error(middle - half * (stride - 1), stride, 2 * half) : 0;
    if (crossings > limit) return SPLIT;
    double one = corner_triangle_error(middle + half * (east - stride), -east, stride, 2 * half, limit);
    double other =
        one > limit ? 0 : corner_triangle_error(middle - half * (east - stride), east, -stride, 2 * half, limit);
    return settle(crossings, MAX(one, other), limit);
}

/* A diamond differs from its halves by a tent as high as its middle is off the hypotenuse. That and the halves' own
 * bound decide most diamonds without a look at their samples; a result above `limit` but below SPLIT does not. */
static inline int32_t estimate(const int32_t *middle, ptrdiff_t to_end, int32_t within, int32_t limit) {
    int32_t tent = abs(2 * middle[0] - middle[to_end] - middle[-to_end]);
    return MAX(tent, within) > limit ? SPLIT : tent + within;
}

static inline bool is_undecided(int32_t bound, int32_t limit) {
    return bound > limit && bound < SPLIT;
}

static inline int32_t largest_of(int32_t a, int32_t b, int32_t c, int32_t d) {
    return MAX(MAX(a, b), MAX(c, d));
}

/* The halving cuts every second cell the other way than the picture does. */
static void measure_cells(error_map *self, int32_t limit) {
    const ptrdiff_t stride = self->stride;
    const int32_t end = self->side + MARGIN;
    for (int32_t y = -MARGIN; y < end; y++) {
        const int32_t *south = self->heights_mm + y * stride, *north = south + stride;
        const uint8_t *is_hole = self->is_hole + y * stride;
        int32_t *restrict cells = self->cells + y * stride;
        for (int32_t x = -MARGIN; x < end; x++) {
            int32_t twist = abs(south[x] + north[x + 1] - south[x + 1] - north[x]) & -((x + y) & 1);
            cells[x] = (twist > limit) | is_hole[x] ? SPLIT : twist;
        }
    }
}

/* The diamonds whose hypotenuses are 2 * `half` long, and run east or north. */
static void measure_axis_level(error_map *self, int32_t half, int32_t limit) {
    const ptrdiff_t stride = self->stride;
    const int32_t reach = MAX(MARGIN - 2 * half, 0), side = self->side;
    const int32_t *finer = half == 1 ? self->cells : self->diamonds;
    const ptrdiff_t ahead = half / 2, behind = half == 1 ? -1 : -ahead;
    for (int32_t y = -reach; y <= side + reach; y += half) {
        bool runs_north = y & half;
        ptrdiff_t along = runs_north ? stride : 1;
        for (int32_t x = runs_north ? -reach : half - reach; x <= side + reach; x += 2 * half) {
            ptrdiff_t at = y * stride + x;
            if (half >= MARGIN && (x == 0 || y == 0 || x == side || y == side)) {
                self->diamonds[at] = SPLIT;
                continue;
            }
            const int32_t *south = finer + at + behind * stride, *north = finer + at + ahead * stride;
            int32_t within = largest_of(south[behind], south[ahead], north[behind], north[ahead]);
            int32_t bound = estimate(self->heights_mm + at, half * along, within, limit);
            if (is_undecided(bound, limit))
                bound = measure_axis_diamond(self->heights_mm + at, stride, along, half, limit);
            self->diamonds[at] = bound;
        }
    }
}

/* The diamonds that are squares of side 2 * `half`. */
static void measure_square_level(error_map *self, int32_t half, int32_t limit) {
    const ptrdiff_t stride = self->stride;
    const int32_t reach = MAX(MARGIN - 2 * half, 0) - half, side = self->side;
    for (int32_t y = -reach; y <= side + reach; y += 2 * half) {
        for (int32_t x = -reach; x <= side + reach; x += 2 * half) {
            ptrdiff_t at = y * stride + x, east = (x ^ y) & 2 * half ? -1 : 1;
            int32_t *own = self->diamonds + at;
            int32_t within = largest_of(own[-half], own[half], own[-half * stride], own[half * stride]);
            int32_t bound = estimate(self->heights_mm + at, half * (stride + east), within, limit);
            if (is_undecided(bound, limit))
                bound = measure_square_diamond(self->heights_mm + at, stride, east, half, limit);
            *own = bound;
        }
    }
}

void error_map_measure(error_map *self, double max_error_m) {
    int32_t limit = (int32_t)clamp(floor(max_error_m * 2000) - 1, 0, SPLIT / 4.0);
    measure_cells(self, limit);
    for (int32_t half = 1; half < self->side; half *= 2) {
        measure_axis_level(self, half, limit);
        measure_square_level(self, half, limit);
    }
}
