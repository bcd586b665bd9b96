#include "textures/tiling_noise.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

float tiling_random(uint32_t seed, uint32_t index) {
    return (float)(scramble(seed * 0x9e3779b9u + index) >> 8) * (1.0f / (1 << 24));
}

static uint32_t lattice_bits(uint32_t seed, int32_t x, int32_t y, int columns, int rows) {
    return scramble(seed * 0x9e3779b9u + ((uint32_t)(y & (rows - 1)) << 16 | (uint32_t)(x & (columns - 1))));
}

static float ease(float t) {
    return t * t * (3 - 2 * t);
}

/* One octave of gradient noise along one row of samples. */
typedef struct octave_row {
    uint32_t seed;
    int cells, cell_samples, shift, lattice_row;
    float v, strength;
} octave_row;

/* Along the row, each lattice column contributes a straight line. */
typedef struct line {
    float value, slope;
} line;

static octave_row octave_of(tiling_fractal noise, int octave, int side, int row, float strength) {
    int cells = MIN(noise.cells << octave, side), samples = side / cells;
    /* Shifted, because gradient noise is zero on its lattice, and the octaves' lattices would share points. */
    int shift = samples * (3 + 2 * octave) / 11, y = row + 2 * shift;
    float v = ((float)(y % samples) + 0.5f) / (float)samples;
    return (octave_row){noise.seed * 16 + (uint32_t)octave, cells, samples, shift, y / samples, v, strength};
}

static line line_of(const octave_row *o, int column) {
    line sum = {0, 0};
    for (int north = 0; north < 2; north++) {
        uint32_t bits = lattice_bits(o->seed, column, o->lattice_row + north, o->cells, o->cells);
        float weight = o->strength * (north ? ease(o->v) : 1 - ease(o->v));
        sum.slope += weight * ((float)(bits & 0xffff) / 0x8000 - 1);
        sum.value += weight * ((float)(bits >> 16) / 0x8000 - 1) * (o->v - (float)north);
    }
    return sum;
}

static float between_lines(line west, line east, float u) {
    float from = west.value + west.slope * u, to = east.value + east.slope * (u - 1);
    return from + ease(u) * (to - from);
}

static float first_strength(tiling_fractal noise) {
    float power = 0, strength = 1;
    for (int octave = 0; octave < noise.octaves; octave++, strength *= noise.gain) power += strength * strength;
    return 1.8f / sqrtf(power);
}

float tiling_fractal_at(tiling_fractal noise, int side, int column, int row) {
    float sum = 0, strength = first_strength(noise);
    for (int octave = 0; octave < noise.octaves; octave++, strength *= noise.gain) {
        octave_row o = octave_of(noise, octave, side, row, strength);
        int x = (column - o.shift) & (side - 1), cell = x / o.cell_samples;
        float u = ((float)(x % o.cell_samples) + 0.5f) / (float)o.cell_samples;
        sum += between_lines(line_of(&o, cell), line_of(&o, cell + 1), u);
    }
    return sum;
}

void tiling_fractal_row(tiling_fractal noise, int side, int row, float *out) {
    memset(out, 0, (size_t)side * sizeof *out);
    float strength = first_strength(noise);
    for (int octave = 0; octave < noise.octaves; octave++, strength *= noise.gain) {
        octave_row o = octave_of(noise, octave, side, row, strength);
        float step = 1 / (float)o.cell_samples;
        line east = line_of(&o, 0);
        for (int cell = 0, x = o.shift; cell < o.cells; cell++) {
            line west = east;
            east = line_of(&o, cell + 1);
            for (int i = 0; i < o.cell_samples; i++, x++) {
                out[x & (side - 1)] += between_lines(west, east, ((float)i + 0.5f) * step);
            }
        }
    }
}

tiling_cell tiling_cell_at(uint32_t seed, float x, float y, int columns, int rows) {
    x = (x + 1) * (float)columns;
    y = (y + 1) * (float)rows;
    int32_t column = (int32_t)x, row = (int32_t)y;
    tiling_cell found = {0};
    float nearest = 9, second = 9;
    for (int32_t other_row = row - 1; other_row <= row + 1; other_row++) {
        for (int32_t other_column = column - 1; other_column <= column + 1; other_column++) {
            uint32_t bits = lattice_bits(seed, other_column, other_row, columns, rows);
            float east = x - (float)other_column - (float)(bits & 255) / 256;
            float north = y - (float)other_row - (float)(bits >> 8 & 255) / 256, squared = east * east + north * north;
            second = MIN(second, MAX(nearest, squared));
            if (squared < nearest) nearest = squared, found = (tiling_cell){east, north, 0, bits};
        }
    }
    found.to_border = (sqrtf(second) - sqrtf(nearest)) / 2;
    found.bits = scramble(found.bits);
    return found;
}
