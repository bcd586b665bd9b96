#include "mission/spline.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

#define FLAT_TOLERANCE_M 0.01
#define HEIGHT_TOLERANCE_M 0.003
#define SHORTEST_STEP_M 0.5
enum { MAX_STEPS = 1024 };

typedef struct vector {
    double x, y;
} vector;

/* A cubic Bezier curve, from the origin. */
typedef struct bezier {
    vector first, second, end;
} bezier;

/* The heights of one stretch: a monotone cubic (Fritsch and Butland, 1984) through its ends and its rises. */
typedef struct height_curve {
    double start, end, step_m;
    const double *rises;
    size_t steps;
    double grade_before, grade_after, step_before_m, step_after_m; /* of its neighbours; the steps are 0 without one */
} height_curve;

void spline_free(spline *self) {
    point_list_free(&self->points);
    free(self->first_rise);
    free(self->rises.items);
    *self = (spline){0};
}

void station_list_free(station_list *self) {
    free(self->items);
    *self = (station_list){0};
}

bool spline_is_closed(const spline *self) {
    const point_list *points = &self->points;
    return points->count > 3 && control_point_same_place(&points->items[0], &points->items[points->count - 1]);
}

const double *spline_rises(const spline *self, size_t stretch, size_t *count) {
    *count = self->first_rise ? self->first_rise[stretch + 1] - self->first_rise[stretch] : 0;
    return *count ? self->rises.items + self->first_rise[stretch] : NULL;
}

static double length_of(vector v) {
    return sqrt(v.x * v.x + v.y * v.y);
}

static vector chord_of(const spline *self, size_t stretch) {
    const control_point *from = &self->points.items[stretch];
    return (vector){from[1].x - from->x, from[1].y - from->y};
}

/* False at an open end. `side` is -1 or 1. */
static bool find_neighbour(const spline *self, size_t stretch, int side, size_t *out) {
    size_t count = spline_stretch_count(self);
    *out = side < 0 ? (stretch ? stretch : count) - 1 : stretch + 1 < count ? stretch + 1 : 0;
    return (side < 0 ? stretch > 0 : stretch + 1 < count) || spline_is_closed(self);
}

/* The handle bisects the corner. It is kept short beside a short neighbour and in a sharp turn, where a long one would
 * swing far from the points. */
static vector handle_of(vector own, vector other) {
    double own_m = length_of(own), other_m = length_of(other);
    vector sum = {own.x / own_m + other.x / other_m, own.y / own_m + other.y / other_m};
    double scale = MIN(own_m, 1.5 * other_m) / 3 / MAX(length_of(sum), 4.0 / 3);
    return (vector){sum.x * scale, sum.y * scale};
}

/* An open end runs out straight. */
static bezier bezier_of(const spline *self, size_t stretch) {
    size_t before, after;
    bool has_before = find_neighbour(self, stretch, -1, &before), has_after = find_neighbour(self, stretch, 1, &after);
    vector end = chord_of(self, stretch), third = {end.x / 3, end.y / 3};
    vector first = has_before ? handle_of(end, chord_of(self, before)) : third;
    vector last = has_after ? handle_of(end, chord_of(self, after)) : third;
    vector second = {end.x - last.x, end.y - last.y};
    if (!has_before) first = (vector){second.x / 2, second.y / 2};
    if (!has_after) second = (vector){(first.x + end.x) / 2, (first.y + end.y) / 2};
    return (bezier){first, second, end};
}

static vector weigh(const bezier *self, double first, double second, double end) {
    return (vector){first * self->first.x + second * self->second.x + end * self->end.x,
                    first * self->first.y + second * self->second.y + end * self->end.y};
}

static vector place_at(const bezier *self, double t) {
    return weigh(self, 3 * t * (1 - t) * (1 - t), 3 * t * t * (1 - t), t * t * t);
}

static vector velocity_at(const bezier *self, double t) {
    return weigh(self, 3 * (1 - t) * (1 - 3 * t), 3 * t * (2 - 3 * t), 3 * t * t);
}

/* By Gauss and Legendre's rule. */
static double bezier_length(const bezier *self) {
    static const double nodes[][2] = {{0.0694318442029737, 0.1739274225687269},
                                      {0.3300094782075719, 0.3260725774312731},
                                      {0.6699905217924281, 0.3260725774312731},
                                      {0.9305681557970263, 0.1739274225687269}};
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(nodes); i++) sum += nodes[i][1] * length_of(velocity_at(self, nodes[i][0]));
    return sum;
}

/* Chords over even steps of t stray by an eighth of the acceleration times the step squared. Acceleration along the
 * curve strays nowhere, so only its part across the legs of the control polygon counts. */
static size_t count_steps(const bezier *self) {
    const vector bends[] = {weigh(self, -12, 6, 0), weigh(self, 6, -12, 6)};
    const vector legs[] = {self->first, weigh(self, -1, 1, 0), weigh(self, 0, -1, 1)};
    double most = 0;
    for (size_t i = 0; i < COUNT_OF(bends) * COUNT_OF(legs); i++) {
        vector bend = bends[i % 2], leg = legs[i / 2];
        if (length_of(leg) > 1e-6) most = MAX(most, fabs(bend.x * leg.y - bend.y * leg.x) / length_of(leg));
    }
    return (size_t)clamp(ceil(sqrt(most / (8 * FLAT_TOLERANCE_M))), 1, MAX_STEPS);
}

void spline_trace_flat(const spline *self, size_t stretch, station_list *out) {
    const control_point *from = &self->points.items[stretch];
    bezier curve = bezier_of(self, stretch);
    size_t steps = count_steps(&curve);
    out->count = 0;
    for (size_t i = 0; i <= steps; i++) {
        double t = (double)i / (double)steps;
        vector place = place_at(&curve, t), way = velocity_at(&curve, t);
        if (length_of(way) < 1e-6) way = curve.end; /* where it turns right back */
        station next = {i == steps ? from[1].x : from->x + place.x, i == steps ? from[1].y : from->y + place.y,
                        .east = way.x / length_of(way), .north = way.y / length_of(way)};
        const station *last = i ? &out->items[i - 1] : &next;
        next.along = last->along + length_of((vector){next.x - last->x, next.y - last->y});
        ARRAY_PUSH(out, next);
    }
}

static double height_of(const control_point *point) {
    return isnan(point->z) ? 0 : point->z;
}

static double knot_height(const height_curve *self, size_t knot) {
    if (knot == 0 || knot == self->steps) return knot ? self->end : self->start;
    return self->start + (self->end - self->start) * (double)knot / (double)self->steps + self->rises[knot - 1];
}

static double step_grade(const height_curve *self, size_t step) {
    return (knot_height(self, step + 1) - knot_height(self, step)) / self->step_m;
}

static height_curve knots_of(const spline *self, size_t stretch, double length_m) {
    height_curve curve = {.start = height_of(&self->points.items[stretch]),
                          height_of(&self->points.items[stretch + 1])};
    curve.rises = spline_rises(self, stretch, &curve.steps);
    curve.step_m = length_m / (double)++curve.steps;
    return curve;
}

static height_curve height_curve_of(const spline *self, size_t stretch, double length_m) {
    height_curve curve = knots_of(self, stretch, length_m);
    for (int side = -1; side <= 1; side += 2) {
        size_t other;
        if (!find_neighbour(self, stretch, side, &other)) continue;
        bezier shape = bezier_of(self, other);
        height_curve beside = knots_of(self, other, bezier_length(&shape));
        *(side < 0 ? &curve.grade_before : &curve.grade_after) = step_grade(&beside, side < 0 ? beside.steps - 1 : 0);
        *(side < 0 ? &curve.step_before_m : &curve.step_after_m) = beside.step_m;
    }
    return curve;
}

static double knot_grade(const height_curve *self, size_t knot) {
    bool is_first = knot == 0, is_last = knot == self->steps;
    double before = is_first ? self->grade_before : step_grade(self, knot - 1);
    double after = is_last ? self->grade_after : step_grade(self, knot);
    double before_m = is_first ? self->step_before_m : self->step_m;
    double after_m = is_last ? self->step_after_m : self->step_m;
    if (before_m == 0 || after_m == 0) return before_m == 0 ? after : before;
    if (before * after <= 0) return 0;
    return 3 * (before_m + after_m) / ((before_m + 2 * after_m) / before + (2 * before_m + after_m) / after);
}

static height_step step_of(const height_curve *self, size_t step) {
    double grade = step_grade(self, step), first = knot_grade(self, step), last = knot_grade(self, step + 1);
    return (height_step){(double)step * self->step_m,  self->step_m,
                         knot_height(self, step),      first,
                         3 * grade - 2 * first - last, first + last - 2 * grade};
}

void spline_list_height_steps(const spline *self, size_t stretch, double length_m, height_step_list *out) {
    height_curve heights = height_curve_of(self, stretch, length_m);
    out->count = 0;
    for (size_t step = 0; step < heights.steps; step++) ARRAY_PUSH(out, step_of(&heights, step));
}

static station station_between(const station *a, const station *b, double along) {
    if (along <= a->along || along >= b->along) return along <= a->along ? *a : *b;
    double t = (along - a->along) / (b->along - a->along);
    vector way = {a->east + t * (b->east - a->east), a->north + t * (b->north - a->north)};
    if (length_of(way) < 1e-6) way = (vector){a->east, a->north};
    return (station){a->x + t * (b->x - a->x),
                     a->y + t * (b->y - a->y),
                     a->z + t * (b->z - a->z),
                     a->width + t * (b->width - a->width),
                     way.x / length_of(way),
                     way.y / length_of(way),
                     along};
}

station station_list_at(const station_list *self, double along) {
    size_t low = 0, high = self->count - 1;
    while (high - low > 1) *(self->items[(low + high) / 2].along <= along ? &low : &high) = (low + high) / 2;
    return station_between(&self->items[low], &self->items[high], along);
}

typedef struct tracer {
    station_list flat, *out;
    size_t corner; /* the first of `flat` that lies ahead */
    double length_m, widths[2];
} tracer;

/* Appends the stations after the knot `step`, up to the next: the corners of the flat curve, and as many more between
 * them as heights and widths need. */
static void trace_step(tracer *self, const height_curve *heights, size_t step) {
    const height_step shape = step_of(heights, step);
    double end_m = step + 1 == heights->steps ? self->length_m : shape.start_m + shape.length_m;
    double bend = MAX(fabs(2 * shape.square), fabs(2 * shape.square + 6 * shape.cube)) / shape.length_m +
                  fabs(self->widths[1] - self->widths[0]) / (self->length_m * self->length_m);
    double per_m = MIN(sqrt(bend / (8 * HEIGHT_TOLERANCE_M)), 1 / SHORTEST_STEP_M);
    double to_m = shape.start_m;
    while (to_m < end_m) {
        double from_m = to_m;
        const station *corners = self->flat.items;
        while (self->corner + 1 < self->flat.count && corners[self->corner].along < from_m + 0.01) self->corner++;
        to_m = corners[self->corner].along < end_m - 0.01 ? corners[self->corner].along : end_m;
        size_t parts = (size_t)clamp(ceil((to_m - from_m) * per_m), 1, MAX_STEPS);
        for (size_t i = 1; i <= parts; i++) {
            double along = i == parts ? to_m : from_m + (to_m - from_m) * (double)i / (double)parts;
            const station *ahead = &corners[self->corner];
            station next = along >= ahead[-1].along && along <= ahead->along ? station_between(ahead - 1, ahead, along)
                                                                             : station_list_at(&self->flat, along);
            next.z = along == end_m ? knot_height(heights, step + 1) : height_step_z(&shape, along);
            next.width = self->widths[0] + (self->widths[1] - self->widths[0]) * smoothstep(along / self->length_m);
            ARRAY_PUSH(self->out, next);
        }
    }
}

void spline_trace(const spline *self, size_t stretch, station_list *out) {
    const control_point *ends = &self->points.items[stretch];
    tracer tracing = {.out = out, .corner = 1};
    for (int i = 0; i < 2; i++) tracing.widths[i] = isnan(ends[i].width) ? self->width : ends[i].width;
    spline_trace_flat(self, stretch, &tracing.flat);
    tracing.length_m = tracing.flat.items[tracing.flat.count - 1].along;
    height_curve heights = height_curve_of(self, stretch, tracing.length_m);
    out->count = 0;
    ARRAY_PUSH(out, tracing.flat.items[0]);
    out->items[0].z = heights.start, out->items[0].width = tracing.widths[0];
    for (size_t step = 0; step < heights.steps; step++) trace_step(&tracing, &heights, step);
    station_list_free(&tracing.flat);
}

void spline_measure(const spline *self, double *length_m, double *steepest) {
    SCOPED(station_list) stations = {0};
    *length_m = *steepest = 0;
    for (size_t stretch = 0; stretch < spline_stretch_count(self); stretch++) {
        spline_trace(self, stretch, &stations);
        for (const station *each = stations.items + 1; each < stations.items + stations.count; each++)
            *steepest = MAX(*steepest, fabs(each->z - each[-1].z) / (each->along - each[-1].along));
        *length_m += stations.items[stations.count - 1].along;
    }
}
