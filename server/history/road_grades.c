#include "history/road_grades.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

#define SHORTEST_M 0.5 /* on a shorter stretch, the rounding of heights alone may pass the grade */
enum { SAMPLES_PER_STEP = 24 };

static double trace_length_m(const course *road, size_t stretch, station_list *stations) {
    spline_trace_flat(&road->curve, stretch, stations);
    return stations->items[stations->count - 1].along;
}

steep_part road_grades_measure(const course *road, size_t stretch, station_list *stations) {
    steep_part found = {0};
    double length_m = trace_length_m(road, stretch, stations), most = 1.01 * road->max_grade + 0.0005;
    height_step_list heights = {0};
    if (length_m > SHORTEST_M) spline_list_height_steps(&road->curve, stretch, length_m, &heights);
    for (size_t n = 0; n < heights.count; n++) {
        const height_step *step = &heights.items[n];
        if (fabs(step->grade) + fabs(2 * step->square) + fabs(3 * step->cube) <= most) continue;
        for (int i = 0; i <= SAMPLES_PER_STEP; i++) {
            double t = (double)i / SAMPLES_PER_STEP,
                   grade = fabs(step->grade + t * (2 * step->square + 3 * t * step->cube));
            if (grade <= most) continue;
            found.length_m += step->length_m / (SAMPLES_PER_STEP + 1);
            if (grade > found.grade) found.grade = grade, found.along = step->start_m + t * step->length_m;
        }
    }
    free(heights.items);
    return found;
}

static bool can_be_eased(const course *road, size_t stretch, station_list *stations) {
    const control_point *ends = &road->curve.points.items[stretch];
    return road->marks[stretch] == STRETCH_TOUCHED && road_grades_measure(road, stretch, stations).grade > 0 &&
           fabs(ends[1].z - ends[0].z) <= road->max_grade * stations->items[stations->count - 1].along;
}

bool road_grades_reopen(course *road) {
    SCOPED(station_list) stations = {0};
    size_t count = spline_stretch_count(&road->curve), first = count, end = 0;
    SCOPED_MEMORY bool *open = memory_alloc(count, sizeof *open);
    for (size_t i = 0; road->may_ease && i < count; i++) {
        open[i] = can_be_eased(road, i, &stations);
        if (open[i]) first = MIN(first, i), end = i + 1;
    }
    if (!end) return false;
    first -= first > 0, end += end < count;
    free(road->stretches);
    road->first_stretch = first, road->stretch_count = end - first, road->nodes.count = 0;
    road->stretches = memory_alloc(end - first + 1, sizeof *road->stretches);
    for (course_stretch *each = road->stretches; first < end; first++, each++) {
        each->is_open = open[first];
        each->length_m = trace_length_m(road, first, &stations);
        each[1].start_m = each->start_m + each->length_m;
        if (!open[first]) continue;
        road->marks[first] = STRETCH_EASED;
        if (first > 0) road->marks[first - 1] = MAX(road->marks[first - 1], STRETCH_TOUCHED);
        if (first + 1 < count) road->marks[first + 1] = MAX(road->marks[first + 1], STRETCH_TOUCHED);
    }
    return true;
}

void road_grades_hold(course *road) {
    SCOPED(station_list) stations = {0};
    for (size_t i = 0; i < road->stretch_count; i++) {
        const course_stretch *each = &road->stretches[i];
        spline_trace(&road->curve, road->first_stretch + i, &stations);
        for (size_t n = each->first_node; n <= each[1].first_node; n++) {
            course_node *node = &road->nodes.items[n];
            node->ground = station_list_at(&stations, node->along - each->start_m).z;
            node->is_deck = false;
        }
    }
}
