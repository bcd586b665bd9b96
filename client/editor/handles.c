#include "editor/handles.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "editor/line_view.h"
#include "editor/markers.h"

#include <string.h>

/* In points. The handles keep their size on the screen, since a stamp's own corners are often out of sight. */
enum { ARM = 64, RING = 92, GRIP = 11, LEAST_DRAG = 4 };
enum { OUTLINE_PIECES = 128, RING_PIECES = 48, SNAP_DEGREES = 15 };

static vector to_world(const placement *self, double x, double y) {
    return vector_step(vector_step(self->origin, self->x_axis, x), self->y_axis, y);
}

static vector to_local(const placement *self, vector place) {
    vector away = vector_minus(place, self->origin);
    double area = vector_cross(self->x_axis, self->y_axis).z;
    return (vector){vector_cross(away, self->y_axis).z / area, vector_cross(self->x_axis, away).z / area, 0};
}

static placement placement_of(const workbench *bench, terrane_id id);

static placement placement_around(const workbench *bench, terrane_id id) {
    while ((id = terrane_get_object(bench->client, id).parent)) {
        if (workbench_class(bench, id) == CLASS_STAMP_GROUP) return placement_of(bench, id);
    }
    return (placement){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
}

static placement placement_of(const workbench *bench, terrane_id id) {
    placement outer = placement_around(bench, id);
    double at[FIELD_MAX_NUMBERS], angle[FIELD_MAX_NUMBERS], scale[FIELD_MAX_NUMBERS] = {1, 1}, sine, cosine;
    workbench_numbers(bench, id, "position", at);
    workbench_numbers(bench, id, "angle", angle);
    if (workbench_class(bench, id) == CLASS_STAMP_GROUP && workbench_numbers(bench, id, "scale", scale) == 1)
        scale[1] = scale[0];
    sin_cos_degrees(angle[0], &sine, &cosine);
    return (placement){to_world(&outer, at[0], at[1]),
                       vector_minus(to_world(&outer, cosine * scale[0], sine * scale[0]), outer.origin),
                       vector_minus(to_world(&outer, -sine * scale[1], cosine * scale[1]), outer.origin)};
}

/* NULL if the object has no such handle. */
static const char *field_of(const workbench *bench, terrane_id id, handle which) {
    class_id kind = workbench_class(bench, id);
    const char *name = which == HANDLE_TURN ? "angle" : "position";
    if (which >= HANDLE_SCALE_X && which <= HANDLE_SCALE) name = schema_find_field(kind, "size") ? "size" : "scale";
    return schema_find_field(kind, name) || (*name == 'p' && markers_show(bench, id)) ? name : NULL;
}

static bool is_ellipse(const workbench *bench, terrane_id id) {
    return workbench_choice(bench, id, "shape") == SHAPE_ELLIPSE;
}

/* The area of a stamp that covers a place; 0 for anything else. */
static double area_over(const workbench *bench, terrane_id id, vector place) {
    if (workbench_class(bench, id) != CLASS_TERRAIN_STAMP || !terrane_get_object(bench->client, id).active) return 0;
    placement own = placement_of(bench, id);
    double size[FIELD_MAX_NUMBERS];
    workbench_numbers(bench, id, "size", size);
    vector local = to_local(&own, place);
    double x = 2 * local.x / size[0], y = 2 * local.y / size[1];
    bool covers = (is_ellipse(bench, id) ? hypot(x, y) : fmax(fabs(x), fabs(y))) <= 1;
    return covers ? size[0] * size[1] * vector_cross(own.x_axis, own.y_axis).z : 0;
}

/* The smallest stamp there, since a large one can be clicked elsewhere. After `passed` comes the next larger one. */
static terrane_id stamp_at(const workbench *bench, vector place, terrane_id passed) {
    double least = area_over(bench, passed, place), best_area = INFINITY;
    terrane_id best = 0;
    for (terrane_id id = 0; (id = terrane_next_object(bench->client, id));) {
        double area = area_over(bench, id, place);
        if (area == 0 || area < least || (area == least && id <= passed)) continue;
        if (area < best_area || (area == best_area && id < best)) best = id, best_area = area;
    }
    return best || !passed ? best : stamp_at(bench, place, 0);
}

typedef struct gizmo {
    placement level; /* on the ground, with axes that are one point long on the screen */
    ui_point at[HANDLE_COUNT];
} gizmo;

static bool find_gizmo(const workbench *bench, gizmo *out) {
    if (!field_of(bench, bench->selected, HANDLE_MOVE)) return false;
    const viewport *view = &bench->view;
    placement own = placement_of(bench, bench->selected);
    vector centre = viewport_drape(view, own.origin.x, own.origin.y, 0);
    double at[FIELD_MAX_NUMBERS];
    terrane_thing thing;
    if (terrane_get_thing(bench->client, bench->selected, &thing))
        centre.z = thing.z;
    else if (markers_show(bench, bench->selected) && workbench_numbers(bench, bench->selected, "position", at) > 2)
        centre.z = fmax(centre.z, at[2]);
    double unit = viewport_metres_per_point(view, centre);
    out->level =
        (placement){centre, vector_times(vector_unit(own.x_axis), unit), vector_times(vector_unit(own.y_axis), unit)};
    viewport_project(view, to_world(&out->level, ARM, 0), &out->at[HANDLE_SCALE_X]);
    viewport_project(view, to_world(&out->level, 0, -ARM), &out->at[HANDLE_SCALE_Y]);
    viewport_project(view, to_world(&out->level, 0.75 * ARM, -0.75 * ARM), &out->at[HANDLE_SCALE]);
    viewport_project(view, to_world(&out->level, -RING, 0), &out->at[HANDLE_TURN]);
    bool is_ahead = viewport_project(view, centre, &out->at[HANDLE_MOVE]);
    out->at[HANDLE_LIFT] = (ui_point){out->at[HANDLE_MOVE].x, out->at[HANDLE_MOVE].y - ARM};
    return is_ahead;
}

static handle handle_under_mouse(const workbench *bench, const gizmo *shown) {
    handle best = HANDLE_NONE;
    float reach = GRIP;
    for (handle each = HANDLE_MOVE; each < HANDLE_BODY; each++) {
        float distance = viewport_points_between(shown->at[each], bench->mouse);
        if (distance < reach && field_of(bench, bench->selected, each)) best = each, reach = distance;
    }
    return best;
}

/* Takes hold of what is selected already, and selects anything else. */
static void press_on_world(handles *self, workbench *bench, terrane_id marked) {
    terrane_id met = marked ? marked : viewport_pick_thing(&bench->view, bench->mouse, &self->grip);
    bool is_held = met && met == bench->selected && !marked && field_of(bench, met, HANDLE_BODY);
    if (!met && (met = line_view_pick(bench)) == bench->selected) met = 0;
    if (!met && viewport_pick(&bench->view, bench->mouse, true, &self->grip)) {
        is_held = area_over(bench, bench->selected, self->grip) > 0;
        met = stamp_at(bench, self->grip, 0);
    }
    if (is_held)
        self->held = HANDLE_BODY;
    else
        workbench_select(bench, met);
}

static bool stands_on_ground(const workbench *bench, terrane_id id) {
    terrane_thing thing;
    return terrane_get_thing(bench->client, id, &thing) && thing.is_on_ground;
}

void handles_press(handles *self, workbench *bench, terrane_id marked) {
    gizmo shown = {0};
    *self = (handles){.object = bench->selected, .pressed_at = bench->mouse};
    if (find_gizmo(bench, &shown)) self->held = handle_under_mouse(bench, &shown);
    if (!self->held)
        press_on_world(self, bench, marked);
    else if (!viewport_pick_level(&bench->view, bench->mouse, shown.level.origin.z, &self->grip))
        self->grip = shown.level.origin;
    self->slides =
        (self->held == HANDLE_MOVE || self->held == HANDLE_BODY) && stands_on_ground(bench, self->object) &&
        viewport_project(&bench->view, viewport_drape(&bench->view, shown.level.origin.x, shown.level.origin.y, 0),
                         &self->foot) &&
        viewport_pick(&bench->view, self->foot, true, &self->grip);
    if (!self->held) return;
    self->own = placement_of(bench, self->object);
    self->own.origin.z = self->grip.z;
    self->outer = placement_around(bench, self->object);
    self->count = workbench_numbers(bench, self->object, field_of(bench, self->object, self->held), self->numbers);
}

static double rounded(double value, double parts) {
    return round(value * parts) / parts + 0.0;
}

/* A model keeps its shape under the handle for both sides, where a stamp keeps its heights. */
static size_t drag_scale(const handles *self, bool is_model, vector place, double *numbers) {
    vector from = to_local(&self->own, self->grip), to = to_local(&self->own, place);
    double factor = self->held == HANDLE_SCALE_X   ? to.x / from.x
                    : self->held == HANDLE_SCALE_Y ? to.y / from.y
                                                   : vector_dot(to, from) / vector_dot(from, from);
    bool keeps_shape = is_model && self->held == HANDLE_SCALE;
    if (self->count == 1) numbers[1] = numbers[2] = numbers[0];
    if (self->count == 2 && is_model) numbers[2] = 1;
    for (int i = 0; i < 2 + keeps_shape; i++) {
        if (self->held != (i ? HANDLE_SCALE_X : HANDLE_SCALE_Y))
            numbers[i] =
                fmax(rounded(numbers[i] * clamp(factor, 0.02, 50), is_model ? 1000 : 100), is_model ? 0.001 : 0.01);
    }
    if (self->count == 1) return keeps_shape ? 1 : 3;
    return is_model ? 3 : self->count;
}

static double drag_angle(const handles *self, vector place, bool snaps) {
    vector centre = to_local(&self->outer, self->own.origin);
    vector from = vector_minus(to_local(&self->outer, self->grip), centre);
    vector to = vector_minus(to_local(&self->outer, place), centre);
    double turn = atan2(vector_cross(from, to).z, vector_dot(from, to)) / RADIANS_PER_DEGREE;
    double angle = remainder(self->numbers[0] + turn, 360);
    return snaps ? SNAP_DEGREES * rounded(angle / SNAP_DEGREES, 1) : rounded(angle, 10);
}

/* The foot of what slides keeps its distance from the mouse on the screen. */
static bool find_dragged_place(const handles *self, const workbench *bench, vector *out) {
    ui_point foot = {self->foot.x + bench->mouse.x - self->pressed_at.x,
                     self->foot.y + bench->mouse.y - self->pressed_at.y};
    return self->slides ? viewport_pick(&bench->view, foot, true, out)
                        : viewport_pick_level(&bench->view, bench->mouse, self->grip.z, out);
}

void handles_follow(handles *self, workbench *bench) {
    const char *field = self->held ? field_of(bench, self->object, self->held) : NULL;
    self->has_moved |= viewport_points_between(self->pressed_at, bench->mouse) >= LEAST_DRAG;
    if (!field || !self->has_moved) return;
    double numbers[FIELD_MAX_NUMBERS];
    memcpy(numbers, self->numbers, sizeof numbers);
    size_t count = 3;
    vector place;
    if (self->held == HANDLE_LIFT) {
        double metres =
            (self->pressed_at.y - bench->mouse.y) * viewport_metres_per_point(&bench->view, self->own.origin);
        numbers[2] = rounded(numbers[2] + metres, 100);
    } else if (!find_dragged_place(self, bench, &place)) {
        return;
    } else if (self->held == HANDLE_TURN) {
        numbers[0] = drag_angle(self, place, bench->ctrl);
        count = 1;
    } else if (self->held == HANDLE_MOVE || self->held == HANDLE_BODY) {
        vector step = vector_minus(to_local(&self->outer, place), to_local(&self->outer, self->grip));
        numbers[0] = rounded(numbers[0] + step.x, bench->ctrl ? 1 : 100);
        numbers[1] = rounded(numbers[1] + step.y, bench->ctrl ? 1 : 100);
    } else {
        count = drag_scale(self, workbench_class(bench, self->object) == CLASS_TERRAIN_MODEL, place, numbers);
    }
    workbench_drag_numbers(bench, self->object, field, numbers, count);
}

void handles_release(handles *self, workbench *bench) {
    handles_follow(self, bench);
    if (self->held == HANDLE_BODY && !self->has_moved && workbench_class(bench, self->object) == CLASS_TERRAIN_STAMP)
        workbench_select(bench, stamp_at(bench, self->grip, self->object));
    self->held = HANDLE_NONE;
}

static void draw_outline(const workbench *bench, terrane_id id) {
    double size[FIELD_MAX_NUMBERS];
    workbench_numbers(bench, id, "size", size);
    placement own = placement_of(bench, id);
    bool is_round = is_ellipse(bench, id);
    vector rim[OUTLINE_PIECES + 1];
    for (int i = 0; i <= OUTLINE_PIECES; i++) {
        double x = cos(2 * PI * i / OUTLINE_PIECES), y = sin(2 * PI * i / OUTLINE_PIECES);
        double reach = is_round ? 0.5 : 0.5 / fmax(fabs(x), fabs(y));
        vector place = to_world(&own, reach * x * size[0], reach * y * size[1]);
        rim[i] = viewport_drape(&bench->view, place.x, place.y, i ? rim[i - 1].z : 0);
    }
    viewport_draw_path(&bench->view, rim, COUNT_OF(rim), UI_YELLOW, 1.5f);
}

static void draw_box(const workbench *bench, const terrane_thing *thing) {
    double sine, cosine;
    sin_cos_degrees(thing->angle, &sine, &cosine);
    vector corners[8];
    for (int i = 0; i < 8; i++) {
        double own[3];
        for (int axis = 0; axis < 3; axis++)
            own[axis] = thing->scale[axis] * (i >> axis & 1 ? thing->high[axis] : thing->low[axis]);
        corners[i] = (vector){thing->x + cosine * own[0] - sine * own[1], thing->y + sine * own[0] + cosine * own[1],
                              thing->z + own[2]};
        for (int axis = 0; axis < 3; axis++) {
            if (i >> axis & 1)
                viewport_draw_line(&bench->view, corners[i ^ 1 << axis], corners[i], UI_YELLOW - 0x60, 1);
        }
    }
}

static void draw_knob(handle which, ui_point at, uint32_t color, float size) {
    if (which == HANDLE_LIFT)
        ui_draw_triangle((ui_point){at.x, at.y - 1.5f * size}, (ui_point){at.x + size, at.y + 0.8f * size},
                         (ui_point){at.x - size, at.y + 0.8f * size}, color);
    else if (which >= HANDLE_SCALE_X)
        ui_draw_box((ui_box){at.x - 0.8f * size, at.y - 0.8f * size, 1.6f * size, 1.6f * size}, color, true);
    else
        ui_draw_disc(at, size, color);
}

static void draw_caption(const handles *self, const workbench *bench, handle lit) {
    static const char *const verbs[HANDLE_COUNT] = {"",          "Move",      "Lift",  "Turn",
                                                    "Stretch X", "Stretch Y", "Scale", "Move"};
    const char *field = field_of(bench, bench->selected, lit);
    if (!field || (lit == HANDLE_BODY && !self->has_moved)) return;
    char caption[128];
    snprintf(caption, sizeof caption, "%s   %s", verbs[lit],
             live_field_text(&bench->live, bench->client, bench->selected, field));
    ui_draw_caption(UI_WHITE, caption);
}

void handles_draw(const handles *self, const workbench *bench) {
    static const uint32_t colors[HANDLE_COUNT] = {0,          UI_WHITE,   0x6fb7ffff, UI_YELLOW,
                                                  0xff6b6bff, 0x7be07bff, 0xd0d0d0ff};
    if (workbench_class(bench, bench->selected) == CLASS_TERRAIN_STAMP) draw_outline(bench, bench->selected);
    terrane_thing thing;
    if (terrane_get_thing(bench->client, bench->selected, &thing) && thing.kind == TERRANE_THING_MODEL)
        draw_box(bench, &thing);
    gizmo shown;
    if (!find_gizmo(bench, &shown)) return;
    vector ring[RING_PIECES + 1];
    for (int i = 0; i <= RING_PIECES; i++)
        ring[i] = to_world(&shown.level, RING * cos(2 * PI * i / RING_PIECES), RING * sin(2 * PI * i / RING_PIECES));
    if (field_of(bench, bench->selected, HANDLE_TURN))
        viewport_draw_path(&bench->view, ring, COUNT_OF(ring), UI_YELLOW - 0x90, 1);
    handle lit = self->held ? self->held : handle_under_mouse(bench, &shown);
    for (handle each = HANDLE_SCALE; each >= HANDLE_MOVE; each--) {
        if (!field_of(bench, bench->selected, each)) continue;
        if (each != HANDLE_TURN) ui_draw_line(shown.at[HANDLE_MOVE], shown.at[each], colors[each], 2);
        draw_knob(each, shown.at[each], UI_SHADE, each == lit ? 10.5f : 8.5f);
        draw_knob(each, shown.at[each], colors[each], each == lit ? 9 : 7);
    }
    if (lit && (self->held || !ui_get_input().wants_mouse)) draw_caption(self, bench, lit);
}

/* At its middle point, since the middle of its box may lie far from it. */
static void look_at_line(workbench *bench, const point_list *points, bool is_outline) {
    vector low = {INFINITY, INFINITY, 0}, high = {-INFINITY, -INFINITY, 0};
    for (const control_point *each = points->items; each < points->items + points->count; each++) {
        low.x = fmin(low.x, each->x), low.y = fmin(low.y, each->y);
        high.x = fmax(high.x, each->x), high.y = fmax(high.y, each->y);
    }
    const control_point *middle = &points->items[points->count / 2];
    vector at = is_outline ? vector_between(low, high, 0.5) : (vector){middle->x, middle->y, 0};
    workbench_queue_look_at(bench, at.x, at.y, clamp(vector_length(vector_minus(high, low)), 20, 20000));
}

void handles_look_at(workbench *bench, terrane_id id) {
    SCOPED(spline) line = {0};
    if (object_line_read(bench->client, id, &line)) {
        look_at_line(bench, &line.points, schema_find_field(workbench_class(bench, id), "outline"));
        return;
    }
    if (!field_of(bench, id, HANDLE_MOVE)) return;
    placement own = placement_of(bench, id);
    double size[FIELD_MAX_NUMBERS];
    workbench_numbers(bench, id, "size", size);
    double span = fmax(size[0] * vector_length(own.x_axis), size[1] * vector_length(own.y_axis));
    terrane_thing thing;
    if (terrane_get_thing(bench->client, id, &thing)) span = 2 * hypot(thing.x1 - thing.x0, thing.y1 - thing.y0);
    if (markers_show(bench, id)) span = 30;
    workbench_queue_look_at(bench, own.origin.x, own.origin.y, span > 0 ? clamp(1.3 * span, 20, 20000) : 500);
}
