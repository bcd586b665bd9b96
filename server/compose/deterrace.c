#include "compose/deterrace.h"

#include "base/numbers.h"

#include <string.h>

/* Each round spoils one more sample of the margin, and finding the freedom spoils two. */
enum { MARGIN = DETERRACE_MARGIN, ROUNDS = MARGIN - 2, SIDE = DETERRACE_SIDE, COUNT = DETERRACE_COUNT };

/* Where a coarse level has several steps side by side, its samples are their mean and already the true height. Holding
 * them there keeps hollows from being lifted and hills from being lowered, which would bring the steps back below. */
static void find_freedom(deterrace_window *self, int32_t level) {
    for (int i = 0; i < COUNT; i++) self->freedom[i] = 0.5f;
    for (int i = 2 * SIDE + 2; level > 0 && i < COUNT - 2 * SIDE - 2; i++) {
        float low = self->given[i], high = low;
        for (int k = 0; k < 9; k++) {
            float other = self->given[i + (k / 3 - 1) * 2 * SIDE + (k % 3 - 1) * 2];
            low = MIN(other, low), high = MAX(other, high);
        }
        self->freedom[i] = 0.5f * (float)clamp(2.2 - (high - low), 0, 1);
    }
}

/* Next to missing data the wish is NaN, and the sample stays as it was given. */
static float constrain(const deterrace_window *self, int i, float wish) {
    float low = self->given[i] - self->freedom[i], high = self->given[i] + self->freedom[i];
    return wish < low ? low : wish > high ? high : wish == wish && low == low ? wish : self->given[i];
}

static void start_from_coarse(deterrace_window *self) {
    for (int i = 0; i < COUNT; i++) {
        int x = i % SIDE, y = i / SIDE;
        const float *north = self->coarse + y / 2 * DETERRACE_COARSE_SIDE + x / 2,
                    *south = north + y % 2 * DETERRACE_COARSE_SIDE;
        self->heights[i] = constrain(self, i, 0.25f * ((north[0] + north[x % 2]) + (south[0] + south[x % 2])));
    }
}

static void relax(deterrace_window *self) {
    for (int i = 1; i < COUNT - 1; i++)
        self->across[i] = (self->heights[i - 1] + self->heights[i + 1]) + 2 * self->heights[i];
    for (int i = SIDE; i < COUNT - SIDE; i++) {
        self->heights[i] =
            constrain(self, i, ((self->across[i - SIDE] + self->across[i + SIDE]) + 2 * self->across[i]) / 16);
    }
}

void deterrace_block(deterrace_window *self, int32_t level, bool has_coarse, float *out) {
    find_freedom(self, level);
    memcpy(self->heights, self->given, sizeof self->heights);
    if (has_coarse) {
        start_from_coarse(self);
        for (int round = 0; round < ROUNDS; round++) relax(self);
    }
    for (int i = 0; i < BLOCK_SIDE; i++) {
        memcpy(out + i * BLOCK_SIDE, self->heights + (i + MARGIN) * SIDE + MARGIN, BLOCK_SIDE * sizeof *out);
    }
}
