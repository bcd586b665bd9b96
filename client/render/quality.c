#include "render/quality.h"

#include <limits.h>
#include <stddef.h>

const char *const quality_names[QUALITY_COUNT + 1] = {"low", "medium", "high", NULL};

const quality qualities[QUALITY_COUNT] = {
    /* reach, error, triangles, relief blocks, materials, reflection steps, samples, drafts, anisotropic, moving water
     */
    [QUALITY_LOW] = {240, 4.2f, 320000, 200, 2, 10, 1, true, false, false},
    [QUALITY_MEDIUM] = {368, 2.1f, 720000, INT_MAX, 3, 20, 1, false, true, true},
    [QUALITY_HIGH] = {496, 1.5f, 1300000, INT_MAX, 4, 32, 2, false, true, true},
};
