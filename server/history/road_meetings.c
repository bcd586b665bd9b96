#include "history/road_meetings.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

#define CELL_M 32.0
#define SEARCH_M 256.0
#define SAME_PLACE_M 0.02

/* A straight part of a road, no longer than a cell. */
typedef struct edge {
    course *on;
    uint32_t id;
    bool is_on_ground;
    double x, y, run_x, run_y, half_width;
    double from, to; /* distances along a course; heights on any other road */
} edge;

typedef struct road_end {
    const edge *of;
    double t;
} road_end;

typedef struct filing {
    uint64_t cell;
    size_t edge;
} filing;

typedef struct finder {
    ARRAY_OF(edge) edges;
    ARRAY_OF(size_t) ends;  /* twice the edge's number, and 1 more for its far end */
    ARRAY_OF(filing) filed; /* by cell: each edge in all that its surface may reach */
    map draped_ids, searched, pieces;
    int64_t tests_left;
    road_meetings *out;
} finder;

static void finder_free(finder *self) {
    free(self->edges.items);
    free(self->ends.items);
    free(self->filed.items);
    map_free(&self->draped_ids, NULL);
    map_free(&self->searched, NULL);
    map_free(&self->pieces, NULL);
}

void road_meetings_free(road_meetings *self) {
    free(self->items);
    *self = (road_meetings){0};
}

static uint64_t cell_at(double x, double y, double cell_m) {
    return (uint64_t)(uint32_t)(int32_t)floor(y / cell_m) << 32 | (uint32_t)(int32_t)floor(x / cell_m);
}

static void add_edges(finder *self, edge whole) {
    int count = (int)MAX(ceil(hypot(whole.run_x, whole.run_y) / CELL_M), 1.0);
    for (int i = 0; i < count; i++) {
        edge part = whole;
        part.run_x /= count, part.run_y /= count;
        part.x += i * part.run_x, part.y += i * part.run_y;
        part.from = whole.from + (whole.to - whole.from) * i / count;
        part.to = whole.from + (whole.to - whole.from) * (i + 1) / count;
        ARRAY_PUSH(&self->edges, part);
    }
}

static void add_course(finder *self, course *added, station_list *stations) {
    map_put(&self->draped_ids, added->draped->id, added);
    if (!added->stretch_count) return;
    if (added->first_stretch == 0) ARRAY_PUSH(&self->ends, 2 * self->edges.count);
    for (size_t i = 0; i < added->stretch_count; i++) {
        const control_point *from = &added->curve.points.items[added->first_stretch + i];
        double start_m = added->stretches[i].start_m, width = isnan(from->width) ? added->curve.width : from->width;
        spline_trace_flat(&added->curve, added->first_stretch + i, stations);
        for (const station *a = stations->items; a + 1 < stations->items + stations->count; a++) {
            add_edges(self, (edge){added, added->draped->id, from->stretch == STRETCH_ON_GROUND, a->x, a->y,
                                   a[1].x - a->x, a[1].y - a->y, width / 2, start_m + a->along, start_m + a[1].along});
        }
    }
    if (added->first_stretch + added->stretch_count == spline_stretch_count(&added->curve))
        ARRAY_PUSH(&self->ends, 2 * self->edges.count - 1);
}

static void add_piece(finder *self, const spline_piece *piece) {
    if (map_get(&self->draped_ids, piece->id) || map_put(&self->pieces, (uintptr_t)piece, self)) return;
    if (piece->is_first) ARRAY_PUSH(&self->ends, 2 * self->edges.count);
    for (const station *a = piece->stations; a + 1 < piece->stations + piece->count; a++) {
        add_edges(self, (edge){NULL, piece->id, piece->stretch == STRETCH_ON_GROUND, a->x, a->y, a[1].x - a->x,
                               a[1].y - a->y, a->width / 2, a->z, a[1].z});
    }
    if (piece->is_last) ARRAY_PUSH(&self->ends, 2 * self->edges.count - 1);
}

static void add_roads_nearby(finder *self, const spline_set *roads) {
    SCOPED(piece_list) found = {0};
    for (size_t i = 0, count = self->edges.count; roads && i < count; i++) {
        edge near = self->edges.items[i];
        if (map_put(&self->searched, cell_at(near.x, near.y, SEARCH_M), self)) continue;
        double x = floor(near.x / SEARCH_M) * SEARCH_M, y = floor(near.y / SEARCH_M) * SEARCH_M,
               margin = CELL_M + near.half_width;
        found.count = 0;
        spline_set_find(roads, SPLINE_ROAD,
                        (area){x - margin, y - margin, x + SEARCH_M + margin, y + SEARCH_M + margin}, &found);
        for (size_t n = 0; n < found.count; n++) add_piece(self, found.items[n]);
    }
}

static int compare_filings(const void *a, const void *b) {
    const filing *first = a, *second = b;
    if (first->cell != second->cell) return first->cell < second->cell ? -1 : 1;
    return (first->edge > second->edge) - (first->edge < second->edge);
}

/* An end meets a very wide road only within half a cell of its middle. */
static void file_edges(finder *self) {
    for (size_t i = 0; i < self->edges.count; i++) {
        const edge *each = &self->edges.items[i];
        double margin = MIN(each->half_width, CELL_M / 2);
        int32_t west = (int32_t)floor((each->x + MIN(each->run_x, 0.0) - margin) / CELL_M);
        int32_t south = (int32_t)floor((each->y + MIN(each->run_y, 0.0) - margin) / CELL_M);
        for (int32_t y = south; y * CELL_M <= each->y + MAX(each->run_y, 0.0) + margin; y++) {
            for (int32_t x = west; x * CELL_M <= each->x + MAX(each->run_x, 0.0) + margin; x++)
                ARRAY_PUSH(&self->filed, (filing){cell_at(x, y, 1), i});
        }
    }
    if (self->filed.count) qsort(self->filed.items, self->filed.count, sizeof(filing), compare_filings);
}

static road_spot spot_on(const edge *on, double t) {
    double value = on->from + clamp(t, 0, 1) * (on->to - on->from);
    return (road_spot){on->on, value, value};
}

/* A road meets itself only after it has gone some way. */
static bool may_meet(const edge *a, double t, const edge *b, double u) {
    if (a->id != b->id) return a->on || b->on;
    return a->on && fabs(spot_on(a, t).along - spot_on(b, u).along) > 3 * a->half_width + 1;
}

static void add_meeting(finder *self, const edge *a, double t, const edge *b, double u) {
    road_spot one = spot_on(a, t), other = spot_on(b, u);
    ARRAY_PUSH(self->out, a->on ? (road_meeting){{one, other}} : (road_meeting){{other, one}});
}

static void test_crossing(finder *self, const edge *a, const edge *b, uint64_t cell) {
    double turn = a->run_x * b->run_y - a->run_y * b->run_x, east = b->x - a->x, north = b->y - a->y;
    if (fabs(turn) < 1e-9 || !b->is_on_ground) return;
    double t = (east * b->run_y - north * b->run_x) / turn, u = (east * a->run_y - north * a->run_x) / turn;
    if (fabs(t - 0.5) > 0.500001 || fabs(u - 0.5) > 0.500001 || !may_meet(a, t, b, u)) return;
    if (cell_at(a->x + t * a->run_x, a->y + t * a->run_y, CELL_M) == cell) add_meeting(self, a, t, b, u);
}

/* The edges of courses come first in a cell. */
static void find_crossings(finder *self) {
    const filing *end = self->filed.items + self->filed.count;
    for (const filing *one = self->filed.items; one < end && self->tests_left >= 0; one++) {
        const edge *a = &self->edges.items[one->edge];
        size_t known = self->out->count;
        for (const filing *other = one + 1; a->on && a->is_on_ground && other < end && other->cell == one->cell;
             other++) {
            test_crossing(self, a, &self->edges.items[other->edge], one->cell);
            self->tests_left--;
        }
        self->tests_left -= DRAPE_MAX_EDGE_TESTS / DRAPE_MAX_CROSSINGS * (int64_t)(self->out->count - known);
    }
}

/* How far the end is from the other edge's centre line; infinite unless they meet. A bridge or a tunnel meets only what
 * shares a point with it. */
static double distance_of_end(road_end end, const edge *other, double *u) {
    double east = end.of->x + end.t * end.of->run_x - other->x, north = end.of->y + end.t * end.of->run_y - other->y;
    *u = clamp((east * other->run_x + north * other->run_y) /
                   (other->run_x * other->run_x + other->run_y * other->run_y),
               0, 1);
    double distance = hypot(east - *u * other->run_x, north - *u * other->run_y);
    bool is_on_it = distance <= (end.of->is_on_ground && other->is_on_ground ? other->half_width : SAME_PLACE_M);
    return is_on_it && may_meet(end.of, end.t, other, *u) ? distance : (double)INFINITY;
}

/* It meets the nearest road, and any that is just as near. */
static void find_meetings_of_end(finder *self, road_end end) {
    uint64_t cell = cell_at(end.of->x + end.t * end.of->run_x, end.of->y + end.t * end.of->run_y, CELL_M);
    size_t first = 0;
    for (size_t high = self->filed.count; first < high;) {
        size_t middle = (first + high) / 2;
        if (self->filed.items[middle].cell < cell)
            first = middle + 1;
        else
            high = middle;
    }
    double nearest = INFINITY, u;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = first; i < self->filed.count && self->filed.items[i].cell == cell; i++, self->tests_left--) {
            const edge *other = &self->edges.items[self->filed.items[i].edge];
            double distance = distance_of_end(end, other, &u);
            nearest = MIN(nearest, distance);
            if (!pass || !(distance < nearest + SAME_PLACE_M)) continue;
            add_meeting(self, end.of, end.t, other, u);
            self->tests_left -= DRAPE_MAX_EDGE_TESTS / DRAPE_MAX_CROSSINGS;
        }
    }
}

status road_meetings_find(course *courses, size_t count, const spline_set *world_roads, road_meetings *out,
                          fault *why) {
    SCOPED(finder) self = {.tests_left = DRAPE_MAX_EDGE_TESTS, out};
    SCOPED(station_list) stations = {0};
    self.searched.salt = (uintptr_t)&self;
    for (size_t i = 0; i < count; i++) {
        add_course(&self, &courses[i], &stations);
        if (self.edges.count > WORLD_MAX_SPLINE_EDGES / 2)
            return FAIL(why, STATUS_LIMIT, "these roads have too many bends to be draped at once; take a part of them");
    }
    add_roads_nearby(&self, world_roads);
    file_edges(&self);
    find_crossings(&self);
    for (size_t i = 0; i < self.ends.count && self.tests_left >= 0; i++)
        find_meetings_of_end(&self,
                             (road_end){&self.edges.items[self.ends.items[i] / 2], (double)(self.ends.items[i] % 2)});
    if (self.tests_left >= 0) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT,
                "too many roads lie on top of each other to be draped; give their heights, or thin them out");
}
