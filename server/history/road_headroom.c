#include "history/road_headroom.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "history/surroundings.h"

#include <math.h>

#define RAMP_SHARE 0.8 /* of the grade; the rest is for rounding off */
#define SPARE_M 0.15   /* of the headroom, which a smooth profile may use */
#define BURIED_M 0.02
#define DECK_CLEARANCE_M 0.3 /* by which a deck that was buried is lifted over the ground */
#define DECK_RAMP_SHARE 0.95

/* A river counts from a step before its edge, so that the road is above it between the nodes too. */
static void survey_node(surroundings *around, const course *road, course_node *node) {
    const course_node *before = node - (node > road->nodes.items),
                      *after = node + (node + 1 < road->nodes.items + road->nodes.count);
    if (before->stretch == STRETCH_TUNNEL && node->stretch == STRETCH_TUNNEL) return;
    node->is_deck = before->stretch == STRETCH_BRIDGE || node->stretch == STRETCH_BRIDGE;
    double reach_m = MAX(node->along - before->along, after->along - node->along);
    nearest_piece river = surroundings_find_nearest(around, SPLINE_RIVER, 1u << STRETCH_ON_GROUND, node, reach_m);
    double still_m = surroundings_still_level_m(around, node, &(bool){false});
    node->water = MAX(still_m, river.gap_m < 0 ? river.z : -INFINITY);
    node->lowest = MAX(still_m, river.gap_m < reach_m ? river.z : -INFINITY) +
                   MAX(surroundings_headroom_m(before->stretch), surroundings_headroom_m(node->stretch));
}

/* A height that is given under water, as for a ford or a slipway, is reached by a ramp. */
static void allow_ramps(course *road, bool backwards) {
    double ramp_z = INFINITY, last_along = 0;
    for (size_t i = 0; i < road->nodes.count; i++) {
        course_node *node = &road->nodes.items[backwards ? road->nodes.count - 1 - i : i];
        ramp_z += RAMP_SHARE * road->max_grade * fabs(node->along - last_along), last_along = node->along;
        if (node->is_fixed && node->z < node->water) ramp_z = node->z;
        node->lowest = MIN(node->lowest, ramp_z);
    }
}

void road_headroom_survey(drape_ground *ground, course *courses, size_t count) {
    SCOPED(surroundings) around = surroundings_open(ground, CLASS_TERRAIN_RIVER);
    for (course *each = courses; each < courses + count; each++) {
        surroundings_turn_to(&around, each);
        for (size_t i = 0; i < each->nodes.count; i++) survey_node(&around, each, &each->nodes.items[i]);
        allow_ramps(each, false);
        allow_ramps(each, true);
    }
}

/* The highest that each node can be, within the grade from the fixed ones. Free it. */
static double *find_ceilings(const course *road) {
    const course_node *nodes = road->nodes.items;
    size_t count = road->nodes.count;
    double *ceilings = memory_alloc(count, sizeof *ceilings), grade = DECK_RAMP_SHARE * road->max_grade;
    for (size_t i = 0; i < count; i++) {
        double reached = i ? ceilings[i - 1] + grade * (nodes[i].along - nodes[i - 1].along) : INFINITY;
        ceilings[i] = nodes[i].is_fixed ? nodes[i].z : reached;
    }
    for (size_t i = count; i-- > 1;)
        ceilings[i - 1] = MIN(ceilings[i - 1], ceilings[i] + grade * (nodes[i].along - nodes[i - 1].along));
    return ceilings;
}

/* Of each bridge, fixes the node that can come furthest out of the ground. One that is too near the last waits for the
 * next fit, which may well raise it. */
static bool lift_decks(course *road) {
    SCOPED_MEMORY double *ceilings = NULL;
    course_node *worst = NULL, *lifted = NULL, *end = road->nodes.items + road->nodes.count;
    double worst_z = 0;
    for (course_node *node = road->nodes.items; node < end; node++) {
        if (node->is_deck && !node->is_fixed && node->z < node->ground - BURIED_M) {
            if (!ceilings) ceilings = find_ceilings(road);
            double z = MIN(node->ground + DECK_CLEARANCE_M, ceilings[node - road->nodes.items]);
            if (z - node->z > (worst ? worst_z - worst->z : SPARE_M)) worst = node, worst_z = z;
        }
        if (!worst || (node->stretch == STRETCH_BRIDGE && node + 1 < end)) continue;
        if (!lifted || fabs(worst_z - lifted->z) < RAMP_SHARE * road->max_grade * (worst->along - lifted->along)) {
            worst->z = course_round_z(worst_z, 0, 0), worst->is_fixed = true;
            lifted = worst;
        }
        worst = NULL;
    }
    return lifted;
}

bool road_headroom_lift(course *road) {
    bool has_lifted = false;
    course_node *worst = NULL, *end = road->nodes.items + road->nodes.count;
    for (course_node *node = road->nodes.items; node < end; node++) {
        bool is_low = !node->is_fixed && node->z < node->lowest - SPARE_M;
        if (is_low && (!worst || node->lowest - node->z > worst->lowest - worst->z)) worst = node;
        if (!worst || (is_low && node + 1 < end)) continue;
        worst->z = course_round_z(worst->lowest, 0, 0);
        worst->is_fixed = has_lifted = true;
        worst = NULL;
    }
    return has_lifted || lift_decks(road);
}
