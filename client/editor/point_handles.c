#include "editor/point_handles.h"

#include "base/bounds.h"
#include "base/numbers.h"

/* In points. Handles that would crowd each other are left out until the eye comes nearer. */
enum { GRIP_REACH = 9, LEAST_DRAG = 4, LEAST_APART = 10, MIDDLE_LEAST_APART = 36, ARM = 26, LABEL_WIDTH = 70 };

enum { WHOLE_MOST_POINTS = 128 }; /* so that they fit a live field */

typedef struct knob {
    point_grip grip;
    size_t index;
    vector place;
    ui_point at;
} knob;

typedef struct knob_list {
    knob *items;
    size_t count, capacity;
} knob_list;

static void knob_list_free(knob_list *self) {
    free(self->items);
}

void point_handles_free(point_handles *self) {
    line_view_free(&self->line);
    point_list_free(&self->whole);
}

static double rounded(double metres) {
    return round(metres * 100) / 100 + 0.0;
}

/* SIZE_MAX if none is chosen, or if it is gone. */
static size_t find_chosen(point_handles *self, const workbench *bench) {
    line_view_update(&self->line, bench);
    const point_list *points = &self->line.curve.points;
    for (size_t i = 0; self->line.field && self->object == self->line.object && i < points->count; i++) {
        if (control_point_same_place(&points->items[i], &self->chosen)) return i;
    }
    return SIZE_MAX;
}

static double width_of(const point_handles *self, const control_point *point) {
    return isnan(point->width) ? self->line.curve.width : point->width;
}

static bool add_knob(const workbench *bench, knob added, knob_list *out) {
    ui_box area = bench->world_area;
    bool shows = viewport_project(&bench->view, added.place, &added.at) && added.at.x > area.x &&
                 added.at.x < area.x + area.width && added.at.y > area.y && added.at.y < area.y + area.height;
    if (shows) ARRAY_PUSH(out, added);
    return shows;
}

/* The unit vector to the right of the line, at a point. */
static vector side_at(const spline *curve, size_t index) {
    SCOPED(station_list) traced = {0};
    bool is_last = index == spline_stretch_count(curve);
    spline_trace_flat(curve, index - is_last, &traced);
    const station *at = &traced.items[is_last ? traced.count - 1 : 0];
    return (vector){at->north, -at->east, 0};
}

static void add_side_knobs(const point_handles *self, const workbench *bench, size_t index, knob_list *out) {
    const control_point *point = &self->line.curve.points.items[index];
    vector place = {point->x, point->y, point->z};
    double arm_m = ARM * viewport_metres_per_point(&bench->view, place);
    vector edge = vector_step(place, side_at(&self->line.curve, index), width_of(self, point) / 2 + arm_m);
    add_knob(bench, (knob){GRIP_WIDTH, index, .place = edge}, out);
    if (add_knob(bench, (knob){GRIP_HEIGHT, index, .place = place}, out)) out->items[out->count - 1].at.y -= ARM;
}

static void add_whole_knob(const point_list *points, const workbench *bench, knob_list *out) {
    vector sum = {0, 0, 0};
    for (const control_point *each = points->items; each < points->items + points->count; each++)
        sum = vector_step(sum, (vector){each->x, each->y, each->z}, 1 / (double)points->count);
    add_knob(bench, (knob){GRIP_WHOLE, .place = viewport_drape(&bench->view, sum.x, sum.y, sum.z)}, out);
}

static void list_knobs(point_handles *self, const workbench *bench, knob_list *out) {
    size_t chosen = find_chosen(self, bench);
    const point_list *points = &self->line.curve.points;
    ui_point last = {-INFINITY, -INFINITY};
    for (size_t i = 0; self->line.field && i < points->count; i++) {
        vector place = {points->items[i].x, points->items[i].y, points->items[i].z}, middle;
        ui_point at, next = {INFINITY, INFINITY};
        viewport_project(&bench->view, place, &at);
        if (viewport_points_between(at, last) < LEAST_APART && i != chosen && i + 1 < points->count) continue;
        last = at;
        bool shows = add_knob(bench, (knob){GRIP_POINT, i, .place = place}, out);
        if (i + 1 < points->count) {
            const control_point *after = &points->items[i + 1];
            shows |= viewport_project(&bench->view, (vector){after->x, after->y, after->z}, &next) &&
                     fabsf(next.x) < 2 * bench->view.size.x && fabsf(next.y) < 2 * bench->view.size.y;
        }
        if (shows && viewport_points_between(at, next) > MIDDLE_LEAST_APART &&
            line_view_find_middle(&self->line, i, &middle))
            add_knob(bench, (knob){GRIP_MIDDLE, i, .place = middle}, out);
    }
    if (chosen != SIZE_MAX && !line_view_is_outline(&self->line)) add_side_knobs(self, bench, chosen, out);
    if (self->line.lies_on_ground && points->count <= WHOLE_MOST_POINTS) add_whole_knob(points, bench, out);
}

static const knob *knob_under_mouse(const knob_list *knobs, const workbench *bench) {
    const knob *best = NULL;
    float reach = GRIP_REACH;
    for (const knob *each = knobs->items; each < knobs->items + knobs->count; each++) {
        float distance = viewport_points_between(each->at, bench->mouse);
        if (distance < reach) best = each, reach = distance;
    }
    return best;
}

/* `replaced` names the point that makes way for it, or that it follows. */
static void send_chosen(point_handles *self, workbench *bench, const control_point *replaced, bool follows) {
    control_point sent = self->chosen;
    if (line_view_is_outline(&self->line)) sent.z = NAN;
    SCOPED(buffer) text = {0};
    point_list_write(&(point_list){&sent, 1, 1}, &text);
    live_field_set_point(&bench->live, bench->client, self->object, self->line.field->name,
                         (live_point){replaced->x, replaced->y, follows}, buffer_text(&text));
}

bool point_handles_delete(point_handles *self, workbench *bench) {
    if (find_chosen(self, bench) == SIZE_MAX) return false;
    workbench_queue(bench, "set #%u %s[%s]=", self->object, self->line.field->name,
                    live_field_name_point(self->chosen.x, self->chosen.y).text);
    self->object = 0;
    return true;
}

bool point_handles_press(point_handles *self, workbench *bench) {
    SCOPED(knob_list) knobs = {0};
    list_knobs(self, bench, &knobs);
    const knob *pressed = knob_under_mouse(&knobs, bench);
    self->object = pressed ? self->line.object : 0;
    if (!pressed) return false;
    const control_point *points = self->line.curve.points.items;
    self->chosen = self->taken = points[pressed->index];
    if (pressed->grip == GRIP_POINT && bench->ctrl) return point_handles_delete(self, bench);
    self->held = pressed->grip;
    self->has_moved = false;
    self->is_aloft = (line_view_is_outline(&self->line) && !self->line.lies_on_ground) ||
                     (self->taken.stretch &&
                      (pressed->grip == GRIP_MIDDLE || (pressed->index && points[pressed->index - 1].stretch)));
    self->pressed_at = bench->mouse;
    if (self->held == GRIP_WHOLE) {
        self->chosen = self->taken =
            (control_point){pressed->place.x, pressed->place.y, pressed->place.z, NAN, STRETCH_ON_GROUND};
        self->whole.count = 0;
        for (size_t i = 0; i < self->line.curve.points.count; i++) ARRAY_PUSH(&self->whole, points[i]);
    }
    if (self->held != GRIP_MIDDLE) return true;
    bool has_width =
        !line_view_is_outline(&self->line) && (!isnan(self->taken.width) || !isnan(points[pressed->index + 1].width));
    double width = has_width ? (width_of(self, &self->taken) + width_of(self, &points[pressed->index + 1])) / 2 : NAN;
    self->chosen = (control_point){rounded(pressed->place.x), rounded(pressed->place.y), rounded(pressed->place.z),
                                   rounded(width), self->taken.stretch};
    self->taken.z = self->chosen.z;
    send_chosen(self, bench, &self->taken, true);
    return true;
}

static bool drag_width(point_handles *self, const workbench *bench) {
    size_t index = find_chosen(self, bench);
    vector from, to;
    if (index == SIZE_MAX || !viewport_pick_level(&bench->view, self->pressed_at, self->taken.z, &from) ||
        !viewport_pick_level(&bench->view, bench->mouse, self->taken.z, &to))
        return false;
    double wider = 2 * vector_dot(vector_minus(to, from), side_at(&self->line.curve, index));
    self->chosen.width =
        clamp(round(10 * (width_of(self, &self->taken) + wider)) / 10, SPLINE_MIN_WIDTH_M, SPLINE_MAX_WIDTH_M);
    return true;
}

/* A point that keeps its height, or that is off the ground, moves on the level plane through it. */
static bool drag_place(point_handles *self, const workbench *bench) {
    vector place;
    bool stays_level = bench->shift || self->is_aloft;
    if (!(stays_level ? viewport_pick_level(&bench->view, bench->mouse, self->taken.z, &place)
                      : viewport_pick(&bench->view, bench->mouse, true, &place)))
        return false;
    self->chosen.x = rounded(place.x), self->chosen.y = rounded(place.y);
    self->chosen.z = stays_level ? self->taken.z : NAN;
    return true;
}

static void send_whole(const point_handles *self, workbench *bench) {
    double east = rounded(self->chosen.x - self->taken.x), north = rounded(self->chosen.y - self->taken.y);
    SCOPED(buffer) text = {0};
    for (const control_point *each = self->whole.items; each < self->whole.items + self->whole.count; each++)
        buffer_print(&text, "%s%.10g %.10g", text.size ? "; " : "", each->x + east, each->y + north);
    live_field_set(&bench->live, bench->client, self->object, self->line.field->name, buffer_text(&text));
}

void point_handles_follow(point_handles *self, workbench *bench) {
    self->has_moved |= viewport_points_between(self->pressed_at, bench->mouse) >= LEAST_DRAG;
    line_view_update(&self->line, bench);
    if (!self->held || !self->has_moved || !self->line.field || self->object != self->line.object) return;
    if (self->held == GRIP_HEIGHT) {
        double unit = viewport_metres_per_point(&bench->view, (vector){self->taken.x, self->taken.y, self->taken.z});
        self->chosen.z = rounded(self->taken.z + (self->pressed_at.y - bench->mouse.y) * unit);
    } else if (!(self->held == GRIP_WIDTH ? drag_width(self, bench) : drag_place(self, bench))) {
        return;
    }
    if (self->held == GRIP_WHOLE)
        send_whole(self, bench);
    else
        send_chosen(self, bench, &self->taken, self->held == GRIP_MIDDLE);
}

void point_handles_release(point_handles *self, workbench *bench) {
    point_handles_follow(self, bench);
    self->held = GRIP_NONE;
}

static void print_measures(const line_view *line, char *text, size_t size) {
    bool is_long = line->length_m >= 10000;
    snprintf(text, size, is_long ? "%.2f km, steepest %.1f %%" : "%.0f m, steepest %.1f %%",
             is_long ? line->length_m / 1000 : line->length_m, 100 * line->steepest);
}

static void draw_caption(const point_handles *self, point_grip lit) {
    static const char *const verbs[] = {
        "",      "Move; Shift keeps its height, and Ctrl+click deletes it", "Insert a point", "Move all of it", "Width",
        "Height"};
    char caption[128];
    if (!self->held || line_view_is_outline(&self->line))
        snprintf(caption, sizeof caption, "%s", verbs[lit]);
    else if (lit == GRIP_WIDTH)
        snprintf(caption, sizeof caption, "%.1f m wide", width_of(self, &self->chosen));
    else
        print_measures(&self->line, caption, sizeof caption);
    ui_draw_caption(UI_WHITE, caption);
}

void point_handles_draw(point_handles *self, workbench *bench) {
    static const uint32_t colors[] = {0, UI_WHITE, UI_GREY, 0x7be07bff, 0xff6b6bff, 0x6fb7ffff};
    SCOPED(knob_list) knobs = {0};
    list_knobs(self, bench, &knobs);
    line_view_draw(&self->line, bench);
    const knob *lit = self->held || ui_get_input().wants_mouse ? NULL : knob_under_mouse(&knobs, bench);
    self->is_lit = lit;
    size_t chosen = find_chosen(self, bench);
    ui_point centre = {0, 0};
    for (const knob *each = knobs.items; each < knobs.items + knobs.count; each++) {
        bool is_chosen = each->grip == GRIP_POINT && each->index == chosen;
        float size = (each->grip == GRIP_MIDDLE ? 3.5f : 5.5f) + (each == lit ? 2.0f : 0.0f);
        if (is_chosen) centre = each->at;
        if (each->grip >= GRIP_WIDTH && centre.x > 0) ui_draw_line(centre, each->at, colors[each->grip], 2);
        ui_draw_disc(each->at, size + 1.5f, UI_SHADE);
        ui_draw_disc(each->at, size, is_chosen ? UI_YELLOW : colors[each->grip]);
    }
    if (lit || (self->held && self->has_moved)) draw_caption(self, lit ? lit->grip : self->held);
}

static bool edit_number(const char *label, double *number, ui_range range) {
    ui_label(UI_GREY, label + 2);
    ui_same_line(LABEL_WIDTH);
    ui_next_width(-1);
    bool is_edited = ui_numbers(label, number, 1, range);
    *number = rounded(clamp(*number, range.low, range.high));
    return is_edited;
}

static bool edit_stretch(stretch_kind *kind) {
    static const char *const names[] = {"On the ground", "Bridge", "Tunnel"};
    stretch_kind before = *kind;
    ui_label(UI_GREY, "Onward");
    ui_item_help("How the stretch from this point to the next meets the ground.");
    ui_same_line(LABEL_WIDTH);
    ui_next_width(-1);
    if (!ui_begin_choice("##stretch", names[*kind])) return false;
    for (stretch_kind each = 0; each <= STRETCH_TUNNEL; each++) {
        if (ui_selectable(names[each], each == before)) *kind = each;
    }
    ui_end();
    return *kind != before;
}

static void show_chosen(point_handles *self, workbench *bench, size_t index) {
    const double most_m = HEIGHT_MAX_MM / 1e3;
    bool is_awaited = bench->live.object == self->object && !isnan(self->chosen.z);
    control_point point = is_awaited ? self->chosen : self->line.curve.points.items[index];
    double width = width_of(self, &point), height = point.z;
    bool is_edited = false;
    if (edit_number("##Width", &width, (ui_range){SPLINE_MIN_WIDTH_M, SPLINE_MAX_WIDTH_M, 0.05, .format = "%.1f m"}))
        point.width = width, is_edited = true;
    if (edit_number("##Height", &height, (ui_range){-most_m, most_m, 0.05, .format = "%.2f m"}))
        point.z = height, is_edited = true;
    if (index < spline_stretch_count(&self->line.curve)) is_edited |= edit_stretch(&point.stretch);
    if (!is_edited) return;
    self->chosen = point;
    send_chosen(self, bench, &point, false);
}

void point_handles_show_panel(point_handles *self, workbench *bench) {
    size_t index = find_chosen(self, bench);
    if (!self->line.field) return;
    ui_separator();
    ui_text(UI_YELLOW, "%s, %zu points", workbench_label(bench, self->line.object), self->line.curve.points.count);
    if (!line_view_is_outline(&self->line)) {
        char measures[64];
        print_measures(&self->line, measures, sizeof measures);
        ui_paragraph(UI_WHITE, measures);
        if (ui_button("Fit to the ground again", -1, false)) workbench_queue(bench, "drape #%u", self->line.object);
        if (index != SIZE_MAX) show_chosen(self, bench, index);
    }
    if (index != SIZE_MAX && ui_button("Delete the point", -1, false)) point_handles_delete(self, bench);
}
