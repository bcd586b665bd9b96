#include "store/edit_log.h"

#include "store/store_state.h"

#include <inttypes.h>

enum { ROW_BYTES = 200 /* about what a row and its indexes take beside the effects */ };

typedef struct entry_batch {
    const log_entry *entries;
    size_t count;
} entry_batch;

typedef struct wanted_row {
    uint64_t number;
    buffer *effects;
} wanted_row;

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
        TRY(asset_store_write_named(writer, entry->assets, entry->number, why));
        TRY(removed_layer_store_write(writer, entry->layer_changes, entry->number, why));
    }
    return STATUS_OK;
}

status edit_log_append(store *self, const log_entry *entries, size_t count, fault *why) {
    TRY(store_write(self, insert_entries, &(entry_batch){entries, count}, why));
    if (count) custody_note_edit(self, entries[count - 1].number);
    return STATUS_OK;
}

#define FROM_ORIGIN_ON "client = ?1 AND sequence >= ?2 AND +author = ?3"

status edit_log_find(store *self, const edit_origin *origin, uint64_t *number, fault *why) {
    int64_t found = 0;
    TRY(sql_query(&self->reader,
                  "SELECT iif(sequence = ?2, number, 0), sequence FROM edits WHERE " FROM_ORIGIN_ON " UNION ALL "
                  "SELECT iif(sequence = ?2, number, 0), sequence FROM receipts WHERE " FROM_ORIGIN_ON
                  " ORDER BY sequence LIMIT 1",
                  SQL_VALUES(SQL_NUMBER(origin->client_id), SQL_NUMBER(origin->sequence), SQL_BLOB(author_of(origin))),
                  sql_take_number, &found, why));
    *number = (uint64_t)found;
    return STATUS_OK;
}

static status take_wanted(sqlite3_stmt *row, void *context, fault *why) {
    wanted_row *self = context;
    self->effects->size = 0;
    if ((uint64_t)sqlite3_column_int64(row, 2) != self->number) return FAIL(why, STATUS_DAMAGED, "it is missing");
    return sql_take_guarded(row, self->effects, why);
}

status edit_log_read(store *self, uint64_t number, buffer *effects, fault *why) {
    return sql_query(&self->reader,
                     "SELECT data, checksum, number FROM edits WHERE number >= ? ORDER BY number LIMIT 1",
                     SQL_VALUES(SQL_NUMBER(number)), take_wanted, &(wanted_row){number, effects}, why);
}

status edit_log_replay(store *self, uint64_t after, log_visitor *apply, void *context, fault *why) {
    buffer effects = {0};
    status read = STATUS_OK, applied = STATUS_OK;
    while (read == STATUS_OK && applied == STATUS_OK) {
        read = edit_log_read(self, ++after, &effects, why);
        if (read == STATUS_OK) applied = apply(context, after, buffer_bytes(&effects), why);
    }
    buffer_free(&effects);
    if (read == STATUS_NOT_FOUND) return STATUS_OK;
    fault_prefix(why, "cannot replay edit %" PRIu64 ": ", after);
    return STATUS_DAMAGED;
}
