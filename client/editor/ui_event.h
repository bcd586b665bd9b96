/* What a person does in the window, in the order of doing it. */
#pragma once

#include <stdbool.h>

/* The keys that edit text, as GLFW and ImGui name them. */
#define UI_TEXT_KEYS(ROW)                                                                                              \
    ROW(TAB, Tab)                                                                                                      \
    ROW(ENTER, Enter)                                                                                                  \
    ROW(ESCAPE, Escape)                                                                                                \
    ROW(BACKSPACE, Backspace)                                                                                          \
    ROW(DELETE, Delete)                                                                                                \
    ROW(LEFT, LeftArrow)                                                                                               \
    ROW(RIGHT, RightArrow)                                                                                             \
    ROW(UP, UpArrow)                                                                                                   \
    ROW(DOWN, DownArrow)                                                                                               \
    ROW(HOME, Home)                                                                                                    \
    ROW(END, End)

/* A key that types an ASCII character has that character's code, in lower case. */
#define UI_KEY_NAME(name, imgui_name) UI_KEY_##name,
enum { UI_KEY_EDITOR = 128, UI_KEY_CONSOLE, UI_KEY_CTRL, UI_KEY_SHIFT, UI_TEXT_KEYS(UI_KEY_NAME) };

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
