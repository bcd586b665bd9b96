/* The junctions and fixed nodes make a graph, whose links bound the differences in height. The nearest heights within
 * those bounds are found by projecting on one link after the other (Hildreth, 1957). */
#include "history/road_junctions.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "history/grade_fit.h"

#include <math.h>

#define ROOM_SHARE 0.98   /* leaves a road some way to round off its ends */
#define INFLUENCE_M 100.0 /* of a road, as far as it counts for a junction's height */
#define DECK_WEIGHT 20.0  /* other roads give way to a bridge, which makes no cut and so would be buried */
#define CLOSE_ENOUGH_M 0.0005
enum { MAX_PROJECTIONS = 100000000, MAX_SWEEPS = 20000 };

typedef struct junction {
    struct junction *merged_into;
    double z, weight, shortest_step_m, max_grade;
    bool is_fixed;
} junction;

typedef struct link {
    junction *from, *to;
    double room, force;
} link;

typedef struct network {
    map by_node;
    ARRAY_OF(link) links;
} network;

void road_junctions_meet_world(const road_meetings *meetings) {
    for (const road_meeting *each = meetings->items; each && each < meetings->items + meetings->count; each++) {
        course_node *node = course_nearest_node(each->spots[0].on, each->spots[0].along);
        if (each->spots[1].on || node->is_fixed) continue;
        node->z = course_round_z(each->spots[1].z, 0, 0);
        node->is_fixed = node->is_exact = true;
    }
}

static junction *junction_of(network *self, const course_node *node) {
    junction *found = map_get_or_add(&self->by_node, (uintptr_t)node, sizeof *found);
    for (; found->merged_into; found = found->merged_into) {
        if (found->merged_into->merged_into) found->merged_into = found->merged_into->merged_into;
    }
    return found;
}

static void add_height(junction *self, const course *on, const course_node *node, double weight) {
    const course_node *first = on->nodes.items, *last = first + on->nodes.count - 1;
    double step_m = MIN(node > first ? node->along - node[-1].along : INFINITY,
                        node < last ? node[1].along - node->along : INFINITY);
    self->shortest_step_m = self->weight > 0 ? MIN(self->shortest_step_m, step_m) : step_m;
    self->max_grade = self->weight > 0 ? MIN(self->max_grade, on->max_grade) : on->max_grade;
    if (node->is_deck) weight *= DECK_WEIGHT;
    self->weight += weight;
    if (!self->is_fixed) self->z = node->is_fixed ? node->z : self->z + (node->z - self->z) * weight / self->weight;
    self->is_fixed |= node->is_fixed;
}

static void add_course(network *self, const course *added) {
    const course_node *nodes = added->nodes.items, *last = NULL;
    double room = 0, weight = 0;
    for (size_t i = 0; i < added->nodes.count; i++) {
        const course_node *node = &nodes[i];
        weight += grade_fit_weight(nodes, added->nodes.count, i);
        bool is_junction = node->is_fixed || map_get(&self->by_node, (uintptr_t)node);
        if (last && (is_junction || i + 1 == added->nodes.count))
            add_height(junction_of(self, last), added, last, 0.1 + MIN(weight / 2, INFLUENCE_M));
        if (is_junction) {
            add_height(junction_of(self, node), added, node, 0.1 + MIN(weight / 2, INFLUENCE_M));
            if (last)
                ARRAY_PUSH(&self->links,
                           (link){junction_of(self, last), junction_of(self, node), ROOM_SHARE * room, 0});
            last = node, room = weight = 0;
        }
        if (i + 1 < added->nodes.count) room += node->most_grade * (node[1].along - node->along);
    }
}

/* Returns how far it moved them apart or together. */
static double project(link *self) {
    double from_yield = self->from->is_fixed ? 0 : 1 / self->from->weight,
           to_yield = self->to->is_fixed ? 0 : 1 / self->to->weight;
    double yield = from_yield + to_yield, rise = self->to->z - self->from->z;
    if (yield == 0 || self->from == self->to || (self->force == 0 && fabs(rise) <= self->room)) return 0;
    double released = rise + self->force * yield;
    double added = (released - clamp(released, -self->room, self->room)) / yield - self->force;
    self->force = fabs(released) <= self->room ? 0 : self->force + added;
    self->from->z += added * from_yield, self->to->z -= added * to_yield;
    return fabs(added * yield);
}

/* The projections may stop short, and between fixed heights there may be no way at all. Then the steepest links share
 * the excess by their lengths. */
static void spread_excess(network *self, size_t sweeps) {
    for (size_t i = 0; i < self->links.count; i++) self->links.items[i].force = 0;
    for (double moved = INFINITY; sweeps-- && moved > CLOSE_ENOUGH_M;) {
        moved = 0;
        for (link *each = self->links.items; each && each < self->links.items + self->links.count; each++) {
            double step = project(each);
            if (step > CLOSE_ENOUGH_M) each->room *= 1.0005;
            each->force = 0, moved = MAX(moved, step);
        }
    }
}

void road_junctions_join(course *courses, size_t count, const road_meetings *meetings) {
    network self = {0};
    for (const road_meeting *each = meetings->items; each && each < meetings->items + meetings->count; each++) {
        if (!each->spots[1].on) continue;
        junction *one = junction_of(&self, course_nearest_node(each->spots[0].on, each->spots[0].along));
        junction *other = junction_of(&self, course_nearest_node(each->spots[1].on, each->spots[1].along));
        if (one != other) one->merged_into = other;
    }
    if (!self.by_node.count) return;
    for (size_t i = 0; i < count; i++) add_course(&self, &courses[i]);
    size_t sweeps = MIN(MAX_PROJECTIONS / (self.links.count + 1) + 1, (size_t)MAX_SWEEPS);
    double moved = INFINITY;
    for (size_t sweep = 0; sweep < sweeps && moved > CLOSE_ENOUGH_M; sweep++) {
        moved = 0;
        for (size_t i = 0; i < self.links.count; i++) moved = fmax(moved, project(&self.links.items[i]));
    }
    spread_excess(&self, sweeps);
    for (course *each = courses; each < courses + count; each++) {
        for (course_node *node = each->nodes.items; node < each->nodes.items + each->nodes.count; node++) {
            if (node->is_fixed || !map_get(&self.by_node, (uintptr_t)node)) continue;
            const junction *met = junction_of(&self, node);
            node->z = met->is_fixed ? met->z : course_round_z(met->z, met->shortest_step_m, met->max_grade);
            node->is_fixed = node->is_exact = true;
        }
    }
    map_free(&self.by_node, free);
    free(self.links.items);
}
