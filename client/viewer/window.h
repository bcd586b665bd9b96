/* The window, its OpenGL 3.3 context, and what the user does in it. One per process, on the main thread. */
#pragma once

#include "editor/ui_event.h"
#include "render/renderer.h"

typedef struct window window;

/* Each action, with GLFW's name of its key. */
#define WINDOW_KEYS(ROW)                                                                                               \
    ROW(FORWARD, W)                                                                                                    \
    ROW(BACK, S)                                                                                                       \
    ROW(LEFT, A)                                                                                                       \
    ROW(RIGHT, D)                                                                                                      \
    ROW(RISE, E)                                                                                                       \
    ROW(SINK, Q)                                                                                                       \
    ROW(TURN_LEFT, LEFT)                                                                                               \
    ROW(TURN_RIGHT, RIGHT)                                                                                             \
    ROW(LOOK_UP, UP)                                                                                                   \
    ROW(LOOK_DOWN, DOWN)                                                                                               \
    ROW(FAST, LEFT_SHIFT)                                                                                              \
    ROW(SLOW, LEFT_CONTROL)                                                                                            \
    ROW(WIREFRAME, F2)                                                                                                 \
    ROW(LEVELS, F3)                                                                                                    \
    ROW(COLLIDER, F4)                                                                                                  \
    ROW(TILES, F5)                                                                                                     \
    ROW(NORMALS, F6)                                                                                                   \
    ROW(MATERIALS, F7)                                                                                                 \
    ROW(FREEZE, F8)                                                                                                    \
    ROW(WALK, F)                                                                                                       \
    ROW(CONFETTI, C)                                                                                                   \
    ROW(SWEEP, X)                                                                                                      \
    ROW(FOLLOW, V)                                                                                                     \
    ROW(HOME, HOME)

#define KEY_NAME(action, code) KEY_##action,
typedef enum key { WINDOW_KEYS(KEY_NAME) KEY_COUNT } key;

/* What has happened since the last poll. */
typedef struct window_input {
    bool held[KEY_COUNT]; /* also if it was released again, so that a tap within a slow frame counts */
    bool pressed[KEY_COUNT];
    double drag_x[2], drag_y[2]; /* with the left and the right button; right and down, in points */
    double wheel;
    int width, height; /* in pixels; while minimised, what they were before */
    float content_scale;
    bool is_minimised, needs_redraw, closed;

    const ui_event *events; /* the same in order, and more; valid until the next poll */
    size_t event_count;
} window_input;

/* -1, 0 or 1. */
static inline double window_axis(const window_input *input, key positive, key negative) {
    return input->held[positive] - input->held[negative];
}

/* The size is in points, so the window is as large on a dense screen. It stays hidden until shown. */
status window_open(int width, int height, window **out, fault *why);
void window_close(window *self);

void window_show(window *self);
window_input window_poll(window *self);
void window_measure(window *self, window_input *out); /* only the size, the scale and whether it is minimised */
void window_swap(window *self);

/* Both take the window. */
const char *window_get_clipboard(void *self);
void window_set_clipboard(void *self, const char *text);

gl_function window_find_function(const char *name);
