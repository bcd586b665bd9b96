#include "meshing/ground_mesh.h"

#include "base/memory.h"

#include <string.h>
#include <xxhash.h>

enum { MARGIN = ERROR_MAP_MARGIN };

struct ground_mesher {
    error_map *map;
    uint32_t *numbers; /* of the vertex at each sample, plus one; indexed like the map, without its margin */
    ground_mesh *out;
};

ground_mesher *ground_mesher_create(int32_t side) {
    ground_mesher *self = memory_alloc(1, sizeof *self);
    self->map = error_map_create(side);
    self->numbers = memory_alloc((size_t)(side + 1) * (size_t)self->map->stride, sizeof *self->numbers);
    return self;
}

void ground_mesher_destroy(ground_mesher *self) {
    if (!self) return;
    error_map_destroy(self->map);
    free(self->numbers);
    free(self);
}

/* Copies `part` of a page whose first sample has the index `corner` in the map. */
static void load_part(error_map *map, ptrdiff_t corner, const height_page *page, rect part) {
    size_t width = (size_t)(part.x1 - part.x0);
    for (int32_t y = part.y0; y < part.y1; y++) {
        ptrdiff_t row = corner + y * map->stride;
        memcpy(map->heights_mm + (row + part.x0), &page->mm[y * PAGE_SIDE + part.x0], width * sizeof *page->mm);
        uint64_t holes[PAGE_SIDE / 64];
        memcpy(holes, &page->holes[y * PAGE_SIDE / 8], sizeof holes);
        memset(map->is_hole + (row + part.x0), 0, width);
        for (int32_t x = part.x0; (holes[0] | holes[1]) && x < part.x1; x++) {
            map->is_hole[row + x] = height_page_is_hole(page, y * PAGE_SIDE + x);
        }
    }
}

uint64_t ground_mesher_load(ground_mesher *self, const height_page *const *pages) {
    error_map *map = self->map;
    for (int32_t y = -PAGE_SIDE; y <= map->side; y += PAGE_SIDE) {
        for (int32_t x = -PAGE_SIDE; x <= map->side; x += PAGE_SIDE) {
            rect needed = {-MARGIN - x, -MARGIN - y, map->side + MARGIN + 1 - x, map->side + MARGIN + 1 - y};
            load_part(map, y * map->stride + x, *pages++, rect_intersection(needed, WHOLE_PAGE));
        }
    }
    ptrdiff_t first = -MARGIN * (map->stride + 1);
    size_t count = (size_t)map->stride * (size_t)map->stride;
    return XXH3_64bits_withSeed(map->heights_mm + first, count * sizeof *map->heights_mm,
                                XXH3_64bits(map->is_hole + first, count));
}

static inline uint32_t vertex_at(ground_mesher *self, int32_t at) {
    uint32_t *number = &self->numbers[at];
    if (!*number) {
        int32_t y = at / self->map->stride;
        float *vertex = self->out->vertices[self->out->vertex_count++];
        vertex[0] = (float)(at - y * self->map->stride);
        vertex[1] = (float)y;
        vertex[2] = (float)(self->map->heights_mm[at] / 1000.0);
        *number = (uint32_t)self->out->vertex_count;
    }
    return *number - 1;
}

static inline void add_triangle(ground_mesher *self, int32_t a, int32_t b, int32_t c) {
    uint32_t *triangle = self->out->triangles[self->out->triangle_count++];
    triangle[0] = vertex_at(self, a);
    triangle[1] = vertex_at(self, b);
    triangle[2] = vertex_at(self, c);
}

/* Both halves of a cell that is split come here, and each adds one half of the picture's cell. */
static inline void add_half_cell(ground_mesher *self, int32_t a, int32_t b, int32_t apex) {
    int32_t stride = self->map->stride, cell = (a + b - stride - 1) / 2;
    if (self->map->cells[cell] != ERROR_MAP_SPLIT)
        add_triangle(self, a, b, apex);
    else if (self->map->is_hole[cell])
        return;
    else if (a < b)
        add_triangle(self, cell, cell + stride + 1, cell + stride);
    else
        add_triangle(self, cell + stride + 1, cell, cell + 1);
}

/* The hypotenuse runs from `a` to `b`, with the apex on its left. `depth` halvings make half a cell of it. */
static void descend(ground_mesher *self, int32_t a, int32_t b, int32_t apex, int depth) {
    int32_t middle = (a + b) / 2;
    if (self->map->diamonds[middle] != ERROR_MAP_SPLIT) {
        add_triangle(self, a, b, apex);
    } else if (depth == 1) {
        add_half_cell(self, apex, a, middle);
        add_half_cell(self, b, apex, middle);
    } else {
        descend(self, apex, a, middle, depth - 1);
        descend(self, b, apex, middle, depth - 1);
    }
}

void ground_mesher_build(ground_mesher *self, double max_error_m, ground_mesh *out) {
    error_map_measure(self->map, max_error_m);
    int32_t side = self->map->side, north = side * self->map->stride;
    size_t samples = (size_t)(side + 1) * (size_t)(side + 1);
    out->vertices = memory_grow(out->vertices, &out->vertex_capacity, samples, sizeof *out->vertices);
    out->triangles = memory_grow(out->triangles, &out->triangle_capacity, 2 * samples, sizeof *out->triangles);
    out->vertex_count = out->triangle_count = 0;
    memset(self->numbers, 0, (size_t)(north + side + 1) * sizeof *self->numbers);

    self->out = out;
    int depth = 2 * __builtin_ctz((unsigned)side);
    descend(self, 0, north + side, north, depth);
    descend(self, north + side, 0, side, depth);
}

static void *copy_of(const void *items, size_t count, size_t size) {
    void *copy = memory_alloc(count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

ground_mesh ground_mesh_copy(const ground_mesh *self) {
    return (ground_mesh){copy_of(self->vertices, self->vertex_count, sizeof *self->vertices),
                         copy_of(self->triangles, self->triangle_count, sizeof *self->triangles),
                         self->vertex_count,
                         self->triangle_count,
                         self->vertex_count,
                         self->triangle_count};
}

void ground_mesh_scale(ground_mesh *self, double spacing_m) {
    for (size_t i = 0; i < self->vertex_count; i++) {
        self->vertices[i][0] *= (float)spacing_m;
        self->vertices[i][1] *= (float)spacing_m;
    }
}

bool ground_mesh_equals(const ground_mesh *a, const ground_mesh *b) {
    return bytes_equal((bytes){(const uint8_t *)a->vertices, a->vertex_count * sizeof *a->vertices},
                       (bytes){(const uint8_t *)b->vertices, b->vertex_count * sizeof *b->vertices}) &&
           bytes_equal((bytes){(const uint8_t *)a->triangles, a->triangle_count * sizeof *a->triangles},
                       (bytes){(const uint8_t *)b->triangles, b->triangle_count * sizeof *b->triangles});
}

void ground_mesh_free(ground_mesh *self) {
    free(self->vertices);
    free(self->triangles);
    *self = (ground_mesh){0};
}
