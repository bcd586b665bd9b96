/* The part of point_list.h that checks an outline. Edges that follow each other lie near each other, so a tree of boxes
 * over their order finds the few pairs that could meet. */
#include "mission/point_list.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/page_key.h"

#include <math.h>

typedef struct edge {
    const control_point *from, *to;
} edge;

typedef struct edge_tree {
    ARRAY_OF(edge) edges;
    size_t leaves; /* a power of two; node i has the children 2i and 2i + 1, and edge e is node `leaves` + e */
    area *boxes;
    int64_t tests_left;
    const edge *met[2];
} edge_tree;

static void edge_tree_free(edge_tree *self) {
    free(self->edges.items);
    free(self->boxes);
}

static int side_of(const edge *line, const control_point *point) {
    double turn = (line->to->x - line->from->x) * (point->y - line->from->y) -
                  (line->to->y - line->from->y) * (point->x - line->from->x);
    return (turn > 0) - (turn < 0);
}

static bool doubles_back(const edge *first, const edge *next) {
    return side_of(first, next->to) == 0 && (first->to->x - first->from->x) * (next->to->x - next->from->x) +
                                                    (first->to->y - first->from->y) * (next->to->y - next->from->y) <
                                                0;
}

/* Their boxes overlap. */
static bool edges_meet(const edge *a, const edge *b) {
    if (a->to == b->from) return doubles_back(a, b);
    if (b->to == a->from) return doubles_back(b, a);
    return side_of(a, b->from) * side_of(a, b->to) <= 0 && side_of(b, a->from) * side_of(b, a->to) <= 0;
}

/* The nodes lie equally deep. True ends the search. */
static bool find_meeting(edge_tree *self, size_t a, size_t b) {
    if (--self->tests_left < 0) return true;
    if (!area_overlaps(self->boxes[a], self->boxes[b])) return false;
    if (a < self->leaves) {
        return find_meeting(self, 2 * a, 2 * b) || find_meeting(self, 2 * a, 2 * b + 1) ||
               (a != b && find_meeting(self, 2 * a + 1, 2 * b)) || find_meeting(self, 2 * a + 1, 2 * b + 1);
    }
    self->met[0] = &self->edges.items[a - self->leaves], self->met[1] = &self->edges.items[b - self->leaves];
    return a != b && edges_meet(self->met[0], self->met[1]);
}

static void build_boxes(edge_tree *self) {
    for (self->leaves = 1; self->leaves < self->edges.count;) self->leaves *= 2;
    self->boxes = memory_alloc(2 * self->leaves, sizeof *self->boxes);
    for (size_t i = 0; i < self->leaves; i++) self->boxes[self->leaves + i] = (area){1e30, 1e30, -1e30, -1e30};
    for (size_t i = 0; i < self->edges.count; i++) {
        const control_point *from = self->edges.items[i].from, *to = self->edges.items[i].to;
        self->boxes[self->leaves + i] =
            (area){MIN(from->x, to->x), MIN(from->y, to->y), MAX(from->x, to->x), MAX(from->y, to->y)};
    }
    for (size_t i = self->leaves - 1; i > 0; i--)
        self->boxes[i] = area_union(self->boxes[2 * i], self->boxes[2 * i + 1]);
}

static status add_ring(edge_tree *self, const point_list *points, size_t first, size_t size, fault *why) {
    for (size_t i = first; i < first + size && i + 1 < points->count; i++) {
        const control_point *each = &points->items[i];
        if (!control_point_same_place(each, each + 1)) continue;
        return FAIL(why, STATUS_INVALID, "repeats the place %.10g %.10g in points %zu and %zu; leave one out", each->x,
                    each->y, i + 1, i + 2);
    }
    if (size < 3) {
        return FAIL(why, STATUS_INVALID, "has a ring of %zu point%s from point %zu on; give at least three", size,
                    size == 1 ? "" : "s", first + 1);
    }
    for (size_t i = 0; i < size; i++)
        ARRAY_PUSH(&self->edges, (edge){&points->items[first + i], &points->items[first + (i + 1) % size]});
    return STATUS_OK;
}

status point_list_check_rings(const point_list *self, fault *why) {
    if (!self->count) return FAIL(why, STATUS_INVALID, "has no points; give at least three, as in \"0 0; 50 0; 0 50\"");
    SCOPED(edge_tree) tree = {.tests_left = OUTLINE_MAX_EDGE_TESTS};
    for (size_t first = 0, size; first < self->count; first += size + 1) {
        size = point_list_ring_size(self, first);
        TRY(add_ring(&tree, self, first, size, why));
    }
    build_boxes(&tree);
    if (!find_meeting(&tree, 1, 1)) return STATUS_OK;
    if (tree.tests_left < 0) return FAIL(why, STATUS_LIMIT, "has too many long edges side by side; simplify it");
    const control_point *one = tree.met[0]->from, *other = tree.met[1]->from;
    return FAIL(why, STATUS_INVALID,
                "crosses itself: the edge from point %td (%.10g %.10g) meets the one from point %td (%.10g %.10g)",
                one - self->items + 1, one->x, one->y, other - self->items + 1, other->x, other->y);
}
