/* New objects, placed and sized to suit the view. */
#pragma once

#include "editor/workbench.h"

/* As the items of a menu. They go to the middle of the view. */
void add_menu_show(workbench *bench);

/* A stamp from an elevation file, on the ground under a point of the window. */
void add_menu_add_file(workbench *bench, const char *path, ui_point at);

/* A submenu of the generated kinds, each of which makes a scatter with these further fields. */
void add_menu_show_scatters(workbench *bench, const char *label, const char *more_fields);
