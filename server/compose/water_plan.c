#include "compose/water_plan.h"

#include "base/memory.h"
#include "compose/layer_stack_state.h"
#include "compose/water_painter.h"

static int compare_ranks(const void *a, const void *b) {
    const layer *first = *(const layer *const *)a, *second = *(const layer *const *)b;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

static void find_lakes(const layer_stack *stack, page_plan *plan, double margin_m) {
    found_layers found = {0};
    layer_index_find(&stack->index, plan->key, margin_m, &found);
    for (size_t i = 0; i < found.count; i++) {
        if (found.items[i].found->kind == LAYER_LAKE) ARRAY_PUSH(&plan->lakes, found.items[i].found);
    }
    free(found.items);
    if (plan->lakes.count) qsort(plan->lakes.items, plan->lakes.count, sizeof(const layer *), compare_ranks);
}

void water_plan_complete(const layer_stack *stack, page_plan *plan) {
    bool is_water = plan->key.kind == PAGE_WATER;
    double spacing_m = page_spacing_m(plan->key.level), margin_m = is_water ? WATER_REACH_SAMPLES * spacing_m : 0;
    area ground = area_widen(page_key_area(plan->key), margin_m);
    piece_list *rivers = &plan->pieces[SPLINE_RIVER];
    if (is_water)
        spline_set_find_wide(stack->splines, SPLINE_RIVER, ground, spacing_m / WATER_WIDTHS_PER_SAMPLE, rivers);
    if (is_water || rivers->count) find_lakes(stack, plan, margin_m);
    if (!rivers->count) return;
    spline_set_find_pools(stack->splines, ground, &plan->pools);
    if (is_water && plan->key.level <= WATER_COARSEST_ROAD_LEVEL)
        spline_set_find(stack->splines, SPLINE_ROAD, ground, &plan->pieces[SPLINE_ROAD]);
}
