#include "formats/model_levels.h"

#include "base/numbers.h"

#include <math.h>
#include <meshoptimizer.h>
#include <string.h>

/* The errors that are tried double from one share of the model's size to another. */
enum { FINEST_SHARE = 4096, COARSEST_SHARE = 8 };

/* meshoptimizer judges by shape alone, and would make two triangles of a painted wall. So a level keeps triangles of
 * about this many errors across: under a picture, which they only stretch, and where the vertices hold the colours. */
enum { ERRORS_ACROSS = 16, ERRORS_ACROSS_IF_PAINTED = 4 };

#define LEAST_AREA_KEPT 0.75 /* or leaves, which each lie within the error, would all go, and the tree with them */
#define WELDED_GAIN 0.7      /* creases are given up only for this share of the triangles */
#define TWINS_MAX_UV 0.0625f
#define SOLID_MAX_ERROR_M 0.02f
enum { SOLID_EXACT_TRIANGLES = 20000, MAX_TWINS = 32 };

typedef ARRAY_OF(uint32_t) index_list;

/* One part on its way down. Its indices count from its own first vertex. */
typedef struct part_state {
    uint32_t finish, first_vertex;
    const terrane_vertex *vertices;
    size_t vertex_count;
    uint32_t *first_twin, *next_twin; /* twins lie at one place and look alike; the last has 0 for its next */
    float size_m, error_m, tried_error_m;
    double area_m2;
    bool is_painted;
    index_list kept, tried;
} part_state;

static double measure_area(const part_state *self, const uint32_t *indices, size_t count) {
    double area_m2 = 0, across[3];
    for (size_t i = 0; i < count; i += 3) {
        model_span_triangle(&self->vertices[indices[i]], &self->vertices[indices[i + 1]],
                            &self->vertices[indices[i + 2]], across);
        area_m2 += sqrt(across[0] * across[0] + across[1] * across[1] + across[2] * across[2]) / 2;
    }
    return area_m2;
}

/* Welding two patches of an atlas would give one the other's colour. */
static bool look_alike(const terrane_vertex *a, const terrane_vertex *b) {
    return fabsf(a->uv[0] - b->uv[0]) <= TWINS_MAX_UV && fabsf(a->uv[1] - b->uv[1]) <= TWINS_MAX_UV &&
           memcmp(a->color, b->color, sizeof a->color) == 0;
}

static void find_twins(part_state *self) {
    size_t count = self->vertex_count;
    SCOPED_MEMORY uint32_t *places = memory_alloc(count, sizeof *places), *latest = memory_alloc(count, sizeof *latest),
                           *earlier = memory_alloc(count, sizeof *earlier); /* first twins at one place, plus 1 */
    struct meshopt_Stream positions = {self->vertices, sizeof self->vertices->position, sizeof *self->vertices};
    meshopt_generateVertexRemapMulti(places, self->kept.items, self->kept.count, count, &positions, 1);
    self->first_twin = memory_alloc(count, sizeof *self->first_twin);
    self->next_twin = memory_alloc(count, sizeof *self->next_twin);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = latest[places[i]];
        for (int left = MAX_TWINS; other && !look_alike(&self->vertices[i], &self->vertices[other - 1]); left--)
            other = left ? earlier[other - 1] : 0;
        self->first_twin[i] = other ? other - 1 : i;
        if (other) {
            self->next_twin[i] = self->next_twin[other - 1];
            self->next_twin[other - 1] = i;
        } else {
            earlier[i] = latest[places[i]];
            latest[places[i]] = i + 1;
        }
    }
}

static part_state begin_part(const model_draft *draft, const terrane_model_part *part) {
    const uint32_t *indices = draft->indices.items + part->first_index;
    uint32_t first = UINT32_MAX, last = 0;
    for (size_t i = 0; i < part->index_count; i++) first = MIN(first, indices[i]), last = MAX(last, indices[i]);
    part_state self = {part->finish, first, draft->vertices.items + first, .vertex_count = last - first + 1};
    for (size_t i = 0; i < part->index_count; i++) ARRAY_PUSH(&self.kept, indices[i] - first);
    self.tried.items = memory_alloc(part->index_count, sizeof *indices);
    self.size_m = meshopt_simplifyScale(self.vertices->position, self.vertex_count, sizeof *self.vertices);
    self.area_m2 = measure_area(&self, self.kept.items, self.kept.count);
    for (size_t i = 0; i < self.vertex_count; i++)
        self.is_painted |= memcmp(self.vertices[i].color, self.vertices->color, sizeof self.vertices->color) != 0;
    find_twins(&self);
    return self;
}

/* Gives each corner of a welded triangle the twin whose normal suits it best. */
static void choose_twins(const part_state *self, uint32_t corners[3]) {
    double facing[3];
    model_span_triangle(&self->vertices[corners[0]], &self->vertices[corners[1]], &self->vertices[corners[2]], facing);
    for (uint32_t *corner = corners; corner < corners + 3; corner++) {
        double best = -INFINITY;
        for (uint32_t twin = *corner, left = MAX_TWINS; left > 0; left--) {
            const float *normal = self->vertices[twin].normal;
            double fit = normal[0] * facing[0] + normal[1] * facing[1] + normal[2] * facing[2];
            if (fit > best) best = fit, *corner = twin;
            if (!(twin = self->next_twin[twin])) break;
        }
    }
}

/* Works in place, and returns the count that is left. `stride` and `positions` are the part's, or its welded ones. */
static size_t simplify(const part_state *self, uint32_t *indices, const float *positions, size_t stride, float error_m,
                       float *reached_m) {
    double across_m = (self->is_painted ? ERRORS_ACROSS_IF_PAINTED : ERRORS_ACROSS) * (double)error_m;
    size_t least = 3 * (size_t)fmin(2 * self->area_m2 / (across_m * across_m), (double)self->kept.count / 3);
    size_t count = meshopt_simplify(indices, indices, self->kept.count, positions, self->vertex_count, stride, least,
                                    (error_m - self->error_m) / self->size_m, 0, reached_m);
    *reached_m = self->error_m + *reached_m * self->size_m;
    bool may_vanish = self->size_m < 2 * error_m;
    return may_vanish || measure_area(self, indices, count) >= LEAST_AREA_KEPT * self->area_m2 ? count : SIZE_MAX;
}

/* meshoptimizer moves no vertex where more than two seams meet, which in a faceted model is every one. It finds seams
 * among all the vertices that it is given, so the twins that no index names are moved out of its sight. */
static size_t simplify_welded(const part_state *self, uint32_t *indices, float error_m, float *reached_m) {
    SCOPED_MEMORY float(*positions)[3] = memory_alloc(self->vertex_count, sizeof *positions);
    for (size_t i = 0; i < self->vertex_count; i++)
        memcpy(positions[i], self->vertices[self->first_twin[i] == i ? i : 0].position, sizeof *positions);
    for (size_t i = 0; i < self->kept.count; i++) indices[i] = self->first_twin[self->kept.items[i]];
    return simplify(self, indices, *positions, sizeof *positions, error_m, reached_m);
}

static void try_error(part_state *self, float error_m) {
    size_t size = self->kept.count * sizeof *self->kept.items;
    self->tried.count = 0;
    if (!size) return;
    memcpy(self->tried.items, self->kept.items, size);
    self->tried.count = simplify(self, self->tried.items, self->vertices->position, sizeof *self->vertices, error_m,
                                 &self->tried_error_m);
    if (self->tried.count == SIZE_MAX) {
        memcpy(self->tried.items, self->kept.items, size);
        self->tried.count = self->kept.count;
        self->tried_error_m = self->error_m;
    }
    if (self->tried.count <= self->kept.count / 2) return;
    float reached_m;
    SCOPED_MEMORY uint32_t *welded = memory_alloc(size, 1);
    size_t count = simplify_welded(self, welded, error_m, &reached_m);
    if ((double)count > WELDED_GAIN * (double)self->tried.count) return;
    for (size_t i = 0; i < count; i += 3) choose_twins(self, welded + i);
    memcpy(self->tried.items, welded, count * sizeof *welded);
    self->tried.count = count;
    self->tried_error_m = reached_m;
}

static void keep_tried(part_state *self, model_draft *draft) {
    meshopt_optimizeVertexCache(self->kept.items, self->tried.items, self->tried.count, self->vertex_count);
    self->kept.count = self->tried.count;
    self->error_m = self->tried_error_m;
    for (size_t i = 0; i < self->kept.count; i++) ARRAY_PUSH(&draft->indices, self->first_vertex + self->kept.items[i]);
    model_close_part(draft, self->finish);
}

void model_levels_add(model_draft *draft) {
    size_t part_count = draft->parts.count, index_count = draft->indices.count, solid = 0;
    SCOPED_MEMORY part_state *parts = memory_alloc(part_count, sizeof *parts);
    for (size_t i = 0; i < part_count; i++) parts[i] = begin_part(draft, &draft->parts.items[i]);
    float size_m =
        meshopt_simplifyScale(draft->vertices.items->position, draft->vertices.count, sizeof(terrane_vertex));
    for (int share = FINEST_SHARE; share >= COARSEST_SHARE && draft->levels.count < TERRANE_MODEL_MAX_LEVELS;
         share /= 2) {
        float error_m = size_m / (float)share;
        size_t tried_count = 0;
        for (size_t i = 0; i < part_count; i++) {
            try_error(&parts[i], error_m);
            tried_count += parts[i].tried.count;
        }
        if (!tried_count || tried_count > index_count / 2) continue;
        if (index_count / 3 > SOLID_EXACT_TRIANGLES && error_m <= SOLID_MAX_ERROR_M) solid = draft->levels.count;
        for (size_t i = 0; i < part_count; i++) keep_tried(&parts[i], draft);
        model_close_level(draft, error_m);
        index_count = tried_count;
    }
    model_make_solid(draft, solid);
    for (part_state *each = parts; each < parts + part_count; each++) {
        free(each->first_twin), free(each->next_twin);
        free(each->kept.items), free(each->tried.items);
    }
}
