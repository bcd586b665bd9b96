/* Which plants suit a landscape, and between which heights. */
#pragma once

#include <stddef.h>

typedef struct landscape {
    double latitude;            /* NaN for a world that has no place on the globe */
    double lowest_m, highest_m; /* of its land */
    double floor_m;             /* nothing grows below it; may be minus infinity */
    double tree_line_m;         /* NaN leaves it to the others */
} landscape;

typedef struct planned_scatter {
    const char *name, *generator;
    double density, clumping, scales[2], altitudes_m[2];
} planned_scatter;

enum { MOST_PLANNED_SCATTERS = 6 };

typedef struct vegetation_plan {
    double tree_line_m;
    planned_scatter scatters[MOST_PLANNED_SCATTERS];
    size_t count;
} vegetation_plan;

vegetation_plan vegetation_plan_for(landscape land);
