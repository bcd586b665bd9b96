#include "commands/command.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/signals.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { IDLE_MS = 20 };

status call_misuse(call *self) {
    return FAIL(&self->why, STATUS_INVALID, "usage: %s%s%s", self->spec->name, *self->spec->usage ? " " : "",
                self->spec->usage);
}

status call_number(call *self, const char *text, const char *what, double low, double high, double *out) {
    if (text_to_number(text, out) && *out >= low && *out <= high) return STATUS_OK;
    return FAIL(&self->why, STATUS_INVALID, "%s is \"%.80s\"; expected a number from %.10g to %.10g", what, text, low,
                high);
}

status call_whole_number(call *self, const char *text, const char *what, double low, double high, double *out) {
    TRY(call_number(self, text, what, low, high, out));
    if (*out == floor(*out)) return STATUS_OK;
    return FAIL(&self->why, STATUS_INVALID, "%s is \"%.80s\"; expected a whole number", what, text);
}

status call_place(call *self, size_t first, double *x, double *y) {
    TRY(call_number(self, self->arguments[first], "X", -WORLD_EXTENT_M, WORLD_EXTENT_M, x));
    return call_number(self, self->arguments[first + 1], "Y", -WORLD_EXTENT_M, WORLD_EXTENT_M, y);
}

status call_object(call *self, const char *name, terrane_id *out) {
    *out = terrane_find_object(self->client, name);
    if (*out) return STATUS_OK;
    return FAIL(&self->why, STATUS_NOT_FOUND, "there is no object named \"%.130s\"; `list` shows them all", name);
}

/* A name may hold dots, and a field may not. */
status call_field(call *self, const char *reference, terrane_id *id, const char **field) {
    const char *dot = strrchr(reference, '.');
    if (!dot || !dot[1]) return call_misuse(self);
    char *name = memory_copy_text(reference);
    name[dot - reference] = 0;
    *field = dot + 1;
    status result = call_object(self, name, id);
    free(name);
    return result;
}

const char *call_option(const call *self, const char *name) {
    size_t length = strlen(name);
    for (size_t i = self->options.count; i-- > 0;) {
        const char *word = self->options.items[i];
        if (strncmp(word, name, length) == 0 && word[length] == '=') return word + length + 1;
    }
    return NULL;
}

static void tell_of_outage(console *host) {
    const char *outage = terrane_get_info(host->client)->outage;
    if (*outage && !host->has_told_of_outage) log_line(LOG_WARNING, "%s; reconnecting", outage);
    host->has_told_of_outage = *outage;
}

status call_pump(call *self) {
    console *host = self->host;
    tell_of_outage(host);
    if (terrane_close_reason(self->client)[0]) {
        host->finished = true;
        return FAIL(&self->why, STATUS_NETWORK, "%s", terrane_close_reason(self->client));
    }
    if (host->timeout_s > 0 && clock_seconds() > host->deadline_s) {
        const char *outage = terrane_get_info(self->client)->outage;
        return FAIL(&self->why, STATUS_NETWORK, "no answer within the timeout of %g s%s%s", host->timeout_s,
                    *outage ? ": " : "", outage);
    }
    bool go_on = !signals_stop_requested();
    if (host->screen && host->screen->pump) {
        go_on = go_on && host->screen->pump(host->screen->context);
    } else {
        terrane_idle(self->client, IDLE_MS);
        terrane_poll(self->client);
    }
    host->finished |= !go_on;
    return go_on ? STATUS_OK : FAIL(&self->why, STATUS_STOPPED, "interrupted");
}

status call_await_objects(call *self) {
    if (terrane_poll(self->client) != TERRANE_LOADING) return STATUS_OK;
    for (;;) {
        TRY(call_pump(self));
        terrane_state state = terrane_poll(self->client);
        if (state == TERRANE_READY || state == TERRANE_RECONNECTING) return STATUS_OK;
    }
}

status call_await(call *self, terrane_request request, const terrane_error *error, const terrane_result **out) {
    if (!request) return FAIL(&self->why, STATUS_INVALID, "%s", error->text);
    const terrane_result *result;
    while (!(result = terrane_take_result(self->client, request))) {
        status pumped = call_pump(self);
        if (pumped != STATUS_OK) terrane_forget(self->client, request);
        TRY(pumped);
    }
    if (out) *out = result;
    return result->ok ? STATUS_OK : FAIL(&self->why, STATUS_DENIED, "%s", result->error.text);
}

static status await_edit(call *self, terrane_request request, const terrane_error *error, terrane_id *made) {
    const terrane_result *result = NULL;
    status outcome = call_await(self, request, error, &result);
    if (request && !result)
        fault_write(&self->why, "%s; the edit was not confirmed, and may or may not have been saved", self->why.text);
    if (outcome != STATUS_OK || !result) return outcome;
    call_note_lines(self, result->text);
    call_reply_count(self, "edit", result->edit);
    *made = result->object;
    return STATUS_OK;
}

status call_await_edit(call *self, terrane_request request, const terrane_error *error) {
    return await_edit(self, request, error, &(terrane_id){0});
}

status call_await_object(call *self, terrane_request request, const terrane_error *error, const char *name) {
    terrane_id id = 0;
    TRY(await_edit(self, request, error, &id));
    if (!id) TRY(call_sync(self)); /* an answer after a break does not name the object */
    call_reply_count(self, "id", id ? id : terrane_find_object(self->client, name));
    return STATUS_OK;
}

status call_sync(call *self) {
    terrane_error error;
    return call_await(self, terrane_sync(self->client, &error), &error, NULL);
}

status call_fetch(call *self, int level, double x0, double y0, double x1, double y1, terrane_hold **out) {
    terrane_error error;
    *out = terrane_hold_area(self->client, level, x0, y0, x1, y1, &error);
    if (!*out) return FAIL(&self->why, STATUS_INVALID, "%s", error.text);
    while (!terrane_hold_is_ready(self->client, *out)) TRY(call_pump(self));
    TRY(call_sync(self));
    /* A reconnection during the sync may have dropped the pages. */
    while (!terrane_hold_is_ready(self->client, *out)) TRY(call_pump(self));
    return call_check_whole(self, *out);
}

status call_check_whole(call *self, const terrane_hold *hold) {
    const char *damage = terrane_hold_damage(self->client, hold);
    return damage ? FAIL(&self->why, STATUS_DAMAGED, "%s", damage) : STATUS_OK;
}

status call_note_damage(call *self, status fetched) {
    if (fetched != STATUS_DAMAGED) return fetched;
    call_note(self, self->why.text);
    return STATUS_OK;
}

status call_height(call *self, double x, double y, double *height, bool *is_hole) {
    terrane_hold *hold;
    status result = call_note_damage(self, call_fetch(self, 0, x, y, x, y, &hold));
    *is_hole = result == STATUS_OK && terrane_height(self->client, 0, x, y, height) == TERRANE_HOLE;
    terrane_release(self->client, hold);
    return result;
}

void call_reply_count(call *self, const char *name, uint64_t value) {
    json_object_set_new(self->reply, name, json_integer((json_int_t)MIN(value, (uint64_t)INT64_MAX)));
}

void call_reply_metres(call *self, const char *name, double value) {
    json_object_set_new(self->reply, name, isfinite(value) ? json_real(round(value * 1e4) / 1e4 + 0.0) : json_null());
}

void call_note(call *self, char *text) {
    if (!json_object_get(self->reply, "notes")) json_object_set_new(self->reply, "notes", json_array());
    text_make_printable(text);
    json_array_append_new(json_object_get(self->reply, "notes"), json_string(text));
}

void call_note_lines(call *self, const char *lines) {
    char *copy = memory_copy_text(lines);
    for (char *line = copy, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = 0;
        call_note(self, line);
    }
    free(copy);
}
