/* Takes the steps out of a raster of whole numbers, moving no sample by more than half a step.
 *
 * A terrace may be any width, so this works down the pyramid: each level starts from the smoothed level above, and is
 * relaxed within half a step of its own samples. A block needs only a narrow margin, so none of it is stored. */
#pragma once

#include "terrain/raster_format.h"

enum { DETERRACE_MARGIN = 8, DETERRACE_SIDE = BLOCK_SIDE + 2 * DETERRACE_MARGIN };
enum { DETERRACE_COUNT = DETERRACE_SIDE * DETERRACE_SIDE, DETERRACE_COARSE_SIDE = DETERRACE_SIDE / 2 + 1 };

typedef struct deterrace_window {
    float given[DETERRACE_COUNT];                                /* the block and its margin, as stored */
    float coarse[DETERRACE_COARSE_SIDE * DETERRACE_COARSE_SIDE]; /* the smoothed level above */
    float freedom[DETERRACE_COUNT], heights[DETERRACE_COUNT], across[DETERRACE_COUNT]; /* scratch */
} deterrace_window;

/* Fills BLOCK_SIDE rows of BLOCK_SIDE samples. The top level has no `coarse`. */
void deterrace_block(deterrace_window *self, int32_t level, bool has_coarse, float *out);
