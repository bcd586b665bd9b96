#include "editor/line_tool.h"

#include "base/numbers.h"

#include <string.h>

/* In points. */
enum { SHORE_STEP = 6, LEAST_APART = 4 };

static class_id class_of(tool used) {
    return used == TOOL_ROAD ? CLASS_TERRAIN_ROAD : CLASS_TERRAIN_RIVER;
}

static bool pick(const workbench *bench, vector *out) {
    if (!viewport_pick(&bench->view, bench->mouse, true, out)) return false;
    out->x = round(out->x * 100) / 100 + 0.0, out->y = round(out->y * 100) / 100 + 0.0;
    return true;
}

/* While commands are on their way, the line goes on from the last click. Once all is quiet, it goes on from what the
 * world has, so an undo, a refusal or someone else's edit is taken into account. */
static void catch_up(line_tool *self, point_handles *points, const workbench *bench, vector place) {
    if (self->used != bench->kept.chosen) *self = (line_tool){.used = bench->kept.chosen};
    if (bench->running || bench->queued.count || (self->laid == 1 && !bench->selected)) return;
    line_view_update(&points->line, bench);
    const spline *curve = &points->line.curve;
    bool goes_on = self->laid > 1 && terrane_find_object(bench->client, self->name) == bench->selected;
    if (workbench_class(bench, bench->selected) != class_of(self->used) || !curve->points.count ||
        spline_is_closed(curve)) {
        self->laid = 0;
        return;
    }
    const control_point *first = curve->points.items, *last = first + curve->points.count - 1;
    if (!goes_on) {
        self->laid = 0, self->is_new = false;
        self->goes_back = hypot(first->x - place.x, first->y - place.y) < hypot(last->x - place.x, last->y - place.y);
    }
    if (self->goes_back) last = first;
    self->last = (vector){last->x, last->y, last->z};
    snprintf(self->name, sizeof self->name, "#%u", bench->selected);
}

static bool has_start(const line_tool *self, const point_handles *points, const workbench *bench) {
    return self->laid || (workbench_class(bench, bench->selected) == class_of(self->used) &&
                          points->line.curve.points.count && !spline_is_closed(&points->line.curve));
}

/* The click is on the shore to be, so the water starts at the lowest ground beside it. */
static void fill_lake(workbench *bench, vector shore) {
    double step = fmax(SHORE_STEP * viewport_metres_per_point(&bench->view, shore), 2);
    vector lowest = shore;
    for (int i = 0; i < 16; i++) {
        vector tried =
            viewport_drape(&bench->view, shore.x + step * cos(i * PI / 8), shore.y + step * sin(i * PI / 8), INFINITY);
        if (tried.z < lowest.z) lowest = tried;
    }
    workbench_await_free_name(bench, "Lake");
    workbench_queue(bench, "lake %.1f %.1f %.2f name=%s", lowest.x, lowest.y, shore.z, bench->awaited);
}

/* A new road is draped as a whole each time. Otherwise it could not begin to climb before the hill that a later click
 * leads it up, and would cut ever deeper. */
static void add_point(const line_tool *self, workbench *bench, vector place) {
    bool drapes_all = self->is_new && self->used == TOOL_ROAD;
    if (drapes_all) workbench_queue(bench, "stroke begin");
    workbench_queue(bench, "set %s points[%s]=\"%s%.10g %.10g%s\"", self->name,
                    live_field_name_point(self->last.x, self->last.y).text, self->goes_back ? "" : "*; ", place.x,
                    place.y, self->goes_back ? "; *" : "");
    if (!drapes_all) return;
    workbench_queue(bench, "drape %s", self->name);
    workbench_queue(bench, "stroke end");
}

void line_tool_press(line_tool *self, point_handles *points, workbench *bench) {
    vector place;
    if (!pick(bench, &place)) return;
    if (bench->kept.chosen == TOOL_LAKE) {
        fill_lake(bench, place);
        return;
    }
    catch_up(self, points, bench, place);
    if (!has_start(self, points, bench)) {
        workbench_select(bench, 0);
        self->laid = 1, self->goes_back = false, self->is_new = true;
    } else if (hypot(place.x - self->last.x, place.y - self->last.y) <
               LEAST_APART * viewport_metres_per_point(&bench->view, place)) {
        return; /* a double click */
    } else if (self->laid == 1) {
        char fields[160];
        snprintf(fields, sizeof fields, "points=\"%.2f %.2f; %.2f %.2f\"", self->last.x, self->last.y, place.x,
                 place.y);
        workbench_queue_new(bench, schema_class(class_of(self->used))->name, self->used == TOOL_ROAD ? "Road" : "River",
                            fields);
        memcpy(self->name, bench->awaited, sizeof self->name);
        self->laid = 2;
    } else {
        add_point(self, bench, place);
        self->laid = MAX(self->laid, (size_t)2) + 1;
    }
    self->last = place;
}

void line_tool_press_handle(line_tool *self, const point_handles *points, const workbench *bench) {
    const point_list *all = &points->line.curve.points;
    self->may_close = bench->kept.chosen == TOOL_ROAD && self->used == TOOL_ROAD && self->laid > 1 &&
                      points->held == GRIP_POINT && all->count >= 3 &&
                      control_point_same_place(&points->taken, &all->items[self->goes_back ? all->count - 1 : 0]);
    self->is_new &= self->may_close;
}

void line_tool_release_handle(line_tool *self, point_handles *points, workbench *bench) {
    bool closes = self->may_close && !points->has_moved;
    self->may_close = false, self->is_new &= closes;
    if (!closes) return;
    vector end = {points->taken.x, points->taken.y, points->taken.z};
    catch_up(self, points, bench, end);
    if (!self->laid) return;
    add_point(self, bench, end);
    self->laid = 0, points->object = 0;
}

void line_tool_draw(line_tool *self, point_handles *points, workbench *bench) {
    vector place;
    char caption[96];
    if (!pick(bench, &place)) return;
    if (bench->kept.chosen == TOOL_LAKE) {
        snprintf(caption, sizeof caption, "Fill up to %.2f m", place.z);
        ui_draw_caption(UI_WHITE, caption);
        return;
    }
    catch_up(self, points, bench, place);
    if (!has_start(self, points, bench)) return;
    double run = hypot(place.x - self->last.x, place.y - self->last.y);
    viewport_draw_line(&bench->view, self->last, place, UI_WHITE, 1.5f);
    snprintf(caption, sizeof caption, "%.0f m, %+.1f %%", run, 100 * (place.z - self->last.z) / fmax(run, 0.01));
    ui_draw_caption(UI_WHITE, caption);
}
