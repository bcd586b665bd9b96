/* A building's outline as walls that each have the inside on their left. Metres count from any nearby origin. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

typedef struct plan_point {
    double x, y;
} plan_point;

typedef struct plan_wall {
    plan_point from, to;
    plan_point along, inward; /* of length 1 */
    double length_m;
    size_t previous, next; /* in its ring */
} plan_wall;

/* Starts as {0}. Inside is what an odd number of rings surround. */
typedef struct floor_plan {
    ARRAY_OF(plan_wall) walls;
    double area_m2;
} floor_plan;

void floor_plan_free(floor_plan *self);

/* Either way round. It drops the corners that lie on a straight wall, and may overwrite `corners`. */
void floor_plan_add_ring(floor_plan *self, plan_point *corners, size_t count);

/* Call it after the last ring. */
void floor_plan_complete(floor_plan *self);

bool floor_plan_holds(const floor_plan *self, plan_point place);

/* Whether a place is inside, or nearer to a wall than `clearance_m`. */
bool floor_plan_is_near(const floor_plan *self, plan_point place, double clearance_m);

/* Visits trapezoids that cover the inside once. Their corners go anticlockwise. */
void floor_plan_cover(const floor_plan *self, void (*visit)(void *context, const plan_point corners[4]), void *context);

static inline plan_point plan_step(plan_point from, plan_point way, double metres) {
    return (plan_point){from.x + way.x * metres, from.y + way.y * metres};
}

static inline double plan_dot(plan_point a, plan_point b) {
    return a.x * b.x + a.y * b.y;
}

/* How far a place lies on the inner side of a wall's line. */
static inline double plan_depth(const plan_wall *wall, plan_point place) {
    return plan_dot(wall->inward, plan_step(place, wall->from, -1));
}
