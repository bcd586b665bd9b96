/* The tables of a world file, and the steps that bring an older file up to them. */
#pragma once

#include "base/status.h"

#include <stddef.h>

/* Turns a file of one format into the next, inside a transaction: by SQL, then by a function. Either may be NULL. */
struct sql_connection;
typedef struct format_step {
    const char *script;
    status (*run)(struct sql_connection *writer, fault *why);
} format_step;

/* The first step leads from format 1 to format 2. */
typedef struct format_history {
    const format_step *steps;
    size_t count;
} format_history;

format_history format_released(void);

static inline int format_latest(format_history self) {
    return (int)self.count + 1;
}

/* By its first bytes. A world is in SQLite's WAL mode once it has been served; a backup is not. */
bool format_is_world_file(const char *path);
bool format_is_in_log_mode(const char *path);

/* The rest is for this room. */
status format_create(struct sql_connection *writer, fault *why);

/* Fails for a format that is newer than `known`. Does not take the lock. */
status format_read(struct sql_connection *connection, format_history known, int *out, fault *why);

/* Does what is still to do, so it is for each start. Keeps a copy first. After a failure the file is whole, in the
 * format that the last good step gave it. */
status format_upgrade(struct sql_connection *writer, format_history known, fault *why);
