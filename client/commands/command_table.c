#include "commands/command.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

enum { MAX_SCRIPT_DEPTH = 16 };

#undef COMMAND
#undef EDIT
#undef BRUSH
#define OPTIONS(...)                                                                                                   \
    .options = (const char *const[]) {                                                                                 \
        __VA_ARGS__, NULL                                                                                              \
    }
#define COMMAND(function, ...) {__VA_ARGS__, .run = command_##function},
#define EDIT(...) {__VA_ARGS__, .run = NULL},
#define BRUSH(name, words, help, count, tool)                                                                          \
    COMMAND(brush, name, words " [strength=1] [hardness=0] [layer=NAME] [shape=IMAGE]", help, count, count,            \
            OPTIONS("strength", "hardness", "layer", "shape"), .variant = (tool))

static const command commands[] = {
#include "commands/command_rows.h"
};

const command *command_at(size_t index) {
    return index < COUNT_OF(commands) ? &commands[index] : NULL;
}

command_name command_split_name(const command *self) {
    const char *space = strchr(self->name, ' ');
    command_name name = {.second = space ? space + 1 : NULL};
    snprintf(name.first, sizeof name.first, "%.*s", (int)strcspn(self->name, " "), self->name);
    return name;
}

static status explain_unknown(const char *const *words, size_t count, fault *why) {
    const char *seconds[COUNT_OF(commands) + 1] = {0};
    size_t second_count = 0;
    command_name suggestion = {{0}, NULL};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        command_name name = command_split_name(&commands[i]);
        if (text_same(words[0], name.first)) seconds[second_count++] = name.second;
        if (text_resembles(words[0], name.first)) suggestion = name;
    }
    if (second_count) {
        SCOPED(buffer) choices = {0};
        text_append_choices(&choices, seconds);
        fault_write(why, "after %s comes %s", words[0], buffer_text(&choices));
        if (count > 1) fault_prefix(why, "there is no command \"%s %.80s\"; ", words[0], words[1]);
    } else if (*suggestion.first) {
        fault_write(why, "there is no command \"%s\"; did you mean %s?", words[0], suggestion.first);
    } else {
        fault_write(why, "there is no command \"%.80s\"; `help` lists them", words[0]);
    }
    return STATUS_NOT_FOUND;
}

status command_find(const char *const *words, size_t count, const command **out, fault *why) {
    *out = NULL;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        command_name name = command_split_name(&commands[i]);
        if (!text_same(words[0], name.first)) continue;
        if (name.second ? count > 1 && text_same(words[1], name.second) : !*out) *out = &commands[i];
    }
    return *out ? STATUS_OK : explain_unknown(words, count, why);
}

status command_help(call *self) {
    const command *only = NULL, *each;
    if (self->count == 2) TRY(command_find(self->arguments, 2, &only, &self->why));
    json_t *listed = json_array();
    for (size_t i = 0; (each = command_at(i)); i++) {
        if (only ? each != only : self->count && !text_same(self->arguments[0], command_split_name(each).first))
            continue;
        buffer_print(&self->text, "%s%s%s\n    %s\n", each->name, *each->usage ? " " : "", each->usage, each->help);
        json_array_append_new(listed,
                              json_pack("{ssssss}", "name", each->name, "usage", each->usage, "help", each->help));
    }
    if (!json_array_size(listed)) {
        json_decref(listed);
        return explain_unknown(self->arguments, self->count, &self->why);
    }
    call_reply(self, "commands", listed);
    return STATUS_OK;
}

static status end_script(call *self) {
    if (!self->has_failed_line) return STATUS_OK;
    return FAIL(&self->why, STATUS_INVALID, "a command in %s failed", self->arguments[0]);
}

status command_exec(call *self) {
    const char *path = self->arguments[0];
    int depth = 0;
    for (const call *outer = self->caller; outer; outer = outer->caller) depth++;
    if (depth == MAX_SCRIPT_DEPTH)
        return FAIL(&self->why, STATUS_LIMIT, "scripts may call each other at most %d deep", MAX_SCRIPT_DEPTH);
    TRY(file_check_readable(path, &self->why));
    self->script = fopen(path, "r");
    self->step = end_script;
    return self->script ? CALL_PENDING : FAIL(&self->why, STATUS_IO, "cannot read %s", path);
}

status command_quit(call *self) {
    self->host->finished = true;
    return STATUS_OK;
}
