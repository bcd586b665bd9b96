#include "compose/river_painter.h"

#include "base/memory.h"
#include "compose/edge_painter.h"
#include "compose/still_water.h"

struct river_painter {
    const kernels *loops;
    edge_painter *blocks;
    const page_plan *plan;
    rect part;
    bool knows_still_water; /* which only a dyke needs */
    still_water still;
};

static void sink_dykes(river_painter *self, edge_block *block, int32_t corner) {
    for (int i = 0; i < EDGE_BLOCK_SAMPLES; i++) {
        if (block->floor[i] <= 0) continue;
        if (!self->knows_still_water) still_water_find(&self->still, self->plan, self->part);
        self->knows_still_water = true;
        int32_t sample = corner + i / EDGE_BLOCK_SIDE * PAGE_SIDE + i % EDGE_BLOCK_SIDE;
        double surface_m = (block->ground_mm[i] + (double)block->surface[i]) / 1000;
        block->floor[i] *= (float)still_water_freedom(&self->still, sample, surface_m);
    }
}

static void paint_block(void *context, const spline_edge *const *edges, size_t count, edge_block *block, int32_t corner,
                        int32_t *mm) {
    river_painter *self = context;
    for (size_t i = 0; i < count; i++) self->loops->limit_by_river(edges[i], block);
    if (self->plan->pools.count || self->plan->lakes.count) sink_dykes(self, block, corner);
    self->loops->settle_block(block, mm);
}

river_painter *river_painter_create(const kernels *loops) {
    river_painter *self = memory_alloc(1, sizeof *self);
    self->loops = loops;
    self->blocks = edge_painter_create(loops, (edge_rule){loops->bound_river, paint_block, self});
    return self;
}

void river_painter_destroy(river_painter *self) {
    if (self) edge_painter_destroy(self->blocks);
    free(self);
}

void river_painter_apply(river_painter *self, const page_plan *plan, rect part, int32_t *mm) {
    self->plan = plan, self->part = part, self->knows_still_water = false;
    edge_painter_apply(self->blocks, &plan->pieces[SPLINE_RIVER], plan->key, part, mm);
}
