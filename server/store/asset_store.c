#include "store/asset_store.h"

#include "store/sql.h"

typedef struct block_batch {
    int64_t asset;
    const stored_block *blocks;
    size_t count;
} block_batch;

status asset_store_begin(store *self, int64_t *asset, fault *why) {
    return sql_query(&self->writer, "INSERT INTO assets DEFAULT VALUES RETURNING id", NULL, sql_take_number, asset,
                     why);
}

static status insert_blocks(sql_connection *writer, const void *context, fault *why) {
    const block_batch *batch = context;
    for (const stored_block *block = batch->blocks; block < batch->blocks + batch->count; block++) {
        TRY(sql_step(writer, "INSERT INTO blocks VALUES (?, ?, ?, ?)",
                     SQL_VALUES(SQL_NUMBER(batch->asset), SQL_NUMBER(block->place), SQL_GUARDED(block->data)), NULL,
                     NULL, why));
    }
    return STATUS_OK;
}

status asset_store_put_blocks(store *self, int64_t asset, const stored_block *blocks, size_t count, fault *why) {
    return sql_transaction(&self->writer, insert_blocks, &(block_batch){asset, blocks, count}, why);
}

static status find_id(store *self, bytes hash, int64_t *asset, fault *why) {
    return sql_query(&self->reader, "SELECT id FROM assets WHERE hash = ?", SQL_VALUES(SQL_BLOB(hash)), sql_take_number,
                     asset, why);
}

status asset_store_finish(store *self, int64_t asset, bytes hash, bytes description, fault *why) {
    int64_t twin;
    status found = find_id(self, hash, &twin, why);
    if (found != STATUS_NOT_FOUND) return found == STATUS_OK ? asset_store_discard(self, asset, why) : found;
    return sql_query(&self->writer, "UPDATE assets SET hash = ?, data = ?, checksum = ? WHERE id = ?",
                     SQL_VALUES(SQL_BLOB(hash), SQL_GUARDED(description), SQL_NUMBER(asset)), NULL, NULL, why);
}

static status give_room_back(store *self, fault *why) {
    int64_t free_pages = 0;
    TRY(sql_query(&self->writer, "PRAGMA freelist_count", NULL, sql_take_number, &free_pages, why));
    for (; free_pages > 0; free_pages -= 1024) TRY(sql_script(&self->writer, "PRAGMA incremental_vacuum(1024)", why));
    return STATUS_OK;
}

/* In small steps, so that edits are saved in between. It loses its hash first, so that nobody finds half of it. */
status asset_store_discard(store *self, int64_t asset, fault *why) {
    const sql_value *id = SQL_VALUES(SQL_NUMBER(asset));
    TRY(sql_query(&self->writer, "UPDATE assets SET hash = NULL WHERE id = ?", id, NULL, NULL, why));
    status result = STATUS_OK;
    for (int64_t deleted; result == STATUS_OK;) {
        result = sql_query(
            &self->writer,
            "DELETE FROM blocks WHERE rowid IN (SELECT rowid FROM blocks WHERE asset = ? LIMIT 256) RETURNING 1", id,
            sql_take_number, &deleted, why);
    }
    if (result != STATUS_NOT_FOUND) return result;
    TRY(sql_query(&self->writer, "DELETE FROM assets WHERE id = ?", id, NULL, NULL, why));
    return give_room_back(self, why);
}

status asset_store_claim(store *self, bytes hash, fault *why) {
    return sql_query(&self->writer, "UPDATE assets SET claimed = 1 WHERE hash = ? AND NOT claimed",
                     SQL_VALUES(SQL_BLOB(hash)), NULL, NULL, why);
}

status asset_store_sweep(store *self, fault *why) {
    for (int64_t asset = 0;;) {
        status found = sql_query(&self->reader,
                                 "SELECT id FROM assets WHERE NOT claimed AND NOT EXISTS"
                                 " (SELECT 1 FROM baseline_assets WHERE hash = assets.hash) LIMIT 1",
                                 NULL, sql_take_number, &asset, why);
        if (found != STATUS_OK) return found == STATUS_NOT_FOUND ? STATUS_OK : found;
        TRY(asset_store_discard(self, asset, why));
    }
}

status asset_store_find(store *self, bytes hash, int64_t *asset, buffer *description, fault *why) {
    TRY(find_id(self, hash, asset, why));
    return sql_query(&self->reader, "SELECT data, checksum FROM assets WHERE id = ?", SQL_VALUES(SQL_NUMBER(*asset)),
                     sql_take_guarded, description, why);
}

status asset_store_get_block(store *self, int64_t asset, uint64_t place, buffer *out, fault *why) {
    return sql_query(&self->reader, "SELECT data, checksum FROM blocks WHERE asset = ? AND place = ?",
                     SQL_VALUES(SQL_NUMBER(asset), SQL_NUMBER(place)), sql_take_guarded, out, why);
}
