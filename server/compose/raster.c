#include "compose/raster.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "base/thread.h"
#include "compose/deterrace.h"
#include "store/asset_store.h"
#include "terrain/photo_block.h"

#include <math.h>
#include <string.h>

#define BLOCK_BYTES (sizeof(float) * BLOCK_SIDE * BLOCK_SIDE)

_Static_assert(sizeof(photo_pixel) == sizeof(float), "a photograph's pixels take the place of samples");

typedef struct cached_block {
    uint64_t id;
    float *samples; /* shared, so that eviction never pulls it from under a reader */
    list_node recent;
} cached_block;

struct block_cache {
    store *file;
    size_t max_blocks;
    mutex *lock;
    map by_id;
    list by_use;
};

block_cache *block_cache_create(store *file, size_t budget_bytes) {
    block_cache *self = memory_alloc(1, sizeof *self);
    *self = (block_cache){.file = file, .max_blocks = budget_bytes / BLOCK_BYTES, .lock = mutex_create()};
    return self;
}

static void free_block(void *item) {
    shared_release(((cached_block *)item)->samples);
    free(item);
}

void block_cache_destroy(block_cache *self) {
    map_free(&self->by_id, free_block);
    mutex_destroy(self->lock);
    free(self);
}

store *block_cache_store(const block_cache *self) {
    return self->file;
}

static status find(store *file, const asset_hash *hash, int64_t *asset, buffer *storage, raster_description *out,
                   fault *why) {
    status result = asset_store_find(file, (bytes){hash->bytes, sizeof hash->bytes}, asset, storage, why);
    if (result == STATUS_NOT_FOUND) return FAIL(why, result, "the world does not hold that file; upload it first");
    if (result != STATUS_OK || raster_description_read(buffer_bytes(storage), out)) return result;
    return FAIL(why, STATUS_DAMAGED, "the stored file is no raster, or its description is malformed");
}

status raster_describe(store *file, const asset_hash *hash, buffer *storage, raster_description *out, fault *why) {
    int64_t asset;
    return find(file, hash, &asset, storage, out, why);
}

status raster_open(block_cache *blocks, const asset_hash *hash, raster *out, fault *why) {
    SCOPED(buffer) storage = {0};
    raster_description described = {0};
    *out = (raster){.blocks = blocks};
    status result = find(blocks->file, hash, &out->asset, &storage, &described, why);
    out->info = described.info;
    return result;
}

static int32_t side_at(const raster *self, int32_t side, int32_t level) {
    return self->info.layout == LAYOUT_PHOTO ? photo_level_side(side, level) : raster_level_side(side, level);
}

static bool decode_block(const raster *self, grid_codec *codec, bytes stored, int32_t width, int32_t height,
                         void *out) {
    if (self->info.layout == LAYOUT_PHOTO) return photo_block_decode(codec, stored, out);
    return raster_block_decode(codec, stored, (size_t)width, (size_t)height, out);
}

static float *load_block(const raster *self, int32_t level, int32_t column, int32_t row, raster_reader *reader) {
    float *samples = shared_create(NULL, BLOCK_BYTES);
    int32_t width = MIN(BLOCK_SIDE, side_at(self, self->info.width, level) - column * BLOCK_SIDE);
    int32_t height = MIN(BLOCK_SIDE, side_at(self, self->info.height, level) - row * BLOCK_SIDE);
    SCOPED(buffer) stored = {0};
    uint64_t place = raster_block_place(self->channel, level, column, row);
    status result = asset_store_get_block(self->blocks->file, self->asset, place, &stored, &(fault){{0}});
    if (result == STATUS_OK && !decode_block(self, reader->codec, buffer_bytes(&stored), width, height, samples)) {
        store_note_damage(self->blocks->file,
                          &(damage){DAMAGE_BLOCK, (uint64_t)self->asset, place, {"it is malformed"}});
        result = STATUS_DAMAGED;
    }
    if (result != STATUS_OK && result != STATUS_NOT_FOUND)
        reader->lack = (damage_place){true, DAMAGE_BLOCK, (uint64_t)self->asset, place};
    float nothing = self->info.layout == LAYOUT_PHOTO ? 0 : NAN;
    for (size_t i = 0; result != STATUS_OK && i < BLOCK_SIDE * BLOCK_SIDE; i++) samples[i] = nothing;
    return samples;
}

/* Returns a reference to the cached samples, or NULL. With `loaded`, that becomes the entry unless there is one. */
static float *visit(block_cache *self, uint64_t id, float *loaded) {
    mutex_lock(self->lock);
    cached_block *block = map_get(&self->by_id, id);
    if (!block && loaded) {
        block = memory_alloc(1, sizeof *block);
        *block = (cached_block){.id = id, .samples = shared_retain(loaded)};
        map_put(&self->by_id, id, block);
    }
    float *samples = block ? shared_retain(block->samples) : NULL;
    if (block) list_append(&self->by_use, &block->recent, block);
    while (self->by_use.count > self->max_blocks) {
        const cached_block *oldest = list_take(&self->by_use);
        free_block(map_remove(&self->by_id, oldest->id));
    }
    mutex_unlock(self->lock);
    return samples;
}

static float *smooth_block(const raster *self, int32_t level, int32_t column, int32_t row, raster_reader *reader) {
    SCOPED_MEMORY deterrace_window *window = memory_alloc(1, sizeof *window);
    raster plain = *self;
    plain.deterraced = false;
    int32_t x = column * BLOCK_SIDE - DETERRACE_MARGIN, y = row * BLOCK_SIDE - DETERRACE_MARGIN;
    raster_read(&plain, level, (rect){x, y, x + DETERRACE_SIDE, y + DETERRACE_SIDE}, reader, window->given);
    bool has_coarse = level + 1 < raster_level_count(&self->info);
    rect above = {x / 2, y / 2, x / 2 + DETERRACE_COARSE_SIDE, y / 2 + DETERRACE_COARSE_SIDE};
    if (has_coarse) raster_read(self, level + 1, above, reader, window->coarse);
    float *samples = shared_create(NULL, BLOCK_BYTES);
    deterrace_block(window, level, has_coarse, samples);
    return samples;
}

/* The reader lacks nothing before. A block that lacks something stays out of the cache, since the disk may recover. */
static float *fetch_block(const raster *self, uint64_t id, int32_t level, int32_t column, int32_t row,
                          raster_reader *reader) {
    float *samples = visit(self->blocks, id, NULL);
    if (samples) return samples;
    float *made = (self->deterraced ? smooth_block : load_block)(self, level, column, row, reader);
    if (reader->lack.is_set) return made;
    samples = visit(self->blocks, id, made);
    shared_release(made);
    return samples;
}

/* Valid until the reader's next block. */
static const float *get_block(const raster *self, int32_t level, int32_t column, int32_t row, raster_reader *reader) {
    uint64_t id = (uint64_t)self->asset << 34 | (uint64_t)self->deterraced << 33 |
                  raster_block_place(self->channel, level, column, row);
    size_t slot = (id * 0x9e3779b97f4a7c15u >> 40) % RASTER_READER_SLOTS;
    if (reader->recent[slot].id != id) {
        damage_place earlier = {0};
        damage_place_gather(&earlier, &reader->lack);
        float *samples = fetch_block(self, id, level, column, row, reader);
        shared_release(reader->recent[slot].samples);
        reader->recent[slot].samples = samples;
        reader->recent[slot].id = id;
        reader->recent[slot].lack = reader->lack;
        reader->lack = earlier;
    }
    if (!reader->lack.is_set) reader->lack = reader->recent[slot].lack;
    return reader->recent[slot].samples;
}

void raster_reader_rest(raster_reader *self) {
    for (size_t i = 0; i < RASTER_READER_SLOTS; i++) shared_release(self->recent[i].samples);
    *self = (raster_reader){.codec = self->codec, .lack = self->lack};
}

/* `served` is the part of the window that this block answers for, and `own` the part of the raster that it holds. */
static void copy_block(const float *block, rect served, rect own, rect window, float *out) {
    for (int32_t y = served.y0; y < served.y1; y++) {
        const float *from = block + (clamp_integer(y, own.y0, own.y1 - 1) - own.y0) * BLOCK_SIDE;
        float *to = out + (y - window.y0) * (window.x1 - window.x0);
        int32_t x = served.x0;
        for (; x < MIN(own.x0, served.x1); x++) memcpy(to + (x - window.x0), from, sizeof *to);
        int32_t inside = MIN(own.x1, served.x1) - x;
        if (inside > 0) {
            memcpy(to + (x - window.x0), from + (x - own.x0), (size_t)inside * sizeof *to);
            x += inside;
        }
        for (; x < served.x1; x++) memcpy(to + (x - window.x0), from + (own.x1 - 1 - own.x0), sizeof *to);
    }
}

void raster_read(const raster *self, int32_t level, rect window, raster_reader *reader, float *out) {
    int32_t width = side_at(self, self->info.width, level), height = side_at(self, self->info.height, level);
    rect blocks = {(int32_t)clamp_integer(window.x0, 0, width - 1) / BLOCK_SIDE,
                   (int32_t)clamp_integer(window.y0, 0, height - 1) / BLOCK_SIDE,
                   (int32_t)clamp_integer(window.x1 - 1, 0, width - 1) / BLOCK_SIDE + 1,
                   (int32_t)clamp_integer(window.y1 - 1, 0, height - 1) / BLOCK_SIDE + 1};
    for (int32_t row = blocks.y0; row < blocks.y1; row++) {
        for (int32_t column = blocks.x0; column < blocks.x1; column++) {
            rect own = {column * BLOCK_SIDE, row * BLOCK_SIDE, MIN((column + 1) * BLOCK_SIDE, width),
                        MIN((row + 1) * BLOCK_SIDE, height)};
            rect served = {column == blocks.x0 ? window.x0 : own.x0, row == blocks.y0 ? window.y0 : own.y0,
                           column + 1 == blocks.x1 ? window.x1 : own.x1, row + 1 == blocks.y1 ? window.y1 : own.y1};
            copy_block(get_block(self, level, column, row, reader), served, own, window, out);
        }
    }
}
