/* The bank of a river, or the shore of a dug lake: the ground beside it is cut back where it is high, and raised to a
 * low dyke where it is low, so that the water stands in no wall. */
#pragma once

#include "base/numbers.h"

#define BANK_CUT_SLOPE 0.5
#define BANK_FILL_SLOPE 0.5
#define BANK_FREEBOARD_M 0.3
#define BANK_CREST_M 3.0 /* wide enough that no triangle of level 0 spans it */

/* Metres above the surface of the water. */
typedef struct bank_limits {
    double floor, ceiling;
} bank_limits;

/* `gap_m` from the water's edge is from 0 to less than `reach_m`. Over the last half, both slopes get ever steeper. */
static inline bank_limits bank_limits_at(double gap_m, double reach_m) {
    double late_m = MAX(gap_m - reach_m / 2, 0.0), run_m = gap_m + late_m * late_m / (reach_m - gap_m);
    return (bank_limits){MIN(BANK_CUT_SLOPE * gap_m, BANK_FREEBOARD_M) -
                             BANK_FILL_SLOPE * MAX(run_m - BANK_CREST_M, 0.0),
                         BANK_CUT_SLOPE * run_m};
}
