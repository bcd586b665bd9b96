#include "commands/batch.h"

#include "base/memory.h"
#include "commands/command.h"
#include "commands/command_line.h"

#include <string.h>

enum { IDLE_MS = 20 };

static bool finish(console *self) {
    for (console_state state; (state = console_advance(self)) != CONSOLE_IDLE;) {
        if (state == CONSOLE_WAITING) terrane_idle(self->client, IDLE_MS);
    }
    return !self->stops_script;
}

bool batch_connect(console *self, const terrane_connect_desc *desc) {
    console_start_connecting(self, desc);
    return finish(self);
}

bool batch_run_words(console *self, const word_list *words) {
    console_start_words(self, words);
    return finish(self);
}

bool batch_run_lines(console *self, const word_list *lines) {
    for (size_t i = 0; i < lines->count; i++) {
        console_start_line(self, lines->items[i]);
        if (!finish(self)) return false;
    }
    return true;
}

void batch_run_stream(console *self, FILE *lines) {
    while (console_start_next_line(self, lines) && finish(self)) continue;
}

bool batch_words_are_lines(const word_list *words) {
    const command *first = NULL;
    if (strchr(words->items[0], ' ')) return true;
    if (words->count > 1 && words->items[1][strcspn(words->items[1], " =")] == '=') return false; /* an option */
    return command_find(words->items, 1, &first, &(fault){{0}}) == STATUS_OK && first->max_count == 0;
}

/* `*spec` comes in as the command of the line before, if that was a bare name, and leaves likewise. */
static status check_name(const console *self, const char *line, const command **spec, fault *why) {
    const command *before = *spec;
    SCOPED_MEMORY char *copy = memory_copy_text(line);
    word_list words = {0};
    *spec = NULL;
    status result = command_line_split(copy, &words, why);
    if (result == STATUS_OK && words.count) result = command_find(words.items, words.count, spec, why);
    if (words.count != 1) *spec = NULL;
    bool is_argument = result != STATUS_OK && before && words.count == 1;
    if (is_argument) fault_prefix(why, "usage: %s%s%s; and ", before->name, *before->usage ? " " : "", before->usage);
    free(words.items);
    return self->keep_going && !is_argument ? STATUS_OK : result;
}

bool batch_check_names(console *self, const word_list *lines) {
    const command *spec = NULL;
    for (size_t i = 0; i < lines->count; i++) {
        fault why;
        if (check_name(self, lines->items[i], &spec, &why) == STATUS_OK) continue;
        if (lines->count > 1) fault_prefix(&why, "nothing was run: ");
        console_report(self, &why);
        return false;
    }
    return true;
}
