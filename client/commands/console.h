/* Runs commands on one connection, for every face of the client: terrane-ctl, scripts, and the viewer. */
#pragma once

#include "base/options.h"
#include "physics/playground.h"

#include <stdio.h>
#include <terrane.h>

typedef struct picture_counters {
    uint64_t triangles, draw_calls, bytes_uploaded, rings, texture_bytes;
} picture_counters;

/* What a program that draws adds. */
typedef struct console_screen {
    void *context;

    /* Called over and over while a command waits. Polls the client, and may draw. False when the user has quit. */
    bool (*pump)(void *context);

    status (*screenshot)(void *context, const char *path, fault *why);
    status (*set_drawing)(void *context, const char *mode, fault *why);
    status (*set_quality)(void *context, const char *word, fault *why);
    const char *(*get_quality)(void *context);
    bool (*catch_up)(void *context); /* true once the picture has all that the view needs */
    picture_counters (*count)(void *context);
} console_screen;

/* As they were typed; NULL where they were not. */
typedef struct connection_options {
    const char *memory, *cache, *reconnect;
} connection_options;

typedef enum console_voice { CONSOLE_ANSWER, CONSOLE_NOTE, CONSOLE_FAILURE } console_voice;

/* Takes the lines that would otherwise be printed. */
typedef struct console_listener {
    void (*hear)(void *context, console_voice voice, const char *line);
    void *context;
} console_listener;

typedef struct console {
    const char *program;
    terrane_client *client;
    const console_screen *screen; /* NULL in a program without one */
    console_listener listener;    /* optional */
    bool json, keep_going;
    double timeout_s; /* for each command; 0 for none */
    connection_options connection;

    terrane_pose viewpoint;
    playground *play;   /* NULL until it is needed */
    bool is_simulating; /* a command is stepping it, so real time must not */
    bool finished;      /* by `quit`, Ctrl-C, or a closed window or connection */
    bool has_failed;

    double progress; /* of the last upload, from 0 to 1 */
    double deadline_s;
    int script_depth;
    bool has_told_of_outage;
} console;

/* Fills in what CONSOLE_OPTIONS were given. Returns EXIT_DONE, or the exit status of a mistake that it has printed. */
int console_apply_options(const console *self, terrane_connect_desc *desc);

/* Connects and waits until the ground can stream. Reports a failure as a command's. */
bool console_connect(console *self, const terrane_connect_desc *desc);
void console_disconnect(console *self);

/* Each prints the answer or the failure. They return false when the script should stop. */
bool console_run_words(console *self, const word_list *words);
bool console_run_line(console *self, const char *line);
bool console_run_stream(console *self, FILE *lines);

/* Whether a command line gives several commands, each in quotes, or the words of one. There is at least one word. */
bool console_words_are_lines(const word_list *words);

/* Looks at several commands before any runs, so that `undo 28` undoes nothing. Reports the first that has no such name,
 * and returns false. With `keep_going`, only one that may be meant as an argument counts. */
bool console_check_names(console *self, const word_list *lines);

/* Prints a failure that belongs to no command. */
void console_report(console *self, const fault *why);

/* Answers `help` without a server. False, having done nothing, for any other command. */
bool console_run_offline(console *self, const word_list *words);

/* The rows of an option table that both clients have. */
#define CONSOLE_OPTIONS(host, desc)                                                                                    \
    {"--json", NULL, "print each answer as one line of JSON", .flag = &(host).json},                                   \
        {"--memory", "MB", "for pages and textures; with less, the view gets coarser (default 256)",                   \
         .value = &(host).connection.memory},                                                                          \
        {"--cache", "MB", "the disk cache's size; 0 turns it off (default 1024)", .value = &(host).connection.cache},  \
        {"--cache-folder", "FOLDER", "its place (default: $XDG_CACHE_HOME/terrane)",                                   \
         .value = &(desc).disk_cache_folder},                                                                          \
        {"--reconnect", "SECONDS", "how long to try after a break, or forever (default 30; in a window, forever)",     \
         .value = &(host).connection.reconnect},                                                                       \
        {"--join", "TOKEN", "take an invitation, which also says where the server is", .value = &(desc).invitation},   \
        {"--name", "NAME", "the name that others see (default: the one that you last had there)",                      \
         .value = &(desc).name},                                                                                       \
    {                                                                                                                  \
        "--identity", "KEY_NAME", "which of your keys to use (default: default)", .value = &(desc).identity            \
    }
