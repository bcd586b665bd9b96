#include "history/map_clipping.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "mission/spline.h"

#include <math.h>

#define SHORTEST_STEP_M 8.0 /* a narrower gap in the data is crossed */
#define LONGEST_STEP_M 64.0
#define EDGE_PRECISION_M 0.25

typedef struct part_list {
    point_list *items;
    size_t count, capacity;
} part_list;

static void part_list_free(part_list *self) {
    for (size_t i = 0; i < self->count; i++) point_list_free(&self->items[i]);
    free(self->items);
}

/* A point that is made here is rounded as a map's are, and keeps the width and the stretch of the one before. */
static control_point point_between(const control_point *from, double share) {
    control_point made = *from;
    made.x = round((from->x + share * (from[1].x - from->x)) * 10) / 10;
    made.y = round((from->y + share * (from[1].y - from->y)) * 10) / 10;
    made.z = NAN;
    return share == 0 ? from[0] : share == 1 ? from[1] : made;
}

static bool has_data(survey_cover *data, control_point place) {
    return survey_cover_spacing_m(data, place.x, place.y) > 0;
}

static void append(part_list *parts, control_point added, bool starts_part) {
    if (starts_part) ARRAY_PUSH(parts, (point_list){0});
    point_list *last = &parts->items[parts->count - 1];
    const control_point *before = last->count ? &last->items[last->count - 1] : NULL;
    if (!before || hypot(added.x - before->x, added.y - before->y) >= POINTS_MIN_APART_M) ARRAY_PUSH(last, added);
}

/* Appends the parts of a line that have data. False if all of it has. */
static bool find_parts(survey_cover *data, const control_point *points, size_t count, part_list *out) {
    bool is_inside = has_data(data, points[0]), is_cut = !is_inside;
    if (is_inside) append(out, points[0], true);
    for (const control_point *from = points; from + 1 < points + count; from++) {
        double length_m = hypot(from[1].x - from->x, from[1].y - from->y);
        size_t steps = (size_t)ceil(length_m / clamp(data->finest_m, SHORTEST_STEP_M, LONGEST_STEP_M));
        for (size_t step = 1; step <= steps; step++) {
            double shares[] = {(double)(step - 1) / (double)steps, (double)step / (double)steps};
            if (has_data(data, point_between(from, shares[1])) == is_inside) continue;
            while ((shares[1] - shares[0]) * length_m > EDGE_PRECISION_M) {
                double middle = (shares[0] + shares[1]) / 2;
                shares[has_data(data, point_between(from, middle)) != is_inside] = middle;
            }
            is_inside = !is_inside, is_cut = true;
            append(out, point_between(from, shares[is_inside]), is_inside);
        }
        if (is_inside) append(out, from[1], false);
    }
    return is_cut;
}

/* Both return whether anything is left of the object. Further parts go before it. */
static bool clip_line(object *line, const point_list *points, survey_cover *data) {
    SCOPED(part_list) parts = {0};
    if (!find_parts(data, points->items, points->count, &parts)) return true;
    bool has_part = false;
    object_remove_field(line, "points");
    for (size_t i = 0; i < parts.count; i++) {
        if (parts.items[i].count < 2) continue;
        object *next = line;
        if (has_part) {
            next = mission_add(line->owner, line->parent, 0, line->class_name, line->name);
            for (size_t field = 0; field + 1 < line->fields.count; field++)
                object_append_copy(next, &line->fields.items[field]);
            mission_move(next, line->parent, line);
        }
        object_set_points(next, "points", &parts.items[i]);
        has_part = true;
    }
    return has_part;
}

/* A ring goes straight from where it leaves the data to where it returns. */
static bool clip_outline(object *lake, point_list *points, survey_cover *data) {
    SCOPED(point_list) kept = {0};
    bool is_cut = false;
    for (size_t first = 0, size; first < points->count; first += size + 1) {
        size = point_list_ring_size(points, first);
        control_point closing = points->items[first];
        if (first + size == points->count) ARRAY_PUSH(points, closing);
        SCOPED(part_list) parts = {0}, ring = {0};
        is_cut |= find_parts(data, points->items + first, size + 1, &parts);
        for (size_t i = 0; i < parts.count; i++) {
            for (size_t at = 0; at < parts.items[i].count; at++) append(&ring, parts.items[i].items[at], !ring.count);
        }
        if (ring.count) append(&ring, ring.items->items[0], false);
        if (!ring.count || ring.items->count < 4) {
            if (!first) return false;
            continue;
        }
        for (size_t at = 0; at < ring.items->count; at++) ARRAY_PUSH(&kept, ring.items->items[at]);
    }
    if (!is_cut) return true;
    kept.count--;
    object_set_points(lake, "outline", &kept);
    return point_list_check_rings(&kept, &(fault){{0}}) == STATUS_OK;
}

static size_t clip_group(object *group, survey_cover *data) {
    size_t outside_count = 0;
    LIST_FOR_EACH (node, &group->children) {
        object *each = node->item;
        if (object_is_group(each)) {
            outside_count += clip_group(each, data);
            if (!each->children.count) mission_remove(each);
            continue;
        }
        bool is_line = object_is_draped(each);
        SCOPED(point_list) points = {0};
        point_list_read(object_text(each, is_line ? "points" : "outline"), &points, &(fault){{0}});
        if (is_line ? clip_line(each, &points, data) : clip_outline(each, &points, data)) continue;
        mission_remove(each);
        outside_count++;
    }
    return outside_count;
}

size_t map_clipping_apply(mission *drawn, survey_cover *data) {
    return clip_group(list_first(&drawn->top.children), data);
}
