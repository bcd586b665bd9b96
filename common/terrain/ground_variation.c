#include "terrain/ground_variation.h"

#include "base/numbers.h"
#include "terrain/tiling_noise.h"

#include <math.h>

static tiling_fractal noise_of(int channel) {
    return (tiling_fractal){40 + (uint32_t)channel, 4, 6, channel == 0 ? 0.85f : 0.68f};
}

static uint8_t to_texel(float noise) {
    return (uint8_t)clamp(128 + 90 * noise, 0, 255);
}

void ground_variation_generate(variation_texture *out) {
    float noise[VARIATION_SIDE];
    for (int channel = 0; channel < 4; channel++) {
        for (int row = 0; row < VARIATION_SIDE; row++) {
            tiling_fractal_row(noise_of(channel), VARIATION_SIDE, row, noise);
            for (int x = 0; x < VARIATION_SIDE; x++)
                out->texels[row * VARIATION_SIDE + x][channel] = to_texel(noise[x]);
        }
    }
}

/* As a GPU filters it, from 0 to 1. */
static double read_channel(int channel, double u, double v) {
    double x = u * VARIATION_SIDE - 0.5, y = v * VARIATION_SIDE - 0.5, west = floor(x), south = floor(y), sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        int column = (int)floor_remainder((int64_t)west + (corner & 1), VARIATION_SIDE);
        int row = (int)floor_remainder((int64_t)south + (corner >> 1), VARIATION_SIDE);
        double weight = (corner & 1 ? x - west : 1 - (x - west)) * (corner >> 1 ? y - south : 1 - (y - south));
        sum += weight * to_texel(tiling_fractal_at(noise_of(channel), VARIATION_SIDE, column, row));
    }
    return sum / 255;
}

static double read_scales(int channel, double fine_weight, double x, double y) {
    return 2.2 * (read_channel(channel, x / 4096, y / 4096) - 0.5) +
           fine_weight * (read_channel(channel, (2 * x - y) / 512, (x + 2 * y) / 512) - 0.5);
}

border_noise ground_variation_at(double x_m, double y_m) {
    return (border_noise){read_scales(0, 1.8, x_m, y_m), read_scales(1, 0.9, x_m, y_m)};
}
