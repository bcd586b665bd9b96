#include "terrain/brush_erosion.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <stdbool.h>

/* The stream power law, solved implicitly from the outlets up (Braun and Willett, 2013), so that no cut goes below the
 * sample that it drains to. */
#define CUTTING 0.05
#define REPOSE_MM 800.0 /* a metre; about 39 degrees */
enum { SLIDE_ROUNDS = 3 };

typedef struct runoff {
    int32_t *receivers, *order;
    float *catchments;
} runoff;

static int32_t find_receiver(const double *mm, int32_t width, int32_t at) {
    int32_t receiver = at;
    double steepest = 0;
    for (int32_t n = 0; n < 9; n++) {
        int32_t other = at + (n / 3 - 1) * width + n % 3 - 1;
        /* A little chance keeps the gullies on an even slope from running dead straight and all alike. */
        double slope = (mm[at] - mm[other]) * (n % 2 ? 1 : 0.7071) *
                       (1 + scramble((uint32_t)(int64_t)mm[at] * 9u + (uint32_t)(at + n)) / 8589934592.0);
        if (slope > steepest) steepest = slope, receiver = other;
    }
    return receiver;
}

/* Orders the samples from the ridges down, summing what drains through each. */
static void route(const double *mm, int32_t width, int32_t height, runoff *water) {
    int32_t count = width * height, listed = 0;
    SCOPED_MEMORY uint8_t *donors = memory_alloc((size_t)count, 1);
    for (int32_t at = 0; at < count; at++) {
        bool is_rim = at < width || at >= count - width || at % width == 0 || at % width == width - 1;
        water->receivers[at] = is_rim ? at : find_receiver(mm, width, at);
        water->catchments[at] = 1;
        if (water->receivers[at] != at) donors[water->receivers[at]]++;
    }
    for (int32_t at = 0; at < count; at++) {
        if (!donors[at]) water->order[listed++] = at;
    }
    for (int32_t next = 0; next < listed; next++) {
        int32_t at = water->order[next], receiver = water->receivers[at];
        if (receiver == at) continue;
        water->catchments[receiver] += water->catchments[at];
        if (!--donors[receiver]) water->order[listed++] = receiver;
    }
}

static void slide(double *upper, double *lower, double most_mm) {
    double drop = *upper - *lower, moved = copysign(MAX(fabs(drop) - most_mm, 0.0), drop) / 8;
    *upper -= moved;
    *lower += moved;
}

void brush_erode(double *mm, int32_t width, int32_t height, double spacing_m) {
    int32_t count = width * height;
    runoff water = {memory_alloc((size_t)count, sizeof(int32_t)), memory_alloc((size_t)count, sizeof(int32_t)),
                    memory_alloc((size_t)count, sizeof(float))};
    route(mm, width, height, &water);
    for (int32_t next = count; next-- > 0;) {
        int32_t at = water.order[next];
        double power = CUTTING * sqrt((double)water.catchments[at]);
        mm[at] += (mm[water.receivers[at]] - mm[at]) * power / (1 + power);
    }
    for (int32_t n = 0; n < SLIDE_ROUNDS * count; n++) {
        int32_t at = n % count;
        if (at % width + 1 < width) slide(&mm[at], &mm[at + 1], REPOSE_MM * spacing_m);
        if (at + width < count) slide(&mm[at], &mm[at + width], REPOSE_MM * spacing_m);
    }
    free(water.receivers), free(water.order), free(water.catchments);
}
