/* Tufts of grass: cards that lean apart, each with a few dozen blades. They are pale and their normals point up, so
 * that they can take the ground's colour and its light. */
#include "plants/generators.h"

enum { CELL = PICTURE_SIDE / 2 };

/* The last has stalks that are in seed. */
static picture_area cell_area(int cell) {
    return (picture_area){cell % 2 * CELL, cell / 2 * CELL, CELL, CELL};
}

/* ---- The picture ---- */

static sheet_pen draw_blade(sheet *onto, picture_area area, chance *luck, float length, float width) {
    enum { STEPS = 14 };
    float from_middle = chance_between(luck, -1, 1), dryness = chance_between(luck, -2, 1);
    sheet_pen pen = {(float)area.left + CELL * (0.5f + 0.36f * from_middle), (float)area.top + CELL, 0};
    pen.bearing = 0.1f * from_middle + chance_between(luck, -0.22f, 0.22f);
    float curl = chance_between(luck, -0.012f, 0.012f) + 0.02f * pen.bearing;
    paint tip = paint_between((paint){204, 216, 190}, (paint){250, 228, 226}, dryness);
    tip = paint_shaded(tip, chance_between(luck, 0.85f, 1.05f));
    for (int i = 0; i < STEPS && fabsf(pen.x - (float)area.left - CELL / 2.0f) < 0.45f * CELL; i++) {
        float t = (float)i / STEPS;
        sheet_draw_line(onto, area, pen, length / STEPS, 0.8f + width * (1 - t * t),
                        paint_between((paint){164, 170, 160}, tip, 1.5f * t));
        pen = sheet_pen_moved(pen, length / STEPS, curl * (float)i);
    }
    return pen;
}

static void draw_seeds(sheet *onto, picture_area area, chance *luck, sheet_pen pen) {
    for (int i = 0; i < 9; i++) {
        float turn = (i % 2 ? 1.0f : -1.0f) * chance_between(luck, 0.2f, 0.6f);
        sheet_draw_leaf(onto, area, sheet_pen_moved(pen, 2.4f * (float)i - 4, turn), 8, 2.6f, (paint){255, 232, 240});
    }
}

void grass_paint(sheet *onto) {
    chance luck = {.seed = 51};
    for (int cell = 0; cell < 4; cell++) {
        picture_area area = cell_area(cell);
        sheet_prime(onto, area, (paint){188, 192, 180});
        for (int i = 0; cell == 3 && i < 9; i++)
            draw_seeds(onto, area, &luck, draw_blade(onto, area, &luck, chance_between(&luck, 170, 226), 0.9f));
        for (int i = 0; i < 84; i++) {
            float length = chance_between(&luck, 0.25f, 1) * (cell == 3 ? 170.0f : 245.0f);
            draw_blade(onto, area, &luck, length, chance_between(&luck, 1.4f, 3.2f));
        }
    }
}

/* ---- The mesh ---- */

static const float heights_m[TERRANE_GENERATED_VARIANTS] = {0.3f, 0.36f, 0.26f, 0.46f};

typedef struct detail {
    float error_m;
    int cards, rows;
    float width_m;
} detail;

static const detail details[] = {{0, 12, 3, 0.55f}, {0.02f, 8, 2, 0.66f}, {0.06f, 3, 2, 1.1f}};

static void add_card(model_draft *onto, uint32_t variant, const detail *level, int index) {
    chance luck = {600 + variant, 16 * (uint32_t)index};
    xyz out = xyz_towards(GOLDEN_TURN * (float)index, 0);
    xyz foot = xyz_step((xyz){0}, out, 0.42f * sqrtf(fmodf(0.1f + 0.41f * (float)index, 1)) * 0.55f / level->width_m);
    xyz aside = xyz_towards(GOLDEN_TURN * (float)index + chance_between(&luck, 0.7f, 2.4f), 0);
    bool is_in_seed = index % (variant == 3 ? 3 : 11) == 2;
    float height = heights_m[variant] * chance_between(&luck, 0.75f, 1.15f) * (is_in_seed ? 1.25f : 1);
    float lean = chance_between(&luck, 0.15f, 0.6f);
    for (int row = 0; row < level->rows; row++) {
        for (int side = 0; side < 2; side++) {
            float up = (float)row / (float)(level->rows - 1);
            xyz at =
                xyz_step(xyz_step(foot, aside, ((float)side - 0.5f) * level->width_m), out, lean * height * up * up);
            at.z = growth_mix(-0.05f, height, up);
            growth_point point = {at, {0, 0, 1}, {1, 1, 1}, 0.6f * height * up * up, 0.02f + 0.3f * up};
            growth_add_vertex(onto, &point, cell_area(is_in_seed ? 3 : index % 3), (float)side, 0.99f - 0.98f * up);
        }
    }
    growth_join_grid(onto, 2, level->rows);
}

void grass_grow(model_draft *onto, uint32_t variant) {
    for (const detail *level = details; level < details + COUNT_OF(details); level++) {
        for (int i = 0; i < level->cards; i++) add_card(onto, variant, level, i);
        model_close_part(onto, 0);
        model_close_level(onto, level->error_m);
    }
}
