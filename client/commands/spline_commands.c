/* Commands for roads and rivers. */
#include "commands/command.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "commands/object_line.h"

#include <math.h>

status command_drape(call *self) {
    terrane_id id = 0;
    TRY(call_object(self, self->arguments[0], &id));
    return call_edit(self, terrane_drape_object(self->client, id, &self->error), NULL);
}

static void reply_station(call *self, json_t *points, station place) {
    json_array_append_new(points, command_json_vector((double[]){place.x, place.y, place.z}));
    buffer_print(&self->text, "%.3f %.3f %.3f\n", place.x + 0.0, place.y + 0.0, place.z + 0.0);
}

/* The end is always given, and a step that falls just short of it is not. */
static void reply_points(call *self, const spline *curve, double length_m, double step_m) {
    SCOPED(station_list) stations = {0};
    json_t *points = call_reply(self, "points", json_array());
    double start_m = 0, count = 0;
    for (size_t stretch = 0; stretch < spline_stretch_count(curve); stretch++) {
        spline_trace(curve, stretch, &stations);
        double end_m = start_m + stations.items[stations.count - 1].along;
        for (; count * step_m < end_m && (count == 0 || count * step_m < length_m - MIN(step_m, 1.0) / 20); count++)
            reply_station(self, points, station_list_at(&stations, count * step_m - start_m));
        start_m = end_m;
    }
    reply_station(self, points, station_list_at(&stations, INFINITY));
}

status command_path(call *self) {
    terrane_id id = 0;
    double step_m = 1, length_m, steepest;
    TRY(call_option_number(self, "step", 0.01, 1e7, &step_m));
    TRY(call_object(self, self->arguments[0], &id));
    const char *class_name = terrane_get_object(self->client, id).class_name;
    const field_spec *points = object_line_field(schema_find_class(class_name));
    SCOPED(spline) curve = {0};
    if ((points && points->type != FIELD_LINE) || !object_line_read(self->client, id, &curve))
        return FAIL(&self->why, STATUS_INVALID, "%s is a %s; only roads and rivers have a path", self->arguments[0],
                    class_name);
    spline_measure(&curve, &length_m, &steepest);
    if (length_m / step_m > PATH_MAX_POINTS) {
        return FAIL(&self->why, STATUS_LIMIT, "a path may have %d points, and %s is %.0f m long; give step=%g or more",
                    PATH_MAX_POINTS, self->arguments[0], length_m, ceil(length_m / PATH_MAX_POINTS * 100) / 100);
    }
    reply_points(self, &curve, length_m, step_m);
    call_reply_metres(self, "length", length_m);
    call_reply_metres(self, "steepest", 100 * steepest);
    buffer_print(&self->text, "%.1f m long, at most %.1f %% steep\n", length_m, 100 * steepest);
    return STATUS_OK;
}
