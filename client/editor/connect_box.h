/* What the window shows until it has a server. */
#pragma once

#include "editor/workbench.h"

/* Starts as {0}. */
typedef struct connect_box {
    terrane_connect_desc desc;
    terrane_client *trying;
    terrane_error failure;
    char server[SETTINGS_LINE_BYTES]; /* an address or an invitation */
    char name[SETTINGS_LINE_BYTES];
    bool was_typed, has_focused, was_connected;
} connect_box;

/* Starts with what the command line asked for. */
void connect_box_begin(connect_box *self, const settings *kept, const terrane_connect_desc *desc);
void connect_box_free(connect_box *self);

/* After a connection has ended. It does not try again until it is asked to. */
void connect_box_resume(connect_box *self, const char *reason);

/* Hands the client over once it has connected. */
terrane_client *connect_box_advance(connect_box *self, settings *kept);
void connect_box_show(connect_box *self, ui_point window_size);
