/* The handles on the points of the selected road, river or outline. A drag is one step to undo. */
#pragma once

#include "editor/line_view.h"

typedef enum point_grip { GRIP_NONE, GRIP_POINT, GRIP_MIDDLE, GRIP_WHOLE, GRIP_WIDTH, GRIP_HEIGHT } point_grip;

/* Starts as {0}. */
typedef struct point_handles {
    line_view line;

    terrane_id object;    /* whose point is chosen, or 0 */
    control_point chosen; /* known by its place, since others may insert and delete points */

    point_grip held;
    bool has_moved, is_lit; /* one lies under the mouse */
    bool is_aloft;          /* within a bridge, a tunnel or an outline */
    control_point taken;    /* as it was at the press; for GRIP_MIDDLE, the point before */
    point_list whole;       /* likewise, for GRIP_WHOLE */
    ui_point pressed_at;
} point_handles;

void point_handles_free(point_handles *self);

/* False if no handle lies under the mouse. With Ctrl, a point is deleted. */
bool point_handles_press(point_handles *self, workbench *bench);
void point_handles_follow(point_handles *self, workbench *bench);
void point_handles_release(point_handles *self, workbench *bench);

/* False if no point is chosen. */
bool point_handles_delete(point_handles *self, workbench *bench);

void point_handles_draw(point_handles *self, workbench *bench);

/* Widgets for the tool panel: the line's length and steepest grade, and the chosen point. */
void point_handles_show_panel(point_handles *self, workbench *bench);
