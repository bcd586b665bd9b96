/* All that a window shows over the world: the editor, the console, other people and their chat, and the connect box.
 * While none of them is on show it does no work, and until one is, it holds nothing on the GPU. Calls need the
 * window's OpenGL context.
 *
 * A frame is editor_take_input, moving the eye, editor_lay_out, and editor_draw if the window is to be redrawn. */
#pragma once

#include "commands/console.h"
#include "editor/ui.h"

typedef struct editor editor;

/* Reads the settings. Only the clipboard of `window` need be filled in. */
editor *editor_create(console *host, const ui_desc *window);

/* Saves them. Destroy it before disconnecting. */
void editor_destroy(editor *self);

/* Shows the connect box until editor_is_connected. The console then has its client. */
void editor_connect(editor *self, const terrane_connect_desc *desc);
bool editor_is_connected(editor *self);

/* Lets go of the client, which may then be disconnected, and shows the connect box again with the reason. */
void editor_leave(editor *self, const char *reason);

/* Shows the help card, unless this user has seen it. */
void editor_greet(editor *self);

typedef struct editor_input {
    const ui_event *events;
    size_t event_count;
    ui_point size;
    float scale;
    double now_s;
} editor_input;

/* What the camera must leave alone of the same input. */
typedef struct editor_claims {
    bool keys, left_drag, right_drag, wheel;
} editor_claims;

editor_claims editor_take_input(editor *self, const editor_input *input);
bool editor_is_open(const editor *self);

/* True if it looks different from what was last drawn. `status_line` must last until the next call. */
bool editor_lay_out(editor *self, const char *status_line);
void editor_draw(editor *self);

/* Starts the next command that a button or the console has given; false if none is due. Call it between frames,
 * whenever the console has no job. */
bool editor_start_command(editor *self);
