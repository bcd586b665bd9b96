#include "formats/square_picture.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/texture_codec.h"

#include <math.h>
#include <string.h>

enum { LOBES = 3 };

static double lanczos(double x) {
    if (x == 0) return 1;
    return fabs(x) < LOBES ? LOBES * sin(PI * x) * sin(PI * x / LOBES) / (PI * PI * x * x) : 0;
}

/* The filter stops at the edges and does not wrap, since the face of a sky box does not tile. */
static square_filter make_filter(int32_t source, int32_t side) {
    double scale = (double)source / side, spread = MAX(scale, 1);
    square_filter filter = {.taps = MIN((int32_t)ceil(2 * LOBES * spread), source)};
    filter.first = memory_alloc((size_t)side, sizeof *filter.first);
    filter.weights = memory_alloc((size_t)side * (size_t)filter.taps, sizeof *filter.weights);
    for (int32_t i = 0; i < side; i++) {
        double centre = (i + 0.5) * scale - 0.5, total = 0;
        filter.first[i] = (int32_t)clamp(floor(centre - LOBES * spread) + 1, 0, source - filter.taps);
        float *weights = filter.weights + i * filter.taps;
        for (int32_t t = 0; t < filter.taps; t++) {
            weights[t] = (float)lanczos((filter.first[i] + t - centre) / spread);
            total += weights[t];
        }
        for (int32_t t = 0; t < filter.taps; t++) weights[t] /= (float)total;
    }
    return filter;
}

status square_picture_begin(square_picture *self, const char *path, int64_t width, int64_t height, int32_t limit,
                            fault *why) {
    if (MIN(width, height) < 1 || MAX(width, height) > limit) {
        return FAIL(why, STATUS_LIMIT, "%s is %lld x %lld pixels; a side must be from 1 to %d", path, (long long)width,
                    (long long)height, limit);
    }
    int32_t side = 1;
    while (side < MAX(width, height) && 2 * side <= MIN(self->max_side, TEXTURE_MAX_SIDE)) side *= 2;
    self->side = side;
    self->rgb = memory_alloc((size_t)side * (size_t)side, 3);
    self->is_copy = width == side && height == side;
    self->across = make_filter((int32_t)width, side);
    self->down = make_filter((int32_t)height, side);
    self->recent_rows = memory_alloc((size_t)self->down.taps * (size_t)side, sizeof(float[4]));
    self->sum = memory_alloc((size_t)side, sizeof(float[4]));
    return STATUS_OK;
}

static float *recent_row(const square_picture *self, int32_t row) {
    return self->recent_rows + 4 * (row % self->down.taps) * self->side;
}

static void filter_across(const square_filter *filter, int32_t side, const uint8_t *rgba, float *out) {
    for (int32_t x = 0; x < side; x++) {
        const float *weights = filter->weights + x * filter->taps;
        const uint8_t *pixel = rgba + 4 * filter->first[x];
        float sum[4] = {0};
        for (int32_t t = 0; t < filter->taps; t++) {
            for (int c = 0; c < 4; c++) sum[c] += weights[t] * (float)pixel[4 * t + c];
        }
        memcpy(out + 4 * x, sum, sizeof sum);
    }
}

static void filter_down(square_picture *self, int32_t y) {
    int32_t side = self->side;
    float *restrict sum = memset(self->sum, 0, (size_t)side * sizeof(float[4]));
    for (int32_t t = 0; t < self->down.taps; t++) {
        const float *row = recent_row(self, self->down.first[y] + t);
        float weight = self->down.weights[y * self->down.taps + t];
        for (int32_t i = 0; i < 4 * side; i++) sum[i] += weight * row[i];
    }
    uint8_t *out = self->rgb + 3 * y * side;
    for (int32_t x = 0; x < side; x++) {
        for (int c = 0; c < 3; c++) out[3 * x + c] = (uint8_t)clamp(sum[4 * x + c] + 0.5, 0, UINT8_MAX);
    }
}

void square_picture_add_row(square_picture *self, const uint8_t *rgba) {
    int32_t row = self->rows_in++, side = self->side;
    if (self->is_copy) {
        for (int32_t x = 0; x < side; x++) memcpy(self->rgb + 3 * (row * side + x), rgba + 4 * x, 3);
        return;
    }
    filter_across(&self->across, side, rgba, recent_row(self, row));
    while (self->rows_out < side && self->down.first[self->rows_out] + self->down.taps <= self->rows_in)
        filter_down(self, self->rows_out++);
}

void square_picture_free(square_picture *self) {
    free(self->rgb);
    free(self->across.first);
    free(self->across.weights);
    free(self->down.first);
    free(self->down.weights);
    free(self->recent_rows);
    free(self->sum);
    *self = (square_picture){0};
}
