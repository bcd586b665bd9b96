/* The console that drops from the top of the window. */
#pragma once

#include "editor/workbench.h"

/* Starts as {0}. */
typedef struct console_panel {
    bool is_open, is_chat;
    char line[SETTINGS_LINE_BYTES];
    size_t recalled; /* how far back in the history; 0 for not at all */
    int frames_to_focus;
    workbench *bench;
} console_panel;

/* As chat it is only a line at the bottom, says what is typed, and closes. */
void console_panel_open(console_panel *self, bool as_chat);
void console_panel_show(console_panel *self, workbench *bench);
