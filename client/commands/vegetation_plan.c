#include "commands/vegetation_plan.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

#define FARTHEST_M (HEIGHT_MAX_MM / 1000.0)
#define HIGHEST_TREES_M 4800.0

/* The belts of a mountain. Where conifers start and where broadleaf trees end count from the tree line. */
typedef struct belts {
    double latitude, tree_line_m, conifers_from_m, broadleaves_to_m;
} belts;

/* Round figures, after Körner (1998), "A re-assessment of high elevation treeline positions and their explanation". */
static const belts climates[] = {
    {-90, -2000, 0, 0},      {-56, 400, 0, 0},         {-43, 1250, -500, 0},     {-30, 2800, -500, 0},
    {-20, 3700, 0, 0},       {15, 3700, 0, 0},         {30, 3700, -2200, -1100}, {42, 2400, -1500, -900},
    {47, 2100, -1600, -900}, {52, 1400, -1600, -600},  {60, 950, -1600, -600},   {69, 450, -1600, -100},
    {72, -100, -1600, -100}, {90, -2000, -1600, -100},
};

static belts belts_at(double latitude) {
    const belts *north = &climates[1];
    while (north->latitude < latitude && north < &climates[COUNT_OF(climates) - 1]) north++;
    const belts *south = north - 1;
    double t = (latitude - south->latitude) / (north->latitude - south->latitude);
    return (belts){latitude, south->tree_line_m + t * (north->tree_line_m - south->tree_line_m),
                   south->conifers_from_m + t * (north->conifers_from_m - south->conifers_from_m),
                   south->broadleaves_to_m + t * (north->broadleaves_to_m - south->broadleaves_to_m)};
}

/* Trees climb higher in a large massif, which high valleys tell of. */
static belts belts_on_the_globe(landscape land) {
    belts found = belts_at(land.latitude);
    found.tree_line_m = fmin(found.tree_line_m + 0.6 * fmax(land.lowest_m - 1000, 0), HIGHEST_TREES_M);
    return found;
}

/* Its heights may count from anywhere. Mountains get bare tops, and hills are wooded all over. */
static belts belts_by_relief(landscape land) {
    double relief_m = land.highest_m - land.lowest_m, wooded_m = fmax(0.7 * relief_m, 600);
    return (belts){NAN, land.lowest_m + wooded_m, -fmax(0.85 * wooded_m, 800), -0.55 * wooded_m};
}

vegetation_plan vegetation_plan_for(landscape land) {
    belts zone = isnan(land.latitude) ? belts_by_relief(land) : belts_on_the_globe(land);
    double line_m = isnan(land.tree_line_m) ? 10 * round(zone.tree_line_m / 10) : land.tree_line_m;
    const planned_scatter all[MOST_PLANNED_SCATTERS] = {
        {"Conifers", "conifer", 320, 0.7, {0.6, 1.25}, {line_m + round(zone.conifers_from_m), line_m}},
        {"Broadleaves", "broadleaf", 140, 0.8, {0.7, 1.2}, {-INFINITY, line_m + round(zone.broadleaves_to_m)}},
        {"Bushes", "bush", 70, 0.9, {0.6, 1.4}, {-INFINITY, line_m + 200}},
        {"Meadows", "grass", 20000, 0.3, {0.7, 1.3}, {-INFINITY, line_m + 700}},
        {"Stones", "rock", 6, 1, {0.3, 1.2}, {-INFINITY, line_m - 150}},
        {"Boulders", "rock", 45, 0.9, {0.4, 2.2}, {line_m - 150, INFINITY}},
    };
    vegetation_plan plan = {.tree_line_m = line_m};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        planned_scatter each = all[i];
        each.altitudes_m[0] = clamp(each.altitudes_m[0], fmax(land.floor_m, -FARTHEST_M), FARTHEST_M);
        each.altitudes_m[1] = clamp(each.altitudes_m[1], -FARTHEST_M, FARTHEST_M);
        if (each.altitudes_m[0] < each.altitudes_m[1]) plan.scatters[plan.count++] = each;
    }
    return plan;
}
