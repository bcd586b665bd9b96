/* Brush kernels: from what a person asked for to the integer differences that it makes at level 0. */
#pragma once

#include "terrain/page_key.h"

enum { BRUSH_FULL = 1000 }; /* hardness counts in thousandths */

typedef enum brush_tool { BRUSH_RAISE, BRUSH_TOOL_COUNT } brush_tool;

/* One touch of a brush. All integers, so that client and server start from the same bits. */
typedef struct brush_dab {
    brush_tool tool;
    int64_t x_mm, y_mm;
    int32_t radius_mm;
    int32_t amount_mm; /* negative lowers */
    int32_t hardness;  /* the share of the radius that acts fully */
} brush_dab;

void brush_dab_write(buffer *out, const brush_dab *dab);

/* Fails the reader if any value is outside the limits of bounds.h. */
brush_dab brush_dab_read(wire_reader *in);

/* The level-0 samples that the dab can change, counted from the origin. */
rect brush_dab_samples(const brush_dab *dab);

/* Fills one difference for each of brush_dab_samples, south row first. The ground at the centre moves by exactly
 * the amount, also where the centre lies between samples. */
void brush_dab_differences(const brush_dab *dab, int32_t *out_mm);
