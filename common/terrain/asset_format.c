#include "terrain/asset_format.h"

#include "base/numbers.h"

#include <string.h>

static uint64_t blocks_along(int32_t side) {
    return (uint64_t)(side + BLOCK_SIDE - 1) / BLOCK_SIDE;
}

void asset_description_write(buffer *out, const asset_description *self) {
    wire_write_unsigned(out, self->kind);
    wire_write_unsigned(out, self->part_count);
    if (self->kind == ASSET_TEXTURE) buffer_append(out, self->mean_rgb, sizeof self->mean_rgb);
}

bool asset_description_read(bytes encoded, asset_description *out) {
    wire_reader in = wire_open(encoded);
    *out = (asset_description){.kind = (asset_kind)wire_read_unsigned(&in, ASSET_KIND_COUNT - 1)};
    if (out->kind == ASSET_RASTER) {
        raster_description raster;
        if (!raster_description_read(encoded, &raster)) return false;
        out->raster = raster.info;
        out->part_count = blocks_along(raster.info.width) * blocks_along(raster.info.height) *
                          (uint64_t)raster_channel_count(raster.info.layout);
        return true;
    }
    out->part_count =
        wire_read_unsigned(&in, out->kind == ASSET_TEXTURE ? TEXTURE_MAX_BYTES / ASSET_PART_BYTES : UINT32_MAX);
    bytes mean = wire_read_raw(&in, out->kind == ASSET_TEXTURE ? sizeof out->mean_rgb : 0);
    if (mean.size) memcpy(out->mean_rgb, mean.data, mean.size);
    return wire_finish(&in) && out->part_count > 0;
}

rect asset_raster_part(const raster_info *info, uint64_t part, int32_t *channel) {
    uint64_t columns = blocks_along(info->width), channels = (uint64_t)raster_channel_count(info->layout);
    int32_t x = (int32_t)(part % columns) * BLOCK_SIDE, y = (int32_t)(part / columns / channels) * BLOCK_SIDE;
    *channel = (int32_t)(part / columns % channels);
    return (rect){x, y, MIN(x + BLOCK_SIDE, info->width), MIN(y + BLOCK_SIDE, info->height)};
}

uint64_t asset_part_place(const asset_description *self, uint64_t part) {
    if (self->kind != ASSET_RASTER) return part;
    int32_t channel;
    rect samples = asset_raster_part(&self->raster, part, &channel);
    return raster_block_place(channel, 0, samples.x0 / BLOCK_SIDE, samples.y0 / BLOCK_SIDE);
}
