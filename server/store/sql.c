#include "store/sql.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"

#include <errno.h>
#include <string.h>
#include <xxhash.h>

enum { BUSY_TIMEOUT_MS = 5000 };

/* Faults reach clients, who need not know where on the server its files lie. */
status sql_explain(const sql_connection *self, int code, fault *why) {
    /* sqlite3_system_errno misses the failures of a commit. */
    int system_error = code == SQLITE_IOERR ? errno : code == SQLITE_CANTOPEN ? sqlite3_system_errno(self->handle) : 0;
    const char *reason = code == SQLITE_FULL ? "the disk is full"
                         : code == SQLITE_BUSY
                             ? "another program keeps it locked, as a server does that started on a full disk"
                         : system_error ? strerror(system_error)
                                        : sqlite3_errmsg(self->handle);
    return FAIL(why, code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? STATUS_DAMAGED : STATUS_IO, "%s: %s",
                path_name(self->path), reason);
}

status sql_open(sql_connection *self, const char *path, const char *file_system, fault *why) {
    *self = (sql_connection){.path = path, .lock = mutex_create()};
    int code = sqlite3_open_v2(path, &self->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, file_system);
    if (code != SQLITE_OK) return sql_explain(self, code, why);
    sqlite3_busy_timeout(self->handle, BUSY_TIMEOUT_MS);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL); /* people pass world files around */
    return STATUS_OK;
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

void sql_close(sql_connection *self) {
    map_free(&self->statements, finalize);
    sqlite3_close(self->handle);
    if (self->lock) mutex_destroy(self->lock);
    *self = (sql_connection){0};
}

void sql_remove_side_files(const char *path) {
    static const char *const suffixes[] = {"-wal", "-shm", "-journal"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *side = path_with_suffix(path, suffixes[i]);
        file_remove(side);
        free(side);
    }
}

status sql_step_script(sql_connection *self, const char *script, fault *why) {
    errno = 0;
    int code = sqlite3_exec(self->handle, script, NULL, NULL, NULL);
    return code == SQLITE_OK ? STATUS_OK : sql_explain(self, code, why);
}

status sql_script(sql_connection *self, const char *script, fault *why) {
    mutex_lock(self->lock);
    status result = sql_step_script(self, script, why);
    mutex_unlock(self->lock);
    return result;
}

static int bind(sqlite3_stmt *statement, int place, const sql_value *value) {
    if (value->kind == SQL_IS_NUMBER) return sqlite3_bind_int64(statement, place, value->number);
    if (value->kind == SQL_IS_TEXT) return sqlite3_bind_text(statement, place, value->text, -1, SQLITE_STATIC);
    const void *data = value->blob.size ? value->blob.data : (const void *)""; /* NULL would bind SQL's NULL */
    return sqlite3_bind_blob64(statement, place, data, value->blob.size, SQLITE_STATIC);
}

status sql_step(sql_connection *self, const char *text, const sql_value *values, sql_row_handler *handle, void *context,
                fault *why) {
    sqlite3_stmt *statement = map_get(&self->statements, (uintptr_t)text);
    int code = SQLITE_OK;
    errno = 0;
    if (!statement) {
        code = sqlite3_prepare_v3(self->handle, text, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
        if (code != SQLITE_OK) return sql_explain(self, code, why);
        map_put(&self->statements, (uintptr_t)text, statement);
    }
    for (int i = 0; values && values[i].kind != SQL_IS_END && code == SQLITE_OK; i++) {
        code = bind(statement, i + 1, &values[i]);
    }

    status result = STATUS_OK;
    bool found = false;
    while (result == STATUS_OK && (code == SQLITE_OK || code == SQLITE_ROW)) {
        code = sqlite3_step(statement);
        if (code != SQLITE_ROW || !handle) continue;
        found = true;
        result = handle(statement, context, why);
    }
    if (result == STATUS_OK && code != SQLITE_DONE) result = sql_explain(self, code, why);
    sqlite3_reset(statement);
    if (result != STATUS_OK || found || !handle) return result;
    return FAIL(why, STATUS_NOT_FOUND, "%s: a record is missing", path_name(self->path));
}

status sql_query(sql_connection *self, const char *text, const sql_value *values, sql_row_handler *handle,
                 void *context, fault *why) {
    mutex_lock(self->lock);
    status result = sql_step(self, text, values, handle, context, why);
    mutex_unlock(self->lock);
    return result;
}

status sql_transaction(sql_connection *self, sql_work *work, const void *context, fault *why) {
    mutex_lock(self->lock);
    status result = sql_step(self, "BEGIN IMMEDIATE", NULL, NULL, NULL, why);
    if (result == STATUS_OK) result = work(self, context, why);
    if (result == STATUS_OK) result = sql_step(self, "COMMIT", NULL, NULL, NULL, why);
    if (!sqlite3_get_autocommit(self->handle)) sqlite3_exec(self->handle, "ROLLBACK", NULL, NULL, NULL);
    mutex_unlock(self->lock);
    return result;
}

uint64_t sql_checksum(bytes content) {
    return XXH3_64bits(content.data, content.size);
}

bytes sql_column_blob(sqlite3_stmt *row, int column) {
    const uint8_t *data = sqlite3_column_blob(row, column);
    return (bytes){data, (size_t)sqlite3_column_bytes(row, column)};
}

status sql_column_guarded(sqlite3_stmt *row, int column, bytes *out, fault *why) {
    *out = sql_column_blob(row, column);
    if (sql_checksum(*out) == (uint64_t)sqlite3_column_int64(row, column + 1)) return STATUS_OK;
    return FAIL(why, STATUS_DAMAGED, "a stored record fails its checksum");
}

status sql_take_number(sqlite3_stmt *row, void *context, fault *why) {
    (void)why;
    *(int64_t *)context = sqlite3_column_int64(row, 0);
    return STATUS_OK;
}

status sql_take_guarded(sqlite3_stmt *row, void *context, fault *why) {
    bytes content;
    TRY(sql_column_guarded(row, 0, &content, why));
    buffer_append(context, content.data, content.size);
    return STATUS_OK;
}
