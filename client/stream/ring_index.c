#include "stream/ring_index.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "mission/point_list.h"

#include <math.h>

/* A tall edge lies in many strips. Strips are made taller until that stays within this. */
enum { MOST_ENTRIES_PER_EDGE = 4 };

typedef struct edge {
    double low_x, low_y, high_x, high_y; /* its southern and its northern end */
} edge;

struct ring_index {
    ARRAY_OF(edge) edges;
    double south, north, strips_per_m;
    size_t strip_count;
    uint32_t *starts, *entries; /* a strip's edges are entries[starts[strip]] up to the next strip's */
};

static void add_ring(ring_index *self, const control_point *corners, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const control_point *a = &corners[i], *b = &corners[(i + 1) % count], *low = a->y < b->y ? a : b,
                            *high = low == a ? b : a;
        if (low->y == high->y) continue;
        ARRAY_PUSH(&self->edges, (edge){low->x, low->y, high->x, high->y});
        self->south = MIN(self->south, low->y);
        self->north = MAX(self->north, high->y);
    }
}

static size_t strip_of(const ring_index *self, double y) {
    return (size_t)clamp((y - self->south) * self->strips_per_m, 0, (double)self->strip_count - 1);
}

static size_t count_entries(const ring_index *self) {
    size_t count = 0;
    for (const edge *each = self->edges.items; each < self->edges.items + self->edges.count; each++)
        count += strip_of(self, each->high_y) - strip_of(self, each->low_y) + 1;
    return count;
}

static void file_edges(ring_index *self) {
    size_t count;
    for (self->strip_count = self->edges.count;; self->strip_count = (self->strip_count + 1) / 2) {
        self->strips_per_m = (double)self->strip_count / (self->north - self->south);
        if ((count = count_entries(self)) <= MOST_ENTRIES_PER_EDGE * self->edges.count) break;
    }
    self->starts = memory_alloc(self->strip_count + 1, sizeof *self->starts);
    self->entries = memory_alloc(count, sizeof *self->entries);
    for (const edge *each = self->edges.items; each < self->edges.items + self->edges.count; each++) {
        for (size_t strip = strip_of(self, each->low_y); strip <= strip_of(self, each->high_y); strip++)
            self->starts[strip]++;
    }
    for (size_t strip = 0; strip < self->strip_count; strip++) self->starts[strip + 1] += self->starts[strip];
    for (uint32_t i = 0; i < self->edges.count; i++) {
        const edge *each = &self->edges.items[i];
        for (size_t strip = strip_of(self, each->low_y); strip <= strip_of(self, each->high_y); strip++)
            self->entries[--self->starts[strip]] = i;
    }
}

ring_index *ring_index_create(const char *text) {
    ring_index *self = memory_alloc(1, sizeof *self);
    self->south = INFINITY, self->north = -INFINITY;
    SCOPED(point_list) points = {0};
    if (point_list_read(text, &points, &(fault){{0}}) != STATUS_OK) return self;
    for (size_t first = 0, count; first < points.count; first += count + 1) {
        count = point_list_ring_size(&points, first);
        add_ring(self, points.items + first, count);
    }
    if (self->edges.count) file_edges(self);
    return self;
}

void ring_index_destroy(ring_index *self) {
    if (!self) return;
    free(self->edges.items);
    free(self->starts);
    free(self->entries);
    free(self);
}

bool ring_index_holds(const ring_index *self, double x, double y) {
    if (!(y >= self->south && y < self->north)) return false;
    size_t strip = strip_of(self, y);
    bool is_inside = false;
    for (uint32_t at = self->starts[strip]; at < self->starts[strip + 1]; at++) {
        const edge *each = &self->edges.items[self->entries[at]];
        is_inside ^=
            y >= each->low_y && y < each->high_y &&
            (x - each->low_x) * (each->high_y - each->low_y) < (y - each->low_y) * (each->high_x - each->low_x);
    }
    return is_inside;
}
