#include "history/asset_upload.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "compose/raster_builder.h"
#include "history/blob_builder.h"
#include "history/photo_builder.h"
#include "store/capacity.h"

enum { PARTS_BETWEEN_LOOKS = 16 }; /* at the room for uploads */

struct asset_upload {
    store *file;
    asset_description described;
    uint64_t parts_taken;
    blob_builder *pieces;
    photo_builder *photo;
    raster_builder *raster;
    raster_band band;
};

/* A raster has a row of blocks on its way in, and one for each level, which together are twice as wide. */
size_t asset_upload_foresee_bytes(bytes description) {
    asset_description described;
    if (!asset_description_read(description, &described)) return 0;
    if (asset_form_of(&described) != ASSET_FORM_PYRAMID) return (size_t)described.part_count * ASSET_PART_BYTES;
    if (described.raster.layout == LAYOUT_PHOTO)
        return PHOTO_BATCH_BYTES + (size_t)described.raster.width * BLOCK_SIDE * 4;
    size_t row_length = (size_t)described.raster.width * (size_t)raster_channel_count(described.raster.layout);
    return 3 * row_length * BLOCK_SIDE * sizeof(float);
}

status asset_upload_begin(store *file, bytes description, asset_upload **out, fault *why) {
    asset_description described;
    raster_description raster;
    if (!asset_description_read(description, &described) || asset_form_of(&described) == ASSET_FORM_PAGES)
        return FAIL(why, STATUS_MALFORMED, "the file's size, scale or place is impossible");
    if (described.part_count > RASTER_MAX_SAMPLES / BLOCK_SIDE / BLOCK_SIDE + 2 * RASTER_MAX_SIDE / BLOCK_SIDE)
        return FAIL(why, STATUS_LIMIT, "the raster has too many samples; split it");
    TRY(store_check_upload_room(file, why));
    asset_upload made = {file, .described = described};
    if (!raster_description_read(description, &raster)) {
        TRY(blob_builder_create(file, &made.pieces, why));
    } else if (raster.info.layout == LAYOUT_PHOTO) {
        TRY(photo_builder_create(file, &raster, &made.photo, why));
    } else {
        TRY(raster_builder_create(file, &raster, &made.raster, why));
        raster_band_open(&made.band, &raster.info);
    }
    *out = memory_alloc(1, sizeof **out);
    **out = made;
    return STATUS_OK;
}

static status add_to_raster(asset_upload *self, bytes block, fault *why) {
    int32_t rows;
    if (!raster_band_put(&self->band, self->parts_taken, block, &rows))
        return FAIL(why, STATUS_MALFORMED, "a block of the raster is malformed");
    for (int32_t y = 0; y < rows; y++) TRY(raster_builder_add_row(self->raster, raster_band_row(&self->band, y), why));
    return STATUS_OK;
}

status asset_upload_add_block(asset_upload *self, bytes block, asset_hash *hash, fault *why) {
    if (self->pieces && (!block.size || block.size > ASSET_PART_BYTES))
        return FAIL(why, STATUS_MALFORMED, "a part of the file is malformed");
    if ((self->parts_taken + 1) % PARTS_BETWEEN_LOOKS == 0) TRY(store_check_upload_room(self->file, why));
    TRY(self->pieces  ? blob_builder_add_part(self->pieces, block, block, why)
        : self->photo ? photo_builder_add_part(self->photo, block, hash, why)
                      : add_to_raster(self, block, why));
    if (++self->parts_taken < self->described.part_count || self->photo) return STATUS_OK;
    return self->pieces ? blob_builder_finish(self->pieces, self->described, hash, why)
                        : raster_builder_finish(self->raster, hash, why);
}

void asset_upload_destroy(asset_upload *self) {
    if (!self) return;
    blob_builder_destroy(self->pieces);
    photo_builder_destroy(self->photo);
    raster_builder_destroy(self->raster);
    raster_band_close(&self->band);
    free(self);
}
