#include "models/floor_plan.h"

#include "base/numbers.h"

#include <math.h>

#define STRAIGHT_M 0.12 /* a map's corners are rounded to a decimetre */

void floor_plan_free(floor_plan *self) {
    free(self->walls.items);
    *self = (floor_plan){0};
}

static double length_of(plan_point way) {
    return sqrt(plan_dot(way, way));
}

static plan_wall make_wall(plan_point from, plan_point to, size_t previous, size_t next) {
    plan_point run = plan_step(to, from, -1);
    double length_m = length_of(run);
    plan_point along = length_m > 0 ? (plan_point){run.x / length_m, run.y / length_m} : (plan_point){1, 0};
    return (plan_wall){from, to, along, {-along.y, along.x}, length_m, previous, next};
}

static double distance_to(const plan_wall *wall, plan_point place) {
    double along_m = clamp(plan_dot(wall->along, plan_step(place, wall->from, -1)), 0, wall->length_m);
    return length_of(plan_step(place, plan_step(wall->from, wall->along, along_m), -1));
}

/* No two neighbours go, so a fine curve cannot be flattened step by step. */
static size_t drop_straight_corners(plan_point *corners, size_t count) {
    size_t kept = 0;
    plan_point before = corners[count - 1], first = corners[0];
    bool may_drop = true, keeps_first = true;
    for (size_t i = 0; i < count; i++) {
        plan_wall chord = make_wall(before, i + 1 < count ? corners[i + 1] : first, 0, 0);
        bool drops = may_drop && (i + 1 < count || keeps_first) && count - (i - kept) > 4 &&
                     distance_to(&chord, corners[i]) < MIN(STRAIGHT_M, chord.length_m / 50);
        if (!drops) before = corners[kept++] = corners[i];
        keeps_first &= i || !drops;
        may_drop = !drops;
    }
    return kept;
}

void floor_plan_add_ring(floor_plan *self, plan_point *corners, size_t count) {
    if (count < 3) return;
    count = drop_straight_corners(corners, count);
    size_t first = self->walls.count;
    for (size_t i = 0; i < count; i++) {
        size_t next = (i + 1) % count;
        ARRAY_PUSH(&self->walls, make_wall(corners[i], corners[next], first + (i + count - 1) % count, first + next));
    }
}

static double x_at(const plan_wall *wall, double y) {
    return wall->from.x + (y - wall->from.y) / (wall->to.y - wall->from.y) * (wall->to.x - wall->from.x);
}

static bool spans(const plan_wall *wall, double y) {
    return (wall->from.y > y) != (wall->to.y > y);
}

static bool is_surrounded(const plan_wall *walls, size_t count, plan_point place) {
    bool is_odd = false;
    for (size_t i = 0; i < count; i++) is_odd ^= spans(&walls[i], place.y) && x_at(&walls[i], place.y) > place.x;
    return is_odd;
}

void floor_plan_complete(floor_plan *self) {
    plan_wall *walls = self->walls.items;
    for (size_t first = 0, end; first < self->walls.count; first = end) {
        end = MAX(walls[first].previous, walls[first].next) + 1;
        double twice_m2 = 0;
        for (size_t i = first; i < end; i++)
            twice_m2 += walls[i].from.x * walls[i].to.y - walls[i].to.x * walls[i].from.y;
        bool is_yard = is_surrounded(walls, first, walls[first].from) !=
                       is_surrounded(walls + end, self->walls.count - end, walls[first].from);
        self->area_m2 += fabs(twice_m2) / (is_yard ? -2 : 2);
        for (size_t i = first; (twice_m2 < 0) != is_yard && i < end; i++)
            walls[i] = make_wall(walls[i].to, walls[i].from, walls[i].next, walls[i].previous);
    }
}

bool floor_plan_holds(const floor_plan *self, plan_point place) {
    return is_surrounded(self->walls.items, self->walls.count, place);
}

bool floor_plan_is_near(const floor_plan *self, plan_point place, double clearance_m) {
    for (size_t i = 0; i < self->walls.count; i++) {
        if (distance_to(&self->walls.items[i], place) < clearance_m) return true;
    }
    return floor_plan_holds(self, place);
}

/* The wall that a line due east from `place` meets first, of those that the inside ends at. */
static const plan_wall *find_eastern(const floor_plan *self, plan_point place) {
    const plan_wall *nearest = NULL;
    for (const plan_wall *each = self->walls.items; each < self->walls.items + self->walls.count; each++) {
        if (each->to.y <= each->from.y || !spans(each, place.y) || x_at(each, place.y) < place.x) continue;
        if (!nearest || x_at(each, place.y) < x_at(nearest, place.y)) nearest = each;
    }
    return nearest;
}

/* The next corner north of `y` between two walls, where their trapezoid ends. */
static double find_top(const floor_plan *self, const plan_wall *west, const plan_wall *east, double y) {
    double top = MIN(west->from.y, east->to.y);
    for (size_t i = 0; i < self->walls.count; i++) {
        plan_point corner = self->walls.items[i].from;
        if (corner.y > y && corner.y < top && corner.x > x_at(west, corner.y) && corner.x < x_at(east, corner.y))
            top = corner.y;
    }
    return top;
}

void floor_plan_cover(const floor_plan *self, void (*visit)(void *context, const plan_point corners[4]),
                      void *context) {
    const double hair_m = 1e-7;
    size_t steps_left = 4 * self->walls.count; /* twice what rings that do not cross can need */
    for (const plan_wall *west = self->walls.items; west < self->walls.items + self->walls.count; west++) {
        for (double y = west->to.y; y + hair_m < west->from.y && steps_left; steps_left--) {
            const plan_wall *east = find_eastern(self, (plan_point){x_at(west, y + hair_m), y + hair_m});
            if (!east) break;
            double top = find_top(self, west, east, y + hair_m);
            const plan_point corners[] = {
                {x_at(west, y), y}, {x_at(east, y), y}, {x_at(east, top), top}, {x_at(west, top), top}};
            visit(context, corners);
            y = top;
        }
    }
}
