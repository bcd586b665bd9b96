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

const tool_spec *sculptor_tool(tool which);

/* Starts as {0}. */
typedef struct sculptor {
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
} sculptor;

void sculptor_free(sculptor *self);

/* Finds the ground under the mouse, and carries a stroke on to there. */
void sculptor_follow(sculptor *self, workbench *bench, double time_s);
void sculptor_press(sculptor *self, workbench *bench, double time_s);
void sculptor_release(sculptor *self, workbench *bench, double time_s);

/* Tells of dabs that were refused. */
void sculptor_take_answers(sculptor *self, workbench *bench);

void sculptor_draw(const sculptor *self, const workbench *bench);
