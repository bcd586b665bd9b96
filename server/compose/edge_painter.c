/* A slope may reach far, but seldom does. So the page is cut into squares and those into blocks, and each keeps only
 * the edges that its range of heights lets act. Leaving out the others changes no bit. */
#include "compose/edge_painter.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "compose/spline_edges.h"

#include <math.h>
#include <string.h>

enum { SQUARE_SIDE = EDGE_BLOCK_SIDE * EDGE_BLOCK_SIDE, QUARTER_SIDE = SQUARE_SIDE * EDGE_BLOCK_SIDE };
enum { BLOCKS = PAGE_SIDE / EDGE_BLOCK_SIDE, SQUARES = PAGE_SIDE / SQUARE_SIDE };

typedef struct height_range {
    int32_t low, high;
} height_range;

typedef struct candidate {
    const spline_edge *edge;
    uint32_t acting; /* a bit for each part of its square */
} candidate;

struct edge_painter {
    const kernels *loops;
    edge_rule rule;
    spline_edge_list edges;
    ARRAY_OF(candidate) candidates; /* a run for each square that is open */
    ARRAY_OF(edge_bounds) bounds;
    ARRAY_OF(const spline_edge *) acting; /* in one block */

    rect part;
    float spacing_m;
    int32_t *mm;
    height_range block_ranges[BLOCKS][BLOCKS], square_ranges[SQUARES][SQUARES]; /* of the ground */
};

edge_painter *edge_painter_create(const kernels *loops, edge_rule rule) {
    edge_painter *self = memory_alloc(1, sizeof *self);
    self->loops = loops, self->rule = rule;
    return self;
}

void edge_painter_destroy(edge_painter *self) {
    free(self->edges.items);
    free(self->candidates.items);
    free(self->bounds.items);
    free(self->acting.items);
    free(self);
}

/* Of one quarter. Samples beside the part hold anything, which only widens a range. */
static void find_ranges(edge_painter *self, int32_t x0, int32_t y0) {
    rect part = rect_intersection(self->part, (rect){x0, y0, x0 + QUARTER_SIDE, y0 + QUARTER_SIDE});
    rect blocks = {part.x0 / EDGE_BLOCK_SIDE, part.y0 / EDGE_BLOCK_SIDE, (part.x1 - 1) / EDGE_BLOCK_SIDE + 1,
                   (part.y1 - 1) / EDGE_BLOCK_SIDE + 1};
    for (int i = 0; i < EDGE_BLOCK_SAMPLES; i++)
        self->square_ranges[y0 / SQUARE_SIDE + i / EDGE_BLOCK_SIDE][x0 / SQUARE_SIDE + i % EDGE_BLOCK_SIDE] =
            (height_range){HEIGHT_MAX_MM, -HEIGHT_MAX_MM};
    for (int32_t y = blocks.y0; y < blocks.y1; y++) {
        const height_range *row = self->block_ranges[y];
        self->loops->range_blocks(self->mm + (y * PAGE_SIDE + blocks.x0) * EDGE_BLOCK_SIDE,
                                  (size_t)(blocks.x1 - blocks.x0), (int32_t *)(self->block_ranges[y] + blocks.x0));
        for (int32_t x = blocks.x0; x < blocks.x1;) {
            height_range *square = &self->square_ranges[y / EDGE_BLOCK_SIDE][x / EDGE_BLOCK_SIDE], all = *square;
            for (int32_t end = MIN((x | (EDGE_BLOCK_SIDE - 1)) + 1, blocks.x1); x < end; x++)
                all = (height_range){MIN(all.low, row[x].low), MAX(all.high, row[x].high)};
            *square = all;
        }
    }
}

/* Notes in which parts of the square, each `side` samples wide, the candidates from `first` on may act. Returns the
 * parts in which any may. */
static uint32_t narrow_down(edge_painter *self, size_t first, int32_t x0, int32_t y0, int32_t side) {
    edge_squares parts;
    parts.half_side = (float)(side - 1) * self->spacing_m / 2;
    const height_range *ranges = side == SQUARE_SIDE ? &self->square_ranges[0][0] : &self->block_ranges[0][0];
    int32_t stride = PAGE_SIDE / side;
    ranges += y0 / side * stride + x0 / side;
    for (int i = 0; i < EDGE_BLOCK_SAMPLES; i++) {
        int column = i % EDGE_BLOCK_SIDE, row = i / EDGE_BLOCK_SIDE;
        parts.x[i] = (float)(x0 + column * side) * self->spacing_m + parts.half_side;
        parts.y[i] = (float)(y0 + row * side) * self->spacing_m + parts.half_side;
        parts.low[i] = parts.ground_low[i] = ranges[row * stride + column].low;
        parts.high[i] = parts.ground_high[i] = ranges[row * stride + column].high;
    }
    size_t count = self->candidates.count - first;
    candidate *all = self->candidates.items + first;
    self->bounds.items = memory_grow(self->bounds.items, &self->bounds.capacity, count, sizeof(edge_bounds));
    uint32_t acting = 0;
    for (size_t i = 0; i < count; i++) self->rule.bound(all[i].edge, &parts, &self->bounds.items[i]);
    for (size_t i = 0; i < count; i++)
        acting |= all[i].acting = self->loops->find_acting(&parts, &self->bounds.items[i]);
    return acting;
}

/* For the candidates from `first` on that have the bit. */
static void paint_block(edge_painter *self, size_t first, uint32_t bit, int32_t x0, int32_t y0) {
    edge_block block;
    int32_t *corner = self->mm + y0 * PAGE_SIDE + x0, result[EDGE_BLOCK_SAMPLES];
    for (int row = 0; row < EDGE_BLOCK_SIDE; row++)
        memcpy(block.ground_mm + row * EDGE_BLOCK_SIDE, corner + row * PAGE_SIDE, EDGE_BLOCK_SIDE * sizeof *corner);
    self->loops->begin_block(x0, y0, self->spacing_m, &block);
    size_t count = 0;
    for (const candidate *each = self->candidates.items + first; each < self->candidates.items + self->candidates.count;
         each++) {
        self->acting.items[count] = each->edge;
        count += (each->acting & bit) != 0;
    }
    self->rule.paint(self->rule.context, self->acting.items, count, &block, y0 * PAGE_SIDE + x0, result);
    int32_t west = MAX(self->part.x0 - x0, 0), east = MIN(self->part.x1 - x0, EDGE_BLOCK_SIDE);
    for (int32_t row = MAX(self->part.y0 - y0, 0); row < MIN(self->part.y1 - y0, EDGE_BLOCK_SIDE); row++) {
        if (east - west == EDGE_BLOCK_SIDE)
            memcpy(corner + row * PAGE_SIDE, result + row * EDGE_BLOCK_SIDE, EDGE_BLOCK_SIDE * sizeof *corner);
        else
            for (int32_t x = west; x < east; x++) corner[row * PAGE_SIDE + x] = result[row * EDGE_BLOCK_SIDE + x];
    }
}

static bool meets_part(const edge_painter *self, int32_t x0, int32_t y0, int32_t side) {
    return x0 < self->part.x1 && x0 + side > self->part.x0 && y0 < self->part.y1 && y0 + side > self->part.y0;
}

/* A quarter of the page, or a square, with the candidates from `first` on. Its parts are `side` samples wide. */
static void paint_parts(edge_painter *self, size_t first, int32_t x0, int32_t y0, int32_t side) {
    size_t end = self->candidates.count;
    for (uint32_t left = narrow_down(self, first, x0, y0, side); left; left &= left - 1) {
        int index = __builtin_ctz(left);
        int32_t x = x0 + index % EDGE_BLOCK_SIDE * side, y = y0 + index / EDGE_BLOCK_SIDE * side;
        if (!meets_part(self, x, y, side)) continue;
        if (side == EDGE_BLOCK_SIDE) {
            paint_block(self, first, 1u << index, x, y);
            continue;
        }
        for (size_t i = first; i < end; i++) {
            candidate each = self->candidates.items[i];
            if (each.acting >> index & 1) ARRAY_PUSH(&self->candidates, each);
        }
        paint_parts(self, end, x, y, EDGE_BLOCK_SIDE);
        self->candidates.count = end;
    }
}

static void paint_quarter(edge_painter *self, int32_t x0, int32_t y0) {
    float half = QUARTER_SIDE * self->spacing_m / 2;
    self->candidates.count = 0;
    for (const spline_edge *each = self->edges.items; each < self->edges.items + self->edges.count; each++) {
        float east =
            fabsf(each->x + each->run_x / 2 - (float)x0 * self->spacing_m - half) - fabsf(each->run_x) / 2 - half;
        float north =
            fabsf(each->y + each->run_y / 2 - (float)y0 * self->spacing_m - half) - fabsf(each->run_y) / 2 - half;
        float reach = each->half_width + fabsf(each->widening) + each->verge + each->reach + 0.1f;
        east = MAX(east, 0.0f), north = MAX(north, 0.0f);
        if (east * east + north * north < reach * reach) ARRAY_PUSH(&self->candidates, (candidate){.edge = each});
    }
    if (!self->candidates.count) return;
    find_ranges(self, x0, y0);
    paint_parts(self, 0, x0, y0, SQUARE_SIDE);
}

void edge_painter_apply(edge_painter *self, const piece_list *pieces, page_key key, rect part, int32_t *mm) {
    if (!pieces->count || rect_is_empty(part)) return;
    self->part = part, self->spacing_m = (float)page_spacing_m(key.level), self->mm = mm;
    spline_edges_list(pieces, key, part, &self->edges);
    if (!self->edges.count) return;
    self->acting.items =
        memory_grow(self->acting.items, &self->acting.capacity, self->edges.count, sizeof(spline_edge *));
    for (int32_t y = 0; y < PAGE_SIDE; y += QUARTER_SIDE) {
        for (int32_t x = 0; x < PAGE_SIDE; x += QUARTER_SIDE) {
            if (meets_part(self, x, y, QUARTER_SIDE)) paint_quarter(self, x, y);
        }
    }
}
