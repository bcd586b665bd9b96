#include "store/store.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "store/asset_store.h"
#include "store/sql.h"

#include <inttypes.h>
#include <string.h>

#define APPLICATION_ID "TRNE"
enum { APPLICATION_ID_OFFSET = 68 };

/* docs/world-file.md explains each table. */
static const char schema[] =
    "PRAGMA auto_vacuum = INCREMENTAL;"
    "PRAGMA application_id = 0x54524e45;"
    "PRAGMA user_version = 1;"
    "CREATE TABLE settings (name TEXT PRIMARY KEY, data BLOB NOT NULL, checksum INTEGER NOT NULL);"
    "CREATE TABLE access (kind INTEGER NOT NULL, key BLOB NOT NULL, data BLOB NOT NULL, checksum INTEGER NOT NULL,"
    "  PRIMARY KEY (kind, key)) WITHOUT ROWID;"
    "CREATE TABLE assets (id INTEGER PRIMARY KEY AUTOINCREMENT, hash BLOB UNIQUE, data BLOB, checksum INTEGER,"
    "  claimed INTEGER NOT NULL DEFAULT 0);"
    "CREATE INDEX unclaimed_assets ON assets (id) WHERE NOT claimed;"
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

/* In WAL mode only FULL syncs at each commit, which is what lets a confirmed edit outlive a power cut. */
static const char durability[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                                 "PRAGMA journal_size_limit = 16777216;";

bool store_is_world_file(const char *path) {
    buffer start = {0};
    fault ignored;
    size_t size = APPLICATION_ID_OFFSET + strlen(APPLICATION_ID);
    bool is_world = file_read_start(path, size, &start, &ignored) == STATUS_OK && start.size == size &&
                    strcmp(buffer_text(&start), "SQLite format 3") == 0 &&
                    strcmp(buffer_text(&start) + APPLICATION_ID_OFFSET, APPLICATION_ID) == 0;
    buffer_free(&start);
    return is_world;
}

static store *allocate(const char *path) {
    store *self = memory_alloc(1, sizeof *self);
    self->path = path_absolute(path); /* so that SQLite never takes it for a URI or for ":memory:" */
    return self;
}

static status hand_over(store *self, status result, store **out) {
    if (result == STATUS_OK)
        *out = self;
    else
        store_close(self);
    return result;
}

/* The last connection to close moves the log into the file and removes it. That is for the log's maker to do. */
static void keep_log_on_close(sql_connection *connection, bool is_kept) {
    sqlite3_db_config(connection->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_kept, NULL);
}

/* SQLite gives the side files the world's owner and mode, also when root makes them. */
static status connect_first(store *self, sql_connection *connection, fault *why) {
    TRY(file_check_readable(self->path, why));
    if (!store_is_world_file(self->path))
        return FAIL(why, STATUS_INVALID, "%s is not a Terrane world file", self->path);
    char *log = path_with_suffix(self->path, "-wal");
    bool has_log = file_exists(log);
    free(log);
    TRY(sql_open(connection, self->path, why));
    keep_log_on_close(connection, has_log);
    int64_t version = 0;
    TRY(sql_query(connection, "PRAGMA user_version", NULL, sql_take_number, &version, why));
    if (version == STORE_FORMAT_VERSION) return STATUS_OK;
    return FAIL(why, STATUS_UNSUPPORTED, "%s has world format %" PRId64 ", and this server reads format %d; update it",
                self->path, version, STORE_FORMAT_VERSION);
}

static status begin_serving(store *self, fault *why) {
    keep_log_on_close(&self->writer, false);
    TRY(sql_script(&self->writer, durability, why));
    TRY(sql_open(&self->reader, self->path, why));
    return asset_store_sweep(self, why);
}

status store_create(const char *path, store **out, fault *why) {
    store *self = allocate(path);
    status result = sql_open(&self->writer, self->path, why);
    if (result == STATUS_OK)
        result = sql_script(&self->writer, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY", why);
    if (result == STATUS_OK) result = sql_script(&self->writer, schema, why);
    if (result == STATUS_OK) result = begin_serving(self, why);
    return hand_over(self, result, out);
}

status store_open(const char *path, store **out, fault *why) {
    store *self = allocate(path);
    status result = connect_first(self, &self->writer, why);
    if (result == STATUS_OK) result = begin_serving(self, why);
    return hand_over(self, result, out);
}

static status begin_visit(store *self, store_purpose purpose, fault *why) {
    if (purpose == STORE_READ) {
        TRY(connect_first(self, &self->reader, why));
        return sql_script(&self->reader, "PRAGMA query_only = 1; BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1", why);
    }
    TRY(connect_first(self, &self->writer, why));
    TRY(sql_script(&self->writer, "PRAGMA synchronous = FULL", why));
    return sql_open(&self->reader, self->path, why);
}

status store_visit(const char *path, store_purpose purpose, store **out, fault *why) {
    store *self = allocate(path);
    return hand_over(self, begin_visit(self, purpose, why), out);
}

status store_consolidate(store *self, fault *why) {
    int64_t blocked = 0;
    TRY(sql_query(&self->writer, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, sql_take_number, &blocked, why));
    return blocked ? FAIL(why, STATUS_IO, "%s is being read by another program", self->path) : STATUS_OK;
}

void store_close(store *self) {
    if (!self) return;
    sql_close(&self->reader);
    sql_close(&self->writer);
    free(self->path);
    free(self);
}

void store_remove_side_files(const char *path) {
    static const char *const suffixes[] = {"-wal", "-shm", "-journal"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *side = path_with_suffix(path, suffixes[i]);
        file_remove(side);
        free(side);
    }
}

status store_put_setting(store *self, const char *name, bytes value, fault *why) {
    return sql_query(&self->writer, "REPLACE INTO settings VALUES (?, ?, ?)",
                     SQL_VALUES(SQL_TEXT(name), SQL_GUARDED(value)), NULL, NULL, why);
}

status store_get_setting(store *self, const char *name, buffer *out, fault *why) {
    return sql_query(&self->reader, "SELECT data, checksum FROM settings WHERE name = ?", SQL_VALUES(SQL_TEXT(name)),
                     sql_take_guarded, out, why);
}
