#include "compose/lake.h"

#include "compose/bank.h"
#include "mission/point_list.h"

#include <math.h>
#include <string.h>

#define SHELF_PER_DEPTH 3.0
#define LEAST_REACH_M 16.0
#define MOST_REACH_M 64.0

size_t lake_count_corners(const object *described) {
    size_t count = 1;
    for (const char *text = object_text(described, "outline"); (text = strchr(text, ';')); text++) count++;
    return count;
}

lake_shape lake_read(const object *described, lake_corner *corners) {
    field_value level = object_value(described, "level");
    lake_shape read = {level.count ? round(level.numbers[0] * 1000) / 1000 : NAN, object_number(described, "depth"),
                       .outline_box = AREA_NONE, .corners = corners};
    SCOPED(point_list) points = {0};
    if (point_list_read(object_text(described, "outline"), &points, &(fault){{0}}) != STATUS_OK) return read;
    for (size_t first = 0, size; first < points.count; first += size + 1) {
        size = point_list_ring_size(&points, first);
        for (size_t i = 0; i < size; i++) {
            const control_point *each = &points.items[first + i];
            corners[read.count + i] = (lake_corner){each->x, each->y, (uint32_t)(read.count + (i + 1) % size)};
            read.outline_box = area_including(read.outline_box, each->x, each->y);
        }
        read.count += size;
    }
    double narrow_m = MIN(read.outline_box.x1 - read.outline_box.x0, read.outline_box.y1 - read.outline_box.y0);
    read.shelf_m = clamp(SHELF_PER_DEPTH * read.depth_m, 0.01, MAX(narrow_m / 4, 0.01));
    read.reach_m = read.depth_m > 0 ? clamp(narrow_m / 2, LEAST_REACH_M, MOST_REACH_M) : 0;
    read.bounds = area_widen(read.outline_box, read.reach_m);
    return read;
}

/* Where an edge crosses a line from west to east; NaN if it does not. */
static double crossing_x(const lake_corner *from, const lake_corner *to, double y) {
    return (from->y <= y) == (to->y <= y) ? NAN : from->x + (y - from->y) / (to->y - from->y) * (to->x - from->x);
}

bool lake_holds(const lake_shape *self, double x, double y) {
    if (!area_contains(self->outline_box, x, y)) return false;
    bool is_inside = false;
    for (const lake_corner *each = self->corners; each < self->corners + self->count; each++)
        is_inside ^= crossing_x(each, &self->corners[each->next], y) <= x;
    return is_inside;
}

/* The squares of distances are kept, and a crossing flips the sign of the first sample that is not west of it. */
static void measure_edge(const lake_corner *from, const lake_corner *to, page_key key, rect part, double most_m,
                         float *squares) {
    area page = page_key_area(key);
    area box = {MIN(from->x, to->x), MIN(from->y, to->y), MAX(from->x, to->x), MAX(from->y, to->y)};
    if (box.y1 + most_m < page.y0 || box.y0 - most_m > page.y1 || box.x0 - most_m > page.x1) return;
    double spacing = page_spacing_m(key.level), run_x = to->x - from->x, run_y = to->y - from->y;
    double per_square = 1 / MAX(run_x * run_x + run_y * run_y, 1e-12);
    rect near = page_key_part_within(key, area_widen(box, most_m + spacing));
    for (int32_t row = MAX(near.y0, part.y0); row < MIN(near.y1, part.y1); row++) {
        double y = page.y0 + row * spacing, first = ceil((crossing_x(from, to, y) - page.x0) / spacing);
        float *line = squares + row * PAGE_SIDE;
        if (first < part.x1) line[(int32_t)MAX(first, part.x0)] *= -1;
        for (int32_t column = MAX(near.x0, part.x0); most_m > 0 && column < MIN(near.x1, part.x1); column++) {
            double east = page.x0 + column * spacing - from->x, north = y - from->y;
            double t = clamp((east * run_x + north * run_y) * per_square, 0, 1);
            east -= t * run_x, north -= t * run_y;
            line[column] = copysignf(MIN(fabsf(line[column]), (float)(east * east + north * north)), line[column]);
        }
    }
}

rect lake_measure(const lake_shape *self, page_key key, rect part, double most_m, float *inside_m) {
    part = rect_intersection(part, page_key_part_within(key, area_widen(self->outline_box, most_m)));
    if (rect_is_empty(part)) return part;
    FOR_EACH_SAMPLE (i, part) inside_m[i] = (float)(most_m * most_m);
    for (const lake_corner *each = self->corners; each < self->corners + self->count; each++)
        measure_edge(each, &self->corners[each->next], key, part, most_m, inside_m);
    for (int32_t row = part.y0; row < part.y1; row++) {
        float sign = -1;
        for (float *each = inside_m + row * PAGE_SIDE + part.x0; each < inside_m + row * PAGE_SIDE + part.x1; each++) {
            if (signbit(*each)) sign = -sign;
            *each = sign * sqrtf(fabsf(*each));
        }
    }
    return part;
}

/* Inside, ground that is deeper than the bed stays, but for the slope that holds up a dyke. */
static bank_limits limits_at(const lake_shape *self, double inside_m) {
    if (inside_m < 0) return bank_limits_at(-inside_m, self->reach_m);
    double shallow = MAX(1 - inside_m / self->shelf_m, 0.0);
    double floor = inside_m < 0.999 * self->reach_m ? -bank_limits_at(inside_m, self->reach_m).ceiling : -INFINITY;
    return (bank_limits){floor, -self->depth_m * (1 - shallow * shallow)};
}

void lake_dig(const lake_shape *self, page_key key, rect part, double presence, float *scratch, int32_t *mm) {
    part = rect_intersection(part, page_key_part_within(key, self->bounds));
    part = lake_measure(self, key, part, MAX(self->reach_m, 1.001 * self->shelf_m), scratch);
    FOR_EACH_SAMPLE (i, part) {
        if (scratch[i] < -0.999 * self->reach_m) continue;
        bank_limits limits = limits_at(self, scratch[i]);
        double above_m = mm[i] / 1000.0 - self->level_m,
               change_m = MIN(MAX(above_m, limits.floor), limits.ceiling) - above_m;
        mm[i] = round_to_int32(clamp(mm[i] + 1000 * presence * change_m, -HEIGHT_MAX_MM, HEIGHT_MAX_MM));
    }
}
