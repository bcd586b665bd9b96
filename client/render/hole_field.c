#include "render/hole_field.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

#define SIGMA_CELLS 1.8f
#define LEAST_LEAN 0.02f /* from a half, so that a cell's middle is on its own side in 8 bits too */

enum { TAPS = 2 * HOLE_FIELD_MARGIN + 1 };

/* A Gaussian with its second moment taken out. A plain one would shrink every round hole. */
static void make_kernel(float kernel[TAPS]) {
    float sum = 0;
    for (int i = 0; i < TAPS; i++) {
        float away = (float)(i - HOLE_FIELD_MARGIN) / SIGMA_CELLS;
        sum += kernel[i] = expf(-away * away / 2) * (3 - away * away);
    }
    for (int i = 0; i < TAPS; i++) kernel[i] /= sum;
}

void hole_field_make(const uint8_t *cells, int side, float *field) {
    int across = side + TAPS - 1;
    float kernel[TAPS];
    make_kernel(kernel);
    memset(field, 0, (size_t)side * (size_t)side * sizeof *field);
    for (int y = 0; y < across; y++) {
        const uint8_t *row = cells + y * across;
        if (!memchr(row, 1, (size_t)across)) continue;
        float blurred[HOLE_FIELD_MAX_SIDE] = {0};
        for (int tap = 0; tap < TAPS; tap++) {
            for (int x = 0; x < side; x++) blurred[x] += kernel[tap] * (float)row[x + tap];
        }
        for (int into = MAX(y - TAPS + 1, 0); into <= MIN(y, side - 1); into++) {
            for (int x = 0; x < side; x++) field[into * side + x] += kernel[y - into] * blurred[x];
        }
    }

    /* Where the blur has lost a cell, the value is mirrored: the more it was outvoted, the harder it pushes back. */
    for (int i = 0; i < side * side; i++) {
        float lean = MIN(MAX(fabsf(field[i] - 0.5f), LEAST_LEAN), 0.5f);
        bool is_hole = cells[(i / side + HOLE_FIELD_MARGIN) * across + i % side + HOLE_FIELD_MARGIN];
        field[i] = is_hole ? 0.5f + lean : 0.5f - lean;
    }
}
