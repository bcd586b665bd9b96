/* Broadleaf trees, and bushes, which are their crowns on the ground. A crown is a heap of lobes, each at the end of a
 * limb. A lobe is a shell of cards, each of which shows a spray of leaves. Coarser levels keep the first cards of each
 * lobe, and enlarge them. */
#include "plants/generators.h"

static const picture_area bark_areas[] = {{0, 0, 128, PICTURE_SIDE}, {128, 0, 128, PICTURE_SIDE}};
static const picture_area spray_areas[] = {{256, 0, 256, 256}, {256, 256, 256, 256}};

/* ---- The pictures ---- */

typedef struct foliage {
    float length, width, gap; /* of a leaf, and between two, in texels */
    paint dark, light;
} foliage;

static void draw_shoot(sheet *onto, picture_area area, const foliage *leaves, chance *luck, sheet_pen pen,
                       float length) {
    int count = (int)(length / leaves->gap);
    float curl = chance_between(luck, -0.05f, 0.05f), light = chance_between(luck, 0, 0.5f);
    for (int i = 0; i <= count; i++) {
        sheet_draw_line(onto, area, pen, leaves->gap, 1.3f, (paint){70, 62, 42});
        pen = sheet_pen_moved(pen, leaves->gap, curl);
        float turn = i == count ? 0 : (i % 2 ? 1.0f : -1.0f) * chance_between(luck, 0.5f, 1.2f);
        float size = chance_between(luck, 0.7f, 1.1f), seen = chance_between(luck, 0.6f, 1);
        sheet_draw_leaf(onto, area, sheet_pen_moved(pen, 0, turn), size * leaves->length, size * seen * leaves->width,
                        paint_between(leaves->dark, leaves->light, light + chance_between(luck, 0, 0.5f)));
    }
}

/* A twig from the middle of the lower edge, whose shoots fill a rough disc. */
static void draw_spray(sheet *onto, picture_area area, const foliage *leaves, chance *luck) {
    enum { NODES = 9 };
    sheet_prime(onto, area, paint_between(leaves->dark, leaves->light, 0.45f));
    sheet_pen pen = {(float)area.left + 128, (float)area.top + 246, 0};
    for (int node = 0; node < NODES; node++) {
        float t = (float)node / (NODES - 1);
        sheet_draw_line(onto, area, pen, 19, 3.2f - 2 * t, (paint){70, 60, 44});
        pen = sheet_pen_moved(pen, 19, chance_between(luck, -0.1f, 0.1f));
        for (int side = -1; side <= 1; side += 2) {
            float turn = (float)side * (growth_mix(1.35f, 0.2f, t * t) + chance_between(luck, -0.2f, 0.2f));
            float length = (104 - leaves->length) * (0.6f + 1.7f * t * (1 - t)) * chance_between(luck, 0.7f, 1.15f);
            draw_shoot(onto, area, leaves, luck, sheet_pen_moved(pen, 0, turn), length);
        }
    }
}

static void draw_birch_bark(sheet *onto, picture_area area, chance *luck) {
    sheet_draw_bark(onto, area, &(sheet_bark){9, 8, 64, {206, 202, 190}, {176, 170, 158}, {168, 166, 146}});
    for (int i = 0; i < 260; i++) {
        sheet_pen pen = {(float)area.left + chance_between(luck, -10, 128), 0, FULL_TURN / 4};
        pen.y = chance_between(luck, 4, PICTURE_SIDE - 4);
        bool is_scar = i % 12 == 0;
        float length = chance_between(luck, 6, 26);
        sheet_draw_line(onto, area, pen, is_scar ? 1.6f * length : length, is_scar ? length / 4 : 1,
                        is_scar ? (paint){58, 54, 50} : (paint){112, 104, 96});
    }
}

void broadleaf_paint(sheet *onto) {
    chance luck = {.seed = 21};
    sheet_draw_bark(onto, bark_areas[0], &(sheet_bark){5, 64, 8, {116, 104, 90}, {54, 46, 39}, {104, 114, 86}});
    draw_birch_bark(onto, bark_areas[1], &luck);
    draw_spray(onto, spray_areas[0], &(foliage){22, 14, 7, {54, 78, 38}, {92, 116, 54}}, &luck);
    draw_spray(onto, spray_areas[1], &(foliage){15, 11, 5.5f, {68, 92, 44}, {108, 128, 62}}, &luck);
}

void bush_paint(sheet *onto) {
    chance luck = {.seed = 31};
    for (int i = 0; i < 2; i++)
        sheet_draw_bark(onto, bark_areas[i], &(sheet_bark){7, 32, 8, {98, 84, 68}, {64, 54, 44}, {96, 100, 76}});
    draw_spray(onto, spray_areas[0], &(foliage){24, 15, 8, {54, 80, 38}, {94, 120, 54}}, &luck);
    draw_spray(onto, spray_areas[1], &(foliage){19, 8, 5, {66, 86, 48}, {112, 128, 70}}, &luck);
}

/* ---- The meshes ---- */

typedef struct species {
    float height_m, bare_m; /* of the plant, and under its crown */
    float reach_m, lobe_m;  /* the radius of its crown, and of a lobe */
    float trunk_radius_m;   /* 0 for a bush */
    float card_m;
    int lobes;
    int look; /* which bark and which spray */
    paint tint;
} species;

typedef struct detail {
    float error_m;
    int cards;                   /* in all */
    float growth;                /* of each */
    int trunk_sides, limb_sides; /* 0 leaves limbs out */
    int joints, twigs;           /* of a limb */
} detail;

enum { LEVELS = 3, MOST_JOINTS = 9 };

static const species trees[TERRANE_GENERATED_VARIANTS] = {
    {16, 2.8f, 6.8f, 2.3f, 0.38f, 1.9f, 22, 0, {0.95f, 0.95f, 0.85f}},
    {19.5f, 4.2f, 6.0f, 2.2f, 0.32f, 1.9f, 22, 0, {1, 1, 0.9f}},
    {13, 2.2f, 5.2f, 1.8f, 0.25f, 1.6f, 18, 0, {0.8f, 0.95f, 0.9f}},
    {17, 3.6f, 3.8f, 1.5f, 0.17f, 1.4f, 22, 1, {1, 1, 0.9f}},
};
static const detail tree_details[LEVELS] = {
    {0, 880, 1, 10, 4, 5, 3}, {0.22f, 300, 1.55f, 6, 3, 2, 0}, {0.6f, 88, 2.4f, 3, 0, 0, 0}};

static const species bushes[TERRANE_GENERATED_VARIANTS] = {
    {1.9f, 0, 1.2f, 0.55f, 0, 0.7f, 7, 0, {1, 1, 0.9f}},
    {1.2f, 0, 1.2f, 0.45f, 0, 0.62f, 7, 0, {0.85f, 0.95f, 0.9f}},
    {1.6f, 0, 1.0f, 0.48f, 0, 0.62f, 6, 1, {1, 1, 1}},
    {0.9f, 0, 0.9f, 0.36f, 0, 0.52f, 6, 1, {1, 0.92f, 0.75f}},
};
static const detail bush_details[LEVELS] = {
    {0, 154, 1, 0, 3, 3, 0}, {0.1f, 56, 1.45f, 0, 0, 0, 0}, {0.25f, 20, 2.1f, 0, 0, 0, 0}};

typedef struct lobe {
    xyz middle;
    float radius_m;
    chance luck; /* for what grows in it */
} lobe;

static xyz trunk_at(const species *plant, float z) {
    float share = fmaxf(z, 0) / plant->height_m, lean = 0.045f * plant->height_m * share;
    return (xyz){lean * sinf(6 * share + plant->bare_m), lean * cosf(5 * share + plant->height_m), z};
}

static float sway_at(const species *plant, xyz at) {
    float share = xyz_length(at) / plant->height_m;
    return (plant->trunk_radius_m > 0 ? 0.8f : 0.25f) * paint_share(share * share);
}

/* Of length 1 on the crown's surface. */
static xyz within_crown(const species *plant, xyz at) {
    float middle = plant->trunk_radius_m > 0 ? growth_mix(plant->bare_m, plant->height_m, 0.42f) : 0;
    return (xyz){at.x / plant->reach_m, at.y / plant->reach_m, (at.z - middle) / (plant->height_m - middle)};
}

/* They spiral down from the top of the crown. */
static lobe plan_lobe(const species *plant, uint32_t seed, int index) {
    lobe made = {.luck = {seed, 4096 * (uint32_t)index}};
    bool is_tree = plant->trunk_radius_m > 0;
    float down = (float)index / (float)(plant->lobes - 1);
    xyz way = xyz_towards(GOLDEN_TURN * (float)index + chance_between(&made.luck, -0.4f, 0.4f),
                          1 - (is_tree ? 1.75f : 0.95f) * down);
    made.radius_m = plant->lobe_m * chance_between(&made.luck, 0.75f, 1.15f);
    float out = (plant->reach_m - plant->lobe_m) * chance_between(&made.luck, 0.75f, 1.2f);
    float low = is_tree ? plant->bare_m + plant->lobe_m : 0.7f * plant->lobe_m, high = plant->height_m - plant->lobe_m;
    made.middle = xyz_step(trunk_at(plant, growth_mix(high, low, powf(down, 1.25f))), (xyz){way.x, way.y, 0}, out);
    return made;
}

static void add_trunk(model_draft *onto, const species *plant, const detail *level) {
    limb_joint joints[MOST_JOINTS];
    int count = MIN(level->trunk_sides, MOST_JOINTS);
    for (int i = 0; i < count; i++) {
        float share = i ? powf((float)(i - 1) / (float)(count - 2), 2) : -0.06f;
        if (i == 1 && count < MOST_JOINTS) share = 0.02f;
        xyz at = trunk_at(plant, share * (plant->height_m - plant->lobe_m));
        joints[i] = (limb_joint){at, plant->trunk_radius_m * growth_taper(share), growth_mix(0.9f, 0.5f, share),
                                 i > 1 ? sway_at(plant, at) : 0};
    }
    growth_add_limb(onto, joints, count, level->trunk_sides, bark_areas[plant->look]);
}

/* A curve that is drawn towards `bend` on its way. */
static void add_branch(model_draft *onto, const species *plant, const xyz way[3], float radius_m, int count,
                       int sides) {
    limb_joint joints[MOST_JOINTS];
    for (int i = 0; i < count; i++) {
        float t = (float)i / (float)(count - 1);
        xyz at = xyz_between(xyz_between(way[0], way[1], t), xyz_between(way[1], way[2], t), t);
        joints[i] = (limb_joint){at, radius_m * (1 - 0.75f * t), 0.6f, sway_at(plant, at)};
    }
    growth_add_limb(onto, joints, count, sides, bark_areas[plant->look]);
}

static void add_limb(model_draft *onto, const species *plant, const detail *level, lobe to) {
    bool is_tree = plant->trunk_radius_m > 0;
    float out = hypotf(to.middle.x, to.middle.y), fork = fmaxf(0.85f * plant->bare_m, to.middle.z - 1.2f * out - 1);
    xyz root = is_tree ? trunk_at(plant, fork) : (xyz){0.15f * to.middle.x, 0.15f * to.middle.y, -0.3f};
    xyz bend = xyz_step(xyz_between(root, to.middle, 0.5f), chance_direction(&to.luck), 0.25f * out);
    bend.z -= 0.12f * out;
    float radius_m = is_tree ? 0.45f * plant->trunk_radius_m * growth_taper(fork / plant->height_m) : 0.02f;
    add_branch(onto, plant, (xyz[]){root, bend, to.middle}, radius_m, level->joints, level->limb_sides);
    for (int i = 0; i < level->twigs; i++) {
        float t = 1 - 0.25f * (float)i;
        xyz from = xyz_between(xyz_between(root, bend, t), xyz_between(bend, to.middle, t), t);
        xyz tip = xyz_step(to.middle, chance_direction(&to.luck), to.radius_m);
        add_branch(onto, plant, (xyz[]){from, xyz_between(from, tip, 0.5f), tip}, 0.25f * radius_m, 2, 3);
    }
}

/* The normal is partly the lobe's and partly the crown's, so that both look round. */
static growth_point leaf_point(const species *plant, const lobe *in, xyz at, float light) {
    xyz from_lobe = xyz_step((xyz){0}, xyz_step(at, in->middle, -1), 1 / in->radius_m);
    xyz from_crown = within_crown(plant, at);
    xyz normal = xyz_step(xyz_step((xyz){0, 0, 0.45f}, from_lobe, 0.6f), from_crown, 0.8f);
    float open = 0.1f + 0.65f * fminf(xyz_length(from_crown), 1) + 0.15f * from_crown.z + 0.15f * from_lobe.z;
    return (growth_point){at, normal, paint_shaded(plant->tint, light * (float)clamp(open, 0.3, 1)), sway_at(plant, at),
                          0.1f};
}

/* Any first few cards of a lobe are evenly spread over it (Roberts' sequence R2). */
static void add_card(model_draft *onto, const species *plant, const detail *level, lobe in, int index) {
    float spin = chance_between(&in.luck, 0, 1), place = (float)index + 1;
    in.luck.drawn += 16 * (uint32_t)(index + 1);
    xyz out = xyz_towards(FULL_TURN * (spin + 0.7548777f * place), 1 - 1.8f * fmodf(spin + 0.5698403f * place, 1));
    float half = plant->card_m * level->growth * chance_between(&in.luck, 0.4f, 0.6f);
    float shell = fmaxf(in.radius_m - 0.45f * half, 0) * chance_between(&in.luck, 0.6f, 1);
    xyz middle = xyz_step(in.middle, out, shell), front = xyz_unit(xyz_step(out, chance_direction(&in.luck), 0.9f));
    xyz away = xyz_step(xyz_step(out, within_crown(plant, middle), 1), chance_direction(&in.luck), 0.5f);
    xyz aside = xyz_unit(xyz_cross(away, front)), along = xyz_cross(front, aside);
    float light = chance_between(&in.luck, 0.8f, 1);
    for (int corner = 0; corner < 4; corner++) {
        float across = (float)(corner & 1), up = (float)(corner >> 1);
        xyz at = xyz_step(xyz_step(middle, aside, half * (2 * across - 1)), along, half * (2 * up - 1));
        growth_point point = leaf_point(plant, &in, at, light);
        point.flutter += 0.9f * up * fminf(plant->card_m / 1.5f, 1);
        growth_add_vertex(onto, &point, spray_areas[plant->look], index % 2 ? across : 1 - across, 1 - up);
    }
    growth_join_grid(onto, 2, 2);
}

static void grow(model_draft *onto, const species *plant, const detail *details, uint32_t seed) {
    for (const detail *level = details; level < details + LEVELS; level++) {
        for (int i = 0; i < level->cards; i++)
            add_card(onto, plant, level, plan_lobe(plant, seed, i % plant->lobes), i / plant->lobes);
        for (int i = 1; level->limb_sides && i < plant->lobes; i++)
            add_limb(onto, plant, level, plan_lobe(plant, seed, i));
        if (level->trunk_sides) add_trunk(onto, plant, level);
        model_close_part(onto, 0);
        model_close_level(onto, level->error_m);
    }
}

void broadleaf_grow(model_draft *onto, uint32_t variant) {
    grow(onto, &trees[variant], tree_details, 300 + variant);
    onto->trunk_radius_m = trees[variant].trunk_radius_m;
    onto->trunk_height_m = 0.6f * trees[variant].height_m;
}

void bush_grow(model_draft *onto, uint32_t variant) {
    grow(onto, &bushes[variant], bush_details, 400 + variant);
}
