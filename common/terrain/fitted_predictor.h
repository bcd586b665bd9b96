/* Predicts a value from its neighbours, with weights fitted to one grid by least squares.
 *
 * The prediction is left + below - corner, plus a weighted sum of the neighbours. The weights add up to 0, so the sum
 * is small whatever the height, and can be taken in wrapping 16-bit arithmetic, eight values to an instruction. */
#pragma once

#include "terrain/grid_codec.h"
#include "terrain/page_key.h"

enum { FITTED_TAPS = 18 };

typedef struct fitted_predictor {
    int16_t weights[FITTED_TAPS];
} fitted_predictor;

/* Here and below, a grid is at most PAGE_SIDE each way. Only this uses floating point; it affects size alone. */
fitted_predictor fitted_predictor_fit(grid source);

void fitted_predictor_write(const fitted_predictor *self, buffer *out);
fitted_predictor fitted_predictor_read(wire_reader *in);

/* Gives the zigzagged error of each value, PAGE_SIDE to a row. */
void fitted_predictor_subtract(const fitted_predictor *self, grid source, uint32_t *errors);

/* The reverse. */
void fitted_predictor_add(const fitted_predictor *self, const uint32_t *errors, grid target);
