#include "models/building_picture.h"

#include "base/numbers.h"

#include <math.h>
#include <threads.h>

enum { WIDTH = 512, HEIGHT = BUILDING_PICTURES * WIDTH, MARGIN = 2 /* rows that keep a strip from its neighbours */ };
#define BAY_M ((float)STRIP_WIDTH_M / 2)

/* sRGB from 0 to 1. */
typedef struct shade {
    float red, green, blue;
} shade;

/* Metres from a strip's bottom left corner, and a number from -1 to 1 that differs for each pixel. */
typedef struct spot {
    float x, y, grain;
} spot;

static shade grey(float value) {
    return (shade){value, value, value};
}

static shade dim(shade color, float factor) {
    return (shade){color.red * factor, color.green * factor, color.blue * factor};
}

static float random_at(int column, int row) {
    return (float)(scramble((uint32_t)column + 7919u * (uint32_t)row) >> 8) / (1 << 23) - 1;
}

static float fraction(float value) {
    return value - floorf(value);
}

/* Soft blotches, `across` of them to a strip's width. */
static float blotch(spot at, int across, float height_m) {
    float x = at.x / (float)STRIP_WIDTH_M * (float)across, y = at.y / height_m + 1;
    int left = (int)x, right = (left + 1) % across, row = (int)y;
    float s = (float)smoothstep(x - (float)left), t = (float)smoothstep(y - (float)row);
    return (random_at(left, row) * (1 - s) + random_at(right, row) * s) * (1 - t) +
           (random_at(left, row + 1) * (1 - s) + random_at(right, row + 1) * s) * t;
}

static shade paint_plaster(spot at) {
    return grey(0.85f + 0.018f * at.grain + 0.015f * blotch(at, 24, 1.1f));
}

/* A pane in a recess, with `x` from its middle and `y` from its bottom. */
static shade paint_glass(float x, float y, float half_m, float height_m, int lights) {
    float side_m = half_m - fabsf(x), top_m = height_m - y, edge_m = fminf(fminf(side_m, top_m), y);
    float light_m = 2 * half_m / (float)lights, bar_m = fabsf(fraction((x + half_m) / light_m + 0.5f) - 0.5f) * light_m;
    float recess = 0.55f + 0.45f * (float)smoothstep(fminf(top_m / 0.22f, side_m / 0.1f));
    if (edge_m < 0.025f) return grey(0.4f);
    if (edge_m < 0.085f || bar_m < 0.03f || fabsf(y - 0.68f * height_m) < 0.018f) return grey(0.97f * recess);
    float sky = y / height_m, curtain = side_m < 0.14f + 0.2f * sky * sky ? 0.16f + 0.03f * sinf(x * 110) : 0;
    return dim((shade){0.12f + 0.15f * sky + curtain, 0.15f + 0.2f * sky + curtain, 0.19f + 0.27f * sky + curtain},
               recess);
}

static shade paint_window(spot at, float half_m, int lights, float shutter_m) {
    const float sill_m = 0.95f, height_m = 1.4f;
    float x = fraction(at.x / BAY_M) * BAY_M - BAY_M / 2, y = at.y - sill_m, beside_m = fabsf(x) - half_m;
    shade wall = paint_plaster(at);
    if (y < 0 && beside_m < 0.09f) {
        if (y > -0.08f) return grey(y > -0.025f ? 0.88f : 0.72f + 0.03f * at.grain);
        return dim(wall, y > -0.13f ? 0.7f : 1 - 0.05f * (float)smoothstep(1 + y / 0.7f));
    }
    if (y < 0 || y > height_m) return wall;
    if (beside_m < 0) return paint_glass(x, y, half_m, height_m, lights);
    if (beside_m >= shutter_m) return dim(wall, beside_m < shutter_m * 1.06f ? 0.72f : 1);
    bool is_frame = fminf(fminf(beside_m, shutter_m - beside_m), fminf(y, height_m - y)) < 0.055f;
    return dim((shade){0.46f, 0.34f, 0.25f}, (is_frame ? 1 : 0.6f + 0.45f * fraction(y / 0.07f)) + 0.04f * at.grain);
}

static shade paint_house(spot at) {
    return paint_window(at, 0.5f, 2, 0.42f);
}

static shade paint_block(spot at) {
    return at.y < 0.14f ? dim(paint_plaster(at), at.y < 0.03f ? 0.8f : 0.92f) : paint_window(at, 0.9f, 3, 0);
}

static shade paint_door(spot at) {
    const float half_m = 0.52f, height_m = 2.15f;
    float x = fraction(at.x / BAY_M) * BAY_M - BAY_M / 2, edge_m = fminf(half_m - fabsf(x), height_m - at.y);
    if (edge_m < -0.16f) return paint_plaster(at);
    if (edge_m < 0) return grey(fraction(at.y / 0.385f) < 0.04f ? 0.55f : 0.74f + 0.04f * at.grain);
    if (fabsf(x - 0.36f) < 0.07f && fabsf(at.y - 1.02f) < 0.018f) return (shade){0.85f, 0.75f, 0.45f};
    if (fabsf(x) < 0.3f && fabsf(at.y - 1.68f) < 0.25f) return paint_glass(x, at.y - 1.43f, 0.3f, 0.5f, 2);
    float plank = x / 0.13f + 8, tone = 1 + 0.08f * random_at((int)plank, 1) + 0.04f * blotch(at, 256, 0.5f);
    return dim((shade){0.45f, 0.3f, 0.19f},
               tone * (fraction(plank) < 0.1f ? 0.6f : 1) * (0.5f + 0.5f * (float)smoothstep(edge_m / 0.1f)));
}

static shade paint_far(spot at) {
    at.y = fraction(at.y / (float)STOREY_M) * (float)STOREY_M;
    return paint_window(at, 0.62f, 2, 0.25f);
}

static shade paint_gravel(spot at) {
    return grey(0.8f + 0.05f * at.grain);
}

static shade paint_stone(spot at) {
    enum { ACROSS = 14 };
    float course = at.y / 0.24f + 1 + 0.12f * blotch(at, 20, 0.3f);
    float place = at.x / (float)STRIP_WIDTH_M * ACROSS + 2 + random_at(0, (int)course) + 0.3f * blotch(at, 16, 0.24f);
    float joint_m =
        fminf((0.5f - fabsf(fraction(course) - 0.5f)) * 0.24f, (0.5f - fabsf(fraction(place) - 0.5f)) * 0.45f);
    float tone = 0.74f + 0.11f * random_at((int)place % ACROSS, (int)course) + 0.05f * at.grain +
                 0.08f * (fraction(course) - 0.5f);
    return grey(tone * (0.6f + 0.4f * (float)smoothstep(joint_m / 0.025f)));
}

static shade paint_tiles(spot at) {
    enum { ACROSS = 28 };
    float course = at.y / 0.32f + 1, place = at.x / (float)STRIP_WIDTH_M * ACROSS + (float)((int)course % 2) / 2;
    float round = 1 - 2 * fabsf(fraction(place) - 0.5f), overlap = (float)smoothstep((1 - fraction(course)) / 0.25f);
    float tone = 0.9f + 0.06f * random_at((int)place % ACROSS, (int)course) + 0.04f * blotch(at, 6, 1.6f);
    return grey((tone + 0.025f * at.grain) * (0.72f + 0.28f * (float)smoothstep(round * 4)) * (0.6f + 0.4f * overlap));
}

static const struct strip_row {
    int first_row, rows;
    double height_m;
    shade (*paint)(spot at);
} strips[STRIP_COUNT] = {
    [STRIP_HOUSE] = {0, 256, STOREY_M, paint_house},        [STRIP_BLOCK] = {256, 256, STOREY_M, paint_block},
    [STRIP_DOOR] = {512, 256, STOREY_M, paint_door},        [STRIP_FAR] = {768, 256, STOREY_M *FAR_STOREYS, paint_far},
    [STRIP_PLASTER] = {1024, 128, STOREY_M, paint_plaster}, [STRIP_GRAVEL] = {1152, 128, STOREY_M, paint_gravel},
    [STRIP_STONE] = {1280, 256, STOREY_M, paint_stone},     [STRIP_TILES] = {1536, 512, TILES_RUN_M, paint_tiles}};

static uint8_t pixels[HEIGHT][WIDTH][4];
static terrane_picture pictures[BUILDING_PICTURES];

static void paint_all(void) {
    for (const struct strip_row *strip = strips; strip < strips + STRIP_COUNT; strip++) {
        for (int row = strip->first_row; row < strip->first_row + strip->rows; row++) {
            double share = clamp(1 - (row - strip->first_row - MARGIN + 0.5) / (strip->rows - 2 * MARGIN), 0, 1);
            for (int column = 0; column < WIDTH; column++) {
                shade color = strip->paint((spot){(float)((column + 0.5) / WIDTH * STRIP_WIDTH_M),
                                                  (float)(share * strip->height_m), random_at(column, row)});
                const float channels[] = {color.red, color.green, color.blue, 1};
                for (int i = 0; i < 4; i++) pixels[row][column][i] = (uint8_t)(clamp(channels[i], 0, 1) * 255);
            }
        }
    }
    for (size_t i = 0; i < BUILDING_PICTURES; i++)
        pictures[i] = (terrane_picture){WIDTH, WIDTH, (uint8_t *)pixels + i * (sizeof pixels / BUILDING_PICTURES),
                                        .size = sizeof pixels / BUILDING_PICTURES};
}

const terrane_picture *building_pictures(void) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, paint_all);
    return pictures;
}

float building_picture_v(building_strip strip, double share) {
    const struct strip_row *row = &strips[strip];
    return (float)((row->first_row + MARGIN + (1 - clamp(share, 0, 1)) * (row->rows - 2 * MARGIN)) / WIDTH);
}
