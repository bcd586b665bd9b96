/* The noise that frays the borders of automatic materials and mottles the ground. The renderer holds it as a texture,
 * and queries read the same texels, so that they agree with the picture. */
#pragma once

#include <stdint.h>

enum { VARIATION_SIDE = 256 };

/* Four unrelated channels around 128. */
typedef struct variation_texture {
    uint8_t texels[VARIATION_SIDE * VARIATION_SIDE][4];
} variation_texture;

/* Made on first use, by any thread. */
const variation_texture *ground_variation_texture(void);

/* For a place in the world; about -1 to 1. The same as the first two channels of variation_at in shaders/cover.glsl. */
typedef struct border_noise {
    double slope, altitude;
} border_noise;

border_noise ground_variation_at(double x_m, double y_m);
