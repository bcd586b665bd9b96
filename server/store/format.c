#include "store/format.h"

#include "base/file.h"
#include "base/log.h"
#include "store/file_copy.h"
#include "store/log_mark.h"
#include "store/sql.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { READ_VERSION_OFFSET = 19, APPLICATION_ID_OFFSET = 68 }; /* in SQLite's header */

/* Format 1, which docs/world-file.md explains. It never changes: a new world runs through the steps like an old one. */
static const char first_tables[] =
    "PRAGMA auto_vacuum = INCREMENTAL;"
    "PRAGMA application_id = 0x54524e45;"
    "PRAGMA user_version = 1;"
    "CREATE TABLE settings (name TEXT PRIMARY KEY, data BLOB NOT NULL, checksum INTEGER NOT NULL);"
    "CREATE TABLE access (kind INTEGER NOT NULL, key BLOB NOT NULL, data BLOB NOT NULL, checksum INTEGER NOT NULL,"
    "  PRIMARY KEY (kind, key)) WITHOUT ROWID;"
    "CREATE TABLE assets (id INTEGER PRIMARY KEY AUTOINCREMENT, hash BLOB UNIQUE,"
    "  block_count INTEGER NOT NULL DEFAULT 0, block_bytes INTEGER NOT NULL DEFAULT 0,"
    "  unclaimed INTEGER NOT NULL DEFAULT 1, in_objects INTEGER NOT NULL DEFAULT 0,"
    "  last_edit INTEGER NOT NULL DEFAULT 0, data BLOB, checksum INTEGER);"
    "CREATE INDEX spare_assets ON assets (last_edit) WHERE NOT in_objects;"
    "CREATE TABLE blocks (asset INTEGER NOT NULL, place INTEGER NOT NULL, data BLOB NOT NULL,"
    "  checksum INTEGER NOT NULL, PRIMARY KEY (asset, place));"
    "CREATE TABLE edits (number INTEGER PRIMARY KEY, time_ms INTEGER NOT NULL, author BLOB NOT NULL,"
    "  client INTEGER NOT NULL, sequence INTEGER NOT NULL, kind INTEGER NOT NULL, step INTEGER NOT NULL,"
    "  taken_by INTEGER NOT NULL, rolled_by INTEGER NOT NULL, name TEXT NOT NULL, what TEXT NOT NULL,"
    "  builds_on_ground INTEGER NOT NULL, west INTEGER NOT NULL, south INTEGER NOT NULL, east INTEGER NOT NULL,"
    "  north INTEGER NOT NULL, total INTEGER NOT NULL, data BLOB NOT NULL, checksum INTEGER NOT NULL);"
    "CREATE INDEX edits_by_author ON edits (author);"
    "CREATE INDEX rolled_edits ON edits (abs(rolled_by)) WHERE rolled_by != 0;"
    "CREATE INDEX edits_by_origin ON edits (client, sequence);"
    "CREATE TABLE baselines (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE NOT NULL, data BLOB NOT NULL,"
    "  checksum INTEGER NOT NULL);"
    "CREATE TABLE baseline_assets (hash BLOB NOT NULL, name TEXT NOT NULL, PRIMARY KEY (hash, name)) WITHOUT ROWID;"
    "CREATE TABLE checkpoint (id INTEGER PRIMARY KEY CHECK (id = 1), edit INTEGER NOT NULL);"
    "CREATE TABLE brush_pages (sheet INTEGER NOT NULL, place INTEGER NOT NULL, data BLOB NOT NULL,"
    "  checksum INTEGER NOT NULL, PRIMARY KEY (sheet, place));";

static const char to_format_2[] =
    "CREATE TABLE receipts (client INTEGER NOT NULL, sequence INTEGER NOT NULL, author BLOB NOT NULL,"
    "  number INTEGER NOT NULL, PRIMARY KEY (client, sequence, author)) WITHOUT ROWID;"
    "CREATE TABLE upgrade AS SELECT max(edit, (SELECT coalesce(max(number), 0) FROM edits)) AS edit FROM checkpoint;"
    "CREATE INDEX material_edits ON edits (number) WHERE instr(data, CAST('splatId' AS BLOB));";

/* All zeros, and so no mark yet. A later step that drops a table would move its page. */
static status create_log_mark(sql_connection *writer, fault *why) {
    TRY(sql_step_script(writer, "CREATE TABLE log_mark (data BLOB NOT NULL)", why));
    return sql_step(writer, "INSERT INTO log_mark VALUES (zeroblob(?))", SQL_VALUES(SQL_NUMBER(log_mark_blank().size)),
                    NULL, NULL, why);
}

static status title_log_mark(sql_connection *writer, fault *why) {
    return sql_step(writer, "UPDATE log_mark SET data = ?1 WHERE data != ?1", SQL_VALUES(SQL_BLOB(log_mark_blank())),
                    NULL, NULL, why);
}

/* The page held other data, which a torn write could leave behind the title, as a salt. So the zeros reach the file
 * first. The title must then leave the log too, from where it would later blank what has been written in the file. */
static void settle_log_mark(sql_connection *writer) {
    int64_t is_new = 0;
    fault ignored;
    sql_step(writer, "SELECT data IN (?1, zeroblob(length(?1))) FROM log_mark", SQL_VALUES(SQL_BLOB(log_mark_blank())),
             sql_take_number, &is_new, &ignored);
    if (is_new && sql_step_empty_log(writer, &ignored) == STATUS_OK && title_log_mark(writer, &ignored) == STATUS_OK)
        sql_step_empty_log(writer, &ignored);
}

format_history format_released(void) {
    static const format_step steps[] = {{to_format_2, create_log_mark}}; /* append only */
    return (format_history){steps, sizeof steps / sizeof *steps};
}

static bool has_at(const char *path, size_t offset, const char *expected) {
    buffer start = {0};
    size_t size = offset + strlen(expected);
    bool is_there = file_read_start(path, size, &start, &(fault){{0}}) == STATUS_OK && start.size == size &&
                    strcmp(buffer_text(&start) + offset, expected) == 0;
    buffer_free(&start);
    return is_there;
}

bool format_is_world_file(const char *path) {
    return has_at(path, 0, "SQLite format 3") && has_at(path, APPLICATION_ID_OFFSET, "TRNE");
}

bool format_is_in_log_mode(const char *path) {
    return has_at(path, READ_VERSION_OFFSET, "\2");
}

status format_read(sql_connection *connection, format_history known, int *out, fault *why) {
    int64_t found = 0;
    TRY(sql_step(connection, "PRAGMA user_version", NULL, sql_take_number, &found, why));
    *out = (int)found;
    if (found < 1) return FAIL(why, STATUS_DAMAGED, "%s does not say which world format it has", connection->path);
    if (found <= format_latest(known)) return STATUS_OK;
    return FAIL(why, STATUS_UNSUPPORTED, "%s has world format %" PRId64 ", and this server reads up to %d; update it",
                connection->path, found, format_latest(known));
}

typedef struct numbered_step {
    format_step step;
    int result;
} numbered_step;

static status run_step(sql_connection *writer, const void *context, fault *why) {
    const numbered_step *self = context;
    char mark[40];
    snprintf(mark, sizeof mark, "PRAGMA user_version = %d", self->result);
    if (self->step.script) TRY(sql_step_script(writer, self->step.script, why));
    if (self->step.run) TRY(self->step.run(writer, why));
    return sql_step_script(writer, mark, why);
}

static status run_steps(sql_connection *writer, format_history known, int *format, fault *why) {
    for (; *format < format_latest(known); ++*format)
        TRY(sql_transaction(writer, run_step, &(numbered_step){known.steps[*format - 1], *format + 1}, why));
    return STATUS_OK;
}

status format_create(sql_connection *writer, fault *why) {
    int format = 1;
    TRY(sql_script(writer, first_tables, why));
    TRY(run_steps(writer, format_released(), &format, why));
    return title_log_mark(writer, why);
}

static status copy_and_run_steps(sql_connection *writer, format_history known, int from, fault *why) {
    buffer copy = {0};
    buffer_print(&copy, "%s.format-%d", writer->path, from);
    size_t length = copy.size;
    for (int other = 2; file_exists(buffer_text(&copy)); other++) copy.size = length, buffer_print(&copy, ".%d", other);

    int reached = from;
    status result = file_copy_world(&(file_copy_desc){writer, .path = buffer_text(&copy)}, why);
    if (result == STATUS_OK) {
        result = run_steps(writer, known, &reached, why);
        /* Or a service that is restarted over and over would fill the disk with copies. */
        if (reached == from) file_remove(buffer_text(&copy));
    }
    if (reached > from)
        log_line(LOG_INFO, "upgraded %s from world format %d to %d; the old file is kept as %s", writer->path, from,
                 reached, buffer_text(&copy));
    if (reached > from && from == 1)
        log_line(LOG_INFO, "its ground stays as version 1.0 read it; to take corrected ground, start the server on its "
                           "source and run `reload upgrade=1`");
    if (result != STATUS_OK) fault_prefix(why, "cannot upgrade the world from format %d to %d: ", reached, reached + 1);
    buffer_free(&copy);
    return result;
}

status format_upgrade(sql_connection *writer, format_history known, fault *why) {
    int from = 0;
    TRY(format_read(writer, known, &from, why));
    if (from < format_latest(known)) TRY(copy_and_run_steps(writer, known, from, why));
    settle_log_mark(
        writer); /* also when a power cut has come between the two; if it fails, the next start tries again */
    return STATUS_OK;
}
