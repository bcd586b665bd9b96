/* SQLite with prepared statements kept and errors explained. Not for other rooms. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "base/thread.h"

#include <sqlite3.h>

/* Any thread may call; calls take turns. */
typedef struct sql_connection {
    sqlite3 *handle;
    const char *path;
    mutex *lock;
    map statements; /* by the address of their text */

    /* Optional. Runs under the lock ahead of each script, query and transaction, which fail with it. It may reconnect.
     */
    status (*prepare)(void *context, fault *why);
    void *context;
} sql_connection;

typedef struct sql_value {
    enum { SQL_IS_END, SQL_IS_NUMBER, SQL_IS_BLOB, SQL_IS_TEXT } kind;
    int64_t number;
    bytes blob;
    const char *text;
} sql_value;

#define SQL_NUMBER(value)                                                                                              \
    { SQL_IS_NUMBER, .number = (int64_t)(value) }
#define SQL_BLOB(value)                                                                                                \
    { SQL_IS_BLOB, .blob = (value) }
#define SQL_TEXT(value)                                                                                                \
    { SQL_IS_TEXT, .text = (value) }
#define SQL_VALUES(...) ((const sql_value[]){__VA_ARGS__, {.kind = SQL_IS_END}})

/* Two values: a blob and its checksum. */
#define SQL_GUARDED(value) SQL_BLOB(value), SQL_NUMBER(sql_checksum(value))

typedef status sql_row_handler(sqlite3_stmt *row, void *context, fault *why);

typedef enum sql_access {
    SQL_SHARED,
    SQL_EXCLUSIVE,  /* keeps other processes out, and so needs no index file */
    SQL_WITHOUT_LOG /* reads the file alone, takes no lock, and changes nothing */
} sql_access;

/* `path` must outlive the connection. Closing disconnects too. */
void sql_init(sql_connection *self, const char *path);
void sql_close(sql_connection *self);

/* The file must exist, and is not read yet. Disconnect also after a failure. Neither takes the lock. */
status sql_connect(sql_connection *self, sql_access access, fault *why);
void sql_disconnect(sql_connection *self);

/* Whether it waits some seconds for another connection's lock, as it does at first. */
void sql_set_patience(sql_connection *self, bool waits);

/* Otherwise the last connection to close moves the log into the file, and removes it. */
void sql_keep_log_on_close(sql_connection *self, bool is_kept);

/* Moves all of the log into the file. With the lock, outside a transaction. */
status sql_step_empty_log(sql_connection *self, fault *why);

/* The file itself, beneath SQLite's cache and log. */
sqlite3_file *sql_file(const sql_connection *self);

/* For a result code of the connection's last call, and for any code from its file. */
status sql_explain(const sql_connection *self, int code, fault *why);
status sql_check(const sql_connection *self, int code, fault *why);

/* Several statements, without values or results. */
status sql_script(sql_connection *self, const char *script, fault *why);

/* `text` is a string literal; `values` may be NULL. With a handler, finding no row is STATUS_NOT_FOUND. */
status sql_query(sql_connection *self, const char *text, const sql_value *values, sql_row_handler *handle,
                 void *context, fault *why);

/* Repeats a statement until it returns no row. Other calls have their turn in between, so edits go on being saved. */
status sql_query_until_done(sql_connection *self, const char *text, const sql_value *values, fault *why);

/* Runs `work`, which calls sql_step, wholly or not at all. */
typedef status sql_work(sql_connection *writer, const void *context, fault *why);
status sql_transaction(sql_connection *self, sql_work *work, const void *context, fault *why);

/* sql_script and sql_query for use inside a transaction. */
status sql_step_script(sql_connection *self, const char *script, fault *why);
status sql_step(sql_connection *self, const char *text, const sql_value *values, sql_row_handler *handle, void *context,
                fault *why);

uint64_t sql_checksum(bytes content);
bytes sql_column_blob(sqlite3_stmt *row, int column);
const char *sql_column_text(sqlite3_stmt *row, int column); /* never NULL */

/* The blob in `column`, checked against the checksum in the next one. */
status sql_column_guarded(sqlite3_stmt *row, int column, bytes *out, fault *why);

/* Handlers for one-row results: an int64_t from column 0, and a guarded blob appended to a buffer. */
sql_row_handler sql_take_number, sql_take_guarded;
