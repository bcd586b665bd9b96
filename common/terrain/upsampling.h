/* Ground below level 0 where nothing adds detail: the triangles of a coarser level, at a finer level's samples. It is
 * all integers, and a height on a coarse sample stays exactly as it is. */
#pragma once

#include "terrain/page_key.h"

/* The samples, `levels` further up, that `fine` is made from. All rectangles here count from the origin. */
rect upsampling_source(rect fine, int32_t levels);

/* Fills `out`, which holds `fine`, from `values`, which holds `coarse`. That must take in upsampling_source. Halves
 * round up, so adding a constant to all values adds it to all results. */
void upsampling_run(const int32_t *values, rect coarse, int32_t levels, rect fine, int32_t *out);
