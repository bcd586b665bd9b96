#include "store/checkpoint_store.h"

#include "base/wire.h"
#include "store/store_state.h"

static status mark_assets_in_objects(sql_connection *writer, bytes hashes, fault *why) {
    TRY(sql_step(writer, "UPDATE assets SET in_objects = 0 WHERE in_objects", NULL, NULL, NULL, why));
    for (size_t at = 0; at < hashes.size; at += HASH_BYTES) {
        bytes hash = {hashes.data + at, HASH_BYTES};
        TRY(sql_step(writer, "UPDATE assets SET unclaimed = 0, in_objects = 1 WHERE hash = ? AND NOT in_objects",
                     SQL_VALUES(SQL_BLOB(hash)), NULL, NULL, why));
    }
    return STATUS_OK;
}

static status write_checkpoint(sql_connection *writer, const void *context, fault *why) {
    const stored_checkpoint *saved = context;
    int64_t last = 0;
    TRY(sql_step(writer, "SELECT coalesce(max(number), 0) FROM edits", NULL, sql_take_number, &last, why));
    if ((uint64_t)last < saved->edit) return FAIL(why, STATUS_INVALID, "it includes edits that were not saved");

    TRY(sql_step(writer, "REPLACE INTO checkpoint VALUES (1, ?)", SQL_VALUES(SQL_NUMBER(saved->edit)), NULL, NULL,
                 why));
    if (saved->trims_history) TRY(history_trim(writer, saved->edit, saved->history_bytes, why));
    if (saved->mission.size) {
        TRY(sql_step(writer, "REPLACE INTO settings VALUES ('objects', ?, ?)", SQL_VALUES(SQL_GUARDED(saved->mission)),
                     NULL, NULL, why));
        TRY(mark_assets_in_objects(writer, saved->assets, why));
    }
    for (size_t i = 0; i < saved->page_count; i++) {
        const stored_brush_page *page = &saved->pages[i];
        TRY(sql_step(writer, "REPLACE INTO brush_pages VALUES (?, ?, ?, ?)",
                     SQL_VALUES(SQL_NUMBER(page->sheet), SQL_NUMBER(page->place), SQL_GUARDED(page->data)), NULL, NULL,
                     why));
    }
    return STATUS_OK;
}

status checkpoint_store_save(store *self, const stored_checkpoint *saved, fault *why) {
    return store_write(self, write_checkpoint, saved, why);
}

status checkpoint_store_load(store *self, uint64_t *edit, buffer *mission, fault *why) {
    int64_t last = 0;
    TRY(sql_query(&self->reader, "SELECT edit FROM checkpoint", NULL, sql_take_number, &last, why));
    *edit = (uint64_t)last;
    return store_get_setting(self, "objects", mission, why);
}

status checkpoint_store_count_old_states(store *self, uint64_t *out, fault *why) {
    int64_t format = 0, count = INT64_MAX; /* a world that is only being checked has not been upgraded */
    TRY(sql_query(&self->reader, "PRAGMA user_version", NULL, sql_take_number, &format, why));
    if (format > 1)
        TRY(sql_query(&self->reader, "SELECT coalesce(max(edit) + 1, 0) FROM upgrade", NULL, sql_take_number, &count,
                      why));
    *out = (uint64_t)count;
    return STATUS_OK;
}

status checkpoint_store_load_brush_page(store *self, uint64_t sheet, uint64_t place, buffer *out, fault *why) {
    return damage_guard_read(self, "SELECT data, checksum FROM brush_pages WHERE sheet = ? AND place = ?",
                             DAMAGE_BRUSH_PAGE, sheet, place, out, why);
}

static status append_word(sqlite3_stmt *row, void *words, fault *why) {
    (void)why;
    wire_write_word(words, (uint64_t)sqlite3_column_int64(row, 0));
    return STATUS_OK;
}

status checkpoint_store_list_brush_pages(store *self, uint64_t sheet, int32_t level, buffer *places, fault *why) {
    status result =
        sql_query(&self->reader, "SELECT place FROM brush_pages WHERE sheet = ? AND place >> 32 & 31 = ? & 31",
                  SQL_VALUES(SQL_NUMBER(sheet), SQL_NUMBER(level)), append_word, places, why);
    return result == STATUS_NOT_FOUND ? STATUS_OK : result;
}

/* Goes from sheet to sheet through the index, where DISTINCT would read all of it. */
status checkpoint_store_list_sheets(store *self, buffer *sheets, fault *why) {
    status result = sql_query(
        &self->reader,
        "WITH RECURSIVE found (sheet) AS (SELECT min(sheet) FROM brush_pages UNION ALL SELECT (SELECT min(sheet) FROM "
        "brush_pages WHERE sheet > found.sheet) FROM found WHERE sheet NOT NULL) SELECT sheet FROM found WHERE sheet "
        "NOT NULL",
        NULL, append_word, sheets, why);
    return result == STATUS_NOT_FOUND ? STATUS_OK : result;
}
