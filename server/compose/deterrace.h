/* Takes the steps out of a raster of whole numbers, moving no sample by more than half a step.
 *
 * A terrace may be any width, so this works down the pyramid: each level starts from the smoothed level above, and is
 * relaxed within half a step of its own samples. A block needs only a narrow margin, so none of it is stored. */
#pragma once

#include "compose/raster.h"

/* `smoothed` is the raster with `deterraced` set. Fills BLOCK_SIDE rows of BLOCK_SIDE samples. */
void deterrace_block(const raster *smoothed, int32_t level, int32_t column, int32_t row, raster_reader *reader,
                     float *out);
