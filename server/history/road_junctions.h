/* Gives roads that meet one height there. Not for other rooms. */
#pragma once

#include "history/road_meetings.h"

/* Fixes the nodes where a course meets a road that stays as it is. */
void road_junctions_meet_world(const road_meetings *meetings);

/* Each course has been fitted on its own. Fixes the nodes where courses meet, at heights that are as near those fits as
 * the grades between all junctions allow. */
void road_junctions_join(course *courses, size_t count, const road_meetings *meetings);
