#include "models/roof.h"

#include "base/buffer.h"
#include "base/numbers.h"

#include <math.h>

#define LEAST_AREA_M2 1e-5
enum { SLAB_SIDES = 3, MAX_PIECES = 256 };

/* Where way · place + offset is not negative. */
typedef struct half_plane {
    plan_point way;
    double offset;
} half_plane;

/* The ground that a wall's slope may cover. */
typedef struct slab {
    half_plane sides[SLAB_SIDES]; /* the first is the wall's own, and measures depth */
} slab;

typedef struct piece_list {
    roof_facet *items;
    size_t count, capacity;
} piece_list;

static void piece_list_free(piece_list *self) {
    free(self->items);
}

void roof_free(roof *self) {
    free(self->facets.items);
    *self = (roof){0};
}

static half_plane through(plan_point place, plan_point way) {
    return (half_plane){way, -plan_dot(way, place)};
}

static half_plane flip(half_plane side) {
    return (half_plane){{-side.way.x, -side.way.y}, -side.offset};
}

static double measure(half_plane side, plan_point place) {
    return plan_dot(side.way, place) + side.offset;
}

static double area_of(const roof_facet *piece) {
    double twice_m2 = 0;
    for (size_t i = 0, last = piece->count - 1; i < piece->count; last = i++)
        twice_m2 += piece->corners[last].x * piece->corners[i].y - piece->corners[i].x * piece->corners[last].y;
    return twice_m2 / 2;
}

static void add_corner(roof_facet *piece, plan_point added) {
    const plan_point *last = piece->count ? &piece->corners[piece->count - 1] : NULL;
    if (last && fabs(last->x - added.x) + fabs(last->y - added.y) < 1e-5) return;
    if (piece->count < FACET_MAX_CORNERS) piece->corners[piece->count++] = added;
}

/* False if next to nothing is left. */
static bool clip(roof_facet *piece, half_plane side) {
    roof_facet whole = *piece;
    piece->count = 0;
    for (size_t i = 0; i < whole.count; i++) {
        plan_point from = whole.corners[i], to = whole.corners[i + 1 < whole.count ? i + 1 : 0];
        double here = measure(side, from), there = measure(side, to);
        if (here >= 0) add_corner(piece, from);
        if ((here < 0) != (there < 0))
            add_corner(piece, plan_step(from, plan_step(to, from, -1), here / (here - there)));
    }
    return area_of(piece) > LEAST_AREA_M2;
}

/* The sine of the turn to the next wall, which is positive at an outer corner. */
static double turn_after(const floor_plan *plan, const plan_wall *wall) {
    return plan_dot(wall->inward, plan->walls.items[wall->next].along);
}

/* A gable's two slopes need room to meet. */
static bool has_corner_behind(const floor_plan *plan, const plan_wall *wall) {
    for (size_t i = 0; i < plan->walls.count; i++) {
        plan_point corner = plan->walls.items[i].from;
        double depth_m = plan_depth(wall, corner), along_m = plan_dot(wall->along, plan_step(corner, wall->from, -1));
        if (depth_m > 0.01 && depth_m < wall->length_m / 2 && along_m > 0 && along_m < wall->length_m) return true;
    }
    return false;
}

static void choose_gables(roof *self, const floor_plan *plan) {
    const plan_wall *walls = plan->walls.items;
    for (size_t i = 0; i < plan->walls.count; i++) {
        const plan_wall *own = &walls[i], *before = &walls[own->previous], *after = &walls[own->next];
        bool is_square = turn_after(plan, before) > 0.95 && turn_after(plan, own) > 0.95;
        bool ends_wing = MAX(before->length_m, after->length_m) >= own->length_m - 0.01 &&
                         MIN(before->length_m, after->length_m) >= own->length_m / 2;
        self->is_gable[i] = is_square && ends_wing && !has_corner_behind(plan, own) && !self->is_gable[own->previous] &&
                            !self->is_gable[own->next];
    }
}

/* A slab ends square at an outer corner, at the valley of an inner one, and at a gable. */
static slab make_slab(const roof *self, const floor_plan *plan, const plan_wall *own) {
    const plan_wall *before = &plan->walls.items[own->previous], *after = &plan->walls.items[own->next];
    plan_point start = plan_step(own->along, before->along, turn_after(plan, before) < 0),
               end = plan_step(own->along, after->along, turn_after(plan, own) < 0);
    return (slab){{through(own->from, own->inward),
                   through(own->from, self->is_gable[own->previous] ? before->inward : start),
                   self->is_gable[own->next] ? through(own->to, after->inward) : flip(through(own->to, end))}};
}

/* Appends what is left of a piece where the other slab is not lower. Of two in one plane, the earlier is lower. */
static void subtract(roof_facet piece, const slab *slabs, size_t other, piece_list *out) {
    const half_plane own = slabs[piece.wall].sides[0], *theirs = slabs[other].sides;
    const half_plane lower = {plan_step(own.way, theirs->way, -1),
                              own.offset - theirs->offset + (other < piece.wall ? 1e-7 : -1e-7)};
    const half_plane sides[] = {lower, theirs[0], theirs[1], theirs[2]};
    roof_facet common = piece;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (clip(&common, sides[i])) continue;
        ARRAY_PUSH(out, piece);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        roof_facet beyond = piece;
        if (clip(&beyond, flip(sides[i]))) ARRAY_PUSH(out, beyond);
        clip(&piece, sides[i]);
    }
}

static roof_facet box_around(const floor_plan *plan, size_t wall) {
    plan_point low = plan->walls.items->from, high = low;
    for (size_t i = 1; i < plan->walls.count; i++) {
        plan_point each = plan->walls.items[i].from;
        low = (plan_point){MIN(low.x, each.x), MIN(low.y, each.y)};
        high = (plan_point){MAX(high.x, each.x), MAX(high.y, each.y)};
    }
    return (roof_facet){wall, 4, .corners = {low, {high.x, low.y}, high, {low.x, high.y}}};
}

static plan_point middle_of(const roof_facet *piece) {
    plan_point sum = {0};
    for (size_t i = 0; i < piece->count; i++) sum = plan_step(sum, piece->corners[i], 1.0 / (double)piece->count);
    return sum;
}

/* Next to any wall its own slab is the lowest, so no piece is left that lies across one. */
static void add_slope(roof *self, const floor_plan *plan, const slab *slabs, size_t wall) {
    SCOPED(piece_list) pieces = {0}, left = {0};
    roof_facet whole = box_around(plan, wall);
    for (size_t i = 0; i < SLAB_SIDES; i++) clip(&whole, slabs[wall].sides[i]);
    ARRAY_PUSH(&pieces, whole);
    for (size_t other = 0; other < plan->walls.count; other++) {
        if (other == wall || self->is_gable[other]) continue;
        for (size_t i = 0; i < MIN(pieces.count, MAX_PIECES); i++) subtract(pieces.items[i], slabs, other, &left);
        piece_list spare = pieces;
        pieces = left, left = spare, left.count = 0;
    }
    for (size_t i = 0; i < pieces.count; i++) {
        if (floor_plan_holds(plan, middle_of(&pieces.items[i]))) ARRAY_PUSH(&self->facets, pieces.items[i]);
    }
}

static double lowest_depth(const roof *self, const floor_plan *plan, const slab *slabs, plan_point place) {
    if (!floor_plan_holds(plan, place)) return 0;
    double lowest = INFINITY;
    for (size_t i = 0; i < plan->walls.count; i++) {
        const half_plane *sides = slabs[i].sides;
        if (!self->is_gable[i] && measure(sides[0], place) >= 0 && measure(sides[1], place) >= 0 &&
            measure(sides[2], place) >= 0)
            lowest = MIN(lowest, measure(sides[0], place));
    }
    return lowest;
}

static void find_open_sides(roof *self, const floor_plan *plan, const slab *slabs, roof_facet *facet) {
    for (size_t i = 0; i < facet->count; i++) {
        plan_point from = facet->corners[i], run = plan_step(facet->corners[(i + 1) % facet->count], from, -1);
        double length_m = sqrt(plan_dot(run, run));
        self->run_m = MAX(self->run_m, measure(slabs[facet->wall].sides[0], from));
        if (length_m < 0.02) continue;
        plan_point beyond = plan_step(plan_step(from, run, 0.5), (plan_point){run.y, -run.x}, 0.002 / length_m);
        if (measure(slabs[facet->wall].sides[0], beyond) > lowest_depth(self, plan, slabs, beyond) + 0.02)
            facet->open_sides |= 1u << i;
    }
}

static bool try_to_cover(roof *self, const floor_plan *plan) {
    slab slabs[ROOF_MAX_WALLS];
    for (size_t i = 0; i < plan->walls.count; i++) slabs[i] = make_slab(self, plan, &plan->walls.items[i]);
    for (size_t i = 0; i < plan->walls.count; i++) {
        if (!self->is_gable[i]) add_slope(self, plan, slabs, i);
    }
    double covered_m2 = 0;
    for (size_t i = 0; i < self->facets.count; i++) {
        covered_m2 += area_of(&self->facets.items[i]);
        find_open_sides(self, plan, slabs, &self->facets.items[i]);
    }
    if (fabs(covered_m2 - plan->area_m2) < 0.02 && self->run_m > 0.01) return true;
    roof_free(self);
    return false;
}

bool roof_make(roof *self, const floor_plan *plan, bool has_gables) {
    if (!plan->walls.count || plan->walls.count > ROOF_MAX_WALLS) return false;
    if (has_gables) choose_gables(self, plan);
    return try_to_cover(self, plan) || (has_gables && try_to_cover(self, plan));
}
