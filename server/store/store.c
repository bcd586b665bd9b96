#include "store/store.h"

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/signals.h"
#include "store/asset_store.h"
#include "store/file_copy.h"
#include "store/store_state.h"

enum { STEPS_BETWEEN_LOOKS = 1000 }; /* of SQLite's machine, before a visitor looks for a signal to stop */

/* In WAL mode only FULL syncs at each commit, which is what lets a confirmed edit outlive a power cut. */
static const char durability[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                                 "PRAGMA journal_size_limit = 16777216;";

static store *allocate(const char *path) {
    store *self = memory_alloc(1, sizeof *self);
    self->path = path_absolute(path); /* so that SQLite never takes it for a URI or for ":memory:" */
    char *log = path_with_suffix(self->path, "-wal");
    self->had_log = file_exists(log);
    free(log);
    self->max_bytes = UINT64_MAX;
    self->damaged = damage_list_create();
    return self;
}

static status hand_over(store *self, status result, store **out) {
    if (result == STATUS_OK)
        *out = self;
    else
        store_close(self);
    return result;
}

/* The last connection to close moves the log into the file and removes it. That is for the log's maker to do. */
static void keep_log_on_close(sql_connection *connection, bool is_kept) {
    sqlite3_db_config(connection->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_kept, NULL);
}

/* SQLite gives the side files the world's owner and mode, also when root makes them. Someone who may only read would
 * leave side files of their own, which the world's owner could not use. */
static status try_connecting(store *self, sql_connection *connection, format_history known, int *format, fault *why) {
    TRY(file_check_readable(self->path, why));
    if (!format_is_world_file(self->path))
        return FAIL(why, STATUS_INVALID, "%s is not a Terrane world file", self->path);
    bool is_in_log_mode = format_is_in_log_mode(self->path);
    TRY(sql_open(connection, self->path, self->file_system, why));
    if (is_in_log_mode && !self->had_log && sqlite3_db_readonly(connection->handle, "main"))
        return FAIL(why, STATUS_DENIED, "opening %s takes the right to write to it; do it as its owner, or on a copy",
                    self->path);
    keep_log_on_close(connection, self->had_log);
    return format_read(connection, known, format, why);
}

/* Processes share the log's index through a file, for which a full disk has no room. One process can do without. */
static status connect_first(store *self, sql_connection *connection, format_history known, int *format, fault *why) {
    status result = try_connecting(self, connection, known, format, why);
    if (result != STATUS_IO || !connection->handle || sqlite3_errcode(connection->handle) == SQLITE_BUSY) return result;
    sql_close(connection);
    self->file_system = "unix-excl";
    if (try_connecting(self, connection, known, format, &(fault){{0}}) != STATUS_OK) return result;
    char *stub = path_with_suffix(self->path, "-shm"); /* which nobody can be using, now that the lock is held */
    file_remove(stub);
    free(stub);
    log_line(LOG_WARNING, "%s; going on, but no other program can open the world until this one ends", why->text);
    return STATUS_OK;
}

static status begin_serving(store *self, format_history known, int format, fault *why) {
    keep_log_on_close(&self->writer, false);
    TRY(sql_script(&self->writer, durability, why));
    if (format < format_latest(known)) TRY(format_upgrade(&self->writer, known, format, why));
    TRY(sql_open(&self->reader, self->path, self->file_system, why));
    if (asset_store_sweep(self, why) != STATUS_OK)
        log_line(LOG_WARNING, "cannot remove unused files from the world: %s", why->text);
    return STATUS_OK;
}

status store_create(const char *path, store **out, fault *why) {
    store *self = allocate(path);
    status result = sql_open(&self->writer, self->path, NULL, why);
    if (result == STATUS_OK)
        result = sql_script(&self->writer, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY", why);
    if (result == STATUS_OK) result = format_create(&self->writer, why);
    if (result == STATUS_OK) result = begin_serving(self, format_released(), format_latest(format_released()), why);
    return hand_over(self, result, out);
}

status store_open_knowing(const char *path, format_history known, store **out, fault *why) {
    store *self = allocate(path);
    int format = 0;
    status result = connect_first(self, &self->writer, known, &format, why);
    if (result == STATUS_OK) result = begin_serving(self, known, format, why);
    return hand_over(self, result, out);
}

status store_open(const char *path, store **out, fault *why) {
    return store_open_knowing(path, format_released(), out, why);
}

static int is_stopping(void *context) {
    (void)context;
    return signals_stop_requested();
}

/* The log, with the latest edits, lies beside the name that the server knows. */
static status connect_visitor(store *self, sql_connection *connection, int *format, fault *why) {
    if (!self->had_log && file_is_locked(self->path))
        return FAIL(why, STATUS_DENIED,
                    "%s is being served under another name; give that one instead of a hard link or a later name",
                    self->path);
    return connect_first(self, connection, format_released(), format, why);
}

static status begin_reading(store *self, int *format, fault *why) {
    TRY(connect_visitor(self, &self->reader, format, why));
    sqlite3_progress_handler(self->reader.handle, STEPS_BETWEEN_LOOKS, is_stopping, NULL);
    return sql_script(&self->reader, "PRAGMA query_only = 1; BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1", why);
}

static status begin_writing(store *self, int *format, fault *why) {
    TRY(connect_visitor(self, &self->writer, format, why));
    TRY(sql_script(&self->writer, "PRAGMA synchronous = FULL", why));
    return sql_open(&self->reader, self->path, self->file_system, why);
}

status store_visit(const char *path, store_purpose purpose, store **out, fault *why) {
    store *self = allocate(path);
    int format = 0;
    status result = (purpose == STORE_READ ? begin_reading : begin_writing)(self, &format, why);
    return hand_over(self, result, out);
}

status store_back_up(const char *path, const char *copy_path, fault *why) {
    store *self = allocate(path);
    int format = 0;
    status result = begin_reading(self, &format, why);
    if (result == STATUS_OK) result = file_copy_world(&self->reader, copy_path, why);
    store_close(self);
    return result;
}

status store_consolidate(store *self, fault *why) {
    int64_t blocked = 0;
    TRY(sql_query(&self->writer, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, sql_take_number, &blocked, why));
    return blocked ? FAIL(why, STATUS_IO, "%s is being read by another program", self->path) : STATUS_OK;
}

void store_close(store *self) {
    if (!self) return;
    sql_close(&self->reader);
    sql_close(&self->writer);
    damage_list_destroy(self->damaged);
    free(self->path);
    free(self);
}

void store_remove_side_files(const char *path) {
    sql_remove_side_files(path);
}

status store_put_setting(store *self, const char *name, bytes value, fault *why) {
    return sql_query(&self->writer, "REPLACE INTO settings VALUES (?, ?, ?)",
                     SQL_VALUES(SQL_TEXT(name), SQL_GUARDED(value)), NULL, NULL, why);
}

status store_get_setting(store *self, const char *name, buffer *out, fault *why) {
    return sql_query(&self->reader, "SELECT data, checksum FROM settings WHERE name = ?", SQL_VALUES(SQL_TEXT(name)),
                     sql_take_guarded, out, why);
}
