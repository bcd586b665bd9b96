#include "store/audit.h"

#include "store/asset_store.h"
#include "store/checkpoint_store.h"
#include "store/store_state.h"

#include <inttypes.h>
#include <string.h>

typedef struct audit {
    store *file;
    audit_listener listener;
    uint64_t record_count;
} audit;

static void report(const audit *self, const char *subject, const char *finding) {
    fault line;
    fault_write(&line, "%s: %s", subject, finding);
    self->listener.found(self->listener.context, line.text);
}

/* SQLite may put several findings into one row, under a heading. */
static status report_structure(sqlite3_stmt *row, void *context, fault *why) {
    for (const char *rest = sql_column_text(row, 0); *rest && strcmp(rest, "ok") != 0; rest += *rest == '\n') {
        int length = (int)strcspn(rest, "\n");
        fault_write(why, "%.*s", length, rest);
        if (*rest != '*') report(context, "the file's structure", why->text);
        rest += length;
    }
    return STATUS_OK;
}

static status report_row(sqlite3_stmt *row, void *context, fault *why) {
    (void)why;
    report(context, sql_column_text(row, 0), sql_column_text(row, 1));
    return STATUS_OK;
}

static status check_record(sqlite3_stmt *row, void *context, fault *why) {
    audit *self = context;
    bytes content;
    self->record_count++;
    if (sql_column_guarded(row, 1, &content, why) != STATUS_OK) report(self, sql_column_text(row, 0), why->text);
    return STATUS_OK;
}

#define BASELINE_NAME                                                                                                  \
    "CASE name WHEN '' THEN 'the last reading of the mission' WHEN 'lineage' THEN 'the record of what reloads "        \
    "brought' WHEN 'dropped' THEN 'the objects that reloads dropped' ELSE 'the export ' || name END"

static const struct {
    const char *subject, *query;
    sql_row_handler *handle;
} scans[] = {
    {"the file's structure", "PRAGMA integrity_check", report_structure},
    {"the settings", "SELECT 'the setting ' || name, data, checksum FROM settings", check_record},
    {"the rights",
     "SELECT printf('the %s record %s', CASE kind WHEN 0 THEN 'role' WHEN 1 THEN 'names' WHEN 2 THEN 'invite' ELSE "
     "'area' END, lower(hex(key))), data, checksum FROM access",
     check_record},
    {"the history", "SELECT 'edit ' || number, data, checksum FROM edits", check_record},
    {"the history",
     "SELECT 'edit ' || (number + 1), 'it is missing' FROM edits AS this WHERE number < (SELECT max(number) FROM "
     "edits) "
     "AND NOT EXISTS (SELECT 1 FROM edits WHERE number = this.number + 1)",
     report_row},
    {"the checkpoint",
     "SELECT 'edit ' || edit, 'it is missing, though the checkpoint includes it' FROM checkpoint WHERE edit > (SELECT "
     "coalesce(max(number), 0) FROM edits)",
     report_row},
    {"the mission's copies", "SELECT " BASELINE_NAME ", data, checksum FROM baselines", check_record},
    {"the mission's copies",
     "SELECT " BASELINE_NAME ", printf('its file %.16s is missing', lower(hex(hash))) FROM baseline_assets WHERE NOT "
     "EXISTS (SELECT 1 FROM assets WHERE hash = baseline_assets.hash)",
     report_row},
};

static status take_key(sqlite3_stmt *row, void *context, fault *why) {
    (void)why;
    damage *key = context;
    key->owner = (uint64_t)sqlite3_column_int64(row, 0);
    key->place = (uint64_t)sqlite3_column_int64(row, 1);
    return STATUS_OK;
}

static status read_asset(store *file, const damage *key, buffer *content, fault *why) {
    TRY(asset_store_describe(file, (int64_t)key->owner, content, content, why));
    if (!key->place) return STATUS_OK;
    return FAIL(why, STATUS_DAMAGED, "%" PRId64 " of its blocks are missing", (int64_t)key->place);
}

static status read_block(store *file, const damage *key, buffer *content, fault *why) {
    return asset_store_get_block(file, (int64_t)key->owner, key->place, content, why);
}

static status read_brush_page(store *file, const damage *key, buffer *content, fault *why) {
    return checkpoint_store_load_brush_page(file, key->owner, key->place, content, why);
}

/* These go from key to key through an index, so that a record that SQLite itself cannot read is named too. */
static const struct {
    const char *subject, *next_key;
    status (*read)(store *file, const damage *key, buffer *content, fault *why);
} walks[] = {
    [DAMAGE_BLOCK] = {"the files' blocks",
                      "SELECT asset, place FROM blocks WHERE (asset, place) > (?, ?) ORDER BY asset, place LIMIT 1",
                      read_block},
    [DAMAGE_BRUSH_PAGE] =
        {"the brushwork",
         "SELECT sheet, place FROM brush_pages WHERE (sheet, place) > (?, ?) ORDER BY sheet, place LIMIT 1",
         read_brush_page},
    [DAMAGE_ASSET] =
        {"the files",
         "SELECT id, block_count - (SELECT count(*) FROM blocks WHERE asset = id), ?2 FROM assets WHERE id "
         "> ?1 AND +hash NOT NULL ORDER BY id LIMIT 1",
         read_asset},
};

static void walk(audit *self, damage_kind kind) {
    damage key = {kind, .owner = UINT64_MAX};
    buffer content = {0};
    status result;
    for (damage last = key;; last = key, content.size = 0) {
        result = sql_query(&self->file->reader, walks[kind].next_key,
                           SQL_VALUES(SQL_NUMBER(key.owner), SQL_NUMBER(key.place)), take_key, &key, &key.reason);
        bool has_advanced = key.owner == last.owner ? (int64_t)key.place > (int64_t)last.place
                                                    : (int64_t)key.owner > (int64_t)last.owner;
        if (result == STATUS_OK && !has_advanced)
            result = FAIL(&key.reason, STATUS_DAMAGED, "its index is in disorder");
        if (result != STATUS_OK) break;
        self->record_count++;
        if (walks[kind].read(self->file, &key, &content, &key.reason) != STATUS_OK)
            self->listener.found_damage(self->listener.context, &key);
    }
    if (result != STATUS_NOT_FOUND) report(self, walks[kind].subject, key.reason.text);
    buffer_free(&content);
}

uint64_t store_audit(store *self, audit_listener listener) {
    audit run = {self, listener, 0};
    for (size_t i = 0; i < sizeof scans / sizeof *scans; i++) {
        fault why;
        status result = sql_query(&self->reader, scans[i].query, NULL, scans[i].handle, &run, &why);
        if (result != STATUS_OK && result != STATUS_NOT_FOUND) report(&run, scans[i].subject, why.text);
    }
    for (damage_kind kind = 0; kind < sizeof walks / sizeof *walks; kind++) walk(&run, kind);
    return run.record_count;
}
