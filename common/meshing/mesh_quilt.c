#include "meshing/mesh_quilt.h"

#include "base/memory.h"

#include <string.h>

/* Edges run along the axes or at 45 degrees, so they cross the rows and columns of samples at samples. */
typedef struct point {
    int32_t at[2];
} point;

typedef struct polygon {
    point corners[7]; /* a triangle gains at most one at each of four cuts */
    int count;
} polygon;

mesh_quilt mesh_quilt_begin(area ground, double spacing_m) {
    mesh_quilt self = {spacing_m,
                       (int32_t)(ground.x0 / spacing_m),
                       (int32_t)(ground.y0 / spacing_m),
                       (int32_t)((ground.x1 - ground.x0) / spacing_m),
                       (int32_t)((ground.y1 - ground.y0) / spacing_m),
                       .band_south = INT32_MIN};
    self.numbers = memory_alloc((size_t)(self.width + 1) * (PAGE_SIDE + 1), sizeof *self.numbers);
    return self;
}

void mesh_quilt_free(mesh_quilt *self) {
    ground_mesh_free(&self->joined);
    free(self->numbers);
}

/* Keeps the part where `sign` * (the coordinate - `edge`) is not negative. */
static polygon cut(const polygon *whole, int axis, int32_t sign, int32_t edge) {
    polygon kept = {.count = 0};
    for (int i = 0; i < whole->count; i++) {
        point from = whole->corners[i], to = whole->corners[(i + 1) % whole->count];
        int32_t before = sign * (from.at[axis] - edge), after = sign * (to.at[axis] - edge);
        if (before >= 0) kept.corners[kept.count++] = from;
        if (before == 0 || after == 0 || (before < 0) == (after < 0)) continue;
        for (int k = 0; k < 2; k++) from.at[k] += (to.at[k] - from.at[k]) * before / (before - after);
        kept.corners[kept.count++] = from;
    }
    return kept;
}

static int32_t twice_area(point a, point b, point c) {
    return (b.at[0] - a.at[0]) * (c.at[1] - a.at[1]) - (b.at[1] - a.at[1]) * (c.at[0] - a.at[0]);
}

/* The vertex at a point of the triangle that has those corners and heights. */
static uint32_t vertex_at(mesh_quilt *self, point place, const point corners[3], const double heights[3]) {
    uint32_t *number = &self->numbers[(place.at[1] - self->band_south) * (self->width + 1) + place.at[0]];
    if (*number) return *number - 1;
    double sum = 0;
    for (int i = 0; i < 3; i++) sum += heights[i] * twice_area(place, corners[(i + 1) % 3], corners[(i + 2) % 3]);
    ground_mesh *mesh = &self->joined;
    mesh->vertices =
        memory_grow(mesh->vertices, &mesh->vertex_capacity, mesh->vertex_count + 1, sizeof *mesh->vertices);
    float *vertex = mesh->vertices[mesh->vertex_count++];
    vertex[0] = (float)(place.at[0] * self->spacing_m);
    vertex[1] = (float)(place.at[1] * self->spacing_m);
    vertex[2] = (float)(sum / twice_area(corners[0], corners[1], corners[2]));
    *number = (uint32_t)mesh->vertex_count;
    return *number - 1;
}

static void add_triangle(mesh_quilt *self, const point corners[3], const double heights[3]) {
    polygon part = {{corners[0], corners[1], corners[2]}, 3};
    for (int axis = 0; axis < 2; axis++) {
        part = cut(&part, axis, 1, 0);
        part = cut(&part, axis, -1, axis ? self->height : self->width);
    }
    ground_mesh *mesh = &self->joined;
    for (int i = 2; i < part.count; i++) {
        const point fan[] = {part.corners[0], part.corners[i - 1], part.corners[i]};
        if (twice_area(fan[0], fan[1], fan[2]) == 0) continue;
        mesh->triangles =
            memory_grow(mesh->triangles, &mesh->triangle_capacity, mesh->triangle_count + 1, sizeof *mesh->triangles);
        for (int k = 0; k < 3; k++)
            mesh->triangles[mesh->triangle_count][k] = vertex_at(self, fan[k], corners, heights);
        mesh->triangle_count++;
    }
}

/* The northern row of one band is the southern row of the next. */
static void start_band(mesh_quilt *self, int32_t south) {
    size_t row = (size_t)self->width + 1;
    memcpy(self->numbers, self->numbers + PAGE_SIDE * row, row * sizeof *self->numbers);
    memset(self->numbers + row, 0, PAGE_SIDE * row * sizeof *self->numbers);
    self->band_south = south;
}

void mesh_quilt_add(mesh_quilt *self, int32_t patch_x, int32_t patch_y, const float *vertices, const uint32_t *indices,
                    size_t triangle_count) {
    int32_t west = patch_x * PAGE_SIDE - self->west, south = patch_y * PAGE_SIDE - self->south;
    if (south != self->band_south) start_band(self, south);
    for (size_t i = 0; i < triangle_count; i++) {
        point corners[3];
        double heights[3];
        for (size_t k = 0; k < 3; k++) {
            const float *vertex = vertices + 3 * indices[3 * i + k];
            corners[k] = (point){
                {west + (int32_t)(vertex[0] / self->spacing_m), south + (int32_t)(vertex[1] / self->spacing_m)}};
            heights[k] = vertex[2];
        }
        add_triangle(self, corners, heights);
    }
}
