/* The part of spline.h that reads a curve from an object's fields, and writes its points and its profile. */
#include "mission/spline.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { MARK_BYTES = 3 };

/* Missions hold these marks, so they never change. */
static uint32_t mark_of(const control_point *ends) {
    uint32_t hash = 0;
    for (int i = 0; i < 2; i++) {
        const double numbers[] = {ends[i].x, ends[i].y, isnan(ends[i].z) ? 1e6 : ends[i].z};
        for (size_t n = 0; n < COUNT_OF(numbers); n++)
            hash = scramble(hash + (uint32_t)round_to_int32(numbers[n] * 1000) + 1);
    }
    return hash >> (32 - 8 * MARK_BYTES);
}

void spline_write_profile(const spline *self, buffer *out) {
    size_t start = out->size;
    for (size_t stretch = 0, count; stretch < spline_stretch_count(self); stretch++) {
        const double *rises = spline_rises(self, stretch, &count);
        if (!count) continue;
        if (out->size > start) buffer_append(out, "; ", 2);
        uint32_t mark = mark_of(&self->points.items[stretch]);
        for (int digit = 2 * MARK_BYTES; digit-- > 0;)
            buffer_append(out, &"0123456789abcdef"[mark >> 4 * digit & 15], 1);
        for (size_t i = 0; i < count; i++) {
            buffer_append(out, " ", 1);
            point_list_write_number(rises[i], out);
        }
    }
}

/* Returns the text after the mark. */
static const char *scan_mark(const char *text, uint32_t *out) {
    for (*out = 0; (*text >= '0' && *text <= '9') || (*text >= 'a' && *text <= 'f'); text++)
        *out = *out << 4 | (uint32_t)(*text <= '9' ? *text - '0' : *text - 'a' + 10);
    return text;
}

static const char *skip_separators(const char *text) {
    while (*text == ' ' || *text == ';') text++;
    return text;
}

/* Entries are in the order of their stretches. Where someone has changed points by hand, a few belong to none. */
static const char *find_entry(const char *text, const map *last_stretches, size_t stretch, uint32_t *mark) {
    for (; *(text = skip_separators(text)); text += strcspn(text, ";")) {
        scan_mark(text, mark);
        if ((uintptr_t)map_get(last_stretches, *mark) > stretch) break;
    }
    return text;
}

/* Returns false if entries are left over. `last_stretches` is optional. */
static bool read_entries(spline *self, const char *text, const map *last_stretches) {
    self->rises.count = 0;
    for (size_t stretch = 0; stretch < spline_stretch_count(self); stretch++) {
        uint32_t mark;
        text = last_stretches ? find_entry(text, last_stretches, stretch, &mark) : skip_separators(text);
        const char *rest = scan_mark(text, &mark);
        if (rest > text && mark == mark_of(&self->points.items[stretch])) {
            double rise;
            for (text = rest; *text == ' ' && (rest = text + 1, point_list_scan_number(&rest, &rise)); text = rest)
                ARRAY_PUSH(&self->rises, clamp(rise, -HEIGHT_MAX_MM / 1000.0, HEIGHT_MAX_MM / 1000.0));
        }
        self->first_rise[stretch + 1] = (uint32_t)self->rises.count;
    }
    return !*skip_separators(text);
}

static void read_profile(spline *self, const char *text) {
    if (!*text) return;
    self->first_rise = memory_alloc(self->points.count, sizeof *self->first_rise);
    if (read_entries(self, text, NULL)) return;
    map last_stretches = {.salt = (uintptr_t)self}; /* by mark, counted from 1 */
    for (size_t i = 0; i < spline_stretch_count(self); i++)
        map_put(&last_stretches, mark_of(&self->points.items[i]),
                (void *)(i + 1)); /* NOLINT(performance-no-int-to-ptr) */
    read_entries(self, text, &last_stretches);
    map_free(&last_stretches, NULL);
}

/* Each is X Y Z WIDTH, and more that we leave. Torque's editor lets one lie on another. */
static void read_nodes(const object *described, point_list *out) {
    for (size_t i = 0; i < described->fields.count; i++) {
        const char *text = described->fields.items[i].text;
        double numbers[4];
        size_t count = 0;
        if (!text_same(described->fields.items[i].key, "Node")) continue;
        while (count < 4 && text_scan_number(&text, &numbers[count])) count++;
        if (count < 4) continue;
        control_point node = {WITHIN_WORLD(numbers[0]), WITHIN_WORLD(numbers[1]),
                              clamp(numbers[2], -HEIGHT_MAX_MM / 1000.0, HEIGHT_MAX_MM / 1000.0),
                              clamp(numbers[3], SPLINE_MIN_WIDTH_M, SPLINE_MAX_WIDTH_M), STRETCH_ON_GROUND};
        const control_point *last = out->count ? &out->items[out->count - 1] : NULL;
        if (!last || fabs(node.x - last->x) + fabs(node.y - last->y) > 2 * POINTS_MIN_APART_M) ARRAY_PUSH(out, node);
    }
}

bool spline_read_points(const object *described, spline *out) {
    *out = (spline){0};
    fault ignored;
    bool is_ours = object_is_draped(described), is_read = true;
    if (is_ours)
        is_read = point_list_read(object_text(described, "points"), &out->points, &ignored) == STATUS_OK;
    else if (schema_find_field(described->kind, "Node"))
        read_nodes(described, &out->points);
    if (!is_read || point_list_check_line(&out->points, &ignored) != STATUS_OK) {
        spline_free(out);
        return false;
    }
    if (is_ours) out->width = object_number(described, "width");
    return true;
}

/* Lowers whatever lies above a place before it, and lifts rises that dip below the end of their stretch. */
static void keep_downhill(spline *self) {
    control_point *points = self->points.items;
    for (size_t i = 0; i < self->points.count; i++) {
        if (isnan(points[i].z)) return;
    }
    double start = points[0].z;
    for (size_t stretch = 0, count; stretch < spline_stretch_count(self); stretch++) {
        double end = points[stretch + 1].z, high = points[stretch].z, low = MIN(end, high), last = high;
        spline_rises(self, stretch, &count);
        for (size_t i = 0; i < count; i++) {
            double share = (double)(i + 1) / (double)(count + 1),
                   *rise = &self->rises.items[self->first_rise[stretch] + i];
            double z = start + share * (end - start) + *rise;
            last = clamp(z, low, last);
            if (last != z || high != start || low != end) *rise = last - high - share * (low - high);
        }
        start = end;
        points[stretch + 1].z = low;
    }
}

bool spline_read(const object *described, spline *out) {
    if (!spline_read_points(described, out)) return false;
    if (object_is_draped(described)) read_profile(out, object_text(described, "profile"));
    if (described->kind == CLASS_TERRAIN_RIVER) keep_downhill(out);
    return true;
}

void object_set_points(object *self, const char *key, const point_list *points) {
    SCOPED(buffer) text = {0};
    point_list_write(points, &text);
    object_set_field(self, key, buffer_text(&text));
}
