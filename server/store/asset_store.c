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

static status delete_asset(sql_connection *writer, const void *context, fault *why) {
    const sql_value *id = SQL_VALUES(SQL_NUMBER(*(const int64_t *)context));
    TRY(sql_step(writer, "DELETE FROM blocks WHERE asset = ?", id, NULL, NULL, why));
    return sql_step(writer, "DELETE FROM assets WHERE id = ?", id, NULL, NULL, why);
}

status asset_store_discard(store *self, int64_t asset, fault *why) {
    return sql_transaction(&self->writer, delete_asset, &asset, why);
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
