#include "history/photo_builder.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "history/blob_builder.h"
#include "store/asset_store.h"
#include "terrain/photo_block.h"

#include <sodium.h>
#include <string.h>

enum { BATCH_BLOCKS = 1024, HALF = BLOCK_SIDE / 2 };

typedef photo_pixel pixel_block[BLOCK_SIDE * BLOCK_SIDE];

struct photo_builder {
    store *file;
    int64_t asset;
    bool finished;
    int32_t width, height, level_count, column, row; /* of the next part */
    buffer description;
    asset_hash chain;
    grid_codec *codec;
    pixel_block *bands[RASTER_MAX_LEVELS]; /* the row of blocks that each level is filling; one block for the finest */
    stored_block batch[BATCH_BLOCKS];
    size_t batch_count;
    buffer batch_bytes;
};

static int32_t blocks_along(int32_t side, int32_t level) {
    return (photo_level_side(side, level) - 1) / BLOCK_SIDE + 1;
}

status photo_builder_create(store *file, const raster_description *described, photo_builder **out, fault *why) {
    int64_t asset;
    if (sodium_init() < 0) abort();
    TRY(asset_store_begin(file, &asset, why));
    photo_builder *self = *out = memory_alloc(1, sizeof *self);
    self->file = file, self->asset = asset;
    self->width = described->info.width, self->height = described->info.height;
    self->level_count = photo_level_count(self->width, self->height);
    self->codec = grid_codec_create();
    raster_description_write(&self->description, described);
    for (int32_t level = 0; level < self->level_count; level++)
        self->bands[level] = memory_alloc(level ? (size_t)blocks_along(self->width, level) : 1, sizeof(pixel_block));
    return STATUS_OK;
}

void photo_builder_destroy(photo_builder *self) {
    if (!self) return;
    if (!self->finished) asset_store_discard(self->file, self->asset, &(fault){{0}}); /* or it is swept later */
    for (int32_t level = 0; level < self->level_count; level++) free(self->bands[level]);
    grid_codec_destroy(self->codec);
    buffer_free(&self->description);
    buffer_free(&self->batch_bytes);
    free(self);
}

static status store_batch(photo_builder *self, fault *why) {
    size_t count = self->batch_count;
    for (size_t i = 0, at = 0; i < count; at += self->batch[i++].data.size)
        self->batch[i].data.data = self->batch_bytes.data + at;
    self->batch_count = self->batch_bytes.size = 0;
    return asset_store_put_blocks(self->file, self->asset, self->batch, count, why);
}

/* The mean of two by two pixels, with colours weighed by their alpha. `size` is how much of `fine` lies within the
 * photograph, and the last column and row stand in for those past it. */
static void halve(const photo_pixel *fine, rect size, photo_pixel *coarse) {
    for (int32_t y = 0; y < size.y1; y += 2) {
        for (int32_t x = 0; x < size.x1; x += 2) {
            const photo_pixel *first = fine + y * BLOCK_SIDE + x;
            int32_t east = x + 1 < size.x1, south = y + 1 < size.y1 ? BLOCK_SIDE : 0;
            const uint8_t *a = first[0], *b = first[east], *c = first[south], *d = first[south + east];
            uint8_t *mean = coarse[y / 2 * BLOCK_SIDE + x / 2];
            int32_t weight = a[3] + b[3] + c[3] + d[3];
            for (int i = 0; i < 3 && weight; i++) {
                int32_t sum = a[i] * a[3] + b[i] * b[3] + c[i] * c[3] + d[i] * d[3];
                /* Halves go up and down in turn, or each level would be brighter than the last. */
                mean[i] = (uint8_t)((sum + weight / 2 - ((x ^ y) >> 1 & 1)) / weight);
            }
            mean[3] = (uint8_t)((weight + 2) / 4);
        }
    }
}

/* Takes the block whose bytes end the batch from `start` on, and passes on all that it completes. */
static status add_block(photo_builder *self, int32_t level, photo_pixel *pixels, size_t start, fault *why) {
    int32_t column = self->column >> level, row = self->row >> level;
    if (self->batch_bytes.size > start)
        self->batch[self->batch_count++] =
            (stored_block){raster_block_place(0, level, column, row), {NULL, self->batch_bytes.size - start}};
    if (self->batch_count == BATCH_BLOCKS || self->batch_bytes.size >= PHOTO_BATCH_BYTES) TRY(store_batch(self, why));
    if (level + 1 == self->level_count) return STATUS_OK;

    photo_pixel *coarse = self->bands[level + 1][column / 2];
    if (column % 2 == 0 && row % 2 == 0) memset(coarse, 0, sizeof(pixel_block));
    halve(pixels,
          (rect){0, 0, MIN(BLOCK_SIDE, photo_level_side(self->width, level) - column * BLOCK_SIDE),
                 MIN(BLOCK_SIDE, photo_level_side(self->height, level) - row * BLOCK_SIDE)},
          coarse + row % 2 * HALF * BLOCK_SIDE + column % 2 * HALF);
    bool is_complete = (column % 2 || column + 1 == blocks_along(self->width, level)) &&
                       (row % 2 || row + 1 == blocks_along(self->height, level));
    if (!is_complete) return STATUS_OK;
    start = self->batch_bytes.size;
    photo_block_encode(self->codec, coarse, &self->batch_bytes);
    return add_block(self, level + 1, coarse, start, why);
}

static status finish(photo_builder *self, asset_hash *hash, fault *why) {
    TRY(store_batch(self, why));
    blob_hash_add(&self->chain, buffer_bytes(&self->description));
    *hash = self->chain;
    TRY(asset_store_finish(self->file, self->asset, (bytes){hash->bytes, sizeof hash->bytes},
                           buffer_bytes(&self->description), why));
    self->finished = true;
    return STATUS_OK;
}

status photo_builder_add_part(photo_builder *self, bytes part, asset_hash *hash, fault *why) {
    if (!photo_block_decode(self->codec, part, *self->bands[0]))
        return FAIL(why, STATUS_MALFORMED, "a block of the photograph is malformed");
    blob_hash_add(&self->chain, part);
    size_t start = self->batch_bytes.size;
    buffer_append(&self->batch_bytes, part.data, part.size);
    TRY(add_block(self, 0, *self->bands[0], start, why));
    if (++self->column == blocks_along(self->width, 0)) self->column = 0, self->row++;
    return self->row == blocks_along(self->height, 0) ? finish(self, hash, why) : STATUS_OK;
}
