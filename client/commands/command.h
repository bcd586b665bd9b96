/* What commands are made of. Not for other rooms. */
#pragma once

#include "base/buffer.h"
#include "commands/console.h"

#include <jansson.h>

enum { COMMAND_ANY_COUNT = 1000 };

typedef struct command command;

/* One run of a command. */
typedef struct call {
    console *host;
    terrane_client *client;
    const command *spec;
    const char *const *arguments; /* without the command's name, and without its name=value options */
    size_t count;
    word_list options;

    json_t *reply;
    buffer text; /* for people; if left empty, the reply's fields are listed */
    fault why;
} call;

struct command {
    const char *name; /* one word, or two with a space between */
    const char *usage, *help;
    size_t min_count, max_count;
    status (*run)(call *self);
    const char *const *options; /* NULL-terminated names, or NULL */
};

/* The table. */
const command *command_at(size_t index); /* NULL past the end */
size_t command_name_words(const command *self);

/* The command that the first one or two of `words` name; two, where both would do. There is at least one word. */
status command_find(const char *const *words, size_t count, const command **out, fault *why);

status command_height(call *self);
status command_ray(call *self);
status command_tile(call *self);
status command_export_heights(call *self);
status command_export_map(call *self);
status command_export_mesh(call *self);
status command_goto(call *self);
status command_wait(call *self);
status command_screenshot(call *self);
status command_draw(call *self);
status command_walk(call *self);
status command_jump(call *self);
status command_fly(call *self);
status command_simulate(call *self);
status command_confetti(call *self);
status command_confetti_clear(call *self);
status command_bodies(call *self);
status command_follow(call *self);
status command_collider_on(call *self);
status command_collider_off(call *self);
status command_quality(call *self);
status command_material(call *self);
status command_export_splat(call *self);
status command_list(call *self);
status command_get(call *self);
status command_set(call *self);
status command_new(call *self);
status command_delete(call *self);
status command_move(call *self);
status command_duplicate(call *self);
status command_group(call *self);
status command_reload(call *self);
status command_export_mission(call *self);
status command_export_torque(call *self);
status command_locate(call *self);
status command_where(call *self);
status command_raise(call *self);
status command_lower(call *self);
status command_flatten(call *self);
status command_roughen(call *self);
status command_plain_brush(call *self);
status command_ramp(call *self);
status command_paint(call *self);
status command_tint(call *self);
status command_stroke(call *self);
status command_undo(call *self);
status command_redo(call *self);
status command_rollback(call *self);
status command_history(call *self);
status command_who(call *self);
status command_say(call *self);
status command_chat(call *self);
status command_verify(call *self);
status command_stats(call *self);
status command_status(call *self);
status command_whoami(call *self);
status command_invite(call *self);
status command_uninvite(call *self);
status command_join(call *self);
status command_role(call *self);
status command_sanction(call *self);
status command_members(call *self);
status command_protect(call *self);
status command_unprotect(call *self);
status command_areas(call *self);
status command_exec(call *self);

/* Arguments. `what` names one in the message. */
status call_misuse(call *self);
status call_number(call *self, const char *text, const char *what, double low, double high, double *out);
status call_whole_number(call *self, const char *text, const char *what, double low, double high, double *out);
status call_place(call *self, size_t first, double *x, double *y);
status call_object(call *self, const char *name, terrane_id *out);
status call_field(call *self, const char *reference, terrane_id *id, const char **field); /* NAME.FIELD */

/* Where a latitude and longitude, written as in degrees.h, lie in this world. */
status call_locate(call *self, const char *place, double *x, double *y);

/* The viewpoint of someone else. */
status call_find_person(call *self, const char *name, terrane_pose *out);

/* NULL if it was not given. */
const char *call_option(const call *self, const char *name);

/* Waiting. Each fails when the connection closes, the time is up or the user quits. */
status call_pump(call *self);

/* Polls the client, and waits if it has only an outline of the objects. */
status call_await_objects(call *self);

/* Takes a request, or 0 with the error that came instead, and fails if its result is a failure. `out` may be NULL. */
status call_await(call *self, terrane_request request, const terrane_error *error, const terrane_result **out);
status call_await_edit(call *self, terrane_request request, const terrane_error *error); /* replies with its number */

/* The same, for an edit that makes an object of that name. Replies with its id too. */
status call_await_object(call *self, terrane_request request, const terrane_error *error, const char *name);
status call_sync(call *self);

/* Holds an area until its pages are here with every edit confirmed so far. Release the hold, also after a failure.
 * With STATUS_DAMAGED the pages are here, but the server could not read all that belongs in them. */
status call_fetch(call *self, int level, double x0, double y0, double x1, double y1, terrane_hold **out);

/* Fails with STATUS_DAMAGED, and names the place, if a page of the hold lacks something. */
status call_check_whole(call *self, const terrane_hold *hold);

/* For a look at one place, which damage should not forbid: turns STATUS_DAMAGED into a note. */
status call_note_damage(call *self, status fetched);

/* The height at one place, fetched. */
status call_height(call *self, double x, double y, double *height, bool *is_hole);

void call_reply_count(call *self, const char *name, uint64_t value);
void call_reply_metres(call *self, const char *name, double value);
json_t *command_json_vector(const double xyz[3]); /* rounded like metres */

/* A sentence for the user, beside a successful answer. Makes `text` printable. */
void call_note(call *self, char *text);

/* One note for each line. */
void call_note_lines(call *self, const char *lines);
