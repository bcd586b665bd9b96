#include "store/sql.h"

#include <string.h>
#include <xxhash.h>

enum { BUSY_TIMEOUT_MS = 5000 };

static status explain(const sql_connection *self, int code, fault *why) {
    int system_error = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(self->handle) : 0;
    return FAIL(why, code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? STATUS_DAMAGED : STATUS_IO, "%s: %s", self->path,
                system_error ? strerror(system_error) : sqlite3_errmsg(self->handle));
}

status sql_open(sql_connection *self, const char *path, fault *why) {
    *self = (sql_connection){.path = path, .lock = mutex_create()};
    int code = sqlite3_open_v2(path, &self->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code != SQLITE_OK) return explain(self, code, why);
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
}

status sql_script(sql_connection *self, const char *script, fault *why) {
    mutex_lock(self->lock);
    int code = sqlite3_exec(self->handle, script, NULL, NULL, NULL);
    status result = code == SQLITE_OK ? STATUS_OK : explain(self, code, why);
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
    if (!statement) {
        code = sqlite3_prepare_v3(self->handle, text, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
        if (code != SQLITE_OK) return explain(self, code, why);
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
    if (result == STATUS_OK && code != SQLITE_DONE) result = explain(self, code, why);
    sqlite3_reset(statement);
    if (result != STATUS_OK || found || !handle) return result;
    return FAIL(why, STATUS_NOT_FOUND, "%s: a record is missing", self->path);
}

status sql_query(sql_connection *self, const char *text, const sql_value *values, sql_row_handler *handle,
                 void *context, fault *why) {
    mutex_lock(self->lock);
    status result = sql_step(self, text, values, handle, context, why);
    mutex_unlock(self->lock);
    return result;
}

status sql_transaction(sql_connection *self, status (*work)(sql_connection *, const void *, fault *),
                       const void *context, fault *why) {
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
    return FAIL(why, STATUS_DAMAGED, "a record in %s fails its checksum",
                sqlite3_db_filename(sqlite3_db_handle(row), "main"));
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
