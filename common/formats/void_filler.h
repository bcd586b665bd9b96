/* Reads a grid from north to south, and fills each small void that data encloses from its rim. Larger ones, and those
 * that reach the edge, stay NaN. Not for other rooms. */
#pragma once

#include "formats/grid_source.h"

typedef struct void_filler void_filler;

/* The source must outlive the filler. In a mask, nothing is guessed: every void becomes zero. */
void_filler *void_filler_create(grid_source *source, bool is_mask);
void void_filler_destroy(void_filler *self);

/* The row is valid until the next call. */
status void_filler_next_row(void_filler *self, const float **out, fault *why);

/* In the rows given so far. */
uint64_t void_filler_filled_count(const void_filler *self);
