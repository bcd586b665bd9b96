#include "terrain/grid_codec.h"

#include "base/memory.h"

#include <string.h>
#include <zstd.h>

enum { MAX_PLANES = 4 };

struct grid_codec {
    ZSTD_CCtx *packer;
    ZSTD_DCtx *unpacker;
    uint32_t *errors;
    size_t error_capacity;
    buffer plane, frame;
};

grid_codec *grid_codec_create(void) {
    grid_codec *codec = memory_alloc(1, sizeof *codec);
    codec->packer = ZSTD_createCCtx();
    codec->unpacker = ZSTD_createDCtx();
    if (!codec->packer || !codec->unpacker) abort();
    /* Prediction errors are close to noise, where a short match costs more bits than the bytes it replaces. */
    ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_minMatch, 7);
    ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_contentSizeFlag, 0);
    return codec;
}

void grid_codec_destroy(grid_codec *codec) {
    if (!codec) return;
    ZSTD_freeCCtx(codec->packer);
    ZSTD_freeDCtx(codec->unpacker);
    buffer_free(&codec->plane);
    buffer_free(&codec->frame);
    free(codec->errors);
    free(codec);
}

static void reserve(grid_codec *codec, size_t count) {
    codec->errors = memory_grow(codec->errors, &codec->error_capacity, count + 1, sizeof *codec->errors);
    codec->plane.size = 0;
    buffer_extend(&codec->plane, count);
}

static uint32_t zigzag(uint32_t value) {
    return value << 1 ^ (0 - (value >> 31));
}

static uint32_t unzigzag(uint32_t value) {
    return value >> 1 ^ (0 - (value & 1));
}

/* Values outside the grid are taken to equal the first one, which is written apart. */
static void predict(grid source, uint32_t *restrict errors) {
    for (size_t y = 0; y < source.height; y++, errors += source.width) {
        const uint32_t *row = (const uint32_t *)source.values + y * source.stride;
        if (y == 0) {
            errors[0] = 0;
            for (size_t x = 1; x < source.width; x++) errors[x] = zigzag(row[x] - row[x - 1]);
            continue;
        }
        const uint32_t *below = row - source.stride;
        errors[0] = zigzag(row[0] - below[0]);
        for (size_t x = 1; x < source.width; x++) errors[x] = zigzag(row[x] - row[x - 1] - below[x] + below[x - 1]);
    }
}

static void reconstruct(const uint32_t *restrict errors, uint32_t first, grid target) {
    for (size_t y = 0; y < target.height; y++, errors += target.width) {
        uint32_t *row = (uint32_t *)target.values + y * target.stride;
        const uint32_t *below = y ? row - target.stride : NULL;
        uint32_t rise = y ? 0 : first;
        for (size_t x = 0; x < target.width; x++) {
            rise += unzigzag(errors[x]);
            row[x] = rise + (below ? below[x] : 0);
        }
    }
}

void grid_encode(grid_codec *codec, grid source, buffer *out) {
    size_t count = source.width * source.height;
    reserve(codec, count);
    predict(source, codec->errors);
    const uint32_t *restrict errors = codec->errors;
    uint8_t *restrict plane = codec->plane.data;

    uint32_t bits = 0;
    for (size_t i = 0; i < count; i++) bits |= errors[i];
    unsigned planes = 0;
    while (planes < MAX_PLANES && bits >> (8 * planes)) planes++;

    wire_write_signed(out, source.values[0]);
    wire_write_unsigned(out, planes);
    for (unsigned p = 0; p < planes; p++) {
        for (size_t i = 0; i < count; i++) plane[i] = (uint8_t)(errors[i] >> (8 * p));
        size_t room = ZSTD_compressBound(count);
        codec->frame.size = 0;
        size_t size = ZSTD_compress2(codec->packer, buffer_extend(&codec->frame, room), room, plane, count);
        if (ZSTD_isError(size)) abort(); /* with this much room, only memory can run out */
        wire_write_blob(out, (bytes){codec->frame.data, size});
    }
}

void grid_decode(grid_codec *codec, wire_reader *in, grid target) {
    size_t count = target.width * target.height;
    reserve(codec, count);
    uint32_t *restrict errors = memset(codec->errors, 0, count * sizeof *codec->errors);
    uint8_t *restrict plane = codec->plane.data;

    int64_t first = wire_read_range(in, INT32_MIN, INT32_MAX);
    uint64_t planes = wire_read_unsigned(in, MAX_PLANES);
    for (unsigned p = 0; p < planes; p++) {
        bytes frame = wire_read_blob(in, ZSTD_compressBound(count));
        if (in->failed || ZSTD_decompressDCtx(codec->unpacker, plane, count, frame.data, frame.size) != count) {
            in->failed = true;
            return;
        }
        for (size_t i = 0; i < count; i++) errors[i] |= (uint32_t)plane[i] << (8 * p);
    }
    reconstruct(errors, (uint32_t)first, target);
}
