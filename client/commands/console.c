#include "commands/command.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/signals.h"
#include "base/text.h"
#include "commands/command_line.h"

#include <string.h>

enum { MAX_SCRIPT_DEPTH = 16, JSON_STYLE = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) };

static call begin_call(console *self) {
    self->deadline_s = clock_seconds() + self->timeout_s;
    return (call){.host = self, .client = self->client, .reply = json_pack("{sb}", "ok", true)};
}

static void list_fields(call *done) {
    const char *name;
    json_t *value;
    json_object_foreach(done->reply, name, value) {
        if (strcmp(name, "ok") == 0 || strcmp(name, "notes") == 0) continue;
        char *encoded = json_is_string(value) ? NULL : json_dumps(value, JSON_STYLE);
        buffer_print(&done->text, "%s %s\n", name, encoded ? encoded : json_string_value(value));
        free(encoded);
    }
}

static void print_line(const console *self, console_voice voice, const char *line) {
    if (self->listener.hear)
        self->listener.hear(self->listener.context, voice, line);
    else
        fprintf(voice == CONSOLE_ANSWER ? stdout : stderr, "%s\n", line);
}

/* The text may quote the server, and is bound for a terminal. */
static void print_lines(const console *self, char *text) {
    for (char *end; (end = strchr(text, '\n')); text = end + 1) {
        *end = 0;
        text_make_printable(text);
        print_line(self, CONSOLE_ANSWER, text);
    }
}

/* JSON lets DEL and the controls from U+0080 to U+009F stand as they are, and terminals obey those. */
static void print_json(const json_t *reply) {
    char *text = json_dumps(reply, JSON_STYLE);
    if (!text) abort(); /* only memory can run out */
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at == 0xc2 && at[1] < 0xa0)
            printf("\\u%04X", *++at);
        else if (*at == 0x7f)
            printf("\\u%04X", *at);
        else
            putchar(*at);
    }
    putchar('\n');
    free(text);
}

static bool is_closed(const console *self) {
    return self->client && *terrane_close_reason(self->client);
}

/* A connection that closes during a command that succeeds is left for the next one to report. */
static bool end_call(call *done, status result) {
    console *self = done->host;
    if (self->json && !self->listener.hear) {
        json_object_set_new(done->reply, "ok", json_boolean(result == STATUS_OK));
        if (result != STATUS_OK) json_object_set_new(done->reply, "error", json_string(done->why.text));
        print_json(done->reply);
    } else if (result == STATUS_OK) {
        const json_t *notes = json_object_get(done->reply, "notes");
        for (size_t i = 0; i < json_array_size(notes); i++)
            print_line(self, CONSOLE_NOTE, json_string_value(json_array_get(notes, i)));
        if (!done->text.size) list_fields(done);
        print_lines(self, buffer_text(&done->text));
    } else if (self->listener.hear) {
        print_line(self, CONSOLE_FAILURE, done->why.text);
    } else {
        options_fail(self->program, &done->why);
    }
    bool printed = fflush(stdout) == 0;
    json_decref(done->reply);
    buffer_free(&done->text);
    free(done->options.items);
    self->has_failed |= result != STATUS_OK || !printed;
    self->finished |= !printed || signals_stop_requested() || (result != STATUS_OK && is_closed(self));
    return !self->finished && (result == STATUS_OK || self->keep_going);
}

void console_report(console *self, const fault *why) {
    call failed = begin_call(self);
    failed.why = *why;
    end_call(&failed, STATUS_INVALID);
}

static status sort_words(call *self, const word_list *words, word_list *arguments) {
    for (size_t i = command_name_words(self->spec); i < words->count; i++) {
        const char *word = words->items[i];
        size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz");
        bool is_option = false;
        for (const char *const *name = self->spec->options; name && *name && word[length] == '='; name++) {
            is_option |= strlen(*name) == length && strncmp(*name, word, length) == 0;
        }
        if (is_option)
            ARRAY_PUSH(&self->options, word);
        else
            ARRAY_PUSH(arguments, word);
    }
    self->arguments = arguments->items;
    self->count = arguments->count;
    return self->count < self->spec->min_count || self->count > self->spec->max_count ? call_misuse(self) : STATUS_OK;
}

bool console_run_words(console *self, const word_list *words) {
    if (!words->count) return true;
    call running = begin_call(self);
    word_list arguments = {0};
    status result = command_find(words->items, words->count, &running.spec, &running.why);
    if (result == STATUS_OK) result = sort_words(&running, words, &arguments);
    if (result == STATUS_OK && self->client) result = call_await_objects(&running);
    if (result == STATUS_OK && is_closed(self) && !text_same(running.spec->name, "quit")) result = call_pump(&running);
    if (result == STATUS_OK) result = running.spec->run(&running);
    free(arguments.items);
    return end_call(&running, result);
}

bool console_words_are_lines(const word_list *words) {
    const command *first = NULL;
    if (strchr(words->items[0], ' ')) return true;
    if (words->count > 1 && words->items[1][strcspn(words->items[1], " =")] == '=') return false; /* an option */
    return command_find(words->items, 1, &first, &(fault){{0}}) == STATUS_OK && first->max_count == 0;
}

/* `*spec` comes in as the command of the line before, if that was a bare name, and leaves likewise. */
static status check_name(const console *self, const char *line, const command **spec, fault *why) {
    const command *before = *spec;
    char *copy = memory_copy_text(line);
    word_list words = {0};
    *spec = NULL;
    status result = command_line_split(copy, &words, why);
    if (result == STATUS_OK && words.count) result = command_find(words.items, words.count, spec, why);
    if (words.count != 1) *spec = NULL;
    bool is_argument = result != STATUS_OK && before && words.count == 1;
    if (is_argument) fault_prefix(why, "usage: %s%s%s; and ", before->name, *before->usage ? " " : "", before->usage);
    free(words.items);
    free(copy);
    return self->keep_going && !is_argument ? STATUS_OK : result;
}

bool console_check_names(console *self, const word_list *lines) {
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

bool console_run_offline(console *self, const word_list *words) {
    if (!words->count || !text_same(words->items[0], "help")) return false;
    console_run_words(self, words);
    return true;
}

bool console_run_line(console *self, const char *line) {
    char *copy = memory_copy_text(line);
    word_list words = {0};
    fault why;
    bool go_on = self->keep_going;
    if (command_line_split(copy, &words, &why) == STATUS_OK)
        go_on = console_run_words(self, &words);
    else
        console_report(self, &why);
    free(words.items);
    free(copy);
    return go_on;
}

/* False at the end of the stream. A line past the limit is cut one byte after it. */
static bool read_line(FILE *lines, buffer *line) {
    line->size = 0;
    int next;
    while ((next = getc(lines)) != EOF && next != '\n') {
        if (line->size <= COMMAND_MAX_BYTES) *buffer_extend(line, 1) = (uint8_t)next;
    }
    return !signals_stop_requested() && (next != EOF || line->size);
}

bool console_run_stream(console *self, FILE *lines) {
    buffer line = {0};
    bool go_on = true;
    while (go_on && read_line(lines, &line)) {
        if (line.size <= COMMAND_MAX_BYTES && strlen(buffer_text(&line)) == line.size) {
            go_on = console_run_line(self, buffer_text(&line));
            continue;
        }
        fault why;
        fault_write(&why, "a command must be UTF-8 text of at most %zu bytes", COMMAND_MAX_BYTES);
        console_report(self, &why);
        go_on = self->keep_going;
    }
    buffer_free(&line);
    return go_on;
}

status command_exec(call *self) {
    console *host = self->host;
    const char *path = self->arguments[0];
    if (host->script_depth == MAX_SCRIPT_DEPTH) {
        return FAIL(&self->why, STATUS_LIMIT, "scripts may call each other at most %d deep", MAX_SCRIPT_DEPTH);
    }
    TRY(file_check_readable(path, &self->why));
    FILE *lines = fopen(path, "r");
    if (!lines) return FAIL(&self->why, STATUS_IO, "cannot read %s", path);
    bool failed_before = host->has_failed;
    host->has_failed = false;
    host->script_depth++;
    console_run_stream(host, lines);
    host->script_depth--;
    fclose(lines);
    bool failed = host->has_failed;
    host->has_failed = failed_before;
    return failed ? FAIL(&self->why, STATUS_INVALID, "a command in %s failed", path) : STATUS_OK;
}

bool console_connect(console *self, const terrane_connect_desc *desc) {
    terrane_error error;
    self->client = terrane_connect(desc, &error);
    call waiting = begin_call(self);
    status result = self->client ? STATUS_OK : FAIL(&waiting.why, STATUS_NETWORK, "%s", error.text);
    while (result == STATUS_OK && terrane_poll(self->client) == TERRANE_CONNECTING) result = call_pump(&waiting);
    if (result == STATUS_OK && *terrane_close_reason(self->client)) result = call_pump(&waiting);
    json_decref(waiting.reply);
    if (result != STATUS_OK) console_report(self, &waiting.why);
    return result == STATUS_OK;
}

void console_disconnect(console *self) {
    playground_destroy(self->play);
    self->play = NULL;
    terrane_disconnect(self->client);
    self->client = NULL;
}
