/* What all assets share, as they are stored, uploaded and fetched: a description, and a row of parts. */
#pragma once

#include "terrain/page_key.h"
#include "terrain/raster_format.h"

/* The numbers are stored: append only. */
typedef enum asset_kind {
    ASSET_RASTER,  /* its finest blocks: row by row, then channel by channel, then from the west */
    ASSET_TEXTURE, /* a WebP file, in pieces of ASSET_PART_BYTES */
    ASSET_STROKES, /* a brush layer's pages of level 0, each a key and a grid */
    ASSET_KIND_COUNT
} asset_kind;

typedef struct asset_description {
    asset_kind kind;
    uint64_t part_count;
    uint8_t mean_rgb[3]; /* ASSET_TEXTURE */
    raster_info raster;  /* ASSET_RASTER, which raster_description_write describes instead */
} asset_description;

void asset_description_write(buffer *out, const asset_description *self);

/* `encoded` may be hostile. */
bool asset_description_read(bytes encoded, asset_description *out);

/* Where the world file keeps a part, counted from 0. */
uint64_t asset_part_place(const asset_description *self, uint64_t part);

/* The channel and the samples that one part of a raster holds. */
rect asset_raster_part(const raster_info *info, uint64_t part, int32_t *channel);
