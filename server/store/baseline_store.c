#include "store/baseline_store.h"

#include "base/bounds.h"
#include "store/store_state.h"

status baseline_store_write(sql_connection *writer, const void *saved, fault *why) {
    const stored_baseline *self = saved;
    TRY(sql_step(writer, "DELETE FROM baselines WHERE name IN (?, ?)",
                 SQL_VALUES(SQL_TEXT(self->name), SQL_TEXT(self->consumed ? self->consumed : self->name)), NULL, NULL,
                 why));
    TRY(sql_step(writer,
                 "DELETE FROM baselines WHERE id IN (SELECT id FROM baselines WHERE name != '' ORDER BY id DESC LIMIT "
                 "-1 OFFSET ?)",
                 SQL_VALUES(SQL_NUMBER(WORLD_MAX_EXPORTS - (*self->name != 0))), NULL, NULL, why));
    TRY(sql_step(writer, "DELETE FROM baseline_assets WHERE name NOT IN (SELECT name FROM baselines)", NULL, NULL, NULL,
                 why));
    for (size_t at = 0; at < self->assets.size; at += HASH_BYTES) {
        bytes hash = {self->assets.data + at, HASH_BYTES};
        TRY(sql_step(writer, "INSERT OR IGNORE INTO baseline_assets VALUES (?, ?)",
                     SQL_VALUES(SQL_BLOB(hash), SQL_TEXT(self->name)), NULL, NULL, why));
        TRY(sql_step(writer, "UPDATE assets SET unclaimed = 0 WHERE hash = ? AND unclaimed", SQL_VALUES(SQL_BLOB(hash)),
                     NULL, NULL, why));
    }
    return sql_step(writer, "INSERT INTO baselines VALUES (NULL, ?, ?, ?)",
                    SQL_VALUES(SQL_TEXT(self->name), SQL_GUARDED(self->data)), NULL, NULL, why);
}

status baseline_store_save(store *self, const stored_baseline *saved, fault *why) {
    return store_write(self, baseline_store_write, saved, why);
}

status baseline_store_load(store *self, const char *name, buffer *out, fault *why) {
    return sql_query(&self->reader, "SELECT data, checksum FROM baselines WHERE name = ?", SQL_VALUES(SQL_TEXT(name)),
                     sql_take_guarded, out, why);
}
