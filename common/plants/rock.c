/* Boulders: what random planes leave of a ball, with worn edges. Each level is a cube's six grids, drawn onto it. */
#include "plants/generators.h"

/* ---- The pictures ---- */

static void paint_stone(sheet *onto, float (*relief)[PICTURE_SIDE]) {
    float lumps[PICTURE_SIDE], grain[PICTURE_SIDE], stain[PICTURE_SIDE], lichen[PICTURE_SIDE];
    for (int y = 0; y < PICTURE_SIDE; y++) {
        tiling_fractal_row((tiling_fractal){41, 8, 6, 0.58f}, PICTURE_SIDE, y, lumps);
        tiling_fractal_row((tiling_fractal){42, 128, 2, 1}, PICTURE_SIDE, y, grain);
        tiling_fractal_row((tiling_fractal){43, 4, 4, 0.6f}, PICTURE_SIDE, y, stain);
        tiling_fractal_row((tiling_fractal){44, 16, 4, 0.7f}, PICTURE_SIDE, y, lichen);
        for (int x = 0; x < PICTURE_SIDE; x++) {
            float crack = paint_share(1 - 30 * fabsf(stain[x] + 0.15f * lumps[x])) * paint_share(2 * lichen[x] + 0.4f);
            paint color = paint_between((paint){101, 100, 98}, (paint){109, 104, 96}, 0.5f + stain[x]);
            color = paint_between(color, (paint){132, 137, 116}, 0.7f * paint_share(8 * (lichen[x] - 0.5f)));
            sheet_set(onto, x, y, paint_shaded(color, 1 + 0.22f * lumps[x] + 0.14f * grain[x] - 0.3f * crack));
            relief[y][x] = 7 * lumps[x] + 0.35f * grain[x] - 1.2f * crack;
        }
    }
}

void rock_paint(sheet *onto) {
    enum { WRAP = PICTURE_SIDE - 1 };
    SCOPED_MEMORY float(*relief)[PICTURE_SIDE] = memory_alloc(PICTURE_SIDE, sizeof *relief);
    paint_stone(onto, relief);
    for (int y = 0; y < PICTURE_SIDE; y++) {
        for (int x = 0; x < PICTURE_SIDE; x++) {
            xyz normal = xyz_unit((xyz){relief[y][(x - 1) & WRAP] - relief[y][(x + 1) & WRAP],
                                        relief[(y + 1) & WRAP][x] - relief[(y - 1) & WRAP][x], 2});
            sheet_set(&onto[1], x, y, (paint){128 + 127 * normal.x, 128 + 127 * normal.y, 128 + 127 * normal.z});
        }
    }
}

/* ---- The mesh ---- */

enum { CUTS = 15, SOLID_LEVEL = 2 };

typedef struct boulder {
    xyz size_m; /* half its extent */
    float wear; /* how round its edges are */
    xyz cuts[CUTS];
} boulder;

static const boulder variants[TERRANE_GENERATED_VARIANTS] = {{{1.0f, 0.8f, 0.75f}, .wear = 0.02f},
                                                             {{1.5f, 1.0f, 0.6f}, .wear = 0.02f},
                                                             {{0.6f, 0.5f, 0.42f}, .wear = 0.05f},
                                                             {{1.2f, 0.95f, 1.3f}, .wear = 0.02f}};

static const struct {
    int cells;
    float error_m;
} details[] = {{10, 0}, {5, 0.04f}, {3, 0.1f}, {2, 0.2f}};

/* The nearest plane along a direction, by a soft maximum of the inverse distances. */
static xyz surface_at(const boulder *stone, xyz direction) {
    direction = xyz_unit(direction);
    float sum = 1;
    for (int i = 0; i < CUTS; i++) sum += expf((xyz_dot(direction, stone->cuts[i]) - 0.9f) / stone->wear);
    float far = 1 / (0.9f + stone->wear * logf(sum));
    return (xyz){far * direction.x * stone->size_m.x, far * direction.y * stone->size_m.y,
                 (far * direction.z + 0.3f) * stone->size_m.z};
}

static void add_face(model_draft *onto, const boulder *stone, int face, int cells) {
    static const xyz axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const float sign = face < 3 ? 1 : -1, repeat_m = 2, nudge = 0.5f / (float)cells;
    xyz out = xyz_step((xyz){0}, axes[face % 3], sign), right = xyz_step((xyz){0}, axes[(face + 1) % 3], sign);
    xyz up = axes[(face + 2) % 3];
    for (int row = 0; row <= cells; row++) {
        for (int column = 0; column <= cells; column++) {
            xyz way = xyz_step(out, right, (float)(2 * column - cells) / (float)cells);
            way = xyz_unit(xyz_step(way, up, (float)(2 * row - cells) / (float)cells));
            /* These depend on the direction alone, so that two faces agree along their edge. */
            xyz east = xyz_unit(xyz_cross((xyz){0.31f, 0.17f, 0.93f}, way)), north = xyz_cross(way, east);
            xyz slopes[2];
            for (int i = 0; i < 2; i++)
                slopes[i] = xyz_step(surface_at(stone, xyz_step(way, i ? north : east, nudge)),
                                     surface_at(stone, xyz_step(way, i ? north : east, -nudge)), -1);
            growth_point point = {surface_at(stone, way), .normal = xyz_cross(slopes[0], slopes[1])};
            point.shade =
                paint_between((paint){0.42f, 0.45f, 0.34f}, (paint){1, 1, 1}, 2 * point.at.z / stone->size_m.z);
            growth_add_vertex(onto, &point, (picture_area){0, 0, PICTURE_SIDE, PICTURE_SIDE},
                              xyz_dot(point.at, right) / repeat_m + stone->size_m.x,
                              0.37f * (float)face - xyz_dot(point.at, up) / repeat_m);
        }
    }
    growth_join_grid(onto, cells + 1, cells + 1);
}

void rock_grow(model_draft *onto, uint32_t variant) {
    boulder stone = variants[variant];
    chance luck = {.seed = 500 + variant};
    for (int i = 0; i < CUTS; i++) {
        xyz even = xyz_towards(GOLDEN_TURN * (float)i, 1 - (2 * (float)i + 1) / CUTS);
        xyz normal = xyz_unit(xyz_step(even, chance_direction(&luck), 0.35f));
        stone.cuts[i] = xyz_step((xyz){0}, normal, 1 / chance_between(&luck, 0.58f, 0.9f));
    }
    for (size_t level = 0; level < COUNT_OF(details); level++) {
        for (int face = 0; face < 6; face++) add_face(onto, &stone, face, details[level].cells);
        model_close_part(onto, 0);
        model_close_level(onto, details[level].error_m);
    }
    model_make_solid(onto, SOLID_LEVEL);
}
