#include "terrain/photo_block.h"

#include "base/numbers.h"
#include "terrain/channel_codec.h"
#include "terrain/raster_format.h"

#include <string.h>

/* Blocks are coded once more for each page, so they are kept with much less error than a page has. */
#define ERROR_SHARE 0.12f

_Static_assert((int)BLOCK_SIDE == PAGE_SIDE, "blocks and pages share their codecs");

int32_t photo_level_count(int32_t width, int32_t height) {
    int32_t count = 1;
    while (photo_level_side(MAX(width, height), count - 1) > 2) count++;
    return count;
}

void photo_block_encode(grid_codec *codec, const photo_pixel *pixels, buffer *out) {
    int32_t alphas[PAGE_SAMPLES], any = 0;
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) any |= alphas[i] = pixels[i][3];
    if (!any) return;
    channel_encode(codec, channel_part(alphas, WHOLE_PAGE), out);
    photo_codec_encode(pixels, ERROR_SHARE, out, NULL);
}

bool photo_block_decode(grid_codec *codec, bytes stored, photo_pixel *out) {
    if (!stored.size) return memset(out, 0, PAGE_SAMPLES * sizeof *out);
    int32_t alphas[PAGE_SAMPLES];
    wire_reader in = wire_open(stored);
    channel_decode(codec, &in, channel_part(alphas, WHOLE_PAGE));
    if (in.failed) return false;
    uint32_t all = 0;
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) all |= (uint32_t)alphas[i], out[i][3] = (uint8_t)alphas[i];
    return all <= UINT8_MAX && in.rest.size <= PHOTO_CODE_MAX_BYTES && photo_codec_decode(in.rest, out);
}
