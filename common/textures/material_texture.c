#include "textures/material_texture.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "textures/tiling_noise.h"

#include <math.h>

enum { MAX_NOISES = 5 };

/* Gives the bare ground at a place in the unit square, from its recipe's noises there. */
typedef canvas_texel ground_painter(float x, float y, const float *noise);

typedef struct recipe {
    ground_painter *ground;
    tiling_fractal noises[MAX_NOISES];
    void (*strew)(canvas *onto); /* optional */
    int hollow_radius;
    float hollow_shade, bumpiness;
} recipe;

static float dice(uint32_t bits, int which) {
    return (float)(bits >> 8 * which & 255) / 255 - 0.5f;
}

/* Sizes fall off as in real debris: few large, many small. `patchiness` gathers the stones into fields. */
static void strew_stones(canvas *onto, uint32_t seed, uint32_t count, float smallest, float largest, float patchiness) {
    static const paint colors[] = {{128, 124, 118}, {150, 142, 128}, {104, 102, 100}, {136, 120, 102}, {166, 162, 154}};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t own = scramble(seed << 24 | i);
        float x = CANVAS_SIDE * tiling_random(own, 50), y = CANVAS_SIDE * tiling_random(own, 51);
        float field = tiling_fractal_at((tiling_fractal){seed, 8, 2, 0.8f}, CANVAS_SIDE, (int)x, (int)y);
        if (tiling_random(own, 52) < patchiness * (0.6f - field)) continue;
        float radius = smallest / sqrtf(1 - tiling_random(own, 53) * (1 - smallest * smallest / (largest * largest)));
        const canvas_texel *under = &onto->texels[canvas_index((int32_t)x, (int32_t)y)];
        paint color = paint_shaded(colors[own % COUNT_OF(colors)], 0.85f + 0.3f * tiling_random(own, 54));
        canvas_drop_stone(onto, &(canvas_stone){own, x, y, under->height - 0.25f * radius, radius,
                                                paint_between(color, under->color, 0.3f)});
    }
}

static canvas_texel thatch(float x, float y, const float *noise) {
    (void)x, (void)y;
    paint color = paint_between((paint){52, 66, 30}, (paint){92, 82, 54}, 0.35f - 0.6f * noise[0]);
    return (canvas_texel){paint_shaded(color, 1 + 0.3f * noise[1]), 3 * noise[0]};
}

static void grow_tuft(canvas *onto, uint32_t seed) {
    float x = CANVAS_SIDE * tiling_random(seed, 0), y = CANVAS_SIDE * tiling_random(seed, 1);
    float vigour = tiling_fractal_at((tiling_fractal){1, 16, 2, 0.8f}, CANVAS_SIDE, (int)x, (int)y);
    float size = tiling_random(seed, 2), dryness = tiling_random(seed, 3) - 0.3f * vigour;
    size = 0.7f + 1.1f * size * size * size + 0.25f * vigour;
    paint green = paint_between((paint){68, 100, 40}, (paint){116, 132, 54}, dryness);
    for (uint32_t i = 0; i < 12; i++) {
        uint32_t shape = scramble(seed + i), look = scramble(shape);
        float east = dice(shape, 0), north = dice(shape, 1), length = 38 * size;
        paint color = dice(look, 0) > 0.5f - 0.16f * dryness ? (paint){168, 156, 102} : green;
        canvas_grow_blade(onto, &(canvas_blade){x + 9 * dice(look, 2), y + 9 * dice(look, 3), length * (east + 0.12f),
                                                length * north, 0.8f * dice(shape, 2), 1.2f + 0.4f * size,
                                                3 * vigour + 1, size * (9 + 6 * dice(shape, 3)) + 3 * vigour,
                                                paint_shaded(color, 1 + 0.35f * dice(look, 1))});
    }
}

static void grow_grass(canvas *onto) {
    for (uint32_t tuft = 0; tuft < 11000; tuft++) grow_tuft(onto, scramble(tuft + 7));
}

static canvas_texel meadow(float x, float y, const float *noise) {
    (void)x, (void)y;
    float tussocks = paint_share(1.6f * noise[1] + 0.9f * noise[3] - 0.45f);
    paint color =
        paint_between((paint){84, 106, 48}, (paint){124, 124, 68}, 0.42f + 0.55f * noise[0] + 0.3f * noise[2]);
    color = paint_between(color, (paint){60, 84, 40}, 0.7f * tussocks);
    return (canvas_texel){paint_shaded(color, 1 + 0.16f * noise[2]), 2.5f * tussocks + 1.6f * noise[2] + 4 * noise[0]};
}

/* Blocks whose faces lean each their own way, with a step or a crack between them. */
static canvas_texel fracture(uint32_t seed, float x, float y, int columns, int rows, float cracking) {
    tiling_cell block = tiling_cell_at(seed, x, y, columns, rows);
    float size = (float)CANVAS_SIDE / (float)rows, inside = paint_share(block.to_border * (4 + size / 12));
    float face = 1.3f * dice(block.bits, 0) * block.east + 1.1f * dice(block.bits, 1) * block.north;
    float crack = (1 - paint_share(block.to_border * size / 1.6f)) * paint_share(cracking);
    float shade = 1 + 0.1f * dice(block.bits, 3) - 0.3f * crack;
    return (canvas_texel){{shade, shade, shade}, 0.4f * size * inside * (face + 0.5f * dice(block.bits, 2)) - crack};
}

static canvas_texel rock_face(float x, float y, const float *noise) {
    x += 0.022f * noise[0];
    y += 0.022f * noise[1];
    canvas_texel large = fracture(12, x, y, 4, 8, 0.4f + noise[3]), middle = fracture(13, x + y, y, 16, 32, noise[3]);
    canvas_texel small = fracture(14, x, y + x, 64, 64, 0);
    paint color = paint_between((paint){108, 108, 110}, (paint){134, 124, 108}, 0.45f + 0.7f * noise[3]);
    color = paint_shaded(color, large.color.r * middle.color.r * small.color.r * (1 + 0.1f * (noise[2] + noise[4])));
    float lichen = paint_share(6 * (0.7f * noise[4] + 0.6f * noise[2] - 0.6f * noise[0] - 0.55f));
    color = paint_between(color, noise[1] > 0 ? (paint){158, 160, 142} : (paint){78, 82, 66}, 0.55f * lichen);
    return (canvas_texel){color, large.height * paint_share(0.4f + 1.2f * noise[0]) + middle.height +
                                     small.height * paint_share(0.5f + noise[1]) + 5 * noise[2]};
}

/* Buttresses and gullies that run down the face, broken into blocks. */
static canvas_texel cliff(float x, float y, const float *noise) {
    x += 0.03f * noise[0];
    y += 0.03f * noise[1];
    canvas_texel large = fracture(16, x, y, 16, 8, 0), middle = fracture(17, x, y, 32, 32, noise[3]);
    canvas_texel small = fracture(18, x + y, y, 64, 128, 0);
    paint color = paint_between((paint){106, 107, 111}, (paint){132, 123, 109}, 0.45f + 0.6f * noise[3]);
    float shade = large.color.r * middle.color.r * small.color.r * (1 + 0.1f * noise[2] + 0.1f * noise[4]);
    return (canvas_texel){paint_shaded(color, shade), 0.6f * large.height +
                                                          middle.height * paint_share(0.7f + noise[0]) + small.height -
                                                          13 * fabsf(noise[2]) + 1.2f * noise[4]};
}

static canvas_texel soil(float x, float y, const float *noise) {
    (void)x, (void)y;
    paint color = paint_between((paint){104, 84, 62}, (paint){134, 114, 88}, 0.5f + 0.5f * noise[0]);
    return (canvas_texel){paint_shaded(color, 1 + 0.13f * noise[1]), 4 * noise[0] + 1.3f * fabsf(noise[1])};
}

static void strew_pebbles(canvas *onto) {
    strew_stones(onto, 21, 16000, 1.8f, 20, 1.2f);
}

static void strew_boulders(canvas *onto) {
    strew_stones(onto, 22, 7000, 1.5f, 7, 1.5f);
}

static canvas_texel grit(float x, float y, const float *noise) {
    (void)x, (void)y;
    paint color = paint_between((paint){108, 102, 94}, (paint){136, 128, 114}, 0.5f + 0.6f * noise[0]);
    return (canvas_texel){paint_shaded(color, 1 + 0.2f * noise[1]), 4 * noise[0] + noise[1]};
}

static void strew_gravel(canvas *onto) {
    strew_stones(onto, 50, 42000, 3.6f, 24, 0.3f);
}

static void strew_scree(canvas *onto) {
    strew_stones(onto, 51, 30000, 1.6f, 9, 1);
}

/* Wind carves ridges into the drifts. */
static canvas_texel snow(float x, float y, const float *noise) {
    (void)x, (void)y;
    float height = 9 * noise[0] - 3.5f * fabsf(noise[1] + 0.5f * noise[0]) + 0.35f * noise[2];
    return (canvas_texel){paint_shaded((paint){236, 239, 245}, 1 + 0.012f * noise[0] + 0.02f * noise[2]), height};
}

static canvas_texel rippled_sand(float x, float y, const float *noise) {
    float phase = 8 + 29 * x + 11 * y + 1.3f * noise[0], along = phase - (float)(int)phase;
    float ripple = (float)smoothstep(along < 0.65f ? along / 0.65f : (1 - along) / 0.35f);
    ripple *= paint_share(0.55f + 0.9f * noise[1]);
    paint color = paint_shaded((paint){198, 180, 144}, 1 + 0.025f * noise[1] + 0.09f * noise[2] + 0.02f * ripple);
    return (canvas_texel){color, 2.1f * ripple + 2.5f * noise[1] + 0.3f * noise[2]};
}

static void strew_shingle(canvas *onto) {
    strew_stones(onto, 60, 1500, 1.4f, 6, 1.6f);
}

static canvas_texel sand_flat(float x, float y, const float *noise) {
    (void)x, (void)y;
    paint color = paint_between((paint){202, 186, 150}, (paint){184, 166, 134}, 0.4f + 0.6f * noise[0]);
    return (canvas_texel){paint_shaded(color, 1 + 0.035f * noise[1]), 3 * noise[0] + 0.6f * noise[1]};
}

/* Chippings in tar. */
static canvas_texel asphalt(float x, float y, const float *noise) {
    tiling_cell chip = tiling_cell_at(80, x, y, 256, 256);
    float bare = paint_share(5 * chip.to_border) * paint_share(0.55f + 1.6f * dice(chip.bits, 0) + 0.25f * noise[1]);
    paint stone = paint_shaded((paint){104, 103, 101}, 1 + 0.7f * dice(chip.bits, 1));
    paint color = paint_between((paint){66, 67, 70}, stone, bare);
    return (canvas_texel){paint_shaded(color, 1 + 0.04f * noise[0] + 0.1f * noise[2]), 0.9f * bare + 0.5f * noise[1]};
}

static canvas_texel weathered_asphalt(float x, float y, const float *noise) {
    (void)x, (void)y;
    return (canvas_texel){paint_shaded((paint){80, 80, 82}, 1 + 0.05f * noise[0] + 0.05f * noise[1]), noise[1]};
}

/* Packed earth, which wheels have drawn out into streaks. */
static canvas_texel track(float x, float y, const float *noise) {
    x += 0.004f * noise[2];
    tiling_cell wide = tiling_cell_at(90, x, y, 32, 2), fine = tiling_cell_at(91, x, y, 128, 4);
    float streaks = dice(wide.bits, 0) * paint_share(3 * wide.to_border) +
                    0.8f * dice(fine.bits, 0) * paint_share(3 * fine.to_border);
    paint color = paint_between((paint){134, 114, 88}, (paint){160, 142, 114}, 0.5f + 0.3f * noise[0] + 0.5f * streaks);
    return (canvas_texel){paint_shaded(color, 1 + 0.11f * noise[1]),
                          1.5f * noise[0] + 0.8f * noise[1] + 1.6f * streaks};
}

static void strew_grit(canvas *onto) {
    strew_stones(onto, 92, 12000, 1.5f, 9, 0.9f);
}

#define ROCK_NOISES(seed)                                                                                              \
    {                                                                                                                  \
        {(seed), 4, 6, 0.55f}, {(seed) + 1, 4, 6, 0.55f}, {(seed) + 2, 8, 7, 0.62f}, {(seed) + 3, 4, 5, 0.75f}, {      \
            (seed) + 4, 64, 4, 0.9f                                                                                    \
        }                                                                                                              \
    }

static const recipe recipes[MATERIAL_KIND_COUNT][2] = {
    [MATERIAL_GRASS] =
        {{thatch, {{1, 16, 2, 0.8f}, {2, 128, 3, 1}}, grow_grass, 7, 0.03f, 0.22f},
         {meadow, {{7, 16, 4, 0.85f}, {4, 64, 3, 0.7f}, {5, 128, 3, 0.9f}, {6, 16, 3, 0.8f}}, NULL, 5, 0.03f, 0.5f}},
    [MATERIAL_ROCK] = {{rock_face, ROCK_NOISES(10), NULL, 9, 0.035f, 0.9f},
                       {cliff, ROCK_NOISES(70), NULL, 12, 0.03f, 0.75f}},
    [MATERIAL_DIRT] = {{soil, {{20, 8, 5, 0.7f}, {21, 64, 4, 0.9f}}, strew_pebbles, 5, 0.06f, 0.9f},
                       {soil, {{22, 8, 5, 0.8f}, {23, 64, 4, 0.9f}}, strew_boulders, 4, 0.04f, 0.6f}},
    [MATERIAL_SNOW] = {{snow, {{30, 4, 4, 0.5f}, {31, 16, 4, 0.5f}, {32, 256, 2, 1}}, NULL, 8, 0.004f, 0.9f},
                       {snow, {{33, 4, 4, 0.5f}, {34, 16, 4, 0.5f}, {35, 64, 2, 0.6f}}, NULL, 8, 0.002f, 0.3f}},
    [MATERIAL_SAND] =
        {{rippled_sand, {{40, 4, 3, 0.45f}, {41, 8, 3, 0.6f}, {42, 256, 3, 1.2f}}, strew_shingle, 4, 0.02f, 1},
         {sand_flat, {{43, 8, 5, 0.7f}, {44, 64, 3, 0.8f}}, NULL, 4, 0.01f, 0.6f}},
    [MATERIAL_GRAVEL] = {{grit, {{50, 8, 3, 0.7f}, {51, 256, 2, 1}}, strew_gravel, 6, 0.06f, 0.7f},
                         {grit, {{52, 8, 5, 0.8f}, {53, 128, 3, 1}}, strew_scree, 4, 0.06f, 0.6f}},
    [MATERIAL_ASPHALT] = {{asphalt, {{80, 4, 5, 0.7f}, {81, 32, 3, 0.8f}, {82, 256, 2, 1}}, NULL, 3, 0.05f, 0.5f},
                          {weathered_asphalt, {{83, 8, 5, 0.7f}, {84, 128, 3, 0.9f}}, NULL, 3, 0.01f, 0.1f}},
    [MATERIAL_TRACK] = {{track, {{90, 8, 4, 0.7f}, {91, 64, 4, 0.95f}, {92, 4, 2, 0.5f}}, strew_grit, 5, 0.05f, 0.7f},
                        {soil, {{93, 8, 5, 0.7f}, {94, 64, 4, 0.9f}}, NULL, 4, 0.02f, 0.3f}},
};

paint material_texture_mean(material_kind kind) {
    static const paint means[MATERIAL_KIND_COUNT] = {{82, 94, 55},    {94, 92, 89},    {112, 100, 84}, {234, 237, 243},
                                                     {180, 157, 126}, {114, 109, 101}, {83, 83, 84},   {138, 121, 97}};
    return means[kind];
}

static void paint_ground(const recipe *how, canvas *onto) {
    float rows[MAX_NOISES][CANVAS_SIDE] = {{0}};
    for (int32_t y = 0; y < CANVAS_SIDE; y++) {
        for (int i = 0; i < MAX_NOISES && how->noises[i].octaves; i++) {
            tiling_fractal_row(how->noises[i], CANVAS_SIDE, y, rows[i]);
        }
        for (int32_t x = 0; x < CANVAS_SIDE; x++) {
            float noise[MAX_NOISES];
            for (int i = 0; i < MAX_NOISES; i++) noise[i] = rows[i][x];
            onto->texels[canvas_index(x, y)] = how->ground((float)x / CANVAS_SIDE, (float)y / CANVAS_SIDE, noise);
        }
    }
}

static uint8_t to_byte(float value) {
    return (uint8_t)clamp(value + 0.5f, 0, 255);
}

/* Brings the colours to their stated mean, and spreads the heights evenly about the middle. */
static void develop(const canvas *from, paint mean, float bumpiness, material_texels out) {
    double sums[4] = {0}, height_squares = 0;
    for (const canvas_texel *each = from->texels; each < from->texels + CANVAS_TEXELS; each++) {
        sums[0] += each->color.r, sums[1] += each->color.g, sums[2] += each->color.b, sums[3] += each->height;
        height_squares += each->height * each->height;
    }
    paint gain = {(float)(mean.r * CANVAS_TEXELS / sums[0]), (float)(mean.g * CANVAS_TEXELS / sums[1]),
                  (float)(mean.b * CANVAS_TEXELS / sums[2])};
    float middle = (float)(sums[3] / CANVAS_TEXELS);
    float spread = 48 / sqrtf((float)(height_squares / CANVAS_TEXELS) - middle * middle);
    for (int32_t i = 0; i < CANVAS_TEXELS; i++) {
        const canvas_texel *texels = from->texels;
        const float channels[] = {gain.r * texels[i].color.r, gain.g * texels[i].color.g, gain.b * texels[i].color.b,
                                  127.5f + spread * (texels[i].height - middle)};
        for (int c = 0; c < 4; c++) out.color_and_height[i][c] = to_byte(channels[c]);
        for (int32_t north = 0, x = i % CANVAS_SIDE, y = i / CANVAS_SIDE; north < 2; north++) {
            float rise = texels[canvas_index(x + 1 - north, y + north)].height -
                         texels[canvas_index(x - 1 + north, y - north)].height;
            out.slope[i][north] = material_slope_code(bumpiness * rise / 2);
        }
    }
}

void material_texture_generate(material_kind kind, material_scale scale, material_texels out) {
    const recipe *how = &recipes[kind][scale];
    SCOPED_MEMORY canvas *work = memory_alloc(1, sizeof *work);
    paint_ground(how, work);
    if (how->strew) how->strew(work);
    canvas_shade_hollows(work, how->hollow_radius, how->hollow_shade);
    develop(work, material_texture_mean(kind), how->bumpiness, out);
}
