#include "stream/solid_mesh.h"

#include "base/numbers.h"
#include "models/deck_sizes.h"

#include <math.h>
#include <string.h>

#define ROOT_DEPTH_M 1.0f /* of a trunk below its foot, for slopes */
#define SEAM_SLACK 1e-9   /* so that no ray passes between two triangles */

enum { TRUNK_SIDES = 16, DECK_CORNERS = 8 };

typedef float point[3];

void solid_mesh_free(solid_mesh *self) {
    free(self->triangles.items);
    box_tree_free(&self->tree);
    *self = (solid_mesh){0};
}

static void add_triangle(solid_mesh *self, const point a, const point b, const point c) {
    solid_triangle added;
    tree_leaf leaf = {.item = (uint32_t)self->triangles.count};
    for (int k = 0; k < 3; k++) {
        added.corners[0][k] = a[k], added.corners[1][k] = b[k], added.corners[2][k] = c[k];
        leaf.box.low[k] = MIN(MIN(a[k], b[k]), c[k]), leaf.box.high[k] = MAX(MAX(a[k], b[k]), c[k]);
    }
    ARRAY_PUSH(&self->triangles, added);
    ARRAY_PUSH(&self->tree.leaves, leaf);
}

static void add_square(solid_mesh *self, const point a, const point b, const point c, const point d) {
    add_triangle(self, a, b, c);
    add_triangle(self, a, c, d);
}

static void add_indices(solid_mesh *self, const terrane_model *model, uint32_t first, uint32_t count) {
    const terrane_vertex *all = model->vertices;
    for (const uint32_t *at = model->indices + first, *end = at + count; at + 3 <= end; at += 3)
        add_triangle(self, all[at[0]].position, all[at[1]].position, all[at[2]].position);
}

static void add_trunk(solid_mesh *self, float radius_m, float height_m) {
    for (int side = 0; side < TRUNK_SIDES; side++) {
        point low[2], high[2];
        for (int end = 0; end < 2; end++) {
            double sine, cosine;
            sin_cos_degrees(360.0 * ((side + end) % TRUNK_SIDES) / TRUNK_SIDES, &sine, &cosine);
            low[end][0] = high[end][0] = radius_m * (float)cosine, low[end][1] = high[end][1] = radius_m * (float)sine;
            low[end][2] = -ROOT_DEPTH_M, high[end][2] = height_m;
        }
        add_square(self, low[0], low[1], high[1], high[0]);
        add_triangle(self, high[0], high[1], (point){0, 0, height_m});
    }
}

static bool has_trunk(const terrane_model *model) {
    return model->trunk_radius > 0 && model->trunk_height > 0;
}

void solid_mesh_add_model(solid_mesh *self, const terrane_model *model) {
    add_indices(self, model, model->first_solid_index, model->solid_index_count);
    if (has_trunk(model)) add_trunk(self, model->trunk_radius, model->trunk_height);
    if (self->triangles.count) return;
    const terrane_model_level *coarsest = &model->levels[model->level_count - 1];
    for (uint32_t i = 0; i < coarsest->part_count; i++) {
        const terrane_model_part *part = &model->parts[coarsest->first_part + i];
        add_indices(self, model, part->first_index, part->index_count);
    }
}

tree_box solid_mesh_model_box(const terrane_model *model) {
    float radius_m = model->trunk_radius;
    tree_box box = {{-radius_m, -radius_m, -ROOT_DEPTH_M}, {radius_m, radius_m, model->trunk_height}};
    for (int k = 0; k < 3 && (model->solid_index_count || !has_trunk(model)); k++)
        box.low[k] = MIN(box.low[k], model->low[k]), box.high[k] = MAX(box.high[k], model->high[k]);
    return box;
}

void solid_mesh_add_pier(solid_mesh *self) {
    static const point tops[4] = {{1, 1, 0}, {-1, 1, 0}, {-1, -1, 0}, {1, -1, 0}};
    for (int i = 0; i < 4; i++) {
        const float *from = tops[i], *to = tops[(i + 1) % 4];
        add_square(self, (point){from[0], from[1], -1}, (point){to[0], to[1], -1}, to, from);
    }
}

void solid_mesh_deck_way(const terrane_ribbon *deck, size_t index, float way[2]) {
    const terrane_ribbon_point *at = &deck->points[index];
    float east = 0, north = 0;
    for (const terrane_ribbon_point *from = at - (index > 0); from <= at - (index + 1 == deck->count); from++) {
        float length = MAX(hypotf(from[1].x - from->x, from[1].y - from->y), 1e-6f);
        east += (from[1].x - from->x) / length, north += (from[1].y - from->y) / length;
    }
    float length = MAX(hypotf(east, north), 1e-6f);
    way[0] = east / length, way[1] = north / length;
}

/* From the left of the surface, across it, over the right parapet, under the slab and over the left parapet. */
static void cut_deck(const terrane_ribbon *deck, size_t index, point out[DECK_CORNERS]) {
    static const struct {
        float side, is_outer, level;
    } corners[DECK_CORNERS] = {{1, 0, 0},   {-1, 0, 0}, {-1, 0, 1}, {-1, 1, 1},
                               {-1, 1, -1}, {1, 1, -1}, {1, 1, 1},  {1, 0, 1}};
    const terrane_ribbon_point *at = &deck->points[index];
    float way[2], has_parapets = deck->has_parapets;
    solid_mesh_deck_way(deck, index, way);
    for (int i = 0; i < DECK_CORNERS; i++) {
        float left = corners[i].side * (at->half_width + corners[i].is_outer * has_parapets * DECK_PARAPET_WIDTH_M);
        out[i][0] = at->x - left * way[1], out[i][1] = at->y + left * way[0];
        out[i][2] = at->z + corners[i].level * (corners[i].level > 0 ? has_parapets * DECK_RAIL_HEIGHT_M : deck->depth);
    }
}

static void close_deck(solid_mesh *self, point cut[DECK_CORNERS], bool is_start) {
    static const int squares[3][4] = {{0, 1, 4, 5}, {1, 2, 3, 4}, {7, 0, 5, 6}};
    for (size_t i = 0; i < COUNT_OF(squares); i++) {
        const int *at = squares[i];
        add_square(self, cut[at[0]], cut[at[is_start ? 3 : 1]], cut[at[2]], cut[at[is_start ? 1 : 3]]);
    }
}

void solid_mesh_add_deck(solid_mesh *self, const terrane_ribbon *deck) {
    point from[DECK_CORNERS], to[DECK_CORNERS];
    cut_deck(deck, 0, to);
    close_deck(self, to, true);
    for (size_t index = 1; index < deck->count; index++) {
        memcpy(from, to, sizeof from);
        cut_deck(deck, index, to);
        for (int i = 0; i < DECK_CORNERS; i++)
            add_square(self, from[i], from[(i + 1) % DECK_CORNERS], to[(i + 1) % DECK_CORNERS], to[i]);
    }
    close_deck(self, to, false);
}

tree_box solid_mesh_deck_box(const terrane_ribbon *deck) {
    tree_box box = {{(float)(deck->x0 - deck->x) - DECK_PARAPET_WIDTH_M,
                     (float)(deck->y0 - deck->y) - DECK_PARAPET_WIDTH_M, INFINITY},
                    {(float)(deck->x1 - deck->x) + DECK_PARAPET_WIDTH_M,
                     (float)(deck->y1 - deck->y) + DECK_PARAPET_WIDTH_M, -INFINITY}};
    for (size_t i = 0; i < deck->count; i++) {
        box.low[2] = MIN(box.low[2], deck->points[i].z - deck->depth);
        box.high[2] = MAX(box.high[2], deck->points[i].z + DECK_RAIL_HEIGHT_M);
    }
    return box;
}

static double volume(const double a[3], const double b[3], const double c[3]) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* By Cramer's rule, as in Moeller and Trumbore, "Fast, minimum storage ray-triangle intersection" (1997). */
double solid_triangle_meet(const solid_triangle *self, const double origin[3], const double way[3]) {
    double first[3], second[3], offset[3];
    for (int k = 0; k < 3; k++) {
        double corner = self->corners[0][k];
        first[k] = self->corners[1][k] - corner, second[k] = self->corners[2][k] - corner;
        offset[k] = origin[k] - corner;
    }
    double whole = volume(first, second, way);
    if (whole == 0) return INFINITY;
    double u = volume(offset, second, way) / whole, v = volume(first, offset, way) / whole,
           times = -volume(first, second, offset) / whole;
    return u >= -SEAM_SLACK && v >= -SEAM_SLACK && u + v <= 1 + SEAM_SLACK && times >= 0 ? times : INFINITY;
}
