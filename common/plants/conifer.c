/* Spruces and firs. A bough is a card that is folded like a roof, with a curtain of twigs hanging under its ridge.
 * Coarser levels keep the same boughs in the same places, so that a tree keeps its outline. */
#include "plants/generators.h"

static const picture_area bark_area = {0, 0, 128, PICTURE_SIDE}, curtain_area = {128, 0, 128, PICTURE_SIDE},
                          bough_area = {256, 0, 256, PICTURE_SIDE};
static const paint old_needles = {44, 63, 44}, new_needles = {94, 116, 66}, twig_color = {72, 58, 44};

/* ---- The picture ---- */

typedef struct twig {
    sheet_pen pen;
    float length, curl;
    float youth; /* at its root, from 0 to 1 */
} twig;

static void draw_needles(sheet *onto, picture_area area, chance *luck, twig along) {
    const float step = 2.2f;
    sheet_pen pen = along.pen;
    for (int i = 0; (float)i * step < along.length; i++) {
        float youth = growth_mix(along.youth, 1, powf((float)i * step / along.length, 3));
        sheet_draw_line(onto, area, pen, step, 2, paint_between(twig_color, old_needles, 0.7f));
        for (int side = -1; side <= 1; side += 2) {
            sheet_pen needle = sheet_pen_moved(pen, 0, (float)side * chance_between(luck, 0.45f, 0.95f));
            paint color = paint_between(old_needles, new_needles, youth + chance_between(luck, -0.2f, 0.1f));
            sheet_draw_line(onto, area, needle, chance_between(luck, 4, 6.5f), 1.2f, color);
        }
        pen = sheet_pen_moved(pen, step, along.curl * step);
    }
}

static void draw_twig(sheet *onto, picture_area area, chance *luck, twig along) {
    const float step = 11;
    sheet_pen pen = along.pen;
    for (int i = 1; (float)i * step < along.length - 6; i++) {
        pen = sheet_pen_moved(pen, step, along.curl * step);
        float length = fminf(30, 6 + 0.45f * (along.length - (float)i * step)) * chance_between(luck, 0.6f, 1.1f);
        draw_needles(onto, area, luck, (twig){sheet_pen_moved(pen, 0, i % 2 ? 0.7f : -0.7f), length, 0, along.youth});
    }
    draw_needles(onto, area, luck, along);
}

/* Both are rooted at the bottom. The bough is seen from above, and the curtain from the side, hanging to the right. */
void conifer_paint(sheet *onto) {
    chance luck = {.seed = 11};
    sheet_prime(onto, (picture_area){0, 0, PICTURE_SIDE, PICTURE_SIDE}, paint_between(old_needles, new_needles, 0.35f));
    sheet_draw_bark(onto, bark_area, &(sheet_bark){3, 64, 32, {108, 94, 82}, {60, 51, 44}, {112, 114, 98}});
    for (int i = 0; i < 36; i++) {
        float out = (float)i / 36, y = 455 - 420 * out + chance_between(&luck, -6, 6), side = i % 2 ? 1 : -1;
        float width = fminf(0.35f + 2.4f * out, 1) * fminf(1, 0.12f + 1.75f * (1 - out));
        float length = 142 * width * chance_between(&luck, 0.55f, 1.02f);
        float youth = chance_between(&luck, -0.1f, 0.5f);
        draw_twig(onto, bough_area, &luck, (twig){{384, y, side * 1.05f}, length, side * -0.003f, youth});
        length = 112 * width * chance_between(&luck, 0.45f, 1);
        if (i % 5) draw_twig(onto, curtain_area, &luck, (twig){{136, y, 1.15f}, length, 0.004f, youth / 2});
    }
    for (int i = 0; i < 14; i++) {
        float y = 512 - 32 * (float)i, width = 6.5f - 0.4f * (float)i;
        sheet_draw_line(onto, bough_area, (sheet_pen){384, y, 0}, 32, width, twig_color);
        sheet_draw_line(onto, curtain_area, (sheet_pen){136, y, 0}, 32, width, twig_color);
    }
    draw_twig(onto, bough_area, &luck, (twig){{384, 150, 0}, 140, 0, 0.3f});
    draw_needles(onto, curtain_area, &luck, (twig){{137, 300, 0}, 285, 0, 0.2f});
}

/* ---- The mesh ---- */

typedef struct species {
    float height_m, bare_m; /* of the tree, and of the trunk under its crown */
    float reach_m, trunk_radius_m;
    float droop; /* how far the lowest boughs sink, as a share of their length */
    paint tint;
} species;

static const species variants[TERRANE_GENERATED_VARIANTS] = {
    {21, 3.4f, 3.5f, 0.25f, 0.50f, {0.95f, 1, 0.9f}},
    {24, 7.0f, 3.3f, 0.29f, 0.55f, {1, 0.95f, 0.8f}},
    {15, 1.5f, 3.0f, 0.17f, 0.30f, {1, 1, 0.85f}},
    {19, 4.6f, 3.0f, 0.22f, 0.35f, {0.8f, 0.92f, 1}},
};

enum { BOUGHS = 120 };

typedef struct detail {
    float error_m;
    int trunk_sides, trunk_joints;
    int every;         /* it keeps one of so many boughs */
    float widening;    /* which makes up for the rest */
    int columns, rows; /* of a bough's vertices */
} detail;

static const detail details[] = {{0, 10, 10, 1, 1, 3, 4}, {0.15f, 6, 6, 1, 1, 3, 2}, {0.6f, 3, 3, 2, 1.55f, 2, 2}};

static xyz trunk_at(const species *tree, float z) {
    float share = z / tree->height_m, lean = 0.12f * share;
    return (xyz){lean * sinf(5 * share + tree->bare_m), lean * cosf(4 * share + tree->height_m), z};
}

static float sway_at(const species *tree, float z) {
    float share = fmaxf(z, 0) / tree->height_m;
    return 0.85f * share * share;
}

static void add_trunk(model_draft *onto, const species *tree, const detail *level) {
    limb_joint joints[10];
    for (int i = 0; i < level->trunk_joints; i++) {
        float share = i ? 0.97f * powf((float)(i - 1) / (float)(level->trunk_joints - 2), 2.2f) : -0.05f;
        if (i == 1 && level->trunk_joints < 10) share = 0.02f;
        float z = share * tree->height_m, shade = growth_mix(0.85f, 0.4f, paint_share(z / (tree->bare_m + 2)));
        joints[i] =
            (limb_joint){trunk_at(tree, z), tree->trunk_radius_m * growth_taper(share), shade, sway_at(tree, z)};
    }
    growth_add_limb(onto, joints, level->trunk_joints, level->trunk_sides, bark_area);
}

/* The dead branches that a tree keeps under its crown. */
static void add_snags(model_draft *onto, const species *tree, chance *luck) {
    for (int i = 0; i < (int)(4 * (tree->bare_m - 1.2f)); i++) {
        xyz root = trunk_at(tree, 2 + 0.25f * (float)i);
        xyz way = xyz_towards(GOLDEN_TURN * (float)i, chance_between(luck, -0.3f, 0.05f));
        float length = chance_between(luck, 0.5f, 1.6f), wind = sway_at(tree, root.z);
        xyz tip = xyz_step(xyz_step(root, way, length), chance_direction(luck), 0.15f * length);
        const limb_joint joints[] = {{root, 0.024f, 0.5f, wind},
                                     {xyz_step(root, way, length / 2), 0.014f, 0.6f, wind},
                                     {tip, 0.003f, 0.7f, wind}};
        growth_add_limb(onto, joints, 3, 3, bark_area);
    }
}

typedef struct bough {
    xyz root, out, aside;
    float length, width, rise, sag;
    float place; /* from 0 at the foot of the crown to 1 at its top */
    paint tint;
} bough;

static bough plan_bough(const species *tree, uint32_t seed, int index) {
    chance luck = {seed, 16 * (uint32_t)index};
    bough made = {.place = ((float)index + chance_between(&luck, 0, 1)) / BOUGHS};
    made.root = trunk_at(tree, growth_mix(tree->bare_m + 1, tree->height_m - 0.7f, made.place));
    made.out = xyz_towards(GOLDEN_TURN * (float)index + chance_between(&luck, -0.3f, 0.3f), 0);
    made.aside = xyz_unit((xyz){made.out.y, -made.out.x, chance_between(&luck, -0.3f, 0.3f)});
    float fullness = powf(1 - made.place, 0.8f) * fminf(1, 0.75f + 2.5f * made.place);
    made.length = (0.6f + tree->reach_m * fullness) * chance_between(&luck, 0.75f, 1.1f);
    made.width = 0.55f + 0.52f * made.length;
    made.rise = growth_mix(-tree->droop, 0.55f, made.place * made.place * made.place);
    made.rise += chance_between(&luck, -0.1f, 0.1f);
    made.sag = 0.5f * (1 - made.place);
    made.tint = paint_shaded(tree->tint, chance_between(&luck, 0.8f, 1));
    return made;
}

/* `t` runs from its root to its tip. Light comes in from outside the crown, and from above. */
static growth_point bough_point(const species *tree, const bough *from, float t, float aside_m, float down_m) {
    xyz at = xyz_step(xyz_step(from->root, from->out, t * from->length), from->aside, aside_m);
    at.z += from->length * t * (from->rise - from->sag * (1 - t)) - down_m;
    xyz normal =
        xyz_step(xyz_step((xyz){0, 0, 0.7f}, from->out, 0.35f + 0.55f * t), from->aside, aside_m / from->width);
    float open = growth_mix(0.3f + 0.45f * from->place, 1, t) * (0.8f + 0.2f * from->place);
    return (growth_point){at, normal, paint_shaded(from->tint, open),
                          sway_at(tree, from->root.z) + 0.04f * t * from->length, 0.05f + 0.4f * t};
}

static void add_bough(model_draft *onto, const species *tree, const bough *added, const detail *level) {
    float width = added->width * level->widening;
    for (int row = 0; row < level->rows; row++) {
        for (int column = 0; column < level->columns; column++) {
            float t = (float)row / (float)(level->rows - 1), across = (float)column / (float)(level->columns - 1);
            float aside_m = (across - 0.5f) * width;
            float down_m = 0.55f * (level->columns > 2 ? fabsf(aside_m) : aside_m); /* without a fold, it is tilted */
            growth_point point = bough_point(tree, added, t, aside_m, down_m);
            growth_add_vertex(onto, &point, bough_area, across, 1 - t);
        }
    }
    growth_join_grid(onto, level->columns, level->rows);
    for (int row = 0; row < level->rows; row++) {
        for (int low = 0; low < 2; low++) {
            float t = (float)row / (float)(level->rows - 1);
            growth_point point = bough_point(tree, added, t, 0, 0.55f * width * ((float)low - 0.06f));
            growth_add_vertex(onto, &point, curtain_area, (float)low, 1 - t);
        }
    }
    growth_join_grid(onto, 2, level->rows);
}

/* Two upright boughs that cross. */
static void add_leader(model_draft *onto, const species *tree, const detail *level) {
    for (int card = 0; card < 2; card++) {
        xyz aside = xyz_towards((float)card * FULL_TURN / 4, 0);
        for (int corner = 0; corner < 4; corner++) {
            float across = (float)(corner & 1), up = (float)(corner >> 1), z = tree->height_m - 2.2f * (1 - up);
            growth_point point = {xyz_step(trunk_at(tree, z), aside, (across - 0.5f) * 0.7f * level->widening),
                                  xyz_step((xyz){0, 0, 1}, aside, 2 * across - 1), paint_shaded(tree->tint, 0.85f),
                                  sway_at(tree, z), 0.1f};
            growth_add_vertex(onto, &point, bough_area, across, 1 - up);
        }
        growth_join_grid(onto, 2, 2);
    }
}

void conifer_grow(model_draft *onto, uint32_t variant) {
    const species *tree = &variants[variant];
    for (const detail *level = details; level < details + COUNT_OF(details); level++) {
        /* From the top, since what is drawn first spares the pixels behind it. */
        add_leader(onto, tree, level);
        for (int i = BOUGHS - 1; i >= 0; i -= level->every) {
            bough planned = plan_bough(tree, 100 + variant, i);
            add_bough(onto, tree, &planned, level);
        }
        add_trunk(onto, tree, level);
        if (level == details) add_snags(onto, tree, &(chance){.seed = 200 + variant});
        model_close_part(onto, 0);
        model_close_level(onto, level->error_m);
    }
    onto->trunk_radius_m = tree->trunk_radius_m;
    onto->trunk_height_m = 0.8f * tree->height_m;
}
