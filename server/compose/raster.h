/* Reads stored rasters through one bounded cache of decoded blocks. Any thread. */
#pragma once

#include "mission/mission.h"
#include "store/damage.h"
#include "terrain/page_key.h"
#include "terrain/raster_format.h"

typedef struct block_cache block_cache;

/* A plain value; copy it freely while the cache lives. All zero for none. */
typedef struct raster {
    block_cache *blocks;
    int64_t asset;
    raster_info info;
    int32_t channel;
    area span; /* where its first and last samples lie on its stamp, in fractions from the north-west; all 0 if it spans
                  it */
    bool deterraced; /* read it with its steps smoothed */
} raster;

enum { RASTER_READER_SLOTS = 16 };

/* One thread's way in. It keeps the blocks that it last used at hand, which spares small reads the cache's lock. Starts
 * as {0} with a codec. */
typedef struct raster_reader {
    grid_codec *codec;
    struct {
        uint64_t id;
        float *samples;
        damage_place lack;
    } recent[RASTER_READER_SLOTS];
    damage_place lack; /* the first block that it could not read, until its owner empties this */
} raster_reader;

block_cache *block_cache_create(store *file, size_t budget_bytes);
void block_cache_destroy(block_cache *self);
store *block_cache_store(const block_cache *self);

/* `out->crs` points into `storage`, which is the caller's to free. */
status raster_describe(store *file, const asset_hash *hash, buffer *storage, raster_description *out, fault *why);
status raster_open(block_cache *blocks, const asset_hash *hash, raster *out, fault *why);

/* Copies the columns and rows of `window` at `level` to `out`. Outside the
 * raster, the edge repeats. A block that cannot be read counts as no data, so that the rest of the world is still
 * served. The store and the reader note it, and it is tried again after the reader's next rest. */
void raster_read(const raster *self, int32_t level, rect window, raster_reader *reader, float *out);

/* The same for a photograph, in which what cannot be read is transparent. */
static inline void raster_read_photo(const raster *self, int32_t level, rect window, raster_reader *reader,
                                     void *pixels) {
    raster_read(self, level, window, reader, pixels);
}

/* Lets go of the blocks at hand. */
void raster_reader_rest(raster_reader *self);
