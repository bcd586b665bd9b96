/* Small arithmetic that gives the same bits on every machine. */
#pragma once

#include <stdint.h>

#define PI 3.14159265358979323846
#define RADIANS_PER_DEGREE (PI / 180)

#ifndef MIN /* GDAL has its own */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* NaN becomes `low`. */
static inline double clamp(double value, double low, double high) {
    return value > low ? (value < high ? value : high) : low;
}

static inline int64_t clamp_integer(int64_t value, int64_t low, int64_t high) {
    return value > low ? (value < high ? value : high) : low;
}

/* Rises from 0 to 1 as `t` does, level at both ends. */
static inline double smoothstep(double t) {
    t = clamp(t, 0, 1);
    return t * t * (3 - 2 * t);
}

/* `divisor` is positive. */
static inline int64_t floor_divide(int64_t value, int64_t divisor) {
    return (value - (value < 0 ? divisor - 1 : 0)) / divisor;
}

static inline int64_t floor_remainder(int64_t value, int64_t divisor) {
    return value - floor_divide(value, divisor) * divisor;
}

/* Halves go away from zero, so that a negated input gives exactly the negated result. `value` must fit. */
static inline int32_t round_to_int32(double value) {
    return (int32_t)(value < 0 ? value - 0.5 : value + 0.5);
}

/* The four weights of a Catmull-Rom spline at `t` between its middle points. At 0 they are exactly 0, 1, 0, 0. */
static inline void catmull_rom_weights(float t, float weights[4]) {
    float square = t * t;
    weights[0] = t * (t * (1 - 0.5f * t) - 0.5f);
    weights[1] = 1 + square * (1.5f * t - 2.5f);
    weights[2] = t * (0.5f + t * (2 - 1.5f * t));
    weights[3] = square * (0.5f * t - 0.5f);
}

/* Mixes every bit into every other, for noise. Generated ground depends on it, so it never changes. */
static inline uint32_t scramble(uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x21f0aaadu;
    bits = (bits ^ bits >> 15) * 0x735a2d97u;
    return bits ^ bits >> 15;
}

/* Unlike the C library's, whose last bit varies between machines. Exact at multiples of 90. */
void sin_cos_degrees(double degrees, double *sine, double *cosine);
