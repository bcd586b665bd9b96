/* The lakes and seas that the rivers of a page may run into. */
#pragma once

#include "base/numbers.h"
#include "compose/composer.h"

/* Within this height of such water, a river loses its dykes and its current. */
#define STILL_WATER_CALMS_M 0.2

typedef struct still_water {
    float level_m[PAGE_SAMPLES]; /* of the highest over each sample, or -INFINITY */
    float scratch[PAGE_SAMPLES];
} still_water;

void still_water_find(still_water *self, const page_plan *plan, rect part);

/* 0 for a river that has come down to the still water at a sample, and 1 for one that is well above it. */
static inline double still_water_freedom(const still_water *self, int32_t index, double surface_m) {
    return smoothstep((surface_m - self->level_m[index]) / STILL_WATER_CALMS_M);
}
