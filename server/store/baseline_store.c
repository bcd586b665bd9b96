#include "store/baseline_store.h"

#include "base/bounds.h"
#include "store/store_state.h"

#define EXPORTS_MAX_BYTES (2 * MIB) /* of all but the newest */
#define IS_EXPORT "length(name) = 16"

static status write_one(sql_connection *writer, const stored_baseline *self, fault *why) {
    const sql_value *name = SQL_VALUES(SQL_TEXT(self->name));
    TRY(sql_step(writer, "DELETE FROM baselines WHERE name = ?", name, NULL, NULL, why));
    TRY(sql_step(writer, "DELETE FROM baseline_assets WHERE name = ?", name, NULL, NULL, why));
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

/* Only the exports of version 1.0 name assets, among them a copy of all brushwork, so those go by their number. */
status baseline_store_write(sql_connection *writer, const void *saved, fault *why) {
    for (const stored_baseline *each = saved; each; each = each->next) TRY(write_one(writer, each, why));
    TRY(sql_step(writer,
                 "DELETE FROM baselines WHERE id IN (SELECT id FROM (SELECT id, name, row_number() OVER newest AS age,"
                 " sum(length(data)) OVER newest AS total FROM baselines WHERE " IS_EXPORT
                 " WINDOW newest AS (ORDER BY id DESC))"
                 " WHERE iif(name IN (SELECT name FROM baseline_assets), age > ?, age > 1 AND total > ?))",
                 SQL_VALUES(SQL_NUMBER(WORLD_MAX_EXPORTS), SQL_NUMBER(EXPORTS_MAX_BYTES)), NULL, NULL, why));
    return sql_step(writer, "DELETE FROM baseline_assets WHERE name NOT IN (SELECT name FROM baselines)", NULL, NULL,
                    NULL, why);
}

status baseline_store_save(store *self, const stored_baseline *saved, fault *why) {
    return store_write(self, baseline_store_write, saved, why);
}

status baseline_store_load(store *self, const char *name, buffer *out, fault *why) {
    return sql_query(&self->reader, "SELECT data, checksum FROM baselines WHERE name = ?", SQL_VALUES(SQL_TEXT(name)),
                     sql_take_guarded, out, why);
}

bool baseline_store_is_newest_export(store *self, const char *name) {
    int64_t is_newest = 0;
    sql_query(&self->reader, "SELECT name = ? FROM baselines WHERE " IS_EXPORT " ORDER BY id DESC LIMIT 1",
              SQL_VALUES(SQL_TEXT(name)), sql_take_number, &is_newest, &(fault){{0}});
    return is_newest;
}
