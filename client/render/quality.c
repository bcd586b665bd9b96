#include "render/quality.h"

#include <limits.h>
#include <stddef.h>

const char *const quality_names[QUALITY_COUNT + 1] = {"low", "medium", "high", NULL};

const quality qualities[QUALITY_COUNT] = {
    /* reach, error, triangles, relief blocks, materials, reflection steps, samples, drafts, anisotropic, moving water
     */
    [QUALITY_LOW] = {240,
                     4.2f,
                     320000,
                     200,
                     2,
                     10,
                     1,
                     true,
                     false,
                     false,
                     {{50, 160, 400}, 0.4f, 400000, {26, 200}, 384, 512, 12, false, false}},
    [QUALITY_MEDIUM] = {368,
                        2.1f,
                        720000,
                        INT_MAX,
                        3,
                        20,
                        1,
                        false,
                        true,
                        true,
                        {{110, 400, 880}, 1, 1400000, {22, 110, 520}, 1536, 1024, 24, true, true}},
    [QUALITY_HIGH] = {496,
                      1.5f,
                      1300000,
                      INT_MAX,
                      4,
                      32,
                      2,
                      false,
                      true,
                      true,
                      {{170, 440, 880}, 1.4f, 3500000, {30, 150, 700}, 2048, 1024, 24, true, true}},
};
