/* A slope may reach far, but seldom does. So the page is cut into squares and those into blocks, and each keeps only
 * the edges that its range of heights lets act. Leaving out the others changes no bit. */
#include "compose/road_painter.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

#define VERGE_M 1.0 /* keeps the triangles that span a road's border level */
#define COARSE_FLAT_SHARE 0.1
#define COARSE_HEIGHT_SHARE 0.02
#define STANDING_HEIGHT_M 0.004 /* in place of that share, on the levels that people stand on */
#define COARSE_MOST_TURN 0.6    /* as a sine */
#define FAR_FROM_END_M 1e4
enum { SQUARE_SIDE = ROAD_BLOCK_SIDE * ROAD_BLOCK_SIDE, QUARTER_SIDE = SQUARE_SIDE * ROAD_BLOCK_SIDE };
enum { BLOCKS = PAGE_SIDE / ROAD_BLOCK_SIDE, SQUARES = PAGE_SIDE / SQUARE_SIDE, MAX_MEETING_ROUNDS = 16 };

typedef struct height_range {
    int32_t low, high;
} height_range;

typedef struct candidate {
    const road_edge *edge;
    uint32_t acting; /* a bit for each part of its square */
} candidate;

struct road_painter {
    const kernels *loops;
    ARRAY_OF(road_edge) edges;
    ARRAY_OF(candidate) candidates; /* a run for each square that is open */
    ARRAY_OF(road_bounds) bounds;
    ARRAY_OF(road_limits) limits;

    rect part;
    float spacing_m;
    int32_t *mm;
    height_range block_ranges[BLOCKS][BLOCKS], square_ranges[SQUARES][SQUARES]; /* of the ground */
};

road_painter *road_painter_create(const kernels *loops) {
    road_painter *self = memory_alloc(1, sizeof *self);
    self->loops = loops;
    return self;
}

void road_painter_destroy(road_painter *self) {
    free(self->edges.items);
    free(self->candidates.items);
    free(self->bounds.items);
    free(self->limits.items);
    free(self);
}

static double distance_to_end(const spline_piece *piece, const station *from) {
    return MIN(piece->is_first ? from->along : FAR_FROM_END_M,
               piece->is_last ? piece->stations[piece->count - 1].along - from->along : FAR_FROM_END_M);
}

static road_edge edge_between(const spline_piece *piece, const station *a, const station *b, page_key key) {
    double page_m = PAGE_SIDE * page_spacing_m(key.level);
    double run_x = b->x - a->x, run_y = b->y - a->y, verge = MIN(VERGE_M, piece->style.reach_m / 4);
    int32_t z_mm = round_to_int32(clamp(a->z * 1000, -HEIGHT_MAX_MM, HEIGHT_MAX_MM));
    return (road_edge){.x = (float)(a->x - key.x * page_m),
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
                       .z_mm = z_mm,
                       .rise_mm = (float)(clamp(b->z * 1000, -HEIGHT_MAX_MM, HEIGHT_MAX_MM) - z_mm)};
}

/* It carries the grade on, so that it fits a road that starts there. */
static road_edge round_end(const spline_piece *piece, const station *end, const station *inner, page_key key) {
    road_edge cap = edge_between(piece, end, end, key);
    float outwards = end > inner ? 1 : -1;
    cap.start_east *= outwards, cap.start_north *= outwards;
    cap.end_east = cap.start_east, cap.end_north = cap.start_north;
    cap.end_offset = cap.half_width + cap.verge, cap.end_counts = 0;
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

static void list_edges(road_painter *self, const piece_list *pieces, page_key key) {
    self->edges.count = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        const spline_piece *piece = pieces->items[i];
        if (rect_is_empty(rect_intersection(page_key_part_within(key, piece->box), self->part))) continue;
        const station *first = piece->stations, *last = first + piece->count - 1;
        for (const station *from = first, *to; from < last; from = to) {
            to = find_coarse_end(from, last, page_spacing_m(key.level));
            ARRAY_PUSH(&self->edges, edge_between(piece, from, to, key));
        }
        if (piece->is_first) ARRAY_PUSH(&self->edges, round_end(piece, first, first + 1, key));
        if (piece->is_last) ARRAY_PUSH(&self->edges, round_end(piece, last, last - 1, key));
    }
}

/* Samples beside the part hold anything, which only widens a range. */
static void find_ranges(road_painter *self) {
    rect part = self->part;
    rect blocks = {part.x0 / ROAD_BLOCK_SIDE, part.y0 / ROAD_BLOCK_SIDE, (part.x1 - 1) / ROAD_BLOCK_SIDE + 1,
                   (part.y1 - 1) / ROAD_BLOCK_SIDE + 1};
    for (int i = 0; i < SQUARES * SQUARES; i++)
        self->square_ranges[i / SQUARES][i % SQUARES] = (height_range){HEIGHT_MAX_MM, -HEIGHT_MAX_MM};
    for (int32_t y = blocks.y0; y < blocks.y1; y++) {
        const height_range *row = self->block_ranges[y];
        self->loops->range_blocks(self->mm + (y * PAGE_SIDE + blocks.x0) * ROAD_BLOCK_SIDE,
                                  (size_t)(blocks.x1 - blocks.x0), (int32_t *)(self->block_ranges[y] + blocks.x0));
        for (int32_t x = blocks.x0; x < blocks.x1;) {
            height_range *square = &self->square_ranges[y / ROAD_BLOCK_SIDE][x / ROAD_BLOCK_SIDE], all = *square;
            for (int32_t end = MIN((x | (ROAD_BLOCK_SIDE - 1)) + 1, blocks.x1); x < end; x++)
                all = (height_range){MIN(all.low, row[x].low), MAX(all.high, row[x].high)};
            *square = all;
        }
    }
}

/* Notes in which parts of the square, each `side` samples wide, the candidates from `first` on may act. Returns the
 * parts in which any may. */
static uint32_t narrow_down(road_painter *self, size_t first, int32_t x0, int32_t y0, int32_t side) {
    road_squares parts;
    parts.half_side = (float)(side - 1) * self->spacing_m / 2;
    const height_range *ranges = side == SQUARE_SIDE ? &self->square_ranges[0][0] : &self->block_ranges[0][0];
    int32_t stride = PAGE_SIDE / side;
    ranges += y0 / side * stride + x0 / side;
    for (int i = 0; i < ROAD_BLOCK_SAMPLES; i++) {
        int column = i % ROAD_BLOCK_SIDE, row = i / ROAD_BLOCK_SIDE;
        parts.x[i] = (float)(x0 + column * side) * self->spacing_m + parts.half_side;
        parts.y[i] = (float)(y0 + row * side) * self->spacing_m + parts.half_side;
        parts.low[i] = parts.ground_low[i] = ranges[row * stride + column].low;
        parts.high[i] = parts.ground_high[i] = ranges[row * stride + column].high;
    }
    size_t count = self->candidates.count - first;
    candidate *all = self->candidates.items + first;
    self->bounds.items = memory_grow(self->bounds.items, &self->bounds.capacity, count, sizeof(road_bounds));
    uint32_t acting = 0;
    for (size_t i = 0; i < count; i++) self->loops->bound_road(all[i].edge, &parts, &self->bounds.items[i]);
    for (size_t i = 0; i < count; i++)
        acting |= all[i].acting = self->loops->find_acting(&parts, &self->bounds.items[i]);
    return acting;
}

/* Steepens all slopes alike, just until no fill lies above a cut. Each round solves for the pair that overlaps most
 * (Dinkelbach, 1967). */
static float meet_slopes(const road_limits *limits, size_t count, int sample) {
    float steepness = 1, height = 0;
    for (int round = 0; round < MAX_MEETING_ROUNDS; round++) {
        const road_limits *fill = limits, *cut = limits;
        float floor = -INFINITY, ceiling = INFINITY;
        for (const road_limits *each = limits; each < limits + count; each++) {
            float low = each->height[sample] - steepness * each->fill[sample];
            float high = each->height[sample] + steepness * each->cut[sample];
            if (low > floor) floor = low, fill = each;
            if (high < ceiling) ceiling = high, cut = each;
        }
        if (round && floor <= ceiling + 0.5f) break;
        steepness = (fill->height[sample] - cut->height[sample]) / (fill->fill[sample] + cut->cut[sample] + 1e-6f);
        height = fill->height[sample] - steepness * fill->fill[sample];
    }
    return height;
}

/* For the candidates from `first` on that have the bit. */
static void paint_block(road_painter *self, size_t first, uint32_t bit, int32_t x0, int32_t y0) {
    road_block block;
    int32_t *corner = self->mm + y0 * PAGE_SIDE + x0, result[ROAD_BLOCK_SAMPLES];
    for (int row = 0; row < ROAD_BLOCK_SIDE; row++)
        memcpy(block.ground_mm + row * ROAD_BLOCK_SIDE, corner + row * PAGE_SIDE, ROAD_BLOCK_SIDE * sizeof *corner);
    self->loops->begin_block(x0, y0, self->spacing_m, &block);
    size_t count = 0;
    for (const candidate *each = self->candidates.items + first; each < self->candidates.items + self->candidates.count;
         each++) {
        if (each->acting & bit) self->loops->limit_by_road(each->edge, &block, &self->limits.items[count++]);
    }
    bool overlaps = self->loops->settle_roads(&block, result);
    for (int i = 0; overlaps && i < ROAD_BLOCK_SAMPLES; i++) {
        if (block.weight[i] > 0 || block.floor[i] <= block.ceiling[i]) continue;
        result[i] = round_to_int32(clamp(block.ground_mm[i] + (double)meet_slopes(self->limits.items, count, i),
                                         -HEIGHT_MAX_MM, HEIGHT_MAX_MM));
    }
    int32_t west = MAX(self->part.x0 - x0, 0), east = MIN(self->part.x1 - x0, ROAD_BLOCK_SIDE);
    for (int32_t row = MAX(self->part.y0 - y0, 0); row < MIN(self->part.y1 - y0, ROAD_BLOCK_SIDE); row++) {
        if (east - west == ROAD_BLOCK_SIDE)
            memcpy(corner + row * PAGE_SIDE, result + row * ROAD_BLOCK_SIDE, ROAD_BLOCK_SIDE * sizeof *corner);
        else
            for (int32_t x = west; x < east; x++) corner[row * PAGE_SIDE + x] = result[row * ROAD_BLOCK_SIDE + x];
    }
}

static bool meets_part(const road_painter *self, int32_t x0, int32_t y0, int32_t side) {
    return x0 < self->part.x1 && x0 + side > self->part.x0 && y0 < self->part.y1 && y0 + side > self->part.y0;
}

/* A quarter of the page, or a square, with the candidates from `first` on. Its parts are `side` samples wide. */
static void paint_parts(road_painter *self, size_t first, int32_t x0, int32_t y0, int32_t side) {
    size_t end = self->candidates.count;
    for (uint32_t left = narrow_down(self, first, x0, y0, side); left; left &= left - 1) {
        int index = __builtin_ctz(left);
        int32_t x = x0 + index % ROAD_BLOCK_SIDE * side, y = y0 + index / ROAD_BLOCK_SIDE * side;
        if (!meets_part(self, x, y, side)) continue;
        if (side == ROAD_BLOCK_SIDE) {
            paint_block(self, first, 1u << index, x, y);
            continue;
        }
        for (size_t i = first; i < end; i++) {
            candidate each = self->candidates.items[i];
            if (each.acting >> index & 1) ARRAY_PUSH(&self->candidates, each);
        }
        paint_parts(self, end, x, y, ROAD_BLOCK_SIDE);
        self->candidates.count = end;
    }
}

static void paint_quarter(road_painter *self, int32_t x0, int32_t y0) {
    float half = QUARTER_SIDE * self->spacing_m / 2;
    self->candidates.count = 0;
    for (const road_edge *each = self->edges.items; each < self->edges.items + self->edges.count; each++) {
        float east =
            fabsf(each->x + each->run_x / 2 - (float)x0 * self->spacing_m - half) - fabsf(each->run_x) / 2 - half;
        float north =
            fabsf(each->y + each->run_y / 2 - (float)y0 * self->spacing_m - half) - fabsf(each->run_y) / 2 - half;
        float reach = each->half_width + fabsf(each->widening) + each->verge + each->reach + 0.1f;
        east = MAX(east, 0.0f), north = MAX(north, 0.0f);
        if (east * east + north * north < reach * reach) ARRAY_PUSH(&self->candidates, (candidate){.edge = each});
    }
    if (self->candidates.count) paint_parts(self, 0, x0, y0, SQUARE_SIDE);
}

void road_painter_apply(road_painter *self, const piece_list *pieces, page_key key, rect part, int32_t *mm) {
    if (!pieces->count || rect_is_empty(part)) return;
    self->part = part, self->spacing_m = (float)page_spacing_m(key.level), self->mm = mm;
    list_edges(self, pieces, key);
    if (!self->edges.count) return;
    find_ranges(self);
    self->limits.items =
        memory_grow(self->limits.items, &self->limits.capacity, self->edges.count, sizeof(road_limits));
    for (int32_t y = 0; y < PAGE_SIDE; y += QUARTER_SIDE) {
        for (int32_t x = 0; x < PAGE_SIDE; x += QUARTER_SIDE) {
            if (meets_part(self, x, y, QUARTER_SIDE)) paint_quarter(self, x, y);
        }
    }
}
