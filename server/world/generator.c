#include "world/generator.h"

#include "base/numbers.h"
#include "terrain/page_key.h"

#include <math.h>
#include <string.h>

#define FINEST_CELL_M 2.0
#define CELL_BIAS 67108864.0 /* makes every coordinate positive, so that truncation rounds down */

/* One layer of noise: how metres map to its lattice. */
typedef struct octave {
    double cell_m;
    double cosine, sine;
    uint32_t seed;
} octave;

/* Noise, and its slope for each cell of distance along the stamp's axes. */
typedef struct noise_row {
    float value[PAGE_SIDE], slope_x[PAGE_SIDE], slope_y[PAGE_SIDE];
} noise_row;

static octave first_octave(const generator *self) {
    return (octave){self->feature_size_m, 0.96, 0.28, scramble(self->seed + 0x9e3779b9u)};
}

/* Each lattice is turned against the one before, by the angle of a 3-4-5 triangle, so that none lines up. */
static octave next_octave(octave o) {
    return (octave){o.cell_m / 2, 0.8 * o.cosine - 0.6 * o.sine, 0.6 * o.cosine + 0.8 * o.sine, scramble(o.seed + 1)};
}

static bool is_resolved(octave o, double spacing_m) {
    return o.cell_m >= 2 * spacing_m;
}

static inline float gradient_part(uint32_t bits) {
    return (float)(int32_t)(bits & 0xffff) * (2.0f / 0xffff) - 1;
}

/* Perlin's gradient noise with the quintic fade ("Improving Noise", 2002). Its mean is 0. */
static void sample_noise(octave o, const double *x_m, const double *y_m, size_t count, noise_row *restrict out) {
    double c = o.cosine / o.cell_m, s = o.sine / o.cell_m;
    double shift_x = CELL_BIAS + (o.seed & 255) / 256.0, shift_y = CELL_BIAS + (o.seed >> 8 & 255) / 256.0;
    float turn_c = (float)o.cosine, turn_s = (float)o.sine;
    for (size_t i = 0; i < count; i++) {
        double x = x_m[i] * c + y_m[i] * s + shift_x, y = y_m[i] * c - x_m[i] * s + shift_y;
        int32_t cell_x = (int32_t)x, cell_y = (int32_t)y;
        float u = (float)(x - cell_x), v = (float)(y - cell_y);

        uint32_t corner = (uint32_t)cell_x * 0x8da6b343u + (uint32_t)cell_y * 0xd8163841u + o.seed;
        uint32_t h00 = scramble(corner), h10 = scramble(corner + 0x8da6b343u);
        uint32_t h01 = scramble(corner + 0xd8163841u), h11 = scramble(corner + 0x8da6b343u + 0xd8163841u);
        float x00 = gradient_part(h00), x10 = gradient_part(h10), x01 = gradient_part(h01), x11 = gradient_part(h11);
        float y00 = gradient_part(h00 >> 16), y10 = gradient_part(h10 >> 16);
        float y01 = gradient_part(h01 >> 16), y11 = gradient_part(h11 >> 16);
        float n00 = x00 * u + y00 * v, n10 = x10 * (u - 1) + y10 * v;
        float n01 = x01 * u + y01 * (v - 1), n11 = x11 * (u - 1) + y11 * (v - 1);

        float fu = u * u * u * (u * (u * 6 - 15) + 10), fv = v * v * v * (v * (v * 6 - 15) + 10);
        float du = 30 * u * u * (u * (u - 2) + 1), dv = 30 * v * v * (v * (v - 2) + 1);
        float twist = n00 - n10 - n01 + n11;
        float along_u =
            x00 + fu * (x10 - x00) + fv * (x01 - x00 + fu * (x00 - x10 - x01 + x11)) + du * (n10 - n00 + fv * twist);
        float along_v =
            y00 + fu * (y10 - y00) + fv * (y01 - y00 + fu * (y00 - y10 - y01 + y11)) + dv * (n01 - n00 + fu * twist);
        out->value[i] = n00 + fu * (n10 - n00) + fv * (n01 - n00 + fu * twist);
        out->slope_x[i] = along_u * turn_c - along_v * turn_s;
        out->slope_y[i] = along_u * turn_s + along_v * turn_c;
    }
}

static void sample_hills(const generator *self, double spacing_m, const double *x_m, const double *y_m, size_t count,
                         float *out) {
    noise_row noise;
    float amplitude = 0.55f;
    for (size_t i = 0; i < count; i++) out[i] = 0.5f;
    for (octave o = first_octave(self); o.cell_m >= FINEST_CELL_M && is_resolved(o, spacing_m); o = next_octave(o)) {
        sample_noise(o, x_m, y_m, count, &noise);
        for (size_t i = 0; i < count; i++) out[i] += amplitude * noise.value[i];
        amplitude *= 0.44f;
    }
}

/* Creased noise in which high ground is rougher than valleys, and each octave is dragged down the slopes of those
 * before it, which draws gullies. Only coarser octaves steer finer ones, so leaving out the finest moves nothing. */
static void sample_ridged(const generator *self, double spacing_m, const double *x_m, const double *y_m, size_t count,
                          float *out) {
    const float crease = 2.2f, mean_ridge = 0.534f;
    noise_row noise;
    double x[PAGE_SIDE], y[PAGE_SIDE];
    float roughness[PAGE_SIDE], amplitude = 0.53f;
    memcpy(x, x_m, count * sizeof *x);
    memcpy(y, y_m, count * sizeof *y);
    for (size_t i = 0; i < count; i++) out[i] = 0, roughness[i] = 1;

    for (octave o = first_octave(self); o.cell_m >= FINEST_CELL_M; o = next_octave(o), amplitude *= 0.5f) {
        bool resolved = is_resolved(o, spacing_m);
        if (resolved) sample_noise(o, x, y, count, &noise);
        for (size_t i = 0; i < count; i++) {
            float ridge = mean_ridge;
            if (resolved) {
                float fall = MIN(crease * fabsf(noise.value[i]), 1.0f), drag = 0.22f * noise.value[i] * roughness[i];
                ridge = (1 - fall) * (1 - fall);
                x[i] -= o.cell_m * (double)(drag * noise.slope_x[i]);
                y[i] -= o.cell_m * (double)(drag * noise.slope_y[i]);
            }
            out[i] += amplitude * roughness[i] * ridge;
            roughness[i] = MIN(0.12f + 1.3f * out[i], 1.0f);
        }
    }
}

void generator_sample(const generator *self, double spacing_m, const double *x_m, const double *y_m, size_t count,
                      float *out) {
    if (self->kind == GENERATOR_HILLS)
        sample_hills(self, spacing_m, x_m, y_m, count, out);
    else if (self->kind == GENERATOR_RIDGED)
        sample_ridged(self, spacing_m, x_m, y_m, count, out);
    else
        memset(out, 0, count * sizeof *out);
}
