#include "history/surroundings.h"

#include "base/numbers.h"
#include "base/shared.h"

#include <math.h>

surroundings surroundings_open(drape_ground *ground, class_id other_class) {
    const snapshot *now = &ground->at->now;
    surroundings self = {ground, .splines = shared_retain(layer_stack_splines(now->stack))};
    for (size_t i = 0; i < ground->company->count; i++) {
        const object *each = ground->company->items[i].draped;
        if (each->kind == other_class) /* past the limit, the edit itself is refused */
            (void)spline_set_update(&self.splines, each, NULL, &(fault){{0}});
        if (each->kind == CLASS_TERRAIN_LAKE && object_value(each, "enabled").choice)
            ARRAY_PUSH(&self.new_lakes, lake_read(each, memory_alloc(lake_count_corners(each), sizeof(lake_corner))));
    }
    for (size_t i = 0; i < self.new_lakes.count; i++) ARRAY_PUSH(&self.all_lakes, &self.new_lakes.items[i]);
    LIST_FOR_EACH (node, &now->objects->by_class[CLASS_TERRAIN_LAKE]) {
        const lake_shape *each = layer_stack_find_lake(now->stack, ((const object *)node->item)->id);
        if (each) ARRAY_PUSH(&self.all_lakes, each);
    }
    return self;
}

void surroundings_free(surroundings *self) {
    shared_release(self->splines);
    for (size_t i = 0; i < self->new_lakes.count; i++) free((void *)self->new_lakes.items[i].corners);
    free(self->new_lakes.items);
    free(self->all_lakes.items);
    free(self->lakes.items);
    free(self->pools.items);
    piece_list_free(&self->pieces);
}

area surroundings_turn_to(surroundings *self, const course *line) {
    area box = AREA_NONE;
    for (const course_node *node = line->nodes.items; node < line->nodes.items + line->nodes.count; node++)
        box = area_including(box, node->x, node->y);
    self->lakes.count = self->pools.count = 0;
    spline_set_find_pools(self->splines, box, &self->pools);
    for (size_t i = 0; i < self->all_lakes.count; i++) {
        if (area_overlaps(self->all_lakes.items[i]->outline_box, box))
            ARRAY_PUSH(&self->lakes, self->all_lakes.items[i]);
    }
    return box;
}

double surroundings_still_level_m(const surroundings *self, const course_node *node, bool *is_dug) {
    const water_pool *pool = water_pools_find(&self->pools, node->x, node->y);
    double level_m = pool ? pool->surface_m : -INFINITY;
    *is_dug = false;
    for (size_t i = 0; i < self->lakes.count; i++) {
        const lake_shape *each = self->lakes.items[i];
        if (each->level_m > level_m && lake_holds(each, node->x, node->y))
            level_m = each->level_m, *is_dug = each->depth_m > 0;
    }
    return level_m;
}

nearest_piece surroundings_find_nearest(surroundings *self, spline_kind kind, unsigned stretches,
                                        const course_node *node, double reach_m) {
    nearest_piece best = {.gap_m = INFINITY};
    self->pieces.count = 0;
    spline_set_find(self->splines, kind, area_widen(area_at(node->x, node->y), reach_m), &self->pieces);
    for (size_t i = 0; i < self->pieces.count; i++) {
        const spline_piece *piece = self->pieces.items[i];
        if (!(stretches >> piece->stretch & 1)) continue;
        for (const station *a = piece->stations, *b = a + 1; b < piece->stations + piece->count; a++, b++) {
            double run_x = b->x - a->x, run_y = b->y - a->y, x = node->x - a->x, y = node->y - a->y;
            double t = clamp((x * run_x + y * run_y) / (run_x * run_x + run_y * run_y), 0, 1);
            x -= t * run_x, y -= t * run_y;
            double half_width_m = (a->width + t * (b->width - a->width)) / 2,
                   gap_m = sqrt(x * x + y * y) - half_width_m;
            if (gap_m < best.gap_m)
                best = (nearest_piece){gap_m, a->z + t * (b->z - a->z), half_width_m, piece->stretch};
        }
    }
    return best;
}
