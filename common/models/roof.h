/* A roof of one pitch over any floor plan: the faces of its straight skeleton. They are found as the lower envelope of
 * a slab for each wall, after Cheng and Vigneron, "Motorcycle graphs and straight skeletons" (2002). That takes only
 * the clipping of convex pieces, so the parallel walls and equal widths of real houses are no special cases. */
#pragma once

#include "models/floor_plan.h"

enum { ROOF_MAX_WALLS = 64, FACET_MAX_CORNERS = 16 };

/* A convex part of the slope that rises from one wall. Its height at a place goes with plan_depth. */
typedef struct roof_facet {
    size_t wall, count;
    plan_point corners[FACET_MAX_CORNERS]; /* anticlockwise */
    unsigned open_sides; /* bit n: beyond the side from corner n the roof is lower or absent, as at a gable */
} roof_facet;

/* Starts as {0}. */
typedef struct roof {
    ARRAY_OF(roof_facet) facets;
    bool is_gable[ROOF_MAX_WALLS];
    double run_m; /* the greatest depth, which is under the ridge */
} roof;

void roof_free(roof *self);

/* With `has_gables`, the ends of wings get gables in place of hips. False, leaving no facets, if the plan has too many
 * walls, or is one of the few that the facets would not cover exactly. */
bool roof_make(roof *self, const floor_plan *plan, bool has_gables);
