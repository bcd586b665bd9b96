#include "terrain/tiling_noise.h"

#include "base/numbers.h"

#include <math.h>

float tiling_random(uint32_t seed, uint32_t index) {
    return (float)(scramble(seed * 0x9e3779b9u + index) >> 8) * (1.0f / (1 << 24));
}

static uint32_t lattice_index(int32_t x, int32_t y, int cells) {
    uint32_t mask = (uint32_t)cells - 1;
    return ((uint32_t)y & mask) << 16 | ((uint32_t)x & mask);
}

static float gradient_noise(uint32_t seed, float x, float y, int cells) {
    int32_t column = (int32_t)(x + 4096) - 4096, row = (int32_t)(y + 4096) - 4096;
    float u = x - (float)column, v = y - (float)row, corners[4];
    for (int i = 0; i < 4; i++) {
        uint32_t bits = scramble(seed * 0x9e3779b9u + lattice_index(column + (i & 1), row + (i >> 1), cells));
        corners[i] = ((float)(bits & 0xffff) / 0x8000 - 1) * (u - (float)(i & 1)) +
                     ((float)(bits >> 16) / 0x8000 - 1) * (v - (float)(i >> 1));
    }
    u = u * u * (3 - 2 * u);
    v = v * v * (3 - 2 * v);
    float south = corners[0] + u * (corners[1] - corners[0]), north = corners[2] + u * (corners[3] - corners[2]);
    return south + v * (north - south);
}

float tiling_fractal(uint32_t seed, float x, float y, int cells, int octaves, float gain) {
    float sum = 0, strength = 1, power = 0;
    for (uint32_t octave = 0; octave < (uint32_t)octaves; octave++, cells *= 2, strength *= gain) {
        /* Shifted, because gradient noise is zero on its lattice, and the octaves' lattices would share points. */
        float shift = 0.37f * (float)(octave + 1);
        sum += strength * gradient_noise(seed * 16 + octave, x * (float)cells + shift, y * (float)cells - shift, cells);
        power += strength * strength;
    }
    return 1.8f * sum / sqrtf(power);
}

tiling_cell tiling_cells(uint32_t seed, float x, float y, int cells) {
    x *= (float)cells;
    y *= (float)cells;
    int32_t column = (int32_t)floorf(x), row = (int32_t)floorf(y);
    float nearest = 9, second = 9, shade = 0;
    for (int i = 0; i < 9; i++) {
        int32_t other_column = column + i % 3 - 1, other_row = row + i / 3 - 1;
        uint32_t bits = scramble(seed * 0x9e3779b9u + lattice_index(other_column, other_row, cells));
        float dx = (float)other_column + (float)(bits & 1023) / 1024 - x;
        float dy = (float)other_row + (float)(bits >> 10 & 1023) / 1024 - y, squared = dx * dx + dy * dy;
        second = MIN(second, MAX(nearest, squared));
        if (squared < nearest) nearest = squared, shade = (float)(bits >> 20) / 4096;
    }
    return (tiling_cell){sqrtf(nearest), (sqrtf(second) - sqrtf(nearest)) / 2, shade};
}
