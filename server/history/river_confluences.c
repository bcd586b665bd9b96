/* The part of river_course.h that joins rivers which are draped together. Where two meet, the higher comes down to the
 * lower, and all below it follows; so heights only ever sink, and the rounds end. */
#include "history/river_course.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

#define CELL_M 64.0 /* an end is looked for this far from another river's centre line, at most */
#define SAME_HEIGHT_M 0.002
enum { MAX_ROUNDS = 10000 };

typedef struct filed_node {
    uint64_t cell;
    uint32_t river, node;
} filed_node;

typedef struct node_file {
    filed_node *items;
    size_t count, capacity;
} node_file;

/* An end of one river, in another: `share` of the way from a node of that to the next. */
typedef struct confluence {
    river_course *own, *other;
    bool is_mouth;
    size_t node;
    double share;
    double entry; /* where a tributary crosses the edge of the other, in nodes of that */
} confluence;

static uint64_t cell_of(double x, double y) {
    return (uint64_t)(uint32_t)(int32_t)floor(y / CELL_M) << 32 | (uint32_t)(int32_t)floor(x / CELL_M);
}

static int compare_filed(const void *a, const void *b) {
    const filed_node *first = a, *second = b;
    if (first->cell != second->cell) return first->cell < second->cell ? -1 : 1;
    if (first->river != second->river) return first->river < second->river ? -1 : 1;
    return (first->node > second->node) - (first->node < second->node);
}

static size_t first_in_cell(const node_file *file, uint64_t cell) {
    size_t low = 0, high = file->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (file->items[middle].cell < cell)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const course_node *end_of(const river_course *self, bool is_mouth) {
    return &self->line.nodes.items[is_mouth ? self->line.nodes.count - 1 : 0];
}

/* Returns whether the place lies within `margin_m` of a river other than `out->own`. */
static bool find_other(const node_file *file, river_course *rivers, const course_node *end, double margin_m,
                       confluence *out) {
    double nearest_m = INFINITY;
    for (int near = 0; near < 9; near++) {
        int east = near % 3 - 1, north = near / 3 - 1;
        uint64_t cell = cell_of(end->x + east * CELL_M, end->y + north * CELL_M);
        for (size_t i = first_in_cell(file, cell); i < file->count && file->items[i].cell == cell; i++) {
            river_course *other = &rivers[file->items[i].river];
            const course_node *from = &other->line.nodes.items[file->items[i].node];
            double run_x = from[1].x - from->x, run_y = from[1].y - from->y, x = end->x - from->x, y = end->y - from->y;
            double share = clamp((x * run_x + y * run_y) / (run_x * run_x + run_y * run_y), 0, 1);
            x -= share * run_x, y -= share * run_y;
            /* Of rivers that share a point, the one that carries the water on counts. */
            double distance_m = sqrt(x * x + y * y),
                   rank_m = distance_m + (from + 1 == end_of(other, true) ? share : 0);
            double reach_m = other->bounds[file->items[i].node].half_width_m + margin_m;
            if (other == out->own || distance_m > reach_m || rank_m >= nearest_m) continue;
            nearest_m = rank_m;
            out->other = other, out->node = file->items[i].node, out->share = share;
        }
    }
    return out->other;
}

static void find_entry(const node_file *file, river_course *rivers, confluence *self) {
    self->entry = (double)self->node + self->share;
    for (int back_m = 1; self->is_mouth && back_m <= MOST_TAIL_M; back_m++) {
        confluence tail = {self->own, .is_mouth = true};
        course_node place = river_course_place_before_mouth(self->own, back_m);
        if (!find_other(file, rivers, &place, ENTRY_MARGIN_M, &tail) || tail.other != self->other) break;
        self->entry = (double)tail.node + tail.share;
    }
}

/* Returns the height there, which the stored curve must then keep. */
static double hold_at_entry(const confluence *self) {
    size_t node = MIN((size_t)self->entry, self->other->line.nodes.count - 2);
    course_node *from = &self->other->line.nodes.items[node];
    from[0].is_exact = from[1].is_exact = true;
    return from->z + (self->entry - (double)node) * (from[1].z - from->z);
}

static void meet(const confluence *self) {
    course_node *from = &self->other->line.nodes.items[self->node];
    river_bounds *bounds = &self->other->bounds[self->node];
    double z = from->z + self->share * (from[1].z - from->z), own_z = end_of(self->own, self->is_mouth)->z;
    size_t nearer = self->share > 0.99;
    bool is_at_end = (self->node == 0 && self->share < 0.01) || (nearer && from + 1 == end_of(self->other, true));
    bool gives_way = !from[nearer].is_fixed || is_at_end;
    from[0].is_exact = from[1].is_exact = true;
    double entry_z = is_at_end ? z : hold_at_entry(self), met_z = clamp(entry_z, z - MOST_BACKWATER_M, z);
    if (gives_way && own_z < MIN(met_z, bounds[nearer].cap) - SAME_HEIGHT_M)
        bounds[nearer].cap = own_z, self->other->has_changed_bounds = true;
    if (!gives_way || met_z < own_z + SAME_HEIGHT_M)
        river_course_pin_end(self->own, self->is_mouth,
                             (river_pin){is_at_end ? 0 : bounds->half_width_m, z, entry_z, !gives_way});
}

void river_confluences_fit(river_course *rivers, size_t count) {
    node_file file = {0};
    for (uint32_t river = 0; river < count; river++) {
        const course *line = &rivers[river].line;
        river_course_fit(&rivers[river]);
        for (uint32_t i = 0; count > 1 && i + 1 < line->nodes.count; i++)
            ARRAY_PUSH(&file, (filed_node){cell_of(line->nodes.items[i].x, line->nodes.items[i].y), river, i});
    }
    if (!file.count) return;
    qsort(file.items, file.count, sizeof *file.items, compare_filed);
    ARRAY_OF(confluence) found = {0};
    for (size_t i = 0; i < 2 * count; i++) {
        confluence each = {&rivers[i / 2], .is_mouth = i % 2};
        const course_node *end = end_of(each.own, each.is_mouth);
        double margin_m = each.own->bounds[end - each.own->line.nodes.items].half_width_m;
        if (!river_course_has_end(each.own, each.is_mouth) || !find_other(&file, rivers, end, margin_m, &each))
            continue;
        find_entry(&file, rivers, &each);
        ARRAY_PUSH(&found, each);
    }
    for (int round = 0, refitted = 1; refitted && round < MAX_ROUNDS; round++) {
        for (size_t i = 0; i < found.count; i++) meet(&found.items[i]);
        refitted = 0;
        for (river_course *each = rivers; each < rivers + count; each++) {
            if (each->has_changed_bounds) river_course_fit(each), refitted++;
        }
    }
    free(found.items);
    free(file.items);
}
