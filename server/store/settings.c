/* The part of store.h that keeps values by name. */
#include "store/store_state.h"

status store_put_setting(store *self, const char *name, bytes value, fault *why) {
    return sql_query(&self->writer, "REPLACE INTO settings VALUES (?, ?, ?)",
                     SQL_VALUES(SQL_TEXT(name), SQL_GUARDED(value)), NULL, NULL, why);
}

status store_get_setting(store *self, const char *name, buffer *out, fault *why) {
    return sql_query(&self->reader, "SELECT data, checksum FROM settings WHERE name = ?", SQL_VALUES(SQL_TEXT(name)),
                     sql_take_guarded, out, why);
}
