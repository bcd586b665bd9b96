#include "store/removed_layer_store.h"

#include "base/wire.h"
#include "store/checkpoint_store.h"
#include "store/store_state.h"

#include <inttypes.h>
#include <stdio.h>

/* Each is a setting with the layer's id in its name, and the edit's number as text. */
#define PREFIX "removed_layer "

typedef struct removal {
    uint64_t layer_id, edit;
} removal;

static status insert_row(sql_connection *writer, const void *context, fault *why) {
    const removal *self = context;
    char edit[24];
    snprintf(edit, sizeof edit, "%" PRIu64, self->edit);
    return sql_step(writer, "INSERT OR IGNORE INTO settings VALUES ('" PREFIX "' || ?, ?, ?)",
                    SQL_VALUES(SQL_NUMBER(self->layer_id), SQL_GUARDED(bytes_of_text(edit))), NULL, NULL, why);
}

static status delete_row(sql_connection *writer, const void *context, fault *why) {
    return sql_step(writer, "DELETE FROM settings WHERE name = '" PREFIX "' || ?",
                    SQL_VALUES(SQL_NUMBER(((const removal *)context)->layer_id)), NULL, NULL, why);
}

void removed_layer_store_describe(buffer *changes, uint32_t layer_id, bool is_removed) {
    wire_write_unsigned(changes, layer_id);
    wire_write_unsigned(changes, is_removed);
}

status removed_layer_store_write(sql_connection *writer, bytes changes, uint64_t edit, fault *why) {
    for (wire_reader in = wire_open(changes); wire_has_more(&in);) {
        removal each = {wire_read_unsigned(&in, UINT32_MAX), edit};
        TRY(delete_row(writer, &each, why));
        if (wire_read_unsigned(&in, 1)) TRY(insert_row(writer, &each, why));
    }
    return STATUS_OK;
}

status removed_layer_store_add(store *self, uint32_t layer_id, uint64_t edit, fault *why) {
    return sql_transaction(&self->writer, insert_row, &(removal){layer_id, edit}, why);
}

static status delete_sheet(store *self, uint64_t sheet, fault *why) {
    return sql_query_until_done(
        &self->writer,
        "DELETE FROM brush_pages WHERE rowid IN (SELECT rowid FROM brush_pages WHERE sheet = ? LIMIT 256) RETURNING 1",
        SQL_VALUES(SQL_NUMBER(sheet)), why);
}

static status delete_layer(store *self, uint32_t id, fault *why) {
    buffer sheets = {0};
    status result = checkpoint_store_list_sheets(self, &sheets, why);
    for (wire_reader in = wire_open(buffer_bytes(&sheets)); result == STATUS_OK && wire_has_more(&in);) {
        uint64_t sheet = wire_read_word(&in);
        if ((uint32_t)sheet == id) result = delete_sheet(self, sheet, why);
    }
    buffer_free(&sheets);
    TRY(result);
    return store_write(self, delete_row, &(removal){.layer_id = id}, why);
}

status removed_layer_store_sweep(store *self, bool *has_freed, fault *why) {
    for (int64_t id = 0;; *has_freed = true) {
        status found = sql_query(&self->reader,
                                 "SELECT CAST(substr(name, length('" PREFIX
                                 "') + 1) AS INTEGER) FROM settings WHERE name GLOB '" PREFIX "[0-9]*'"
                                 " AND CAST(data AS INTEGER) < (SELECT min(number) FROM edits) LIMIT 1",
                                 NULL, sql_take_number, &id, why);
        if (found != STATUS_OK) return found == STATUS_NOT_FOUND ? STATUS_OK : found;
        TRY(delete_layer(self, (uint32_t)id, why));
    }
}
