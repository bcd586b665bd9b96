#include "stream/cache_file.h"

#include "base/memory.h"
#include "base/path.h"
#include "base/wire.h"

#include <sqlite3.h>
#include <xxhash.h>

/* Look-ups queue behind a write that waits for another program, so it does not wait long. */
enum { BUSY_TIMEOUT_MS = 100, BUSY_PAUSE_MS = 10, MAX_FAILURES_IN_A_ROW = 8, MAX_RESETS = 2 };

static const char schema[] = "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE;"
                             "CREATE TABLE IF NOT EXISTS entries (name BLOB PRIMARY KEY, used INTEGER NOT NULL,"
                             "  checksum INTEGER NOT NULL, data BLOB NOT NULL);"
                             "CREATE INDEX IF NOT EXISTS entries_by_use ON entries (used); COMMIT;";

/* Nothing is synced: what a power cut spoils is noticed, and fetched again. */
static const char settings[] = "PRAGMA synchronous = OFF; PRAGMA cache_size = -1024; PRAGMA cell_size_check = ON;"
                               "PRAGMA wal_autocheckpoint = 256; PRAGMA journal_size_limit = 1048576;";

typedef enum statement { READ, PUT, TOUCH, MEASURE, TRIM, STATEMENT_COUNT } statement;

#define NEXT_USE "(SELECT ifnull(max(used), 0) + 1 FROM entries)"
static const char *const statement_texts[STATEMENT_COUNT] = {
    [READ] = "SELECT data, checksum FROM entries WHERE name = ?1",
    [PUT] = ("REPLACE INTO entries VALUES (?1, " NEXT_USE ", ?2, ?3)"),
    [TOUCH] = ("UPDATE entries SET used = " NEXT_USE " WHERE name = ?1"),
    [MEASURE] = ("SELECT (page_count - freelist_count) * page_size"
                 " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"),
    [TRIM] = "DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries ORDER BY used LIMIT 4)",
};

struct cache_file {
    char *path;
    uint64_t limit_bytes;
    sqlite3 *file;
    sqlite3_stmt *statements[STATEMENT_COUNT];
    int failures_in_a_row, resets;
    fault trouble;
};

cache_file *cache_file_create(const char *path, uint64_t limit_bytes) {
    cache_file *self = memory_alloc(1, sizeof *self);
    self->path = path_absolute(path); /* so that SQLite never takes it for a URI */
    self->limit_bytes = limit_bytes;
    return self;
}

static void forget_statements(cache_file *self) {
    for (int i = 0; i < STATEMENT_COUNT; i++) {
        sqlite3_finalize(self->statements[i]);
        self->statements[i] = NULL;
    }
}

void cache_file_destroy(cache_file *self) {
    if (!self) return;
    forget_statements(self);
    sqlite3_close(self->file);
    free(self->path);
    free(self);
}

static int run_script(cache_file *self, const char *script) {
    return sqlite3_exec(self->file, script, NULL, NULL, NULL);
}

static int prepare(cache_file *self) {
    int code = run_script(self, settings);
    forget_statements(self);
    for (int i = 0; i < STATEMENT_COUNT && code == SQLITE_OK; i++)
        code = sqlite3_prepare_v2(self->file, statement_texts[i], -1, &self->statements[i], NULL);
    return code;
}

static int open_file(cache_file *self) {
    if (self->file) return SQLITE_OK;
    int code = sqlite3_open_v2(self->path, &self->file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL);
    if (code != SQLITE_OK) return code;
    sqlite3_busy_timeout(self->file, BUSY_TIMEOUT_MS);
    code = prepare(self);
    if (code != SQLITE_ERROR) return code;
    code = run_script(self, schema);
    return code == SQLITE_OK ? prepare(self) : code;
}

/* Emptying the file, unlike removing it, keeps to the locks of other programs that have it open. */
static void recover(cache_file *self, int code) {
    if (code != SQLITE_BUSY) fault_write(&self->trouble, "%s: %s", self->path, sqlite3_errstr(code));
    forget_statements(self);
    if (self->file && !sqlite3_get_autocommit(self->file)) run_script(self, "ROLLBACK");
    bool is_damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
    if (is_damaged && self->resets++ < MAX_RESETS) {
        sqlite3_db_config(self->file, SQLITE_DBCONFIG_RESET_DATABASE, 1, NULL);
        run_script(self, "VACUUM");
    }
    sqlite3_close(self->file);
    self->file = NULL;
    if (code == SQLITE_BUSY) sqlite3_sleep(BUSY_PAUSE_MS);
    if (++self->failures_in_a_row == MAX_FAILURES_IN_A_ROW && code == SQLITE_BUSY)
        fault_write(&self->trouble, "%s: another program keeps it locked", self->path);
}

static uint64_t checksum_of(bytes name, bytes content) {
    return XXH3_64bits_withSeed(content.data, content.size, XXH3_64bits(name.data, name.size));
}

static int read_entry(cache_file *self, bytes name, buffer *out) {
    sqlite3_stmt *row = self->statements[READ];
    sqlite3_bind_blob64(row, 1, name.data, name.size, SQLITE_STATIC);
    if (sqlite3_step(row) == SQLITE_ROW) {
        const uint8_t *data = sqlite3_column_blob(row, 0);
        bytes content = {data, (size_t)sqlite3_column_bytes(row, 0)};
        if (checksum_of(name, content) == (uint64_t)sqlite3_column_int64(row, 1))
            buffer_append(out, content.data, content.size);
    }
    return sqlite3_reset(row);
}

void cache_file_read(cache_file *self, bytes name, buffer *out) {
    if (self->failures_in_a_row >= MAX_FAILURES_IN_A_ROW) return;
    int code = open_file(self);
    if (code == SQLITE_OK) code = read_entry(self, name, out);
    if (code == SQLITE_OK)
        self->failures_in_a_row = 0;
    else
        recover(self, code);
}

static int run_statement(sqlite3_stmt *step) {
    sqlite3_step(step);
    return sqlite3_reset(step);
}

static int write_entry(cache_file *self, bytes name, bytes content) {
    sqlite3_stmt *step = self->statements[content.size ? PUT : TOUCH];
    sqlite3_bind_blob64(step, 1, name.data, name.size, SQLITE_STATIC);
    if (content.size) {
        sqlite3_bind_int64(step, 2, (int64_t)checksum_of(name, content));
        sqlite3_bind_blob64(step, 3, content.data, content.size, SQLITE_STATIC);
    }
    return run_statement(step);
}

static int trim(cache_file *self) {
    for (sqlite3_stmt *measure = self->statements[MEASURE];;) {
        bool is_over =
            sqlite3_step(measure) == SQLITE_ROW && (uint64_t)sqlite3_column_int64(measure, 0) > self->limit_bytes;
        int code = sqlite3_reset(measure);
        if (code != SQLITE_OK || !is_over) return code;
        code = run_statement(self->statements[TRIM]);
        if (code != SQLITE_OK) return code;
        if (!sqlite3_changes(self->file)) return SQLITE_CORRUPT; /* the room is taken by something else */
    }
}

void cache_file_write(cache_file *self, bytes records) {
    if (self->failures_in_a_row >= MAX_FAILURES_IN_A_ROW) return;
    int code = open_file(self);
    if (code == SQLITE_OK) {
        code = run_script(self, "BEGIN IMMEDIATE");
        if (code == SQLITE_BUSY) return;
    }
    for (wire_reader in = wire_open(records); code == SQLITE_OK && wire_has_more(&in);) {
        bytes name = wire_read_blob(&in, SIZE_MAX), content = wire_read_blob(&in, SIZE_MAX);
        if (content.size < self->limit_bytes / 2) code = write_entry(self, name, content);
    }
    if (code == SQLITE_OK) code = trim(self);
    if (code == SQLITE_OK) code = run_script(self, "COMMIT");
    if (code != SQLITE_OK) {
        recover(self, code);
        return;
    }
    self->failures_in_a_row = 0;
    self->trouble.text[0] = 0;
}

const char *cache_file_trouble(const cache_file *self) {
    return self->trouble.text;
}
