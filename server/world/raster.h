/* Reads stored rasters through one bounded cache of decoded blocks. Any thread. */
#pragma once

#include "mission/mission.h"
#include "store/store.h"
#include "terrain/page_key.h"
#include "world/raster_format.h"

typedef struct block_cache block_cache;

/* A plain value; copy it freely while the cache lives. */
typedef struct raster {
    block_cache *blocks;
    int64_t asset;
    raster_info info;
} raster;

block_cache *block_cache_create(store *file, size_t budget_bytes);
void block_cache_destroy(block_cache *self);

status raster_open(block_cache *blocks, const asset_hash *hash, raster *out, fault *why);

/* Copies the columns and rows of `window` at `level` to `out`. Outside the raster, the edge repeats. A block that
 * cannot be read is logged with its place and counts as no data, so that the rest of the world is still served. */
void raster_read(const raster *self, int32_t level, rect window, grid_codec *codec, float *out);
