/* The kernels that are plain loops. Each set's file includes this once, and the compiler vectorises it for that set's
 * instructions; so no loop may branch on a sample. */
#pragma once

#include "base/bounds.h"
#include "compose/edge_loops.h"
#include "compose/kernels.h"
#include "terrain/height_page.h"
#include "terrain/interpolate.h"

#include <math.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define CELL_BIAS 67108864.0 /* makes every coordinate positive, so that truncation rounds down */

static inline float ease(float t) {
    t = clamp_float(t, 0, 1);
    return t * t * (3 - 2 * t);
}

static inline int32_t limit_height(int32_t mm) {
    return MIN(MAX(mm, -HEIGHT_MAX_MM), HEIGHT_MAX_MM);
}

static inline int32_t nearest(float value) {
    return (int32_t)(value + copysignf(0.5f, value));
}

static inline float sample_one(const raster_view *view, float i, float j, float *weight) {
    view_spot spot = raster_view_spot(view, i, j);
    float value = interpolate_cubic(spot.corner, view->stride, spot.u, spot.v), coverage = 1;
    if (value == value) return value;
    value = interpolate_present(spot.corner, view->stride, spot.u, spot.v, &coverage);
    *weight *= coverage;
    return value;
}

static void fade_rectangle(const plane edges[4], sample_run samples, float *restrict weights) {
    plane west = edges[0], east = edges[1], south = edges[2], north = edges[3];
    for (size_t n = 0; n < samples.count; n++) {
        float i = samples.i[n], j = samples.j[n];
        float x0 = plane_at(west, i, j), x1 = plane_at(east, i, j), y0 = plane_at(south, i, j),
              y1 = plane_at(north, i, j);
        weights[n] *= ease(MIN(x0, x1)) * ease(MIN(y0, y1));
    }
}

/* The fade runs along each ray from the centre. Doubles, because a narrow fade on a wide stamp needs them. */
static void fade_ellipse(const precise_plane axes[2], const double inner[2], sample_run samples,
                         float *restrict weights) {
    precise_plane across = axes[0], along = axes[1];
    float inner_x = (float)(inner[0] * inner[0] - 1), inner_y = (float)(inner[1] * inner[1] - 1);
    for (size_t n = 0; n < samples.count; n++) {
        double x = across.at + samples.j[n] * across.per_j + samples.i[n] * across.per_i;
        double y = along.at + samples.j[n] * along.per_j + samples.i[n] * along.per_i;
        /* With r and q the radii in the two ellipses, the fade is (1 - r) / (1 - r / q), written without cancelling. */
        float inside = (float)(1 + 1e-9 - (x * x + y * y)), xx = (float)(x * x), yy = (float)(y * y);
        float gap = xx * inner_x + yy * inner_y, r = sqrtf(xx + yy), q = sqrtf(xx + yy + gap);
        float t = (inside * q * (q + r) + 1e-20f * inside) / ((1 + r) * gap + 1e-30f);
        weights[n] *= ease(t);
    }
}

static void fade_band(const int32_t band_mm[2], float rise, const int32_t *restrict mm, size_t count,
                      float *restrict weights) {
    int32_t low = band_mm[0], high = band_mm[1];
    for (size_t n = 0; n < count; n++) weights[n] *= ease(1 - (float)MAX(low - mm[n], mm[n] - high) * rise);
}

/* `mode` is a constant wherever this is inlined. */
static ALWAYS_INLINE void blend_as(blend_mode mode, blend_rule rule, const float *restrict values,
                                   const float *restrict weights, size_t count, int32_t *restrict mm) {
    for (size_t n = 0; n < count; n++) {
        int32_t below = mm[n];
        float scaled = values[n] * rule.scale + rule.offset, weight = weights[n] * rule.opacity;
        if (mode == BLEND_MULTIPLY) scaled *= (float)below;
        /* Rounded first, so that a stamp adds the same whatever lies below it. */
        int32_t own = nearest(clamp_float(scaled, -2.0f * HEIGHT_MAX_MM, 2.0f * HEIGHT_MAX_MM)) + rule.whole_offset_mm;
        int32_t target = mode == BLEND_ADD        ? below + own
                         : mode == BLEND_SUBTRACT ? below - own
                         : mode == BLEND_MIN      ? MIN(below, own)
                         : mode == BLEND_MAX      ? MAX(below, own)
                                                  : own;
        int32_t change = limit_height(target) - below, part = nearest(weight * (float)change);
        mm[n] = below + (weight < 1 ? part : change);
    }
}

static void blend(const blend_rule *rule, const float *values, const float *weights, size_t count, int32_t *mm) {
    if (rule->mode == BLEND_ADD)
        blend_as(BLEND_ADD, *rule, values, weights, count, mm);
    else if (rule->mode == BLEND_SUBTRACT)
        blend_as(BLEND_SUBTRACT, *rule, values, weights, count, mm);
    else if (rule->mode == BLEND_MULTIPLY)
        blend_as(BLEND_MULTIPLY, *rule, values, weights, count, mm);
    else if (rule->mode == BLEND_MIN)
        blend_as(BLEND_MIN, *rule, values, weights, count, mm);
    else if (rule->mode == BLEND_MAX)
        blend_as(BLEND_MAX, *rule, values, weights, count, mm);
    else
        blend_as(BLEND_REPLACE, *rule, values, weights, count, mm);
}

static inline float gradient_part(uint32_t bits) {
    return (float)(int32_t)(bits & 0xffff) * (2.0f / 0xffff) - 1;
}

/* Of a cell's corners: 00 is its own, 10 the next along x. */
typedef struct gradients {
    float x00, x10, x01, x11, y00, y10, y01, y11;
} gradients;

#define CELL_STEP_X 0x8da6b343u
#define CELL_STEP_Y 0xd8163841u

static ALWAYS_INLINE gradients gradients_of(uint32_t cell) {
    uint32_t h00 = scramble(cell), h10 = scramble(cell + CELL_STEP_X);
    uint32_t h01 = scramble(cell + CELL_STEP_Y), h11 = scramble(cell + CELL_STEP_X + CELL_STEP_Y);
    return (gradients){gradient_part(h00),       gradient_part(h10),       gradient_part(h01),
                       gradient_part(h11),       gradient_part(h00 >> 16), gradient_part(h10 >> 16),
                       gradient_part(h01 >> 16), gradient_part(h11 >> 16)};
}

static ALWAYS_INLINE void noise_in_cell(gradients g, float u, float v, const float *turn, size_t i,
                                        noise_run *restrict out) {
    float n00 = g.x00 * u + g.y00 * v, n10 = g.x10 * (u - 1) + g.y10 * v;
    float n01 = g.x01 * u + g.y01 * (v - 1), n11 = g.x11 * (u - 1) + g.y11 * (v - 1);
    float fu = u * u * u * (u * (u * 6 - 15) + 10), fv = v * v * v * (v * (v * 6 - 15) + 10);
    float twist = n00 - n10 - n01 + n11;
    out->value[i] = n00 + fu * (n10 - n00) + fv * (n01 - n00 + fu * twist);
    if (!turn) return;
    float du = 30 * u * u * (u * (u - 2) + 1), dv = 30 * v * v * (v * (v - 2) + 1);
    float along_u = g.x00 + fu * (g.x10 - g.x00) + fv * (g.x01 - g.x00 + fu * (g.x00 - g.x10 - g.x01 + g.x11)) +
                    du * (n10 - n00 + fv * twist);
    float along_v = g.y00 + fu * (g.y10 - g.y00) + fv * (g.y01 - g.y00 + fu * (g.y00 - g.y10 - g.y01 + g.y11)) +
                    dv * (n01 - n00 + fu * twist);
    out->slope_x[i] = along_u * turn[0] - along_v * turn[1];
    out->slope_y[i] = along_u * turn[1] + along_v * turn[0];
}

/* Whether there is a `turn`, which asks for slopes, is a constant wherever this is inlined. */
static ALWAYS_INLINE void noise_as(octave o, const float *turn, const double *x_m, const double *y_m, size_t count,
                                   noise_run *restrict out) {
    double c = o.cosine / o.cell_m, s = o.sine / o.cell_m;
    double shift_x = CELL_BIAS + (o.seed & 255) / 256.0, shift_y = CELL_BIAS + (o.seed >> 8 & 255) / 256.0;
    float u[RUN_MAX], v[RUN_MAX];
    uint32_t cells[RUN_MAX], in_any = 0, in_all = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        double x = x_m[i] * c + y_m[i] * s + shift_x, y = y_m[i] * c - x_m[i] * s + shift_y;
        int32_t cell_x = (int32_t)x, cell_y = (int32_t)y;
        u[i] = (float)(x - cell_x), v[i] = (float)(y - cell_y);
        cells[i] = (uint32_t)cell_x * CELL_STEP_X + (uint32_t)cell_y * CELL_STEP_Y + o.seed;
        in_any |= cells[i], in_all &= cells[i];
    }
    /* In a coarse octave a run mostly stays in one cell. */
    if (in_any == in_all) {
        gradients same = gradients_of(in_all);
        for (size_t i = 0; i < count; i++) noise_in_cell(same, u[i], v[i], turn, i, out);
    } else {
        for (size_t i = 0; i < count; i++) noise_in_cell(gradients_of(cells[i]), u[i], v[i], turn, i, out);
    }
}

static void noise(const octave *layer, const double *x_m, const double *y_m, size_t count, bool with_slopes,
                  noise_run *restrict out) {
    if (with_slopes)
        noise_as(*layer, (const float[]){(float)layer->cosine, (float)layer->sine}, x_m, y_m, count, out);
    else
        noise_as(*layer, NULL, x_m, y_m, count, out);
}

static void add_ridges(const noise_run *restrict source, double cell_m, float amplitude, size_t count,
                       ridge_run *restrict land) {
    for (size_t i = 0; i < count; i++) {
        float rise = 1 - MIN(2.2f * fabsf(source->value[i]), 1.0f),
              drag = 0.22f * source->value[i] * land->roughness[i];
        land->x_m[i] -= cell_m * (double)(drag * source->slope_x[i]);
        land->y_m[i] -= cell_m * (double)(drag * source->slope_y[i]);
        land->height[i] += amplitude * land->roughness[i] * (rise * rise);
        land->roughness[i] = ridge_roughness(land->height[i]);
    }
}

/* In the order of `kernels`, after `sample`. */
#define PLAIN_LOOPS                                                                                                    \
    fade_rectangle, fade_ellipse, fade_band, blend, noise, add_ridges, heights_quantize, range_blocks, bound_road,     \
        bound_river, find_acting, begin_block, limit_by_road, limit_by_river, settle_block
