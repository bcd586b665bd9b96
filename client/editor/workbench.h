/* What the editor's tools and panels share. Not for other rooms. */
#pragma once

#include "base/memory.h"
#include "commands/console.h"
#include "editor/live_field.h"
#include "editor/message_log.h"
#include "editor/settings.h"
#include "editor/viewport.h"
#include "mission/schema.h"

enum { WORKBENCH_MAX_QUEUED = 256 };

typedef struct workbench {
    console *host;
    terrane_client *client;
    settings kept;
    viewport view;
    ui_box world_area; /* what the panels leave of the window */
    double now_s;
    ui_point mouse;
    bool ctrl, shift;

    terrane_id selected, brush_layer, scatter;
    char awaited[160];                    /* the name of an object to select once it is there */
    char invitation[SETTINGS_LINE_BYTES]; /* the last that a command answered with */
    live_field live;
    message_log log;

    ARRAY_OF(char *) queued;
    bool takes_commands; /* not while the commands of the command line run */
    char *running;
    double running_since_s;
    bool had_failed; /* before that; a slip in the window is no reason for an exit status */
} workbench;

void workbench_free(workbench *self);

/* Call after each poll. Lets go of objects that are gone. */
void workbench_update(workbench *self, ui_point window_size);

/* Repeats a request at intervals. Returns each good result once, and otherwise NULL. */
const terrane_result *workbench_keep_asking(workbench *self, terrane_request *request, double *asked_s,
                                            double interval_s,
                                            terrane_request (*ask)(terrane_client *, terrane_error *));

/* Commands run one at a time, in the order given. */
void workbench_queue(workbench *self, const char *format, ...) PRINTF_LIKE(2);
void workbench_queue_with_text(workbench *self, const char *start, const char *text); /* which it quotes */
void workbench_queue_set(workbench *self, terrane_id id, const char *field, const char *value);
void workbench_start_command(workbench *self);
void workbench_end_command(workbench *self); /* once the console has ended its job */

/* Queues `new` with a free name that starts with `stem`, and selects what comes of it. */
void workbench_queue_new(workbench *self, const char *class_name, const char *stem, const char *fields);
void workbench_await_free_name(workbench *self, const char *stem);

/* Keeps the view's direction, and looks at a place on the ground from a distance. */
void workbench_queue_look_at(workbench *self, double x, double y, double distance);

bool workbench_has_role(const workbench *self, const char *role);
void workbench_copy_invitation(workbench *self); /* to the clipboard, and says so */
void workbench_warn(workbench *self, const char *text);
void workbench_select(workbench *self, terrane_id id);

class_id workbench_class(const workbench *self, terrane_id id);
const char *workbench_label(const workbench *self, terrane_id id); /* its name, or else its class */

/* These see a value that is being dragged before the server has confirmed it. Numbers that a field lacks are 0. */
size_t workbench_numbers(const workbench *self, terrane_id id, const char *field, double numbers[FIELD_MAX_NUMBERS]);
void workbench_drag_numbers(workbench *self, terrane_id id, const char *field, const double *numbers, size_t count);

/* The place of a field's word among its choices; 0 or 1 for a flag. */
int workbench_choice(const workbench *self, terrane_id id, const char *field);
