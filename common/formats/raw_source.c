/* One file without a header. What the request leaves open is worked out from its length and its smoothness. */
#include "formats/no_data_source.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { PROBED_ROWS = 32, PROBED_COLUMNS = 2048 };
#define NOISE_ROUGHNESS 0.9
#define CLEARLY_SMOOTHER 0.9

typedef struct raw_layout {
    height_encoding encoding;
    size_t sample_bytes;
    const char *words;
} raw_layout;

/* In order of likelihood, which settles a tie. */
static const raw_layout layouts[] = {{ENCODING_U16LE, 2, "16-bit little-endian"},
                                     {ENCODING_U16BE, 2, "16-bit big-endian"},
                                     {ENCODING_F32LE, 4, "32-bit float"},
                                     {ENCODING_U8, 1, "8-bit"}};

typedef struct raw_source {
    grid_source base;
    open_file *file;
    const raw_layout *layout;
    buffer row;
} raw_source;

static float decode(height_encoding encoding, const uint8_t *sample) {
    if (encoding == ENCODING_U8) return sample[0];
    if (encoding == ENCODING_U16LE) return (float)(sample[0] | sample[1] << 8);
    if (encoding == ENCODING_U16BE) return (float)(sample[1] | sample[0] << 8);
    float value;
    memcpy(&value, sample, sizeof value);
    return value;
}

static status read_window(grid_source *base, rect window, float *out, fault *why) {
    raw_source *self = (raw_source *)base;
    size_t width = (size_t)(window.x1 - window.x0), size = self->layout->sample_bytes;
    self->row.size = 0;
    uint8_t *row = buffer_extend(&self->row, width * size);
    for (int32_t y = window.y0; y < window.y1; y++) {
        uint64_t first = (uint64_t)y * (uint64_t)base->info.width + (uint64_t)window.x0;
        TRY(file_read_at(self->file, first * size, row, width * size, why));
        for (size_t x = 0; x < width; x++) *out++ = decode(self->layout->encoding, row + x * size);
    }
    return STATUS_OK;
}

static void release(grid_source *base) {
    file_close(((raw_source *)base)->file);
    buffer_free(&((raw_source *)base)->row);
}

/* Bytes that are not floats rarely read as ordinary ones. */
static bool are_plausible_floats(const float *samples, size_t count) {
    size_t odd = 0, present = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(samples[i])) present++;
        if (samples[i] != 0 && (fabsf(samples[i]) < 1e-12f || fabsf(samples[i]) > 1e6f)) odd++;
    }
    return present > 0 && odd <= present / 16;
}

/* The roughness of the present layout between samples that lie `east` and `south` of each other. */
static status measure_step(raw_source *self, int32_t east, int32_t south, double *roughness, fault *why) {
    const raster_info *info = &self->base.info;
    int32_t width = MIN(info->width - east, PROBED_COLUMNS), rows = MIN(info->height - south, PROBED_ROWS);
    assert(width > 0 && rows > 0);
    size_t count = (size_t)width * (size_t)rows;
    SCOPED_MEMORY float *samples = memory_alloc(2 * count, sizeof *samples);
    for (int32_t i = 0; i < 2 * rows; i++) {
        int32_t x = (info->width - east - width) / 2 + i / rows * east;
        int32_t y = (int32_t)((int64_t)(i % rows) * (info->height - south) / rows) + i / rows * south;
        TRY(read_window(&self->base, (rect){x, y, x + width, y + 1}, samples + i * width, why));
    }
    for (size_t i = 0; self->layout->encoding == ENCODING_F32LE && i < 2 * count; i++)
        samples[i] = no_data_source_may_be_mark(samples[i]) ? NAN : samples[i];
    bool is_absurd = self->layout->encoding == ENCODING_F32LE && !are_plausible_floats(samples, count);
    *roughness = is_absurd ? 2 * NOISE_ROUGHNESS : samples_roughness(samples, samples + count, count);
    return STATUS_OK;
}

/* Bytes in an oblong of two to one read as a square of words whose two halves are neighbours: close, but not equal. */
static status find_paired_bytes(raw_source *self, bool *is_oblong, fault *why) {
    float row[PROBED_COLUMNS];
    int32_t width = MIN(self->base.info.width, PROBED_COLUMNS), y = self->base.info.height / 2, lowest = 255,
            highest = 0, apart = 0;
    TRY(read_window(&self->base, (rect){0, y, width, y + 1}, row, why));
    for (int32_t x = 0; x < width; x++) {
        int32_t high = (int32_t)row[x] >> 8;
        apart += abs(high - ((int32_t)row[x] & 255));
        lowest = MIN(lowest, high), highest = MAX(highest, high);
    }
    *is_oblong |= apart > 0 && apart < width * (highest - lowest) / 16;
    return STATUS_OK;
}

/* An oblong can have as many samples as a square. Its true neighbours then lie some rows, or part of a row, apart. */
static status find_oblong(raw_source *self, double along, double across, bool *is_oblong, fault *why) {
    for (int32_t ratio = 2; ratio <= 4; ratio++) {
        double wide, tall;
        TRY(measure_step(self, 0, ratio, &wide, why));
        TRY(measure_step(self, self->base.info.width / ratio, 0, &tall, why));
        *is_oblong |= wide < across / 2 || (tall < 0.75 * across && along > tall / 10);
    }
    return STATUS_OK;
}

/* Makes the layout the present one, if the name, the request and the length allow it. */
static bool try_layout(raw_source *self, const raw_layout *layout, const elevation_request *request, uint64_t length) {
    const char *name = self->base.name;
    size_t named_bytes = text_has_suffix(name, ".r16") ? 2 : text_has_suffix(name, ".r32") ? 4 : layout->sample_bytes;
    if (request->encoding != ENCODING_AUTO ? request->encoding != layout->encoding
                                           : named_bytes != layout->sample_bytes) {
        return false;
    }
    uint64_t samples = length / layout->sample_bytes, side = (uint64_t)llround(sqrt((double)samples));
    uint64_t width = request->raw_width ? (uint64_t)request->raw_width : side;
    uint64_t height = request->raw_width ? (uint64_t)request->raw_height : side;
    self->layout = layout;
    self->base.info.width = (int32_t)MIN(width, INT32_MAX);
    self->base.info.height = (int32_t)MIN(height, INT32_MAX);
    return width * height * layout->sample_bytes == length;
}

static status refuse_length(const char *name, const elevation_request *request, uint64_t length, fault *why) {
    if (request->raw_width) {
        return FAIL(why, STATUS_INVALID, "%s has %" PRIu64 " bytes, which does not fit a rawSize of %d x %d%s", name,
                    length, request->raw_width, request->raw_height, request->encoding ? " in that encoding" : "");
    }
    return FAIL(why, STATUS_INVALID,
                "the size of %s is ambiguous: its %" PRIu64 " bytes make no square heightmap; if it is not cut short, "
                "give its stamp rawSize = \"WIDTH HEIGHT\"",
                name, length);
}

/* Four bytes a pixel are as many as a float has, but then the fourth is the same opaque alpha throughout. A float's
 * mark for missing data may end so too, but is one value. */
static status find_alpha(raw_source *self, uint64_t pixels, bool *has_alpha, fault *why) {
    uint8_t first[4], pixel[4];
    bool varies = false;
    *has_alpha = true;
    for (uint64_t i = 0; i < PROBED_COLUMNS && *has_alpha; i++) {
        TRY(file_read_at(self->file, i * pixels / PROBED_COLUMNS * 4, i ? pixel : first, 4, why));
        *has_alpha = (i ? pixel : first)[3] == UINT8_MAX;
        varies |= i && memcmp(pixel, first, 4) != 0;
    }
    *has_alpha &= varies;
    return STATUS_OK;
}

/* Paint programs save a picture in RGB mode that way, even where it looks grey. */
static status check_not_pixels(raw_source *self, const elevation_request *request, uint64_t length, fault *why) {
    static const uint64_t sizes[] = {3, 6, 4};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        uint64_t side = (uint64_t)llround(sqrt((double)length / (double)sizes[i]));
        uint64_t width = request->raw_width ? (uint64_t)request->raw_width : side;
        uint64_t height = request->raw_width ? (uint64_t)request->raw_height : side;
        bool fits = width > 1 && width * height * sizes[i] == length && (sizes[i] != 4 || !request->encoding);
        if (fits && sizes[i] == 4) TRY(find_alpha(self, width * height, &fits, why));
        if (!fits) continue;
        return FAIL(why, STATUS_INVALID,
                    "%s seems to hold %" PRIu64 " x %" PRIu64 " %s pixels, and a heightmap has one channel; save it as "
                    "grey, or if it is an oblong heightmap, give its stamp rawSize = \"WIDTH HEIGHT\" and an encoding",
                    self->base.name, width, height, sizes[i] == 4 ? "RGBA" : "RGB");
    }
    return STATUS_OK;
}

static status choose_layout(raw_source *self, const elevation_request *request, uint64_t length, fault *why) {
    const raw_layout *best = NULL;
    double best_along = INFINITY, best_across = INFINITY; /* the roughness along its rows, and across them */
    for (const raw_layout *each = layouts; each < layouts + COUNT_OF(layouts); each++) {
        if (!try_layout(self, each, request, length)) continue;
        double along, across;
        TRY(grid_source_check_size(self->base.name, self->base.info.width, self->base.info.height, why));
        TRY(measure_step(self, 1, 0, &along, why));
        TRY(measure_step(self, 0, 1, &across, why));
        if (MAX(along, across) >= MAX(best_along, best_across) * CLEARLY_SMOOTHER) continue;
        best = each, best_along = along, best_across = across;
    }
    if (!best) return refuse_length(self->base.name, request, length, why);
    try_layout(self, best, request, length);
    bool is_doubtful = false;
    if (!request->raw_width && self->base.info.width > 8) {
        is_doubtful = request->encoding == ENCODING_AUTO && MAX(best_along, best_across) > NOISE_ROUGHNESS;
        TRY(find_oblong(self, best_along, best_across, &is_doubtful, why));
        if (request->encoding == ENCODING_AUTO && best->sample_bytes == 2)
            TRY(find_paired_bytes(self, &is_doubtful, why));
    }
    if (is_doubtful) {
        return FAIL(why, STATUS_INVALID,
                    "the layout of %s is ambiguous: it does not look like terrain as a square; give its stamp "
                    "rawSize = \"WIDTH HEIGHT\" and an encoding: u8, u16le, u16be or f32le",
                    self->base.name);
    }
    raster_info *info = &self->base.info;
    info->bits = best->encoding == ENCODING_F32LE ? 0 : 8 * (int32_t)best->sample_bytes;
    info->meaning = info->bits ? SAMPLES_ARE_FRACTIONS : SAMPLES_ARE_EITHER;
    if (info->bits) info->scale = 1 / (ldexp(1, info->bits) - 1);
    grid_source_note(&self->base, "%s %s", request->encoding ? "read as" : "taken to be", best->words);
    return STATUS_OK;
}

status raw_source_open(const char *path, const elevation_request *request, grid_source **out, fault *why) {
    raw_source *self = grid_source_create(sizeof *self, path, "RAW", read_window, release);
    uint64_t length = 0;
    status result = file_open(path, &self->file, &length, why);
    if (result == STATUS_OK) result = check_not_pixels(self, request, length, why);
    if (result == STATUS_OK) result = choose_layout(self, request, length, why);
    TRY(grid_source_finish(&self->base, result, out));
    *out = no_data_source_create(*out, &(no_data_desc){0}, request);
    return STATUS_OK;
}
