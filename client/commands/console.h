/* Runs commands on one connection, for every face of the client: terrane-ctl, scripts, and the viewer.
 * One runs at a time, as a job that the program's loop advances. Nothing here waits. */
#pragma once

#include "base/options.h"
#include "physics/physics_world.h"

#include <stdio.h>
#include <terrane.h>

typedef struct picture_counters {
    uint64_t triangles, ground_triangles, draw_calls, bytes_uploaded, rings, texture_bytes, instances;
} picture_counters;

/* What a program that draws adds. */
typedef struct console_screen {
    void *context;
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

typedef struct call call;

typedef struct console {
    const char *program;
    terrane_client *client;
    const console_screen *screen; /* NULL in a program without one */
    console_listener listener;    /* optional */
    bool json, keep_going;
    double timeout_s; /* for each command; 0 for none */
    connection_options connection;
    size_t memory_bytes;      /* the client's budget, of which a command holds up to half */
    const char *cache_folder; /* NULL for the user's */
    bool has_no_cache;

    terrane_pose viewpoint;
    physics_world *play; /* NULL until it is needed */
    bool is_simulating;  /* a command is stepping it, so real time must not */
    bool finished;       /* by `quit`, Ctrl-C, or a closed window or connection */
    bool is_in_stroke;   /* between `stroke begin` and `stroke end` */
    bool has_failed;
    bool stops_script; /* the last command has failed, or the console has finished */

    call *running;   /* NULL between commands */
    double progress; /* of that, from 0 to 1 */
    double deadline_s;
    bool has_told_of_outage;
} console;

/* Fills in what CONSOLE_OPTIONS were given. Returns EXIT_DONE, or the exit status of a mistake that it has printed. */
int console_apply_options(console *self, terrane_connect_desc *desc);

/* Each starts a job, while none is running. A job prints its answer or its failure when it ends, which may be at once.
 * Connecting lasts until the ground can stream, and prints only a failure. `words` must outlast their job. */
void console_start_connecting(console *self, const terrane_connect_desc *desc);
void console_start_words(console *self, const word_list *words);
void console_start_line(console *self, const char *line);
bool console_start_next_line(console *self, FILE *lines); /* false at their end */

typedef enum console_state {
    CONSOLE_IDLE,
    CONSOLE_WAITING, /* terrane_idle wakes when it is worth advancing again */
    CONSOLE_WORKING
} console_state;

/* Polls the client, and gives the job a few milliseconds. It fails when the connection closes, its time is up or the
 * program is told to stop. */
console_state console_advance(console *self);

/* Fails the job, if there is one, as "interrupted". It leaves no file behind; an edit that was sent may still apply. */
void console_cancel(console *self);

/* While no job is running. */
void console_disconnect(console *self);
void console_report(console *self, const fault *why); /* prints a failure that belongs to no command */

/* The rows of an option table that both clients have. */
#define CONSOLE_OPTIONS(host, desc)                                                                                    \
    {"--json", NULL, "print each answer as one line of JSON", .flag = &(host).json},                                   \
        {"--memory", "MB", "for pages, textures and models; with less, the view gets coarser (default 1024)",          \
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
