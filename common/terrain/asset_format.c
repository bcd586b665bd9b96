#include "terrain/asset_format.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/photo_block.h"
#include "terrain/texture_codec.h"

#include <math.h>
#include <string.h>

static uint64_t blocks_along(int32_t side) {
    return (uint64_t)(side + BLOCK_SIDE - 1) / BLOCK_SIDE;
}

/* How many parts lie on one place. */
static int32_t count_layers(const raster_info *info) {
    return info->layout == LAYOUT_PHOTO ? 1 : raster_channel_count(info->layout);
}

static void write_mean(buffer *out, const asset_description *self) {
    buffer_append(out, self->mean_rgb, sizeof self->mean_rgb);
}

static void read_mean(wire_reader *in, asset_description *out) {
    bytes mean = wire_read_raw(in, sizeof out->mean_rgb);
    if (mean.size) memcpy(out->mean_rgb, mean.data, mean.size);
}

/* Zeros past the planes of paint are left out, since an asset is known by its hash. */
enum { LEAST_PLANE_WORDS = PLANE_PLANTS / 64 + 1 };

static void write_planes(buffer *out, const asset_description *self) {
    size_t count = COUNT_OF(self->planes.words);
    while (count > LEAST_PLANE_WORDS && !self->planes.words[count - 1]) count--;
    for (size_t i = 0; i < count; i++) wire_write_unsigned(out, self->planes.words[i]);
}

static void read_planes(wire_reader *in, asset_description *out) {
    for (size_t i = 0; i < COUNT_OF(out->planes.words) && (i < LEAST_PLANE_WORDS || wire_has_more(in)); i++)
        out->planes.words[i] = wire_read_unsigned(in, UINT64_MAX);
}

static void write_box(buffer *out, const asset_description *self) {
    for (int axis = 0; axis < 3; axis++) {
        wire_write_double(out, self->low_m[axis]);
        wire_write_double(out, self->high_m[axis]);
    }
}

static void read_box(wire_reader *in, asset_description *out) {
    for (int axis = 0; axis < 3; axis++) {
        double low_m = wire_read_double(in), high_m = wire_read_double(in);
        out->low_m[axis] = (float)fmax(fmin(low_m, MODEL_MAX_REACH_M), -MODEL_MAX_REACH_M);
        out->high_m[axis] = (float)fmax(fmin(high_m, MODEL_MAX_REACH_M), out->low_m[axis]);
        in->failed |= out->low_m[axis] != low_m || out->high_m[axis] != high_m;
    }
}

const asset_kind_row asset_kind_rows[ASSET_KIND_COUNT] = {
    [ASSET_RASTER] = {.form = ASSET_FORM_PYRAMID},
    [ASSET_TEXTURE] = {ASSET_FORM_FILE, .is_public = true, TEXTURE_MAX_BYTES / ASSET_PART_BYTES, write_mean, read_mean},
    [ASSET_STROKES] = {ASSET_FORM_PAGES, .is_public = false, UINT32_MAX, write_planes, read_planes},
    [ASSET_MODEL] = {ASSET_FORM_FILE, .is_public = true, MODEL_MAX_BYTES / ASSET_PART_BYTES, write_box, read_box},
};

void asset_description_write(buffer *out, const asset_description *self) {
    wire_write_unsigned(out, self->kind);
    wire_write_unsigned(out, self->part_count);
    asset_kind_rows[self->kind].write_details(out, self);
}

bool asset_description_read(bytes encoded, asset_description *out) {
    wire_reader in = wire_open(encoded);
    *out = (asset_description){.kind = (asset_kind)wire_read_unsigned(&in, ASSET_KIND_COUNT - 1)};
    if (asset_form_of(out) == ASSET_FORM_PYRAMID) {
        raster_description raster;
        if (!raster_description_read(encoded, &raster)) return false;
        out->raster = raster.info;
        out->part_count =
            blocks_along(raster.info.width) * blocks_along(raster.info.height) * (uint64_t)count_layers(&raster.info);
        return true;
    }
    out->part_count = wire_read_unsigned(&in, asset_kind_rows[out->kind].max_parts);
    asset_kind_rows[out->kind].read_details(&in, out);
    return wire_finish(&in) && out->part_count > 0;
}

rect asset_raster_part(const raster_info *info, uint64_t part, int32_t *channel) {
    uint64_t columns = blocks_along(info->width), channels = (uint64_t)count_layers(info);
    int32_t x = (int32_t)(part % columns) * BLOCK_SIDE, y = (int32_t)(part / columns / channels) * BLOCK_SIDE;
    *channel = (int32_t)(part / columns % channels);
    return (rect){x, y, MIN(x + BLOCK_SIDE, info->width), MIN(y + BLOCK_SIDE, info->height)};
}

uint64_t asset_part_place(const asset_description *self, uint64_t part) {
    if (asset_form_of(self) != ASSET_FORM_PYRAMID) return part;
    int32_t channel;
    rect samples = asset_raster_part(&self->raster, part, &channel);
    return raster_block_place(channel, 0, samples.x0 / BLOCK_SIDE, samples.y0 / BLOCK_SIDE);
}

status asset_describe_texture(bytes webp, asset_description *out, fault *why) {
    int32_t side;
    *out = (asset_description){ASSET_TEXTURE, .part_count = (webp.size + ASSET_PART_BYTES - 1) / ASSET_PART_BYTES};
    if (webp.size > TEXTURE_MAX_BYTES)
        return FAIL(why, STATUS_LIMIT, "a texture may have %zu bytes", TEXTURE_MAX_BYTES);
    return texture_measure(webp, &side, out->mean_rgb, why);
}

bytes asset_file_part(bytes whole, uint64_t part) {
    return (bytes){whole.data + part * ASSET_PART_BYTES, MIN(whole.size - part * ASSET_PART_BYTES, ASSET_PART_BYTES)};
}

static size_t row_length(const raster_info *info) {
    return (size_t)info->width * (size_t)raster_channel_count(info->layout);
}

void raster_band_open(raster_band *self, const raster_info *info) {
    *self = (raster_band){*info, grid_codec_create(), memory_alloc(row_length(info) * BLOCK_SIDE, sizeof(float))};
}

void raster_band_close(raster_band *self) {
    grid_codec_destroy(self->codec);
    free(self->samples);
    *self = (raster_band){0};
}

float *raster_band_row(const raster_band *self, int32_t row) {
    return self->samples + (size_t)(row % BLOCK_SIDE) * row_length(&self->info);
}

static void get_photo_block(const raster_band *self, rect own, buffer *out) {
    photo_pixel pixels[PAGE_SAMPLES] = {0};
    for (int32_t y = 0, width = self->info.width; y < own.y1 - own.y0; y++) {
        const float *levels = raster_band_row(self, y) + own.x0;
        for (int32_t x = 0; x < own.x1 - own.x0; x++) {
            for (int32_t c = 0; c < 4; c++) pixels[y * BLOCK_SIDE + x][c] = photo_level(levels[c * width + x]);
        }
    }
    photo_block_encode(self->codec, pixels, out);
}

static bool put_photo_block(raster_band *self, rect own, bytes packed) {
    photo_pixel pixels[PAGE_SAMPLES];
    if (!photo_block_decode(self->codec, packed, pixels)) return false;
    for (int32_t i = 0; i < 4 * (own.y1 - own.y0); i++) {
        float *levels = raster_band_row(self, i / 4) + i % 4 * self->info.width + own.x0;
        int32_t first = i / 4 * BLOCK_SIDE;
        for (int32_t x = 0; x < own.x1 - own.x0; x++) levels[x] = pixels[first + x][i % 4];
    }
    return true;
}

void raster_band_get(const raster_band *self, uint64_t part, buffer *out) {
    int32_t channel;
    rect own = asset_raster_part(&self->info, part, &channel);
    if (self->info.layout == LAYOUT_PHOTO)
        get_photo_block(self, own, out);
    else
        raster_block_encode(self->codec, self->samples + channel * self->info.width + own.x0, (size_t)(own.x1 - own.x0),
                            (size_t)(own.y1 - own.y0), row_length(&self->info), out);
}

bool raster_band_put(raster_band *self, uint64_t part, bytes packed, int32_t *rows) {
    float block[BLOCK_SIDE * BLOCK_SIDE];
    int32_t channel;
    rect own = asset_raster_part(&self->info, part, &channel);
    *rows = own.x1 == self->info.width && channel + 1 == count_layers(&self->info) ? own.y1 - own.y0 : 0;
    if (self->info.layout == LAYOUT_PHOTO) return put_photo_block(self, own, packed);
    size_t width = (size_t)(own.x1 - own.x0);
    for (size_t i = 0; !packed.size && i < COUNT_OF(block); i++) block[i] = NAN;
    if (packed.size && !raster_block_decode(self->codec, packed, width, (size_t)(own.y1 - own.y0), block)) return false;
    for (int32_t y = own.y0; y < own.y1; y++)
        memcpy(raster_band_row(self, y) + channel * self->info.width + own.x0, block + (y - own.y0) * BLOCK_SIDE,
               width * sizeof *block);
    return true;
}

uint64_t asset_stroke_order(stroke_place place) {
    int32_t depth = -place.key.level, first = INT16_MIN * (1 << depth);
    uint64_t x = (uint64_t)(place.key.x - first), y = (uint64_t)(place.key.y - first);
    return (uint64_t)depth << 48 | y / 4 << 32 | x / 4 << 16 | (uint64_t)place.plane_index << 4 | y % 4 << 2 | x % 4;
}

void asset_stroke_write(grid_codec *codec, stroke_place place, int32_t *mm, buffer *out) {
    wire_write_unsigned(out, (uint64_t)place.plane_index);
    page_key_write(out, place.key);
    grid_encode(codec, (grid){mm, PAGE_SIDE, PAGE_SIDE, PAGE_SIDE}, out);
}

bool asset_stroke_read(grid_codec *codec, bytes part, stroke_place *place, int32_t *mm) {
    wire_reader in = wire_open(part);
    place->plane_index = (int32_t)wire_read_unsigned(&in, PLANE_COUNT - 1);
    place->key = page_key_read(&in);
    grid_decode(codec, &in, (grid){mm, PAGE_SIDE, PAGE_SIDE, PAGE_SIDE});
    return wire_finish(&in) && place->key.kind == PAGE_HEIGHT && place->key.level == plane_level(place->plane_index);
}
