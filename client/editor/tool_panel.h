/* The tools, and the settings of the one in hand. */
#pragma once

#include "editor/palette.h"
#include "editor/point_handles.h"
#include "editor/sculpt_tool.h"

void tool_panel_show(workbench *bench, sculpt_tool *brush, point_handles *points, palette *materials, ui_box place);

/* Reads the image that the settings name as the brush's shape. If that fails, says so and goes back to round. */
void tool_panel_load_shape(workbench *bench, sculpt_tool *brush);

/* By a number of steps, each a fixed share. */
void tool_panel_change_radius(workbench *bench, double steps);
void tool_panel_change_strength(settings *kept, double steps);
