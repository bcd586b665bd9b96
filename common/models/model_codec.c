#include "models/model_codec.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "base/wire.h"
#include "terrain/zstd_frame.h"

#include <assert.h>
#include <math.h>
#include <string.h>
#include <webp/decode.h>
#include <zstd.h>

#define SIGNATURE "TRNMODEL"
enum { SIGNATURE_BYTES = sizeof SIGNATURE - 1, VERSION = 1, ZSTD_LEVEL = 9 };
enum { MAX_INDICES = 2 * 3 * MODEL_MAX_TRIANGLES, MAX_PARTS = MODEL_MAX_FINISHES * TERRANE_MODEL_MAX_LEVELS };

/* The 32-bit words of a packed vertex. */
enum { WORD_POSITION, WORD_UV = 3, WORD_NORMAL = 5, WORD_COLOR, WORD_WIND, VERTEX_WORDS };

typedef struct model_counts {
    size_t vertices, indices;
} model_counts;

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint32_t word_of(const uint8_t four[4]) {
    return four[0] | (uint32_t)four[1] << 8 | (uint32_t)four[2] << 16 | (uint32_t)four[3] << 24;
}

static void pack_vertex(const terrane_vertex *in, uint32_t out[VERTEX_WORDS]) {
    out[WORD_NORMAL] = 0;
    for (int axis = 0; axis < 3; axis++) {
        out[WORD_POSITION + axis] = bits_of(in->position[axis]);
        out[WORD_NORMAL] |= (uint32_t)lroundf(in->normal[axis] * 511 + 512) << 10 * axis;
    }
    for (int axis = 0; axis < 2; axis++) out[WORD_UV + axis] = bits_of(in->uv[axis]);
    out[WORD_COLOR] = word_of(in->color);
    out[WORD_WIND] = in->wind | (uint32_t)in->flutter << 8;
}

static bool unpack_vertex(const uint32_t in[VERTEX_WORDS], terrane_vertex *out) {
    *out = (terrane_vertex){.uv = {float_of(in[WORD_UV]), float_of(in[WORD_UV + 1])},
                            .wind = (uint8_t)in[WORD_WIND],
                            .flutter = (uint8_t)(in[WORD_WIND] >> 8)};
    bool is_valid = isfinite(out->uv[0]) && isfinite(out->uv[1]);
    float squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        out->position[axis] = float_of(in[WORD_POSITION + axis]);
        is_valid &= fabsf(out->position[axis]) <= MODEL_MAX_REACH_M;
        out->normal[axis] = (float)(in[WORD_NORMAL] >> 10 * axis & 1023) - 512;
        squares += out->normal[axis] * out->normal[axis];
    }
    for (int axis = 0; axis < 3 && squares > 0; axis++) out->normal[axis] /= sqrtf(squares);
    for (int channel = 0; channel < 4; channel++) out->color[channel] = (uint8_t)(in[WORD_COLOR] >> 8 * channel);
    return is_valid && squares > 0;
}

/* Each word is told apart from the same word of the row before, and bytes of equal rank lie together, which leaves zstd
 * long runs. meshoptimizer's own codecs would bring C++ into libterrane. */
static void write_rows(buffer *out, const uint32_t *words, size_t rows, size_t columns) {
    size_t size = rows * columns * 4, bound = ZSTD_compressBound(size);
    SCOPED_MEMORY uint8_t *planes = memory_alloc(size, 1), *frame = memory_alloc(bound, 1);
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            uint32_t step = words[row * columns + column] - (row ? words[(row - 1) * columns + column] : 0);
            uint32_t zigzag = step << 1 ^ (0 - (step >> 31));
            for (size_t rank = 0; rank < 4; rank++)
                planes[(column * 4 + rank) * rows + row] = (uint8_t)(zigzag >> 8 * rank);
        }
    }
    size_t packed_size = ZSTD_compress(frame, bound, planes, size, ZSTD_LEVEL);
    if (ZSTD_isError(packed_size)) abort(); /* only memory can run out */
    wire_write_blob(out, (bytes){frame, packed_size});
}

/* NULL if it is malformed. */
static uint32_t *read_rows(wire_reader *in, size_t rows, size_t columns) {
    bytes frame = wire_read_blob(in, MODEL_MAX_BYTES);
    size_t size = rows * columns * 4;
    if (in->failed || !zstd_frame_is_single(frame) || ZSTD_getFrameContentSize(frame.data, frame.size) != size)
        return NULL;
    SCOPED_MEMORY uint8_t *planes = memory_alloc(size, 1);
    if (ZSTD_decompress(planes, size, frame.data, frame.size) != size) return NULL;
    uint32_t *words = memory_alloc(size, 1);
    for (size_t column = 0; column < columns; column++) {
        const uint8_t *plane = planes + column * 4 * rows;
        uint32_t word = 0;
        for (size_t row = 0; row < rows; row++) {
            uint32_t zigzag =
                word_of((uint8_t[]){plane[row], plane[rows + row], plane[2 * rows + row], plane[3 * rows + row]});
            words[row * columns + column] = word += zigzag >> 1 ^ (0 - (zigzag & 1));
        }
    }
    return words;
}

static void write_float(buffer *out, float value) {
    wire_write_unsigned(out, bits_of(value));
}

/* From 0 to `max`. The bits of such floats rise as they do. */
static float read_float(wire_reader *in, float max) {
    return float_of((uint32_t)wire_read_unsigned(in, bits_of(max)));
}

static void write_finish(buffer *out, const terrane_finish *finish) {
    for (int channel = 0; channel < 4; channel++) write_float(out, finish->color[channel]);
    wire_write_signed(out, finish->color_picture);
    wire_write_signed(out, finish->normal_picture);
    write_float(out, finish->alpha_cutoff);
    write_float(out, finish->roughness);
    wire_write_unsigned(out, finish->two_sided);
}

static void read_finish(wire_reader *in, model_draft *out) {
    terrane_finish finish = {0};
    for (int channel = 0; channel < 4; channel++) finish.color[channel] = read_float(in, 1);
    finish.color_picture = (int32_t)wire_read_range(in, -1, (int64_t)out->pictures.count - 1);
    finish.normal_picture = (int32_t)wire_read_range(in, -1, (int64_t)out->pictures.count - 1);
    finish.alpha_cutoff = read_float(in, 1);
    finish.roughness = read_float(in, 1);
    finish.two_sided = wire_read_unsigned(in, 1);
    model_add_finish(out, finish);
}

static void write_levels(buffer *out, const terrane_model *self) {
    wire_write_unsigned(out, self->level_count);
    for (const terrane_model_level *level = self->levels; level < self->levels + self->level_count; level++) {
        write_float(out, level->error);
        wire_write_unsigned(out, level->part_count);
        for (uint32_t i = level->first_part; i < level->first_part + level->part_count; i++) {
            wire_write_unsigned(out, self->parts[i].finish);
            wire_write_unsigned(out, self->parts[i].index_count / 3);
        }
    }
}

/* The parts follow each other, and together hold all the indices. */
static void read_levels(wire_reader *in, size_t index_count, model_draft *out) {
    size_t used = 0;
    uint64_t level_count = wire_read_unsigned(in, TERRANE_MODEL_MAX_LEVELS);
    in->failed |= !level_count || !out->finishes.count;
    while (!in->failed && out->levels.count < level_count) {
        float error_m = read_float(in, 4 * MODEL_MAX_REACH_M);
        uint64_t part_count = wire_read_unsigned(in, MODEL_MAX_FINISHES);
        in->failed |= !part_count;
        for (uint64_t i = 0; i < part_count; i++) {
            uint32_t finish = (uint32_t)wire_read_unsigned(in, out->finishes.count - 1);
            uint32_t count = 3 * (uint32_t)wire_read_unsigned(in, MIN((index_count - used) / 3, MODEL_MAX_TRIANGLES));
            in->failed |= !count;
            ARRAY_PUSH(&out->parts, (terrane_model_part){finish, (uint32_t)used, count});
            used += count;
        }
        model_close_level(out, error_m);
    }
    in->failed |= used != index_count;
}

void model_encode(const terrane_model *self, buffer *out) {
    buffer_append(out, SIGNATURE, SIGNATURE_BYTES);
    wire_write_unsigned(out, VERSION);
    wire_write_unsigned(out, self->vertex_count);
    wire_write_unsigned(out, self->index_count / 3);
    wire_write_unsigned(out, self->picture_count);
    for (uint32_t i = 0; i < self->picture_count; i++) {
        assert(self->pictures[i].is_webp);
        wire_write_blob(out, (bytes){self->pictures[i].data, self->pictures[i].size});
    }
    wire_write_unsigned(out, self->finish_count);
    for (uint32_t i = 0; i < self->finish_count; i++) write_finish(out, &self->finishes[i]);
    write_levels(out, self);
    wire_write_unsigned(out, self->first_solid_index / 3);
    wire_write_unsigned(out, self->solid_index_count / 3);
    write_float(out, self->trunk_radius);
    write_float(out, self->trunk_height);
    SCOPED_MEMORY uint32_t *words = memory_alloc(self->vertex_count, VERTEX_WORDS * sizeof *words);
    for (size_t i = 0; i < self->vertex_count; i++) pack_vertex(&self->vertices[i], words + i * VERTEX_WORDS);
    write_rows(out, words, self->vertex_count, VERTEX_WORDS);
    write_rows(out, self->indices, self->index_count, 1);
}

bool model_is_packed(bytes start) {
    return start.size >= SIGNATURE_BYTES && memcmp(start.data, SIGNATURE, SIGNATURE_BYTES) == 0;
}

static model_counts read_counts(wire_reader *in) {
    in->failed |= !model_is_packed(wire_read_raw(in, SIGNATURE_BYTES));
    in->failed |= wire_read_unsigned(in, VERSION) != VERSION;
    size_t vertices = wire_read_unsigned(in, MODEL_MAX_VERTICES);
    return (model_counts){vertices, 3 * wire_read_unsigned(in, MAX_INDICES / 3)};
}

size_t model_foresee_bytes(bytes packed) {
    wire_reader in = wire_open(packed);
    model_counts counts = read_counts(&in);
    size_t tables = sizeof(terrane_model) + MAX_PARTS * sizeof(terrane_model_part) +
                    MODEL_MAX_FINISHES * sizeof(terrane_finish) + MODEL_MAX_PICTURES * 2 * sizeof(terrane_picture);
    return tables + packed.size + counts.vertices * sizeof(terrane_vertex) + counts.indices * sizeof(uint32_t);
}

static void read_pictures(wire_reader *in, model_draft *out) {
    int64_t pixels = 0;
    for (uint64_t left = wire_read_unsigned(in, MODEL_MAX_PICTURES); left > 0 && !in->failed; left--) {
        bytes webp = wire_read_blob(in, MODEL_MAX_BYTES);
        WebPBitstreamFeatures found = {0};
        in->failed |= !webp.size || WebPGetFeatures(webp.data, webp.size, &found) != VP8_STATUS_OK ||
                      found.has_animation || MAX(found.width, found.height) > MODEL_PICTURE_MAX_SIDE;
        pixels += (int64_t)found.width * found.height;
        in->failed |= pixels > MODEL_MAX_PIXELS;
        if (!in->failed)
            model_add_picture(out, (terrane_picture){found.width, found.height, webp.data, webp.size, .is_webp = true});
    }
}

static bool read_mesh(wire_reader *in, model_counts counts, model_draft *out) {
    SCOPED_MEMORY uint32_t *words = read_rows(in, counts.vertices, VERTEX_WORDS);
    if (!words) return false;
    out->vertices.items = memory_alloc(counts.vertices, sizeof *out->vertices.items);
    out->vertices.count = out->vertices.capacity = counts.vertices;
    for (size_t i = 0; i < counts.vertices; i++) {
        if (!unpack_vertex(words + i * VERTEX_WORDS, &out->vertices.items[i])) return false;
    }
    if (!(out->indices.items = read_rows(in, counts.indices, 1))) return false;
    out->indices.count = out->indices.capacity = counts.indices;
    for (size_t i = 0; i < counts.indices; i++) {
        if (out->indices.items[i] >= counts.vertices) return false;
    }
    return true;
}

status model_decode(bytes packed, terrane_model **out, fault *why) {
    if (packed.size > MODEL_MAX_BYTES)
        return FAIL(why, STATUS_LIMIT, "the model packs to more than %zu MiB", MODEL_MAX_BYTES / MIB);
    SCOPED(model_draft) draft = {0};
    wire_reader in = wire_open(packed);
    model_counts counts = read_counts(&in);
    read_pictures(&in, &draft);
    for (uint64_t left = wire_read_unsigned(&in, MODEL_MAX_FINISHES); left > 0; left--) read_finish(&in, &draft);
    read_levels(&in, counts.indices, &draft);
    draft.first_solid_index = 3 * (uint32_t)wire_read_unsigned(&in, counts.indices / 3);
    draft.solid_index_count = 3 * (uint32_t)wire_read_unsigned(&in, (counts.indices - draft.first_solid_index) / 3);
    draft.trunk_radius_m = read_float(&in, MODEL_MAX_REACH_M);
    draft.trunk_height_m = read_float(&in, MODEL_MAX_REACH_M);
    if (!read_mesh(&in, counts, &draft) || !wire_finish(&in))
        return FAIL(why, STATUS_MALFORMED, "the model is damaged, cut short or from a later version of Terrane");
    *out = model_complete(&draft);
    return STATUS_OK;
}

status model_describe(bytes packed, asset_description *out, fault *why) {
    SCOPED_MEMORY terrane_model *model = NULL;
    TRY(model_decode(packed, &model, why));
    *out = (asset_description){ASSET_MODEL, .part_count = (packed.size + ASSET_PART_BYTES - 1) / ASSET_PART_BYTES};
    memcpy(out->low_m, model->low, sizeof out->low_m);
    memcpy(out->high_m, model->high, sizeof out->high_m);
    return STATUS_OK;
}
