#include "textures/ground_variation.h"

#include "base/numbers.h"
#include "terrain/page_cells.h"
#include "textures/tiling_noise.h"

#include <threads.h>

static variation_texture texture;

static tiling_fractal noise_of(int channel) {
    return (tiling_fractal){40 + (uint32_t)channel, 4, 6, channel == 0 ? 0.85f : 0.68f};
}

static uint8_t to_texel(float noise) {
    return (uint8_t)clamp(128 + 90 * noise, 0, 255);
}

static void generate(void) {
    float noise[VARIATION_SIDE];
    for (int channel = 0; channel < 4; channel++) {
        for (int row = 0; row < VARIATION_SIDE; row++) {
            tiling_fractal_row(noise_of(channel), VARIATION_SIDE, row, noise);
            for (int x = 0; x < VARIATION_SIDE; x++)
                texture.texels[row * VARIATION_SIDE + x][channel] = to_texel(noise[x]);
        }
    }
}

const variation_texture *ground_variation_texture(void) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, generate);
    return &texture;
}

/* The first two channels as a GPU filters them, from -0.5 to 0.5. */
static border_noise filter(const variation_texture *from, double u, double v) {
    double east, north, sums[2] = {0, 0};
    int32_t west = cell_holding(u * VARIATION_SIDE - 0.5, &east),
            south = cell_holding(v * VARIATION_SIDE - 0.5, &north);
    for (int corner = 0; corner < 4; corner++) {
        uint32_t column = (uint32_t)(west + (corner & 1)) % VARIATION_SIDE,
                 row = (uint32_t)(south + (corner >> 1)) % VARIATION_SIDE;
        double weight = (corner & 1 ? east : 1 - east) * (corner >> 1 ? north : 1 - north);
        for (int channel = 0; channel < 2; channel++)
            sums[channel] += weight * from->texels[row * VARIATION_SIDE + column][channel];
    }
    return (border_noise){sums[0] / 255 - 0.5, sums[1] / 255 - 0.5};
}

border_noise ground_variation_at(double x_m, double y_m) {
    const variation_texture *from = ground_variation_texture();
    border_noise wide = filter(from, x_m / 4096, y_m / 4096),
                 fine = filter(from, (2 * x_m - y_m) / 512, (x_m + 2 * y_m) / 512);
    return (border_noise){2.2 * wide.slope + 1.8 * fine.slope, 2.2 * wide.altitude + 0.9 * fine.altitude};
}
