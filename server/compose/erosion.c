/* Land is lifted while streams cut into it by the stream power law, solved implicitly down the drainage tree (Braun and
 * Willett, 2013). Slopes past the angle of repose shed scree. The run starts on a coarse grid, where the main valleys
 * find their way in few steps, and each finer grid adds their side valleys. */
#include "compose/erosion.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "compose/generator.h"

#include <math.h>
#include <string.h>

enum { COARSEST_SIDE = 65, FIRST_STEPS = 96, FEWEST_STEPS = 5 };

/* In a square from -1 to 1. */
#define UPLIFT_PER_STEP 0.0042f
#define CUTTING_PER_STEP 0.30f
#define REPOSE_SLOPE 0.95f
#define FLOOR_SLOPE 0.004f
#define ROUGHNESS 1.1f
#define BEND_CELLS 14
#define BEND_REACH 5.5

typedef struct land {
    int32_t side;
    float spacing;
    uint32_t random;
    float *height, *uplift; /* no uplift marks an outlet */
    float *drained, *change;
    int32_t *receiver, *order; /* `order` runs from the outlets upwards */
    uint64_t *heap;
    size_t heap_count;
} land;

static const int32_t step_x[8] = {1, -1, 0, 0, 1, -1, 1, -1}, step_y[8] = {0, 0, 1, -1, 1, 1, -1, -1};

static int32_t neighbour(const land *self, int32_t cell, int k) {
    return cell + step_y[k] * self->side + step_x[k];
}

static float next_random(land *self) {
    return (float)(scramble(self->random++) >> 8) / (1 << 24);
}

/* Noise around 0.5 for every cell. Sizes count in thousandths of the half square. */
static void fill_with_noise(const land *self, uint32_t seed, double largest, double smallest, float *out) {
    generator hills = {GENERATOR_HILLS, seed, .feature_size_m = largest};
    double x[RUN_MAX], y[RUN_MAX];
    for (int32_t first = 0, count = self->side * self->side; first < count; first += RUN_MAX) {
        generator_query query = {kernels_fastest(), smallest / 2, x, y, (size_t)MIN(RUN_MAX, count - first)};
        for (size_t i = 0; i < query.count; i++) {
            int32_t column = (first + (int32_t)i) % self->side, row = (first + (int32_t)i) / self->side;
            x[i] = 1000 * (column * (double)self->spacing - 1);
            y[i] = 1000 * (row * (double)self->spacing - 1);
        }
        generator_sample(&hills, &query, out + first);
    }
}

static void set_uplift(land *self, uint32_t seed) {
    fill_with_noise(self, seed, 560, 48, self->uplift);
    for (int32_t cell = 0; cell < self->side * self->side; cell++) {
        int32_t column = cell % self->side, row = cell / self->side;
        double x = column * (double)self->spacing - 1, y = row * (double)self->spacing - 1, noise = self->uplift[cell];
        double inside = MIN(0.98 - sqrt(x * x + y * y), 1.25 * noise + 0.33 - sqrt(x * x + y * y));
        self->uplift[cell] = (float)(smoothstep(1.25 * inside) * (0.45 + 1.1 * noise));
    }
}

/* Heights are never negative, so their bits sort as they do. */
static void heap_push(land *self, float height, int32_t cell) {
    uint32_t bits;
    memcpy(&bits, &height, sizeof bits);
    uint64_t key = (uint64_t)bits << 32 | (uint32_t)cell;
    size_t at = self->heap_count++;
    for (; at > 0 && self->heap[(at - 1) / 2] > key; at = (at - 1) / 2) self->heap[at] = self->heap[(at - 1) / 2];
    self->heap[at] = key;
}

static int32_t heap_pop(land *self) {
    uint64_t lowest = self->heap[0], key = self->heap[--self->heap_count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < self->heap_count; at = child) {
        child += child + 1 < self->heap_count && self->heap[child + 1] < self->heap[child];
        if (self->heap[child] >= key) break;
        self->heap[at] = self->heap[child];
    }
    self->heap[at] = key;
    return (int32_t)(lowest & UINT32_MAX);
}

/* Always the steepest way would draw rivers along the grid, so the slopes are shaken a little. */
static void choose_receiver(land *self, int32_t cell) {
    float steepest = 0;
    for (int k = 0; k < 8; k++) {
        int32_t other = neighbour(self, cell, k);
        if (self->drained[other] == 0) continue; /* not reached yet */
        float slope = (self->height[cell] - self->height[other]) * (k < 4 ? 1 : 0.7071f) * (0.1f + next_random(self));
        if (slope > steepest) steepest = slope, self->receiver[cell] = other;
    }
}

/* Floods from the outlets upwards, so that water also finds its way out of hollows. Returns the cells in `order`. */
static size_t route(land *self) {
    int32_t count = self->side * self->side;
    for (int32_t cell = 0; cell < count; cell++) {
        self->receiver[cell] = self->uplift[cell] > 0 ? -1 : cell;
        self->drained[cell] = self->uplift[cell] > 0 ? 0.0f : 1.0f;
    }
    for (int32_t cell = 0; cell < count; cell++) {
        for (int k = 0; k < 4 && self->receiver[cell] < 0; k++) {
            if (self->uplift[neighbour(self, cell, k)] > 0) continue;
            self->receiver[cell] = neighbour(self, cell, k);
            heap_push(self, self->height[cell], cell);
        }
    }
    size_t done = 0;
    while (self->heap_count) {
        int32_t cell = self->order[done++] = heap_pop(self);
        choose_receiver(self, cell);
        self->drained[cell] = 1;
        for (int k = 0; k < 8; k++) {
            int32_t other = neighbour(self, cell, k);
            if (self->receiver[other] >= 0) continue;
            self->receiver[other] = cell;
            heap_push(self, self->height[other], other);
        }
    }
    return done;
}

static void cut_streams(land *self) {
    size_t count = route(self);
    for (size_t i = count; i-- > 0;) self->drained[self->receiver[self->order[i]]] += self->drained[self->order[i]];
    float pace = (float)(COARSEST_SIDE - 1) * self->spacing / 2; /* finer grids take shorter steps */
    pace = sqrtf(pace);
    for (size_t i = 0; i < count; i++) {
        int32_t cell = self->order[i], below = self->receiver[cell], step = abs(below - cell);
        float power = CUTTING_PER_STEP * pace * sqrtf(self->drained[cell]) *
                      (step == 1 || step == self->side ? 1.0f : 0.7071f) * 0.25f;
        float lifted = self->height[cell] + UPLIFT_PER_STEP * pace * self->uplift[cell];
        self->height[cell] = (lifted + power * self->height[below]) / (1 + power);
    }
}

/* What is too steep slides to the foot of its slope. A little creeps on any slope, which rounds the grid's corners. */
static void shed_scree(land *self, float creep) {
    int32_t count = self->side * self->side;
    for (int32_t cell = 0; cell < count; cell++) {
        self->change[cell] = 0;
        for (int k = 0; k < 8 && self->uplift[cell] > 0; k++) {
            float drop = self->height[cell] - self->height[neighbour(self, cell, k)];
            float stable = REPOSE_SLOPE * self->spacing * (k < 4 ? 1 : 1.4142f);
            self->change[cell] -= 0.08f * (drop - MIN(MAX(drop, -stable), stable)) + creep * drop * (k < 4 ? 1 : 0.5f);
        }
    }
    for (int32_t cell = 0; cell < count; cell++)
        self->height[cell] = MAX(self->height[cell] + self->change[cell], 0.0f);
}

/* Hollows behind slides fill with sediment, so that every stream runs downhill all the way. */
static void settle_sediment(land *self) {
    for (size_t i = 0, count = route(self); i < count; i++) {
        int32_t cell = self->order[i];
        self->height[cell] = MAX(self->height[cell], self->height[self->receiver[cell]] + FLOOR_SLOPE * self->spacing);
    }
}

static float between_cells(const float *coarse, int32_t side, double x, double y) {
    x = clamp(x, 0, side - 1.001), y = clamp(y, 0, side - 1.001);
    const float *north = coarse + (int32_t)y * side + (int32_t)x, *south = north + side;
    float u = (float)(x - (int32_t)x), v = (float)(y - (int32_t)y), upper = north[0] + u * (north[1] - north[0]);
    return upper + v * (south[0] + u * (south[1] - south[0]) - upper);
}

/* The coarser land is bent on its way to the finer grid, so that its valleys wind instead of following its cells. */
static void refine(land *self, uint32_t seed) {
    int32_t coarse = self->side, side = self->side = coarse ? 2 * coarse - 1 : COARSEST_SIDE;
    self->spacing = 2.0f / (float)(side - 1);
    double bend_size = BEND_CELLS * 1000 * (double)self->spacing;
    memcpy(self->change, self->height, (size_t)coarse * (size_t)coarse * sizeof *self->change);
    set_uplift(self, seed);
    fill_with_noise(self, seed + (uint32_t)side, bend_size, bend_size / 2, self->height);
    fill_with_noise(self, seed - (uint32_t)side, bend_size, bend_size / 2, self->drained);
    for (int32_t cell = 0; cell < side * side; cell++) {
        int32_t column = cell % side, row = cell / side;
        double x = column / 2.0 + BEND_REACH * (self->height[cell] - 0.5),
               y = row / 2.0 + BEND_REACH * (self->drained[cell] - 0.5);
        float smooth = coarse ? between_cells(self->change, coarse, x, y) : 0.1f * self->uplift[cell];
        float roughness = ROUGHNESS * self->spacing * self->uplift[cell] * next_random(self);
        self->height[cell] = self->uplift[cell] > 0 ? smooth + roughness : 0;
    }
}

float *erosion_make_mountain(uint32_t seed) {
    const size_t count = (size_t)EROSION_SIDE * EROSION_SIDE;
    land self = {.random = scramble(seed),
                 .height = memory_alloc(count, sizeof(float)),
                 .uplift = memory_alloc(count, sizeof(float)),
                 .drained = memory_alloc(count, sizeof(float)),
                 .change = memory_alloc(count, sizeof(float)),
                 .receiver = memory_alloc(count, sizeof(int32_t)),
                 .order = memory_alloc(count, sizeof(int32_t)),
                 .heap = memory_alloc(count, sizeof(uint64_t))};
    for (int steps = FIRST_STEPS; self.side < EROSION_SIDE; steps = MAX(steps / 2, FEWEST_STEPS)) {
        refine(&self, seed);
        for (int step = 0; step < steps; step++) {
            cut_streams(&self);
            shed_scree(&self, 0.004f);
        }
    }
    for (int round = 0; round < 3; round++) shed_scree(&self, 0.04f);
    settle_sediment(&self);

    float summit = 0;
    for (size_t i = 0; i < count; i++) summit = MAX(summit, self.height[i]);
    for (size_t i = 0; i < count; i++) self.height[i] /= summit;
    void *scratch[] = {self.uplift, self.drained, self.change, self.receiver, self.order, self.heap};
    for (size_t i = 0; i < COUNT_OF(scratch); i++) free(scratch[i]);
    return self.height;
}
