#include "store/removed_layer_store.h"

#include "base/wire.h"
#include "store/checkpoint_store.h"
#include "store/store_state.h"

void removed_layer_store_describe(buffer *changes, uint32_t layer_id, bool is_removed) {
    wire_write_unsigned(changes, layer_id);
    wire_write_unsigned(changes, is_removed);
}

status removed_layer_store_write(sql_connection *writer, bytes changes, uint64_t edit, fault *why) {
    for (wire_reader in = wire_open(changes); wire_has_more(&in);) {
        uint64_t id = wire_read_unsigned(&in, UINT32_MAX);
        TRY(sql_step(writer, "DELETE FROM removed_layers WHERE id = ?", SQL_VALUES(SQL_NUMBER(id)), NULL, NULL, why));
        if (!wire_read_unsigned(&in, 1)) continue;
        TRY(sql_step(writer, "INSERT INTO removed_layers VALUES (?, ?)", SQL_VALUES(SQL_NUMBER(id), SQL_NUMBER(edit)),
                     NULL, NULL, why));
    }
    return STATUS_OK;
}

status removed_layer_store_add(store *self, uint32_t layer_id, uint64_t edit, fault *why) {
    return sql_query(&self->writer, "INSERT OR IGNORE INTO removed_layers VALUES (?, ?)",
                     SQL_VALUES(SQL_NUMBER(layer_id), SQL_NUMBER(edit)), NULL, NULL, why);
}

/* In small steps, so that edits are saved in between. */
static status delete_sheet(store *self, uint64_t sheet, fault *why) {
    status result = STATUS_OK;
    for (int64_t deleted; result == STATUS_OK;) {
        result = sql_query(&self->writer,
                           "DELETE FROM brush_pages WHERE rowid IN (SELECT rowid FROM brush_pages WHERE sheet = ? "
                           "LIMIT 256) RETURNING 1",
                           SQL_VALUES(SQL_NUMBER(sheet)), sql_take_number, &deleted, why);
    }
    return result == STATUS_NOT_FOUND ? STATUS_OK : result;
}

static status delete_row(sql_connection *writer, const void *id, fault *why) {
    return sql_step(writer, "DELETE FROM removed_layers WHERE id = ?", id, NULL, NULL, why);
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
    return store_write(self, delete_row, SQL_VALUES(SQL_NUMBER(id)), why);
}

status removed_layer_store_sweep(store *self, bool *has_freed, fault *why) {
    for (int64_t id = 0;; *has_freed = true) {
        status found = sql_query(&self->reader,
                                 "SELECT id FROM removed_layers WHERE edit < (SELECT min(number) FROM edits) LIMIT 1",
                                 NULL, sql_take_number, &id, why);
        if (found != STATUS_OK) return found == STATUS_NOT_FOUND ? STATUS_OK : found;
        TRY(delete_layer(self, (uint32_t)id, why));
    }
}
