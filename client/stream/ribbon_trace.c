#include "stream/ribbon_trace.h"

#include "base/numbers.h"
#include "base/text.h"
#include "mission/spline.h"

#include <math.h>

enum { MAX_RIBBON_POINTS = 64 };
#define UNSEEN_ERROR_M 0.015f
#define BRIDGE_DEPTH_M 1.1

/* One ribbon in the making. */
typedef struct tracer {
    traced_ribbons *out;
    terrane_ribbon next;
    terrane_ribbon_point points[MAX_RIBBON_POINTS];
    double along_m; /* of the start of the stretch */
} tracer;

void traced_ribbons_free(traced_ribbons *self) {
    free(self->ribbons.items);
    free(self->points.items);
    *self = (traced_ribbons){0};
}

/* After Douglas and Peucker. No point gets a larger error than the one that it depends on. */
static void rank_points(terrane_ribbon_point *first, terrane_ribbon_point *last, float limit) {
    if (last - first < 2) return;
    float east = last->x - first->x, north = last->y - first->y, worst = -1;
    float per_square = 1 / MAX(east * east + north * north, 1e-9f);
    terrane_ribbon_point *furthest = first + 1;
    for (terrane_ribbon_point *each = first + 1; each < last; each++) {
        float x = each->x - first->x, y = each->y - first->y;
        float t = MIN(MAX((x * east + y * north) * per_square, 0.0f), 1.0f);
        float z = each->z - first->z - t * (last->z - first->z);
        float wider = each->half_width - first->half_width - t * (last->half_width - first->half_width);
        x -= t * east, y -= t * north;
        float square = x * x + y * y + z * z + wider * wider;
        if (square > worst) worst = square, furthest = each;
    }
    furthest->error = MIN(sqrtf(worst), limit);
    rank_points(first, furthest, furthest->error);
    rank_points(furthest, last, furthest->error);
}

static void finish_ribbon(tracer *self, bool is_cut) {
    terrane_ribbon *made = &self->next;
    size_t traced = made->count;
    self->points[0].error = self->points[traced - 1].error = INFINITY;
    rank_points(self->points, self->points + traced - 1, INFINITY);
    float low[2] = {0, 0}, high[2] = {0, 0};
    made->count = 0;
    for (const terrane_ribbon_point *each = self->points; each < self->points + traced; each++) {
        if (each->error < UNSEEN_ERROR_M) continue;
        ARRAY_PUSH(&self->out->points, *each);
        made->count++;
        made->width = MAX(made->width, 2 * each->half_width);
        low[0] = MIN(low[0], each->x - each->half_width), high[0] = MAX(high[0], each->x + each->half_width);
        low[1] = MIN(low[1], each->y - each->half_width), high[1] = MAX(high[1], each->y + each->half_width);
    }
    made->x0 = made->x + low[0], made->y0 = made->y + low[1];
    made->x1 = made->x + high[0], made->y1 = made->y + high[1];
    made->ends_square = is_cut;
    self->out->widest = MAX(self->out->widest, made->width);
    ARRAY_PUSH(&self->out->ribbons, *made);
    made->count = 0;
    made->width = 0;
    made->starts_square = false;
}

static void add_station(tracer *self, const station *at) {
    terrane_ribbon *made = &self->next;
    double along_m = self->along_m + at->along;
    if (!made->count) made->x = at->x, made->y = at->y, made->along = along_m;
    self->points[made->count++] = (terrane_ribbon_point){
        (float)(at->x - made->x), (float)(at->y - made->y),       made->kind == TERRANE_RIBBON_DECK ? (float)at->z : 0,
        (float)at->width / 2,     (float)(along_m - made->along), .error = 0};
}

/* Ribbons that follow each other share a point. */
static void add_stretch(tracer *self, const station_list *stations, bool is_last) {
    for (size_t i = self->next.count > 0; i < stations->count; i++) {
        add_station(self, &stations->items[i]);
        if (self->next.count < MAX_RIBBON_POINTS || (is_last && i + 1 == stations->count)) continue;
        finish_ribbon(self, false);
        add_station(self, &stations->items[i]);
    }
}

/* A MeshRoad's nodes each have a depth, after the width. */
static float depth_of(const object *described) {
    double least = INFINITY;
    for (size_t i = 0; i < described->fields.count; i++) {
        const char *text = described->fields.items[i].text;
        double number = 0;
        int count = 0;
        if (!text_same(described->fields.items[i].key, "Node")) continue;
        while (count < 5 && text_scan_number(&text, &number)) count++;
        if (count == 5) least = MIN(least, number);
    }
    return (float)(isinf(least) ? BRIDGE_DEPTH_M : clamp(least, 0.05, 100));
}

/* Heights take many more stations, and only a deck needs them. */
static void trace_stretch(const spline *curve, size_t stretch, terrane_ribbon_kind kind, station_list *out) {
    const control_point *ends = &curve->points.items[stretch];
    double width = isnan(ends[0].width) ? curve->width : ends[0].width;
    bool is_flat = kind != TERRANE_RIBBON_DECK && width == (isnan(ends[1].width) ? curve->width : ends[1].width);
    (is_flat ? spline_trace_flat : spline_trace)(curve, stretch, out);
    for (size_t i = 0; is_flat && i < out->count; i++) out->items[i].width = width;
}

void ribbon_trace(const object *described, terrane_ribbon_kind kind, size_t max_points, traced_ribbons *out) {
    SCOPED(spline) curve = {0};
    SCOPED(station_list) stations = {0};
    if (!spline_read(described, &curve)) return;
    tracer self = {out, {.object = described->id, .depth = depth_of(described)}, .along_m = 0};
    for (size_t i = 0, count = spline_stretch_count(&curve); i < count; i++) {
        const control_point *from = &curve.points.items[i];
        bool is_bridge = from->stretch == STRETCH_BRIDGE && kind == TERRANE_RIBBON_ROAD;
        bool is_cut = i + 1 < count && from[1].stretch != from->stretch;
        bool is_last = is_cut || i + 1 == count || out->points.count >= max_points;
        self.next.kind = is_bridge ? TERRANE_RIBBON_DECK : kind;
        self.next.has_parapets = is_bridge;
        trace_stretch(&curve, i, self.next.kind, &stations);
        if (is_bridge || from->stretch == STRETCH_ON_GROUND) add_stretch(&self, &stations, is_last);
        self.along_m += stations.items[stations.count - 1].along;
        if (!is_last) continue;
        if (self.next.count) finish_ribbon(&self, is_cut);
        self.next.starts_square = true;
        if (out->points.count >= max_points) break;
    }
    const terrane_ribbon_point *points = out->points.items;
    for (size_t i = 0; i < out->ribbons.count; points += out->ribbons.items[i++].count)
        out->ribbons.items[i].points = points;
}
