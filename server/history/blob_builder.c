#include "history/blob_builder.h"

#include "base/memory.h"
#include "store/asset_store.h"

#include <sodium.h>

enum { BATCH_PARTS = 64 }; /* each batch waits for the disk once */

struct blob_builder {
    store *file;
    int64_t asset;
    bool finished;
    uint64_t part_count;
    buffer batch[BATCH_PARTS];
    size_t batch_count;
    asset_hash chain;
};

status blob_builder_create(store *file, blob_builder **out, fault *why) {
    int64_t asset;
    if (sodium_init() < 0) abort();
    TRY(asset_store_begin(file, &asset, why));
    *out = memory_alloc(1, sizeof **out);
    (*out)->file = file;
    (*out)->asset = asset;
    return STATUS_OK;
}

void blob_builder_destroy(blob_builder *self) {
    if (!self) return;
    if (!self->finished) asset_store_discard(self->file, self->asset, &(fault){{0}}); /* or it is swept later */
    for (size_t i = 0; i < BATCH_PARTS; i++) buffer_free(&self->batch[i]);
    free(self);
}

/* Each piece is hashed with the hash so far as its key, so where the pieces are cut counts too. */
void blob_hash_add(asset_hash *chain, bytes piece) {
    asset_hash next;
    crypto_generichash(next.bytes, sizeof next.bytes, piece.data, piece.size, chain->bytes, sizeof chain->bytes);
    *chain = next;
}

static status store_batch(blob_builder *self, fault *why) {
    stored_block blocks[BATCH_PARTS];
    size_t count = self->batch_count;
    for (size_t i = 0; i < count; i++)
        blocks[i] = (stored_block){self->part_count - count + i, buffer_bytes(&self->batch[i])};
    self->batch_count = 0;
    return asset_store_put_blocks(self->file, self->asset, blocks, count, why);
}

status blob_builder_add_part(blob_builder *self, bytes part, bytes content, fault *why) {
    blob_hash_add(&self->chain, content);
    buffer *copy = &self->batch[self->batch_count++];
    copy->size = 0;
    buffer_append(copy, part.data, part.size);
    self->part_count++;
    return self->batch_count == BATCH_PARTS ? store_batch(self, why) : STATUS_OK;
}

status blob_builder_finish(blob_builder *self, asset_description described, asset_hash *hash, fault *why) {
    if (!self->part_count) return STATUS_OK;
    TRY(store_batch(self, why));
    SCOPED(buffer) encoded = {0};
    described.part_count = self->part_count;
    asset_description_write(&encoded, &described);
    blob_hash_add(&self->chain, buffer_bytes(&encoded));
    *hash = self->chain;
    status result = asset_store_finish(self->file, self->asset, (bytes){hash->bytes, sizeof hash->bytes},
                                       buffer_bytes(&encoded), why);
    self->finished = result == STATUS_OK;
    return result;
}
