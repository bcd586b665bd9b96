#include "terrain/material_texture.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/tiling_noise.h"

#include <math.h>

enum { TEXELS = MATERIAL_SIDE * MATERIAL_SIDE, GRASS_BLADES = 42000 };

typedef struct rgb {
    float r, g, b; /* sRGB, 0 to 255 */
} rgb;

typedef struct texel {
    rgb color;
    float height; /* 0 to 1 */
} texel;

static float unit(float value) {
    return (float)clamp(value, 0, 1);
}

static rgb between(rgb a, rgb b, float t) {
    t = unit(t);
    return (rgb){a.r + t * (b.r - a.r), a.g + t * (b.g - a.g), a.b + t * (b.b - a.b)};
}

static rgb shaded(rgb color, float factor) {
    return (rgb){color.r * factor, color.g * factor, color.b * factor};
}

static size_t wrapped(int32_t x, int32_t y) {
    return (size_t)(y & (MATERIAL_SIDE - 1)) * MATERIAL_SIDE + (size_t)(x & (MATERIAL_SIDE - 1));
}

static texel turf(float x, float y) {
    float clumps = tiling_fractal(1, x, y, 16, 3, 0.7f);
    return (texel){between((rgb){56, 68, 34}, (rgb){76, 74, 46}, 0.5f - clumps), 0.2f + 0.1f * clumps};
}

static void grow_blades(texel *texels) {
    for (uint32_t blade = 0; blade < GRASS_BLADES; blade++) {
        float x = tiling_random(2, blade), y = tiling_random(3, blade), length = 4 + 9 * tiling_random(4, blade);
        float vigour = tiling_fractal(1, x, y, 16, 3, 0.7f), dryness = tiling_random(5, blade);
        double east, north;
        sin_cos_degrees(200 * tiling_fractal(6, x, y, 16, 1, 1) + 240 * tiling_random(7, blade), &east, &north);
        rgb color = between((rgb){84, 112, 48}, (rgb){146, 144, 84}, dryness * dryness * dryness - 0.25f * vigour);
        float top = 0.45f + 0.3f * tiling_random(8, blade) + 0.2f * vigour;
        for (int step = 0; (float)step < length; step++) {
            float along = (float)step / length, height = 0.25f + along * (top - 0.25f);
            texel *covered = &texels[wrapped((int32_t)floor(x * MATERIAL_SIDE + east * step),
                                             (int32_t)floor(y * MATERIAL_SIDE + north * step))];
            if (height > covered->height) *covered = (texel){shaded(color, 0.72f + 0.55f * height), height};
        }
    }
}

static texel rock(float x, float y) {
    float warp_x = x + 0.03f * tiling_fractal(10, x, y, 8, 4, 0.55f),
          warp_y = y + 0.03f * tiling_fractal(11, x, y, 8, 4, 0.55f);
    tiling_cell slab = tiling_cells(12, warp_x, 2 * warp_y, 4), chip = tiling_cells(13, warp_x, warp_y, 16);
    float rough = tiling_fractal(14, x, y, 4, 7, 0.62f), stain = tiling_fractal(15, x, y, 4, 4, 0.7f);
    float crack = (1 - unit(slab.to_border * 28)) * unit(0.45f + stain);
    float height = 0.42f + 0.2f * (slab.shade - 0.5f) * unit(slab.to_border * 12) + 0.2f * rough -
                   0.07f * chip.to_centre - 0.12f * crack;
    rgb color = between((rgb){98, 98, 97}, (rgb){120, 112, 98}, 0.45f + 0.6f * stain);
    float grain = tiling_fractal(16, x, y, 64, 3, 0.9f);
    return (texel){
        shaded(color, 0.92f + 0.1f * slab.shade + 0.06f * chip.shade + 0.12f * rough + 0.09f * grain - 0.33f * crack),
        height};
}

static texel dirt(float x, float y) {
    float lumps = tiling_fractal(20, x, y, 8, 6, 0.75f);
    texel soil = {shaded((rgb){108, 100, 84}, 1 + 0.14f * lumps), 0.35f + 0.1f * lumps};
    for (int cells = 128; cells >= 32; cells /= 2) {
        tiling_cell stone = tiling_cells(21, x + 0.004f * lumps, y, cells);
        float radius = 0.9f * (stone.shade - 0.55f);
        if (stone.to_centre >= radius) continue;
        float dome = sqrtf(radius * radius - stone.to_centre * stone.to_centre);
        rgb color = between((rgb){108, 104, 98}, (rgb){154, 146, 134}, fmodf(stone.shade * 37, 1));
        soil = (texel){color, soil.height + dome * 24 / (float)cells};
    }
    return soil;
}

static texel snow(float x, float y) {
    float drift = tiling_fractal(30, x, y, 4, 7, 0.55f);
    return (texel){shaded((rgb){236, 239, 245}, 1 + 0.015f * drift), 0.55f + 0.2f * drift};
}

static uint8_t to_byte(float value) {
    return (uint8_t)clamp(value + 0.5f, 0, 255);
}

void material_texture_generate(material_kind kind, material_texture *out) {
    static const struct {
        texel (*paint)(float x, float y);
        float relief_texels; /* what a height of 1 stands for */
    } recipes[MATERIAL_KIND_COUNT] = {{turf, 2.5f}, {rock, 20}, {dirt, 7}, {snow, 9}};

    texel *texels = memory_alloc(TEXELS, sizeof *texels);
    for (int32_t y = 0; y < MATERIAL_SIDE; y++) {
        for (int32_t x = 0; x < MATERIAL_SIDE; x++) {
            texels[wrapped(x, y)] = recipes[kind].paint((float)x / MATERIAL_SIDE, (float)y / MATERIAL_SIDE);
        }
    }
    if (kind == MATERIAL_GRASS) grow_blades(texels);

    float to_code = recipes[kind].relief_texels / 2 * 255 / 4;
    for (int32_t i = 0; i < TEXELS; i++) {
        int32_t x = i % MATERIAL_SIDE, y = i / MATERIAL_SIDE;
        const float channels[] = {texels[i].color.r, texels[i].color.g, texels[i].color.b, 255 * texels[i].height};
        for (int c = 0; c < 4; c++) out->color_and_height[i][c] = to_byte(channels[c]);
        out->slope[i][0] =
            to_byte(127.5f + to_code * (texels[wrapped(x + 1, y)].height - texels[wrapped(x - 1, y)].height));
        out->slope[i][1] =
            to_byte(127.5f + to_code * (texels[wrapped(x, y + 1)].height - texels[wrapped(x, y - 1)].height));
    }
    free(texels);
}

void variation_texture_generate(variation_texture *out) {
    for (int32_t i = 0; i < VARIATION_SIDE * VARIATION_SIDE; i++) {
        int32_t column = i % VARIATION_SIDE, row = i / VARIATION_SIDE;
        for (uint32_t c = 0; c < 4; c++) {
            float noise =
                tiling_fractal(40 + c, (float)column / VARIATION_SIDE, (float)row / VARIATION_SIDE, 4, 6, 0.75f);
            out->texels[i][c] = to_byte(127.5f + 90 * noise);
        }
    }
}
