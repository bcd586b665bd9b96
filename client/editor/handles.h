/* Selecting what lies under the mouse, and the handles that move, turn, scale and lift what is selected. */
#pragma once

#include "editor/workbench.h"

typedef enum handle {
    HANDLE_NONE,
    HANDLE_MOVE,
    HANDLE_LIFT,
    HANDLE_TURN,
    HANDLE_SCALE_X,
    HANDLE_SCALE_Y,
    HANDLE_SCALE,
    HANDLE_BODY, /* the object itself, which moves like HANDLE_MOVE; a stamp that is only clicked passes the selection
                    on */
    HANDLE_COUNT
} handle;

/* Takes an object's own coordinates to the world's, in the level plane. */
typedef struct placement {
    vector origin, x_axis, y_axis;
} placement;

/* Starts as {0}. */
typedef struct handles {
    handle held;
    bool has_moved, slides; /* over the ground, and not on a level plane */
    terrane_id object;
    placement own, outer; /* as they were when it was taken */
    ui_point pressed_at, foot;
    vector grip;
    double numbers[FIELD_MAX_NUMBERS];
    size_t count;
} handles;

/* `marked` is the object whose marker lies under the mouse, or 0. */
void handles_press(handles *self, workbench *bench, terrane_id marked);
void handles_follow(handles *self, workbench *bench);
void handles_release(handles *self, workbench *bench);
void handles_draw(const handles *self, const workbench *bench);

/* Brings an object that has a position into view. */
void handles_look_at(workbench *bench, terrane_id id);
