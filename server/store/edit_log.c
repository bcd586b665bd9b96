#include "store/edit_log.h"

#include "base/wire.h"
#include "store/history.h"
#include "store/sql.h"

#include <inttypes.h>

enum { HASH_BYTES = 32, ROW_BYTES = 200 /* about what a row and its indexes take beside the effects */ };

typedef struct entry_batch {
    const log_entry *entries;
    size_t count;
} entry_batch;

typedef struct replay {
    log_visitor *apply;
    void *context;
    uint64_t expected;
} replay;

static bytes author_of(const edit_origin *origin) {
    return (bytes){origin->author, sizeof origin->author};
}

/* `total` counts the bytes of all edits so far. An edit without a place has its west beyond its east. */
static status insert_row(sql_connection *writer, const log_entry *entry, fault *why) {
    const edit_story *story = &entry->story;
    const int32_t *place = story->has_place ? story->place : (const int32_t[]){1, 1, 0, 0};
    return sql_step(writer,
                    "INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0, ?, ?, ?, ?, ?, ?, ?,"
                    " ? + coalesce((SELECT total FROM edits ORDER BY number DESC LIMIT 1), 0), ?, ?)",
                    SQL_VALUES(SQL_NUMBER(entry->number), SQL_NUMBER(entry->time_ms),
                               SQL_BLOB(author_of(&entry->origin)), SQL_NUMBER(entry->origin.client_id),
                               SQL_NUMBER(entry->origin.sequence), SQL_NUMBER(story->kind),
                               SQL_NUMBER(story->step ? story->step : entry->origin.sequence), SQL_TEXT(story->name),
                               SQL_TEXT(story->what), SQL_NUMBER(story->builds_on_ground), SQL_NUMBER(place[0]),
                               SQL_NUMBER(place[1]), SQL_NUMBER(place[2]), SQL_NUMBER(place[3]),
                               SQL_NUMBER(entry->effects.size + ROW_BYTES), SQL_GUARDED(entry->effects)),
                    NULL, NULL, why);
}

static status insert_entries(sql_connection *writer, const void *context, fault *why) {
    const entry_batch *batch = context;
    for (const log_entry *entry = batch->entries; entry < batch->entries + batch->count; entry++) {
        TRY(history_mark_taken(writer, entry, why));
        TRY(insert_row(writer, entry, why));
        if (entry->baseline) TRY(baseline_store_write(writer, entry->baseline, why));
        for (size_t at = 0; at < entry->claims.size; at += HASH_BYTES) {
            bytes hash = {entry->claims.data + at, HASH_BYTES};
            TRY(sql_step(writer, "UPDATE assets SET claimed = 1 WHERE hash = ?", SQL_VALUES(SQL_BLOB(hash)), NULL, NULL,
                         why));
        }
    }
    return STATUS_OK;
}

status edit_log_append(store *self, const log_entry *entries, size_t count, fault *why) {
    return sql_transaction(&self->writer, insert_entries, &(entry_batch){entries, count}, why);
}

status edit_log_find(store *self, const edit_origin *origin, uint64_t *number, fault *why) {
    int64_t found = 0;
    TRY(sql_query(&self->reader, "SELECT number FROM edits WHERE client = ? AND sequence = ? AND author = ?",
                  SQL_VALUES(SQL_NUMBER(origin->client_id), SQL_NUMBER(origin->sequence), SQL_BLOB(author_of(origin))),
                  sql_take_number, &found, why));
    *number = (uint64_t)found;
    return STATUS_OK;
}

static status replay_row(sqlite3_stmt *row, void *context, fault *why) {
    replay *self = context;
    uint64_t number = self->expected++;
    bytes effects = {0};
    status result = (uint64_t)sqlite3_column_int64(row, 0) == number ? sql_column_guarded(row, 1, &effects, why)
                                                                     : FAIL(why, STATUS_DAMAGED, "it is missing");
    if (result == STATUS_OK) result = self->apply(self->context, number, effects, why);
    if (result == STATUS_OK) return STATUS_OK;
    fault_prefix(why, "cannot replay edit %" PRIu64 ": ", number);
    return STATUS_DAMAGED;
}

status edit_log_replay(store *self, uint64_t after, log_visitor *apply, void *context, fault *why) {
    status result =
        sql_query(&self->writer, "SELECT number, data, checksum FROM edits WHERE number > ? ORDER BY number",
                  SQL_VALUES(SQL_NUMBER(after)), replay_row, &(replay){apply, context, after + 1}, why);
    return result == STATUS_NOT_FOUND ? STATUS_OK : result;
}

static status write_checkpoint(sql_connection *writer, const void *context, fault *why) {
    const stored_checkpoint *saved = context;
    int64_t last = 0;
    TRY(sql_step(writer, "SELECT coalesce(max(number), 0) FROM edits", NULL, sql_take_number, &last, why));
    if ((uint64_t)last < saved->edit) return FAIL(why, STATUS_INVALID, "it includes edits that were not saved");

    TRY(sql_step(writer, "REPLACE INTO checkpoint VALUES (1, ?)", SQL_VALUES(SQL_NUMBER(saved->edit)), NULL, NULL,
                 why));
    if (saved->history_bytes) TRY(history_trim(writer, saved->edit, saved->history_bytes, why));
    if (saved->mission.size) {
        TRY(sql_step(writer, "REPLACE INTO settings VALUES ('objects', ?, ?)", SQL_VALUES(SQL_GUARDED(saved->mission)),
                     NULL, NULL, why));
    }
    for (size_t i = 0; i < saved->page_count; i++) {
        const stored_brush_page *page = &saved->pages[i];
        TRY(sql_step(writer, "REPLACE INTO brush_pages VALUES (?, ?, ?, ?)",
                     SQL_VALUES(SQL_NUMBER(page->sheet), SQL_NUMBER(page->place), SQL_GUARDED(page->data)), NULL, NULL,
                     why));
    }
    return STATUS_OK;
}

status checkpoint_save(store *self, const stored_checkpoint *saved, fault *why) {
    return sql_transaction(&self->writer, write_checkpoint, saved, why);
}

status checkpoint_load(store *self, uint64_t *edit, buffer *mission, fault *why) {
    int64_t last = 0;
    TRY(sql_query(&self->reader, "SELECT edit FROM checkpoint", NULL, sql_take_number, &last, why));
    *edit = (uint64_t)last;
    return store_get_setting(self, "objects", mission, why);
}

status checkpoint_load_brush_page(store *self, uint64_t sheet, uint64_t place, buffer *out, fault *why) {
    return sql_query(&self->reader, "SELECT data, checksum FROM brush_pages WHERE sheet = ? AND place = ?",
                     SQL_VALUES(SQL_NUMBER(sheet), SQL_NUMBER(place)), sql_take_guarded, out, why);
}

static status append_place(sqlite3_stmt *row, void *places, fault *why) {
    (void)why;
    wire_write_word(places, (uint64_t)sqlite3_column_int64(row, 0));
    return STATUS_OK;
}

status checkpoint_list_brush_pages(store *self, uint64_t sheet, buffer *places, fault *why) {
    status result = sql_query(&self->reader, "SELECT place FROM brush_pages WHERE sheet = ? AND place < 1 << 32",
                              SQL_VALUES(SQL_NUMBER(sheet)), append_place, places, why);
    return result == STATUS_NOT_FOUND ? STATUS_OK : result;
}
