#include "history/stroke_spool.h"

#include "base/file.h"
#include "base/memory.h"

/* Its pieces are its parts, and then its description. */
typedef struct spooled_asset {
    asset_hash hash;
    size_t first_piece;
    asset_description described;
} spooled_asset;

struct stroke_spool {
    store *file;
    open_file *scratch; /* made when first needed */
    struct {
        uint64_t *items; /* where each piece begins, and then where the next one will */
        size_t count, capacity;
    } offsets;
    struct {
        spooled_asset *items;
        size_t count, capacity;
    } assets;
};

typedef struct spooling {
    stroke_spool *spool;
    grid_codec *codec;
    spooled_asset asset;
} spooling;

stroke_spool *stroke_spool_create(store *file) {
    stroke_spool *self = memory_alloc(1, sizeof *self);
    self->file = file;
    ARRAY_PUSH(&self->offsets, 0);
    return self;
}

void stroke_spool_destroy(stroke_spool *self) {
    if (!self) return;
    if (self->scratch) file_close(self->scratch);
    free(self->offsets.items);
    free(self->assets.items);
    free(self);
}

static status add_piece(stroke_spool *self, bytes piece, fault *why) {
    uint64_t end = self->offsets.items[self->offsets.count - 1];
    if (!self->scratch) {
        SCOPED_MEMORY char *beside = store_path(self->file);
        TRY(file_open_scratch(beside, &self->scratch, why));
    }
    TRY(file_write_at(self->scratch, end, piece.data, piece.size, why));
    ARRAY_PUSH(&self->offsets, end + piece.size);
    return STATUS_OK;
}

static status add_page(void *context, stroke_place place, int32_t *mm, fault *why) {
    spooling *self = context;
    SCOPED(buffer) part = {0}, content = {0};
    stroke_asset_encode_page(self->codec, place, mm, &part, &content);
    blob_hash_add(&self->asset.hash, buffer_bytes(&content));
    plane_set_add(&self->asset.described.planes, place.plane_index);
    self->asset.described.part_count++;
    return add_piece(self->spool, buffer_bytes(&part), why);
}

status stroke_spool_add_layer(stroke_spool *self, const brushwork *strokes, const object *brushed, asset_hash *hash,
                              fault *why) {
    spooling job = {
        self, grid_codec_create(), {.first_piece = self->offsets.count - 1, .described.kind = ASSET_STROKES}};
    status result = stroke_layer_walk(strokes, brushed, add_page, &job, why);
    grid_codec_destroy(job.codec);
    if (result != STATUS_OK || !job.asset.described.part_count) return result;
    SCOPED(buffer) description = {0};
    asset_description_write(&description, &job.asset.described);
    blob_hash_add(&job.asset.hash, buffer_bytes(&description));
    TRY(add_piece(self, buffer_bytes(&description), why));
    ARRAY_PUSH(&self->assets, job.asset);
    *hash = job.asset.hash;
    return STATUS_OK;
}

status stroke_spool_read(const stroke_spool *self, bytes hash, uint64_t part, buffer *out, fault *why) {
    for (size_t i = 0; i < self->assets.count; i++) {
        const spooled_asset *each = &self->assets.items[i];
        if (!bytes_equal(hash, (bytes){each->hash.bytes, sizeof each->hash}) || part > each->described.part_count)
            continue;
        const uint64_t *start =
            &self->offsets.items[each->first_piece + (part ? part - 1 : each->described.part_count)];
        size_t size = (size_t)(start[1] - start[0]);
        return file_read_at(self->scratch, *start, buffer_extend(out, size), size, why);
    }
    return FAIL(why, STATUS_NOT_FOUND, "the export has no such brushwork");
}
