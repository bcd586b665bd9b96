/* The grades of a road's finished curve, which may bulge between heights that are gentle enough. Not for other rooms.
 */
#pragma once

#include "history/course.h"

typedef struct steep_part {
    double grade, along; /* at the steepest place; the grade is 0 if the stretch keeps to the road's */
    double length_m;     /* of all that is too steep */
} steep_part;

/* `stretch` counts from the start of the curve, which has all its heights. Leaves its flat trace in `stations`. */
steep_part road_grades_measure(const course *road, size_t stretch, station_list *stations);

/* Begins a settled course again, on those touched stretches that are too steep although their points are not. Each is
 * opened only once. False if there is none. */
bool road_grades_reopen(course *road);

/* Makes the new nodes of such a course follow the heights that it has, in place of the ground. */
void road_grades_hold(course *road);
