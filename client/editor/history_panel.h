/* Who did what, where and when. */
#pragma once

#include "editor/workbench.h"

enum { HISTORY_PANEL_STEPS = 200 };

/* Starts as {0}. */
typedef struct history_panel {
    terrane_request request;
    double asked_s;
    terrane_step steps[HISTORY_PANEL_STEPS];
    size_t count;
    workbench *bench;
} history_panel;

void history_panel_show(history_panel *self, workbench *bench);
