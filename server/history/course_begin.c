/* The part of course.h that compares a curve with what it was, and finds what is to be draped. */
#include "history/course.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

#define NONE SIZE_MAX
#define LOOSE_M 40.0 /* so far around a change, kept heights give way to a smooth profile */
#define KEPT_GRADE_SHARE 0.985
#define FULL_GRADE_SHARE 0.97

typedef struct point_state {
    size_t old; /* the point that lay at its place, or NONE */
    bool is_changed, is_kept, is_missing;
} point_state;

typedef struct comparison {
    spline *now, before;
    double max_grade;
    point_state *states;
    bool *open; /* for each stretch */
    station_list stations;
} comparison;

static void comparison_free(comparison *self) {
    spline_free(&self->before);
    free(self->states);
    free(self->open);
    station_list_free(&self->stations);
}

static uint64_t place_key(const control_point *point) {
    return (uint64_t)(uint32_t)round_to_int32(point->x * 1000) << 32 | (uint32_t)round_to_int32(point->y * 1000);
}

static void match_places(comparison *self) {
    control_point *now = self->now->points.items, *old = self->before.points.items;
    size_t first = 0, end = self->now->points.count, old_end = self->before.points.count;
    for (; first < MIN(end, old_end) && control_point_same_place(&now[first], &old[first]); first++)
        self->states[first].old = first;
    while (first < MIN(end, old_end) && control_point_same_place(&now[end - 1], &old[old_end - 1]))
        self->states[--end].old = --old_end;
    map by_place = {.salt = (uintptr_t)self};
    for (size_t i = first; i < old_end; i++) map_put(&by_place, place_key(&old[i]), &old[i]);
    for (size_t i = first; i < end; i++) {
        const control_point *twin = map_remove(&by_place, place_key(&now[i]));
        self->states[i].old = twin && control_point_same_place(twin, &now[i]) ? (size_t)(twin - old) : NONE;
    }
    map_free(&by_place, NULL);
}

/* Whether the point and the next followed each other before too. */
static bool is_old_stretch(const comparison *self, size_t stretch) {
    return self->states[stretch].old != NONE && self->states[stretch + 1].old == self->states[stretch].old + 1;
}

/* Returns whether anything differs, other than that heights are missing. */
static bool find_changes(comparison *self) {
    const point_list *points = &self->now->points;
    bool differs = points->count != self->before.points.count;
    for (size_t i = 0; i < points->count; i++) {
        point_state *state = &self->states[i];
        const control_point *now = &points->items[i],
                            *old = state->old == NONE ? NULL : &self->before.points.items[state->old];
        state->is_missing = isnan(now->z);
        state->is_changed |= !old || (!state->is_missing && now->z != old->z);
        if (old && i + 1 < points->count && now->stretch != old->stretch)
            state->is_changed = state[1].is_changed = true;
        differs |= state->is_changed || state->old != i ||
                   (now->width != old->width && !(isnan(now->width) && isnan(old->width)));
    }
    return differs;
}

static double length_of(comparison *self, size_t stretch) {
    spline_trace_flat(self->now, stretch, &self->stations);
    return self->stations.items[self->stations.count - 1].along;
}

static bool let_go(comparison *self, size_t point) {
    if (!self->states[point].is_kept) return false;
    self->states[point].is_kept = false;
    self->now->points.items[point].z = NAN;
    return true;
}

static bool is_new_stretch(const comparison *self, size_t stretch) {
    return !is_old_stretch(self, stretch) || self->states[stretch].is_changed || self->states[stretch + 1].is_changed;
}

static void loosen_near_changes(comparison *self) {
    const control_point *points = self->now->points.items;
    size_t count = spline_stretch_count(self->now);
    for (int backwards = 0; backwards < 2; backwards++) {
        double since_m = INFINITY;
        for (size_t n = 0; n < count; n++) {
            size_t stretch = backwards ? count - 1 - n : n, reached = backwards ? stretch : stretch + 1;
            if (is_new_stretch(self, stretch)) since_m = 0;
            if (since_m >= LOOSE_M) continue;
            since_m +=
                fabs(points[stretch + 1].x - points[stretch].x) + fabs(points[stretch + 1].y - points[stretch].y);
            if (since_m < LOOSE_M) let_go(self, reached);
        }
    }
}

/* Lets kept heights go, outwards from a new stretch, until those that are left can be joined within the grade. Returns
 * the last point that this has looked at. */
static size_t loosen_for_grade(comparison *self, size_t stretch) {
    const control_point *points = self->now->points.items;
    size_t low = stretch, high = stretch + 1, last = self->now->points.count - 1;
    double length_m = length_of(self, stretch);
    for (;;) {
        while (low > 0 && isnan(points[low].z)) length_m += length_of(self, --low);
        while (high < last && isnan(points[high].z)) length_m += length_of(self, high++);
        if (!(fabs(points[high].z - points[low].z) > KEPT_GRADE_SHARE * self->max_grade * length_m)) return high;
        bool has_low_gone = let_go(self, low);
        if (!let_go(self, high) && !has_low_gone) return high;
    }
}

static void keep_heights(comparison *self) {
    point_list *points = &self->now->points;
    for (size_t i = 0; i < points->count; i++) {
        point_state *state = &self->states[i];
        state->is_kept = state->is_missing && !state->is_changed;
        if (state->is_kept) points->items[i].z = self->before.points.items[state->old].z;
    }
    loosen_near_changes(self);
    for (size_t stretch = 0; stretch + 1 < points->count;)
        stretch = is_new_stretch(self, stretch) ? loosen_for_grade(self, stretch) : stretch + 1;
}

static bool had_full_grade(comparison *self, size_t old_stretch) {
    const control_point *ends = &self->before.points.items[old_stretch];
    spline_trace_flat(&self->before, old_stretch, &self->stations);
    double grade = fabs(ends[1].z - ends[0].z) / self->stations.items[self->stations.count - 1].along;
    return grade >= FULL_GRADE_SHARE * self->max_grade && grade <= self->max_grade;
}

/* Whether it is new, or bends towards a new neighbour. */
static bool is_reshaped(const comparison *self, size_t stretch) {
    const point_state *states = &self->states[stretch];
    bool has_new_start = stretch ? !is_old_stretch(self, stretch - 1) : states[0].old != 0;
    bool has_new_end = stretch + 2 < self->now->points.count ? !is_old_stretch(self, stretch + 1)
                                                             : states[1].old + 1 != self->before.points.count;
    return has_new_start || has_new_end || is_new_stretch(self, stretch);
}

/* Between two given heights, a stretch follows the ground only if the way between those very points did before. A climb
 * at the full grade stores no rises, but counts too: it has no room to wander, and a new crest at its end would make it
 * too steep unless the two are fitted together. */
static bool is_open(comparison *self, size_t stretch) {
    const control_point *ends = &self->now->points.items[stretch];
    const point_state *states = &self->states[stretch];
    if (isnan(ends[0].z) || isnan(ends[1].z)) return true;
    if (!self->before.points.count || !is_reshaped(self, stretch)) return false;
    if (states[0].is_missing || states[1].is_missing) return true;
    const uint32_t *first_rise = self->before.first_rise;
    if (states[0].is_changed || states[1].is_changed) return false;
    return (first_rise && first_rise[states[0].old] != first_rise[states[1].old]) ||
           (is_old_stretch(self, stretch) && had_full_grade(self, states[0].old));
}

/* `has_own` is for a profile that came with the points. */
static void gather_rises(comparison *self, bool has_own) {
    spline *now = self->now, gathered = {.first_rise = memory_alloc(now->points.count, sizeof(uint32_t))};
    for (size_t stretch = 0; stretch < spline_stretch_count(now); stretch++) {
        const point_state *states = &self->states[stretch];
        size_t count = 0;
        const double *rises = NULL;
        if (has_own && !states[0].is_missing && !states[1].is_missing)
            rises = spline_rises(now, stretch, &count);
        else if (!is_new_stretch(self, stretch))
            rises = spline_rises(&self->before, states[0].old, &count);
        for (size_t i = 0; i < count && !self->open[stretch]; i++) ARRAY_PUSH(&gathered.rises, rises[i]);
        gathered.first_rise[stretch + 1] = (uint32_t)gathered.rises.count;
    }
    free(now->first_rise);
    free(now->rises.items);
    now->first_rise = gathered.first_rise, now->rises = gathered.rises;
}

static void choose_stretches(course *self, comparison *compared) {
    size_t count = spline_stretch_count(&self->curve), first = 0, end = count;
    if (compared->before.points.count) {
        while (first < end && !compared->open[first]) first++;
        while (first < end && !compared->open[end - 1]) end--;
        if (first < end) first -= first > 0, end += end < count;
    }
    self->first_stretch = first, self->stretch_count = end - first;
    self->stretches = memory_alloc(end - first + 1, sizeof *self->stretches);
    for (course_stretch *each = self->stretches; first < end; first++, each++) {
        each->is_open = compared->open[first];
        each->length_m = length_of(compared, first);
        each[1].start_m = each->start_m + each->length_m;
    }
}

/* A stretch's grade at its ends depends on its neighbours. Across the seam of a loop, so does their shape. */
static void mark_touched(course *self, const comparison *compared) {
    size_t count = spline_stretch_count(&self->curve), reach = spline_is_closed(&self->curve) ? 2 : 1;
    self->marks = memory_alloc(count, sizeof *self->marks);
    for (size_t i = 0; i < count; i++) {
        if (!compared->open[i] && !is_reshaped(compared, i)) continue;
        for (size_t near = i + count - reach; near <= i + count + reach; near++) {
            if (reach > 1 || near / count == 1) self->marks[near % count] = STRETCH_TOUCHED;
        }
    }
}

static bool has_same_text(drape_target target, const char *key) {
    return target.before && strcmp(object_text(target.draped, key), object_text(target.before, key)) == 0;
}

static bool is_draped(const spline *curve) {
    for (size_t i = 0; i < curve->points.count; i++) {
        if (isnan(curve->points.items[i].z)) return false;
    }
    return true;
}

bool course_begin(course *self, drape_target target, double max_grade) {
    *self = (course){target.draped, .max_grade = max_grade};
    bool has_own_profile = !has_same_text(target, "profile");
    if (has_same_text(target, "points")) return false;
    if (!(has_own_profile ? spline_read : spline_read_points)(target.draped, &self->curve)) return false;
    point_list *points = &self->curve.points;
    SCOPED(comparison) compared = {&self->curve, .max_grade = max_grade,
                                   memory_alloc(points->count, sizeof(point_state)),
                                   memory_alloc(points->count, sizeof(bool))};
    if (target.before && spline_read(target.before, &compared.before) && !is_draped(&compared.before))
        spline_free(&compared.before);
    match_places(&compared);
    self->has_new_z = !is_draped(&self->curve);
    if (find_changes(&compared)) keep_heights(&compared);
    control_point *first = points->items, *last = first + points->count - 1;
    if (control_point_same_place(first, last) && isnan(first->z) != isnan(last->z))
        first->z = last->z = isnan(first->z) ? last->z : first->z;
    for (size_t i = 0; i + 1 < points->count; i++) compared.open[i] = is_open(&compared, i);
    gather_rises(&compared, has_own_profile);
    choose_stretches(self, &compared);
    mark_touched(self, &compared);
    self->may_ease = !has_own_profile;
    return true;
}

void course_free(course *self) {
    spline_free(&self->curve);
    free(self->marks);
    free(self->stretches);
    free(self->nodes.items);
    *self = (course){0};
}
