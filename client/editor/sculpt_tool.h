/* The brushes under the mouse: a drag is one stroke. */
#pragma once

#include "editor/dab_trail.h"
#include "editor/workbench.h"
#include "formats/brush_shape.h"

typedef struct tool_spec {
    const char *name;
    char key; /* 0 for none */
    terrane_tool brush;
    tool opposite; /* with Ctrl */
    uint32_t color;
    const char *help;
} tool_spec;

const tool_spec *sculpt_tool_spec(tool which);

/* Starts as {0}. */
typedef struct sculpt_tool {
    bool is_stroking, is_on_ground, has_left_ground;
    tool used;
    terrane_dab dab;
    dab_trail trail;
    vector start, cursor;
    ui_point aimed_at;
    vector aimed_from, aimed_along;

    brush_shape shape; /* its side is 0 for round */
    bool has_level;    /* otherwise flattening takes the height at which a stroke starts */
    double level;

    workbench *bench;
    ARRAY_OF(terrane_request) unanswered;
} sculpt_tool;

void sculpt_tool_free(sculpt_tool *self);

/* Finds the ground under the mouse, and carries a stroke on to there. */
void sculpt_tool_follow(sculpt_tool *self, workbench *bench, double time_s);
void sculpt_tool_press(sculpt_tool *self, workbench *bench, double time_s);
void sculpt_tool_release(sculpt_tool *self, workbench *bench, double time_s);

/* Tells of dabs that were refused. */
void sculpt_tool_take_answers(sculpt_tool *self, workbench *bench);

void sculpt_tool_draw(const sculpt_tool *self, const workbench *bench);
