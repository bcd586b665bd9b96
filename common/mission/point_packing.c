#include "mission/point_packing.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "mission/point_list.h"

#include <math.h>
#include <stdlib.h>

#define MAX_MM (WORLD_EXTENT_M * INT64_C(1000))
enum { COLUMNS = 4 };

static double *number_in(control_point *point, int column) {
    return column == 0 ? &point->x : column == 1 ? &point->y : column == 2 ? &point->z : &point->width;
}

static int64_t greatest_divisor(int64_t a, int64_t b) {
    return b ? greatest_divisor(b, a % b) : a;
}

/* Its step in millimetres, or 0 if no point has it. Then for each point 0 where it is missing, and else the number of
 * steps from the one before, with 1 added unless that is negative. */
static bool write_column(buffer *out, const point_list *points, int column) {
    int64_t step_mm = 0, last = 0;
    bool is_given = false;
    for (size_t i = 0; i < points->count; i++) {
        double metres = *number_in(&points->items[i], column);
        if (isnan(metres)) continue;
        if ((double)llround(metres * 1000) / 1000 != metres || (metres == 0 && signbit(metres))) return false;
        step_mm = greatest_divisor(llabs(llround(metres * 1000)), step_mm);
        is_given = true;
    }
    if (is_given && !step_mm) step_mm = 1;
    wire_write_unsigned(out, (uint64_t)step_mm);
    for (size_t i = 0; is_given && i < points->count; i++) {
        double metres = *number_in(&points->items[i], column);
        int64_t steps = isnan(metres) ? last : llround(metres * 1000) / step_mm;
        wire_write_signed(out, isnan(metres) ? 0 : steps - last + (steps >= last));
        last = steps;
    }
    return true;
}

static void read_column(wire_reader *in, point_list *points, int column) {
    int64_t step_mm = (int64_t)wire_read_unsigned(in, MAX_MM), last = 0;
    for (size_t i = 0; i < points->count; i++) {
        int64_t most = step_mm ? MAX_MM / step_mm : 0;
        int64_t code = step_mm ? wire_read_range(in, -most - last, most - last + 1) : 0;
        last += code - (code > 0);
        *number_in(&points->items[i], column) = code ? (double)(last * step_mm) / 1000 : NAN;
    }
}

bool point_packing_write(buffer *out, const char *text) {
    SCOPED(point_list) points = {0};
    SCOPED(buffer) again = {0};
    if (point_list_read(text, &points, &(fault){{0}}) != STATUS_OK || !points.count) return false;
    point_list_write(&points, &again);
    if (!bytes_equal(buffer_bytes(&again), bytes_of_text(text))) return false;
    size_t start = out->size, marked_count = points.count;
    wire_write_unsigned(out, points.count);
    for (int column = 0; column < COLUMNS; column++) {
        if (write_column(out, &points, column)) continue;
        out->size = start;
        return false;
    }
    while (marked_count && points.items[marked_count - 1].stretch == STRETCH_ON_GROUND) marked_count--;
    wire_write_unsigned(out, marked_count);
    for (size_t i = 0; i < marked_count; i++) wire_write_unsigned(out, points.items[i].stretch);
    return true;
}

void point_packing_read(wire_reader *in, buffer *text) {
    SCOPED(point_list) points = {.count = (size_t)wire_read_unsigned(in, POINTS_MAX_COUNT)};
    in->failed |= points.count > in->rest.size; /* so that a few bytes cost little work */
    if (in->failed) return;
    points.items = memory_alloc(points.count + 1, sizeof *points.items);
    for (int column = 0; column < COLUMNS; column++) read_column(in, &points, column);
    for (size_t i = 0, marked_count = (size_t)wire_read_unsigned(in, points.count); i < marked_count; i++)
        points.items[i].stretch = (stretch_kind)wire_read_unsigned(in, STRETCH_TUNNEL);
    if (!in->failed) point_list_write(&points, text);
}
