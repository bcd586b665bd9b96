#include "compose/deterrace.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <string.h>

/* Each round spoils one more sample of the margin, and finding the freedom spoils two. */
enum {
    ROUNDS = 6,
    MARGIN = ROUNDS + 2,
    SIDE = BLOCK_SIDE + 2 * MARGIN,
    COARSE_SIDE = SIDE / 2 + 1,
    COUNT = SIDE * SIDE
};

typedef struct workspace {
    float given[COUNT], freedom[COUNT], heights[COUNT], across[COUNT];
    float coarse[COARSE_SIDE * COARSE_SIDE];
} workspace;

/* Where a coarse level has several steps side by side, its samples are their mean and already the true height. Holding
 * them there keeps hollows from being lifted and hills from being lowered, which would bring the steps back below. */
static void find_freedom(workspace *self, int32_t level) {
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
static float constrain(const workspace *self, int i, float wish) {
    float low = self->given[i] - self->freedom[i], high = self->given[i] + self->freedom[i];
    return wish < low ? low : wish > high ? high : wish == wish && low == low ? wish : self->given[i];
}

static void start_from_coarse(workspace *self) {
    for (int i = 0; i < COUNT; i++) {
        int x = i % SIDE, y = i / SIDE;
        const float *north = self->coarse + y / 2 * COARSE_SIDE + x / 2, *south = north + y % 2 * COARSE_SIDE;
        self->heights[i] = constrain(self, i, 0.25f * ((north[0] + north[x % 2]) + (south[0] + south[x % 2])));
    }
}

static void relax(workspace *self) {
    for (int i = 1; i < COUNT - 1; i++)
        self->across[i] = (self->heights[i - 1] + self->heights[i + 1]) + 2 * self->heights[i];
    for (int i = SIDE; i < COUNT - SIDE; i++) {
        self->heights[i] =
            constrain(self, i, ((self->across[i - SIDE] + self->across[i + SIDE]) + 2 * self->across[i]) / 16);
    }
}

void deterrace_block(const raster *smoothed, int32_t level, int32_t column, int32_t row, raster_reader *reader,
                     float *out) {
    workspace *self = memory_alloc(1, sizeof *self);
    raster plain = *smoothed;
    plain.deterraced = false;
    int32_t x = column * BLOCK_SIDE - MARGIN, y = row * BLOCK_SIDE - MARGIN;
    raster_read(&plain, level, (rect){x, y, x + SIDE, y + SIDE}, reader, self->given);
    find_freedom(self, level);
    memcpy(self->heights, self->given, sizeof self->heights);
    if (level + 1 < raster_level_count(&plain.info)) {
        raster_read(smoothed, level + 1, (rect){x / 2, y / 2, x / 2 + COARSE_SIDE, y / 2 + COARSE_SIDE}, reader,
                    self->coarse);
        start_from_coarse(self);
        for (int round = 0; round < ROUNDS; round++) relax(self);
    }
    for (int i = 0; i < BLOCK_SIDE; i++) {
        memcpy(out + i * BLOCK_SIDE, self->heights + (i + MARGIN) * SIDE + MARGIN, BLOCK_SIDE * sizeof *out);
    }
    free(self);
}
