#include "physics/facets.h"

#include "base/numbers.h"

#include <string.h>

#define SEAM_SLACK_M2 1e-9 /* so that no point falls between two triangles */

static void add_facet(void *context, const terrane_triangle *found) {
    facets *self = context;
    vector a = vector_from(found->corners[0]), b = vector_from(found->corners[1]), c = vector_from(found->corners[2]);
    vector front = vector_cross(vector_minus(b, a), vector_minus(c, a));
    if (vector_length(front) > 10 * SEAM_SLACK_M2) ARRAY_PUSH(self, (facet){{a, b, c}, vector_unit(front)});
}

static int compare_facets(const void *a, const void *b) {
    return memcmp(a, b, sizeof(facet));
}

bool facets_gather(facets *self, const environment *around, vector low, vector high) {
    self->count = 0;
    bool is_here = terrane_solids_find(around->solids, (double[]){low.x, low.y, low.z},
                                       (double[]){high.x, high.y, high.z}, add_facet, self);
    if (self->count > 1) qsort(self->items, self->count, sizeof(facet), compare_facets);
    return is_here;
}

void facets_free(facets *self) {
    free(self->items);
}

uint64_t facets_signature(const facets *self) {
    uint64_t sum = 0;
    for (const facet *each = self->items; each && each < self->items + self->count; each++) {
        uint32_t hash = 0;
        for (int i = 0; i < 3; i++) {
            const double numbers[] = {each->corners[i].x, each->corners[i].y, each->corners[i].z};
            for (int k = 0; k < 3; k++) hash = scramble(hash + (uint32_t)llround(numbers[k] * 1000));
        }
        sum += hash;
    }
    return sum;
}

bool facet_spans(const facet *self, vector point) {
    for (int i = 0; i < 3; i++) {
        vector from = self->corners[i], along = vector_minus(self->corners[(i + 1) % 3], from);
        if (vector_dot(vector_cross(along, vector_minus(point, from)), self->normal) < -SEAM_SLACK_M2) return false;
    }
    return true;
}

static double height_over(const facet *self, vector point) {
    return vector_dot(vector_minus(point, self->corners[0]), self->normal);
}

bool facet_is_crossed(const facet *self, vector from, vector to, vector *out) {
    double start = height_over(self, from), end = height_over(self, to);
    if (start * end > 0 || start == end) return false;
    *out = vector_between(from, to, start / (start - end));
    return facet_spans(self, *out);
}

static void keep_nearer(nearest_pair *best, nearest_pair other) {
    vector gap = vector_minus(best->on_facet, best->on_segment),
           other_gap = vector_minus(other.on_facet, other.on_segment);
    if (vector_dot(other_gap, other_gap) < vector_dot(gap, gap)) *best = other;
}

vector facet_nearest(const facet *self, vector point) {
    if (facet_spans(self, point)) return vector_step(point, self->normal, -height_over(self, point));
    nearest_pair best = {self->corners[0], point};
    for (int i = 0; i < 3; i++)
        keep_nearer(&best,
                    (nearest_pair){vector_nearest_on(point, self->corners[i], self->corners[(i + 1) % 3]), point});
    return best.on_facet;
}

/* The nearest points are at an end of the segment, where it crosses, or on an edge. */
nearest_pair facet_nearest_to_segment(const facet *self, vector from, vector to) {
    vector crossing, way = vector_minus(to, from);
    if (facet_is_crossed(self, from, to, &crossing)) return (nearest_pair){crossing, crossing};
    nearest_pair best = {facet_nearest(self, from), from};
    keep_nearer(&best, (nearest_pair){facet_nearest(self, to), to});
    for (int i = 0; i < 3; i++) {
        vector start = self->corners[i], end = self->corners[(i + 1) % 3], edge = vector_minus(end, start);
        vector across = vector_cross(way, vector_cross(edge, way));
        double rate = vector_dot(edge, across);
        double share = rate > 0 ? clamp(vector_dot(vector_minus(from, start), across) / rate, 0, 1) : 0;
        vector on_edge = vector_between(start, end, share);
        keep_nearer(&best, (nearest_pair){on_edge, vector_nearest_on(on_edge, from, to)});
    }
    return best;
}
