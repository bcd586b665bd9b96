#include "compose/spline_edges.h"

#include "base/numbers.h"

#include <math.h>

#define VERGE_M 1.0 /* keeps the triangles that span a road's border level */
#define COARSE_FLAT_SHARE 0.1
#define COARSE_HEIGHT_SHARE 0.02
#define STANDING_HEIGHT_M 0.004 /* in place of that share, on the levels that people stand on */
#define COARSE_MOST_TURN 0.6    /* as a sine */
#define FAR_FROM_END_M 1e4

/* The ground goes on under a deck for the diagonal of a cell, and sinks a little, or there would be a gap before it. */
#define UNDER_SPAN_M 1.5
#define UNDER_SPAN_OVERRUN 0.3f

static double distance_to_end(const spline_piece *piece, const station *from) {
    return MIN(piece->is_first ? from->along : FAR_FROM_END_M,
               piece->is_last ? piece->stations[piece->count - 1].along - from->along : FAR_FROM_END_M);
}

static double distance_to_span(const spline_piece *piece, const station *a, const station *b) {
    return MIN(piece->follows_span ? a->along - piece->stations[0].along : FAR_FROM_END_M,
               piece->precedes_span ? piece->stations[piece->count - 1].along - b->along : FAR_FROM_END_M);
}

static spline_edge edge_between(const spline_piece *piece, const station *a, const station *b, page_key key) {
    double page_m = PAGE_SIDE * page_spacing_m(key.level);
    double run_x = b->x - a->x, run_y = b->y - a->y,
           verge = piece->kind == SPLINE_ROAD ? MIN(VERGE_M, piece->style.reach_m / 4) : 0;
    int32_t z_mm = round_to_int32(clamp(a->z * 1000, -HEIGHT_MAX_MM, HEIGHT_MAX_MM));
    return (spline_edge){.x = (float)(a->x - key.x * page_m),
                         .y = (float)(a->y - key.y * page_m),
                         .run_x = (float)run_x,
                         .run_y = (float)run_y,
                         .per_run_squared = (float)(1 / MAX(run_x * run_x + run_y * run_y, 1e-12)),
                         .start_east = (float)a->east,
                         .start_north = (float)a->north,
                         .end_east = (float)b->east,
                         .end_north = (float)b->north,
                         .end_offset = (float)(run_x * b->east + run_y * b->north),
                         .end_counts = 1,
                         .half_width = (float)(a->width / 2),
                         .widening = (float)((b->width - a->width) / 2),
                         .to_end = (float)distance_to_end(piece, a),
                         .to_end_change = (float)(distance_to_end(piece, b) - distance_to_end(piece, a)),
                         .verge = (float)verge,
                         .reach = (float)MAX(piece->style.reach_m - verge, 1e-4),
                         .blends = piece->style.has_given_reach,
                         .presence = (float)stamp_presence(piece->narrow_m, key.level),
                         .overrun_counts = distance_to_span(piece, a, b) > 0 ? ROAD_OVERRUN : UNDER_SPAN_OVERRUN,
                         .most_overrun = (float)(distance_to_span(piece, a, b) + UNDER_SPAN_M),
                         .depth_mm = (float)(piece->style.depth_m * 1000),
                         .z_mm = z_mm,
                         .rise_mm = (float)(clamp(b->z * 1000, -HEIGHT_MAX_MM, HEIGHT_MAX_MM) - z_mm)};
}

/* It carries the grade on, so that it fits a line that starts there. A river's source is level, as its water is. */
static spline_edge round_end(const spline_piece *piece, const station *end, const station *inner, page_key key) {
    spline_edge cap = edge_between(piece, end, end, key);
    float outwards = end > inner ? 1 : -1;
    cap.start_east *= outwards, cap.start_north *= outwards;
    cap.end_east = cap.start_east, cap.end_north = cap.start_north;
    cap.end_offset = cap.half_width + cap.verge, cap.end_counts = 0;
    if (piece->kind == SPLINE_RIVER && outwards < 0) return cap;
    cap.rise_mm =
        (float)(clamp((end->z - inner->z) / fabs(end->along - inner->along), -0.5, 0.5) * 1000) * cap.end_offset;
    return cap;
}

/* Stations lie as close as the finest level needs. A page takes the longest edge that strays by a small share of its
 * spacing: an arc's distance from its chord is an eighth of its length times its turn. */
static const station *find_coarse_end(const station *from, const station *last, double spacing_m) {
    const station *to = from + 1;
    double height_share = spacing_m > 1 ? COARSE_HEIGHT_SHARE : STANDING_HEIGHT_M / spacing_m;
    double first_grade = (to->z - from->z) / (to->along - from->along);
    for (; to < last; to++) {
        double turn = fabs(from->east * to[1].north - from->north * to[1].east);
        double bend = fabs((to[1].z - to->z) / (to[1].along - to->along) - first_grade);
        double stray_m = MAX(turn / COARSE_FLAT_SHARE, bend / height_share) * (to[1].along - from->along) / 8;
        if (stray_m > spacing_m || turn > COARSE_MOST_TURN || fabs(to[1].width - from->width) > spacing_m / 2) break;
    }
    return to;
}

void spline_edges_list(const piece_list *pieces, page_key key, rect part, spline_edge_list *out) {
    out->count = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        const spline_piece *piece = pieces->items[i];
        if (rect_is_empty(rect_intersection(page_key_part_within(key, piece->box), part))) continue;
        const station *first = piece->stations, *last = first + piece->count - 1;
        for (const station *from = first, *to; from < last; from = to) {
            to = find_coarse_end(from, last, page_spacing_m(key.level));
            ARRAY_PUSH(out, edge_between(piece, from, to, key));
        }
        if (piece->is_first) ARRAY_PUSH(out, round_end(piece, first, first + 1, key));
        if (piece->is_last) ARRAY_PUSH(out, round_end(piece, last, last - 1, key));
    }
}
