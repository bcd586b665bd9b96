/* A mountain shaped by rain. Like every generator's, its bits are part of the stored format. */
#pragma once

#include <stdint.h>

enum { EROSION_SIDE = 1025 };

/* Returns EROSION_SIDE rows of as many samples, from 0 around the foot to 1 on the summit. Takes a second or two. The
 * caller frees them. */
float *erosion_make_mountain(uint32_t seed);
