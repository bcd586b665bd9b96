/* Brightness and two differences of colour go through a wavelet. Its coefficients are rounded to whole steps, and range
 * coded by how large their neighbours are. A wavelet has no blocks, and the empty bands of a magnified photograph cost
 * nothing. */
#include "terrain/photo_codec.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/photo_wavelet.h"
#include "terrain/range_coder.h"

#include <math.h>
#include <string.h>

enum { CHANNELS = 3, BANDS = 16, CONTEXTS = 14, LARGEST_COUNT = 32767 };
enum { STEP_UNITS = 8, LEAST_STEP = 10, MOST_STEP = 1023 }; /* the step of brightness, in eighths of a level */

/* A page with few coefficients, such as a drawing's or a calm lake's, is cheap at any step and hides no error. So each
 * unit of step needs this many of brightness, over the share of error. */
#define KEPT_PER_STEP 20

enum { RIM = 2, SIZES_STRIDE = PAGE_SIDE + 2 * RIM, SIZES_COUNT = SIZES_STRIDE * (PAGE_SIDE + RIM) };

/* Rounding leans towards 0, which saves more bytes than it adds error. */
#define ROUNDING 0.37f
#define COLOR_STEP 1.6f

typedef struct coefficients {
    float values[CHANNELS][PAGE_SAMPLES];
    int16_t counts[CHANNELS][PAGE_SAMPLES]; /* of steps */
    uint8_t sizes[CHANNELS][SIZES_COUNT];   /* of the counts so far, up to 255, inside a rim of zeros */
    range_number models[2][CONTEXTS], coarsest;
    range_bit has_detail;
} coefficients;

/* Band 0 is the coarsest picture. Three bands of detail follow for each side, from the smallest. */
static rect band_of(int band) {
    int32_t side = WAVELET_COARSEST_SIDE << (band ? (band - 1) / 3 : 0), corner = band ? (band - 1) % 3 + 1 : 0;
    int32_t x = corner % 2 * side, y = corner / 2 * side;
    return (rect){x, y, x + side, y + side};
}

/* Coarse bands have few coefficients, and their errors are what would show as a seam. */
static float step_of(int32_t step, int channel, int band) {
    static const float by_side[] = {0.4f, 0.4f, 0.55f, 0.75f, 0.9f, 1};
    return (float)step / STEP_UNITS * by_side[(band + 2) / 3] * (channel ? COLOR_STEP : 1);
}

/* Gives each pixel that does not count the mean of the smallest square around it that has one that does. */
static void fill_gaps(const photo_pixel *pixels, float values[CHANNELS][PAGE_SAMPLES]) {
    bool is_set[PAGE_SAMPLES], is_whole = true;
    for (int i = 0; i < PAGE_SAMPLES; i++) is_whole &= is_set[i] = pixels[i][3] != 0;
    for (int32_t side = 2; !is_whole && side <= PAGE_SIDE; side *= 2) {
        for (int32_t n = 0, across = PAGE_SIDE / side; n < across * across; n++) {
            rect square = {n % across * side, n / across * side, (n % across + 1) * side, (n / across + 1) * side};
            float sums[CHANNELS] = {0}, count = 0;
            FOR_EACH_SAMPLE (i, square) {
                for (int c = 0; is_set[i] && c < CHANNELS; c++) sums[c] += values[c][i];
                count += (float)is_set[i];
            }
            if (count == 0 || count == (float)(side * side)) continue;
            FOR_EACH_SAMPLE (i, square) {
                for (int c = 0; !is_set[i] && c < CHANNELS; c++) values[c][i] = sums[c] / count;
                is_set[i] = true;
            }
        }
    }
}

static void transform(const photo_pixel *pixels, coefficients *out) {
    for (int i = 0; i < PAGE_SAMPLES; i++) {
        int red = pixels[i][0], green = pixels[i][1], blue = pixels[i][2];
        out->values[0][i] = (float)(red + green + blue) * (1.0f / 3) - 128;
        out->values[1][i] = (float)(red - blue) * 0.4f;
        out->values[2][i] = (float)(red + blue - 2 * green) * 0.25f;
    }
    fill_gaps(pixels, out->values);
    for (int c = 0; c < CHANNELS; c++) photo_wavelet_split(out->values[c]);
}

static void restore(coefficients *self, int32_t step, photo_pixel *out) {
    for (int c = 0; c < CHANNELS; c++) {
        for (int band = 0; band < BANDS; band++) {
            rect part = band_of(band);
            float size = step_of(step, c, band);
            FOR_EACH_SAMPLE (i, part) self->values[c][i] = (float)self->counts[c][i] * size;
        }
        photo_wavelet_join(self->values[c]);
    }
    for (int i = 0; i < PAGE_SAMPLES; i++) {
        float grey = self->values[0][i] + 128, warm = self->values[1][i] * 1.25f,
              purple = self->values[2][i] * (2.0f / 3);
        out[i][0] = photo_level(grey + purple + warm);
        out[i][1] = photo_level(grey - 2 * purple);
        out[i][2] = photo_level(grey + purple - warm);
    }
}

/* The squared error that rounding would leave, in whole 16ths so that the order of the sum does not matter. */
static float find_error(const float *values, rect part, float size, float rounding) {
    float per_size = 1 / size;
    int64_t sum = 0;
    for (int32_t y = part.y0; y < part.y1; y++) {
        int32_t row_sum = 0;
        for (int32_t i = y * PAGE_SIDE + part.x0; i < y * PAGE_SIDE + part.x1; i++) {
            float error = fabsf(values[i]) - (float)(int32_t)(fabsf(values[i]) * per_size + rounding) * size;
            row_sum += (int32_t)(error * error * 16 + 0.5f);
        }
        sum += row_sum;
    }
    return (float)sum;
}

static int32_t count_kept(const float *values, rect part, float size) {
    int32_t count = 0;
    FOR_EACH_SAMPLE (i, part) count += fabsf(values[i]) >= size * (1 - ROUNDING);
    return count;
}

/* Busy ground hides errors that would show on calm ground. JPEG uses that by rounding fine detail coarsely. The step is
 * the largest that leaves a share of the error that such rounding would, with about the steps of its quality 85. */
static int32_t choose_step(const float *brightness, float error_share) {
    static const float jpeg_steps[BANDS] = {4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 5.5f, 5.5f, 9, 17, 17, 29};
    float allowed = 0;
    for (int band = 0; band < BANDS; band++)
        allowed += error_share * find_error(brightness, band_of(band), jpeg_steps[band], 0.5f);
    int32_t fits = LEAST_STEP;
    for (int32_t more = 128; more >= 2; more /= 2) {
        float error = 0;
        int32_t kept = 0, needed = (int32_t)((float)((fits + more) * KEPT_PER_STEP) / MAX(error_share, 0.64f));
        for (int band = 0; band < BANDS; band++) {
            error += find_error(brightness, band_of(band), step_of(fits + more, 0, band), ROUNDING);
            if (kept < needed) kept += count_kept(brightness, band_of(band), step_of(fits + more, 0, band));
        }
        if (error <= allowed && kept >= needed) fits += more;
    }
    return fits;
}

static void quantize(coefficients *self, int32_t step) {
    for (int c = 0; c < CHANNELS; c++) {
        for (int band = 0; band < BANDS; band++) {
            rect part = band_of(band);
            float per_size = 1 / step_of(step, c, band), rounding = band ? ROUNDING : 0.5f;
            FOR_EACH_SAMPLE (i, part) {
                float steps = self->values[c][i] * per_size;
                self->counts[c][i] = (int16_t)(int32_t)(steps + copysignf(rounding, steps));
            }
        }
    }
}

static size_t size_index(int32_t x, int32_t y) {
    return (size_t)(y + RIM) * SIZES_STRIDE + (size_t)(x + RIM);
}

/* Two contexts for each doubling. */
static int context_of(uint32_t weight) {
    int digits = 31 - __builtin_clz(weight + 2);
    return MIN(2 * digits - 2 + (int)((weight + 2) >> (digits - 1) & 1), CONTEXTS - 1);
}

static int16_t code_count(range_coder *coder, range_number *model, int32_t count) {
    return (int16_t)clamp_integer((int32_t)range_code_number(coder, model, (uint32_t)count), -LARGEST_COUNT,
                                  LARGEST_COUNT);
}

static void code_detail(coefficients *self, range_coder *coder, int channel, rect part) {
    int16_t *counts = self->counts[channel];
    bool has_any = false;
    FOR_EACH_SAMPLE (i, part) has_any |= counts[i] != 0;
    if (!range_code_bit(coder, &self->has_detail, has_any)) return;
    for (int32_t y = part.y0; y < part.y1; y++) {
        uint8_t *row = self->sizes[channel] + size_index(0, y);
        const uint8_t *last = row - SIZES_STRIDE, *coarser = self->sizes[channel] + size_index(0, y / 2);
        const uint8_t *other = channel ? self->sizes[channel - 1] + size_index(0, y) : NULL;
        for (int32_t x = part.x0; x < part.x1; x++) {
            uint32_t weight = 3u * (row[x - 1] + last[x]) + 2u * (last[x - 1] + last[x + 1]) + row[x - 2] +
                              last[x - SIZES_STRIDE] + coarser[x / 2] + (other ? other[x] : 0);
            int16_t *count = &counts[y * PAGE_SIDE + x];
            *count = code_count(coder, &self->models[channel > 0][context_of(weight)], *count);
            row[x] = (uint8_t)MIN(abs(*count), UINT8_MAX);
        }
    }
}

/* Writes or reads. */
static void code_counts(coefficients *self, range_coder *coder) {
    memset(self->sizes, 0, sizeof *self - offsetof(coefficients, sizes));
    for (int c = 0; c < CHANNELS; c++) {
        int32_t before = 0;
        FOR_EACH_SAMPLE (i, band_of(0)) {
            before += code_count(coder, &self->coarsest, self->counts[c][i] - before);
            before = self->counts[c][i] = (int16_t)clamp_integer(before, -LARGEST_COUNT, LARGEST_COUNT);
        }
        for (int band = 1; band < BANDS; band++) code_detail(self, coder, c, band_of(band));
    }
}

void photo_codec_encode(const photo_pixel *pixels, float error_share, buffer *out, photo_pixel *decoded) {
    SCOPED_MEMORY coefficients *self = memory_alloc(1, sizeof *self);
    transform(pixels, self);
    int32_t step = choose_step(self->values[0], error_share);
    for (size_t start = out->size;; out->size = start, step += step / 2) {
        quantize(self, step);
        wire_write_unsigned(out, (uint64_t)step);
        range_coder coder = range_coder_write();
        code_counts(self, &coder);
        range_coder_end_write(&coder, out);
        if (out->size - start <= PHOTO_CODE_MAX_BYTES) break;
    }
    if (decoded) restore(self, step, decoded);
}

bool photo_codec_decode(bytes code, photo_pixel *out) {
    SCOPED_MEMORY coefficients *self = memory_alloc(1, sizeof *self);
    wire_reader in = wire_open(code);
    int32_t step = (int32_t)wire_read_unsigned(&in, MOST_STEP);
    range_coder coder = range_coder_read(&in);
    if (!wire_finish(&in)) return false;
    code_counts(self, &coder);
    range_coder_end_read(&coder, &in);
    if (!in.failed) restore(self, step, out);
    return !in.failed;
}
