/* Where StampGroups put what they hold. */
#pragma once

#include "mission/mission.h"

/* world = origin + axes * local, with `axes` row by row. */
typedef struct frame {
    double x_m, y_m, axes[4];
} frame;

#define WORLD_FRAME ((frame){0, 0, {1, 0, 0, 1}})

/* The frame of a stamp, a photograph or a StampGroup inside `outer`. */
frame frame_within(frame outer, const object *placed);

/* The frame of what lies directly in `holder`, which may be NULL. */
frame frame_of(const object *holder);
