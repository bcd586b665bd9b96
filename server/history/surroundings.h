/* The waters and roads that a road or a river meets while it is being draped. Not for other rooms. */
#pragma once

#include "history/course.h"

/* How far a road lies above the water that it crosses, at the least. */
static inline double surroundings_headroom_m(stretch_kind road) {
    return road == STRETCH_BRIDGE ? 1.2 : 0.6;
}

typedef struct surroundings {
    drape_ground *ground;
    spline_set *splines;
    ARRAY_OF(lake_shape) new_lakes;
    ARRAY_OF(const lake_shape *) all_lakes, lakes; /* the latter near one course */
    water_pools pools;                             /* likewise */
    piece_list pieces;
} surroundings;

/* The world's, with the lakes that are being draped, and those of `other_class` that have their heights by now. */
surroundings surroundings_open(drape_ground *ground, class_id other_class);
void surroundings_free(surroundings *self);

/* Finds the lakes and seas near a course that has its nodes. Returns the box of those nodes. */
area surroundings_turn_to(surroundings *self, const course *line);

/* The highest of them at a node of that course, or -INFINITY. The ground there may be higher still. */
double surroundings_still_level_m(const surroundings *self, const course_node *node, bool *is_dug);

typedef struct nearest_piece {
    double gap_m; /* from its edge; INFINITY if there is none */
    double z, half_width_m;
    stretch_kind stretch;
} nearest_piece;

/* The nearest place on a road or a river. Those further than `reach_m` may be missed. `stretches` has a bit for each
 * kind of stretch that counts. */
nearest_piece surroundings_find_nearest(surroundings *self, spline_kind kind, unsigned stretches,
                                        const course_node *node, double reach_m);
