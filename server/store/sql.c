#include "store/sql.h"

#include "base/memory.h"
#include "base/path.h"
#include "store/marking_vfs.h"

#include <errno.h>
#include <string.h>
#include <xxhash.h>

enum { BUSY_TIMEOUT_MS = 5000, PRIMARY_CODE = 0xff };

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

status sql_check(const sql_connection *self, int code, fault *why) {
    return code == SQLITE_OK ? STATUS_OK : sql_explain(self, code & PRIMARY_CODE, why);
}

void sql_init(sql_connection *self, const char *path) {
    *self = (sql_connection){.path = path, .lock = mutex_create()};
}

static int open_without_log(sql_connection *self) {
    buffer uri = {0};
    buffer_print(&uri, "file:");
    for (const char *letter = self->path; *letter; letter++) buffer_print(&uri, "%%%02x", (unsigned char)*letter);
    buffer_print(&uri, "?immutable=1");
    int code = sqlite3_open_v2(buffer_text(&uri), &self->handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
    buffer_free(&uri);
    return code;
}

status sql_connect(sql_connection *self, sql_access access, fault *why) {
    int code = access == SQL_WITHOUT_LOG
                   ? open_without_log(self)
                   : sqlite3_open_v2(self->path, &self->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                                     marking_vfs_name(access == SQL_EXCLUSIVE));
    if (code != SQLITE_OK) return sql_explain(self, code, why);
    sql_set_patience(self, true);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL); /* people pass world files around */
    return STATUS_OK;
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

void sql_disconnect(sql_connection *self) {
    map_free(&self->statements, finalize);
    sqlite3_close(self->handle);
    self->handle = NULL;
}

void sql_close(sql_connection *self) {
    sql_disconnect(self);
    mutex_destroy(self->lock);
}

void sql_set_patience(sql_connection *self, bool waits) {
    sqlite3_busy_timeout(self->handle, waits ? BUSY_TIMEOUT_MS : 0);
}

void sql_keep_log_on_close(sql_connection *self, bool is_kept) {
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_kept, NULL);
}

status sql_step_empty_log(sql_connection *self, fault *why) {
    int64_t blocked = 0;
    TRY(sql_step(self, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, sql_take_number, &blocked, why));
    return blocked ? FAIL(why, STATUS_IO, "%s is being read by another program", path_name(self->path)) : STATUS_OK;
}

sqlite3_file *sql_file(const sql_connection *self) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(self->handle, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    return file;
}

/* Holds the lock afterwards, also after a failure. */
static status take_turn(sql_connection *self, fault *why) {
    mutex_lock(self->lock);
    return self->prepare ? self->prepare(self->context, why) : STATUS_OK;
}

status sql_step_script(sql_connection *self, const char *script, fault *why) {
    errno = 0;
    int code = sqlite3_exec(self->handle, script, NULL, NULL, NULL);
    return code == SQLITE_OK ? STATUS_OK : sql_explain(self, code, why);
}

status sql_script(sql_connection *self, const char *script, fault *why) {
    status result = take_turn(self, why);
    if (result == STATUS_OK) result = sql_step_script(self, script, why);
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
    status result = take_turn(self, why);
    if (result == STATUS_OK) result = sql_step(self, text, values, handle, context, why);
    mutex_unlock(self->lock);
    return result;
}

status sql_query_until_done(sql_connection *self, const char *text, const sql_value *values, fault *why) {
    status result = STATUS_OK;
    for (int64_t row; result == STATUS_OK;) result = sql_query(self, text, values, sql_take_number, &row, why);
    return result == STATUS_NOT_FOUND ? STATUS_OK : result;
}

status sql_transaction(sql_connection *self, sql_work *work, const void *context, fault *why) {
    status result = take_turn(self, why);
    if (result == STATUS_OK) result = sql_step(self, "BEGIN IMMEDIATE", NULL, NULL, NULL, why);
    if (result == STATUS_OK) result = work(self, context, why);
    if (result == STATUS_OK) result = sql_step(self, "COMMIT", NULL, NULL, NULL, why);
    if (self->handle && !sqlite3_get_autocommit(self->handle)) sqlite3_exec(self->handle, "ROLLBACK", NULL, NULL, NULL);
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

const char *sql_column_text(sqlite3_stmt *row, int column) {
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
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
