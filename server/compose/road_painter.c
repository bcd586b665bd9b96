#include "compose/road_painter.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "compose/edge_painter.h"

#include <math.h>

enum { MAX_MEETING_ROUNDS = 16 };

struct road_painter {
    const kernels *loops;
    edge_painter *blocks;
    ARRAY_OF(road_limits) limits;
};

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

static void paint_block(void *context, const spline_edge *const *edges, size_t count, edge_block *block, int32_t corner,
                        int32_t *mm) {
    (void)corner;
    road_painter *self = context;
    if (count > self->limits.capacity)
        self->limits.items = memory_grow(self->limits.items, &self->limits.capacity, count, sizeof(road_limits));
    for (size_t i = 0; i < count; i++) self->loops->limit_by_road(edges[i], block, &self->limits.items[i]);
    bool overlaps = self->loops->settle_block(block, mm);
    for (int i = 0; overlaps && i < EDGE_BLOCK_SAMPLES; i++) {
        if (block->weight[i] > 0 || block->floor[i] <= block->ceiling[i]) continue;
        mm[i] = round_to_int32(clamp(block->ground_mm[i] + (double)meet_slopes(self->limits.items, count, i),
                                     -HEIGHT_MAX_MM, HEIGHT_MAX_MM));
    }
}

road_painter *road_painter_create(const kernels *loops) {
    road_painter *self = memory_alloc(1, sizeof *self);
    self->loops = loops;
    self->blocks = edge_painter_create(loops, (edge_rule){loops->bound_road, paint_block, self});
    return self;
}

void road_painter_destroy(road_painter *self) {
    edge_painter_destroy(self->blocks);
    free(self->limits.items);
    free(self);
}

void road_painter_apply(road_painter *self, const piece_list *pieces, page_key key, rect part, int32_t *mm) {
    edge_painter_apply(self->blocks, pieces, key, part, mm);
}
