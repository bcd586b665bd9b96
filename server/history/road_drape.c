#include "history/road_drape.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "history/grade_fit.h"
#include "history/road_grades.h"
#include "history/road_headroom.h"
#include "history/road_junctions.h"
#include "history/road_remarks.h"

#include <math.h>

#define STEP_M 6.0
enum {
    MAX_NODES = 4000000 /* more road than this many steps gets longer ones */,
    MAX_EASINGS = 4,
    MAX_LIFTS = 12,
    MAX_STIFFENINGS = 6,
    MAX_TIGHTENINGS = 4
};

typedef struct course_list {
    course *items;
    size_t count, capacity;
} course_list;

static void course_list_free(course_list *self) {
    for (size_t i = 0; i < self->count; i++) course_free(&self->items[i]);
    free(self->items);
}

static int compare_spots(const void *a, const void *b) {
    const road_spot *first = a, *second = b;
    if (first->on != second->on) return first->on < second->on ? -1 : 1;
    return (first->along > second->along) - (first->along < second->along);
}

static void lay_nodes(course_list *courses, drape_ground *ground, const road_meetings *meetings, double step_m) {
    ARRAY_OF(road_spot) spots = {0};
    for (size_t i = 0; i < 2 * meetings->count; i++) {
        if (meetings->items[i / 2].spots[i % 2].on) ARRAY_PUSH(&spots, meetings->items[i / 2].spots[i % 2]);
    }
    if (spots.count) qsort(spots.items, spots.count, sizeof *spots.items, compare_spots);
    SCOPED_MEMORY double *distances = memory_alloc(spots.count + 1, sizeof *distances);
    size_t next = 0;
    for (course *each = courses->items; each < courses->items + courses->count; each++) {
        size_t count = 0;
        while (next < spots.count && spots.items[next].on == each) distances[count++] = spots.items[next++].along;
        course_lay_nodes(each, ground, step_m, distances, count);
    }
    free(spots.items);
}

static bool meets_another_course(const road_meetings *meetings) {
    for (size_t i = 0; i < meetings->count; i++) {
        if (meetings->items[i].spots[1].on) return true;
    }
    return false;
}

static void fit_above_water(course *road) {
    int lifts = 0;
    do grade_fit_nodes(road->nodes.items, road->nodes.count);
    while (lifts++ < MAX_LIFTS && road_headroom_lift(road));
}

static void fit(course_list *courses, const road_meetings *meetings) {
    road_junctions_meet_world(meetings);
    if (meets_another_course(meetings)) {
        for (size_t i = 0; i < courses->count; i++) fit_above_water(&courses->items[i]);
        road_junctions_join(courses->items, courses->count, meetings);
    }
    for (course *each = courses->items; each < courses->items + courses->count; each++) {
        int stiffenings = 0, tightenings = 0;
        do fit_above_water(each);
        while ((stiffenings++ < MAX_STIFFENINGS && grade_fit_stiffen(each->nodes.items, each->nodes.count)) ||
               (!course_settle(each) && tightenings++ < MAX_TIGHTENINGS));
    }
}

static status begin_courses(const drape_targets *targets, course_list *out, double *length_m, buffer *notes,
                            fault *why) {
    for (const drape_target *each = targets->items; each < targets->items + targets->count; each++) {
        course begun;
        double percent = object_number(each->draped, "maxGrade");
        if (course_begin(&begun, *each, percent / 100)) {
            ARRAY_PUSH(out, begun);
            *length_m += begun.stretches[begun.stretch_count].start_m;
        } else if (targets->count == 1 && each->before && percent != object_number(each->before, "maxGrade")) {
            object_label name = object_get_label(each->draped);
            buffer_print(notes,
                         "%s keeps its heights, since not all are those that draping would give; `drape %s` forgets "
                         "them, and fits it to the new maxGrade\n",
                         name.text, name.text);
        }
        if (*length_m > WORLD_MAX_SPLINE_KM * 1000.0)
            return FAIL(why, STATUS_LIMIT, "a world may have %d km of roads and rivers", WORLD_MAX_SPLINE_KM);
    }
    return STATUS_OK;
}

/* Rounds off the stretches beside an edit that it has made too steep. Their points stay as they are. */
static status ease(course_list *one, drape_ground *ground, fault *why) {
    for (int round = 0; round < MAX_EASINGS && road_grades_reopen(one->items); round++) {
        SCOPED(road_meetings) meetings = {0};
        TRY(road_meetings_find(one->items, 1, layer_stack_splines(ground->at->now.stack), &meetings, why));
        double length_m = one->items->stretches[one->items->stretch_count].start_m;
        lay_nodes(one, ground, &meetings, MAX(STEP_M, length_m / MAX_NODES));
        road_headroom_survey(ground, one->items, 1);
        road_grades_hold(one->items);
        fit(one, &meetings);
    }
    return STATUS_OK;
}

status road_drape_all(drape_ground *ground, const drape_targets *targets, buffer *notes, fault *why) {
    SCOPED(course_list) courses = {0};
    SCOPED(road_meetings) meetings = {0};
    double length_m = 0;
    TRY(begin_courses(targets, &courses, &length_m, notes, why));
    bool has_work = false, is_one_new_road = targets->count == 1 && !targets->items->before;
    for (const course *each = courses.items; each && each < courses.items + courses.count; each++) {
        for (size_t i = 0; i < each->stretch_count; i++) has_work |= each->stretches[i].is_open;
    }
    if (has_work || is_one_new_road) { /* which may miss another road by its given heights */
        const spline_set *others = layer_stack_splines(ground->at->now.stack);
        status found = road_meetings_find(courses.items, courses.count, others, &meetings, why);
        if (has_work) TRY(found);
        lay_nodes(&courses, ground, &meetings, MAX(STEP_M, length_m / MAX_NODES));
        road_headroom_survey(ground, courses.items, courses.count);
        fit(&courses, &meetings);
        road_remarks_write(courses.items, courses.count, &meetings, notes);
    }
    if (courses.count == 1) TRY(ease(&courses, ground, why));
    road_remarks_write_grades(courses.items, courses.count, notes);
    for (size_t i = 0; i < courses.count; i++) course_store(&courses.items[i]);
    return STATUS_OK;
}
