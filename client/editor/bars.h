/* The bar of buttons above the editor, and the line of status below it. */
#pragma once

#include "editor/workbench.h"

enum { BAR_HEIGHT = 36, STATUS_HEIGHT = 30 };

typedef enum bar_action { BAR_NOTHING, BAR_CONSOLE, BAR_HELP, BAR_CLOSE } bar_action;

bar_action bars_show_buttons(workbench *bench);

/* `cursor` is NULL unless the mouse is over the ground. */
void bars_show_status(const workbench *bench, const char *status_line, const vector *cursor);

/* What a slow command is doing. */
void bars_show_progress(const workbench *bench);
