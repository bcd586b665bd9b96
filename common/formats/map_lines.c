#include "formats/map_lines.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

#define STEPS_PER_M 10
#define SHARPEST_JOIN_COSINE (-0.5)
#define CORNER_SWING_M 6.0 /* a stretch's length, times the sine of half its turn; the curve strays by a seventh */

/* A place that lines of one kind have a point at. */
typedef struct node {
    uint32_t use_count;
    ARRAY_OF(size_t) ends; /* twice a line's index, and one more for its last point */
} node;

static void map_line_free(map_line *self) {
    free(self->name);
    point_list_free(&self->points);
    self->name = NULL;
}

void map_lines_free(map_lines *self) {
    for (size_t i = 0; i < self->count; i++) map_line_free(&self->items[i]);
    free(self->items);
    *self = (map_lines){0};
}

double map_lines_round(double metres) {
    return round(metres * STEPS_PER_M) / STEPS_PER_M + 0.0;
}

void map_lines_add(map_lines *self, const map_line *added) {
    map_line copy = *added;
    copy.name = memory_copy_text(added->name);
    copy.points.capacity = copy.points.count;
    copy.points.items = memory_alloc(copy.points.count, sizeof(control_point));
    memcpy(copy.points.items, added->points.items, copy.points.count * sizeof(control_point));
    self->point_count += copy.points.count;
    ARRAY_PUSH(self, copy);
}

static void append_between(point_list *out, const control_point *from, const control_point *to, double share) {
    control_point added = *from;
    added.x = map_lines_round(from->x + share * (to->x - from->x));
    added.y = map_lines_round(from->y + share * (to->y - from->y));
    if (!out->count || !control_point_same_place(&out->items[out->count - 1], &added)) ARRAY_PUSH(out, added);
}

/* Liang and Barsky's clipping. False if no part is inside. */
static bool clip_segment(const control_point *from, const control_point *to, area region, double shares[2]) {
    const double starts[] = {from->x, from->y}, runs[] = {to->x - from->x, to->y - from->y};
    const double lows[] = {region.x0, region.y0}, highs[] = {region.x1, region.y1};
    shares[0] = 0, shares[1] = 1;
    for (int axis = 0; axis < 2; axis++) {
        if (runs[axis] == 0 && (starts[axis] < lows[axis] || starts[axis] > highs[axis])) return false;
        if (runs[axis] == 0) continue;
        double low = (lows[axis] - starts[axis]) / runs[axis], high = (highs[axis] - starts[axis]) / runs[axis];
        shares[0] = MAX(shares[0], MIN(low, high));
        shares[1] = MIN(shares[1], MAX(low, high));
    }
    return shares[0] < shares[1];
}

void map_lines_add_clipped(map_lines *self, const map_line *whole, area region) {
    map_line part = *whole;
    part.points = (point_list){0};
    for (size_t i = 1; i < whole->points.count; i++) {
        const control_point *to = &whole->points.items[i];
        double shares[2];
        bool is_inside = clip_segment(to - 1, to, region, shares);
        for (int end = 0; is_inside && end < 2; end++) append_between(&part.points, to - 1, to, shares[end]);
        if (is_inside && shares[1] == 1 && i + 1 < whole->points.count) continue;
        if (part.points.count > 1) map_lines_add(self, &part);
        part.points.count = 0;
    }
    point_list_free(&part.points);
}

static bool is_line(const map_line *self) {
    return self->points.count && !map_kind_rows[self->meaning.rule->kind].is_area;
}

static uint64_t key_of(const map_line *owner, const control_point *point) {
    uint64_t x = (uint64_t)llround((point->x + WORLD_EXTENT_M) * STEPS_PER_M),
             y = (uint64_t)llround((point->y + WORLD_EXTENT_M) * STEPS_PER_M);
    return (uint64_t)owner->meaning.rule->kind << 56 | x << 28 | y;
}

static void free_node(void *item) {
    free(((node *)item)->ends.items);
    free(item);
}

static map find_nodes(const map_lines *self) {
    map nodes = {.salt = (uintptr_t)self};
    for (size_t n = 0; n < self->count; n++) {
        const map_line *each = &self->items[n];
        for (size_t i = 0; is_line(each) && i < each->points.count; i++) {
            node *found = map_get_or_add(&nodes, key_of(each, &each->points.items[i]), sizeof *found);
            found->use_count++;
            if (i == 0 || i + 1 == each->points.count) ARRAY_PUSH(&found->ends, 2 * n + (i > 0));
        }
    }
    return nodes;
}

/* `inward` counts points from that end. */
static const control_point *point_from(const map_lines *self, size_t end, size_t inward) {
    const point_list *points = &self->items[end / 2].points;
    return &points->items[end % 2 ? points->count - 1 - inward : inward];
}

static double turn_cosine(const control_point *before, const control_point *at, const control_point *after) {
    double ax = at->x - before->x, ay = at->y - before->y, bx = after->x - at->x, by = after->y - at->y;
    return (ax * bx + ay * by) / (hypot(ax, ay) * hypot(bx, by));
}

static bool is_same_thing(const map_line *one, const map_line *other) {
    return strcmp(one->name, other->name) == 0 && one->meaning.is_paved == other->meaning.is_paved &&
           (one->meaning.rule == other->meaning.rule || (*one->name && one->meaning.rule->kind == MAP_RIVER));
}

/* The one other end at the place that is the same thing, or SIZE_MAX. At a junction only a name can tell. */
static size_t find_partner(const map_lines *self, const map *nodes, size_t end) {
    enum { MAX_ENDS = 16 };
    const map_line *own = &self->items[end / 2];
    const node *meeting = map_get(nodes, key_of(own, point_from(self, end, 0)));
    if (meeting->ends.count > MAX_ENDS || (!*own->name && meeting->use_count > 2)) return SIZE_MAX;
    size_t partner = SIZE_MAX, count = 0;
    for (size_t i = 0; i < meeting->ends.count; i++) {
        size_t other = meeting->ends.items[i];
        if (other != end && is_same_thing(own, &self->items[other / 2])) partner = other, count++;
    }
    if (count != 1 || (own->meaning.rule->kind == MAP_RIVER && partner % 2 == end % 2)) return SIZE_MAX;
    double cosine = turn_cosine(point_from(self, end, 1), point_from(self, end, 0), point_from(self, partner, 1));
    return cosine > SHARPEST_JOIN_COSINE ? partner : SIZE_MAX;
}

/* Appends a line from that end on, in place of the last point, and empties it. */
static void append_line(map_lines *self, size_t end, point_list *out) {
    point_list *points = &self->items[end / 2].points;
    out->count -= out->count > 0;
    for (size_t i = 0; i < points->count; i++) ARRAY_PUSH(out, *point_from(self, end, i));
    point_list_free(points);
}

void map_lines_join(map_lines *self) {
    map nodes = find_nodes(self);
    SCOPED_MEMORY size_t *partners = memory_alloc(2 * self->count + 1, sizeof *partners);
    for (size_t end = 0; end < 2 * self->count; end++)
        partners[end] = is_line(&self->items[end / 2]) ? find_partner(self, &nodes, end) : SIZE_MAX;
    map_free(&nodes, free_node);
    SCOPED_MEMORY bool *is_joined = memory_alloc(self->count + 1, sizeof *is_joined);
    for (size_t n = 0; n < self->count; n++) {
        if (is_joined[n] || !is_line(&self->items[n])) continue;
        size_t first = 2 * n;
        while (partners[first] != SIZE_MAX && partners[first] / 2 != n) first = partners[first] ^ 1;
        point_list whole = {0};
        for (size_t end = first; end != SIZE_MAX && !is_joined[end / 2]; end = partners[end ^ 1]) {
            append_line(self, end, &whole);
            is_joined[end / 2] = true;
        }
        self->items[n].points = whole;
    }
}

static double distance_to_segment(const control_point *point, const control_point *from, const control_point *to) {
    double run_x = to->x - from->x, run_y = to->y - from->y, x = point->x - from->x, y = point->y - from->y;
    double share = clamp((x * run_x + y * run_y) / (run_x * run_x + run_y * run_y), 0, 1);
    x -= share * run_x, y -= share * run_y;
    return sqrt(x * x + y * y);
}

/* Douglas and Peucker's thinning, between the points that are kept already. */
static void keep_shape(const point_list *points, double tolerance_m, bool *is_kept) {
    for (size_t first = 0; first + 1 < points->count;) {
        size_t last = first + 1, farthest = 0;
        while (!is_kept[last]) last++;
        double most = control_point_same_place(&points->items[first], &points->items[last]) ? 0 : tolerance_m;
        for (size_t i = first + 1; i < last; i++) {
            double apart = distance_to_segment(&points->items[i], &points->items[first], &points->items[last]);
            if (apart > most) most = apart, farthest = i;
        }
        if (farthest)
            is_kept[farthest] = true;
        else
            first = last;
    }
}

/* As a share of the stretch from `corner` to `ahead`, where a point keeps the curve from swinging wide; or 1. */
static double find_guard(const control_point *behind, const control_point *corner, const control_point *ahead) {
    double length_m = hypot(ahead->x - corner->x, ahead->y - corner->y);
    double reach_m = MIN(length_m, 1.5 * hypot(behind->x - corner->x, behind->y - corner->y));
    double sine = sqrt(MAX(0, 1 - turn_cosine(behind, corner, ahead)) / 2);
    return reach_m * sine > 2 * CORNER_SWING_M ? CORNER_SWING_M / sine / length_m : 1;
}

static point_list guard_corners(const point_list *points) {
    point_list guarded = {0};
    for (size_t i = 0; i < points->count; i++) {
        const control_point *at = &points->items[i];
        ARRAY_PUSH(&guarded, *at);
        if (i + 1 == points->count) break;
        double first = i ? find_guard(at - 1, at, at + 1) : 1;
        double last = i + 2 < points->count ? 1 - find_guard(at + 2, at + 1, at) : 0;
        bool are_close = first < 1 && last > 0 && last - first < 0.2;
        if (first < 1) append_between(&guarded, at, at + 1, are_close ? (first + last) / 2 : first);
        if (last > 0 && !are_close) append_between(&guarded, at, at + 1, last);
    }
    return guarded;
}

static void thin(map_line *self, const map *nodes) {
    enum { LONGEST_RUN = 2000 }; /* thinning may take the square of this */
    point_list *points = &self->points;
    SCOPED_MEMORY bool *is_kept = memory_alloc(points->count, sizeof *is_kept);
    for (size_t i = 0; i < points->count; i++) {
        const control_point *at = &points->items[i];
        is_kept[i] = i % LONGEST_RUN == 0 || i + 1 == points->count || at->stretch != at[-1].stretch ||
                     at->width != at[-1].width || ((const node *)map_get(nodes, key_of(self, at)))->use_count > 1;
    }
    keep_shape(points, self->tolerance_m, is_kept);
    SCOPED(point_list) kept = {0};
    for (size_t i = 0; i < points->count; i++) {
        if (is_kept[i]) ARRAY_PUSH(&kept, points->items[i]);
    }
    point_list_free(points);
    *points = guard_corners(&kept);
    if (points->count) points->items[points->count - 1].stretch = STRETCH_ON_GROUND;
}

void map_lines_thin(map_lines *self) {
    map nodes = find_nodes(self);
    for (size_t n = 0; n < self->count; n++) {
        if (is_line(&self->items[n])) thin(&self->items[n], &nodes);
    }
    map_free(&nodes, free_node);
}
