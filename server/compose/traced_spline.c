#include "compose/traced_spline.h"

#include "base/numbers.h"
#include "base/shared.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define RIVER_REACH_M 40.0
#define RIVER_SPEED_M_PER_S 0.6
enum { EDGE_MAX_M = 32, PIECE_MIN_M = 40 /* unless its stretch ends first */ };

static spline_style read_road(const object *described) {
    field_value shoulder = object_value(described, "shoulder");
    return (spline_style){shoulder.count ? shoulder.numbers[0] : SHOULDER_DEFAULT_M, .has_given_reach = shoulder.count};
}

static spline_style read_river(const object *described) {
    return (spline_style){RIVER_REACH_M, object_number(described, "depth"), .speed_m_per_s = RIVER_SPEED_M_PER_S};
}

/* Each Node is X Y Z WIDTH DEPTH. */
static spline_style read_torque_river(const object *described) {
    double depth_m = 0, first_z = NAN, last_z = NAN;
    for (size_t i = 0; i < described->fields.count; i++) {
        const char *text = described->fields.items[i].text;
        double numbers[5] = {0};
        size_t count = 0;
        if (!text_same(described->fields.items[i].key, "Node")) continue;
        while (count < COUNT_OF(numbers) && text_scan_number(&text, &numbers[count])) count++;
        depth_m = MAX(depth_m, clamp(numbers[4], 0, 1000));
        last_z = numbers[2], first_z = isnan(first_z) ? last_z : first_z;
    }
    double flow = object_number(described, "FlowMagnitude"), speed = clamp(fabs(flow), 0.1, 8);
    bool runs_back = last_z == first_z ? flow < 0 : last_z > first_z;
    return (spline_style){0, depth_m, runs_back ? -speed : speed, .leaves_ground = true};
}

static const struct spline_row {
    class_id of_class;
    spline_kind kind;
    spline_style (*read)(const object *described);
} rows[] = {
    {CLASS_TERRAIN_ROAD, SPLINE_ROAD, read_road},
    {CLASS_TERRAIN_RIVER, SPLINE_RIVER, read_river},
    {CLASS_RIVER, SPLINE_RIVER, read_torque_river},
};

static const struct spline_row *row_of(const object *described) {
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].of_class == described->kind) return &rows[i];
    }
    return NULL;
}

bool traced_spline_takes(const object *described) {
    return row_of(described);
}

class_id traced_spline_class(size_t index) {
    return index < COUNT_OF(rows) ? rows[index].of_class : CLASS_FOREIGN;
}

static void release_traced(void *block) {
    traced_spline *self = block;
    spline_free(&self->curve);
    for (size_t i = 0; i < self->pieces.count; i++) shared_release(self->pieces.items[i]);
    free(self->pieces.items);
    free(self->first_piece);
}

static void add_piece(traced_spline *self, uint32_t id, size_t stretch, const station_list *stations, bool is_last) {
    spline_piece *piece = shared_create(NULL, sizeof *piece + stations->count * sizeof(station));
    bool is_open = !spline_is_closed(&self->curve);
    piece->id = id, piece->kind = self->kind, piece->stretch = self->curve.points.items[stretch].stretch;
    piece->is_first = is_open && !self->pieces.count;
    piece->is_last = is_open && is_last && stretch + 1 == spline_stretch_count(&self->curve);
    const control_point *points = self->curve.points.items;
    size_t count = spline_stretch_count(&self->curve);
    piece->follows_span =
        !piece->is_first && stations->items[0].along == 0 && points[(stretch ? stretch : count) - 1].stretch;
    piece->precedes_span = !piece->is_last && is_last && points[stretch + 1 < count ? stretch + 1 : 0].stretch;
    piece->style.reach_m = self->style.reach_m, piece->style.depth_m = self->style.depth_m; /* leaves the padding 0 */
    piece->style.has_given_reach = self->style.has_given_reach, piece->style.leaves_ground = self->style.leaves_ground;
    piece->style.speed_m_per_s = self->style.speed_m_per_s;
    piece->count = stations->count;
    memcpy(piece->stations, stations->items, stations->count * sizeof(station));
    area box = AREA_NONE;
    double width = 0, reach = piece->stretch == STRETCH_ON_GROUND ? self->style.reach_m : 0;
    for (const station *each = stations->items; each < stations->items + stations->count; each++) {
        box = area_including(box, each->x, each->y);
        width = MAX(width, each->width);
    }
    double margin = width / 2 + reach;
    piece->box = (area){box.x0 - margin, box.y0 - margin, box.x1 + margin, box.y1 + margin};
    piece->narrow_m = width + reach / 2;
    ARRAY_PUSH(&self->pieces, piece);
}

static void trace_stretch(traced_spline *self, uint32_t id, size_t stretch, station_list scratch[2]) {
    station_list *whole = &scratch[0], *part = &scratch[1];
    spline_trace(&self->curve, stretch, whole);
    part->count = 0;
    ARRAY_PUSH(part, whole->items[0]);
    for (const station *each = whole->items + 1, *end = whole->items + whole->count; each < end; each++) {
        double edge_m = each->along - each[-1].along;
        for (int n = 1, count = (int)MAX(ceil(edge_m / EDGE_MAX_M), 1.0); n <= count; n++) {
            station next = n == count ? *each : station_list_at(whole, each[-1].along + edge_m * n / count);
            ARRAY_PUSH(part, next);
            bool is_last = n == count && each + 1 == end;
            if (!is_last &&
                (next.along - part->items[0].along < PIECE_MIN_M || end[-1].along - next.along < PIECE_MIN_M / 2.0))
                continue;
            add_piece(self, id, stretch, part, is_last);
            part->items[0] = next, part->count = 1;
        }
    }
}

static bool same_number(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static bool same_point(const control_point *a, const control_point *b) {
    return control_point_same_place(a, b) && a->z == b->z && same_number(a->width, b->width) &&
           a->stretch == b->stretch;
}

static bool same_stretch(const spline *one, size_t i, const spline *other, size_t j) {
    size_t count, other_count;
    const double *rises = spline_rises(one, i, &count), *other_rises = spline_rises(other, j, &other_count);
    for (size_t n = 0; n < count && count == other_count; n++) {
        if (rises[n] != other_rises[n]) return false;
    }
    return count == other_count && same_point(&one->points.items[i], &other->points.items[j]) &&
           same_point(&one->points.items[i + 1], &other->points.items[j + 1]);
}

/* How many stretches at the start and at the end keep their pieces. A stretch depends on two more to either side: their
 * lengths set its grade. So on a closed curve, each end depends on the other. */
static void count_kept(const traced_spline *self, const traced_spline *before, size_t *head, size_t *tail) {
    *head = *tail = 0;
    const spline *now = &self->curve, *then = before ? &before->curve : NULL;
    if (!then || now->width != then->width || self->style.reach_m != before->style.reach_m ||
        self->style.depth_m != before->style.depth_m || self->style.speed_m_per_s != before->style.speed_m_per_s ||
        self->style.has_given_reach != before->style.has_given_reach)
        return;
    size_t count = spline_stretch_count(now), old_count = spline_stretch_count(then), most = MIN(count, old_count);
    while (*head < most && same_stretch(now, *head, then, *head)) ++*head;
    if (*head == count && count == old_count) return;
    while (*head + *tail < most && same_stretch(now, count - 1 - *tail, then, old_count - 1 - *tail)) ++*tail;
    if ((spline_is_closed(now) || spline_is_closed(then)) && MIN(*head, *tail) < 2) *head = *tail = 0;
    *head -= MIN(*head, (size_t)2), *tail -= MIN(*tail, (size_t)2);
}

void traced_spline_trace(traced_spline *self, uint32_t id, const traced_spline *before) {
    size_t count = spline_stretch_count(&self->curve), head, tail;
    count_kept(self, before, &head, &tail);
    self->first_piece = memory_alloc(count + 1, sizeof *self->first_piece);
    station_list scratch[2] = {{0}};
    for (size_t stretch = 0; stretch < count; stretch++) {
        if (before && (stretch < head || stretch >= count - tail)) {
            size_t old = stretch < head ? stretch : stretch + spline_stretch_count(&before->curve) - count;
            for (size_t i = before->first_piece[old]; i < before->first_piece[old + 1]; i++)
                ARRAY_PUSH(&self->pieces, shared_retain(before->pieces.items[i]));
        } else {
            trace_stretch(self, id, stretch, scratch);
        }
        self->first_piece[stretch + 1] = self->pieces.count;
    }
    station_list_free(&scratch[0]);
    station_list_free(&scratch[1]);
}

traced_spline *traced_spline_read(const object *described) {
    if (!object_is_active(described) ||
        (schema_find_field(described->kind, "enabled") && !object_value(described, "enabled").choice))
        return NULL;
    traced_spline read = {.kind = row_of(described)->kind, row_of(described)->read(described)};
    bool is_whole = spline_read(described, &read.curve);
    const point_list *points = &read.curve.points;
    for (const control_point *each = points->items; is_whole && each < points->items + points->count; each++) {
        const control_point *last = each - (each > points->items);
        is_whole = !isnan(each->z);
        read.length_m += sqrt((each->x - last->x) * (each->x - last->x) + (each->y - last->y) * (each->y - last->y));
    }
    if (is_whole) return shared_create_holder(&read, sizeof read, release_traced);
    spline_free(&read.curve);
    return NULL;
}
