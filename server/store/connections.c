/* Opens a store's connections to its file, for a server or for a visitor. */
#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/mounts.h"
#include "base/path.h"
#include "base/signals.h"
#include "store/own_log.h"
#include "store/side_files.h"
#include "store/store_state.h"

enum { STEPS_BETWEEN_LOOKS = 1000 }; /* of SQLite's machine, before a visitor looks for a signal to stop */
enum { FOLLOW_PATIENCE_MS = 3 * STORE_TEND_INTERVAL_MS, FOLLOW_LOOK_MS = 25 };

/* In WAL mode only FULL syncs at each commit, which is what lets a confirmed edit outlive a power cut. */
static const char durability[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                                 "PRAGMA journal_size_limit = 16777216;";

static bool has_log(const store *self) {
    char *log = path_with_suffix(self->path, LOG_SUFFIX);
    bool exists = file_exists(log);
    free(log);
    return exists;
}

static status connect_another(store *self, sql_connection *connection, fault *why) {
    return sql_connect(connection, self->is_exclusive ? SQL_EXCLUSIVE : SQL_SHARED, why);
}

/* SQLite gives the side files the world's owner and mode, also when root makes them. Someone who may only read would
 * leave side files of their own, which the world's owner could not use. */
static status try_connecting(store *self, sql_connection *connection, bool is_served, fault *why) {
    TRY(file_check_readable(self->path, why));
    if (!format_is_world_file(self->path))
        return FAIL(why, STATUS_INVALID, "%s is not a Terrane world file", self->path);
    if (!is_served) TRY(own_log_sort_out(self->path, self->is_exclusive, why));
    self->had_log = has_log(self);
    bool is_in_log_mode = format_is_in_log_mode(self->path);
    TRY(connect_another(self, connection, why));
    if (is_in_log_mode && !self->had_log && sqlite3_db_readonly(connection->handle, "main"))
        return FAIL(why, STATUS_DENIED, "opening %s takes the right to write to it; do it as its owner, or on a copy",
                    self->path);
    sql_keep_log_on_close(connection, self->had_log); /* removing a log is for its maker to do */
    log_mark mark = {0};
    TRY(sql_check(connection, log_mark_find(sql_file(connection), &mark), why));
    self->marked_edit = mark.edit;
    return format_read(connection, self->known, &(int){0}, why);
}

/* Processes share the log's index through a file, for which a full disk has no room. One process can do without. */
static status connect_first(store *self, sql_connection *connection, bool is_served, fault *why) {
    status result = try_connecting(self, connection, is_served, why);
    bool is_busy = connection->handle && sqlite3_errcode(connection->handle) == SQLITE_BUSY;
    if (result != STATUS_IO || is_busy || is_served || self->is_exclusive) return result;
    sql_disconnect(connection);
    self->is_exclusive = true;
    bool had_log = self->had_log;
    if (try_connecting(self, connection, false, &(fault){{0}}) != STATUS_OK) return result;
    sql_keep_log_on_close(connection, had_log);
    char *stub = path_with_suffix(self->path, INDEX_SUFFIX); /* which nobody can be using, now that the lock is held */
    file_remove(stub);
    free(stub);
    log_line(LOG_WARNING, "%s; going on, but no other program can open the world until this one ends", why->text);
    return STATUS_OK;
}

static status prepare_serving(store *self, fault *why) {
    sql_keep_log_on_close(&self->writer, false);
    TRY(sql_step_script(&self->writer, durability, why));
    TRY(connect_another(self, &self->reader, why));
    /* The first read opens the log by its name, which may be another's by the time that one is needed. */
    return sql_step_script(&self->reader, "SELECT 1 FROM sqlite_schema LIMIT 1", why);
}

status connections_open_served(store *self, fault *why) {
    self->is_exclusive |= mounts_is_on_network(self->path);
    TRY(connect_first(self, &self->writer, false, why));
    return prepare_serving(self, why);
}

status connections_open_new(store *self, fault *why) {
    TRY(connect_another(self, &self->writer, why));
    TRY(sql_script(&self->writer, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY", why));
    TRY(format_create(&self->writer, why));
    return prepare_serving(self, why);
}

static int is_stopping(void *context) {
    (void)context;
    return signals_stop_requested();
}

/* The log, with the latest edits, lies beside the name that the server knows. It learns of a new name in a moment. */
static status wait_for_log(const store *self, fault *why) {
    for (int waited_ms = 0; !has_log(self); waited_ms += FOLLOW_LOOK_MS) {
        if (waited_ms >= FOLLOW_PATIENCE_MS)
            return FAIL(why, STATUS_DENIED,
                        "%s is being served under another name; give that one instead of a hard link", self->path);
        clock_sleep_ms(FOLLOW_LOOK_MS);
    }
    return STATUS_OK;
}

static status connect_visitor(store *self, sql_connection *connection, fault *why) {
    bool is_served = held_file_is_claimed(self->path);
    if (is_served && self->is_exclusive)
        return FAIL(why, STATUS_DENIED,
                    "%s is being served from a network file system, where only one program at a time can open it "
                    "safely; stop the server first",
                    self->path);
    if (is_served) TRY(wait_for_log(self, why));
    self->is_exclusive &= format_is_in_log_mode(self->path); /* a backup has no log, and may be only readable */
    return connect_first(self, connection, is_served, why);
}

status connections_open_reading(store *self, fault *why) {
    TRY(connect_visitor(self, &self->reader, why));
    sqlite3_progress_handler(self->reader.handle, STEPS_BETWEEN_LOOKS, is_stopping, NULL);
    return sql_script(&self->reader, "PRAGMA query_only = 1; BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1", why);
}

status connections_open_writing(store *self, fault *why) {
    TRY(connect_visitor(self, &self->writer, why));
    TRY(sql_script(&self->writer, "PRAGMA synchronous = FULL", why));
    return connect_another(self, &self->reader, why);
}
