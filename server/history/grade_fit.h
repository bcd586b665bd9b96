/* The profile of one road: as near the ground as smoothness and its grade allow. Not for other rooms. */
#pragma once

#include "history/course.h"

/* Gives each node that is not fixed its height. Between fixed ones that differ by more than the nodes' `most_grade`
 * allows, the road climbs evenly. Under a bridge and above a tunnel the ground does not count. */
void grade_fit_nodes(course_node *nodes, size_t count);

/* Ground that is far from the road pulls hard enough to put a kink into it. Stiffens the nodes around each for the next
 * fit, and returns whether there was one. */
bool grade_fit_stiffen(course_node *nodes, size_t count);

/* The metres of road on the ground that a node stands for. */
double grade_fit_weight(const course_node *nodes, size_t count, size_t index);
