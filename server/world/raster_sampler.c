#include "world/raster_sampler.h"

#include "base/memory.h"

#include <math.h>

void raster_window_load(raster_window *self, const raster *source, int32_t level, area reach, grid_codec *codec) {
    /* The kernel reaches one sample back and two on; one more each way allows for rounding. */
    self->bounds = (rect){(int32_t)floor(reach.x0) - 2, (int32_t)floor(reach.y0) - 2, (int32_t)floor(reach.x1) + 4,
                          (int32_t)floor(reach.y1) + 4};
    self->samples = memory_grow(self->samples, &self->capacity, rect_count(self->bounds), sizeof *self->samples);
    raster_read(source, level, self->bounds, codec, self->samples);
}

/* Written as offsets from `b`, so that t = 0 and level ground both give back `b` exactly. */
static float catmull_rom(float a, float b, float c, float d, float t) {
    float before = a - b, after = c - b, far = d - b;
    return b + 0.5f * t * (after - before + t * (2 * before + 4 * after - far + t * (far - before - 3 * after)));
}

static float sample_present(const float *corner, ptrdiff_t stride, float u, float v, float *coverage) {
    const float values[] = {corner[0], corner[1], corner[stride], corner[stride + 1]};
    const float weights[] = {(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v};
    float sum = 0, present = 0;
    bool all_present = true;
    for (int i = 0; i < 4; i++) {
        if (isnan(values[i]))
            all_present = false;
        else
            sum += values[i] * weights[i], present += weights[i];
    }
    *coverage = all_present ? 1 : present;
    return present > 0 ? sum / present : 0;
}

void raster_window_sample(const raster_window *self, const double *columns, const double *rows, size_t count,
                          float *values, float *coverage) {
    ptrdiff_t stride = self->bounds.x1 - self->bounds.x0;
    for (size_t i = 0; i < count; i++) {
        double column = floor(columns[i]), row = floor(rows[i]);
        float u = (float)(columns[i] - column), v = (float)(rows[i] - row), across[4];
        const float *corner =
            self->samples + ((int32_t)row - self->bounds.y0) * stride + ((int32_t)column - self->bounds.x0);
        for (int k = 0; k < 4; k++) {
            const float *line = corner + (k - 1) * stride;
            across[k] = catmull_rom(line[-1], line[0], line[1], line[2], u);
        }
        values[i] = catmull_rom(across[0], across[1], across[2], across[3], v);
        coverage[i] = 1;
        if (isnan(values[i])) values[i] = sample_present(corner, stride, u, v, &coverage[i]);
    }
}
