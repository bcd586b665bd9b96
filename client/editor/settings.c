#include "editor/settings.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <terrane.h>

#define FILE_NAME "editor.conf"

typedef enum entry_type { ENTRY_NUMBER, ENTRY_FLAG, ENTRY_TOOL, ENTRY_TEXT } entry_type;

static const struct entry {
    const char *name;
    size_t offset;
    entry_type type;
    double low, high;
} entries[] = {
    {"tool", offsetof(settings, chosen), ENTRY_TOOL, 0, TOOL_COUNT - 1},
    {"radius", offsetof(settings, radius), ENTRY_NUMBER, BRUSH_MIN_RADIUS_MM / 1e3, BRUSH_MAX_RADIUS_MM / 1e3},
    {"strength", offsetof(settings, strength), ENTRY_NUMBER, BRUSH_LEAST_STRENGTH, 1},
    {"hardness", offsetof(settings, hardness), ENTRY_NUMBER, 0, 1},
    {"tint_red", offsetof(settings, tint[0]), ENTRY_NUMBER, 0, 1},
    {"tint_green", offsetof(settings, tint[1]), ENTRY_NUMBER, 0, 1},
    {"tint_blue", offsetof(settings, tint[2]), ENTRY_NUMBER, 0, 1},
    {"map_span", offsetof(settings, map_span), ENTRY_NUMBER, MAP_LEAST_SPAN_M, MAP_MOST_SPAN_M},
    {"help_seen", offsetof(settings, help_seen), ENTRY_FLAG, 0, 1},
    {"map", offsetof(settings, shows_map), ENTRY_FLAG, 0, 1},
    {"history", offsetof(settings, shows_history), ENTRY_FLAG, 0, 1},
    {"people", offsetof(settings, shows_people), ENTRY_FLAG, 0, 1},
    {"graphs", offsetof(settings, shows_graphs), ENTRY_FLAG, 0, 1},
    {"material", offsetof(settings, material), .type = ENTRY_TEXT},
    {"shape", offsetof(settings, shape), .type = ENTRY_TEXT},
    {"address", offsetof(settings, address), .type = ENTRY_TEXT},
    {"name", offsetof(settings, name), .type = ENTRY_TEXT},
};

void settings_remember_command(settings *self, const char *line) {
    if (self->command_count && strcmp(self->commands[self->command_count - 1], line) == 0) return;
    if (self->command_count == SETTINGS_COMMANDS)
        memmove(self->commands, self->commands + 1, --self->command_count * sizeof *self->commands);
    snprintf(self->commands[self->command_count++], SETTINGS_LINE_BYTES, "%s", line);
}

static void read_entry(settings *self, const struct entry *known, const char *value) {
    void *place = (char *)self + known->offset;
    double number;
    if (known->type == ENTRY_TEXT) snprintf(place, SETTINGS_LINE_BYTES, "%s", value);
    if (!text_to_number(value, &number) || number < known->low || number > known->high) return;
    if (known->type == ENTRY_NUMBER) *(double *)place = number;
    if (known->type == ENTRY_FLAG) *(bool *)place = number != 0;
    if (known->type == ENTRY_TOOL) *(tool *)place = (tool)number;
}

static void read_line(settings *self, char *line) {
    char *value = strchr(line, ' ');
    if (!value) return;
    *value++ = 0;
    text_make_printable(value);
    if (strcmp(line, "command") == 0) settings_remember_command(self, value);
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (strcmp(line, entries[i].name) == 0) read_entry(self, &entries[i], value);
    }
}

void settings_load(settings *out) {
    *out = (settings){TOOL_SELECT, .radius = 24, .strength = 0.5, .tint = {0.55, 0.45, 0.25}, .map_span = 4096};
    SCOPED_MEMORY char *path = NULL;
    SCOPED(buffer) text = {0};
    fault ignored;
    if (path_in_user_folder(PATH_CONFIG, FILE_NAME, &path, &ignored) == STATUS_OK &&
        file_read(path, MIB, &text, &ignored) == STATUS_OK) {
        for (char *line = strtok(buffer_text(&text), "\r\n"); line; line = strtok(NULL, "\r\n")) read_line(out, line);
    }
}

/* A material's name comes from the server, and a line feed in it must not start an entry of its own. */
static void append_printable(buffer *out, const char *text) {
    size_t start = out->size;
    buffer_print(out, "%s", text);
    text_make_printable(buffer_text(out) + start);
}

status settings_save(const settings *self, fault *why) {
    SCOPED_MEMORY char *path = NULL;
    TRY(path_in_user_folder(PATH_CONFIG, FILE_NAME, &path, why));
    SCOPED(buffer) text = {0};
    for (const struct entry *each = entries; each < entries + COUNT_OF(entries); each++) {
        const void *place = (const char *)self + each->offset;
        buffer_print(&text, "%s ", each->name);
        if (each->type == ENTRY_TEXT) append_printable(&text, place);
        if (each->type == ENTRY_NUMBER) text_append_numbers(&text, place, 1);
        if (each->type == ENTRY_FLAG) buffer_print(&text, "%d", *(const bool *)place);
        if (each->type == ENTRY_TOOL) buffer_print(&text, "%d", (int)*(const tool *)place);
        buffer_print(&text, "\n");
    }
    for (size_t i = 0; i < self->command_count; i++) {
        bool holds_a_secret = text_contains(self->commands[i], TERRANE_INVITATION_PREFIX);
        if (!holds_a_secret) buffer_print(&text, "command %s\n", self->commands[i]);
    }
    return file_write(path, buffer_bytes(&text), FILE_REPLACE, why);
}
