#include "compose/river_painter.h"

#include "base/memory.h"
#include "compose/bank.h"
#include "compose/piece_feet.h"
#include "compose/still_water.h"

#include <math.h>

/* Heights are in metres. */
typedef struct held_sample {
    double floor, ceiling;
    double surface; /* of the river that has set the floor */
} held_sample;

struct river_painter {
    int32_t level;
    const int32_t *mm;
    held_sample samples[PAGE_SAMPLES];
    still_water still;
};

river_painter *river_painter_create(void) {
    return memory_alloc(1, sizeof(river_painter));
}

static bank_limits limits_at(const spline_piece *piece, const piece_foot *foot) {
    double gap_m = fabs(foot->offset) - foot->half_width;
    if (gap_m >= 0) return bank_limits_at(gap_m, piece->style.reach_m);
    double across = foot->offset / foot->half_width, bed = -piece->style.depth_m * (1 - across * across);
    return (bank_limits){bed, bed};
}

static void take_feet(void *context, const spline_piece *piece, const piece_foot *feet, size_t count) {
    river_painter *self = context;
    double absence = 1 - stamp_presence(piece->narrow_m, self->level);
    for (const piece_foot *foot = feet; foot < feet + count; foot++) {
        held_sample *held = &self->samples[foot->index];
        bank_limits limits = limits_at(piece, foot);
        double floor = foot->z + limits.floor, ceiling = foot->z + limits.ceiling,
               ground = self->mm[foot->index] / 1000.0;
        floor += absence * (ground - floor), ceiling += absence * (ground - ceiling);
        if (floor > held->floor) held->floor = floor, held->surface = foot->z;
        held->ceiling = MIN(held->ceiling, ceiling);
    }
}

void river_painter_apply(river_painter *self, const page_plan *plan, rect part, int32_t *mm) {
    const piece_list *pieces = &plan->pieces[SPLINE_RIVER];
    rect reached = {0};
    for (size_t i = 0; i < pieces->count; i++)
        reached = rect_union(reached, rect_intersection(part, page_key_part_within(plan->key, pieces->items[i]->box)));
    self->level = plan->key.level, self->mm = mm;
    FOR_EACH_SAMPLE (i, reached) self->samples[i] = (held_sample){-INFINITY, .ceiling = INFINITY};
    for (size_t i = 0; i < pieces->count; i++) {
        double reach_m = 0.999 * pieces->items[i]->style.reach_m;
        piece_feet_find(pieces->items[i], &(foot_search){plan->key, reached, reach_m, true, take_feet, self});
    }
    still_water_find(&self->still, plan, reached);
    FOR_EACH_SAMPLE (i, reached) {
        const held_sample *held = &self->samples[i];
        double ground = mm[i] / 1000.0, height = ground;
        if (held->floor > ground)
            height += (held->floor - ground) * still_water_freedom(&self->still, i, held->surface);
        height = MIN(height, held->ceiling);
        if (height != ground) mm[i] = round_to_int32(clamp(height * 1000, -HEIGHT_MAX_MM, HEIGHT_MAX_MM));
    }
}
