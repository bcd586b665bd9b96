#include "terrain/photo_wavelet.h"

/* The lifting steps of Daubechies and Sweldens (1998). They change the odd rows and the even ones in turn. */
static const float LIFTS[4] = {-1.586134342f, -0.052980118f, 0.882911076f, 0.443506852f};
static const float GAINS[2] = {1.149604398f, 0.869864452f}; /* of even rows, and of odd ones */

static void add_neighbours(float *restrict row, const float *before, const float *after, float weight, int side) {
    for (int x = 0; x < side; x++) row[x] += weight * (before[x] + after[x]);
}

/* Past each end, the rows are mirrored. */
static void lift(float *rows, int side, int step, float sign) {
    for (int y = 1 - step % 2; y < side; y += 2) {
        add_neighbours(rows + y * PAGE_SIDE, rows + (y ? y - 1 : 1) * PAGE_SIDE,
                       rows + (y + 1 < side ? y + 1 : y - 1) * PAGE_SIDE, sign * LIFTS[step], side);
    }
}

/* Mirroring doubles the errors of the rows at each end, just where two pages meet. So those are kept more finely. */
static float gain_of(int row, int side) {
    return GAINS[row % 2] * (row == side - 1 ? 1.4f : row == 1 ? 1.3f : 1);
}

static int sorted_place(int row, int side) {
    return row / 2 + row % 2 * (side / 2);
}

/* Works on whole rows, which vector instructions suit, and turns them into columns for the next call. */
static void split_rows(float *rows, int side, float *columns) {
    for (int step = 0; step < 4; step++) lift(rows, side, step, 1);
    for (int y = 0; y < side; y++) {
        float *column = columns + sorted_place(y, side), gain = gain_of(y, side);
        for (int x = 0; x < side; x++) column[x * PAGE_SIDE] = rows[y * PAGE_SIDE + x] * gain;
    }
}

static void join_rows(const float *columns, int side, float *rows) {
    for (int y = 0; y < side; y++) {
        const float *column = columns + sorted_place(y, side), gain = 1 / gain_of(y, side);
        for (int x = 0; x < side; x++) rows[y * PAGE_SIDE + x] = column[x * PAGE_SIDE] * gain;
    }
    for (int step = 3; step >= 0; step--) lift(rows, side, step, -1);
}

void photo_wavelet_split(float values[PAGE_SAMPLES]) {
    float turned[PAGE_SAMPLES];
    for (int side = PAGE_SIDE; side > WAVELET_COARSEST_SIDE; side /= 2) {
        split_rows(values, side, turned);
        split_rows(turned, side, values);
    }
}

void photo_wavelet_join(float values[PAGE_SAMPLES]) {
    float turned[PAGE_SAMPLES];
    for (int side = 2 * WAVELET_COARSEST_SIDE; side <= PAGE_SIDE; side *= 2) {
        join_rows(values, side, turned);
        join_rows(turned, side, values);
    }
}
