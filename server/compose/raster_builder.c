#include "compose/raster_builder.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "store/asset_store.h"

#include <assert.h>
#include <math.h>
#include <sodium.h>
#include <string.h>

typedef struct pyramid_level {
    int32_t width, height, rows_done;
    float *band; /* the last BLOCK_SIDE rows, as a ring */
} pyramid_level;

struct raster_builder {
    store *file;
    int64_t asset;
    bool finished;
    raster_description description;
    int32_t level_count, channel_count;
    pyramid_level levels[RASTER_MAX_CHANNELS][RASTER_MAX_LEVELS];
    float *sums, *weights;
    grid_codec *codec;
    crypto_generichash_state *hash;
};

status raster_builder_create(store *file, const raster_description *described, raster_builder **out, fault *why) {
    int32_t width = described->info.width, height = described->info.height;
    int64_t asset;
    TRY(asset_store_begin(file, &asset, why));
    raster_builder *self = *out = memory_alloc(1, sizeof *self);
    self->file = file;
    self->asset = asset;
    self->description = *described;
    self->description.crs = memory_copy_text(described->crs ? described->crs : "");
    self->description.names = memory_copy_text(described->names ? described->names : "");
    self->description.info.low = INFINITY;
    self->description.info.high = -INFINITY;
    self->level_count = raster_level_count(&described->info);
    self->channel_count = raster_channel_count(described->info.layout);
    for (int32_t i = 0; i < self->channel_count * self->level_count; i++) {
        int32_t k = i % self->level_count;
        pyramid_level *level = &self->levels[i / self->level_count][k];
        *level = (pyramid_level){.width = raster_level_side(width, k), .height = raster_level_side(height, k)};
        level->band = memory_alloc((size_t)level->width * BLOCK_SIDE, sizeof *level->band);
    }
    self->sums = memory_alloc((size_t)width, sizeof *self->sums);
    self->weights = memory_alloc((size_t)width, sizeof *self->weights);
    self->codec = grid_codec_create();
    self->hash = aligned_alloc(_Alignof(crypto_generichash_state), sizeof *self->hash);
    if (!self->hash || sodium_init() < 0) abort();
    crypto_generichash_init(self->hash, NULL, 0, ASSET_HASH_BYTES);
    return STATUS_OK;
}

void raster_builder_destroy(raster_builder *self) {
    if (!self) return;
    fault ignored; /* what cannot be removed now is swept at the next start */
    if (!self->finished) asset_store_discard(self->file, self->asset, &ignored);
    for (int32_t channel = 0; channel < self->channel_count; channel++) {
        for (int32_t k = 0; k < self->level_count; k++) free(self->levels[channel][k].band);
    }
    grid_codec_destroy(self->codec);
    free((char *)self->description.crs);
    free((char *)self->description.names);
    free(self->sums);
    free(self->weights);
    free(self->hash);
    free(self);
}

/* Rows past the edge repeat the edge. */
static float *row_of(const pyramid_level *level, int32_t row) {
    return level->band + clamp_integer(row, 0, level->height - 1) % BLOCK_SIDE * level->width;
}

static status store_band(raster_builder *self, int32_t channel, int32_t k, fault *why) {
    const pyramid_level *level = &self->levels[channel][k];
    int32_t block_row = (level->rows_done - 1) / BLOCK_SIDE, columns = (level->width + BLOCK_SIDE - 1) / BLOCK_SIDE;
    SCOPED_MEMORY stored_block *blocks = memory_alloc((size_t)columns, sizeof *blocks);
    SCOPED(buffer) packed = {0};
    size_t count = 0;
    for (int32_t column = 0; column < columns; column++) {
        size_t start = packed.size;
        raster_block_encode(self->codec, level->band + column * BLOCK_SIDE,
                            (size_t)MIN(BLOCK_SIDE, level->width - column * BLOCK_SIDE),
                            (size_t)(level->rows_done - block_row * BLOCK_SIDE), (size_t)level->width, &packed);
        if (packed.size == start) continue;
        blocks[count++] =
            (stored_block){raster_block_place(channel, k, column, block_row), {NULL, packed.size - start}};
    }
    for (size_t i = 0, at = 0; i < count; at += blocks[i++].data.size) blocks[i].data.data = packed.data + at;
    return asset_store_put_blocks(self->file, self->asset, blocks, count, why);
}

/* A 1-2-1 tent each way, over the samples that have data. A coarse sample has data where half its weight has. */
static void reduce_row(raster_builder *self, const pyramid_level *fine, pyramid_level *coarse) {
    int32_t centre = 2 * coarse->rows_done;
    const float *north = row_of(fine, centre - 1), *middle = row_of(fine, centre), *south = row_of(fine, centre + 1);
    float *restrict sums = self->sums, *restrict weights = self->weights;
    for (int32_t x = 0; x < fine->width; x++) {
        float a = north[x], b = middle[x], c = south[x];
        sums[x] = (a == a ? a : 0) + (c == c ? c : 0) + 2 * (b == b ? b : 0);
        weights[x] = (float)((a == a) + (c == c) + 2 * (b == b));
    }
    float *out = row_of(coarse, coarse->rows_done);
    for (int32_t x = 0, last = fine->width - 1; x < coarse->width; x++) {
        int32_t west = MAX(2 * x - 1, 0), here = MIN(2 * x, last), east = MIN(2 * x + 1, last);
        float weight = weights[west] + weights[east] + 2 * weights[here];
        out[x] = weight >= 8 ? (sums[west] + sums[east] + 2 * sums[here]) / weight : NAN;
    }
}

/* The value with the most weight under the same tent. The centre wins a tie. */
static void reduce_row_by_majority(const pyramid_level *fine, pyramid_level *coarse) {
    static const int around[9][3] = {{0, 0, 4},   {-1, 0, 2}, {1, 0, 2},  {0, -1, 2}, {0, 1, 2},
                                     {-1, -1, 1}, {1, -1, 1}, {-1, 1, 1}, {1, 1, 1}};
    float *out = row_of(coarse, coarse->rows_done), values[9];
    for (int32_t x = 0; x < coarse->width; x++) {
        for (int i = 0; i < 9; i++)
            values[i] = row_of(fine, 2 * coarse->rows_done +
                                         around[i][1])[clamp_integer(2 * x + around[i][0], 0, fine->width - 1)];
        out[x] = values[0];
        for (int i = 0, most = 0; i < 9 && most < 8; i++) {
            int votes = 0;
            for (int other = 0; other < 9; other++) votes += values[other] == values[i] ? around[other][2] : 0;
            if (votes > most && values[i] != INDEX_NONE) most = votes, out[x] = values[i];
        }
    }
}

static void reduce_row_of_cells(const pyramid_level *fine, pyramid_level *coarse) {
    const float *north = row_of(fine, 2 * coarse->rows_done), *south = row_of(fine, 2 * coarse->rows_done + 1);
    float *out = row_of(coarse, coarse->rows_done);
    for (int32_t x = 0, last = fine->width - 1; x < coarse->width; x++) {
        int32_t west = MIN(2 * x, last), east = MIN(2 * x + 1, last);
        out[x] = north[west] == 1 && north[east] == 1 && south[west] == 1 && south[east] == 1 ? 1.0f : 0.0f;
    }
}

/* Takes the row that was just written into level k's band, and passes on all that it completes. */
static status advance(raster_builder *self, int32_t channel, int32_t k, fault *why) {
    pyramid_level *level = &self->levels[channel][k];
    raster_filter filter = raster_channel_filter(self->description.info.layout, channel);
    level->rows_done++;
    bool complete = level->rows_done == level->height;
    if (complete || level->rows_done % BLOCK_SIDE == 0) TRY(store_band(self, channel, k, why));
    if (k + 1 == self->level_count) return STATUS_OK;

    pyramid_level *coarse = level + 1;
    while (coarse->rows_done < coarse->height && (complete || 2 * coarse->rows_done + 1 < level->rows_done)) {
        if (filter == FILTER_TENT)
            reduce_row(self, level, coarse);
        else if (filter == FILTER_MAJORITY)
            reduce_row_by_majority(level, coarse);
        else
            reduce_row_of_cells(level, coarse);
        TRY(advance(self, channel, k + 1, why));
    }
    return STATUS_OK;
}

static status add_channel_row(raster_builder *self, int32_t channel, const float *samples, fault *why) {
    pyramid_level *finest = &self->levels[channel][0];
    assert(finest->rows_done < finest->height);
    float *row = row_of(finest, finest->rows_done);
    /* One NaN and one zero, so that equal content has equal bits. */
    for (int32_t x = 0; x < finest->width; x++)
        row[x] = fabsf(samples[x]) < RASTER_LARGEST_SAMPLE ? samples[x] + 0.0f : NAN;
    if (!channel) raster_widen_range(&self->description.info, row);
    crypto_generichash_update(self->hash, (const uint8_t *)row, (size_t)finest->width * sizeof *row);
    return advance(self, channel, 0, why);
}

status raster_builder_add_row(raster_builder *self, const float *samples, fault *why) {
    for (int32_t channel = 0; channel < self->channel_count; channel++)
        TRY(add_channel_row(self, channel, samples + channel * self->description.info.width, why));
    return STATUS_OK;
}

status raster_builder_finish(raster_builder *self, asset_hash *hash, fault *why) {
    const raster_info *info = &self->description.info;
    assert(self->levels[0][0].rows_done == info->height);
    if (info->low > info->high)
        return FAIL(why, STATUS_INVALID, "the raster holds no heights: every sample is missing");
    SCOPED(buffer) description = {0};
    raster_description_write(&description, &self->description);
    crypto_generichash_update(self->hash, description.data, description.size);
    if (!asset_hash_is_set(hash)) crypto_generichash_final(self->hash, hash->bytes, sizeof hash->bytes);
    TRY(asset_store_finish(self->file, self->asset, (bytes){hash->bytes, sizeof hash->bytes},
                           buffer_bytes(&description), why));
    self->finished = true;
    return STATUS_OK;
}
