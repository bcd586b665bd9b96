/* Keeps draped roads out of the water, and their bridges out of the ground. Not for other rooms. */
#pragma once

#include "history/course.h"

/* Sets `water`, `lowest` and `is_deck` of the courses' nodes. */
void road_headroom_survey(drape_ground *ground, course *courses, size_t count);

/* In each run of free nodes that lie too low, fixes the worst at its `lowest`. If there is none, it raises
 * buried decks as far as the grade allows. Returns whether it has fixed a node. */
bool road_headroom_lift(course *road);
