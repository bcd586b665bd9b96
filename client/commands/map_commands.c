/* Commands between the globe and a georeferenced world. */
#include "commands/command.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "commands/degrees.h"
#include "formats/globe.h"

#include <math.h>

static status read_map(call *self, const char **crs, double origin[2]) {
    TRY(call_sync(self));
    terrane_id ground = terrane_find_object(self->client, "Ground");
    terrane_get_numbers(self->client, ground, "geoOrigin", origin, 2);
    *crs = terrane_get_field(self->client, ground, "crs", NULL);
    if (*crs && **crs) return STATUS_OK;
    return FAIL(
        &self->why, STATUS_NOT_FOUND,
        "this world has no place on the globe; add a georeferenced stamp, or set Ground.crs and Ground.geoOrigin");
}

status call_locate(call *self, const char *place, double *x, double *y) {
    const char *crs = NULL;
    double point[2], origin[2];
    if (!degrees_read_place(place, &point[1], &point[0]) || fabs(point[1]) > 90 || fabs(point[0]) > 360) {
        return FAIL(&self->why, STATUS_INVALID,
                    "LAT LON is \"%.80s\"; expected a latitude from -90 to 90 and a longitude, such as 42.5 -1.52 or "
                    "42.5N 1.52W",
                    place);
    }
    TRY(read_map(self, &crs, origin));
    TRY(globe_convert(crs, false, point, &self->why));
    *x = point[0] - origin[0];
    *y = point[1] - origin[1];
    if (fmax(fabs(*x), fabs(*y)) <= WORLD_EXTENT_M) return STATUS_OK;
    return FAIL(&self->why, STATUS_INVALID,
                "that is %.0f km from the origin, outside the world; the latitude comes first", hypot(*x, *y) / 1000);
}

status command_locate(call *self) {
    SCOPED_MEMORY char *place = call_join_arguments(self);
    double x = 0, y = 0;
    TRY(call_locate(self, place, &x, &y));
    call_reply_metres(self, "x", x);
    call_reply_metres(self, "y", y);
    return STATUS_OK;
}

status command_where(call *self) {
    const char *crs = NULL;
    double x, y, origin[2];
    TRY(call_place(self, 0, &x, &y));
    TRY(read_map(self, &crs, origin));
    double point[] = {origin[0] + x, origin[1] + y};
    TRY(globe_convert(crs, true, point, &self->why));
    call_reply(self, "lat", json_real(round(point[1] * 1e9) / 1e9));
    call_reply(self, "lon", json_real(round(point[0] * 1e9) / 1e9));
    return STATUS_OK;
}
