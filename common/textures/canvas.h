/* A square of colour and relief that repeats at its edges, and the things that are strewn on it to make a ground
 * texture. Places, sizes and heights are in texels. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { CANVAS_SIDE = 1024, CANVAS_TEXELS = CANVAS_SIDE * CANVAS_SIDE };

typedef struct paint {
    float r, g, b; /* sRGB, 0 to 255 */
} paint;

typedef struct canvas_texel {
    paint color;
    float height;
} canvas_texel;

typedef struct canvas {
    canvas_texel texels[CANVAS_TEXELS];
} canvas;

static inline size_t canvas_index(int32_t x, int32_t y) {
    return (size_t)(y & (CANVAS_SIDE - 1)) * CANVAS_SIDE + (size_t)(x & (CANVAS_SIDE - 1));
}

static inline float paint_share(float value) {
    return value > 0 ? (value < 1 ? value : 1) : 0;
}

static inline paint paint_between(paint a, paint b, float t) {
    t = paint_share(t);
    return (paint){a.r + t * (b.r - a.r), a.g + t * (b.g - a.g), a.b + t * (b.b - a.b)};
}

static inline paint paint_shaded(paint color, float factor) {
    return (paint){color.r * factor, color.g * factor, color.b * factor};
}

/* A lump with a few flat faces, of which `seed` picks the shape. It shows where it rises above what is there. */
typedef struct canvas_stone {
    uint32_t seed;
    float x, y, base, radius;
    paint color;
} canvas_stone;

void canvas_drop_stone(canvas *self, const canvas_stone *stone);

/* A curved leaf, darker at its root. */
typedef struct canvas_blade {
    float x, y, east, north; /* its root, and the way to its tip */
    float bend, width, base, top;
    paint color;
} canvas_blade;

void canvas_grow_blade(canvas *self, const canvas_blade *blade);

/* Darkens what lies below its surroundings within `radius`: by `strength` for each texel of depth. */
void canvas_shade_hollows(canvas *self, int radius, float strength);
