#include "terrain/fitted_predictor.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

enum { REACH = 3, WEIGHT_BITS = 6, MAX_WEIGHT = 1000, FITTED_ROW_STEP = 5, LANES = 8 };

/* The three of the plane come first, then the others of the value's own row. */
enum { CORNER, BELOW, LEFT, LEFT_2, LEFT_3 };
static const struct {
    int x, y;
} TAPS[FITTED_TAPS] = {{-1, -1}, {0, -1}, {-1, 0},  {-2, 0}, {-3, 0},  {1, -1}, {-2, -1}, {2, -1},  {-3, -1},
                       {3, -1},  {0, -2}, {-1, -2}, {1, -2}, {-2, -2}, {2, -2}, {0, -3},  {-1, -3}, {1, -3}};

/* Fitting. The terms are the two slopes, then each other neighbour's distance from the plane: unlike the neighbours
 * themselves these are nearly independent, so their weights can be rounded. Term 0 is what is to be predicted. */

typedef float term_row[PAGE_SIDE];

static void gather_terms(grid source, size_t y, term_row *restrict terms) {
    size_t count = source.width - 2 * REACH;
    const uint32_t *row = grid_row(source, y) + REACH, *below = row - source.stride, *second = below - source.stride;
    const uint32_t *left = row - 1, *corner = below - 1;
    float rough[PAGE_SIDE] = {0}, scale[PAGE_SIDE];
    for (ptrdiff_t x = 1 - REACH; x < (ptrdiff_t)count + REACH; x++)
        rough[x + REACH] = fabsf((float)(int32_t)(below[x] - below[x - 1] - second[x] + second[x - 1]));
    for (size_t x = 0; x < count; x++) {
        /* Bits follow the relative error, so rough ground must not outvote smooth. */
        float beside = fabsf((float)(int32_t)(left[x] - (left - 1)[x] - corner[x] + (corner - 1)[x]));
        scale[x] = 1 / (10 + beside + rough[x + 1] + rough[x + 2] + rough[x + 3] + rough[x + 4] + rough[x + 5]);
        terms[0][x] = scale[x] * (float)(int32_t)(row[x] - left[x] - below[x] + corner[x]);
        terms[BELOW][x] = scale[x] * (float)(int32_t)(below[x] - corner[x]);
        terms[LEFT][x] = scale[x] * (float)(int32_t)(left[x] - corner[x]);
    }
    for (int t = LEFT_2; t < FITTED_TAPS; t++) {
        const uint32_t *tap = row + TAPS[t].y * (ptrdiff_t)source.stride + TAPS[t].x;
        float east = (float)(TAPS[t].x + 1), north = (float)(TAPS[t].y + 1);
        for (size_t x = 0; x < count; x++) {
            terms[t][x] =
                scale[x] * (float)(int32_t)(tap[x] - corner[x]) - east * terms[BELOW][x] - north * terms[LEFT][x];
        }
    }
}

static float dot_product(const term_row a, const term_row b) {
    float sums[LANES] = {0};
    for (int x = 0; x < PAGE_SIDE; x += LANES) {
        for (int i = 0; i < LANES; i++) sums[i] += a[x + i] * b[x + i];
    }
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

/* Gaussian elimination on the upper triangle, with row 0 as the right-hand side. Each weight is rounded as soon as it
 * is known, so that the rest make up for it. */
static void solve(double products[FITTED_TAPS][FITTED_TAPS], int32_t weights[FITTED_TAPS]) {
    double *wanted = products[0];
    for (int i = 1; i < FITTED_TAPS; i++) products[i][i] = products[i][i] * (1 + 1e-5) + 1e-2;
    for (int i = 1; i < FITTED_TAPS; i++) {
        for (int j = i + 1; j < FITTED_TAPS; j++) {
            double share = products[i][j] / products[i][i];
            for (int k = j; k < FITTED_TAPS; k++) products[j][k] -= share * products[i][k];
            wanted[j] -= share * wanted[i];
        }
    }
    for (int i = FITTED_TAPS - 1; i > 0; i--) {
        double rest = wanted[i] * (1 << WEIGHT_BITS);
        for (int k = i + 1; k < FITTED_TAPS; k++) rest -= products[i][k] * weights[k];
        weights[i] = round_to_int32(clamp(rest / products[i][i], -MAX_WEIGHT, MAX_WEIGHT));
    }
}

static void balance(fitted_predictor *self) {
    int32_t sum = 0;
    for (int t = BELOW; t < FITTED_TAPS; t++) sum += self->weights[t];
    self->weights[CORNER] = (int16_t)-sum;
}

fitted_predictor fitted_predictor_fit(grid source) {
    double products[FITTED_TAPS][FITTED_TAPS] = {{0}};
    term_row terms[FITTED_TAPS] = {{0}};
    for (size_t y = REACH; y < source.height && source.width > 2 * REACH; y += FITTED_ROW_STEP) {
        gather_terms(source, y, terms);
        for (int i = 0; i < FITTED_TAPS; i++) {
            for (int j = i; j < FITTED_TAPS; j++) products[i][j] += dot_product(terms[i], terms[j]);
        }
    }
    int32_t weights[FITTED_TAPS] = {0};
    solve(products, weights);
    for (int t = LEFT_2; t < FITTED_TAPS; t++) {
        weights[BELOW] -= (TAPS[t].x + 1) * weights[t];
        weights[LEFT] -= (TAPS[t].y + 1) * weights[t];
    }
    fitted_predictor self = {{0}};
    for (int t = BELOW; t < FITTED_TAPS; t++)
        self.weights[t] = (int16_t)clamp_integer(weights[t], -MAX_WEIGHT, MAX_WEIGHT);
    balance(&self);
    return self;
}

void fitted_predictor_write(const fitted_predictor *self, buffer *out) {
    for (int t = BELOW; t < FITTED_TAPS; t++) wire_write_signed(out, self->weights[t]);
}

fitted_predictor fitted_predictor_read(wire_reader *in) {
    fitted_predictor self = {{0}};
    for (int t = BELOW; t < FITTED_TAPS; t++) self.weights[t] = (int16_t)wire_read_range(in, -MAX_WEIGHT, MAX_WEIGHT);
    balance(&self);
    return self;
}

/* Predicting. */

/* The low halves of the values, with a margin so that sums may be taken over a whole row. */
typedef int16_t short_row[REACH + PAGE_SIDE + REACH];

static void shorten(const uint32_t *row, size_t width, short_row out) {
    for (size_t x = 0; x < width; x++) out[REACH + x] = (int16_t)row[x];
}

/* `rows[0]` is the row to predict, and those before it lie at negative indices. */
static inline void weigh(const fitted_predictor *self, short_row *rows, bool with_own_row, int16_t *restrict sums) {
    for (int x = 0; x < PAGE_SIDE; x++) {
        int sum = 1 << (WEIGHT_BITS - 1);
#pragma GCC unroll 18
        for (int t = 0; t < FITTED_TAPS; t++) {
            if (with_own_row || TAPS[t].y < 0) sum += self->weights[t] * rows[TAPS[t].y][REACH + x + TAPS[t].x];
        }
        sums[x] = (int16_t)sum;
    }
}

static uint32_t correction(uint32_t sum) {
    return (uint32_t)((int16_t)sum >> WEIGHT_BITS);
}

/* Where every neighbour lies in the grid, from REACH up to the result. */
static size_t end_of_inside(grid values, size_t y) {
    return y >= REACH && values.width > 2 * REACH ? values.width - REACH : 0;
}

static uint32_t predict_at_edge(grid values, size_t x, size_t y) {
    const uint32_t *at = grid_row(values, y) + x;
    ptrdiff_t down = -(ptrdiff_t)values.stride, back = y ? down : -1;
    if (x && y) return at[-1] + at[down] - at[down - 1];
    return x + y > 1 ? 2 * at[back] - at[2 * back] : x + y ? at[back] : 0;
}

void fitted_predictor_subtract(const fitted_predictor *self, grid source, uint32_t *restrict errors) {
    short_row rows[PAGE_SIDE] = {{0}};
    int16_t sums[PAGE_SIDE];
    for (size_t y = 0; y < source.height; y++, errors += PAGE_SIDE) {
        const uint32_t *row = grid_row(source, y);
        shorten(row, source.width, rows[y]);
        size_t end = end_of_inside(source, y);
        for (size_t x = 0; x < source.width; x = x + 1 == REACH && end ? end : x + 1)
            errors[x] = grid_zigzag(row[x] - predict_at_edge(source, x, y));
        if (!end) continue;
        const uint32_t *below = row - source.stride;
        weigh(self, rows + y, true, sums);
        for (size_t x = REACH; x < end; x++)
            errors[x] = grid_zigzag(row[x] - row[x - 1] - below[x] + below[x - 1] - correction((uint32_t)sums[x]));
    }
}

static void add_inside(const fitted_predictor *self, const uint32_t *errors, const int16_t *sums, const uint32_t *below,
                       size_t end, uint32_t *restrict row) {
    uint32_t known[PAGE_SIDE];
    for (size_t x = REACH; x < end; x++) known[x] = grid_unzigzag(errors[x]) + below[x] - below[x - 1];
    const uint32_t weight_1 = (uint32_t)self->weights[LEFT], weight_2 = (uint32_t)self->weights[LEFT_2],
                   weight_3 = (uint32_t)self->weights[LEFT_3];
    uint32_t left = row[2], farther = weight_2 * row[1] + weight_3 * row[0], farthest = weight_3 * row[1];
    for (size_t x = REACH; x < end; x++) {
        row[x] = left + known[x] + correction((uint32_t)sums[x] + farther + weight_1 * left);
        farther = farthest + weight_2 * left;
        farthest = weight_3 * left;
        left = row[x];
    }
}

void fitted_predictor_add(const fitted_predictor *self, const uint32_t *errors, grid target) {
    short_row rows[PAGE_SIDE] = {{0}};
    int16_t sums[PAGE_SIDE];
    for (size_t y = 0; y < target.height; y++, errors += PAGE_SIDE) {
        uint32_t *row = grid_row(target, y);
        size_t end = end_of_inside(target, y);
        for (size_t x = 0; x < target.width; x++) {
            if (x == REACH && end) {
                weigh(self, rows + y, false, sums);
                add_inside(self, errors, sums, row - target.stride, end, row);
                x = end;
            }
            row[x] = grid_unzigzag(errors[x]) + predict_at_edge(target, x, y);
        }
        shorten(row, target.width, rows[y]);
    }
}
