/* The part of course.h that goes from a curve to nodes, and back. */
#include "history/course.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

#define NODES_APART_M 0.05
#define TOLERANCE_M 0.05
#define EXACT_TOLERANCE_M 0.005
#define GRADE_SHARE 0.98 /* leaves room for rounding, and for the curve between the nodes */

typedef struct node_layer {
    course *laid;
    drape_ground *ground;
    const course_stretch *stretch;
    const control_point *ends;
    station_list stations;
} node_layer;

/* A `z` of NaN leaves it free. */
static void add_node(node_layer *self, double along, double z) {
    station place = station_list_at(&self->stations, along);
    bool is_open =
        self->stretch->is_open || (along == 0 && self->stretch > self->laid->stretches && self->stretch[-1].is_open);
    ARRAY_PUSH(&self->laid->nodes, (course_node){self->stretch->start_m + along, place.x, place.y,
                                                 is_open ? drape_ground_m(self->ground, place.x, place.y) : z, z,
                                                 GRADE_SHARE * self->laid->max_grade, self->ends->stretch,
                                                 .is_fixed = !isnan(z), .water = -INFINITY, .lowest = -INFINITY});
}

static double inner_height(const node_layer *self, double along) {
    return self->stretch->is_open ? (double)NAN : station_list_at(&self->stations, along).z;
}

void course_lay_nodes(course *self, drape_ground *ground, double step_m, const double *extra, size_t extra_count) {
    node_layer laying = {self, ground, .stretch = NULL};
    for (size_t i = 0, next_extra = 0; i < self->stretch_count; i++) {
        course_stretch *each = &self->stretches[i];
        laying.stretch = each, laying.ends = &self->curve.points.items[self->first_stretch + i];
        (each->is_open ? spline_trace_flat : spline_trace)(&self->curve, self->first_stretch + i, &laying.stations);
        each->first_node = self->nodes.count;
        each->most_steps = (size_t)ceil(each->length_m / step_m);
        for (size_t step = 0; step < each->most_steps; step++) {
            double along = each->length_m * (double)step / (double)each->most_steps;
            double end_m = each->length_m * (double)(step + 1) / (double)each->most_steps;
            add_node(&laying, along, step ? inner_height(&laying, along) : laying.ends->z);
            for (; next_extra < extra_count && extra[next_extra] - each->start_m < end_m - NODES_APART_M;
                 next_extra++) {
                if (extra[next_extra] - each->start_m < along + NODES_APART_M) continue;
                along = extra[next_extra] - each->start_m;
                add_node(&laying, along, inner_height(&laying, along));
            }
        }
        each[1].first_node = self->nodes.count;
        if (i + 1 == self->stretch_count) add_node(&laying, each->length_m, laying.ends[1].z);
    }
    station_list_free(&laying.stations);
}

/* The last node that is not past `along`, and never the very last. */
static course_node *node_before(const course *self, double along) {
    size_t low = 0, high = self->nodes.count - 1;
    while (high - low > 1) *(self->nodes.items[(low + high) / 2].along <= along ? &low : &high) = (low + high) / 2;
    return &self->nodes.items[low];
}

course_node *course_nearest_node(const course *self, double along) {
    course_node *before = node_before(self, along);
    return before + (along - before->along > before[1].along - along);
}

double course_round_z(double z, double step_m, double max_grade) {
    double per_metre = step_m >= 4 && step_m * max_grade >= 0.6 ? 100 : 1000;
    return round(clamp(z, -HEIGHT_MAX_MM / 1000.0, HEIGHT_MAX_MM / 1000.0) * per_metre) / per_metre + 0.0;
}

static void settle_points(course *self) {
    for (size_t i = 0; i <= self->stretch_count; i++) {
        const course_node *node = &self->nodes.items[self->stretches[i].first_node];
        double step_m = MIN(i ? node->along - node[-1].along : INFINITY,
                            i < self->stretch_count ? node[1].along - node->along : INFINITY);
        self->curve.points.items[self->first_stretch + i].z =
            node->is_fixed ? node->z : course_round_z(node->z, step_m, self->max_grade);
    }
}

static void append_rises(const course *self, size_t index, spline *out) {
    const course_stretch *stretch = &self->stretches[index];
    const control_point *ends = &self->curve.points.items[self->first_stretch + index];
    for (size_t step = 1; step < stretch->steps; step++) {
        double share = (double)step / (double)stretch->steps, along = stretch->start_m + share * stretch->length_m;
        const course_node *node = node_before(self, along);
        double z = node->z + (node[1].z - node->z) * (along - node->along) / (node[1].along - node->along);
        ARRAY_PUSH(&out->rises, course_round_z(z - ends[0].z - share * (ends[1].z - ends[0].z),
                                               stretch->length_m / (double)stretch->steps, self->max_grade));
    }
}

static void write_rises(course *self) {
    spline *curve = &self->curve, written = {.first_rise = memory_alloc(curve->points.count, sizeof(uint32_t))};
    for (size_t stretch = 0; stretch < spline_stretch_count(curve); stretch++) {
        size_t index = stretch - self->first_stretch, count;
        const double *kept = spline_rises(curve, stretch, &count);
        if (stretch >= self->first_stretch && index < self->stretch_count && self->stretches[index].is_open)
            append_rises(self, index, &written);
        else
            for (size_t i = 0; i < count; i++) ARRAY_PUSH(&written.rises, kept[i]);
        written.first_rise[stretch + 1] = (uint32_t)written.rises.count;
    }
    free(curve->first_rise);
    free(curve->rises.items);
    curve->first_rise = written.first_rise, curve->rises = written.rises;
}

static bool meets_nodes(const course *self, const course_stretch *stretch, const height_step_list *heights) {
    const height_step *step = heights->items, *last = step + heights->count - 1;
    for (const course_node *node = self->nodes.items + stretch->first_node + 1;
         node < self->nodes.items + stretch[1].first_node; node++) {
        double along = node->along - stretch->start_m;
        while (step < last && step[1].start_m <= along) step++;
        if (fabs(height_step_z(step, along) - node->z) > (node->is_exact ? EXACT_TOLERANCE_M : TOLERANCE_M))
            return false;
    }
    return true;
}

/* Its grade is a parabola, so the steepest place is the vertex or an end. `along` stays a little inside the step. */
static double find_steepest(const height_step *step, double *along) {
    const double shares[] = {0, 1, step->cube != 0 ? clamp(-step->square / (3 * step->cube), 0, 1) : 0};
    double steepest = -1;
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        double grade = fabs(step->grade + shares[i] * (2 * step->square + 3 * shares[i] * step->cube));
        if (grade > steepest) steepest = grade, *along = step->start_m + clamp(shares[i], 0.01, 0.99) * step->length_m;
    }
    return steepest;
}

/* Where the nodes themselves are too steep, the curve is allowed a tenth more. */
static bool keeps_grade(course *self, const course_stretch *stretch, const height_step_list *heights,
                        bool may_tighten) {
    bool keeps = true;
    for (const height_step *each = heights->items; each < heights->items + heights->count; each++) {
        double along = 0, grade = find_steepest(each, &along);
        if (grade <= self->max_grade) continue;
        course_node *node = node_before(self, stretch->start_m + along);
        double own = fabs(node[1].z - node->z) / (node[1].along - node->along);
        if (own > self->max_grade && grade < 1.1 * own) continue;
        keeps = false;
        if (may_tighten && own <= self->max_grade)
            node->most_grade = MIN(node->most_grade, 0.99 * own * self->max_grade / grade);
    }
    return keeps;
}

static bool refine(course_stretch *stretch) {
    if (!stretch->is_open || stretch->steps == stretch->most_steps) return false;
    stretch->steps = MIN(2 * stretch->steps, stretch->most_steps);
    return true;
}

bool course_settle(course *self) {
    if (!self->stretch_count) return true;
    settle_points(self);
    height_step_list heights = {0};
    SCOPED_MEMORY int *due_rounds = memory_alloc(self->stretch_count + 4, sizeof(int)); /* from two stretches ahead */
    for (size_t i = 0; i < self->stretch_count; i++) self->stretches[i].steps = 1;
    bool is_settled = true;
    for (int round = 0, last_round = 0; round <= last_round; round++) {
        write_rises(self);
        for (size_t i = 0; i < self->stretch_count; i++) {
            course_stretch *each = &self->stretches[i];
            if (!each->is_open || due_rounds[i + 2] != round) continue;
            spline_list_height_steps(&self->curve, self->first_stretch + i, each->length_m, &heights);
            bool is_gentle = keeps_grade(self, each, &heights, false);
            if (is_gentle && meets_nodes(self, each, &heights)) continue;
            if (refine(each) || (!is_gentle && (refine(each + 1) || (i && refine(each - 1))))) {
                for (size_t near = i; near <= i + 4; near++) due_rounds[near] = round + 1;
                last_round = round + 1;
            } else {
                is_settled &= keeps_grade(self, each, &heights, true);
            }
        }
    }
    free(heights.items);
    return is_settled;
}

void course_store(const course *self) {
    if (self->has_new_z) object_set_points(self->draped, "points", &self->curve.points);
    SCOPED(buffer) text = {0};
    spline_write_profile(&self->curve, &text);
    if (text.size)
        object_set_field(self->draped, "profile", buffer_text(&text));
    else
        object_remove_field(self->draped, "profile");
}
