#include "script.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const actor_names[ACTOR_COUNT] = {"ann", "bob", "cat", "operator", "file"};

/* Reads up to one of `ends` outside double quotes, and leaves the quotes out. */
static word read_word(const char **cursor, const char *ends) {
    word read = {""};
    size_t length = 0;
    for (bool is_quoted = false; **cursor && (is_quoted || !strchr(ends, **cursor)); ++*cursor) {
        assert(length + 1 < sizeof read.text);
        if (**cursor == '"')
            is_quoted = !is_quoted;
        else
            read.text[length++] = **cursor;
    }
    return read;
}

static void add_option(step *self, word key, word value) {
    self->keys[self->option_count] = key;
    self->values[self->option_count++] = value;
}

step step_read(const script_line *line) {
    const char *cursor = line->text;
    int who = name_index(actor_names, ACTOR_COUNT, read_word(&cursor, ":").text);
    assert(who >= 0 && *cursor);
    step self = {(actor)who, .command = cursor + 2};
    for (cursor++; *cursor++ == ' ';) {
        assert(self.count + self.option_count < LINE_MAX_WORDS);
        word first = read_word(&cursor, " =");
        if (*cursor == '=')
            cursor++, add_option(&self, first, read_word(&cursor, " "));
        else
            self.words[self.count++] = first;
    }
    const char *dotted = self.words[1].text;
    if (word_is(self.words[0], "set") && strchr(dotted, '.')) {
        word name = read_word(&dotted, ".");
        add_option(&self, word_of(dotted + 1), self.words[2]);
        self.words[1] = name;
    }
    return self;
}

double step_number(const step *self, int index) {
    return strtod(self->words[index].text, NULL);
}

const char *step_option(const step *self, const char *key) {
    for (int i = 0; i < self->option_count; i++) {
        if (word_is(self->keys[i], key)) return self->values[i].text;
    }
    return "";
}

void script_read(const char *text, script *out) {
    out->count = 0;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        assert(out->count < SCRIPT_MAX_LINES);
        snprintf(out->lines[out->count++].text, sizeof(script_line), "%.*s", (int)(end - text), text);
    }
}
