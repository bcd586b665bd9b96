#include "world/raster_upload.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "world/raster_builder.h"

#include <math.h>
#include <string.h>

struct raster_upload {
    raster_builder *builder;
    grid_codec *codec;
    int32_t width, height, x, y; /* where the next block starts */
    float *band;
    float block[BLOCK_SIDE * BLOCK_SIDE];
};

status raster_upload_begin(store *file, bytes description, raster_upload **out, fault *why) {
    raster_description described;
    if (!raster_description_read(description, &described)) {
        return FAIL(why, STATUS_MALFORMED, "the raster's size, scale or place is impossible");
    }
    int32_t width = described.info.width, height = described.info.height;
    if ((int64_t)width * height > RASTER_MAX_SAMPLES)
        return FAIL(why, STATUS_LIMIT, "the raster has too many samples; split it");
    raster_builder *builder = NULL;
    TRY(raster_builder_create(file, &described, &builder, why));
    raster_upload *self = *out = memory_alloc(1, sizeof *self);
    self->builder = builder;
    self->codec = grid_codec_create();
    self->width = width;
    self->height = height;
    self->band = memory_alloc((size_t)width * BLOCK_SIDE, sizeof *self->band);
    return STATUS_OK;
}

status raster_upload_add_block(raster_upload *self, bytes block, asset_hash *hash, fault *why) {
    size_t width = (size_t)MIN(BLOCK_SIDE, self->width - self->x),
           height = (size_t)MIN(BLOCK_SIDE, self->height - self->y);
    for (size_t i = 0; !block.size && i < COUNT_OF(self->block); i++) self->block[i] = NAN;
    if (block.size && !raster_block_decode(self->codec, block, width, height, self->block)) {
        return FAIL(why, STATUS_MALFORMED, "a block of the raster is malformed");
    }
    for (size_t y = 0; y < height; y++) {
        memcpy(self->band + y * (size_t)self->width + self->x, self->block + y * BLOCK_SIDE,
               width * sizeof *self->band);
    }
    self->x += BLOCK_SIDE;
    if (self->x < self->width) return STATUS_OK;

    for (size_t y = 0; y < height; y++)
        TRY(raster_builder_add_row(self->builder, self->band + y * (size_t)self->width, why));
    self->x = 0;
    self->y += BLOCK_SIDE;
    return self->y < self->height ? STATUS_OK : raster_builder_finish(self->builder, hash, why);
}

void raster_upload_destroy(raster_upload *self) {
    if (!self) return;
    raster_builder_destroy(self->builder);
    grid_codec_destroy(self->codec);
    free(self->band);
    free(self);
}
