/* Generated ground textures, so that a world needs no image files. All of them repeat without a seam. */
#pragma once

#include <stdint.h>

enum { MATERIAL_SIDE = 512, VARIATION_SIDE = 256 };

typedef enum material_kind {
    MATERIAL_GRASS,
    MATERIAL_ROCK,
    MATERIAL_DIRT,
    MATERIAL_SNOW,
    MATERIAL_KIND_COUNT
} material_kind;

/* Meant to span 4 m. */
typedef struct material_texture {
    uint8_t color_and_height[MATERIAL_SIDE * MATERIAL_SIDE][4]; /* sRGB albedo, and relief from 0 to 255 */
    uint8_t slope[MATERIAL_SIDE * MATERIAL_SIDE][2];            /* rise along each axis, from -2 to 2 */
} material_texture;

/* Four unrelated channels of fractal noise around 128. */
typedef struct variation_texture {
    uint8_t texels[VARIATION_SIDE * VARIATION_SIDE][4];
} variation_texture;

void material_texture_generate(material_kind kind, material_texture *out);
void variation_texture_generate(variation_texture *out);
