#include "terrain/grid_codec.h"

#include "base/memory.h"
#include "terrain/zstd_frame.h"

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
    ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_hashLog, 6); /* the least: it finds runs, and little else */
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

void grid_codec_pack(grid_codec *codec, const uint8_t *data, const size_t *part_sizes, size_t part_count, buffer *out) {
    size_t total = 0, room = 0;
    for (size_t i = 0; i < part_count; i++) total += part_sizes[i], room += ZSTD_compressBound(part_sizes[i]);
    codec->frame.size = 0;
    ZSTD_outBuffer frame = {buffer_extend(&codec->frame, room), room, 0};
    ZSTD_inBuffer source = {data, 0, 0};
    ZSTD_CCtx_setPledgedSrcSize(codec->packer, total);
    for (size_t i = 0; i < part_count; i++) {
        source.size += part_sizes[i];
        ZSTD_EndDirective ending = i + 1 < part_count ? ZSTD_e_flush : ZSTD_e_end;
        /* With this much room, only memory can run out. */
        if (ZSTD_compressStream2(codec->packer, &frame, &source, ending) != 0) abort();
    }
    wire_write_blob(out, (bytes){frame.dst, frame.pos});
}

void grid_codec_unpack(grid_codec *codec, wire_reader *in, uint8_t *out, size_t size) {
    bytes frame = wire_read_blob(in, in->rest.size);
    if (!zstd_frame_is_single(frame) || ZSTD_decompressDCtx(codec->unpacker, out, size, frame.data, frame.size) != size)
        in->failed = true;
}

/* Values outside the grid are taken to equal the first one, which is written apart. */
static void predict(grid source, uint32_t *restrict errors) {
    for (size_t y = 0; y < source.height; y++, errors += source.width) {
        const uint32_t *row = grid_row(source, y);
        if (y == 0) {
            errors[0] = 0;
            for (size_t x = 1; x < source.width; x++) errors[x] = grid_zigzag(row[x] - row[x - 1]);
            continue;
        }
        const uint32_t *below = row - source.stride;
        errors[0] = grid_zigzag(row[0] - below[0]);
        for (size_t x = 1; x < source.width; x++)
            errors[x] = grid_zigzag(row[x] - row[x - 1] - below[x] + below[x - 1]);
    }
}

static void reconstruct(const uint32_t *restrict errors, uint32_t first, grid target) {
    for (size_t y = 0; y < target.height; y++, errors += target.width) {
        uint32_t *row = grid_row(target, y);
        const uint32_t *below = y ? row - target.stride : NULL;
        uint32_t rise = y ? 0 : first;
        for (size_t x = 0; x < target.width; x++) {
            rise += grid_unzigzag(errors[x]);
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
        grid_codec_pack(codec, plane, &count, 1, out);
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
        grid_codec_unpack(codec, in, plane, count);
        if (in->failed) return;
        for (size_t i = 0; i < count; i++) errors[i] |= (uint32_t)plane[i] << (8 * p);
    }
    reconstruct(errors, (uint32_t)first, target);
}
