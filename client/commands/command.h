/* What commands are made of. Not for other rooms.
 *
 * A command is a job: a chain of steps, none of which blocks. A step that lacks something returns CALL_PENDING, and is
 * run again from its start in a later frame. So it changes nothing before it waits, or it keeps its place in the
 * call's state. What may be done only once, such as sending a request, ends the step and names the next one. */
#pragma once

#include "base/buffer.h"
#include "base/progress.h"
#include "commands/console.h"
#include "commands/export_bundle.h"

#include <jansson.h>

enum { COMMAND_ANY_COUNT = 1000 };

/* TRY passes it up like a failure. It never leaves this room. */
#define CALL_PENDING STATUS_COUNT

typedef struct command command;
typedef status call_step(call *self);

/* One run of a command. */
struct call {
    console *host;
    terrane_client *client;
    const command *spec;
    const char *const *arguments; /* without the command's name, and without its name=value options */
    size_t count;
    word_list options;

    json_t *reply;
    buffer text; /* for people; if left empty, the reply's fields are listed */
    fault why;

    void *state;                  /* from call_keep */
    terrane_error error;          /* for the request that call_ask is given */
    const terrane_result *result; /* its answer, until the step waits again */
    struct ground_queue *ground;  /* ground_fetch.c's */
    export_bundle files;          /* published if the call succeeds, and otherwise removed */
    FILE *script;                 /* the console runs its lines before the next step */
    call *caller;                 /* whose script this is a line of */
    const char *made_name;
    bool has_failed_line;

    /* The rest is call.c's and the console's. */
    char *line;
    word_list words; /* point into it; the arguments are moved to their front */
    call_step *step;
    void (*release)(call *self);
    terrane_request request;
    terrane_id made;
    double slice_end_s;
    progress shown;
    bool is_edit, is_synced, is_working;
};

struct command {
    const char *name; /* one word, or two with a space between */
    const char *usage, *help;
    size_t min_count, max_count;
    call_step *run;
    const char *const *options; /* NULL-terminated names, or NULL */

    /* A command that is one plain request. `run` gets its answer; without one it is an edit. */
    terrane_request (*ask)(terrane_client *, terrane_error *);
    bool needs_screen;
    int variant; /* tells apart commands that share `run`: a terrane_tool, a terrane_sanction, or whether it is a map */
};

/* The table. */
const command *command_at(size_t index); /* NULL past the end */

typedef struct command_name {
    char first[32];
    const char *second; /* NULL in a name of one word */
} command_name;

command_name command_split_name(const command *self);

/* The command that the first one or two of `words` name; two, where both would do. There is at least one word. */
status command_find(const char *const *words, size_t count, const command **out, fault *why);

/* Each row declares its function. */
#define COMMAND(function, ...) call_step command_##function;
#define BRUSH(...) call_step command_brush;
#define EDIT(...)
#include "commands/command_rows.h"

/* Arguments. `what` names one in the message. */
status call_misuse(call *self);
status call_number(call *self, const char *text, const char *what, double low, double high, double *out);
status call_whole_number(call *self, const char *text, const char *what, double low, double high, double *out);
status call_place(call *self, size_t first, double *x, double *y);
status call_object(call *self, const char *name, terrane_id *out);  /* syncs first, and so does call_field */
status call_scatter(call *self, const char *name, terrane_id *out); /* as call_object, for a TerrainScatter */
status call_field(call *self, const char *reference, terrane_id *id, const char **field); /* NAME.FIELD */

/* Where a latitude and longitude, written as in degrees.h, lie in this world. */
status call_locate(call *self, const char *place, double *x, double *y);

/* NULL if it was not given. */
const char *call_option(const call *self, const char *name);

/* These leave `out` as it is if the option was not given. */
status call_option_number(call *self, const char *name, double low, double high, double *out);
status call_option_whole(call *self, const char *name, double low, double high, double *out);
status call_option_flag(call *self, const char *name, bool *out); /* 0 or 1 */

/* All arguments, with spaces between them. The caller frees it. */
char *call_join_arguments(const call *self);

/* Zeroed memory that lasts as long as the call, as its `state`. `release` may be NULL. It runs however the call ends,
 * before the answer is printed. */
void *call_keep(call *self, size_t size, void (*release)(call *self));

/* Each of these three ends a step. */
status call_then(call *self, call_step *next);

/* Takes a request, or 0 with the reason in `error`. The call fails if the answer is a failure. Otherwise `next` runs
 * with it as `result`; NULL ends the call. */
status call_ask(call *self, terrane_request request, call_step *next);
status call_edit(call *self, terrane_request request, call_step *next); /* also replies with its number and notes */

/* Pending until the objects and the pages held have every edit that was confirmed before it was first asked. */
status call_sync(call *self);

/* Pending once the frame's share of time is used up. Every long loop asks. */
status call_yield(call *self);

/* From 0 to 1. The texts are read only now. */
void call_show_progress(call *self, const char *verb, const char *subject, double done);

/* For the console: runs the call until it ends, waits or reaches that time; and lets go of what its steps held. */
status call_advance(call *self, double slice_end_s);
status call_end(call *self, status result); /* which publishing its files may turn into a failure */

/* The step after an edit that made the object `made_name`: replies with its id. */
status call_reply_object(call *self);
json_t *call_reply(call *self, const char *name, json_t *value); /* returns it, for a list that is yet to be filled */
void call_reply_count(call *self, const char *name, uint64_t value);
void call_reply_metres(call *self, const char *name, double value);
json_t *command_json_vector(const double xyz[3]); /* rounded like metres */

/* A sentence for the user, beside a successful answer. It is made printable. */
void call_note(call *self, const char *format, ...) PRINTF_LIKE(2);

/* One note for each line. */
void call_note_lines(call *self, const char *lines);
