#include "commands/command.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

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
    TRY(call_sync(self));
    *out = terrane_find_object(self->client, name);
    if (*out) return STATUS_OK;
    return FAIL(&self->why, STATUS_NOT_FOUND, "there is no object named \"%.130s\"; `list` shows them all", name);
}

status call_scatter(call *self, const char *name, terrane_id *out) {
    TRY(call_object(self, name, out));
    const char *class_name = terrane_get_object(self->client, *out).class_name;
    if (text_same(class_name, "TerrainScatter")) return STATUS_OK;
    return FAIL(&self->why, STATUS_INVALID, "%.130s is a %.130s; expected a TerrainScatter", name, class_name);
}

/* A name may hold dots, and a field may not. */
status call_field(call *self, const char *reference, terrane_id *id, const char **field) {
    const char *dot = NULL, *index = text_has_suffix(reference, "]") ? strrchr(reference, '[') : NULL;
    for (const char *at = reference; *at && at != index; at++) dot = *at == '.' ? at : dot;
    if (!dot || !dot[1]) return call_misuse(self);
    SCOPED_MEMORY char *name = memory_copy_text(reference);
    name[dot - reference] = 0;
    *field = dot + 1;
    return call_object(self, name, id);
}

const char *call_option(const call *self, const char *name) {
    size_t length = strlen(name);
    for (size_t i = self->options.count; i-- > 0;) {
        const char *word = self->options.items[i];
        if (strncmp(word, name, length) == 0 && word[length] == '=') return word + length + 1;
    }
    return NULL;
}

status call_option_number(call *self, const char *name, double low, double high, double *out) {
    const char *text = call_option(self, name);
    return text ? call_number(self, text, name, low, high, out) : STATUS_OK;
}

status call_option_whole(call *self, const char *name, double low, double high, double *out) {
    const char *text = call_option(self, name);
    return text ? call_whole_number(self, text, name, low, high, out) : STATUS_OK;
}

status call_option_flag(call *self, const char *name, bool *out) {
    double number = *out;
    TRY(call_option_whole(self, name, 0, 1, &number));
    *out = number != 0;
    return STATUS_OK;
}

char *call_join_arguments(const call *self) {
    buffer line = {0};
    for (size_t i = 0; i < self->count; i++) buffer_print(&line, "%s%s", i ? " " : "", self->arguments[i]);
    return buffer_text(&line);
}

void *call_keep(call *self, size_t size, void (*release)(call *self)) {
    self->release = release;
    return self->state = memory_alloc(1, size);
}

status call_then(call *self, call_step *next) {
    self->step = next;
    return next(self);
}

status call_ask(call *self, terrane_request request, call_step *next) {
    if (!request) return FAIL(&self->why, STATUS_INVALID, "%s", self->error.text);
    self->request = request;
    self->step = next;
    return CALL_PENDING;
}

status call_edit(call *self, terrane_request request, call_step *next) {
    self->is_edit = request != 0;
    self->is_synced = false;
    return call_ask(self, request, next);
}

status call_sync(call *self) {
    if (self->is_synced) return STATUS_OK;
    self->is_synced = true; /* as it will be when the step runs again */
    return call_ask(self, terrane_sync(self->client, &self->error), self->step);
}

status call_yield(call *self) {
    self->is_working = clock_seconds() > self->slice_end_s;
    return self->is_working ? CALL_PENDING : STATUS_OK;
}

void call_show_progress(call *self, const char *verb, const char *subject, double done) {
    if (!self->shown.verb) self->shown = progress_begin(verb, subject);
    self->shown.subject = subject;
    progress_update(&self->shown, self->host->progress = done);
}

static status take_answer(call *self) {
    const terrane_result *result = self->result = terrane_take_result(self->client, self->request);
    if (!result) return CALL_PENDING;
    bool is_edit = self->is_edit;
    self->request = 0;
    self->is_edit = false;
    if (!result->ok) return FAIL(&self->why, STATUS_DENIED, "%s", result->error.text);
    if (!is_edit) return STATUS_OK;
    call_note_lines(self, result->text);
    call_reply_count(self, "edit", result->edit);
    self->made = result->object;
    return STATUS_OK;
}

status call_advance(call *self, double slice_end_s) {
    self->slice_end_s = slice_end_s;
    self->is_working = false;
    if (self->request) TRY(take_answer(self));
    return self->step ? self->step(self) : STATUS_OK;
}

status call_end(call *self, status result) {
    if (self->is_edit)
        fault_write(&self->why, "%s; the edit was not confirmed, and may or may not have been saved", self->why.text);
    if (self->request) terrane_forget(self->client, self->request);
    progress_end(&self->shown);
    if (self->release) self->release(self);
    free(self->state);
    return export_bundle_finish(&self->files, result, &self->why);
}

status call_reply_object(call *self) {
    if (!self->made) TRY(call_sync(self)); /* an answer after a break does not name the object */
    call_reply_count(self, "id", self->made ? self->made : terrane_find_object(self->client, self->made_name));
    return STATUS_OK;
}

json_t *call_reply(call *self, const char *name, json_t *value) {
    json_object_set_new(self->reply, name, value);
    return value;
}

void call_reply_count(call *self, const char *name, uint64_t value) {
    call_reply(self, name, json_integer((json_int_t)MIN(value, (uint64_t)INT64_MAX)));
}

void call_reply_metres(call *self, const char *name, double value) {
    call_reply(self, name, isfinite(value) ? json_real(round(value * 1e4) / 1e4 + 0.0) : json_null());
}

json_t *command_json_vector(const double xyz[3]) {
    json_t *numbers = json_array();
    for (int i = 0; i < 3; i++) json_array_append_new(numbers, json_real(round(xyz[i] * 1e4) / 1e4 + 0.0));
    return numbers;
}

void call_note(call *self, const char *format, ...) {
    char text[VALUE_MAX_BYTES];
    TEXT_FROM_FORMAT(text, format);
    json_t *notes = json_object_get(self->reply, "notes");
    json_array_append_new(notes ? notes : call_reply(self, "notes", json_array()), json_string(text));
}

void call_note_lines(call *self, const char *lines) {
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        call_note(self, "%.*s", (int)(end - lines), lines);
}
