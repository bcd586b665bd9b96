#include "editor/workbench.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/text.h"
#include "commands/command_line.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

enum { MAX_STEM = 48, LONGEST_COMMAND = 8192 };

void workbench_free(workbench *self) {
    for (size_t i = 0; i < self->queued.count; i++) free(self->queued.items[i]);
    free(self->queued.items);
    message_log_free(&self->log);
    if (self->view.probe) terrane_probe_destroy(self->view.probe);
    if (self->view.solids) terrane_solids_destroy(self->view.solids);
}

void workbench_update(workbench *self, ui_point window_size) {
    if (!self->client) {
        self->view.client = self->client = self->host->client;
        self->view.probe = terrane_probe_create_fine(self->client);
        self->view.solids = terrane_solids_create(self->client, TERRANE_SOLIDS_PASSABLE | TERRANE_SOLIDS_IN_VIEW);
    }
    viewport_aim(&self->view, &self->host->viewpoint, window_size);
    terrane_id arrived = *self->awaited ? terrane_find_object(self->client, self->awaited) : 0;
    if (arrived) workbench_select(self, arrived);
    self->selected = terrane_get_object(self->client, self->selected).id;
    self->brush_layer = terrane_get_object(self->client, self->brush_layer).id;
    self->scatter = terrane_get_object(self->client, self->scatter).id;
    terrane_solids_update(self->view.solids);
}

const terrane_result *workbench_keep_asking(workbench *self, terrane_request *request, double *asked_s,
                                            double interval_s,
                                            terrane_request (*ask)(terrane_client *, terrane_error *)) {
    if (!*request && self->now_s >= *asked_s + interval_s) {
        *asked_s = self->now_s;
        *request = ask(self->client, NULL);
    }
    const terrane_result *result = *request ? terrane_take_result(self->client, *request) : NULL;
    if (result) *request = 0;
    return result && result->ok ? result : NULL;
}

bool workbench_has_role(const workbench *self, const char *role) {
    return strcmp(terrane_get_info(self->client)->role, role) == 0;
}

void workbench_copy_invitation(workbench *self) {
    ui_set_clipboard(self->invitation);
    message_log_announce(&self->log, UI_WHITE, "The invitation is on the clipboard.", self->now_s);
}

void workbench_warn(workbench *self, const char *text) {
    message_log_announce(&self->log, UI_RED, text, self->now_s);
}

void workbench_queue(workbench *self, const char *format, ...) {
    char line[LONGEST_COMMAND];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (length >= LONGEST_COMMAND)
        workbench_warn(self, "that is too long for a command");
    else if (self->queued.count == WORKBENCH_MAX_QUEUED)
        workbench_warn(self, "too many commands are waiting; try again when they have run");
    else
        ARRAY_PUSH(&self->queued, memory_copy_text(line));
}

void workbench_queue_with_text(workbench *self, const char *start, const char *text) {
    SCOPED(buffer) quoted = {0};
    command_line_quote(&quoted, text);
    workbench_queue(self, "%s%s", start, buffer_text(&quoted));
}

void workbench_queue_set(workbench *self, terrane_id id, const char *field, const char *value) {
    char start[96];
    snprintf(start, sizeof start, "set #%u %s=", id, field);
    workbench_queue_with_text(self, start, value);
}

/* A line of any other command may be a stranger's. */
static bool is_invitation(const workbench *self, const char *answer) {
    return strncmp(self->running, "invite ", strlen("invite ")) == 0 &&
           strstr(answer, TERRANE_INVITATION_PREFIX) == answer;
}

/* What a button's command answers is in the console; only its notes and failures come to the front. */
static void hear(void *context, console_voice voice, const char *line) {
    workbench *self = context;
    if (voice == CONSOLE_ANSWER)
        message_log_add(&self->log, UI_WHITE, line);
    else
        message_log_announce(&self->log, voice == CONSOLE_FAILURE ? UI_RED : UI_YELLOW, line, self->now_s);
    if (voice != CONSOLE_ANSWER || !is_invitation(self, line)) return;
    snprintf(self->invitation, sizeof self->invitation, "%s", line);
    workbench_copy_invitation(self);
}

void workbench_start_command(workbench *self) {
    self->running = self->queued.items[0];
    memmove(self->queued.items, self->queued.items + 1, --self->queued.count * sizeof(char *));
    self->running_since_s = clock_seconds();
    SCOPED(buffer) echo = {0};
    buffer_print(&echo, "> %s", self->running);
    message_log_add(&self->log, UI_GREY, buffer_text(&echo));
    if (strncmp(self->running, "drape ", strlen("drape ")) == 0) /* which outdates the notes on earlier heights */
        message_log_withdraw(&self->log, UI_YELLOW);
    self->had_failed = self->host->has_failed;
    self->host->listener = (console_listener){hear, self};
    console_start_line(self->host, self->running);
}

void workbench_end_command(workbench *self) {
    self->host->listener = (console_listener){0};
    self->host->has_failed = self->had_failed;
    free(self->running);
    self->running = NULL;
}

static bool name_is_taken(const workbench *self, const char *name) {
    char word[sizeof self->awaited + 2];
    snprintf(word, sizeof word, " %s ", name);
    bool is_queued = self->running && text_contains(self->running, word);
    for (size_t i = 0; i < self->queued.count; i++) is_queued |= text_contains(self->queued.items[i], word);
    return is_queued || terrane_find_object(self->client, name);
}

void workbench_await_free_name(workbench *self, const char *stem) {
    char plain[MAX_STEM + 1];
    snprintf(plain, sizeof plain, "%s%s", isalpha((unsigned char)*stem) ? "" : "Stamp", stem);
    for (char *at = plain; *at; at++) *at = isalnum((unsigned char)*at) ? *at : '_';
    *plain = (char)toupper((unsigned char)*plain);
    snprintf(self->awaited, sizeof self->awaited, "%s", plain);
    for (unsigned number = 2; name_is_taken(self, self->awaited); number++)
        snprintf(self->awaited, sizeof self->awaited, "%s_%u", plain, number);
}

void workbench_queue_new(workbench *self, const char *class_name, const char *stem, const char *fields) {
    workbench_await_free_name(self, stem);
    workbench_queue(self, "new %s %s %s", class_name, self->awaited, fields);
}

void workbench_queue_look_at(workbench *self, double x, double y, double distance) {
    terrane_pose eye = self->host->viewpoint;
    double pitch = clamp(eye.pitch, -90, -30), heading = eye.heading * RADIANS_PER_DEGREE;
    double back = distance * cos(pitch * RADIANS_PER_DEGREE), z = viewport_drape(&self->view, x, y, eye.z).z;
    workbench_queue(self, "goto %.1f %.1f %.1f %.1f %.1f", x - back * sin(heading), y - back * cos(heading),
                    z - distance * sin(pitch * RADIANS_PER_DEGREE), eye.heading, pitch);
}

void workbench_select(workbench *self, terrane_id id) {
    self->selected = id;
    *self->awaited = 0;
    if (workbench_class(self, id) == CLASS_BRUSH_LAYER) self->brush_layer = id;
    if (workbench_class(self, id) == CLASS_TERRAIN_SCATTER) self->scatter = id;
}

class_id workbench_class(const workbench *self, terrane_id id) {
    terrane_object found = terrane_get_object(self->client, id);
    return found.id ? schema_find_class(found.class_name) : CLASS_FOREIGN;
}

const char *workbench_label(const workbench *self, terrane_id id) {
    terrane_object found = terrane_get_object(self->client, id);
    return !found.id ? "" : *found.name ? found.name : found.class_name;
}

size_t workbench_numbers(const workbench *self, terrane_id id, const char *field, double numbers[FIELD_MAX_NUMBERS]) {
    if (!live_field_is_about(&self->live, id, field)) {
        size_t given = terrane_get_numbers(self->client, id, field, numbers, FIELD_MAX_NUMBERS);
        return given < FIELD_MAX_NUMBERS ? given : FIELD_MAX_NUMBERS;
    }
    const char *text = self->live.value;
    memset(numbers, 0, FIELD_MAX_NUMBERS * sizeof *numbers);
    size_t count = 0;
    for (; count < FIELD_MAX_NUMBERS; count++) {
        text += strspn(text, " \t,");
        if (!text_scan_number(&text, &numbers[count])) break;
    }
    return count;
}

void workbench_drag_numbers(workbench *self, terrane_id id, const char *field, const double *numbers, size_t count) {
    SCOPED(buffer) text = {0};
    text_append_numbers(&text, numbers, count);
    live_field_set(&self->live, self->client, id, field, buffer_text(&text));
}

int workbench_choice(const workbench *self, terrane_id id, const char *field) {
    terrane_value value = {.choice = -1};
    terrane_check_field(schema_class(workbench_class(self, id))->name, field,
                        live_field_text(&self->live, self->client, id, field), &value, NULL);
    return value.choice;
}
