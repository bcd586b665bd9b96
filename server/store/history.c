#include "store/history.h"

#include "base/bounds.h"
#include "store/checkpoint_store.h"
#include "store/store_state.h"

#include <stdio.h>
#include <string.h>

#define STORY                                                                                                          \
    "SELECT number, time_ms, author, kind, step, name, what, builds_on_ground, west, south, east, north, client, "     \
    "sequence,"                                                                                                        \
    " taken_by != 0 OR rolled_by > 0"
#define IN_FORCE "taken_by = 0 AND rolled_by <= 0"

/* A rollback takes a person's undos along with what they undid, so it does not mind `taken_by`. */
#define CHOSEN_STEP "client = ?2 AND sequence >= ?3 AND step = ?3 AND +author = ?1 AND +number <= ?4 AND " IN_FORCE
#define CHOSEN_AFTER "author = ?1 AND number > ?3 AND number <= ?4 AND rolled_by <= 0"
#define CHOICE_VALUES(choice)                                                                                          \
    SQL_BLOB(key_of((choice)->author)), SQL_NUMBER((choice)->client_id),                                               \
        SQL_NUMBER((choice)->is_step ? (choice)->step : (choice)->after), SQL_NUMBER((choice)->last)

enum { STORY_COLUMNS = 15 };
enum { WORLD_MAX_RECEIPTS = 65536 }; /* past it, the oldest quarter is forgotten */

typedef struct walk {
    history_visitor *visit;
    void *context;
} walk;

static bytes key_of(const uint8_t author[32]) {
    return (bytes){author, 32};
}

static status take_story(sqlite3_stmt *row, void *context, fault *why) {
    log_entry *out = context;
    *out = (log_entry){(uint64_t)sqlite3_column_int64(row, 0), .time_ms = sqlite3_column_int64(row, 1)};
    bytes author = sql_column_blob(row, 2);
    if (author.size == sizeof out->origin.author) memcpy(out->origin.author, author.data, author.size);
    out->origin.client_id = (uint64_t)sqlite3_column_int64(row, 12);
    out->origin.sequence = (uint64_t)sqlite3_column_int64(row, 13);
    edit_story *story = &out->story;
    story->kind = (story_kind)(sqlite3_column_int(row, 3) & 3);
    story->step = (uint64_t)sqlite3_column_int64(row, 4);
    snprintf(story->name, sizeof story->name, "%s", sql_column_text(row, 5));
    snprintf(story->what, sizeof story->what, "%s", sql_column_text(row, 6));
    story->builds_on_ground = sqlite3_column_int(row, 7);
    for (int i = 0; i < 4; i++) story->place[i] = sqlite3_column_int(row, 8 + i);
    story->has_place = story->place[0] <= story->place[2];
    return sqlite3_column_count(row) > STORY_COLUMNS ? sql_column_guarded(row, STORY_COLUMNS, &out->effects, why)
                                                     : STATUS_OK;
}

static status visit_row(sqlite3_stmt *row, void *context, fault *why) {
    const walk *self = context;
    log_entry entry;
    TRY(take_story(row, &entry, why));
    return self->visit(self->context, &entry, sqlite3_column_int(row, STORY_COLUMNS - 1), why);
}

static status walk_rows(store *self, const char *query, const sql_value *values, walk visitor, fault *why) {
    status result = sql_query(&self->reader, query, values, visit_row, &visitor, why);
    return result == STATUS_NOT_FOUND || result == STATUS_ENOUGH ? STATUS_OK : result;
}

status history_walk(store *self, uint64_t before, history_visitor *visit, void *context, fault *why) {
    return walk_rows(self, STORY " FROM edits WHERE number < ? ORDER BY number DESC", SQL_VALUES(SQL_NUMBER(before)),
                     (walk){visit, context}, why);
}

status history_walk_chosen(store *self, const edit_choice *choice, history_visitor *visit, void *context, fault *why) {
    const char *query = choice->is_step
                            ? STORY ", data, checksum FROM edits WHERE " CHOSEN_STEP " ORDER BY sequence DESC"
                            : STORY ", data, checksum FROM edits WHERE " CHOSEN_AFTER " ORDER BY number DESC";
    return walk_rows(self, query, SQL_VALUES(CHOICE_VALUES(choice)), (walk){visit, context}, why);
}

status history_walk_work(store *self, uint64_t after, uint64_t before, history_visitor *visit, void *context,
                         fault *why) {
    return walk_rows(self,
                     STORY
                     ", data, checksum FROM edits WHERE number > ? AND number < ? AND kind IN (?, ?) AND " IN_FORCE
                     " ORDER BY number DESC",
                     SQL_VALUES(SQL_NUMBER(after), SQL_NUMBER(before), SQL_NUMBER(STORY_EDIT), SQL_NUMBER(STORY_REDO)),
                     (walk){visit, context}, why);
}

status history_walk_material_ids(store *self, history_visitor *visit, void *context, fault *why) {
    return walk_rows(self,
                     STORY ", data, checksum FROM edits INDEXED BY material_edits WHERE instr(data, CAST('splatId' AS "
                           "BLOB)) ORDER BY number",
                     NULL, (walk){visit, context}, why);
}

status history_find_undoable(store *self, const uint8_t author[32], log_entry *out, fault *why) {
    return sql_query(&self->reader,
                     STORY " FROM edits WHERE author = ? AND kind != ? AND " IN_FORCE " ORDER BY number DESC LIMIT 1",
                     SQL_VALUES(SQL_BLOB(key_of(author)), SQL_NUMBER(STORY_UNDO)), take_story, out, why);
}

/* A new edit ends what can be redone; a redo does not. */
status history_find_redoable(store *self, const uint8_t author[32], log_entry *out, fault *why) {
    TRY(sql_query(&self->reader,
                  STORY " FROM edits WHERE author = ?1 AND kind != ?2 AND (kind != ?3 OR (" IN_FORCE
                        ")) ORDER BY number DESC LIMIT 1",
                  SQL_VALUES(SQL_BLOB(key_of(author)), SQL_NUMBER(STORY_REDO), SQL_NUMBER(STORY_UNDO)), take_story, out,
                  why));
    return out->story.kind == STORY_UNDO ? STATUS_OK : FAIL(why, STATUS_NOT_FOUND, "the last step is no undo");
}

static status take_author(sqlite3_stmt *row, void *authors, fault *why) {
    (void)why;
    bytes author = sql_column_blob(row, 0);
    buffer_append(authors, author.data, author.size);
    return STATUS_OK;
}

status history_find_author(store *self, const char *user, uint8_t author[32], fault *why) {
    buffer found = {0};
    status result = sql_query(&self->reader,
                              "SELECT DISTINCT author FROM edits WHERE name = ?1 COLLATE NOCASE OR (length(?1) >= 8 "
                              "AND substr(hex(author), 1, length(?1)) = upper(?1)) LIMIT 2",
                              SQL_VALUES(SQL_TEXT(user)), take_author, &found, why);
    if (result == STATUS_NOT_FOUND)
        fault_write(why, "the history has no edit by %s; `history` shows names and keys", user);
    if (result == STATUS_OK && found.size != 32)
        result = FAIL(why, STATUS_INVALID, "several keys have edited as %s; give the key that `history` shows instead",
                      user);
    if (result == STATUS_OK) memcpy(author, found.data, found.size);
    buffer_free(&found);
    return result;
}

status history_find_range(store *self, uint64_t *oldest, uint64_t *newest, fault *why) {
    int64_t first = 0, last = 0;
    TRY(sql_query(&self->reader, "SELECT coalesce(min(number), 0) FROM edits", NULL, sql_take_number, &first, why));
    TRY(sql_query(&self->reader, "SELECT coalesce(max(number), 0) FROM edits", NULL, sql_take_number, &last, why));
    *oldest = (uint64_t)first, *newest = (uint64_t)last;
    return STATUS_OK;
}

status history_mark_taken(sql_connection *writer, const log_entry *entry, fault *why) {
    const edit_choice *taken = &entry->story.taken;
    if (entry->story.kind == STORY_EDIT) return STATUS_OK;
    const sql_value *values = SQL_VALUES(CHOICE_VALUES(taken), SQL_NUMBER(entry->number));
    if (entry->story.kind == STORY_ROLLBACK)
        return sql_step(writer, "UPDATE edits SET rolled_by = ?5 WHERE " CHOSEN_AFTER, values, NULL, NULL, why);
    TRY(sql_step(writer, "UPDATE edits SET taken_by = ?5 WHERE " CHOSEN_STEP, values, NULL, NULL, why));
    return sql_step(writer,
                    "UPDATE edits SET rolled_by = CASE WHEN rolled_by > 0 THEN -?2 ELSE ?2 END WHERE rolled_by != 0 "
                    "AND abs(rolled_by) = ?1",
                    SQL_VALUES(SQL_NUMBER(taken->last), SQL_NUMBER(entry->number)), NULL, NULL, why);
}

/* Of the edits before `number`. A client that missed an answer sends the edit again, however short the history is. */
static status keep_receipts(sql_connection *writer, int64_t number, fault *why) {
    TRY(sql_step(writer, "REPLACE INTO receipts SELECT client, sequence, author, number FROM edits WHERE number < ?",
                 SQL_VALUES(SQL_NUMBER(number)), NULL, NULL, why));
    TRY(sql_step(
        writer,
        "DELETE FROM receipts WHERE (client, sequence, author) IN (SELECT client, sequence, author FROM (SELECT "
        "DISTINCT client AS sender FROM edits WHERE number < ?) CROSS JOIN receipts ON client = sender AND sequence "
        "<= (SELECT sequence FROM receipts WHERE client = sender ORDER BY sequence DESC LIMIT 1 OFFSET ?))",
        SQL_VALUES(SQL_NUMBER(number), SQL_NUMBER(CLIENT_MAX_REQUESTS)), NULL, NULL, why));
    int64_t count = 0;
    TRY(sql_step(writer, "SELECT count(*) FROM receipts", NULL, sql_take_number, &count, why));
    if (count <= WORLD_MAX_RECEIPTS) return STATUS_OK;
    return sql_step(
        writer,
        "DELETE FROM receipts WHERE number <= (SELECT number FROM receipts ORDER BY number DESC LIMIT 1 OFFSET ?)",
        SQL_VALUES(SQL_NUMBER(WORLD_MAX_RECEIPTS / 4 * 3)), NULL, NULL, why);
}

/* The edits after the checkpoint stay in any case, since opening the world replays them. */
status history_trim(sql_connection *writer, uint64_t checkpoint_edit, uint64_t most_bytes, fault *why) {
    int64_t first_kept = (int64_t)checkpoint_edit;
    status found = STATUS_OK;
    if (most_bytes)
        found =
            sql_step(writer,
                     "SELECT min(number, ?) FROM edits WHERE total > (SELECT total FROM edits ORDER BY number DESC "
                     "LIMIT 1) - ? OR time_ms > (SELECT time_ms FROM edits ORDER BY number DESC LIMIT 1) - ? ORDER BY "
                     "number LIMIT 1",
                     SQL_VALUES(SQL_NUMBER(checkpoint_edit), SQL_NUMBER(most_bytes), SQL_NUMBER(HISTORY_MIN_AGE_MS)),
                     sql_take_number, &first_kept, why);
    if (found != STATUS_OK) return found == STATUS_NOT_FOUND ? STATUS_OK : found;
    TRY(keep_receipts(writer, first_kept, why));
    return sql_step(writer, "DELETE FROM edits WHERE number < ?", SQL_VALUES(SQL_NUMBER(first_kept)), NULL, NULL, why);
}
