/* A slope may reach far, but seldom does. So the page is quartered down to blocks, and each square keeps only the edges
 * that its range of heights lets act. Leaving out the others changes no bit. */
#include "compose/road_painter.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

#define VERGE_M 1.0 /* keeps the triangles that span a road's border level */
#define COARSE_FLAT_SHARE 0.1
#define COARSE_HEIGHT_SHARE 0.02
#define COARSE_MOST_TURN 0.6 /* as a sine */
#define UNLIMITED 1e30f
#define FAR_FROM_END_M 1e4
enum { BLOCKS = PAGE_SIDE / ROAD_BLOCK_SIDE, TIERS = 6, MAX_MEETING_ROUNDS = 16 };

_Static_assert(BLOCKS == 1 << (TIERS - 1), "the top tier is the page");

typedef struct height_range {
    int32_t low, high;
} height_range;

/* An edge within a square, with the most that its fill can ask for there, and the least that its cut can. */
typedef struct candidate {
    const road_edge *edge;
    int32_t highest_floor, lowest_ceiling;
} candidate;

struct road_painter {
    const kernels *loops;
    ARRAY_OF(road_edge) edges;
    ARRAY_OF(candidate) candidates; /* a run for each square that is open */
    ARRAY_OF(road_limits) limits;

    rect part;
    float spacing_m;
    int32_t *mm;
    height_range ranges[TIERS][BLOCKS][BLOCKS]; /* of the ground; the squares of tier t are 2^t blocks wide */
};

road_painter *road_painter_create(const kernels *loops) {
    road_painter *self = memory_alloc(1, sizeof *self);
    self->loops = loops;
    return self;
}

void road_painter_destroy(road_painter *self) {
    free(self->edges.items);
    free(self->candidates.items);
    free(self->limits.items);
    free(self);
}

static double distance_to_end(const spline_piece *piece, const station *from) {
    return MIN(piece->is_first ? from->along : FAR_FROM_END_M,
               piece->is_last ? piece->stations[piece->count - 1].along - from->along : FAR_FROM_END_M);
}

static road_edge edge_between(const spline_piece *piece, const station *a, const station *b, page_key key) {
    area page = page_key_area(key);
    double run_x = b->x - a->x, run_y = b->y - a->y, verge = MIN(VERGE_M, piece->style.reach_m / 4);
    int32_t z_mm = round_to_int32(clamp(a->z * 1000, -HEIGHT_MAX_MM, HEIGHT_MAX_MM));
    return (road_edge){.x = (float)(a->x - page.x0),
                       .y = (float)(a->y - page.y0),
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

/* Stations lie as close as level 0 needs. A coarser page takes the longest edge that strays by a small share of its
 * spacing: an arc's distance from its chord is an eighth of its length times its turn. */
static const station *find_coarse_end(const station *from, const station *last, double spacing_m) {
    const station *to = from + 1;
    double first_grade = (to->z - from->z) / (to->along - from->along);
    for (; to < last; to++) {
        double turn = fabs(from->east * to[1].north - from->north * to[1].east);
        double bend = fabs((to[1].z - to->z) / (to[1].along - to->along) - first_grade);
        double stray_m = MAX(turn / COARSE_FLAT_SHARE, bend / COARSE_HEIGHT_SHARE) * (to[1].along - from->along) / 8;
        if (stray_m > spacing_m || turn > COARSE_MOST_TURN) break;
    }
    return to;
}

static void list_edges(road_painter *self, const piece_list *pieces, page_key key) {
    self->edges.count = self->candidates.count = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        const spline_piece *piece = pieces->items[i];
        if (rect_is_empty(rect_intersection(page_key_part_within(key, piece->box), self->part))) continue;
        const station *first = piece->stations, *last = first + piece->count - 1;
        for (const station *from = first, *to; from < last; from = to) {
            to = key.level > 0 ? find_coarse_end(from, last, page_spacing_m(key.level)) : from + 1;
            ARRAY_PUSH(&self->edges, edge_between(piece, from, to, key));
        }
        if (piece->is_first) ARRAY_PUSH(&self->edges, round_end(piece, first, first + 1, key));
        if (piece->is_last) ARRAY_PUSH(&self->edges, round_end(piece, last, last - 1, key));
    }
    for (size_t i = 0; i < self->edges.count; i++)
        ARRAY_PUSH(&self->candidates, (candidate){.edge = &self->edges.items[i]});
}

/* Samples beside the part hold anything, which only widens a range. */
static void find_ranges(road_painter *self) {
    rect part = self->part;
    rect squares = {part.x0 / ROAD_BLOCK_SIDE, part.y0 / ROAD_BLOCK_SIDE, (part.x1 - 1) / ROAD_BLOCK_SIDE + 1,
                    (part.y1 - 1) / ROAD_BLOCK_SIDE + 1};
    for (int32_t y = squares.y0; y < squares.y1; y++) {
        self->loops->range_blocks(self->mm + (y * PAGE_SIDE + squares.x0) * ROAD_BLOCK_SIDE,
                                  (size_t)(squares.x1 - squares.x0), &self->ranges[0][y][squares.x0].low);
    }
    for (int tier = 1; tier < TIERS; tier++) {
        rect below = squares;
        squares = (rect){below.x0 / 2, below.y0 / 2, (below.x1 + 1) / 2, (below.y1 + 1) / 2};
        for (int32_t y = squares.y0; y < squares.y1; y++) {
            const height_range *south = self->ranges[tier - 1][MAX(2 * y, below.y0)],
                               *north = self->ranges[tier - 1][MIN(2 * y + 1, below.y1 - 1)];
            for (int32_t x = squares.x0; x < squares.x1; x++) {
                int32_t west = MAX(2 * x, below.x0), east = MIN(2 * x + 1, below.x1 - 1);
                self->ranges[tier][y][x] = (height_range){
                    MIN(MIN(south[west].low, south[east].low), MIN(north[west].low, north[east].low)),
                    MAX(MAX(south[west].high, south[east].high), MAX(north[west].high, north[east].high))};
            }
        }
    }
}

/* No more than the kernel's distance from the verge, for any sample within `half` of the middle along each axis. */
static float least_gap(const road_edge *edge, float middle_x, float middle_y, float half) {
    float x = middle_x - edge->x, y = middle_y - edge->y;
    float before =
        -(x * edge->start_east + y * edge->start_north) - half * (fabsf(edge->start_east) + fabsf(edge->start_north));
    float beyond = x * edge->end_east + y * edge->end_north - edge->end_offset -
                   half * (fabsf(edge->end_east) + fabsf(edge->end_north));
    float t = (x * edge->run_x + y * edge->run_y) * edge->per_run_squared;
    t = MIN(MAX(t, 0.0f), 1.0f);
    x -= t * edge->run_x, y -= t * edge->run_y;
    float aside = sqrtf(x * x + y * y) - 1.4143f * half - edge->half_width - MAX(edge->widening, 0.0f) - edge->verge;
    return MAX(aside, 0.0f) + ROAD_OVERRUN * MAX(MAX(before, beyond * edge->end_counts), 0.0f) - 0.02f;
}

/* Appends those of the candidates from `first` on that can act in the square. */
static void narrow_down(road_painter *self, size_t first, rect square, height_range ground) {
    float half = (float)(square.x1 - 1 - square.x0) * self->spacing_m / 2;
    float x = (float)square.x0 * self->spacing_m + half, y = (float)square.y0 * self->spacing_m + half;
    size_t start = self->candidates.count;
    self->candidates.items =
        memory_grow(self->candidates.items, &self->candidates.capacity, 2 * start - first, sizeof(candidate));
    candidate *all = self->candidates.items, *end = all + start;
    height_range result = ground;
    for (const candidate *each = all + first; each < all + start; each++) {
        const road_edge *edge = each->edge;
        float gap = least_gap(edge, x, y, half);
        if (gap >= edge->reach) continue;
        gap = MAX(gap, 0.0f) * (1 - edge->blends);
        int32_t other_end = edge->z_mm + (int32_t)edge->rise_mm, slack = 4 + abs(other_end - edge->z_mm) / 4096;
        int32_t top = MAX(edge->z_mm, other_end) + slack, bottom = MIN(edge->z_mm, other_end) - slack;
        if (edge->presence < 1) top = MAX(top, ground.high + slack), bottom = MIN(bottom, ground.low - slack);
        *end = (candidate){edge, top - (int32_t)(gap * ROAD_FILL_SLOPE), bottom + (int32_t)(gap * ROAD_CUT_SLOPE)};
        result = (height_range){MIN(result.low, end->lowest_ceiling), MAX(result.high, end->highest_floor)};
        end++;
    }
    for (const candidate *each = all + start; each < end; each++) {
        if (each->highest_floor > result.low || each->lowest_ceiling < result.high)
            all[self->candidates.count++] = *each;
    }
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

static void paint_block(road_painter *self, size_t first, rect square) {
    road_block block;
    for (int i = 0; i < ROAD_BLOCK_SAMPLES; i++) {
        int32_t x = square.x0 + i % ROAD_BLOCK_SIDE, y = square.y0 + i / ROAD_BLOCK_SIDE;
        block.x[i] = (float)x * self->spacing_m, block.y[i] = (float)y * self->spacing_m;
        block.ground_mm[i] = self->mm[y * PAGE_SIDE + x];
        block.floor[i] = -UNLIMITED, block.ceiling[i] = UNLIMITED;
        block.raised[i] = block.lowered[i] = block.weight[i] = block.surface[i] = 0;
    }
    size_t count = self->candidates.count - first;
    self->limits.items = memory_grow(self->limits.items, &self->limits.capacity, count, sizeof(road_limits));
    for (size_t i = 0; i < count; i++)
        self->loops->limit_by_road(self->candidates.items[first + i].edge, &block, &self->limits.items[i]);
    int32_t result[ROAD_BLOCK_SAMPLES];
    bool overlaps = self->loops->settle_roads(&block, result);
    for (int i = 0; overlaps && i < ROAD_BLOCK_SAMPLES; i++) {
        if (block.weight[i] > 0 || block.floor[i] <= block.ceiling[i]) continue;
        result[i] = round_to_int32(clamp(block.ground_mm[i] + (double)meet_slopes(self->limits.items, count, i),
                                         -HEIGHT_MAX_MM, HEIGHT_MAX_MM));
    }
    rect part = self->part;
    for (int32_t y = MAX(square.y0, part.y0); y < MIN(square.y1, part.y1); y++) {
        for (int32_t x = MAX(square.x0, part.x0); x < MIN(square.x1, part.x1); x++)
            self->mm[y * PAGE_SIDE + x] = result[(y - square.y0) * ROAD_BLOCK_SIDE + x - square.x0];
    }
}

/* The candidates from `first` on are those of the square around it. */
static void paint_square(road_painter *self, size_t first, int tier, int32_t x, int32_t y) {
    int32_t side = ROAD_BLOCK_SIDE << tier;
    rect square = {x * side, y * side, (x + 1) * side, (y + 1) * side}, part = self->part;
    if (square.x0 >= part.x1 || square.x1 <= part.x0 || square.y0 >= part.y1 || square.y1 <= part.y0) return;
    size_t own = self->candidates.count;
    narrow_down(self, first, square, self->ranges[tier][y][x]);
    if (self->candidates.count == own) return;
    if (!tier) paint_block(self, own, square);
    for (int i = 0; tier && i < 4; i++) paint_square(self, own, tier - 1, 2 * x + i % 2, 2 * y + i / 2);
    self->candidates.count = own;
}

void road_painter_apply(road_painter *self, const piece_list *pieces, page_key key, rect part, int32_t *mm) {
    if (!pieces->count || rect_is_empty(part)) return;
    self->part = part, self->spacing_m = (float)page_spacing_m(key.level), self->mm = mm;
    list_edges(self, pieces, key);
    if (!self->edges.count) return;
    find_ranges(self);
    paint_square(self, 0, TIERS - 1, 0, 0);
}
