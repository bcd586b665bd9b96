#include "compose/generator.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

#define FINEST_CELL_M 2.0

static octave first_octave(uint32_t seed, double cell_m) {
    return (octave){cell_m, 0.96, 0.28, scramble(seed + 0x9e3779b9u)};
}

/* Each lattice is turned against the one before, by the angle of a 3-4-5 triangle, so that none lines up. */
static octave next_octave(octave o) {
    return (octave){o.cell_m / 2, 0.8 * o.cosine - 0.6 * o.sine, 0.6 * o.cosine + 0.8 * o.sine, scramble(o.seed + 1)};
}

static bool is_resolved(octave o, const generator_query *query) {
    return o.cell_m >= FINEST_CELL_M && o.cell_m >= 2 * query->spacing_m;
}

/* Around 0.5. Each octave is `gain` as high as the one before. */
static void sample_fractal(octave o, float amplitude, float gain, int octaves, const generator_query *query,
                           float *out) {
    noise_run noise;
    for (size_t i = 0; i < query->count; i++) out[i] = 0.5f;
    for (; octaves-- > 0 && is_resolved(o, query); o = next_octave(o), amplitude *= gain) {
        query->loops->noise(&o, query->x_m, query->y_m, query->count, false, &noise);
        for (size_t i = 0; i < query->count; i++) out[i] += amplitude * noise.value[i];
    }
}

static void sample_hills(octave o, const generator_query *query, float *out) {
    sample_fractal(o, 0.55f, 0.44f, INT32_MAX, query, out);
}

/* Creased noise in which high ground is rougher than valleys, and each octave is dragged down the slopes of those
 * before it, which draws gullies. Only coarser octaves steer finer ones, so leaving out the finest moves nothing. */
static void sample_ridged(octave o, const generator_query *query, float *out) {
    size_t count = query->count;
    noise_run noise;
    ridge_run land;
    float amplitude = 0.53f;
    for (size_t i = 0; i < count; i++) {
        land.x_m[i] = query->x_m[i], land.y_m[i] = query->y_m[i];
        land.height[i] = 0, land.roughness[i] = 1;
    }
    for (; is_resolved(o, query); o = next_octave(o), amplitude *= 0.5f) {
        query->loops->noise(&o, land.x_m, land.y_m, count, true, &noise);
        query->loops->add_ridges(&noise, o.cell_m, amplitude, count, &land);
    }
    /* The octaves left out. Past the third, their roughness hardly changes any more, and they are summed at once. */
    for (int omitted = 0; omitted < 3 && o.cell_m >= FINEST_CELL_M; omitted++, o.cell_m /= 2, amplitude *= 0.5f) {
        float mean = RIDGE_MEAN * amplitude * (omitted < 2 ? 1 : (float)(2 - FINEST_CELL_M / o.cell_m));
        for (size_t i = 0; i < count; i++) {
            land.height[i] += mean * land.roughness[i];
            land.roughness[i] = ridge_roughness(land.height[i]);
        }
    }
    memcpy(out, land.height, count * sizeof *out);
}

/* Crests across a wind from the west: a long back, and a short slip face. */
static void sample_dunes(const generator *self, const generator_query *query, float *out) {
    const double crest = 0.72, mean = 0.5 * crest + (1 - crest) / 3;
    float bend[RUN_MAX], size[RUN_MAX];
    sample_fractal(first_octave(self->seed, 3 * self->feature_size_m), 1.9f, 0.42f, 3, query, bend);
    sample_fractal(first_octave(~self->seed, 1.7 * self->feature_size_m), 0.7f, 0.4f, 3, query, size);
    double sharpness = clamp(self->feature_size_m / query->spacing_m / 3 - 1, 0, 1);
    for (size_t i = 0; i < query->count; i++) {
        double phase = query->x_m[i] / self->feature_size_m + bend[i], along = phase - floor(phase);
        double back = along / crest, face = (1 - along) / (1 - crest);
        double profile = along < crest ? smoothstep(back) : face * face;
        out[i] = (float)((mean + sharpness * (profile - mean)) * (0.15 + 0.85 * smoothstep(size[i])));
    }
}

/* 0 at the centre, and 1 on the ellipse that fits the stamp. */
static double radius_at(const generator *self, const generator_query *query, size_t i) {
    double x = query->x_m[i] / self->half_width_m, y = query->y_m[i] / self->half_height_m;
    return sqrt(x * x + y * y);
}

static void sample_island(const generator *self, const generator_query *query, float *out) {
    double reach_m = MIN(self->half_width_m, self->half_height_m);
    float coast[RUN_MAX];
    sample_fractal(first_octave(~self->seed, 0.6 * reach_m), 0.55f, 0.5f, INT32_MAX, query, coast);
    sample_ridged(first_octave(self->seed, 0.45 * reach_m), query, out);
    for (size_t i = 0; i < query->count; i++) {
        double inland = 1 - radius_at(self, query, i);
        double land = smoothstep(1.25 * inland + 1.3 * (coast[i] - 0.5)) * smoothstep(5 * inland);
        out[i] = (float)(land * (0.3 + 0.7 * land * out[i]));
    }
}

/* A bowl from 0, a rim near 1, and an apron that ends at 0.75. */
static void sample_crater(const generator *self, const generator_query *query, float *out) {
    const double rim = 0.55, outside = 0.75, rounding = 0.08;
    float rough[RUN_MAX];
    sample_fractal(first_octave(self->seed, 0.35 * MIN(self->half_width_m, self->half_height_m)), 0.5f, 0.52f,
                   INT32_MAX, query, rough);
    for (size_t i = 0; i < query->count; i++) {
        double plain = radius_at(self, query, i),
               radius = plain + 0.12 * (rough[i] - 0.5) * smoothstep(2.5 * (1 - plain));
        double wall = radius * radius / (rim * rim), bowl = wall * (0.35 + 0.65 * wall);
        double left = clamp((1 - radius) / (1 - rim), 0, 1.2), apron = outside + 0.27 * left * left * left;
        double overlap = MAX(rounding - fabs(bowl - apron), 0.0);
        out[i] = (float)(MIN(bowl, apron) - overlap * overlap / (4 * rounding));
    }
}

void generator_sample(const generator *self, const generator_query *query, float *out) {
    octave first = first_octave(self->seed, self->feature_size_m);
    switch (self->kind) {
    case GENERATOR_HILLS:
        sample_hills(first, query, out);
        break;
    case GENERATOR_RIDGED:
        sample_ridged(first, query, out);
        break;
    case GENERATOR_DUNES:
        sample_dunes(self, query, out);
        break;
    case GENERATOR_ISLAND:
        sample_island(self, query, out);
        break;
    case GENERATOR_CRATER:
        sample_crater(self, query, out);
        break;
    case GENERATOR_DETAIL:
        sample_fractal(first, 0.45f, 0.6f, INT32_MAX, query, out);
        break;
    default:
        memset(out, 0, query->count * sizeof *out);
    }
}
