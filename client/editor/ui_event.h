/* What a person does in the window, in the order of doing it. */
#pragma once

#include <stdbool.h>

/* A key that types an ASCII character has that character's code, in lower case. */
enum {
    UI_KEY_TAB = 128,
    UI_KEY_ENTER,
    UI_KEY_ESCAPE,
    UI_KEY_BACKSPACE,
    UI_KEY_DELETE,
    UI_KEY_LEFT,
    UI_KEY_RIGHT,
    UI_KEY_UP,
    UI_KEY_DOWN,
    UI_KEY_HOME,
    UI_KEY_END,
    UI_KEY_EDITOR,
    UI_KEY_CONSOLE,
    UI_KEY_CTRL,
    UI_KEY_SHIFT
};

typedef enum ui_event_kind {
    UI_MOVE,
    UI_BUTTON,   /* `code` is 0 for the left one, and 1 for the right */
    UI_WHEEL,    /* by `y` steps */
    UI_MODIFIER, /* Ctrl or Shift goes down or up */
    UI_KEY,      /* any other is struck, or repeats */
    UI_TEXT,     /* `code` is a Unicode character */
    UI_DROP
} ui_event_kind;

typedef struct ui_event {
    ui_event_kind kind;
    float x, y; /* in points from the top left corner */
    int code;
    bool is_down;
    double time_s;
    char *path; /* of a dropped file; whoever takes the event frees it */
} ui_event;
