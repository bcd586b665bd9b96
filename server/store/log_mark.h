/* Ties a world file to its own write-ahead log. SQLite does not: it applies whatever log lies beside a file.
 *
 * The mark is the one row of the table `log_mark`. Once it is made, no SQL changes it. So its page never passes through
 * the log, and its bytes are read and written in the file itself. Not for other rooms. */
#pragma once

#include "base/buffer.h"

#include <sqlite3.h>

enum { LOG_MARK_FOLDER_BYTES = 1024 };

#define LOG_SALT_UNSET 0         /* the file has never been tied to a log */
#define LOG_SALT_NONE UINT64_MAX /* no log belongs to the file */

typedef struct log_mark {
    int64_t offset;                     /* 0 where the file has no mark, and then writing does nothing */
    char folder[LOG_MARK_FOLDER_BYTES]; /* where it was last served, and so where its log may have stayed behind */
    uint64_t salt;                      /* of the log that belongs to it, as in that log's header */
    uint64_t serial;                    /* random, and new after each change: tells the file from its earlier copies */
    uint64_t edit;                      /* the last one confirmed, while that may be only in the log */
} log_mark;

/* The row's first content. */
bytes log_mark_blank(void);

/* These give SQLite's result codes, and need no transaction. Only the salt is made durable. */
int log_mark_find(sqlite3_file *world, log_mark *out);
int log_mark_read(sqlite3_file *world, log_mark *self);
int log_mark_write_folder(sqlite3_file *world, const log_mark *self, const char *folder);
int log_mark_write_salt(sqlite3_file *world, const log_mark *self, uint64_t salt);

/* With a new serial, which `self` gets too. */
int log_mark_write_edit(sqlite3_file *world, log_mark *self, uint64_t edit);

/* The salt of the log at that path, or LOG_SALT_NONE if there is no log or nothing in it. */
status log_mark_salt_of(const char *log_path, uint64_t *out, fault *why);
int log_mark_read_salt(sqlite3_file *log, uint64_t *out);
