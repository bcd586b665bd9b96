#include "history/river_course.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

#define BEYOND_EDGE_M 3.0 /* as far as the samples of a river reach */
#define RAPIDS_GRADE 0.15 /* at which it cuts down to what it must meet, beyond the fall of the ground */

/* Between two places on the ground, a bridge or a tunnel falls evenly. */
static void straighten_spans(const course *line) {
    course_node *nodes = line->nodes.items;
    for (size_t start = 0, end = 1; end < line->nodes.count; end++) {
        bool is_within = nodes[end - 1].stretch != STRETCH_ON_GROUND && nodes[end].stretch != STRETCH_ON_GROUND;
        if (is_within && !nodes[end].is_fixed && end + 1 < line->nodes.count) continue;
        double grade = (nodes[end].z - nodes[start].z) / (nodes[end].along - nodes[start].along);
        for (size_t i = start + 1; i < end; i++)
            nodes[i].z = nodes[start].z + grade * (nodes[i].along - nodes[start].along);
        start = end;
    }
}

void river_course_fit(river_course *self) {
    course_node *nodes = self->line.nodes.items;
    const river_bounds *bounds = self->bounds;
    size_t count = self->line.nodes.count;
    SCOPED_MEMORY double *drops = memory_alloc(count, sizeof *drops);
    double lowest = INFINITY, lowest_given = INFINITY, lowest_natural = bounds[0].natural;
    for (size_t i = 0; i < count; i++) {
        if (nodes[i].is_fixed) lowest = lowest_given = MIN(lowest_given, MIN(bounds[i].natural, bounds[i].cap));
        nodes[i].z = lowest = MIN(lowest, MIN(bounds[i].natural, bounds[i].cap));
        drops[i] = MAX(lowest_natural - bounds[i].natural, 0.0);
        lowest_natural = nodes[i].is_fixed ? lowest : MIN(lowest_natural, bounds[i].natural);
    }
    double floor = -INFINITY, floor_of_given = -INFINITY;
    for (size_t i = count; i-- > 0;) {
        if (bounds[i].floor < nodes[i].z + MOST_BACKWATER_M) {
            floor = MAX(floor, bounds[i].floor);
            if (bounds[i].lifts_given) floor_of_given = MAX(floor_of_given, bounds[i].floor);
        }
        if (nodes[i].is_fixed) {
            floor = nodes[i].z = MAX(nodes[i].z, floor_of_given);
            continue;
        }
        if (i + 1 < count) {
            double drop =
                (nodes[i + 1].is_fixed ? 0 : drops[i + 1]) + RAPIDS_GRADE * (nodes[i + 1].along - nodes[i].along);
            nodes[i].z = MIN(nodes[i].z, nodes[i + 1].z + MAX(drop, nodes[i].ground - nodes[i + 1].ground));
        }
        nodes[i].z = MAX(nodes[i].z, floor);
    }
    for (size_t i = 1; i < count; i++) nodes[i].z = MIN(nodes[i].z, nodes[i - 1].z);
    straighten_spans(&self->line);
    self->has_changed_bounds = false;
}

void river_course_pin_end(river_course *self, bool is_mouth, river_pin pin) {
    course_node *nodes = self->line.nodes.items;
    size_t end = is_mouth ? self->line.nodes.count - 1 : 0;
    double reach_m = pin.half_width_m > 0 ? pin.half_width_m + BEYOND_EDGE_M : 0;
    double entry_z = clamp(pin.entry_z, pin.z - MOST_BACKWATER_M, pin.z + MOST_BACKWATER_M);
    for (size_t i = end; i == end || (i < end && nodes[end].along - nodes[i + 1].along < reach_m); i--) {
        river_bounds *held = &self->bounds[i];
        double z = i == end ? MIN(pin.z, entry_z) : entry_z;
        self->has_changed_bounds |= z < held->cap || (pin.may_rise && z != held->floor);
        held->cap = MIN(held->cap, z);
        if (pin.may_rise) held->floor = z, held->lifts_given = true;
        nodes[i].is_exact = true;
    }
}

course_node river_course_place_before_mouth(const river_course *self, double back_m) {
    const course_node *first = self->line.nodes.items, *after = first + self->line.nodes.count - 1;
    double along = MAX(after->along - back_m, 0.0);
    while (after - 1 > first && after[-1].along > along) after--;
    double share = (after->along - along) / (after->along - after[-1].along);
    return (course_node){along, after->x + share * (after[-1].x - after->x),
                         .y = after->y + share * (after[-1].y - after->y)};
}
