#include "editor/line_view.h"

#include "base/numbers.h"

/* In points. */
enum { PICK_SLACK = 4, SHORTEST_CURVE = 12 };
enum { MOST_LINES_DRAWN = 4000 };

#define SIGHT_SLACK 1.02 /* the picked ground is a coarse level, far away */

void line_view_free(line_view *self) {
    spline_free(&self->curve);
    *self = (line_view){0};
}

static void read_selected(line_view *self, const workbench *bench, uint64_t revision) {
    line_view_free(self);
    self->object = bench->selected, self->revision = revision;
    if (!object_line_read(bench->client, self->object, &self->curve)) return;
    self->field = object_line_field(workbench_class(bench, self->object));
    if (!line_view_is_outline(self)) spline_measure(&self->curve, &self->length_m, &self->steepest);
    self->lies_on_ground = line_view_is_outline(self) && workbench_class(bench, self->object) != CLASS_TERRAIN_LAKE;
}

void line_view_update(line_view *self, const workbench *bench) {
    const terrane_info *info = terrane_get_info(bench->client);
    if (self->object != bench->selected || self->revision != info->object_revision)
        read_selected(self, bench, info->object_revision);
    if (!self->lies_on_ground || self->ground_revision == info->revision) return;
    self->ground_revision = info->revision;
    for (control_point *each = self->curve.points.items; each < self->curve.points.items + self->curve.points.count;
         each++)
        each->z = viewport_drape(&bench->view, each->x, each->y, each->z).z;
}

static vector place_of(const control_point *point) {
    return (vector){point->x, point->y, point->z};
}

/* Where an outline's edge from a point leads. False from a point that only closes its ring. */
static bool find_corner_after(const point_list *points, size_t index, vector *out) {
    size_t first = 0, size;
    while (first + (size = point_list_ring_size(points, first)) < index) first += size + 1;
    *out = place_of(&points->items[index + 1 < first + size ? index + 1 : first]);
    return index < first + size;
}

bool line_view_find_middle(const line_view *self, size_t index, vector *out) {
    if (line_view_is_outline(self)) {
        bool has_edge = find_corner_after(&self->curve.points, index, out);
        *out = vector_between(place_of(&self->curve.points.items[index]), *out, 0.5);
        return has_edge;
    }
    if (index >= spline_stretch_count(&self->curve)) return false;
    SCOPED(station_list) traced = {0};
    spline_trace(&self->curve, index, &traced);
    station middle = station_list_at(&traced, traced.items[traced.count - 1].along / 2);
    *out = (vector){middle.x, middle.y, middle.z};
    return true;
}

/* How long a stretch looks, or -1 if no part of it can lie within `reach` points of `centre`. A curve strays from its
 * first point by less than twice its chord. */
static double apparent_size(const viewport *view, const control_point *from, ui_point centre, double reach) {
    vector start = place_of(from);
    double span = 2 * vector_length(vector_minus(place_of(from + 1), start)) + fmax(from->width, 20);
    double depth = vector_dot(vector_minus(start, view->eye), view->forward);
    if (depth < 2 * span) return depth < -span ? -1 : INFINITY;
    ui_point at;
    viewport_project(view, start, &at);
    double size = span / viewport_metres_per_point(view, start);
    return hypotf(at.x - centre.x, at.y - centre.y) < reach + 4 * size ? size / 2 : -1;
}

static void draw_outline(const point_list *points, const viewport *view) {
    for (size_t first = 0, size; first < points->count; first += size + 1) {
        size = point_list_ring_size(points, first);
        size_t step = points->count / MOST_LINES_DRAWN + 1;
        for (size_t i = 0; i < size; i += step)
            viewport_draw_line(view, place_of(&points->items[first + i]),
                               place_of(&points->items[first + (i + step < size ? i + step : 0)]), UI_YELLOW, 1.5f);
    }
}

void line_view_draw(const line_view *self, const workbench *bench) {
    const viewport *view = &bench->view;
    const control_point *points = self->curve.points.items;
    if (line_view_is_outline(self)) {
        draw_outline(&self->curve.points, view);
        return;
    }
    SCOPED(station_list) traced = {0};
    ui_point centre = {view->size.x / 2, view->size.y / 2};
    size_t lines = 0, count = spline_stretch_count(&self->curve);
    for (size_t i = 0, start = 0; i < count && lines < MOST_LINES_DRAWN; i++) {
        double size = apparent_size(view, &points[i], centre, hypotf(centre.x, centre.y));
        uint32_t color = points[i].stretch == STRETCH_ON_GROUND ? UI_YELLOW : 0x6fb7ffff;
        vector from = place_of(&points[start]), to = place_of(&points[i + 1]);
        if (size >= 0 && size < SHORTEST_CURVE) {
            if (i + 1 < count &&
                vector_length(vector_minus(to, from)) < SHORTEST_CURVE * viewport_metres_per_point(view, to))
                continue;
            viewport_draw_line(view, from, to, color, 1.5f), lines++;
        } else if (size >= 0) {
            spline_trace(&self->curve, i, &traced);
            vector path[33] = {from};
            for (size_t n = 1; n < COUNT_OF(path); n++) {
                station at = station_list_at(&traced, traced.items[traced.count - 1].along * (double)n / 32);
                path[n] = (vector){at.x, at.y, at.z};
            }
            viewport_draw_path(view, path, COUNT_OF(path), color, 1.5f), lines += COUNT_OF(path) / 4;
        }
        start = i + 1;
    }
}

typedef struct picking {
    const workbench *bench;
    vector way;     /* of the mouse's ray */
    double sight_m; /* along it to the ground */
    terrane_id best;
    double best_miss; /* as a share of what still counts as a hit */
} picking;

/* A road is a flat strip, so it is the narrower up and down the screen, the more level the ray. */
static void try_piece(picking *self, terrane_id id, const station *from, const station *to) {
    const viewport *view = &self->bench->view;
    vector start = {from->x, from->y, from->z}, run = vector_minus((vector){to->x, to->y, to->z}, start);
    vector away = vector_minus(start, view->eye);
    vector across = vector_step(run, self->way, -vector_dot(run, self->way));
    double share = clamp(-vector_dot(away, across) / fmax(vector_dot(across, across), 1e-12), 0, 1);
    vector nearest = vector_step(away, run, share);
    double distance = vector_dot(nearest, self->way);
    if (distance <= 0 || distance > self->sight_m * SIGHT_SLACK + from->width) return;
    vector miss = vector_step(nearest, self->way, -distance);
    double slack = PICK_SLACK * distance / view->focal, squash = fabs(self->way.z);
    double upward = fabs(vector_dot(miss, view->up)), sideways = fabs(vector_dot(miss, view->right));
    double share_missed = hypot(sideways / (from->width / 2 + slack), upward / (squash * from->width / 2 + slack));
    if (share_missed < self->best_miss) self->best = id, self->best_miss = share_missed;
}

static void try_line(picking *self, terrane_id id) {
    const workbench *bench = self->bench;
    SCOPED(spline) curve = {0};
    SCOPED(station_list) traced = {0};
    const field_spec *field = object_line_field(workbench_class(bench, id));
    if ((field && field->type == FIELD_OUTLINE) || !object_line_read(bench->client, id, &curve)) return;
    if (!terrane_get_object(bench->client, id).active || workbench_choice(bench, id, "enabled") == 0) return;
    for (size_t i = 0; i < spline_stretch_count(&curve); i++) {
        if (apparent_size(&bench->view, &curve.points.items[i], bench->mouse, PICK_SLACK) < 0) continue;
        spline_trace(&curve, i, &traced);
        for (size_t n = 1; n < traced.count; n++) try_piece(self, id, &traced.items[n - 1], &traced.items[n]);
    }
}

terrane_id line_view_pick(const workbench *bench) {
    vector ground;
    bool has_ground = viewport_pick(&bench->view, bench->mouse, true, &ground);
    picking tried = {bench, viewport_direction(&bench->view, bench->mouse),
                     has_ground ? vector_length(vector_minus(ground, bench->view.eye)) : INFINITY, .best_miss = 1};
    for (terrane_id id = 0; (id = terrane_next_object(bench->client, id));) try_line(&tried, id);
    if (tried.best || !has_ground) return tried.best;
    terrane_id water = viewport_water(bench->client, 0, ground.x, ground.y);
    return workbench_class(bench, water) == CLASS_WATER_PLANE ? 0 : water;
}
