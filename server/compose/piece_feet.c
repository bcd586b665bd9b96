#include "compose/piece_feet.h"

#include "base/numbers.h"

#include <math.h>

/* From `from` to `to`. At an end of the curve they are the same, and one of the two lines is missing. */
typedef struct slab {
    const station *from, *to;
    bool has_start, has_end;
    double falls[2];
} slab;

static double ahead_of(const station *line, double x, double y) {
    return (x - line->x) * line->east + (y - line->y) * line->north;
}

/* Narrows the span of a row to the side of a station's line that `sign` picks, with a metre to spare. */
static void clip_span(const station *line, double sign, double y, double *west, double *east) {
    if (fabs(line->east) < 1e-3) return;
    double x = line->x - (y - line->y) * line->north / line->east;
    if (sign * line->east > 0)
        *west = MAX(*west, x - 1);
    else
        *east = MIN(*east, x + 1);
}

static bool find_foot(const spline_piece *piece, const slab *self, double x, double y, double reach_m,
                      piece_foot *out) {
    const station *a = self->from, *b = self->to;
    double past = ahead_of(a, x, y), short_of = -ahead_of(b, x, y);
    if ((self->has_start && past < 0) || (self->has_end && short_of <= 0)) return false;
    double t = a == b ? 0 : past / (past + short_of);
    double east = x - a->x - t * (b->x - a->x), north = y - a->y - t * (b->y - a->y);
    double distance = sqrt(east * east + north * north), half_width = (a->width + t * (b->width - a->width)) / 2;
    if (distance >= half_width + reach_m) return false;
    double way_east = a->east + t * (b->east - a->east), way_north = a->north + t * (b->north - a->north);
    double per_length = 1 / sqrt(MAX(way_east * way_east + way_north * way_north, 1e-12));
    double fall = self->falls[0] + t * (self->falls[1] - self->falls[0]);
    /* The last end carries the fall on, so that it fits a river that starts there. */
    double z = a->z + t * (b->z - a->z) - (self->has_end ? 0 : fall * MIN(past, half_width));
    double along = a->along + t * (b->along - a->along);
    double from_end_m = MIN(piece->is_first ? along - piece->stations[0].along : INFINITY,
                            piece->is_last ? piece->stations[piece->count - 1].along - along : INFINITY);
    *out = (piece_foot){0,
                        z,
                        half_width,
                        way_east * north - way_north * east < 0 ? -distance : distance,
                        way_east * per_length,
                        way_north * per_length,
                        fall,
                        from_end_m};
    return true;
}

static void search_slab(const spline_piece *piece, const foot_search *search, const slab *self) {
    const station *a = self->from, *b = self->to;
    area box = area_widen((area){MIN(a->x, b->x), MIN(a->y, b->y), MAX(a->x, b->x), MAX(a->y, b->y)},
                          MAX(a->width, b->width) / 2 + search->reach_m);
    area page = page_key_area(search->key);
    double spacing = page_spacing_m(search->key.level);
    rect part = rect_intersection(search->part, page_key_part_within(search->key, box));
    piece_foot feet[PAGE_SIDE];
    for (int32_t row = part.y0; row < part.y1; row++) {
        double y = page.y0 + row * spacing, west = box.x0, east = box.x1;
        if (self->has_start) clip_span(a, 1, y, &west, &east);
        if (self->has_end) clip_span(b, -1, y, &west, &east);
        size_t count = 0;
        int32_t end = (int32_t)clamp((east - page.x0) / spacing + 1, part.x0, part.x1);
        for (int32_t column = (int32_t)clamp((west - page.x0) / spacing, part.x0, part.x1); column < end; column++) {
            if (find_foot(piece, self, page.x0 + column * spacing, y, search->reach_m, &feet[count]))
                feet[count++].index = row * PAGE_SIDE + column;
        }
        if (count) search->take(search->context, piece, feet, count);
    }
}

static double fall_at(const spline_piece *piece, size_t index) {
    const station *before = &piece->stations[index ? index - 1 : 0],
                  *after = &piece->stations[MIN(index + 1, piece->count - 1)];
    return (before->z - after->z) / MAX(after->along - before->along, 1e-6);
}

void piece_feet_find(const spline_piece *piece, const foot_search *search) {
    const station *first = piece->stations, *last = first + piece->count - 1;
    if (piece->is_first && search->has_round_ends)
        search_slab(piece, search, &(slab){first, first, false, true, {fall_at(piece, 0)}});
    for (size_t i = 0; i + 1 < piece->count; i++)
        search_slab(piece, search,
                    &(slab){first + i, first + i + 1, true, true, {fall_at(piece, i), fall_at(piece, i + 1)}});
    if (piece->is_last && search->has_round_ends)
        search_slab(piece, search, &(slab){last, last, true, false, {fall_at(piece, piece->count - 1)}});
}
