#include "store/asset_store.h"

#include "store/capacity.h"
#include "store/store_state.h"

enum { KEPT_FREE_PAGES = 4096 }; /* for later edits, where only the history was trimmed */

typedef struct block_batch {
    int64_t asset;
    const stored_block *blocks;
    size_t count;
} block_batch;

status asset_store_begin(store *self, int64_t *asset, fault *why) {
    TRY(store_check_room(self, why));
    return sql_query(&self->writer, "INSERT INTO assets DEFAULT VALUES RETURNING id", NULL, sql_take_number, asset,
                     why);
}

static status insert_blocks(sql_connection *writer, const void *context, fault *why) {
    const block_batch *batch = context;
    size_t total_bytes = 0;
    for (const stored_block *block = batch->blocks; block < batch->blocks + batch->count; block++) {
        TRY(sql_step(writer, "INSERT INTO blocks VALUES (?, ?, ?, ?)",
                     SQL_VALUES(SQL_NUMBER(batch->asset), SQL_NUMBER(block->place), SQL_GUARDED(block->data)), NULL,
                     NULL, why));
        total_bytes += block->data.size;
    }
    return sql_step(
        writer, "UPDATE assets SET block_count = block_count + ?, block_bytes = block_bytes + ? WHERE id = ?",
        SQL_VALUES(SQL_NUMBER(batch->count), SQL_NUMBER(total_bytes), SQL_NUMBER(batch->asset)), NULL, NULL, why);
}

status asset_store_put_blocks(store *self, int64_t asset, const stored_block *blocks, size_t count, fault *why) {
    TRY(store_check_room(self, why));
    return store_write(self, insert_blocks, &(block_batch){asset, blocks, count}, why);
}

/* In small steps, so that edits are saved in between. */
static status mend_twin(store *self, int64_t twin, int64_t asset, fault *why) {
    for (int64_t done = -1, last = 0;; done = last) {
        TRY(sql_query(&self->writer,
                      "SELECT coalesce(max(place), ?2) FROM (SELECT place FROM blocks WHERE asset = ?1 AND place > ?2 "
                      "ORDER BY place LIMIT 256)",
                      SQL_VALUES(SQL_NUMBER(asset), SQL_NUMBER(done)), sql_take_number, &last, why));
        if (last <= done) return STATUS_OK;
        TRY(sql_query(&self->writer,
                      "REPLACE INTO blocks SELECT ?1, place, data, checksum FROM blocks AS fresh WHERE asset = ?2 AND "
                      "place > ?3 AND place <= ?4 AND NOT EXISTS (SELECT 1 FROM blocks WHERE asset = ?1 AND place = "
                      "fresh.place AND data = fresh.data AND checksum = fresh.checksum)",
                      SQL_VALUES(SQL_NUMBER(twin), SQL_NUMBER(asset), SQL_NUMBER(done), SQL_NUMBER(last)), NULL, NULL,
                      why));
    }
}

status asset_store_finish(store *self, int64_t asset, bytes hash, bytes description, fault *why) {
    int64_t twin;
    status found =
        sql_query(&self->writer, "UPDATE assets SET unclaimed = 1, data = ?, checksum = ? WHERE hash = ? RETURNING id",
                  SQL_VALUES(SQL_GUARDED(description), SQL_BLOB(hash)), sql_take_number, &twin, why);
    if (found == STATUS_OK) TRY(mend_twin(self, twin, asset, why));
    if (found != STATUS_NOT_FOUND) return found == STATUS_OK ? asset_store_discard(self, asset, why) : found;
    return sql_query(&self->writer, "UPDATE assets SET hash = ?, data = ?, checksum = ? WHERE id = ?",
                     SQL_VALUES(SQL_BLOB(hash), SQL_GUARDED(description), SQL_NUMBER(asset)), NULL, NULL, why);
}

static status delete_row(sql_connection *writer, const void *id, fault *why) {
    return sql_step(writer, "DELETE FROM assets WHERE id = ?", id, NULL, NULL, why);
}

/* It loses its hash first, so that nobody finds half of it. */
static status delete_asset(store *self, int64_t asset, fault *why) {
    const sql_value *id = SQL_VALUES(SQL_NUMBER(asset));
    TRY(sql_query(&self->writer, "UPDATE assets SET hash = NULL WHERE id = ?", id, NULL, NULL, why));
    TRY(sql_query_until_done(
        &self->writer,
        "DELETE FROM blocks WHERE rowid IN (SELECT rowid FROM blocks WHERE asset = ? LIMIT 256) RETURNING 1", id, why));
    return store_write(self, delete_row, id, why);
}

/* The file gets shorter when the log is moved into it. */
static status give_room_back(store *self, int64_t least_pages, fault *why) {
    int64_t free_pages = 0;
    TRY(sql_query(&self->writer, "PRAGMA freelist_count", NULL, sql_take_number, &free_pages, why));
    if (free_pages < least_pages) return STATUS_OK;
    for (; free_pages > 0; free_pages -= 1024) TRY(sql_script(&self->writer, "PRAGMA incremental_vacuum(1024)", why));
    return sql_script(&self->writer, "PRAGMA wal_checkpoint(PASSIVE)", why);
}

status asset_store_discard(store *self, int64_t asset, fault *why) {
    TRY(delete_asset(self, asset, why));
    return give_room_back(self, 1, why);
}

status asset_store_write_named(sql_connection *writer, bytes hashes, uint64_t edit, fault *why) {
    for (size_t at = 0; at < hashes.size; at += HASH_BYTES) {
        bytes hash = {hashes.data + at, HASH_BYTES};
        TRY(sql_step(writer, "UPDATE assets SET unclaimed = 0, last_edit = ? WHERE hash = ?",
                     SQL_VALUES(SQL_NUMBER(edit), SQL_BLOB(hash)), NULL, NULL, why));
    }
    return STATUS_OK;
}

static status write_claim(sql_connection *writer, const void *hash, fault *why) {
    return asset_store_write_named(writer, *(const bytes *)hash, 1, why);
}

status asset_store_claim(store *self, bytes hash, fault *why) {
    return sql_transaction(&self->writer, write_claim, &hash, why);
}

static status delete_unnamed(store *self, bool unclaimed_too, fault *why) {
    bool has_freed = false;
    TRY(removed_layer_store_sweep(self, &has_freed, why));
    for (int64_t asset = 0, least_pages = has_freed ? 1 : KEPT_FREE_PAGES;; least_pages = 1) {
        status found = sql_query(&self->reader,
                                 "SELECT id FROM assets WHERE NOT in_objects AND (? OR NOT unclaimed)"
                                 " AND last_edit < (SELECT coalesce(min(number), 1) FROM edits)"
                                 " AND NOT EXISTS (SELECT 1 FROM baseline_assets WHERE hash = assets.hash) LIMIT 1",
                                 SQL_VALUES(SQL_NUMBER(unclaimed_too)), sql_take_number, &asset, why);
        if (found != STATUS_OK) return found == STATUS_NOT_FOUND ? give_room_back(self, least_pages, why) : found;
        TRY(delete_asset(self, asset, why));
    }
}

status asset_store_release(store *self, fault *why) {
    return delete_unnamed(self, false, why);
}

status asset_store_sweep(store *self, fault *why) {
    return delete_unnamed(self, true, why);
}

status asset_store_find(store *self, bytes hash, int64_t *asset, buffer *description, fault *why) {
    TRY(sql_query(&self->reader, "SELECT id FROM assets WHERE hash = ?", SQL_VALUES(SQL_BLOB(hash)), sql_take_number,
                  asset, why));
    return asset_store_describe(self, *asset, NULL, description, why);
}

typedef struct described_asset {
    buffer *hash, *description;
} described_asset;

static status take_description(sqlite3_stmt *row, void *context, fault *why) {
    const described_asset *out = context;
    bytes hash = sql_column_blob(row, 2);
    if (out->hash) buffer_append(out->hash, hash.data, hash.size);
    return sql_take_guarded(row, out->description, why);
}

status asset_store_describe(store *self, int64_t asset, buffer *hash, buffer *description, fault *why) {
    return sql_query(&self->reader, "SELECT data, checksum, hash FROM assets WHERE id = ?",
                     SQL_VALUES(SQL_NUMBER(asset)), take_description, &(described_asset){hash, description}, why);
}

status asset_store_get_block(store *self, int64_t asset, uint64_t place, buffer *out, fault *why) {
    return damage_guard_read(self, "SELECT data, checksum FROM blocks WHERE asset = ? AND place = ?", DAMAGE_BLOCK,
                             (uint64_t)asset, place, out, why);
}
