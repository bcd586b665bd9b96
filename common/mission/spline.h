/* The smooth curve through the points of a road or a river, for servers and clients alike.
 *
 * A stretch runs from one point to the next. It depends on those two and their neighbours alone, and is worked out with
 * + - * / and square roots, so every machine gets the same bits. Heights and widths never overshoot their points. */
#pragma once

#include "base/memory.h"
#include "mission/mission.h"
#include "mission/point_list.h"

/* Starts as {0}. */
typedef struct spline {
    point_list points;
    double width; /* of the points that give none */

    /* How the stretches follow the ground between their points: metres above the even grade, at even distances. Those
     * of stretch i run from `first_rise[i]` up to `first_rise[i + 1]`. With no `first_rise`, there are none. */
    uint32_t *first_rise;
    struct {
        double *items;
        size_t count, capacity;
    } rises;
} spline;

/* A place on the curve. Between two stations it counts as straight. */
typedef struct station {
    double x, y, z, width;
    double east, north; /* its direction, of length 1 */
    double along;       /* metres from the start of its stretch, as seen from above */
} station;

typedef struct station_list {
    station *items;
    size_t count, capacity;
} station_list;

void spline_free(spline *self);
void station_list_free(station_list *self);

/* For a TerrainRoad or a TerrainRiver, and for Torque's River, DecalRoad and MeshRoad. False, with no points, for other
 * objects and for points that make no line. `out` is overwritten. A TerrainRiver's heights never rise. */
bool spline_read(const object *described, spline *out);

/* Likewise, without its rises. */
bool spline_read_points(const object *described, spline *out);

/* For `points` or an `outline`. Numbers read back exactly, so round them first. */
void object_set_points(object *self, const char *key, const point_list *points);

/* Appends the text of the field `profile`, which holds the rises. Each stretch's are marked with a hash of its two
 * points, and count only while those stay as they are. */
void spline_write_profile(const spline *self, buffer *out);

static inline size_t spline_stretch_count(const spline *self) {
    return self->points.count ? self->points.count - 1 : 0;
}

/* True if it ends where it began. It is then smooth there too. */
bool spline_is_closed(const spline *self);

/* The rises of one stretch, and their number. */
const double *spline_rises(const spline *self, size_t stretch, size_t *count);

/* The heights from one of a stretch's rises to the next: z + length_m * t * (grade + t * (square + t * cube)). */
typedef struct height_step {
    double start_m, length_m, z, grade, square, cube;
} height_step;

typedef ARRAY_OF(height_step) height_step_list;

/* Replaces `out` by the steps of a stretch that is so long, without the work of tracing it. Free its items. */
void spline_list_height_steps(const spline *self, size_t stretch, double length_m, height_step_list *out);

static inline double height_step_z(const height_step *self, double along) {
    double t = (along - self->start_m) / self->length_m;
    return self->z + self->length_m * t * (self->grade + t * (self->square + t * self->cube));
}

/* Replaces `out` by the stations of a stretch, both ends included. They keep within a centimetre of the curve. A
 * missing Z counts as 0. */
void spline_trace(const spline *self, size_t stretch, station_list *out);

/* Likewise as seen from above: all heights are 0. */
void spline_trace_flat(const spline *self, size_t stretch, station_list *out);

/* The place so far along a traced stretch, or its nearer end. */
station station_list_at(const station_list *self, double along);

/* As seen from above, and the steepest grade as a fraction. */
void spline_measure(const spline *self, double *length_m, double *steepest);
