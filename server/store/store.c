#include "store/store.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/mounts.h"
#include "base/path.h"
#include "base/signals.h"
#include "store/asset_store.h"
#include "store/file_copy.h"
#include "store/history.h"
#include "store/own_log.h"
#include "store/side_files.h"
#include "store/store_state.h"

#include <inttypes.h>

enum { STEPS_BETWEEN_LOOKS = 1000 }; /* of SQLite's machine, before a visitor looks for a signal to stop */
enum { FOLLOW_PATIENCE_MS = 3 * STORE_TEND_INTERVAL_MS, FOLLOW_LOOK_MS = 25 };

/* In WAL mode only FULL syncs at each commit, which is what lets a confirmed edit outlive a power cut. */
static const char durability[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                                 "PRAGMA journal_size_limit = 16777216;";

static store *allocate(const char *path) {
    store *self = memory_alloc(1, sizeof *self);
    self->path = path_absolute(path); /* so that SQLite never takes it for a URI or for ":memory:" */
    self->known = format_released();
    self->is_exclusive = mounts_is_on_network(self->path);
    self->max_bytes = UINT64_MAX;
    self->damaged = damage_list_create();
    sql_init(&self->writer, self->path);
    sql_init(&self->reader, self->path);
    return self;
}

static status hand_over(store *self, status result, store **out) {
    if (result == STATUS_OK)
        *out = self;
    else
        store_close(self);
    return result;
}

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
    return format_read(connection, self->known, &self->format, why);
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

void store_set_path(store *self, char *path) {
    free(self->path);
    self->writer.path = self->reader.path = self->path = path;
}

status store_reconnect(store *self, fault *why) {
    self->is_exclusive |= mounts_is_on_network(self->path);
    TRY(connect_first(self, &self->writer, false, why));
    return prepare_serving(self, why);
}

status store_create(const char *path, store **out, fault *why) {
    store *self = allocate(path);
    self->format = format_latest(self->known);
    status result = connect_another(self, &self->writer, why);
    if (result == STATUS_OK)
        result = sql_script(&self->writer, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY", why);
    if (result == STATUS_OK) result = format_create(&self->writer, why);
    if (result == STATUS_OK) result = prepare_serving(self, why);
    return hand_over(self, result, out);
}

static status upgrade(store *self, fault *why) {
    int from = self->format;
    if (from == format_latest(self->known)) return STATUS_OK;
    TRY(format_upgrade(&self->writer, self->known, from, why));
    self->format = format_latest(self->known);
    if (from == 1) sql_step_empty_log(&self->writer, &(fault){{0}}); /* which brings the new mark into the file */
    return STATUS_OK;
}

status store_open_knowing(const char *path, format_history known, store **out, fault *why) {
    store *self = allocate(path);
    self->known = known;
    held_file *claim = NULL;
    status result = held_file_claim(self->path, false, &claim, why);
    if (result == STATUS_OK) result = connect_first(self, &self->writer, false, why);
    if (result == STATUS_OK) result = prepare_serving(self, why);
    if (result == STATUS_OK) result = upgrade(self, why);
    if (result != STATUS_OK) {
        store_close(self);
        held_file_close(claim);
        return result;
    }
    if (store_check_complete(self, why) != STATUS_OK) log_line(LOG_WARNING, "%s: %s", self->path, why->text);
    file_copy_sweep_beside(self->path);
    result = custody_begin(self, claim, why);
    if (result == STATUS_OK && asset_store_sweep(self, why) != STATUS_OK)
        log_line(LOG_WARNING, "cannot remove unused files from the world: %s", why->text);
    return hand_over(self, result, out);
}

status store_open(const char *path, store **out, fault *why) {
    return store_open_knowing(path, format_released(), out, why);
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

static status begin_reading(store *self, fault *why) {
    TRY(connect_visitor(self, &self->reader, why));
    sqlite3_progress_handler(self->reader.handle, STEPS_BETWEEN_LOOKS, is_stopping, NULL);
    return sql_script(&self->reader, "PRAGMA query_only = 1; BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1", why);
}

static status begin_writing(store *self, fault *why) {
    TRY(connect_visitor(self, &self->writer, why));
    TRY(sql_script(&self->writer, "PRAGMA synchronous = FULL", why));
    return connect_another(self, &self->reader, why);
}

status store_visit(const char *path, store_purpose purpose, store **out, fault *why) {
    store *self = allocate(path);
    return hand_over(self, (purpose == STORE_READ ? begin_reading : begin_writing)(self, why), out);
}

status store_check_complete(store *self, fault *why) {
    uint64_t oldest = 0, newest = 0;
    TRY(history_find_range(self, &oldest, &newest, why));
    if (newest >= self->marked_edit) return STATUS_OK;
    return FAIL(why, STATUS_DAMAGED,
                "it ends at edit %" PRIu64 ", but edit %" PRIu64
                " had been confirmed; it was copied or moved without its " LOG_SUFFIX
                " file while people were editing, which --backup avoids",
                newest, self->marked_edit);
}

status store_consolidate(store *self, fault *why) {
    mutex_lock(self->writer.lock);
    status result = sql_step_empty_log(&self->writer, why);
    mutex_unlock(self->writer.lock);
    return result;
}

void store_close(store *self) {
    if (!self) return;
    if (self->held) custody_end(self);
    sql_close(&self->reader);
    sql_close(&self->writer);
    damage_list_destroy(self->damaged);
    free(self->path);
    free(self);
}

void store_remove_side_files(const char *path) {
    side_files_remove(path);
}

status store_set_side_files_aside(const char *path, fault *why) {
    return side_files_set_aside(path, why);
}

char *store_path(store *self) {
    mutex_lock(self->reader.lock);
    char *path = memory_copy_text(self->path);
    mutex_unlock(self->reader.lock);
    return path;
}

status store_put_setting(store *self, const char *name, bytes value, fault *why) {
    return sql_query(&self->writer, "REPLACE INTO settings VALUES (?, ?, ?)",
                     SQL_VALUES(SQL_TEXT(name), SQL_GUARDED(value)), NULL, NULL, why);
}

status store_get_setting(store *self, const char *name, buffer *out, fault *why) {
    return sql_query(&self->reader, "SELECT data, checksum FROM settings WHERE name = ?", SQL_VALUES(SQL_TEXT(name)),
                     sql_take_guarded, out, why);
}
