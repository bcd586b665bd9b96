#include "store/access_store.h"

#include "store/store_state.h"

typedef struct record_list {
    const access_record *items;
    size_t count;
} record_list;

static status save_records(sql_connection *writer, const void *context, fault *why) {
    const record_list *list = context;
    for (const access_record *each = list->items; each < list->items + list->count; each++) {
        if (each->data.size) {
            TRY(sql_step(writer, "REPLACE INTO access VALUES (?, ?, ?, ?)",
                         SQL_VALUES(SQL_NUMBER(each->kind), SQL_BLOB(each->key), SQL_GUARDED(each->data)), NULL, NULL,
                         why));
        } else {
            TRY(sql_step(writer, "DELETE FROM access WHERE kind = ? AND key = ?",
                         SQL_VALUES(SQL_NUMBER(each->kind), SQL_BLOB(each->key)), NULL, NULL, why));
        }
    }
    return STATUS_OK;
}

status access_store_save(store *self, const access_record *records, size_t count, fault *why) {
    return sql_transaction(&self->writer, save_records, &(record_list){records, count}, why);
}

status access_store_get(store *self, access_kind kind, bytes key, buffer *out, fault *why) {
    return sql_query(&self->reader, "SELECT data, checksum FROM access WHERE kind = ? AND key = ?",
                     SQL_VALUES(SQL_NUMBER(kind), SQL_BLOB(key)), sql_take_guarded, out, why);
}

typedef struct walk {
    access_kind kind;
    void (*visit)(void *context, const access_record *record);
    void *context;
} walk;

static status visit_row(sqlite3_stmt *row, void *context, fault *why) {
    const walk *self = context;
    access_record record = {self->kind, sql_column_blob(row, 0), {0}};
    if (sql_column_guarded(row, 1, &record.data, why) != STATUS_OK) record.data = (bytes){0};
    self->visit(self->context, &record);
    return STATUS_OK;
}

status access_store_walk(store *self, access_kind kind, void (*visit)(void *context, const access_record *record),
                         void *context, fault *why) {
    status result = sql_query(&self->reader, "SELECT key, data, checksum FROM access WHERE kind = ?",
                              SQL_VALUES(SQL_NUMBER(kind)), visit_row, &(walk){kind, visit, context}, why);
    return result == STATUS_NOT_FOUND ? STATUS_OK : result;
}

status access_store_grant(store *self, bytes person_key, uint8_t role, fault *why) {
    const uint8_t grant[] = {role, false};
    return access_store_save(self, &(access_record){ACCESS_GRANT, person_key, {grant, sizeof grant}}, 1, why);
}
