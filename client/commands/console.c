#include "commands/command.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/signals.h"
#include "base/text.h"
#include "commands/command_line.h"
#include "commands/ground_fetch.h"

#include <assert.h>
#include <string.h>

#define SLICE_S 0.008 /* half a frame */
enum { JSON_STYLE = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) };

static call *begin_job(console *self, call_step *first) {
    call *made = memory_alloc(1, sizeof *made);
    *made = (call){self, self->client, .reply = json_pack("{sb}", "ok", true), .caller = self->running, .step = first};
    self->deadline_s = clock_seconds() + self->timeout_s;
    self->progress = 0;
    self->stops_script = false;
    return self->running = made;
}

static status await_welcome(call *self) {
    terrane_state state = terrane_poll(self->client);
    return state == TERRANE_CONNECTING || state == TERRANE_CLOSED ? CALL_PENDING : STATUS_OK;
}

static void list_fields(call *done) {
    const char *name;
    json_t *value;
    json_object_foreach(done->reply, name, value) {
        if (strcmp(name, "ok") == 0 || strcmp(name, "notes") == 0) continue;
        SCOPED_MEMORY char *encoded = json_is_string(value) ? NULL : json_dumps(value, JSON_STYLE);
        buffer_print(&done->text, "%s %s\n", name, encoded ? encoded : json_string_value(value));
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
    SCOPED_MEMORY char *text = json_dumps(reply, JSON_STYLE);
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
}

static bool is_closed(const console *self) {
    return self->client && *terrane_close_reason(self->client);
}

static void print_answer(call *done, status result) {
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
}

/* A connection that closes during a command that succeeds is left for the next one to report. */
static void end_job(console *self, status result) {
    call *done = self->running;
    bool is_connecting = done->step == await_welcome;
    result = call_end(done, result);
    ground_fetch_end(done);
    if (done->script) fclose(done->script);
    if (result != STATUS_OK || done->spec) print_answer(done, result);
    bool has_failed = result != STATUS_OK, is_printed = fflush(stdout) == 0;
    self->has_failed |= has_failed || !is_printed;
    self->finished |= !is_printed || signals_stop_requested() || (has_failed && (is_connecting || is_closed(self)));
    self->stops_script = self->finished || (has_failed && !self->keep_going);
    self->running = done->caller;
    if (done->caller) done->caller->has_failed_line |= has_failed || !is_printed;
    json_decref(done->reply);
    buffer_free(&done->text);
    free(done->options.items), free(done->words.items), free(done->line), free(done);
}

void console_report(console *self, const fault *why) {
    begin_job(self, NULL)->why = *why;
    end_job(self, STATUS_INVALID);
}

static status read_words(call *self) {
    const char **words = self->words.items;
    assert(words);
    TRY(command_find(words, self->words.count, &self->spec, &self->why));
    for (size_t i = command_split_name(self->spec).second ? 2 : 1; i < self->words.count; i++) {
        size_t length = strspn(words[i], "abcdefghijklmnopqrstuvwxyz");
        bool is_option = false;
        for (const char *const *name = self->spec->options; name && *name && words[i][length] == '='; name++) {
            is_option |= strlen(*name) == length && strncmp(*name, words[i], length) == 0;
        }
        if (is_option)
            ARRAY_PUSH(&self->options, words[i]);
        else
            words[self->count++] = words[i];
    }
    self->arguments = words;
    return self->count < self->spec->min_count || self->count > self->spec->max_count ? call_misuse(self) : STATUS_OK;
}

/* The first step of every command. In a large world, a client has only an outline of the objects at first. */
static status await_objects(call *self) {
    terrane_state state = self->client ? terrane_poll(self->client) : TERRANE_READY;
    bool is_there = state == TERRANE_READY || state == TERRANE_RECONNECTING;
    if (!is_there && !(state == TERRANE_CLOSED && text_same(self->spec->name, "quit"))) return CALL_PENDING;
    const command *spec = self->spec;
    if (spec->needs_screen && !self->host->screen)
        return FAIL(&self->why, STATUS_UNSUPPORTED, "%s needs a picture; use terrane-client --headless -c \"%s ...\"",
                    spec->name, spec->name);
    if (spec->ask) return (spec->run ? call_ask : call_edit)(self, spec->ask(self->client, &self->error), spec->run);
    return call_then(self, spec->run);
}

void console_start_words(console *self, const word_list *words) {
    call *made = begin_job(self, await_objects);
    for (size_t i = 0; i < words->count; i++) ARRAY_PUSH(&made->words, words->items[i]);
    status result = read_words(made);
    if (result != STATUS_OK) end_job(self, result);
}

void console_start_line(console *self, const char *line) {
    call *made = begin_job(self, await_objects);
    made->line = memory_copy_text(line);
    status result = command_line_split(made->line, &made->words, &made->why);
    if (result == STATUS_OK && made->words.count) result = read_words(made);
    if (result != STATUS_OK || !made->words.count) end_job(self, result);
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

bool console_start_next_line(console *self, FILE *lines) {
    SCOPED(buffer) line = {0};
    fault why;
    bool has_line = read_line(lines, &line);
    if (has_line && line.size <= COMMAND_MAX_BYTES && strlen(buffer_text(&line)) == line.size) {
        console_start_line(self, buffer_text(&line));
    } else if (has_line) {
        fault_write(&why, "a command must be UTF-8 text of at most %zu bytes", COMMAND_MAX_BYTES);
        console_report(self, &why);
    }
    return has_line;
}

void console_start_connecting(console *self, const terrane_connect_desc *desc) {
    terrane_error error;
    self->client = terrane_connect(desc, &error);
    call *made = begin_job(self, await_welcome);
    if (!self->client) end_job(self, FAIL(&made->why, STATUS_NETWORK, "%s", error.text));
}

/* CALL_PENDING if a job that has not ended may go on. One that has all it needs outlives its connection. */
static status check_patience(console *self, call *waiting) {
    const char *outage = terrane_get_info(self->client)->outage;
    if (*outage && !self->has_told_of_outage) log_line(LOG_WARNING, "%s; reconnecting", outage);
    self->has_told_of_outage = *outage;
    if (is_closed(self) && !waiting->is_working)
        return FAIL(&waiting->why, STATUS_NETWORK, "%s", terrane_close_reason(self->client));
    if (self->timeout_s > 0 && clock_seconds() > self->deadline_s) {
        return FAIL(&waiting->why, STATUS_NETWORK, "no answer within the timeout of %g s%s%s", self->timeout_s,
                    *outage ? ": " : "", outage);
    }
    return signals_stop_requested() ? FAIL(&waiting->why, STATUS_STOPPED, "interrupted") : CALL_PENDING;
}

console_state console_advance(console *self) {
    if (self->running && self->client) terrane_poll(self->client);
    for (double slice_end_s = clock_seconds() + SLICE_S; self->running;) {
        call *top = self->running;
        if (top->script && clock_seconds() > slice_end_s) return CONSOLE_WORKING;
        if (top->script && !self->stops_script && console_start_next_line(self, top->script)) continue;
        status result = call_advance(top, slice_end_s);
        if (result == CALL_PENDING && top->script) continue;
        if (result == CALL_PENDING) result = check_patience(self, top);
        if (result == CALL_PENDING) return top->is_working ? CONSOLE_WORKING : CONSOLE_WAITING;
        end_job(self, result);
    }
    return CONSOLE_IDLE;
}

void console_cancel(console *self) {
    while (self->running) {
        call *top = self->running;
        end_job(self, top->has_failed_line ? call_advance(top, 0) : FAIL(&top->why, STATUS_STOPPED, "interrupted"));
    }
}

void console_disconnect(console *self) {
    physics_world_destroy(self->play);
    self->play = NULL;
    terrane_disconnect(self->client);
    self->client = NULL;
}
