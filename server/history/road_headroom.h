/* Keeps draped roads out of the water. Not for other rooms. */
#pragma once

#include "history/course.h"

/* Sets `water` and `lowest` of the courses' nodes. */
void road_headroom_survey(drape_ground *ground, course *courses, size_t count);

/* In each run of free nodes that lie too low, fixes the worst at its `lowest`. Returns whether there was one. */
bool road_headroom_lift(course *road);
