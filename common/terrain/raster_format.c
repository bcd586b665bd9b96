#include "terrain/raster_format.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/asset_format.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK_OF_INTEGERS = 1, BLOCK_OF_FLOATS = 2, NO_DATA = INT32_MIN };

void raster_description_write(buffer *out, const raster_description *self) {
    const raster_info *info = &self->info;
    const int32_t whole[] = {info->width, info->height, (int32_t)info->meaning, info->bits, (int32_t)info->layout};
    const double real[] = {info->scale,       info->offset,      info->low,          info->high,    self->spacing_x_m,
                           self->spacing_y_m, self->range_low_m, self->range_high_m, self->easting, self->northing};
    wire_write_unsigned(out, ASSET_RASTER);
    for (size_t i = 0; i < COUNT_OF(whole); i++) wire_write_signed(out, whole[i]);
    for (size_t i = 0; i < COUNT_OF(real); i++) wire_write_double(out, real[i]);
    wire_write_text(out, self->crs ? self->crs : "");
    wire_write_text(out, self->names ? self->names : "");
}

bool raster_description_read(bytes encoded, raster_description *out) {
    wire_reader in = wire_open(encoded);
    raster_info *info = &out->info;
    wire_read_unsigned(&in, ASSET_RASTER);
    info->width = (int32_t)wire_read_range(&in, 2, RASTER_MAX_SIDE);
    info->height = (int32_t)wire_read_range(&in, 2, RASTER_MAX_SIDE);
    info->meaning = (sample_meaning)wire_read_range(&in, 0, SAMPLE_MEANING_COUNT - 1);
    info->bits = (int32_t)wire_read_range(&in, 0, 32);
    info->layout = (raster_layout)wire_read_range(&in, 0, LAYOUT_COUNT - 1);
    double *real[] = {&info->scale,      &info->offset,     &info->low,         &info->high,   &out->spacing_x_m,
                      &out->spacing_y_m, &out->range_low_m, &out->range_high_m, &out->easting, &out->northing};
    for (size_t i = 0; i < COUNT_OF(real); i++) {
        *real[i] = wire_read_double(&in);
        if (fabs(*real[i]) > RASTER_LARGEST_SAMPLE) in.failed = true;
    }
    out->crs = wire_read_text(&in, VALUE_MAX_BYTES);
    out->names = wire_read_text(&in, INDEX_NONE * sizeof(raster_name));
    return wire_finish(&in) && out->spacing_x_m > 0 && out->spacing_y_m > 0;
}

bool raster_next_name(const char **cursor, raster_name *out) {
    const char *end = strchr(*cursor, '\n');
    if (!end) return false;
    snprintf(out->text, sizeof out->text, "%.*s", (int)(end - *cursor), *cursor);
    *cursor = end + 1;
    return true;
}

void raster_widen_range(raster_info *info, const float *row) {
    float low = (float)info->low, high = (float)info->high;
    int outside = 0; /* this test has vector instructions, and is all that most rows need */
    for (int32_t x = 0; x < info->width; x++) outside |= (row[x] < low) | (row[x] > high);
    for (int32_t x = 0; outside && x < info->width; x++) low = MIN(row[x], low), high = MAX(row[x], high);
    info->low = low;
    info->high = high;
}

bool raster_holds_fractions(const raster_info *info) {
    if (info->meaning != SAMPLES_ARE_EITHER) return info->meaning == SAMPLES_ARE_FRACTIONS;
    return info->low >= -0.5 && info->high <= 1.5;
}

int32_t raster_level_side(int32_t side, int32_t level) {
    return ((side - 2) >> level) + 2;
}

int32_t raster_level_count(const raster_info *info) {
    int32_t count = 1;
    while (raster_level_side(MAX(info->width, info->height), count - 1) > 2) count++;
    return count;
}

int32_t raster_channel_count(raster_layout layout) {
    static const int32_t counts[LAYOUT_COUNT] = {1, 4, 2, TORQUE_FIRST_WEIGHT, RASTER_MAX_CHANNELS, 4};
    return counts[layout];
}

raster_filter raster_channel_filter(raster_layout layout, int32_t channel) {
    if (layout == LAYOUT_INDEX) return channel == INDEX_PLACES ? FILTER_MAJORITY : FILTER_TENT;
    if (layout < LAYOUT_TORQUE) return FILTER_TENT;
    return channel == TORQUE_INDICES ? FILTER_MAJORITY : channel == TORQUE_HOLES ? FILTER_ALL_CELLS : FILTER_TENT;
}

uint64_t raster_block_place(int32_t channel, int32_t level, int32_t column, int32_t row) {
    return (uint64_t)channel << 29 | (uint64_t)level << 24 | (uint64_t)row << 12 | (uint64_t)column;
}

/* Turns a float's bits into an integer of the same order, so that near values stay near; and back again. */
static int32_t flip_negative(int32_t bits) {
    return bits < 0 ? bits ^ INT32_MAX : bits;
}

void raster_block_encode(grid_codec *codec, const float *samples, size_t width, size_t height, size_t stride,
                         buffer *out) {
    float dense[BLOCK_SIDE * BLOCK_SIDE];
    int32_t codes[BLOCK_SIDE * BLOCK_SIDE];
    size_t count = width * height, missing = 0;
    for (size_t y = 0; y < height; y++) memcpy(dense + y * width, samples + y * stride, width * sizeof *dense);
    for (size_t i = 0; i < count; i++) missing += dense[i] != dense[i];
    if (missing == count) return;

    size_t whole = 0;
    while (whole < count &&
           (isnan(dense[whole]) || (fabsf(dense[whole]) < 1e9f && dense[whole] == (float)(int32_t)dense[whole]))) {
        whole++;
    }
    memcpy(codes, dense, count * sizeof *codes);
    for (size_t i = 0; i < count; i++) {
        codes[i] = isnan(dense[i]) ? NO_DATA : whole == count ? (int32_t)dense[i] : flip_negative(codes[i]);
    }
    wire_write_unsigned(out, whole == count ? BLOCK_OF_INTEGERS : BLOCK_OF_FLOATS);
    grid_encode(codec, (grid){codes, width, height, width}, out);
}

bool raster_block_decode(grid_codec *codec, bytes stored, size_t width, size_t height, float *out) {
    int32_t codes[BLOCK_SIDE * BLOCK_SIDE];
    wire_reader in = wire_open(stored);
    uint64_t form = wire_read_unsigned(&in, BLOCK_OF_FLOATS);
    grid_decode(codec, &in, (grid){codes, width, height, BLOCK_SIDE});
    if (!wire_finish(&in) || !form) return false;
    for (size_t y = 0; y < height; y++) {
        for (size_t i = y * BLOCK_SIDE; i < y * BLOCK_SIDE + width; i++) {
            int32_t bits = flip_negative(codes[i]);
            memcpy(&out[i], &bits, sizeof bits);
            if (form == BLOCK_OF_INTEGERS) out[i] = (float)codes[i];
            if (codes[i] == NO_DATA) out[i] = NAN;
        }
    }
    return true;
}
