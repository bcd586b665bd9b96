/* Commands on what has been done. */
#include "commands/command.h"

#include "base/bounds.h"
#include "base/text.h"

#include <inttypes.h>
#include <time.h>

#define MOST_EDITS 9e15 /* which a double still counts exactly */

status command_stroke(call *self) {
    int choice = text_find_choice((const char *const[]){"begin", "end", NULL}, self->arguments[0]);
    if (choice < 0) return call_misuse(self);
    self->host->is_in_stroke = !choice;
    (choice ? terrane_end_stroke : terrane_begin_stroke)(self->client);
    return STATUS_OK;
}

status command_rollback(call *self) {
    double after;
    TRY(call_whole_number(self, self->arguments[1], "AFTER_EDIT", 0, MOST_EDITS, &after));
    return call_edit(self, terrane_rollback(self->client, self->arguments[0], (uint64_t)after, &self->error), NULL);
}

static json_t *list_step(const terrane_step *step, buffer *text) {
    char when[32] = "";
    const struct tm *parts = gmtime(&(time_t){step->time_ms / 1000});
    if (parts) strftime(when, sizeof when, "%Y-%m-%dT%H:%M:%SZ", parts);
    buffer_print(text, "%7" PRIu64 "  %s  %-16s %.8s  %s", step->first_edit, when, step->user, step->key, step->what);
    if (step->edit_count > 1) buffer_print(text, " (%" PRIu64 " edits)", step->edit_count);
    if (step->has_place) buffer_print(text, " at %.0f %.0f", (step->x0 + step->x1) / 2, (step->y0 + step->y1) / 2);
    buffer_print(text, "%s\n", step->is_undone ? ", taken back" : "");
    return json_pack("{sIsIsIsssssssssbso}", "edit", (json_int_t)step->last_edit, "first", (json_int_t)step->first_edit,
                     "count", (json_int_t)step->edit_count, "time", when, "user", step->user, "key", step->key, "what",
                     step->what, "undone", step->is_undone, "area",
                     step->has_place ? json_pack("[ffff]", step->x0, step->y0, step->x1, step->y1) : json_null());
}

static status list_steps(call *self) {
    json_t *edits = call_reply(self, "edits", json_array());
    for (size_t i = self->result->step_count; i-- > 0;)
        json_array_append_new(edits, list_step(&self->result->steps[i], &self->text));
    return STATUS_OK;
}

status command_history(call *self) {
    double count = 50, before = 0;
    if (self->count) TRY(call_whole_number(self, self->arguments[0], "COUNT", 1, HISTORY_MAX_STEPS, &count));
    TRY(call_option_whole(self, "before", 1, MOST_EDITS, &before));
    return call_ask(self, terrane_history(self->client, (uint64_t)before, (size_t)count, &self->error), list_steps);
}
