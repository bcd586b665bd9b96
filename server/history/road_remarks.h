/* Says where draping has found no sensible profile, and by how much. Not for other rooms. */
#pragma once

#include "history/road_meetings.h"

/* Appends a line for each of the worst places on the open stretches, and one that counts the rest. */
void road_remarks_write(const course *courses, size_t count, const road_meetings *meetings, buffer *notes);

/* Likewise of the touched stretches that are too steep. It needs no nodes, but the finished curves. */
void road_remarks_write_grades(const course *courses, size_t count, buffer *notes);
